// An operator's definition: its tensors, attributes and chips. describe.cpp writes it out.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "registration.h"

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };

// A setting for the graph compiler or for the generated aclnn function. Neither is run.
#define NPUBENCH_UNUSED_SETTING(Owner, name) \
  template <class... Arguments>              \
  Owner& name(const Arguments&...) {         \
    return *this;                            \
  }

struct OpParamDef {
  using DataTypes = const std::vector<ge::DataType>&;
  using Formats = const std::vector<ge::Format>&;

  OpParamDef& ParamType(Option presence);
  OpParamDef& DataType(DataTypes dtypes);      // one for each column
  OpParamDef& DataTypeList(DataTypes dtypes);  // each goes with every column
  OpParamDef& Format(Formats formats);
  OpParamDef& FormatList(Formats formats);
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
  OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
  OpParamDef& Scalar() { return ValueDepend(REQUIRED); }
  OpParamDef& ScalarList() { return ValueDepend(REQUIRED); }
  OpParamDef& InitValue(uint64_t zero);
  OpParamDef& OutputShapeDependOnCompute();
  OpParamDef& UnknownShapeFormat(Formats) { return *this; }
  OpParamDef& DataTypeForBinQuery(DataTypes) { return *this; }
  OpParamDef& FormatForBinQuery(Formats) { return *this; }
  NPUBENCH_UNUSED_SETTING(OpParamDef, AutoContiguous)
  NPUBENCH_UNUSED_SETTING(OpParamDef, IgnoreContiguous)
  NPUBENCH_UNUSED_SETTING(OpParamDef, Comment)
  NPUBENCH_UNUSED_SETTING(OpParamDef, To)
  NPUBENCH_UNUSED_SETTING(OpParamDef, Version)

  std::string name_, dtype_of_, format_of_;  // the last two name the input that it follows
  Option presence_ = REQUIRED;
  std::vector<ge::DataType> dtypes_;
  std::vector<ge::Format> formats_;
  bool any_dtype_ = false, any_format_ = false, is_on_host_ = false, is_cleared_ = false, has_computed_shape_ = false;
};

struct OpAttrDef {
  OpAttrDef& AttrType(Option presence);
  OpAttrDef& Bool() { return typed("bool"); }
  OpAttrDef& Int() { return typed("int"); }
  OpAttrDef& Float() { return typed("float"); }
  OpAttrDef& String() { return typed("str"); }
  OpAttrDef& ListBool() { return typed("list of bool"); }
  OpAttrDef& ListInt() { return typed("list of int"); }
  OpAttrDef& ListFloat() { return typed("list of float"); }
  OpAttrDef& Bool(bool value);
  OpAttrDef& Int(int64_t value);
  OpAttrDef& Float(float value);
  OpAttrDef& String(const char* value);
  OpAttrDef& ListBool(const std::vector<bool>& values);
  OpAttrDef& ListInt(const std::vector<int64_t>& values);
  OpAttrDef& ListFloat(const std::vector<float>& values);
  NPUBENCH_UNUSED_SETTING(OpAttrDef, Comment)
  NPUBENCH_UNUSED_SETTING(OpAttrDef, Version)

  OpAttrDef& typed(const char* kind, const std::string& default_json = "null");

  std::string name_, kind_, default_json_ = "null";
  Option presence_ = REQUIRED;
};

// The special members are defined elsewhere, so that a definition compiles quickly.
struct Signature {
  Signature();
  Signature(const Signature&);
  Signature& operator=(const Signature&);
  ~Signature();

  OpParamDef& Input(const char* name);
  OpParamDef& Output(const char* name);

  std::deque<OpParamDef> inputs_, outputs_;
};

// Its tensors take the place of those of the same names, on one chip.
struct OpAICoreConfig : Signature {
  OpAICoreConfig() = default;
  OpAICoreConfig(const char*) {}

  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
  NPUBENCH_UNUSED_SETTING(OpAICoreConfig, DynamicCompileStaticFlag)
  NPUBENCH_UNUSED_SETTING(OpAICoreConfig, DynamicFormatFlag)
  NPUBENCH_UNUSED_SETTING(OpAICoreConfig, DynamicRankSupportFlag)
  NPUBENCH_UNUSED_SETTING(OpAICoreConfig, DynamicShapeSupportFlag)
  NPUBENCH_UNUSED_SETTING(OpAICoreConfig, NeedCheckSupportFlag)
  NPUBENCH_UNUSED_SETTING(OpAICoreConfig, PrecisionReduceFlag)

  std::string chip_, kernel_file_, kernel_function_;
};

struct OpAICoreDef {
  OpAICoreDef& AddConfig(const char* chip, const OpAICoreConfig& config = {});
  OpAICoreDef& SetTiling(npubench_folder::TilingFunction function);
  NPUBENCH_UNUSED_SETTING(OpAICoreDef, SetCheckSupport)
  NPUBENCH_UNUSED_SETTING(OpAICoreDef, SetOpSelectFormat)
  NPUBENCH_UNUSED_SETTING(OpAICoreDef, LaunchWithZeroEleOutputTensors)

  std::vector<OpAICoreConfig> configs_;
  npubench_folder::TilingFunction tiling_ = nullptr;
};

struct OpDef : Signature {
  explicit OpDef(const char* type);
  virtual ~OpDef();

  OpAttrDef& Attr(const char* name);
  OpAICoreDef& AICore() { return ai_core_; }
  NPUBENCH_UNUSED_SETTING(OpDef, SetInferShape)
  NPUBENCH_UNUSED_SETTING(OpDef, SetInferShapeRange)
  NPUBENCH_UNUSED_SETTING(OpDef, SetInferDataType)
  NPUBENCH_UNUSED_SETTING(OpDef, Comment)
  NPUBENCH_UNUSED_SETTING(OpDef, EnableFallBack)
  NPUBENCH_UNUSED_SETTING(OpDef, FormatMatchMode)

  const char* type_;
  std::deque<OpAttrDef> attributes_;
  OpAICoreDef ai_core_;
};

#undef NPUBENCH_UNUSED_SETTING

}  // namespace ops

namespace npubench_folder {

// The definitions are made after main has started, because they may read their file's globals.
using MakeDefinition = ops::OpDef* (*)();
std::vector<MakeDefinition>& definitions();
bool add_definition(MakeDefinition make);

}  // namespace npubench_folder

#define OP_ADD(type, ...)                     \
  static const bool npubench_defines_##type = \
      ::npubench_folder::add_definition([]() -> ::ops::OpDef* { return new type(#type); })
