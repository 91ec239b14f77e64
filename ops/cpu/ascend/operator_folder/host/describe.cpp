// Writes out each OpDef. npubench/backends/operator_folder/definition.py reads it.
#include "json.h"
#include "op_def.h"
#include "program.h"

namespace npubench_folder {

static std::string tensor_text(const ops::OpParamDef& tensor) {
  return json::object({
      {"name", json::of(tensor.name_)},
      {"is_optional", json::of(tensor.presence_ == ops::OPTIONAL)},
      {"is_list", json::of(tensor.presence_ == ops::DYNAMIC)},
      {"dtypes", json::list(tensor.dtypes_,
                            [](ge::DataType dtype) { return json::of(ge::TypeUtils::DataTypeToSerialString(dtype)); })},
      {"formats", json::list(tensor.formats_,
                             [](ge::Format format) { return json::of(ge::TypeUtils::FormatToSerialString(format)); })},
      {"any_dtype", json::of(tensor.any_dtype_)},
      {"any_format", json::of(tensor.any_format_)},
      {"dtype_of", json::of(tensor.dtype_of_)},
      {"format_of", json::of(tensor.format_of_)},
      {"is_on_host", json::of(tensor.is_on_host_)},
      {"is_cleared", json::of(tensor.is_cleared_)},
      {"has_computed_shape", json::of(tensor.has_computed_shape_)},
  });
}

static std::string attribute_text(const ops::OpAttrDef& attribute) {
  return json::object({
      {"name", json::of(attribute.name_)},
      {"kind", json::of(attribute.kind_)},
      {"default", attribute.default_json_},
  });
}

static std::string chip_text(const ops::OpAICoreConfig& config) {
  return json::object({
      {"name", json::of(config.chip_)},
      {"kernel_file", json::of(config.kernel_file_)},
      {"kernel_function", json::of(config.kernel_function_)},
      {"inputs", json::list(config.inputs_, tensor_text)},
      {"outputs", json::list(config.outputs_, tensor_text)},
  });
}

std::string describe() {
  return json::list(definitions(), [](MakeDefinition make) {
    const ops::OpDef& definition = *make();
    return json::object({
        {"type", json::of(definition.type_)},
        {"inputs", json::list(definition.inputs_, tensor_text)},
        {"outputs", json::list(definition.outputs_, tensor_text)},
        {"attributes", json::list(definition.attributes_, attribute_text)},
        {"chips", json::list(definition.ai_core_.configs_, chip_text)},
    });
  });
}

}  // namespace npubench_folder
