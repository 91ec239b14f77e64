// The one header that an operator's .cu file includes. Each macro registers an operator
// in float32, float16 and bfloat16; its expression always computes in float32.
#pragma once

#include "harness/elementwise.h"
#include "harness/program.h"
#include "harness/reduce.h"

#define NPUBENCH_OPERATOR(name, Launcher, inputs, reduced_axis, start, ...)        \
  struct op_##name {                                                               \
    static constexpr int arity = inputs;                                           \
    static constexpr int axis = reduced_axis;                                      \
    __device__ static float identity() { return start; }                           \
    __device__ static float apply(float x, float y) { return (void)y, __VA_ARGS__; } \
  };                                                                               \
  static const harness::Operator registered_##name =                               \
      harness::Operator::of<harness::Launcher, op_##name>(#name, &registered_##name);

// An expression in x.
#define UNARY(name, ...) NPUBENCH_OPERATOR(name, Elementwise, 1, -1, 0.0f, __VA_ARGS__)
// An expression in x and y.
#define BINARY(name, ...) NPUBENCH_OPERATOR(name, Elementwise, 2, -1, 0.0f, __VA_ARGS__)
// An expression that combines x and y, in any order, along each row or down each column.
#define REDUCE_ROWS(name, identity, ...) \
  NPUBENCH_OPERATOR(name, RowReduction, 1, 1, identity, __VA_ARGS__)
#define REDUCE_COLUMNS(name, identity, ...) \
  NPUBENCH_OPERATOR(name, ColumnReduction, 1, 0, identity, __VA_ARGS__)

// fmaxf and fminf drop NaN; these keep it, in both argument orders.
__device__ inline float max_or_nan(float x, float y) { return x > y || x != x ? x : y; }
__device__ inline float min_or_nan(float x, float y) { return x < y || x != x ? x : y; }
