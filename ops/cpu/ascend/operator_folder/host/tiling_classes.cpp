#include "tiling_classes.h"

#include <map>

#include "log.h"

namespace Ops::Base {

static std::map<int, TilingRegistry::Make>& classes_of(const char* type) {
  static std::map<std::string, std::map<int, TilingRegistry::Make>> all;
  return all[type];
}

ge::graphStatus TilingBaseClass::DoTiling() {
  if (const auto status = GetShapeAttrsInfo()) return status;
  if (const auto status = GetPlatformInfo()) return status;
  if (!IsCapable()) return ge::GRAPH_PARAM_INVALID;
  if (const auto status = DoOpTiling()) return status;
  if (const auto status = DoLibApiTiling()) return status;
  if (const auto status = GetWorkspaceSize()) return status;
  if (const auto status = PostTiling()) return status;
  return context_->SetTilingKey(GetTilingKey());
}

TilingRegistry& TilingRegistry::GetInstance() {
  static TilingRegistry registry;
  return registry;
}

bool TilingRegistry::add(const char* type, int priority, Make make) {
  return classes_of(type).emplace(priority, make).second;
}

ge::graphStatus TilingRegistry::DoTilingImpl(gert::TilingContext* context) {
  for (const auto& [priority, make] : classes_of(context->GetNodeType())) {
    const ge::graphStatus status = std::unique_ptr<TilingBaseClass>(make(context))->DoTiling();
    if (status != ge::GRAPH_PARAM_INVALID) return status;
  }
  npubench_folder::log_error("", 0, "none of its tiling classes is capable of it");
  return ge::GRAPH_FAILED;
}

}  // namespace Ops::Base
