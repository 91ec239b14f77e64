// Shapes, tensors and attributes as a tiling function sees them.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <limits>

#include "graph_types.h"

namespace gert {

struct Shape {
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims) {
    for (int64_t dim : dims) AppendDim(dim);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }
  int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue; }
  const int64_t& operator[](size_t axis) const { return dims_[axis]; }
  int64_t& operator[](size_t axis) { return dims_[axis]; }

  void SetDim(size_t axis, int64_t dim) {
    if (axis < kMaxDimNum) dims_[axis] = dim;
  }

  Shape& AppendDim(int64_t dim) {
    if (rank_ < kMaxDimNum) dims_[rank_++] = dim;
    return *this;
  }

  int64_t GetShapeSize() const {
    int64_t count = 1;
    for (size_t axis = 0; axis < rank_; ++axis) count *= dims_[axis];
    return count;
  }

  bool operator==(const Shape& other) const {
    for (size_t axis = 0; axis < rank_; ++axis)
      if (dims_[axis] != other.dims_[axis]) return false;
    return rank_ == other.rank_;
  }

  bool operator!=(const Shape& other) const { return !(*this == other); }

  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

struct StorageShape {
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

  Shape origin_, storage_;
};

struct StorageFormat {
  ge::Format GetOriginFormat() const { return format_; }
  ge::Format GetStorageFormat() const { return format_; }

  ge::Format format_;
};

struct CompileTimeTensorDesc : StorageFormat {
  ge::DataType GetDataType() const { return dtype_; }
  const StorageFormat& GetFormat() const { return *this; }

  ge::DataType dtype_;
};

struct Tensor : CompileTimeTensorDesc {
  const StorageShape& GetShape() const { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), dtype_); }
  const void* GetAddr() const;  // reads the values from their file

  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(GetAddr());
  }

  StorageShape shape_;
  const char* file_;
  mutable void* values_;  // null until the tiling asks for them
};

struct ContinuousVector {
  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return size_; }
  const void* GetData() const { return data_; }

  size_t size_;
  const void* data_;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
  const T* GetData() const { return static_cast<const T*>(data_); }
};

// As in CANN, an attribute is found by its position in the OpDef, and nothing checks the type that it is read as.
struct RuntimeAttrs {
  size_t GetAttrNum() const { return values_.size(); }
  const void* pointer_at(size_t index) const { return index < values_.size() ? values_[index] : nullptr; }

  template <class T>
  const T* GetAttrPointer(size_t index) const {
    return static_cast<const T*>(pointer_at(index));
  }

  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }

  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }

  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }

  std::vector<const void*> values_;
};

}  // namespace gert
