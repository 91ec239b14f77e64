// The reduction of a matrix's rows or columns. With fewer groups of lines than cores, each line is cut into segments,
// and a second launch reduces their results.
#pragma once

#include "lines.h"

namespace tiles {

// `out` has a row of results for each segment.
template <class Op, class In, class Out>
__global__ __vector__ void reduce(__gm__ In* x, __gm__ Out* out, Lines lines, int64_t segments) {
  AscendC::TPipe pipe;
  Reader<In> reader;
  Writer<Out> writer;
  reader.start(pipe, x);
  writer.start(pipe, out, kMostLines);
  const Floats spare = make_floats(pipe, kMostLines);
  keep_infinities();

  for (int64_t unit = AscendC::GetBlockIdx(); unit < lines.groups * segments; unit += AscendC::GetBlockNum()) {
    const int64_t group = unit % lines.groups, segment = unit / lines.groups;
    const int64_t first = lines.tiles * segment / segments, end = lines.tiles * (segment + 1) / segments;
    const Floats totals = writer.next();
    for (int64_t index = first; index < end; ++index) {
      const Tile tile = lines.tile<In>(group, index);
      accumulate<Op>(totals, reader.load(tile, Op::template identity<In>()), lines, tile, index == first, spare);
      reader.release();
    }
    Tile results = lines.results_of<Out>(group);
    results.start += segment * lines.outer * lines.inner;
    writer.store(results);
  }
}

template <class Op, class In, class Out>
void launch_pass(In* x, Out* out, const Lines& lines, int64_t segments, npubench::Stream stream) {
  const uint32_t blocks = at_most(lines.groups * segments, vector_cores());
  reduce<Op, In, Out><<<blocks, 0, stream>>>(x, out, lines, segments);
}

template <class Op, class T>
void reduce_lines(const npubench::Call& call, const Lines& lines, npubench::Stream stream) {
  T *x = call.input(0).data<T>(), *out = call.output(0).data<T>();
  // A second launch pays only if each core still has a few tiles.
  const int64_t segments = at_most(vector_cores() / lines.groups, lines.tiles / 4), count = lines.outer * lines.inner;
  if (segments < 2) return launch_pass<Op>(x, out, lines, 1, stream);
  float* partial = static_cast<float*>(call.workspace(segments * count * sizeof(float)));
  launch_pass<Op>(x, partial, lines, segments, stream);
  launch_pass<Op>(partial, out, cut_into_lines(1, segments, count, sizeof(float)), 1, stream);
}

template <class Op>
void launch_reduction(const npubench::Call& call, npubench::Stream stream, bool is_of_rows) {
  require_plain_tensors(call, 1, 1);
  const npubench::Tensor& x = call.input(0);
  if (x.size() == 0) npubench::skip("the Ascend C kernel of %s takes no empty tensor", call.operator_name());
  const int64_t count = call.output(0).size(), length = x.shape(is_of_rows ? -1 : 0);
  if (count * length != x.size())
    npubench::fail("the reduction gives %lld results, but the entry's output has %lld: write a `launch`",
                   (long long)(x.size() / length), (long long)count);
  const Lines lines = cut_into_lines(is_of_rows ? count : 1, length, is_of_rows ? 1 : count, size_of(x.dtype()));
  NPUBENCH_DISPATCH(T, x, (float32, float16, bfloat16), reduce_lines<Op, T>(call, lines, stream));
}

}  // namespace tiles
