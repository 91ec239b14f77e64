// Reductions of a row-major matrix, accumulated in float32. Where one pass cannot fill the GPU,
// it leaves a smaller float32 matrix of partial results for the next. There are no atomics,
// so a result is the same on every run.
#pragma once

#include "groups.h"

namespace harness {

// Into how many segments to cut `loads` loads a thread, when there are `blocks` blocks without.
inline size_t count_segments(size_t loads, size_t blocks) {
  if (blocks >= kBlocksWanted / 4) return 1;  // one full wave costs less than a second pass
  return clamped(loads / kLoadsPerThread, 1, divide_up(kBlocksWanted, blocks));
}

// Where a pass puts its results: the partial results, or after the last pass the output.
template <class Type>
struct Results {
  float* partials;
  typename Type::Element* output;

  __device__ __forceinline__ void put(size_t at, float value) const {
    if (partials) partials[at] = value;
    else output[at] = Type::narrow(value);
  }

  static Results of_pass(const Call& call, size_t partial_count) {
    return {partial_count ? (float*)call.workspace(partial_count * sizeof(float)) : nullptr,
            call.output(0).data<typename Type::Element>()};
  }
};

// The size of the input along the axis that is reduced. Its other axes count as one.
inline size_t reduced_length(const Call& call, int axis) {
  const Tensor &input = call.input(0), &output = call.output(0);
  if (!input.size()) skip_for_torch(call, "empty tensor");
  const int64_t length = input.rank() ? input.shape(axis) : 1;
  if (length * output.size() != input.size())
    fail(
        "the macro reduces the %s axis of %s, which leaves %lld values, but the entry gives %lld: use the other macro, "
        "or write a `launch`",
        axis ? "last" : "first", input.name(), (long long)(input.size() / length), (long long)output.size());
  return length;
}

// A group of threads takes one unit, which is one segment of one row.
template <class Op, class Type, class In>
__global__ void __launch_bounds__(kThreads, 4)
    reduce_rows(const typename In::Element* input, Results<Type> results, size_t columns, size_t segment_columns,
                size_t units, unsigned segments, int group_log2) {
  __shared__ float shared[kThreads / 32];
  const int group = 1 << group_log2, member = threadIdx.x & (group - 1);
  const size_t unit = ((size_t)blockIdx.x * kThreads + threadIdx.x) >> group_log2;
  float total = Op::identity();
  if (unit < units) {
    // Rows are cut only while there are few, so 32 bits hold the division.
    const size_t row = segments == 1 ? unit : (unsigned)unit / segments;
    const size_t begin = row * columns + (unit - row * segments) * segment_columns;
    const size_t row_end = (row + 1) * columns;
    const size_t end = begin + segment_columns < row_end ? begin + segment_columns : row_end;
    Share<In>{input, begin, end, member, group}.for_each([&](float value) { total = Op::apply(total, value); });
  }
  total = combine_group<Op>(total, group, shared);
  if (member == 0 && unit < units) results.put(unit, total);
}

template <class Op, class Type>
struct RowReduction {
  template <class In>
  static void run_pass(const Call& call, Stream stream, const typename In::Element* input, size_t columns,
                       bool may_cut) {
    const size_t rows = call.output(0).size(), vectors = columns / In::lanes;
    const int group_log2 = group_log2_for(rows, vectors);
    const size_t wanted = may_cut ? count_segments(vectors / kThreads, rows) : 1;
    const size_t segment_columns = divide_up(columns, wanted * In::lanes) * In::lanes;
    const size_t segments = divide_up(columns, segment_columns), units = rows * segments;
    const auto results = Results<Type>::of_pass(call, segments > 1 ? units : 0);
    reduce_rows<Op, Type, In><<<(unsigned)divide_up(units, kThreads >> group_log2), kThreads, 0, stream>>>(
        input, results, columns, segment_columns, units, (unsigned)segments, group_log2);
    if (results.partials) run_pass<Float32>(call, stream, results.partials, segments, false);
  }

  static void run(const Call& call, Stream stream) {
    run_pass<Type>(call, stream, call.input(0).data<typename Type::Element>(), reduced_length(call, -1), true);
  }
};

// Adds to `totals` the `kWidth` elements at first, first + stride, ... below end.
template <class Op, class In, int kWidth>
__device__ __forceinline__ void accumulate_down(const typename In::Element* input, size_t first, size_t stride,
                                                size_t end, float* totals) {
  if (kWidth == 1) {
    constexpr int kLoads = 2 * kLoadsInFlight;  // more of them, because each is small
    for (size_t at = first; at < end; at += kLoads * stride) {
      typename In::Element elements[kLoads] = {};
#pragma unroll
      for (int i = 0; i < kLoads; ++i)
        if (at + i * stride < end) elements[i] = input[at + i * stride];
#pragma unroll
      for (int i = 0; i < kLoads; ++i)
        if (at + i * stride < end) *totals = Op::apply(*totals, In::widen(elements[i]));
    }
    return;
  }
  const size_t whole = end / kWidth * kWidth;
  for_each_vector<In>(input, first, stride, whole, [&](size_t, const float* values) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) totals[i] = Op::apply(totals[i], values[i]);
  });
  if (whole == end || whole < first || (whole - first) % stride != 0) return;
#pragma unroll
  for (int i = 0; i < kWidth; ++i)
    if (whole + i < end) totals[i] = Op::apply(totals[i], In::widen(input[whole + i]));
}

// A block takes one segment of the rows of one strip of columns. Neighbouring threads take neighbouring columns,
// `kWidth` each: a vector's worth, or one. The last row may be incomplete.
template <class Op, class Type, class In, int kWidth>
__global__ void __launch_bounds__(kThreads, 4)
    reduce_columns(const typename In::Element* input, Results<Type> results, size_t count, size_t columns,
                   size_t segment_rows, unsigned strips, int across_log2) {
  constexpr int kPitch = kThreads + 4;  // the padding spreads the reads over the banks
  __shared__ float shared[kWidth * kPitch];
  const int thread = threadIdx.x, across = 1 << across_log2, down = kThreads >> across_log2;
  const size_t segment = blockIdx.x / strips, strip_column = (size_t)(blockIdx.x % strips) * across * kWidth;
  const size_t column = strip_column + (thread & (across - 1)) * kWidth;
  const size_t first = (segment * segment_rows + (thread >> across_log2)) * columns + column;
  const size_t end = (segment + 1) * segment_rows * columns;
  float totals[kWidth];
#pragma unroll
  for (int i = 0; i < kWidth; ++i) totals[i] = Op::identity();
  if (column < columns)
    accumulate_down<Op, In, kWidth>(input, first, down * columns, end < count ? end : count, totals);
#pragma unroll
  for (int i = 0; i < kWidth; ++i) shared[i * kPitch + thread] = totals[i];
  __syncthreads();
  for (int at = thread; at < across * kWidth && strip_column + at < columns; at += kThreads) {
    const float* stack = shared + at % kWidth * kPitch + at / kWidth;
    float total = stack[0];
    for (int row = 1; row < down; ++row) total = Op::apply(total, stack[row * across]);
    results.put(segment * columns + strip_column + at, total);
  }
}

template <class Op, class Type>
struct ColumnReduction {
  // Reads `joined` rows as one, which makes every row of a matrix of any width start aligned.
  template <class In, int kWidth>
  static void run_joined(const Call& call, Stream stream, const typename In::Element* input, size_t rows,
                         size_t joined) {
    const size_t width = call.output(0).size(), columns = width * joined, tall = divide_up(rows, joined);
    const size_t loads_across = columns / kWidth;
    // A warp across and 8 down; more across for few rows, fewer for few columns.
    const size_t down_wanted = clamped(tall / kLoadsInFlight, 1, 8);
    const int across_log2 = floor_log2(clamped(2 * loads_across - 1, 1, kThreads >> floor_log2(down_wanted)));
    const size_t strips = divide_up(loads_across, (size_t)1 << across_log2);
    const size_t segment_rows = divide_up(tall, count_segments(tall / (kThreads >> across_log2), strips));
    const size_t segments = divide_up(tall, segment_rows), rows_left = segments * joined;
    const auto results = Results<Type>::of_pass(call, rows_left > 1 ? segments * columns : 0);
    reduce_columns<Op, Type, In, kWidth><<<(unsigned)(strips * segments), kThreads, 0, stream>>>(
        input, results, rows * width, columns, segment_rows, (unsigned)strips, across_log2);
    if (results.partials) run_pass<Float32>(call, stream, results.partials, rows_left);
  }

  template <class In>
  static void run_pass(const Call& call, Stream stream, const typename In::Element* input, size_t rows) {
    const size_t width = call.output(0).size();
    size_t joined = 1;
    while (width * joined % In::lanes) joined *= 2;
    // Joining costs another pass, which pays only for a large matrix that it shrinks a lot.
    if (joined == 1 || (rows >= 64 * joined && rows * width >= 1 << 16))
      run_joined<In, In::lanes>(call, stream, input, rows, joined);
    else run_joined<In, 1>(call, stream, input, rows, 1);
  }

  static void run(const Call& call, Stream stream) {
    run_pass<Type>(call, stream, call.input(0).data<typename Type::Element>(), reduced_length(call, 0));
  }
};

}  // namespace harness
