// Calls the folder's tiling function. npubench/backends/operator_folder/tiling.py writes the manifest and reads the
// result.
//
// In this manifest the operator's name is the OpDef's type, and a tensor's name starts with its position in the OpDef.
// The attributes are the OpDef's, in its order and of its types, after one that counts its inputs and outputs.
#include <algorithm>

#include "../../../../harness/manifest.h"
#include "json.h"
#include "op_base.h"
#include "op_def.h"
#include "program.h"
#include "tiling_data.h"

namespace npubench_folder {

using npubench::Value;

// CANN does not clear the tiling data, so a field that a tiling forgets must not happen to be zero.
constexpr int kUnsetByte = 0xA5;

static ge::DataType dtype_of(const npubench::Tensor& tensor) {
  static const ge::DataType in_our_order[] = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16,          ge::DT_DOUBLE,
                                              ge::DT_BOOL,  ge::DT_UINT8,   ge::DT_INT8,          ge::DT_INT16,
                                              ge::DT_INT32, ge::DT_INT64,   ge::DT_FLOAT8_E4M3FN, ge::DT_FLOAT8_E5M2};
  static_assert(std::size(in_our_order) == npubench::kDTypeCount);
  return in_our_order[static_cast<int>(tensor.dtype())];
}

static ge::Format format_named(const std::string& layout) {
#define NPUBENCH_ITEM(name) \
  if (layout == #name) return ge::FORMAT_##name;
  NPUBENCH_EACH_FORMAT(NPUBENCH_ITEM)
#undef NPUBENCH_ITEM
  return ge::FORMAT_RESERVED;
}

static gert::TensorRow read_row(const harness::Manifest& manifest, int first, int count, size_t parameters) {
  gert::TensorRow row;
  row.parameters.resize(parameters, {0, 0});
  for (int i = first; i < first + count; ++i) {
    const npubench::Tensor& given = manifest.call.tensors_[i];
    gert::Tensor& tensor = row.tensors.emplace_back();
    tensor.dtype_ = dtype_of(given);
    tensor.format_ = format_named(manifest.storage[i].layout);
    tensor.file_ = manifest.storage[i].source;
    for (int axis = 0; axis < given.rank(); ++axis) tensor.shape_.origin_.AppendDim(given.shape(axis));
    tensor.shape_.storage_ = tensor.shape_.origin_;
    ++row.parameters[atoi(given.name())].count_;
  }
  for (size_t i = 1; i < parameters; ++i)
    row.parameters[i].first_ = row.parameters[i - 1].first_ + row.parameters[i - 1].count_;
  return row;
}

template <class T>
static const void* stored_values(const npubench::Attribute& attribute) {
  T* values = harness::new_array<T>(attribute.count + 8);  // with room for a tiling that reads a wider type
  for (int i = 0; i < attribute.count; ++i) values[i] = npubench::List<T>{attribute}[i];
  if (!attribute.is_list) return values;
  return new gert::ContinuousVector{static_cast<size_t>(attribute.count), values};
}

static const void* stored(const npubench::Attribute& attribute) {
  switch (attribute.count ? attribute.values[0].kind : Value::Kind::integer) {
    case Value::Kind::boolean: return stored_values<bool>(attribute);
    case Value::Kind::integer: return stored_values<int64_t>(attribute);
    case Value::Kind::real: return stored_values<float>(attribute);
    case Value::Kind::text: return attribute.values[0].text;
    default: return nullptr;
  }
}

static gert::ComputeNodeInfo read_node() {
  const harness::Manifest manifest = harness::read_manifest();
  const npubench::Call& call = manifest.call;
  const npubench::List<size_t> counts = {call.attributes_[0]};
  gert::ComputeNodeInfo node = {call.operator_name(),
                                read_row(manifest, 0, call.input_count(), counts[0]),
                                read_row(manifest, call.input_count(), call.output_count(), counts[1]),
                                {}};
  for (int i = 1; i < call.attribute_count_; ++i) node.attributes_.values_.push_back(stored(call.attributes_[i]));
  return node;
}

static Registration& registration_for(const char* type) {
  Registration& registration = registration_of(type);
  for (MakeDefinition make : definitions()) {
    const ops::OpDef& definition = *make();
    if (!registration.tiling && !strcmp(definition.type_, type)) registration.tiling = definition.ai_core_.tiling_;
  }
  if (!registration.tiling)
    npubench::fail("no source in op_host registers a tiling function: add IMPL_OP_OPTILING(%s).Tiling(...)", type);
  return registration;
}

// The positions of the inputs whose values the tiling read, although its registration does not ask for them.
static std::vector<uint64_t> undeclared_reads(const gert::TensorRow& inputs, const std::vector<int64_t>& declared) {
  std::vector<uint64_t> read;
  for (size_t parameter = 0; parameter < inputs.parameters.size(); ++parameter) {
    const gert::Tensor* tensor = inputs.of_parameter(parameter, 0);
    if (tensor && tensor->values_ && !std::count(declared.begin(), declared.end(), parameter))
      read.push_back(parameter);
  }
  return read;
}

static std::string hexadecimal(const gert::TilingData& data) {
  if (data.size_ > data.kCapacity) npubench::fail("the tiling gives SetDataSize %zu bytes, too many", data.size_);
  std::string text;
  for (size_t i = 0; i < data.size_; ++i)
    for (int shift : {4, 0}) text += "0123456789abcdef"[data.bytes_[i] >> shift & 15];
  return text;
}

static std::string fields_text() {
  std::vector<const Field*> fields;
  for (const Field* field = Field::first; field; field = field->next) fields.push_back(field);
  return json::list(fields, [](const Field* field) {
    return json::object({{"owner", json::of(field->owner)},
                         {"type", json::of(field->type)},
                         {"name", json::of(field->name)},
                         {"count", json::of(field->count)}});
  });
}

static const char* tiling_struct_of(const char* type) {
  for (const TilingStruct* registered = TilingStruct::first; registered; registered = registered->next)
    if (!strcmp(registered->operator_type, type)) return registered->name;
  return "";
}

std::string tile() {
  static fe::PlatFormInfos platform;
  static gert::TilingData data;
  memset(data.bytes_, kUnsetByte, sizeof data.bytes_);
  const gert::ComputeNodeInfo node = read_node();
  const Registration& registration = registration_for(node.type_);

  gert::TilingParseContext parsing = {
      {&node, &platform, registration.parse ? registration.new_compile_info() : nullptr}};
  gert::TilingContext context = {{parsing}, &data};
  const bool is_parsed = !registration.parse || registration.parse(&parsing) == ge::GRAPH_SUCCESS;
  const bool is_accepted = is_parsed && registration.tiling(&context) == ge::GRAPH_SUCCESS;

  const platform_ascendc::PlatformAscendC chip(&platform);
  return json::object({
      {"is_accepted", json::of(is_accepted)},
      {"first_error", json::of(first_error())},
      {"key", json::of(context.key_)},
      {"blocks", json::of(uint64_t{context.blocks_})},
      {"data", json::of(hexadecimal(data))},
      {"workspace_bytes", json::of(context.workspace_count_ ? context.workspace_bytes_[0] : 0)},
      {"system_workspace_bytes", json::of(uint64_t{chip.GetLibApiWorkSpaceSize()})},
      {"local_memory_bytes", json::of(uint64_t{context.local_memory_bytes_})},
      {"needs_cleared_outputs", json::of(context.needs_cleared_outputs_)},
      {"undeclared_reads", json::list(undeclared_reads(node.inputs_, registration.inputs_on_host))},
      {"fields", fields_text()},
      {"struct", json::of(tiling_struct_of(node.type_))},
  });
}

}  // namespace npubench_folder
