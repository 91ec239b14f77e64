// The host's side of global memory: allocations, and the moment at which results are judged.
#include <stdio.h>

#include <map>

#include "../checker/accesses.h"
#include "../checker/suspicions.h"
#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

// Kernels read a little past their tensors, and drop what they get.
constexpr size_t kSlackBytes = 64 << 10;

std::map<const Allocation*, Role> roles;
// A replay may place an allocation elsewhere, so it is asked about a number and an offset. 0 stands for all outputs.
std::map<const Allocation*, uint64_t> numbers;
uint64_t allocation_count;
constexpr int kOffsetBits = 41;

Allocation& allocation_for(const char* call, const void* device, size_t bytes) {
  const uintptr_t address = uintptr_t(device);
  Allocation* allocation = allocation_near(address);
  if (!allocation)
    error("%s gets host memory where it needs device memory: check its arguments and its direction", call);
  const uintptr_t start = allocation->start + kSlackBytes, end = allocation->end - kSlackBytes;
  if (address < start || address > end || bytes > end - address)
    error("%s goes %s", call, describe_overrun(address, bytes, start, end, allocation->name).text);
  return *allocation;
}

bool is_output(const Allocation& allocation) {
  return role_of(allocation) == Role::output || role_of(allocation) == Role::in_place;
}

uint64_t digest_without_fillers(const char* data, size_t bytes) {
  uint64_t digest = 0;
  for (size_t i = 0; i < bytes; ++i) {
    const char kept = is_filler(data[i]) ? 0 : data[i];
    digest = digest_of(&kept, 1, digest);
  }
  return digest;
}

}  // namespace

uint64_t digest_of_outputs(Outputs outputs, bool skips_fillers) {
  uint64_t digest = 0;
  for (const Allocation* one = allocations; one; one = one->next) {
    const char* data = (const char*)one->tensor_start;
    if (numbers.at(one) == outputs.start >> kOffsetBits) {
      data += outputs.start % (1ull << kOffsetBits);
      return skips_fillers ? digest_without_fillers(data, outputs.bytes) : digest_of(data, outputs.bytes);
    }
    if (is_declared(*one) && is_output(*one)) digest = digest_of(data, one->tensor_end - one->tensor_start, digest);
  }
  return digest;
}

bool is_declared(const Allocation& allocation) { return roles.count(&allocation); }
bool has_harness() { return !roles.empty(); }
Role role_of(const Allocation& allocation) { return roles.at(&allocation); }

void* allocate_global(size_t bytes) {
  name_crashes();
  if (bytes > 1ull << 40) return nullptr;
  Allocation* allocation = allocate_guarded(whole_blocks(bytes) + 2 * kSlackBytes);
  if (!allocation) return nullptr;
  numbers[allocation] = ++allocation_count;
  void* memory = (void*)(allocation->start + kSlackBytes);
  name_memory(memory, bytes, format("an aclrtMalloc of %s bytes", grouped(bytes).text).text, false);
  return memory;
}

void free_global(void* memory) {
  if (replay.is_running) return;  // it may yet be asked about this memory
  Allocation* allocation = allocation_near(uintptr_t(memory));
  if (!allocation || allocation->start + kSlackBytes != uintptr_t(memory))
    error("aclrtFree gets a pointer that aclrtMalloc did not return, or that was already freed");
  forget_history(*allocation);
  roles.erase(allocation);
  numbers.erase(allocation);
  release_guarded(allocation);
}

void host_writes(const char* call, void* device, size_t bytes) {
  if (bytes) record_host_write(allocation_for(call, device, bytes), device, bytes);
}

void host_reads(const char* call, const void* device, size_t bytes) {
  if (!bytes) return;
  const Allocation& allocation = allocation_for(call, device, bytes);
  if (!observer_count) return;
  if (!is_declared(allocation)) {
    // Under the harness, `launch` may read back its own scratch memory, of which it uses a part.
    if (has_harness()) return;
    refuse_lost_writes(allocation, device, bytes);
    judge_suspicions(
        {numbers.at(&allocation) << kOffsetBits | (uintptr_t(device) - allocation.tensor_start), bytes, true});
    clear_unwritten(allocation, device, bytes);
  } else if (is_output(allocation)) {
    refuse_lost_writes(allocation, device, bytes);
    judge_suspicions({0, 0, false});
  }
}

void declare_tensor(const void* data, size_t bytes, const char* name, Role role) {
  Allocation& allocation = *allocation_near(uintptr_t(data));
  name_memory(data, bytes, name, role == Role::input);
  roles[&allocation] = role;
  forget_history(allocation);
  if (role == Role::in_place) record_host_write(allocation, data, bytes);
}

}  // namespace npubench_cpu::ascend
