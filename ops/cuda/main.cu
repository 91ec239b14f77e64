// The program around a CUDA source's `launch`, on a GPU or on the CPU. It is compiled once, into an archive,
// so the linker leaves it out for a source with a main of its own.
#include "command_line.h"
#include "../harness/later_calls.h"

#ifdef NPUBENCH_CPU
#include "cpu_timing.h"
#else
#include "gpu_timing.h"
#endif

// Null where the source uses a macro of harness.cuh instead.
__attribute__((weak)) void launch(const npubench::Call& call, npubench::Stream stream);

namespace harness {

inline void print_first_results(const Tensor& output) {
  char first[8 * sizeof(int64_t)];
  const size_t width = size_of(output.dtype()), count = output.size() < 8 ? output.size() : 8;
  if (count) download(first, output.data(), count * width);
  char lines[8 * 340] = "";  // printed at once, since each write wakes the reader; a double may have 309 digits
  for (size_t i = 0, at = 0; i < count; ++i)
    at += snprintf(lines + at, sizeof lines - at, "result[%zu] = %f\n", i, value_of(output.dtype(), first + i * width));
  fputs(lines, stdout);
}

// The output that meets the reference is that of the first launch.
inline int run(const Manifest& manifest, Launch launch_it, bool is_timed) {
  Stream stream;
  NPUBENCH_CHECK(cudaSetDevice(0));
  NPUBENCH_CHECK(cudaStreamCreate(&stream));
  Timer timer(stream);
  Tensors tensors(manifest, device_memory());
  const Call& call = tensors.call();
  const auto work = [&] { launch_it(tensors.next_call(), stream); };
  timer.run_first(work);
  wait_for_kernels();
#ifdef NPUBENCH_CPU
  npubench_cpu::end_call();
#endif
  const int findings = tensors.finish();
  if (call.output_count()) print_first_results(call.output(0));
  if (findings && !*manifest.report) fail("the kernel wrote outside its output: the lines above say where");
  size_t traffic_bytes = 0;
  for (int i = 0; i < call.input_count() + call.output_count(); ++i) traffic_bytes += call.tensors_[i].bytes();
  printf("TRAFFIC_BYTES=%zu\n", traffic_bytes);
  if (!is_timed || findings) return 0;
  if (launch_it == launch) {  // a macro's kernel keeps nothing between calls
    puts("REPEATED=0");       // tells a call that never ends from a timing that takes too long
    check_later_calls(tensors, device_memory(), Timer::kRepeatsExactly, [&] { work(), wait_for_kernels(); });
    puts("\nREPEATED=1");
  }
  timer.time_kernel(work);
  tensors.release();
  timer.time_yardsticks(traffic_bytes);
  return 0;
}

}  // namespace harness

int main(int count, char** words) {
  using namespace harness;
  setvbuf(stdout, nullptr, _IOLBF, 0);  // a crash must not take the lines before it along
  const Arguments arguments = {count, words};
  arguments.check();
  const Launch own = launch;
  if (!own && !Operator::newest())
    fail(
        "the source has no `void launch(const npubench::Call& call, npubench::Stream stream)`: define it, outside any "
        "namespace");
  if (own && !manifest_path())
    fail("a `launch` needs tensors: `bench.py run NAME` makes them from the operator's entry, NAME.py");
  const Manifest manifest = manifest_path() ? read_manifest() : manifest_from(arguments);
  if (!own) manifest.call.skip_unless_dense();
  const bool is_timed = strcmp(arguments.text("--timed", "1"), "0") != 0 && !getenv("NPUBENCH_UNTIMED");
  return run(manifest, own ? own : Operator::named(manifest.call.operator_name()).launch, is_timed);
}
