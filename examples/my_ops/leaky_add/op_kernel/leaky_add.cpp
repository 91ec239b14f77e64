// z = LeakyRelu(x + y)
#include "kernel_operator.h"
#include "leaky_add_tiling.h"

using namespace AscendC;

template <typename T, uint32_t kBuffers>
__global__ __aicore__ void leaky_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling_data) {
  REGISTER_TILING_DEFAULT(LeakyAddTiling);
  GET_TILING_DATA(tiling, tiling_data);
  GlobalTensor<T> x_global, y_global, z_global;
  x_global.SetGlobalBuffer((__gm__ T*)x);
  y_global.SetGlobalBuffer((__gm__ T*)y);
  z_global.SetGlobalBuffer((__gm__ T*)z);

  TPipe pipe;
  TQue<TPosition::VECIN, 1> x_queue, y_queue;
  TQue<TPosition::VECOUT, 1> z_queue;
  pipe.InitBuffer(x_queue, kBuffers, tiling.per_tile * sizeof(T));
  pipe.InitBuffer(y_queue, kBuffers, tiling.per_tile * sizeof(T));
  pipe.InitBuffer(z_queue, kBuffers, tiling.per_tile * sizeof(T));

  const int64_t first = GetBlockIdx() * tiling.per_core;
  const int64_t end = first + tiling.per_core < tiling.count ? first + tiling.per_core : tiling.count;
  for (int64_t at = first; at < end; at += tiling.per_tile) {
    const uint32_t count = end - at < tiling.per_tile ? end - at : tiling.per_tile;
    const DataCopyExtParams extent{1, uint32_t(count * sizeof(T)), 0, 0, 0};
    const DataCopyPadExtParams<T> no_padding{false, 0, 0, 0};

    LocalTensor<T> x_tile = x_queue.AllocTensor<T>(), y_tile = y_queue.AllocTensor<T>();
    DataCopyPad(x_tile, x_global[at], extent, no_padding);
    DataCopyPad(y_tile, y_global[at], extent, no_padding);
    x_queue.EnQue(x_tile);
    y_queue.EnQue(y_tile);

    x_tile = x_queue.DeQue<T>();
    y_tile = y_queue.DeQue<T>();
    LocalTensor<T> z_tile = z_queue.AllocTensor<T>();
    Add(z_tile, x_tile, y_tile, count);
    LeakyRelu(z_tile, z_tile, T(tiling.slope), count);
    z_queue.EnQue(z_tile);
    x_queue.FreeTensor(x_tile);
    y_queue.FreeTensor(y_tile);

    z_tile = z_queue.DeQue<T>();
    DataCopyPad(z_global[at], z_tile, extent);
    z_queue.FreeTensor(z_tile);
  }
}
