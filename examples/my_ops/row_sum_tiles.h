// What the variants of row_sum.asc share: whole rows go into the Unified Buffer, and their sums come out.
#pragma once

#include "kernel_operator.h"
#include "npubench.h"

constexpr uint32_t kLanes = 64;          // floats in a register
constexpr uint32_t kTileFloats = 24576;  // two such tiles fit the 248 KiB of the Unified Buffer
constexpr uint32_t kMostTileRows = 128;
constexpr uint32_t kMostBlocks = 64;

// `sum_rows` may load up to four registers past the end of a row.
template <auto sum_rows>
__aicore__ inline void for_each_tile(__gm__ float* x, __gm__ float* out, int64_t total_rows, uint32_t columns) {
  AscendC::GlobalTensor<float> x_global, out_global;
  x_global.SetGlobalBuffer(x, total_rows * columns);
  out_global.SetGlobalBuffer(out, total_rows);
  AscendC::TPipe pipe;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> x_queue;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> out_queue;
  pipe.InitBuffer(x_queue, 2, (kTileFloats + 4 * kLanes) * sizeof(float));
  pipe.InitBuffer(out_queue, 2, kMostTileRows * sizeof(float));

  const uint32_t pitch = (columns + 7) / 8 * 8;  // DataCopyPad starts each row on a block of 32 bytes
  const uint32_t tile_rows = kTileFloats / pitch < kMostTileRows ? kTileFloats / pitch : kMostTileRows;
  const int64_t share = (total_rows + AscendC::GetBlockNum() - 1) / AscendC::GetBlockNum();
  const int64_t first = AscendC::GetBlockIdx() * share, end = first + share < total_rows ? first + share : total_rows;
  for (int64_t start = first; start < end; start += tile_rows) {
    const uint16_t rows = end - start < tile_rows ? end - start : tile_rows;
    AscendC::LocalTensor<float> tile = x_queue.AllocTensor<float>();
    const AscendC::DataCopyExtParams each_row{rows, static_cast<uint32_t>(columns * sizeof(float)), 0, 0, 0};
    AscendC::DataCopyPad(tile, x_global[start * columns], each_row, AscendC::DataCopyPadExtParams<float>{});
    x_queue.EnQue(tile);

    tile = x_queue.DeQue<float>();
    AscendC::LocalTensor<float> sums = out_queue.AllocTensor<float>();
    asc_vf_call<sum_rows>((__ubuf__ float*)sums.GetPhyAddr(), (__ubuf__ float*)tile.GetPhyAddr(), rows, columns, pitch);
    out_queue.EnQue(sums);
    x_queue.FreeTensor(tile);

    sums = out_queue.DeQue<float>();
    const AscendC::DataCopyExtParams all_sums{1, static_cast<uint32_t>(rows * sizeof(float)), 0, 0, 0};
    AscendC::DataCopyPad(out_global[start], sums, all_sums);
    out_queue.FreeTensor(sums);
  }
}

inline uint32_t count_blocks(const npubench::Tensor& x) {
  if (x.shape(1) > kTileFloats) npubench::skip("row_sum takes rows of at most %u columns", kTileFloats);
  const int64_t tiles = (x.size() + kTileFloats - 1) / kTileFloats;
  return tiles < kMostBlocks ? tiles : kMostBlocks;
}
