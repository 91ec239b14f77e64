// Instructions work on a chunk of lanes at a time: floats as float32, and integers as int64.
#pragma once

#include "../include/calls/instructions.h"

namespace npubench_cpu::ascend {

// A fixed number, so that the compiler vectorises each loop with no code for a tail.
constexpr size_t kChunk = 64;

#if defined(__clang__)
#define NPUBENCH_EACH_LANE(i) for (size_t i = 0; i < kChunk; ++i)
#else
#define NPUBENCH_EACH_LANE(i) _Pragma("GCC ivdep") for (size_t i = 0; i < kChunk; ++i)
#endif

constexpr bool is_integer(Type type) { return type <= Type::uint64; }
constexpr bool is_signed(Type type) {
  return has(set_of(Type::int4, Type::int8, Type::int16, Type::int32, Type::int64), type);
}
constexpr bool is_common_float(Type type) { return has(set_of(Type::float16, Type::bfloat16, Type::float32), type); }

constexpr uint64_t most_of(Type integer) { return ~0ull >> (64 - bits_of(integer) + is_signed(integer)); }
constexpr int64_t least_of(Type integer) { return is_signed(integer) ? ~most_of(integer) : 0; }

// Lanes `first` to `first + count`, of half, bfloat16_t or float. The result is a whole chunk: `spare`, or the operand.
const float* float_chunk(Type type, Lanes lanes, size_t first, size_t count, float* spare);
// Rounds to the nearest, ties to even.
void store_floats(Type type, void* to, size_t first, size_t count, const float* chunk);

void load_integers(Type type, Lanes lanes, size_t first, size_t count, int64_t* chunk);
// Keeps the low bits.
void store_integers(Type type, void* to, size_t first, size_t count, const int64_t* chunk);

// Whether an infinity or a NaN that is about to be stored as `type` must become a number. Ask only if there is one.
bool saturates_floats(Type type, Saturation saturation);
// Does that to results in half or bfloat16_t.
void saturate_floats(Type type, size_t count, void* results, Saturation saturation);
// The same for results of arithmetic, where fewer types saturate than in a cast.
void saturate_results(Type type, size_t count, void* results);

// Calls `step(first, count)` for each chunk.
template <class Step>
void for_each_chunk(size_t count, Step step) {
  for (size_t first = 0; first < count; first += kChunk) step(first, count - first < kChunk ? count - first : kChunk);
}

}  // namespace npubench_cpu::ascend
