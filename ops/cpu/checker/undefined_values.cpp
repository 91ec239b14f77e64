// Shared memory that was never written, and a shuffle from a lane that takes no part, give undefined values.
// Right kernels read them too, and drop them. So at the first such read the process forks, each copy
// goes on with other bytes in their place, and the kernel is wrong if the copies end with different results.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checker.h"

namespace npubench_cpu {
namespace {

// In every float type: NaN here, and in the copies zero, a large number and its negative.
constexpr unsigned char kOwnFiller = 0xff, kOtherFillers[] = {0x00, 0x7b, 0xfb};
constexpr int kCopies = sizeof kOtherFillers;

unsigned char filler = kOwnFiller;
int own_copy = -1;
pid_t copies[kCopies];
uint64_t* digests;  // the copies write theirs here
Text unwritten_read, absent_read;

uint64_t block_number, prepared_in[kMostSharedVariables];
bool* is_written[kMostSharedVariables];
size_t static_shared_bytes;

bool has_forked() { return unwritten_read.text[0] || absent_read.text[0]; }

void become_copy(int copy) {
  own_copy = copy;
  filler = kOtherFillers[copy];
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  for (unsigned slot = 0; slot < shared_variable_count; ++slot) {
    if (prepared_in[slot] != block_number) continue;
    unsigned char* memory = (unsigned char*)shared_variables[slot].start;
    for (size_t at = 0; at < shared_variables[slot].bytes; ++at)
      if (!is_written[slot][at] && memory[at] == kOwnFiller) memory[at] = filler;
  }
}

void fork_copies() {
  if (!digests)
    digests = (uint64_t*)mmap(nullptr, kCopies * sizeof *digests, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  fflush(nullptr);
  for (int copy = 0; copy < kCopies; ++copy) {
    if (digests == MAP_FAILED || (copies[copy] = fork()) < 0) fault("the checker cannot fork: use a smaller --size");
    if (copies[copy] == 0) return become_copy(copy);
  }
}

uint64_t digest_of_results() {
  uint64_t digest = 0;
  for (const Allocation* one = allocations; one; one = one->next) {
    if (one->is_input_only) continue;
    // Memory is mapped in whole pages, so the last word may run past the end.
    for (uintptr_t at = one->tensor_start & -8; at < one->tensor_end; at += 8)
      digest = (digest ^ digest >> 29 ^ *reinterpret_cast<const uint64_t*>(at)) * 0x9e3779b97f4a7c15;
  }
  return digest;
}

}  // namespace

void forget_shared_memory() {
  ++block_number;
  static_shared_bytes = 0;
}

void prepare_shared(const SharedVariable& variable) {
  const size_t slot = &variable - shared_variables;
  if (prepared_in[slot] == block_number) return;
  prepared_in[slot] = block_number;
  if (!is_written[slot]) is_written[slot] = new bool[variable.name ? variable.bytes : kMostSharedBytes];
  __real_memset(is_written[slot], false, variable.bytes);
  __real_memset((void*)variable.start, filler, variable.bytes);
  if (variable.name && (static_shared_bytes += variable.bytes) > kDefaultSharedBytes)
    fault("its __shared__ variables have %zu bytes, and CUDA allows 49152: use dynamic shared memory", static_shared_bytes);
}

void track_written(const SharedVariable& variable, size_t offset, size_t bytes, bool is_write, const void* code) {
  bool* written = is_written[&variable - shared_variables];
  for (size_t at = offset; at < offset + bytes; ++at) {
    if (written[at]) continue;
    if (is_write) {
      written[at] = true;
    } else if (!unwritten_read.text[0]) {
      if (!has_forked()) fork_copies();
      unwritten_read = format("shared memory that was never written: thread %s read byte %zu of %s%s",
                              thread_name(running.rank).text, at, shared_name(variable).text, place(code).text);
    }
  }
}

uint64_t absent_lane_read(unsigned rank, unsigned lane, const void* code) {
  if (!has_forked()) fork_copies();
  if (!absent_read.text[0])
    absent_read = format("a divergent shuffle: thread %s read lane %u%s, which has returned, does not exist, "
                         "or is not in the mask", thread_name(rank).text, lane, place(code).text);
  return filler * 0x0101010101010101;
}

void forget_undefined_reads() { unwritten_read.text[0] = absent_read.text[0] = 0; }

Text undefined_reads() {
  if (!has_forked()) return {};
  return format(". Before that, it used %s", (unwritten_read.text[0] ? unwritten_read : absent_read).text);
}

void judge_undefined_values() {
  if (!has_forked()) return;
  const uint64_t digest = digest_of_results();
  if (own_copy >= 0) {
    digests[own_copy] = digest;
    _exit(0);
  }
  bool is_same = true;
  for (int copy = 0; copy < kCopies; ++copy) {
    int status = 1;
    waitpid(copies[copy], &status, 0);
    is_same &= status == 0 && digests[copy] == digest;
  }
  const Text unwritten = unwritten_read, absent = absent_read;
  forget_undefined_reads();
  if (!is_same)
    fault("its results depend on %s%s%s", unwritten.text, unwritten.text[0] && absent.text[0] ? "; or on " : "", absent.text);
}

}  // namespace npubench_cpu
