// The buffers of TQue and TBuf, and the rules by which a queue hands them round.
#pragma once

#include "operation.h"

namespace AscendC {

enum class TPosition : int32_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX
};

}  // namespace AscendC

namespace npubench_cpu::ascend {

using AscendC::TPosition;

Space space_at(TPosition position);

// The two ends of a TQue at this position.
constexpr TPosition source_of(TPosition position) {
  switch (position) {
    case TPosition::VECIN:
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1: return TPosition::GM;
    case TPosition::A2: return TPosition::A1;
    case TPosition::B2: return TPosition::B1;
    case TPosition::C2:
    case TPosition::C2PIPE2GM: return TPosition::C1;
    default: return position;
  }
}

constexpr TPosition target_of(TPosition position) {
  if (position == TPosition::CO1) return TPosition::CO2;
  return position == TPosition::VECOUT || position == TPosition::CO2 ? TPosition::GM : position;
}

// The end at which a queue's buffers lie.
constexpr TPosition home_of(TPosition from, TPosition to) {
  return to == TPosition::GM || from == TPosition::CO1 ? from : to;
}

// A stretch of each local memory, from whose start buffers are taken: a TPipe's or a TBufPool's.
struct Pool {
  uint32_t next[kLocalSpaces] = {}, end[kLocalSpaces] = {};  // an end of 0 is the memory's own
  unsigned buffers = 0;

  uint32_t take(Space space, uint64_t bytes);
};

struct Stretch {
  char* data = nullptr;
  uint32_t bytes = 0;
};

// The rewriter puts this in each call of InitBuffer, so that a fault can name the variable.
void name_next_buffer(const char* name);

Stretch make_plain_buffer(Pool& pool, TPosition position, uint32_t bytes);
[[noreturn]] void fault_without_buffer(const char* call);

// Its state lives in the engine, so copies of a queue are one queue.
class Queue {
 public:
  constexpr Queue(TPosition from, TPosition to, int depth) : from_(from), to_(to), depth_(depth) {}

  void add_buffers(Pool& pool, unsigned count, uint32_t bytes);
  void add_buffer_at(uint32_t offset, uint32_t bytes);

  Stretch allocate();
  void enqueue(const void* data, TPosition from, TPosition to);
  Stretch dequeue(TPosition from, TPosition to, const void* in_place = nullptr);
  void free(const void* data);
  void wait_for_freed();

  int queued() const;
  bool has_free_buffer() const;

  struct State;

 private:
  State& state(const char* call) const;

  TPosition from_, to_;
  int depth_;
  State* state_ = nullptr;
};

// The end of a pool, or its Reset: each pipe waits for the buffers that were freed for it.
void close_queues(const Pool& pool);

}  // namespace npubench_cpu::ascend
