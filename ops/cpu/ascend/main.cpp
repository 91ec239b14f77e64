// The program around an Ascend C source's `launch` on the CPU. The linker leaves it out for a source with its own main.
#define NPUBENCH_SEPARATE_MAIN
#include "../../ascend/host.h"
#include "../core/guarded_memory.h"
#include "include/calls/launch.h"

// Null where the source has none.
__attribute__((weak)) void launch(const npubench::Call& call, npubench::Stream stream);

namespace {

using npubench_cpu::ascend::Role;

harness::Manifest manifest;

Role role_of(const char* name, bool is_read_only) {
  const npubench::Call& call = manifest.call;
  const npubench::Tensor* first = call.find(name);
  if (!first) return Role::workspace;
  if (is_read_only) return Role::input;
  return first < call.tensors_ + call.input_count() ? Role::in_place : Role::output;
}

void declare(const void* data, size_t bytes, const char* name, bool is_read_only) {
  npubench_cpu::ascend::declare_tensor(data, bytes, name, role_of(name, is_read_only));
}

void check_later_calls(const harness::Memory& memory) {
  npubench_cpu::ascend::stop_observing();
  // The kernel would print everything again.
  if (!freopen("/dev/null", "w", stdout)) npubench::fail("cannot open /dev/null");
  harness::check_later_calls(*npubench_ascend::tensors, memory, true, npubench_ascend::launch_and_wait);
}

}  // namespace

int main() {
  if (!launch)
    npubench::fail(
        "the source has no `void launch(const npubench::Call& call, npubench::Stream stream)`: define it, outside any "
        "namespace");
  if (!harness::manifest_path())
    npubench::fail("a `launch` needs tensors: `bench.py run NAME` makes them from the operator's entry, NAME.py");
  manifest = harness::read_manifest();
  return npubench_ascend::run(manifest, {declare, &npubench_cpu::fresh_byte, check_later_calls});
}
