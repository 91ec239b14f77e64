// Barriers, shuffles and votes: the places where a thread waits for others.
#pragma once

#include "launch.h"

// The caller's line tells one barrier from another.
#define NPUBENCH_LINE unsigned line = __builtin_LINE()

namespace npubench_cpu {

static inline unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
static inline int lane() { return thread_rank() % 32; }

static inline uint64_t wait_at(Stop stop) {
  Thread* thread = present_thread;
  const uint3 own = threadIdx;
  if (!has_waited) thread->rank = thread_rank();
  thread->stop = stop;
  pass_on(thread);
  threadIdx = own;
  has_waited = true;
  return present_thread->answer;
}

static inline uint64_t in_warp(unsigned line, Wait wait, unsigned mask, uint64_t value = 0) {
  present_thread->value = value;
  return wait_at({wait, line, mask});
}

template <class T>
static inline uint64_t bits_of(T value) {
  static_assert(sizeof(T) <= 8, "a warp exchanges values of at most 8 bytes");
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
static inline T shuffle(unsigned line, unsigned mask, T value, unsigned source_lane) {
  present_thread->source_lane = source_lane % 32;
  const uint64_t bits = in_warp(line, Wait::shuffle, mask, bits_of(value));
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

// A loop that may wait for another thread of its block calls this. Once in a while, the others get their turn.
static inline bool keep_polling() {
  static unsigned turns;
  if (++turns % 1024 == 0 && is_in_kernel()) wait_at({Wait::polling, 0, ~0u});
  return true;
}

// For a type of any size.
template <class T>
static inline T shuffle_words(unsigned line, unsigned mask, T value, unsigned source_lane) {
  uint64_t words[(sizeof value + 7) / 8] = {};
  __builtin_memcpy(words, (const void*)&value, sizeof value);
  for (uint64_t& word : words) word = shuffle(line, mask, word, source_lane);
  __builtin_memcpy((void*)&value, words, sizeof value);
  return value;
}

}  // namespace npubench_cpu

static inline void __nanosleep(unsigned) { npubench_cpu::keep_polling(); }

static inline void __syncthreads(NPUBENCH_LINE) { npubench_cpu::wait_at({npubench_cpu::Wait::barrier, line, ~0u}); }

static inline int __syncthreads_count(int vote, NPUBENCH_LINE) {
  return npubench_cpu::in_warp(line, npubench_cpu::Wait::counting_barrier, ~0u, vote != 0);
}

static inline int __syncthreads_or(int vote, NPUBENCH_LINE) { return __syncthreads_count(vote, line) != 0; }
static inline int __syncthreads_and(int vote, NPUBENCH_LINE) { return __syncthreads_count(!vote, line) == 0; }

static inline void __syncwarp(unsigned mask = ~0u, NPUBENCH_LINE) {
  npubench_cpu::in_warp(line, npubench_cpu::Wait::sync_warp, mask);
}

// `width` cuts the warp into segments. A lane whose source lies past its segment keeps its own value.
template <class T>
static inline T __shfl_sync(unsigned mask, T value, int source, int width = 32, NPUBENCH_LINE) {
  return npubench_cpu::shuffle(line, mask, value, (npubench_cpu::lane() & -width) | (source & (width - 1)));
}

template <class T>
static inline T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32, NPUBENCH_LINE) {
  const int own = npubench_cpu::lane(), source = own - int(delta % 32);
  return npubench_cpu::shuffle(line, mask, value, source < (own & -width) ? own : source);
}

template <class T>
static inline T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32, NPUBENCH_LINE) {
  const int own = npubench_cpu::lane(), source = own + int(delta % 32);
  return npubench_cpu::shuffle(line, mask, value, source > (own | (width - 1)) ? own : source);
}

template <class T>
static inline T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = 32, NPUBENCH_LINE) {
  const int own = npubench_cpu::lane(), source = own ^ (flipped & 31);
  return npubench_cpu::shuffle(line, mask, value, source > (own | (width - 1)) ? own : source);
}

static inline unsigned __activemask(NPUBENCH_LINE) {
  return npubench_cpu::in_warp(line, npubench_cpu::Wait::active_mask, ~0u);
}

static inline unsigned __ballot_sync(unsigned mask, int vote, NPUBENCH_LINE) {
  return npubench_cpu::in_warp(line, npubench_cpu::Wait::ballot, mask, vote != 0);
}

static inline int __any_sync(unsigned mask, int vote, NPUBENCH_LINE) { return __ballot_sync(mask, vote, line) != 0; }
static inline int __all_sync(unsigned mask, int vote, NPUBENCH_LINE) { return __ballot_sync(mask, !vote, line) == 0; }

static inline int __uni_sync(unsigned mask, int vote, NPUBENCH_LINE) {
  return __all_sync(mask, vote, line) | !__any_sync(mask, vote, line);
}

template <class T>
static inline unsigned __match_any_sync(unsigned mask, T value, NPUBENCH_LINE) {
  return npubench_cpu::in_warp(line, npubench_cpu::Wait::match, mask, npubench_cpu::bits_of(value));
}

template <class T>
static inline unsigned __match_all_sync(unsigned mask, T value, int* all_match, NPUBENCH_LINE) {
  const unsigned present = __ballot_sync(mask, 1, line);
  *all_match = __match_any_sync(mask, value, line) == present;
  return *all_match ? mask : 0;
}

#define NPUBENCH_REDUCE(name, wait, T)                                            \
  static inline T __reduce_##name##_sync(unsigned mask, T value, NPUBENCH_LINE) { \
    return npubench_cpu::in_warp(line, npubench_cpu::Wait::wait, mask, value);    \
  }
NPUBENCH_REDUCE(add, add, int)
NPUBENCH_REDUCE(add, add, unsigned)
NPUBENCH_REDUCE(min, min, int)
NPUBENCH_REDUCE(min, min, unsigned)
NPUBENCH_REDUCE(max, max, int)
NPUBENCH_REDUCE(max, max, unsigned)
NPUBENCH_REDUCE(and, bit_and, unsigned)
NPUBENCH_REDUCE(or, bit_or, unsigned)
NPUBENCH_REDUCE(xor, bit_xor, unsigned)
#undef NPUBENCH_REDUCE
