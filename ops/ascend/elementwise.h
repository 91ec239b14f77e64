// The elementwise kernel: the cores take tiles in turn, and the last tile may have any length.
#pragma once

#include "tiles.h"

namespace tiles {

// What the steps of UNARY and BINARY work with. No two of the tensors overlap.
struct Operands {
  Floats out, x, y, a, b;
  int32_t count;
};

template <class Op, class T>
__global__ __vector__ void elementwise(__gm__ T* x, __gm__ T* y, __gm__ T* out, int64_t total, uint32_t tile_size) {
  AscendC::TPipe pipe;
  Reader<T> x_reader, y_reader;
  Writer<T> writer;
  x_reader.start(pipe, x);
  if constexpr (Op::kInputs == 2) y_reader.start(pipe, y);
  writer.start(pipe, out);
  Operands operands;
  operands.a = make_floats(pipe);
  operands.b = make_floats(pipe);
  keep_infinities();

  const int64_t step = AscendC::GetBlockNum() * tile_size;
  for (int64_t start = AscendC::GetBlockIdx() * tile_size; start < total; start += step) {
    operands.count = total - start < tile_size ? total - start : tile_size;
    const Tile tile = tile_of<T>(start, 1, operands.count, operands.count);
    operands.x = x_reader.load(tile, T(0));
    if constexpr (Op::kInputs == 2) operands.y = y_reader.load(tile, T(0));
    operands.out = writer.next();
    Op::apply(operands.out, operands.x, operands.y, operands.a, operands.b, operands.count);
    x_reader.release();
    if constexpr (Op::kInputs == 2) y_reader.release();
    writer.store(tile);
  }
}

template <class Op>
void launch_elementwise(const npubench::Call& call, npubench::Stream stream) {
  require_plain_tensors(call, Op::kInputs, 1);
  const npubench::Tensor &x = call.input(0), &y = call.input(Op::kInputs - 1), &out = call.output(0);
  const int64_t total = out.size();
  if (x.size() != total || y.size() != total)
    npubench::skip("the Ascend C kernel of %s takes no broadcasting", call.operator_name());
  if (total == 0) return;

  // Each core gets as many tiles as the others. They start at multiples of 512 bytes, which global memory likes best.
  constexpr int64_t kLeastTile = 256;
  const int64_t cores = vector_cores(), rounds = divide_up(total, cores * kTile);
  const uint32_t tile_size = divide_up(total, cores * rounds * kLeastTile) * kLeastTile;
  const uint32_t blocks = at_most(divide_up(total, tile_size), cores);
  NPUBENCH_DISPATCH(T, out, (float32, float16, bfloat16),
                    elementwise<Op, T>
                    <<<blocks, 0, stream>>>(x.data<T>(), y.data<T>(), out.data<T>(), total, tile_size));
}

}  // namespace tiles
