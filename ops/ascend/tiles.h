// Tiles on their way between global memory and the Unified Buffer (UB). In UB they are float32, whatever their dtype.
#pragma once

#include "acl/acl.h"
#include "kernel_operator.h"

#include "../npubench.h"

// Runs up to 16 vector calls in order. A 910B needs a barrier between two that share a tensor, and a 950 needs none.
#define NPUBENCH_STEPS(...) NPUBENCH_PADDED_STEPS(__VA_ARGS__, , , , , , , , , , , , , , , , )
#define NPUBENCH_PADDED_STEPS(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, excess, ...) \
  static_assert(sizeof #excess == 1, "more than 16 steps: put some into a function");      \
  NPUBENCH_FOUR_STEPS(a, b, c, d)                                                          \
  NPUBENCH_FOUR_STEPS(e, f, g, h) NPUBENCH_FOUR_STEPS(i, j, k, l) NPUBENCH_FOUR_STEPS(m, n, o, p)
#define NPUBENCH_FOUR_STEPS(a, b, c, d) NPUBENCH_STEP(a) NPUBENCH_STEP(b) NPUBENCH_STEP(c) NPUBENCH_STEP(d)
#if __NPU_ARCH__ == 3510
#define NPUBENCH_STEP(call) call;
#else
#define NPUBENCH_STEP(call) \
  call;                     \
  AscendC::PipeBarrier<PIPE_V>();
#endif

namespace tiles {

using Floats = AscendC::LocalTensor<float>;

// In elements. A copy reaches its full speed at about 16 KB.
constexpr uint32_t kTile = 4096;

constexpr int64_t divide_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t at_most(int64_t value, int64_t limit) { return value < limit ? value : limit; }

inline uint32_t cores(aclrtDevAttr kind) {
  int32_t device = 0;
  int64_t count = 0;
  if (aclrtGetDevice(&device) != ACL_SUCCESS || aclrtGetDeviceInfo(device, kind, &count) != ACL_SUCCESS)
    npubench::fail("ACL does not say how many cores the device has");
  return count;
}

inline uint32_t vector_cores() { return cores(ACL_DEV_ATTR_VECTOR_CORE_NUM); }

// Skips a case with strides, or with inputs of another dtype than the first output.
inline void require_plain_tensors(const npubench::Call& call, int inputs, int outputs) {
  if (call.input_count() != inputs || call.output_count() != outputs)
    npubench::fail("the kernel takes %d input(s) and %d output(s), but the entry has %d and %d: write a `launch`",
                   inputs, outputs, call.input_count(), call.output_count());
  call.skip_unless_dense();
  for (int i = 0; i < inputs; ++i)
    if (call.input(i).dtype() != call.output(0).dtype())
      npubench::skip("the Ascend C kernel of %s takes no mix of dtypes", call.operator_name());
}

// By default a cast to 16 bits turns an infinity into the largest number, and NaN into 0.
__aicore__ inline void keep_infinities() {
#if __NPU_ARCH__ == 3510  // CANN 9.0 has this call only for the 950
  AscendC::SetCtrlSpr<48, 48>(1);
#endif
}

__aicore__ inline Floats make_floats(AscendC::TPipe& pipe, uint32_t count = kTile) {
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, count * sizeof(float));
  return buffer.Get<float>();
}

// A rectangle of a matrix. In UB, each of its rows is padded to `pitch` elements, which fill whole blocks of 32 bytes.
struct Tile {
  int64_t start;  // the index of its first element in the tensor
  uint32_t rows, columns, pitch;
  int64_t row_step;  // in the tensor

  __aicore__ uint32_t size() const { return rows * pitch; }
};

template <class T>
__aicore__ inline Tile tile_of(int64_t start, uint32_t rows, uint32_t columns, int64_t row_step) {
  constexpr uint32_t kBlock = 32 / sizeof(T);
  return {start, rows, columns, (columns + kBlock - 1) / kBlock * kBlock, row_step};
}

// DataCopyPad moves any number of bytes, where DataCopy moves only whole blocks. Its gaps are bytes in global
// memory, and blocks in UB.
template <class T>
__aicore__ inline AscendC::DataCopyExtParams copy_of(const Tile& tile, bool is_inward) {
  AscendC::DataCopyExtParams copy{static_cast<uint16_t>(tile.rows), static_cast<uint32_t>(tile.columns * sizeof(T)), 0,
                                  0, 0};
  (is_inward ? copy.srcStride : copy.dstStride) = (tile.row_step - tile.columns) * sizeof(T);
  (is_inward ? copy.dstStride : copy.srcStride) = (tile.pitch - tile.columns) * sizeof(T) / 32;
  return copy;
}

// Its queue has two buffers, so the next tile is copied while the vector unit works on this one.
template <class T>
class Reader {
 public:
  __aicore__ void start(AscendC::TPipe& pipe, __gm__ T* data) {
    global_.SetGlobalBuffer(data);
    pipe.InitBuffer(queue_, 2, kTile * sizeof(T));
    if constexpr (sizeof(T) < sizeof(float)) wide_ = make_floats(pipe);
  }

  // The result may be changed in place. It lasts until `release`.
  __aicore__ Floats load(const Tile& tile, T padding) {
    const AscendC::DataCopyPadExtParams<T> pad{true, 0, static_cast<uint8_t>(tile.pitch - tile.columns), padding};
    held_ = queue_.template AllocTensor<T>();
    AscendC::DataCopyPad(held_, global_[tile.start], copy_of<T>(tile, true), pad);
    queue_.EnQue(held_);
    held_ = queue_.template DeQue<T>();
    if constexpr (sizeof(T) == sizeof(float)) {
      return held_;
    } else {
      NPUBENCH_STEP(AscendC::Cast(wide_, held_, AscendC::RoundMode::CAST_NONE, tile.size()))
      return wide_;
    }
  }

  __aicore__ void release() { queue_.FreeTensor(held_); }

 private:
  AscendC::GlobalTensor<T> global_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
  AscendC::LocalTensor<T> held_;
  Floats wide_;
};

// Its queue has two buffers, so the last tile is copied out while the vector unit works on the next.
template <class T>
class Writer {
 public:
  __aicore__ void start(AscendC::TPipe& pipe, __gm__ T* data, uint32_t most = kTile) {
    global_.SetGlobalBuffer(data);
    pipe.InitBuffer(queue_, 2, most * sizeof(T));
    if constexpr (sizeof(T) < sizeof(float)) wide_ = make_floats(pipe, most);
  }

  // Where the next tile's results go.
  __aicore__ Floats next() {
    held_ = queue_.template AllocTensor<T>();
    if constexpr (sizeof(T) == sizeof(float)) return held_;
    else return wide_;
  }

  __aicore__ void store(const Tile& tile) {
    if constexpr (sizeof(T) < sizeof(float)) {
      const uint32_t count = (tile.rows - 1) * tile.pitch + tile.columns;
      NPUBENCH_STEP(AscendC::Cast(held_, wide_, AscendC::RoundMode::CAST_RINT, count))
    }
    queue_.EnQue(held_);
    held_ = queue_.template DeQue<T>();
    AscendC::DataCopyPad(global_[tile.start], held_, copy_of<T>(tile, false));
    queue_.FreeTensor(held_);
  }

 private:
  AscendC::GlobalTensor<T> global_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> queue_;
  AscendC::LocalTensor<T> held_;
  Floats wide_;
};

}  // namespace tiles
