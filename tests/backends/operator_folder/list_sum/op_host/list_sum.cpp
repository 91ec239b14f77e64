// The form of a small project: the OpDef and the tiling in one file, tiling data by macros, and only the 910B.
// The attribute `mistake` makes the tiling go wrong.
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Weights)
TILING_DATA_FIELD_DEF(uint8_t, count);
TILING_DATA_FIELD_DEF_ARR(float, 3, values);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(WeightsOp, Weights)

BEGIN_TILING_DATA_DEF(ListSumTiling)
TILING_DATA_FIELD_DEF(uint16_t, length);
TILING_DATA_FIELD_DEF_STRUCT(Weights, weights);
TILING_DATA_FIELD_DEF(int64_t, shift);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ListSum, ListSumTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  const std::string mistake = context->GetAttrs()->GetStr(1);
  const auto* weights = context->GetAttrs()->GetListFloat(0);
  ListSumTiling tiling;
  tiling.set_length(context->GetDynamicInputShape(0, 1)->GetStorageShape().GetDim(0));
  tiling.weights.set_count(context->GetIrInputInstanceInfo(0)->GetInstanceNum());
  for (size_t i = 0; i < weights->GetSize(); ++i) tiling.weights.get_values()[i] = weights->GetData()[i];
  tiling.set_shift(*context->GetRequiredInputTensor(2)->GetData<int64_t>());
  if (mistake == "division") tiling.set_length(tiling.get_length() / (mistake.size() - 8));
  if (mistake == "null") tiling.set_length(context->GetInputShape(9)->GetStorageShape().GetDim(0));
  if (mistake == "silence") return ge::GRAPH_FAILED;
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  if (mistake != "size") context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const size_t of_the_system = mistake == "workspace" ? 0 : platform.GetLibApiWorkSpaceSize();
  context->GetWorkspaceSizes(1)[0] = of_the_system + tiling.get_length() * sizeof(float);
  context->SetTilingKey(context->GetOptionalInputDesc(1) ? 20 : 10);
  context->SetNeedAtomic(mistake != "uncleared");
  if (mistake != "blocks") context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

struct ListSum : OpDef {
  explicit ListSum(const char* name) : OpDef(name) {
    Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("bias").ParamType(OPTIONAL).Follow("parts");
    Input("shift").ParamType(REQUIRED).DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND}).ValueDepend(REQUIRED);
    Output("total").ParamType(REQUIRED).Follow("parts").InitValue(0);
    Attr("part_weights").AttrType(OPTIONAL).ListFloat({0.5, 2});
    Attr("mistake").AttrType(OPTIONAL).String("");
    AICore().SetTiling(optiling::Tile);
    OpAICoreConfig config;
    AICore().AddConfig("ascend910b", config.ExtendCfgInfo("opFile.value", "main"));
  }
};

OP_ADD(ListSum);

}  // namespace ops
