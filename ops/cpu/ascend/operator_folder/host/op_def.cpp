#include "op_def.h"

#include "json.h"

namespace json = npubench_folder::json;

namespace ops {

template <class Definition>
static Definition& named(std::deque<Definition>& all, const char* name) {
  for (Definition& definition : all)
    if (definition.name_ == name) return definition;
  all.emplace_back().name_ = name;
  return all.back();
}

OpParamDef& OpParamDef::ParamType(Option presence) {
  presence_ = presence;
  return *this;
}

OpParamDef& OpParamDef::DataType(DataTypes dtypes) {
  dtypes_ = dtypes;
  return *this;
}

OpParamDef& OpParamDef::DataTypeList(DataTypes dtypes) {
  any_dtype_ = true;
  return DataType(dtypes);
}

OpParamDef& OpParamDef::Format(Formats formats) {
  formats_ = formats;
  return *this;
}

OpParamDef& OpParamDef::FormatList(Formats formats) {
  any_format_ = true;
  return Format(formats);
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
  if (what == FollowType::ALL || what == FollowType::DTYPE) dtype_of_ = input;
  if (what == FollowType::ALL || what == FollowType::FORMAT) format_of_ = input;
  return *this;
}

OpParamDef& OpParamDef::ValueDepend(Option, DependScope) {
  is_on_host_ = true;
  return *this;
}

OpParamDef& OpParamDef::InitValue(uint64_t) {
  is_cleared_ = true;
  return *this;
}

OpParamDef& OpParamDef::OutputShapeDependOnCompute() {
  has_computed_shape_ = true;
  return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option presence) {
  presence_ = presence;
  return *this;
}

OpAttrDef& OpAttrDef::typed(const char* kind, const std::string& default_json) {
  kind_ = kind;
  default_json_ = default_json;
  return *this;
}

OpAttrDef& OpAttrDef::Bool(bool value) { return typed("bool", json::of(value)); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return typed("int", json::of(value)); }
OpAttrDef& OpAttrDef::Float(float value) { return typed("float", json::of(value)); }
OpAttrDef& OpAttrDef::String(const char* value) { return typed("str", json::of(value)); }
OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& values) { return typed("list of bool", json::list(values)); }
OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& values) { return typed("list of int", json::list(values)); }
OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& values) { return typed("list of float", json::list(values)); }

Signature::Signature() = default;
Signature::Signature(const Signature&) = default;
Signature& Signature::operator=(const Signature&) = default;
Signature::~Signature() = default;
OpParamDef& Signature::Input(const char* name) { return named(inputs_, name); }
OpParamDef& Signature::Output(const char* name) { return named(outputs_, name); }

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  if (std::string(key) == "opFile.value") kernel_file_ = value;
  if (std::string(key) == "opInterface.value") kernel_function_ = value;
  return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* chip, const OpAICoreConfig& config) {
  configs_.emplace_back(config).chip_ = chip;
  return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(npubench_folder::TilingFunction function) {
  tiling_ = function;
  return *this;
}

OpDef::OpDef(const char* type) : type_(type) {}
OpDef::~OpDef() = default;
OpAttrDef& OpDef::Attr(const char* name) { return named(attributes_, name); }

}  // namespace ops

namespace npubench_folder {

std::vector<MakeDefinition>& definitions() {
  static std::vector<MakeDefinition> all;
  return all;
}

bool add_definition(MakeDefinition make) {
  definitions().push_back(make);
  return true;
}

}  // namespace npubench_folder
