// What a tiling function is given, and where it leaves its decisions.
#pragma once

#include <cstring>

#include "shapes.h"

namespace fe {
class PlatFormInfos {};  // PlatformAscendC has the facts
}  // namespace fe

namespace gert {

struct TilingData {
  static constexpr size_t kCapacity = 128 << 10;

  void* GetData() { return bytes_; }
  size_t GetCapacity() const { return kCapacity; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }

  template <class T>
  ge::graphStatus Append(const T& value) {
    if (size_ + sizeof value > kCapacity) return ge::GRAPH_FAILED;
    std::memcpy(bytes_ + size_, &value, sizeof value);
    size_ += sizeof value;
    return ge::GRAPH_SUCCESS;
  }

  size_t size_ = 0;
  alignas(64) unsigned char bytes_[kCapacity];
};

// The tensors of one input or output of the OpDef: none if it is left out, and any number for a list.
struct AnchorInstanceInfo {
  size_t GetInstanceStart() const { return first_; }
  size_t GetInstanceNum() const { return count_; }

  size_t first_, count_;
};

struct TensorRow {
  const Tensor* at(size_t index) const;
  const Tensor* of_parameter(size_t parameter, size_t member) const;
  const AnchorInstanceInfo* parameter_at(size_t parameter) const;

  std::vector<Tensor> tensors;  // those that are there, so one that is left out moves the later ones up
  std::vector<AnchorInstanceInfo> parameters;
};

struct ComputeNodeInfo {
  const char* GetNodeType() const { return type_; }
  const char* GetNodeName() const { return type_; }
  size_t GetInputsNum() const { return inputs_.tensors.size(); }
  size_t GetOutputsNum() const { return outputs_.tensors.size(); }
  size_t GetIrInputsNum() const { return inputs_.parameters.size(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t parameter) const { return inputs_.parameter_at(parameter); }
  const RuntimeAttrs* GetAttrs() const { return &attributes_; }

  const char* type_;
  TensorRow inputs_, outputs_;
  RuntimeAttrs attributes_;
};

struct ExtendedKernelContext {
  using Desc = CompileTimeTensorDesc;

  const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }
  const char* GetNodeType() const { return node_->GetNodeType(); }
  const char* GetNodeName() const { return node_->GetNodeName(); }
  size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
  const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
  fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }

  const Desc* GetInputDesc(size_t index) const { return node_->inputs_.at(index); }
  const Desc* GetOutputDesc(size_t index) const { return node_->outputs_.at(index); }
  const Desc* GetRequiredInputDesc(size_t parameter) const { return GetDynamicInputDesc(parameter, 0); }
  const Desc* GetOptionalInputDesc(size_t parameter) const { return GetDynamicInputDesc(parameter, 0); }

  const Desc* GetDynamicInputDesc(size_t parameter, size_t member) const {
    return node_->inputs_.of_parameter(parameter, member);
  }

  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t parameter) const {
    return node_->inputs_.parameter_at(parameter);
  }

  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t parameter) const {
    return node_->outputs_.parameter_at(parameter);
  }

  const ComputeNodeInfo* node_;
  fe::PlatFormInfos* platform_;
  void* compile_info_;
};

struct TilingParseContext : ExtendedKernelContext {
  const char* GetCompiledJson() const { return "{}"; }

  template <class T>
  T* GetCompiledInfo() {
    return static_cast<T*>(compile_info_);
  }
};

struct TilingContext : ExtendedKernelContext {
  static constexpr size_t kMostWorkspaces = 16;

  const Tensor* GetInputTensor(size_t index) const { return node_->inputs_.at(index); }
  const Tensor* GetRequiredInputTensor(size_t parameter) const { return GetDynamicInputTensor(parameter, 0); }
  const Tensor* GetOptionalInputTensor(size_t parameter) const { return GetDynamicInputTensor(parameter, 0); }

  const Tensor* GetDynamicInputTensor(size_t parameter, size_t member) const {
    return node_->inputs_.of_parameter(parameter, member);
  }

  const StorageShape* GetInputShape(size_t index) const { return shape_of(GetInputTensor(index)); }
  const StorageShape* GetOutputShape(size_t index) const { return shape_of(node_->outputs_.at(index)); }
  const StorageShape* GetRequiredInputShape(size_t parameter) const { return GetDynamicInputShape(parameter, 0); }
  const StorageShape* GetOptionalInputShape(size_t parameter) const { return GetDynamicInputShape(parameter, 0); }

  const StorageShape* GetDynamicInputShape(size_t parameter, size_t member) const {
    return shape_of(GetDynamicInputTensor(parameter, member));
  }

  const void* GetCompileInfo() const { return compile_info_; }

  template <class T>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }

  TilingData* GetRawTilingData() { return data_; }

  // As in CANN, no constructor runs.
  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > data_->GetCapacity()) return nullptr;
    data_->SetDataSize(sizeof(T));
    return static_cast<T*>(data_->GetData());
  }

  size_t* GetWorkspaceSizes(size_t count) {
    if (count > kMostWorkspaces) return nullptr;
    workspace_count_ = count;
    return workspace_bytes_;
  }

  size_t GetWorkspaceNum() const { return workspace_count_; }
  uint64_t GetTilingKey() const { return key_; }
  uint32_t GetBlockDim() const { return blocks_; }
  uint32_t GetSimdNumBlocks() const { return blocks_; }
  uint32_t GetLocalMemorySize() const { return local_memory_bytes_; }
  uint32_t GetScheduleMode() const { return schedule_mode_; }
  bool NeedAtomic() const { return needs_cleared_outputs_; }
  int32_t GetDeterministic() const { return 0; }

  ge::graphStatus SetTilingKey(uint64_t key) { return set(key_, key); }
  ge::graphStatus SetBlockDim(uint32_t blocks) { return set(blocks_, blocks); }
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return set(blocks_, blocks); }
  ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return set(local_memory_bytes_, bytes); }
  ge::graphStatus SetScheduleMode(uint32_t mode) { return set(schedule_mode_, mode); }
  ge::graphStatus SetNeedAtomic(bool is_needed) { return set(needs_cleared_outputs_, is_needed); }

  static const StorageShape* shape_of(const Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }

  template <class T>
  static ge::graphStatus set(T& field, T value) {
    field = value;
    return ge::GRAPH_SUCCESS;
  }

  TilingData* data_ = nullptr;
  uint64_t key_ = 0;
  uint32_t blocks_ = 0, local_memory_bytes_ = 0, schedule_mode_ = 0;
  bool needs_cleared_outputs_ = false;
  size_t workspace_count_ = 0, workspace_bytes_[kMostWorkspaces] = {};
};

// Functions that infer shapes and dtypes may stand beside a tiling. They are compiled and never called,
// because the entry gives the outputs.
struct InferShapeContext : ExtendedKernelContext {
  const Shape* GetInputShape(size_t index) const;
  const Shape* GetOptionalInputShape(size_t parameter) const;
  const Tensor* GetInputTensor(size_t index) const;
  Shape* GetOutputShape(size_t index);
};

struct InferDataTypeContext : ExtendedKernelContext {
  ge::DataType GetInputDataType(size_t index) const;
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype);
};

}  // namespace gert
