#include "../op_kernel/leaky_add_tiling.h"

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

constexpr int64_t kTileElements = 2048;

static ge::graphStatus Tile(gert::TilingContext* context) {
  const int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  const int64_t other = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
  OP_CHECK_IF(count != other, OP_LOGE(context, "x has %ld elements and y %ld", count, other), return ge::GRAPH_FAILED);

  const int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  LeakyAddTiling* tiling = context->GetTilingData<LeakyAddTiling>();
  tiling->count = count;
  tiling->per_core = Ops::Base::CeilAlign(Ops::Base::CeilDiv(count, cores), kTileElements);
  tiling->per_tile = kTileElements;
  tiling->slope = *context->GetAttrs()->GetFloat(0);
  context->SetBlockDim(Ops::Base::CeilDiv(count, tiling->per_core));
  context->GetWorkspaceSizes(1)[0] = 0;

  const uint32_t dtype = context->GetInputDesc(0)->GetDataType();
  const uint32_t buffers = tiling->per_core > kTileElements ? 2 : 1;
  ASCENDC_TPL_SEL_PARAM(context, dtype, buffers);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(LeakyAdd).Tiling(Tile);

}  // namespace optiling
