#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

// Its name is one of the C library's.
extern "C" __global__ __aicore__ void abs(GM_ADDR parts, GM_ADDR bias, GM_ADDR shift, GM_ADDR total, GM_ADDR workspace,
                                          GM_ADDR tiling_data) {
  GET_TILING_DATA(tiling, tiling_data);
  AscendC::ListTensorDesc list(parts);
  uint64_t dimensions[8];
  AscendC::TensorDesc<DTYPE_PARTS> last;
  last.SetShapeAddr(dimensions);
  list.GetDesc(last, list.GetSize() - 1);
  if (last.GetShape(0) != tiling.length || list.GetSize() != tiling.weights.count) return;

  __gm__ float* sums = (__gm__ float*)AscendC::GetUserWorkspace(workspace);
  for (int i = 0; i < tiling.length; ++i) {
    sums[i] = tiling.shift;
    for (int part = 0; part < tiling.weights.count; ++part)
      sums[i] += tiling.weights.values[part] * list.GetDataPtr<DTYPE_PARTS>(part)[i];
    if (TILING_KEY_IS(20)) sums[i] += ((__gm__ DTYPE_BIAS*)bias)[i];
    ((__gm__ DTYPE_TOTAL*)total)[i] += sums[i];
  }
}
