// Fills each block's shared memory when it is first used, and notices a read of bytes that were never written.
#include "checker.h"

namespace npubench_cpu {
namespace {

uint64_t block_number, prepared_in[kMostSharedVariables];
bool* is_written[kMostSharedVariables];
size_t static_shared_bytes;

// nvcc drops a variable that is never used, so only those in use count.
void refuse_too_much_shared_memory() {
  if (static_shared_bytes > kDefaultSharedBytes)
    fault("its __shared__ variables have %zu bytes, and CUDA allows 49152: use dynamic shared memory",
          static_shared_bytes);
  const Launch& launch = *running.launch;
  const bool has_opted_in = launch.kernel->allowed_dynamic_bytes >= 0;
  const size_t limit = has_opted_in ? kMostSharedBytes : kDefaultSharedBytes;
  if (static_shared_bytes + launch.dynamic_shared_bytes > limit)
    fault("its launch is refused: %zu bytes of static and %zu of dynamic shared memory are over the limit of %zu%s",
          static_shared_bytes, launch.dynamic_shared_bytes, limit,
          has_opted_in ? "" : ": raise it with cudaFuncSetAttribute");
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
  memset(is_written[slot], false, variable.bytes);
  memset((void*)variable.start, filler_for(Doubt::unwritten, slot), variable.bytes);
  if (variable.name) static_shared_bytes += variable.bytes;
  refuse_too_much_shared_memory();
}

void track_written(const SharedVariable& variable, size_t offset, size_t bytes, bool is_write, const void* code) {
  const size_t slot = &variable - shared_variables;
  bool* written = is_written[slot];
  for (size_t at = offset; at < offset + bytes; ++at) {
    if (is_write) written[at] = true;
    if (written[at]) continue;
    if (is_new_suspicion(Doubt::unwritten, slot))
      suspect(Doubt::unwritten, slot,
              format("shared memory that was never written: thread %s read byte %zu of %s%s",
                     thread_name(running.rank).text, at, shared_name(variable).text, place(code).text));
    return;
  }
}

}  // namespace npubench_cpu
