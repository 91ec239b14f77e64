// Sums, maxima and minima of tensors.
#pragma once

#include "vectors.h"

namespace npubench_cpu::ascend {

// What is reduced to one value.
enum class Part : uint8_t { pair, block, repeat };
enum class Order : uint8_t { value_then_index, index_then_value, only_value, only_index };

// `stride` counts the results of one repeat. The source's strides are the extent's second.
void reduce_parts(const char* call, Instruction instruction, Part part, const Extent& extent, const Operand& dst,
                  const Operand& src, Bounded stride, Order order = Order::only_value);
void reduce_whole(const char* call, Instruction instruction, const Extent& extent, const Operand& dst,
                  const Operand& src, const Operand& scratch, bool wants_index);

// The registers in which the last reduction left its result.
struct Reduced {
  uint64_t sum = 0, extreme = 0, index = 0;
};
Reduced last_reduction(const char* call);

}  // namespace npubench_cpu::ascend
