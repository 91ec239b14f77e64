// Reductions of a row-major matrix, accumulated in float32. Where one pass cannot fill the GPU,
// it leaves a smaller float32 matrix of partial results for the next. There are no atomics,
// so a result is the same on every run.
#pragma once

#include "numbers.h"
#include "tensors.h"

namespace harness {

constexpr int kLoadsInFlight = 4;
constexpr size_t kBlocksWanted = 4096;  // several waves on the largest GPUs
constexpr size_t kLoadsPerSegment = 16;  // a thread; fewer would not pay for the next pass

inline size_t clamped(size_t value, size_t least, size_t most) {
  return value < least ? least : value > most ? most : value;
}

inline int floor_log2(size_t value) { return value < 2 ? 0 : 1 + floor_log2(value / 2); }

// Into how many segments to cut `loads` loads a thread, when there are `blocks` blocks without.
inline size_t count_segments(size_t loads, size_t blocks) {
  if (blocks >= kBlocksWanted / 4) return 1;  // one full wave costs less than a second pass
  return clamped(loads / kLoadsPerSegment, 1, divide_up(kBlocksWanted, blocks));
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

  static Results of_pass(Tensors& tensors, int pass, size_t partial_count) {
    return {partial_count ? tensors.partials_of_pass(pass, partial_count) : nullptr,
            (typename Type::Element*)tensors.output};
  }
};

// Calls use(values) on the vectors at first, first + stride, ... below end.
template <class In, class Use>
__device__ __forceinline__ void for_each_vector(const typename In::Element* input, size_t first,
                                                size_t stride, size_t end, Use use) {
  for (size_t at = first; at < end; at += kLoadsInFlight * stride) {
    Vector vectors[kLoadsInFlight] = {};
    UNROLL
    for (int v = 0; v < kLoadsInFlight; ++v)
      if (at + v * stride < end) vectors[v] = load(input + at + v * stride);
    UNROLL
    for (int v = 0; v < kLoadsInFlight; ++v) {
      float values[In::lanes];
      unpack<In>(vectors[v], values);
      if (at + v * stride < end) use(values);
    }
  }
}

// A group of neighbouring threads takes one segment of one row: its aligned middle as vectors,
// its two ends as single elements.
template <class Op, class Type, class In = Type>
struct RowReduction {
  static constexpr int phases = 3, shared_floats = kThreads, kFanIn = 16;

  const typename In::Element* input;
  Results<Type> results;
  size_t columns, segment_columns, units;  // a unit is one segment of one row
  unsigned segments;
  int group_log2;

  __device__ __forceinline__ void step(int phase, float* shared, unsigned block, int thread) const {
    const int group = 1 << group_log2, member = thread & (group - 1);
    const size_t first_unit = (size_t)block * (kThreads >> group_log2);
    if (phase == 0) {
      const size_t unit = first_unit + (thread >> group_log2);
      shared[thread] = unit < units ? accumulate(unit, member, group) : Op::identity();
    } else if (phase == 1) {
      if (member >= kFanIn) return;
      for (int other = kFanIn; other < group; other += kFanIn)
        shared[thread] = Op::apply(shared[thread], shared[thread + other]);
    } else if (thread < kThreads >> group_log2 && first_unit + thread < units) {
      float total = shared[thread * group];
      for (int other = 1; other < group && other < kFanIn; ++other)
        total = Op::apply(total, shared[thread * group + other]);
      results.put(first_unit + thread, total);
    }
  }

  __device__ __forceinline__ float accumulate(size_t unit, int member, int group) const {
    // Rows are cut only while there are few, so 32 bits hold the division.
    const size_t row = segments == 1 ? unit : (unsigned)unit / segments;
    const size_t begin = row * columns + (unit - row * segments) * segment_columns;
    const size_t row_end = (row + 1) * columns;
    const size_t end = begin + segment_columns < row_end ? begin + segment_columns : row_end;
    const size_t aligned = (begin + In::lanes - 1) / In::lanes * In::lanes;
    const size_t middle = aligned < end ? aligned : end;
    const size_t tail = middle + (end - middle) / In::lanes * In::lanes;
    float total = Op::identity();
    for_each_vector<In>(input, middle + member * In::lanes, group * In::lanes, tail,
                        [&](const float* values) {
                          UNROLL
                          for (int i = 0; i < In::lanes; ++i) total = Op::apply(total, values[i]);
                        });
    for (size_t at = begin + member; at < middle; at += group)
      total = Op::apply(total, In::widen(input[at]));
    for (size_t at = tail + member; at < end; at += group)
      total = Op::apply(total, In::widen(input[at]));
    return total;
  }

  static void run_pass(Tensors& tensors, int pass, const void* input, size_t columns) {
    const size_t rows = tensors.rows, vectors = columns / In::lanes;
    // Two threads at least, where they have work, so that a load uses a whole 32-byte sector.
    const int group_log2 = floor_log2(clamped(vectors / kLoadsInFlight, vectors < 2 ? 1 : 2, kThreads));
    const size_t wanted = pass == 0 ? count_segments(vectors / kThreads, rows) : 1;
    const size_t segment_columns = divide_up(columns, wanted * In::lanes) * In::lanes;
    const size_t segments = divide_up(columns, segment_columns), units = rows * segments;
    const auto results = Results<Type>::of_pass(tensors, pass, segments > 1 ? units : 0);
    launch(RowReduction{(const typename In::Element*)input, results, columns, segment_columns,
                        units, (unsigned)segments, group_log2},
           divide_up(units, kThreads >> group_log2));
    if (results.partials)
      RowReduction<Op, Type, Float32>::run_pass(tensors, pass + 1, results.partials, segments);
  }

  static void run(Tensors& tensors) { run_pass(tensors, 0, tensors.inputs[0], tensors.columns); }
};

// A block takes one segment of the rows of one strip of columns. Neighbouring threads take
// neighbouring columns, `kWidth` each: a vector's worth, or one.
template <class Op, class Type, class In, int kWidth>
struct ColumnPass {
  static constexpr int kPitch = kThreads + 4;  // the padding spreads phase 1 over the banks
  static constexpr int phases = 2, shared_floats = kWidth * kPitch;

  const typename In::Element* input;
  Results<Type> results;
  size_t count, columns, segment_rows;  // the last row may be incomplete
  unsigned strips;
  int across_log2;

  __device__ __forceinline__ void step(int phase, float* shared, unsigned block, int thread) const {
    const int across = 1 << across_log2, down = kThreads >> across_log2;
    const size_t segment = block / strips, strip_column = (size_t)(block % strips) * across * kWidth;
    if (phase == 0) {
      float totals[kWidth];
      UNROLL
      for (int i = 0; i < kWidth; ++i) totals[i] = Op::identity();
      const size_t column = strip_column + (thread & (across - 1)) * kWidth;
      const size_t first = (segment * segment_rows + (thread >> across_log2)) * columns + column;
      const size_t end = (segment + 1) * segment_rows * columns;
      if (column < columns) accumulate(first, down * columns, end < count ? end : count, totals);
      UNROLL
      for (int i = 0; i < kWidth; ++i) shared[i * kPitch + thread] = totals[i];
      return;
    }
    for (int at = thread; at < across * kWidth && strip_column + at < columns; at += kThreads) {
      const float* stack = shared + at % kWidth * kPitch + at / kWidth;
      float total = stack[0];
      for (int row = 1; row < down; ++row) total = Op::apply(total, stack[row * across]);
      results.put(segment * columns + strip_column + at, total);
    }
  }

  __device__ __forceinline__ void accumulate(size_t first, size_t stride, size_t end,
                                             float* totals) const {
    if (kWidth == 1) {
      constexpr int kLoads = 2 * kLoadsInFlight;  // more of them, because each is small
      for (size_t at = first; at < end; at += kLoads * stride) {
        typename In::Element elements[kLoads] = {};
        UNROLL
        for (int i = 0; i < kLoads; ++i)
          if (at + i * stride < end) elements[i] = input[at + i * stride];
        UNROLL
        for (int i = 0; i < kLoads; ++i)
          if (at + i * stride < end) *totals = Op::apply(*totals, In::widen(elements[i]));
      }
      return;
    }
    const size_t whole = end / kWidth * kWidth;
    for_each_vector<In>(input, first, stride, whole, [&](const float* values) {
      UNROLL
      for (int i = 0; i < kWidth; ++i) totals[i] = Op::apply(totals[i], values[i]);
    });
    if (whole == end || whole < first || (whole - first) % stride != 0) return;
    UNROLL
    for (int i = 0; i < kWidth; ++i)
      if (whole + i < end) totals[i] = Op::apply(totals[i], In::widen(input[whole + i]));
  }
};

template <class Op, class Type, class In = Type>
struct ColumnReduction {
  // Reads `joined` rows as one, which makes every row of a matrix of any width start aligned.
  template <int kWidth>
  static void run_joined(Tensors& tensors, int pass, const void* input, size_t rows, size_t joined) {
    const size_t columns = tensors.columns * joined, tall = divide_up(rows, joined);
    const size_t loads_across = columns / kWidth;
    // A warp across and 8 down; more across for few rows, fewer for few columns.
    const size_t down_wanted = clamped(tall / kLoadsInFlight, 1, 8);
    const int across_log2 = floor_log2(clamped(2 * loads_across - 1, 1, kThreads >> floor_log2(down_wanted)));
    const size_t strips = divide_up(loads_across, (size_t)1 << across_log2);
    const size_t segment_rows = divide_up(tall, count_segments(tall / (kThreads >> across_log2), strips));
    const size_t segments = divide_up(tall, segment_rows), rows_left = segments * joined;
    const auto results = Results<Type>::of_pass(tensors, pass, rows_left > 1 ? segments * columns : 0);
    launch(ColumnPass<Op, Type, In, kWidth>{(const typename In::Element*)input, results,
                                            rows * tensors.columns, columns, segment_rows,
                                            (unsigned)strips, across_log2},
           strips * segments);
    if (results.partials)
      ColumnReduction<Op, Type, Float32>::run_pass(tensors, pass + 1, results.partials, rows_left);
  }

  static void run_pass(Tensors& tensors, int pass, const void* input, size_t rows) {
    size_t joined = 1;
    while (tensors.columns * joined % In::lanes) joined *= 2;
    // Joining costs another pass, which pays only for a large matrix that it shrinks a lot.
    if (joined == 1 || (rows >= 64 * joined && rows * tensors.columns >= 1 << 16))
      run_joined<In::lanes>(tensors, pass, input, rows, joined);
    else
      run_joined<1>(tensors, pass, input, rows, 1);
  }

  static void run(Tensors& tensors) { run_pass(tensors, 0, tensors.inputs[0], tensors.rows); }
};

}  // namespace harness
