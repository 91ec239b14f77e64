// Every constant of the cycle model, for an Ascend 950PR. Times are in cycles. The sources are:
//   [reference]  asc-devkit 82b89a15f, the appendices of the API reference on register instructions' rates and issue
//   [guide]      the same, its guide to SIMD performance
//   [ge]         hicann/ge, perf_param_v2.cpp, before commit 3f6bb57d8
//   [bench]      fitted to the exp and maximum times of hicann/cann-bench d59d44c, as the estimate is
//   [fit]        fitted to the figures of Huawei's samples that docs/model.md lists as the fitting set
#pragma once

#include "../include/calls/instructions.h"

namespace npubench_cpu::ascend::costs {

// The vector unit.
constexpr int kWindow = 116;  // instructions of all kinds that may wait out of order; [guide] has 64 that compute [fit]
constexpr int kDispatchedPerCycle = 5;  // [fit]
constexpr int kFunctionStart = 20;      // [ge]
constexpr int kLoopEntry = 7;           // between two entries to an inner loop [fit]
constexpr int kBankGroups = 8;          // each with two banks of 32 bytes [guide]

enum class Unit : uint8_t {
  arithmetic,  // two of them
  special,     // it takes an arithmetic unit for one cycle, and the slow unit behind that for all of them [fit]
  first_only,  // the instruction issues alone [reference]
  load,        // two in a cycle, if they are from different banks [guide]
  store,       // it shares no cycle with a load [fit]
  none,        // it only has a latency
  unknown      // there is no basis
};

struct Cost {
  Unit unit;
  uint8_t busy;     // cycles of its unit for one register [reference]
  uint8_t latency;  // [ge]; those of loads and stores [fit]
};

// For float32, for floats of 16 bits, and for integers.
struct Costs {
  Cost wide, narrow, integer;
};

constexpr Costs same(Cost cost) { return {cost, cost, cost}; }

constexpr Costs costs_of(Instruction instruction) {
  using I = Instruction;
  constexpr Unit alu = Unit::arithmetic, slow = Unit::special;
  constexpr Cost unknown = {Unit::unknown, 0, 0};
  switch (instruction) {
    case I::abs:
    case I::neg: return {{alu, 1, 2}, {alu, 1, 2}, {alu, 2, 4}};
    case I::relu:
    case I::leaky_relu:
    case I::move: return same({alu, 1, 2});
    case I::add:
    case I::sub:
    case I::abs_sub:
    case I::arange: return {{alu, 1, 4}, {alu, 1, 4}, {alu, 2, 4}};
    case I::mul: return {{alu, 1, 5}, {alu, 1, 5}, {alu, 2, 5}};
    case I::multiply_add: return {{alu, 1, 6}, {alu, 1, 6}, {alu, 2, 6}};
    case I::max:
    case I::min:
    case I::compare:
    case I::select:
    case I::bit_not:
    case I::bit_and:
    case I::bit_or:
    case I::bit_xor:
    case I::shift_left:
    case I::shift_right: return same({alu, 1, 3});
    case I::exp:
    case I::exp_sub: return {{slow, 4, 13}, {slow, 8, 18}, unknown};
    case I::ln: return {{slow, 4, 15}, {slow, 8, 20}, unknown};
    case I::log2:
    case I::log10: return {{slow, 5, 20}, {slow, 9, 25}, unknown};  // ln, then mul
    case I::sqrt:
    case I::div:
    case I::reciprocal: return {{slow, 4, 14}, {slow, 8, 19}, unknown};
    case I::rsqrt: return {{slow, 8, 28}, {slow, 16, 38}, unknown};  // sqrt, then div
    case I::convert: return {{alu, 1, 5}, {alu, 1, 5}, {alu, 2, 4}};
    case I::truncate: return same({alu, 2, 5});
    case I::duplicate: return same({alu, 1, 8});
    case I::mask: return same({Unit::none, 0, 3});
    case I::reduce_sum: return {{Unit::first_only, 1, 19}, {Unit::first_only, 1, 21}, {Unit::first_only, 1, 13}};
    // The latencies of these are those of the nearest instructions that [ge] lists.
    case I::reduce_max:
    case I::reduce_min: return same({Unit::first_only, 1, 19});
    case I::reduce_blocks: return same({Unit::first_only, 1, 13});
    case I::reduce_pairs:
    case I::interleave:
    case I::permute:
    case I::pack: return same({Unit::first_only, 1, 8});
    case I::squeeze: return same({Unit::first_only, 5, 15});
    case I::load: return same({Unit::load, 1, 14});
    case I::store: return same({Unit::store, 1, 6});
    case I::gather: return same({Unit::store, 2, 15});
    case I::scatter: return same({Unit::store, 2, 7});
    default: return same(unknown);
  }
}

constexpr Cost cost_of(Instruction instruction, Type type) {
  const Costs all = costs_of(instruction);
  if (type == Type::float32) return all.wide;
  return type == Type::float16 || type == Type::bfloat16 ? all.narrow : all.integer;
}

// The scalar unit, which issues all other work. [fit]
constexpr double kScalarAccess = 10, kIssue = 12, kIssueOfASignal = 1;

// Copies.
constexpr double kLeastCopy = 39;                               // however small it is [fit]
constexpr double kReadLatency = 650, kWriteLatency = 300;       // [fit]
constexpr double kCoreBytesPerCycle = 128;                      // of one pipe [fit]
constexpr double kLeastRowBytes = 128, kRowOverheadBytes = 14;  // [fit]

// Memory, which all cores share: the cycles for a megabyte.
constexpr double kCyclesPerMicrosecond = 1650;              // [guide]
constexpr double kL2Bytes = 128 << 20;                      // [guide]
constexpr double kRead = kCyclesPerMicrosecond / 1.63;      // at 1.63 TB/s [fit]
constexpr double kReadAgain = kCyclesPerMicrosecond / 5.3;  // of what the core has read, and L2 still holds [fit]
constexpr double kWrite = kCyclesPerMicrosecond * 0.24;     // into L2 [bench]
constexpr double kSpill = kCyclesPerMicrosecond * 0.55;     // more, for the share that L2 cannot hold [fit]
// Cores drift apart, so a core gets back this much of the share that it has left unused. [fit]
constexpr double kMemoryCredit = 400;
constexpr double kBetweenLaunches = kCyclesPerMicrosecond * 1.78;  // [bench]

}  // namespace npubench_cpu::ascend::costs
