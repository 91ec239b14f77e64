// How an aclnn function's tensor lies in the device's memory: dense, as a strided view, or in the NZ layout.
#pragma once

#include "../harness/tensors.h"

namespace npubench_ascend {

using harness::Storage;
using npubench::Tensor;

// NZ cuts each matrix into tiles of 16 rows by 32 bytes, and stores them one column of tiles after another
// (ops-nn, GetWeightNzShape in aclnn_matmul.cpp).
struct Tiles {
  static constexpr int64_t kRows = 16;
  int64_t columns, down, across;

  explicit Tiles(const Tensor& tensor)
      : columns(32 / size_of(tensor.dtype())),
        down((tensor.shape(-2) + kRows - 1) / kRows),
        across((tensor.shape(-1) + columns - 1) / columns) {}

  int64_t matrix_count() const { return across * down * kRows * columns; }
};

inline bool is_tiled(const Storage& storage) { return !strcmp(storage.layout, "NZ"); }

inline size_t stored_index(const Tensor& tensor, const Storage& storage, size_t index) {
  if (is_tiled(storage)) {
    const Tiles tiles(tensor);
    const int64_t column = index % tensor.shape(-1), row = index / tensor.shape(-1) % tensor.shape(-2);
    const int64_t matrix = index / tensor.shape(-1) / tensor.shape(-2);
    const int64_t tile_row = column / tiles.columns * tiles.down * Tiles::kRows + row;
    return matrix * tiles.matrix_count() + tile_row * tiles.columns + column % tiles.columns;
  }
  return tensor.offset_of(index);
}

inline size_t stored_count(const Tensor& tensor, const Storage& storage) {
  if (!tensor.size()) return 0;
  if (is_tiled(storage)) return tensor.size() / tensor.shape(-1) / tensor.shape(-2) * Tiles(tensor).matrix_count();
  return stored_index(tensor, storage, tensor.size() - 1) + 1;
}

// Fills `dims`, which has room for two more than the tensor's rank, and returns their number.
inline int stored_shape(const Tensor& tensor, const Storage& storage, int64_t* dims) {
  const int rank = tensor.rank();
  for (int axis = 0; axis < rank; ++axis) dims[axis] = tensor.shape(axis);
  if (is_tiled(storage)) {
    const Tiles tiles(tensor);
    const int64_t last[] = {tiles.across, tiles.down, Tiles::kRows, tiles.columns};
    memcpy(dims + rank - 2, last, sizeof last);
    return rank + 2;
  }
  if (!tensor.strides_) return rank;
  dims[0] = stored_count(tensor, storage);
  return 1;
}

}  // namespace npubench_ascend
