// IMPL_OP_OPTILING, which ties a tiling function to an operator's type.
#pragma once

#include <initializer_list>
#include <vector>

#include "context.h"

namespace npubench_folder {

using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
using ParseFunction = ge::graphStatus (*)(gert::TilingParseContext*);

struct Registration {
  Registration& Tiling(TilingFunction function, size_t = 0) {
    tiling = function;
    return *this;
  }

  template <class CompileInfo>
  Registration& TilingParse(ParseFunction function) {
    parse = function;
    new_compile_info = []() -> void* { return new CompileInfo(); };
    return *this;
  }

  Registration& InputsDataDependency(std::initializer_list<int32_t> parameters);

  Registration& TilingInputsDataDependency(std::initializer_list<int32_t> parameters) {
    return InputsDataDependency(parameters);
  }

  Registration& InferShape(ge::graphStatus (*)(gert::InferShapeContext*)) { return *this; }
  Registration& InferDataType(ge::graphStatus (*)(gert::InferDataTypeContext*)) { return *this; }

  TilingFunction tiling = nullptr;
  ParseFunction parse = nullptr;
  void* (*new_compile_info)() = nullptr;
  std::vector<int64_t> inputs_on_host;
};

Registration& registration_of(const char* type);

}  // namespace npubench_folder

#define NPUBENCH_JOIN_NOW(left, right) left##right
#define NPUBENCH_JOIN(left, right) NPUBENCH_JOIN_NOW(left, right)
#define NPUBENCH_UNIQUE_NAME NPUBENCH_JOIN(npubench_registered_, __COUNTER__)

#define IMPL_OP(type) static const auto& NPUBENCH_UNIQUE_NAME = ::npubench_folder::registration_of(#type)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
