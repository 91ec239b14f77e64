// Tilings written as classes. Those of an operator are tried by priority, until one is capable of the case.
#pragma once

#include <memory>

#include "op_base.h"
#include "registration.h"

namespace Ops::Base {

class TilingBaseClass {
 public:
  explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
  virtual ~TilingBaseClass() = default;

  ge::graphStatus DoTiling();  // GRAPH_PARAM_INVALID leaves the case to the next class
  virtual void Reset(gert::TilingContext* context) { context_ = context; }

 protected:
  virtual ge::graphStatus GetShapeAttrsInfo() = 0;
  virtual ge::graphStatus GetPlatformInfo() = 0;
  virtual bool IsCapable() = 0;
  virtual ge::graphStatus DoOpTiling() = 0;
  virtual ge::graphStatus DoLibApiTiling() = 0;
  virtual ge::graphStatus GetWorkspaceSize() = 0;
  virtual ge::graphStatus PostTiling() = 0;
  virtual uint64_t GetTilingKey() const = 0;
  virtual void DumpTilingInfo() {}

  gert::TilingContext* context_;
  uint32_t blockDim_ = 0;
  uint64_t workspaceSize_ = 0, tilingKey_ = 0;
};

struct TilingRegistry {
  using Make = TilingBaseClass* (*)(gert::TilingContext*);

  static TilingRegistry& GetInstance();
  static bool add(const char* type, int priority, Make make);
  ge::graphStatus DoTilingImpl(gert::TilingContext* context);
};

}  // namespace Ops::Base

namespace Ops::Math::OpTiling {
using Base::TilingBaseClass;
using Base::TilingRegistry;
}  // namespace Ops::Math::OpTiling

namespace Ops::NN::Optiling {
using Base::TilingBaseClass;
using Base::TilingRegistry;
}  // namespace Ops::NN::Optiling

#define REGISTER_TILING_TEMPLATE(type_text, Class, priority)                 \
  static const bool NPUBENCH_UNIQUE_NAME = ::Ops::Base::TilingRegistry::add( \
      type_text, priority,                                                   \
      [](gert::TilingContext* context) -> ::Ops::Base::TilingBaseClass* { return new Class(context); })
#define REGISTER_OPS_TILING_TEMPLATE(type, Class, priority) REGISTER_TILING_TEMPLATE(#type, Class, priority)
