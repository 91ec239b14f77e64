// The short way to write a simple operator. Each macro registers one in float32, float16 and bfloat16, and its
// expression always computes in float32. x and y are the entry's first and second inputs, whatever their names.
#pragma once

#include "cuda/elementwise.h"
#include "cuda/reduce.h"
#include "cuda/registry.h"

// So that `nvcc ops/abs.cu` builds a whole program.
#ifndef NPUBENCH_SEPARATE_MAIN
#include "cuda/main.cu"
#endif

#define NPUBENCH_OPERATOR(name, Launcher, inputs, reduced_axis, start, ...)          \
  struct op_##name {                                                                 \
    static constexpr int arity = inputs;                                             \
    static constexpr int axis = reduced_axis;                                        \
    __device__ static float identity() { return start; }                             \
    __device__ static float apply(float x, float y) { return (void)y, __VA_ARGS__; } \
  };                                                                                 \
  static const harness::Operator registered_##name(#name, inputs, reduced_axis,      \
                                                   harness::launch_floats<harness::Launcher, op_##name>);

// An expression in x.
#define UNARY(name, ...) NPUBENCH_OPERATOR(name, Elementwise, 1, -1, 0.0f, __VA_ARGS__)
// An expression in x and y.
#define BINARY(name, ...) NPUBENCH_OPERATOR(name, Elementwise, 2, -1, 0.0f, __VA_ARGS__)
// An expression that combines x and y, in any order, along each row or down each column.
#define REDUCE_ROWS(name, identity, ...) NPUBENCH_OPERATOR(name, RowReduction, 1, 1, identity, __VA_ARGS__)
#define REDUCE_COLUMNS(name, identity, ...) NPUBENCH_OPERATOR(name, ColumnReduction, 1, 0, identity, __VA_ARGS__)

using harness::max_or_nan;
using harness::min_or_nan;
