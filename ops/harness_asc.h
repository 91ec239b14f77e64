// The short way to write a simple operator in Ascend C. Each macro gives a kernel for float32, float16 and bfloat16,
// which uses all cores and double buffers, and its `launch`. The arithmetic is always in float32.
#pragma once

#include "ascend/elementwise.h"
#include "ascend/reduce.h"

#define NPUBENCH_ELEMENTWISE(name, inputs, ...)                                                                    \
  struct op_##name {                                                                                               \
    static constexpr int kInputs = inputs;                                                                         \
    __aicore__ static void apply(const tiles::Floats& out, const tiles::Floats& x,                                 \
                                 [[maybe_unused]] const tiles::Floats& y, [[maybe_unused]] const tiles::Floats& a, \
                                 [[maybe_unused]] const tiles::Floats& b, int32_t count) {                         \
      using namespace AscendC;                                                                                     \
      NPUBENCH_STEPS(__VA_ARGS__)                                                                                  \
    }                                                                                                              \
  };                                                                                                               \
  void launch(const npubench::Call& call, npubench::Stream stream) {                                               \
    tiles::launch_elementwise<op_##name>(call, stream);                                                            \
  }

// Up to 16 vector calls, with commas between them, that fill `count` elements of `out` from the inputs x and y.
// They may change x and y, and use the spare tensors a and b. A call with a comma in its template arguments needs
// brackets around it.
#define UNARY(name, ...) NPUBENCH_ELEMENTWISE(name, 1, __VA_ARGS__)
#define BINARY(name, ...) NPUBENCH_ELEMENTWISE(name, 2, __VA_ARGS__)

#define NPUBENCH_REDUCE_LINES(name, is_of_rows, identity, Reduce, Join) \
  NPUBENCH_REDUCTION(op_##name, identity, Reduce, Join)                 \
  void launch(const npubench::Call& call, npubench::Stream stream) {    \
    tiles::launch_reduction<op_##name>(call, stream, is_of_rows);       \
  }

// Along each row, or down each column. `identity` is a value of the type T, `Reduce` a call that takes a pattern, and
// `Join` the elementwise call that joins two of its results.
#define REDUCE_ROWS(name, identity, Reduce, Join) NPUBENCH_REDUCE_LINES(name, true, identity, Reduce, Join)
#define REDUCE_COLUMNS(name, identity, Reduce, Join) NPUBENCH_REDUCE_LINES(name, false, identity, Reduce, Join)
