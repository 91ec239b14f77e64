// Fills each block's shared memory when it is first used, and notices a read of bytes that were never written.
#include "checker.h"

namespace npubench_cpu {
namespace {

uint64_t block_number, prepared_in[kMostSharedVariables];
bool* is_written[kMostSharedVariables];
size_t static_shared_bytes;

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
  memset(is_written[slot], false, variable.bytes);
  memset((void*)variable.start, replay.filler, variable.bytes);
  if (variable.name && (static_shared_bytes += variable.bytes) > kDefaultSharedBytes)
    fault("its __shared__ variables have %zu bytes, and CUDA allows 49152: use dynamic shared memory",
          static_shared_bytes);
}

void track_written(const SharedVariable& variable, size_t offset, size_t bytes, bool is_write, const void* code) {
  bool* written = is_written[&variable - shared_variables];
  for (size_t at = offset; at < offset + bytes; ++at) {
    if (is_write) written[at] = true;
    else if (!written[at] && !suspicions[kUnwritten].text[0])
      suspicions[kUnwritten] = format("shared memory that was never written: thread %s read byte %zu of %s%s",
                                      thread_name(running.rank).text, at, shared_name(variable).text, place(code).text);
  }
}

}  // namespace npubench_cpu
