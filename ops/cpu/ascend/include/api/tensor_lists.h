// A list of tensors, as a kernel gets it for a DYNAMIC input or output.
//
// In 64-bit words: the offset in bytes of the addresses; for each tensor its rank and its index, 32 bits each,
// and then its dimensions; last the addresses. A tensor with no dimension has one unused word.
#pragma once

#include "tensors.h"

namespace AscendC {

template <class T>
struct TensorDesc {
  void SetShapeAddr(uint64_t* dimensions) { dimensions_ = dimensions; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return dimensions_[axis]; }
  T* GetDataPtr() const { return data_; }

  GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_);
    return tensor;
  }

  uint64_t* dimensions_ = nullptr;
  uint64_t rank_ = 0, index_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* list, uint32_t = 0, uint32_t = 0) { Init(list); }
  void Init(void* list, uint32_t = 0, uint32_t = 0) { words_ = static_cast<const uint64_t*>(list); }

  uint32_t GetSize() const {
    uint32_t count = 0;
    for (const uint64_t* shape = words_ + 1; shape < addresses(); shape = next_shape(shape)) ++count;
    return count;
  }

  template <class T>
  T* GetDataPtr(uint32_t index) const {
    return reinterpret_cast<T*>(addresses()[index]);
  }

  template <class T>
  void GetDesc(TensorDesc<T>& description, uint32_t index) const {
    const uint64_t* shape = words_ + 1;
    for (uint32_t skipped = 0; skipped < index; ++skipped) shape = next_shape(shape);
    description.rank_ = rank_of(shape);
    description.index_ = index;
    description.data_ = GetDataPtr<T>(index);
    for (uint32_t axis = 0; axis < description.rank_; ++axis) description.dimensions_[axis] = shape[1 + axis];
  }

 private:
  static uint32_t rank_of(const uint64_t* shape) { return static_cast<uint32_t>(*shape); }
  static const uint64_t* next_shape(const uint64_t* shape) { return shape + 1 + (rank_of(shape) ? rank_of(shape) : 1); }
  const uint64_t* addresses() const { return words_ + *words_ / sizeof *words_; }

  const uint64_t* words_ = nullptr;
};

}  // namespace AscendC
