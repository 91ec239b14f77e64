// LocalTensor and GlobalTensor: a pointer and a size. The pointer tells the engine its buffer.
#pragma once

#include "../calls/model.h"
#include "../calls/queues.h"
#include "language.h"

namespace AscendC {

using QuePosition = TPosition;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };
using TTagType = int32_t;

constexpr int K_MAX_DIM = 8;

struct ShapeInfo {
  uint8_t shapeDim = 0, originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;

  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t* sizes, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, sizes, rank, sizes, format) {}
  ShapeInfo(uint8_t rank, const uint32_t* sizes, uint8_t original_rank, const uint32_t* original, DataFormat format)
      : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
    for (int axis = 0; axis < rank; ++axis) shape[axis] = sizes[axis];
    for (int axis = 0; axis < original_rank; ++axis) originalShape[axis] = original[axis];
  }
};

}  // namespace AscendC

namespace npubench_cpu::ascend {

template <class T>
constexpr int64_t size_in_bytes(int64_t count) {
  return std::is_same_v<T, int4b_t> ? count / 2 : count * int64_t(sizeof(T));
}

// Few tensors have a shape, so it is kept apart, and equal shapes are kept once.
const AscendC::ShapeInfo* keep_shape(const AscendC::ShapeInfo& shape);

// What an operator on two tensors gives. It runs when it is assigned to a third.
template <class Run>
struct Formula {
  Run run;
};

template <class Run>
Formula<Run> formula(Run run) {
  return {run};
}

// What both kinds of tensor have.
template <class T>
struct Elements {
  using PrimType = T;

  char* data = nullptr;  // null until it has memory
  uint64_t bytes = 0;
  const AscendC::ShapeInfo* shape_info = nullptr;

  T* element(int64_t index) const { return (T*)(data + size_in_bytes<T>(index)); }
  uint64_t count() const { return bytes * 2 / size_in_bytes<T>(2); }

  T GetValue(int64_t index) const {
    T value;
    read_scalar("GetValue", (void*)&value, element(index), sizeof(T));
    return value;
  }

  template <class Number = T>
  void SetValue(int64_t index, Number value) const {
    const T converted = static_cast<T>(value);
    write_scalar("SetValue", (void*)element(index), &converted, sizeof(T));
  }

  T& operator()(int64_t index) const { return *(T*)tensor_element((void*)element(index)); }

  void SetShapeInfo(const AscendC::ShapeInfo& shape) { shape_info = keep_shape(shape); }
  AscendC::ShapeInfo GetShapeInfo() const { return shape_info ? *shape_info : AscendC::ShapeInfo(); }

 protected:
  template <class Tensor>
  Tensor from(int64_t index) const {
    const int64_t skipped = size_in_bytes<T>(index);
    Tensor rest;
    rest.data = data ? data + skipped : nullptr;
    rest.bytes = skipped < int64_t(bytes) ? bytes - skipped : 0;
    return rest;
  }
};

}  // namespace npubench_cpu::ascend

namespace AscendC {

template <class T>
using PrimT = T;

template <class T>
struct LocalTensor : engine::Elements<T> {
  TPosition position = TPosition::VECCALC;
  TTagType tag = 0;

  LocalTensor() = default;
  LocalTensor(TPosition position, engine::Stretch stretch) : position(position) {
    this->data = stretch.data;
    this->bytes = stretch.bytes;
  }
  LocalTensor(TPosition position, uint32_t address, uint32_t count) : position(position) {
    this->bytes = engine::size_in_bytes<T>(count);
    this->data = engine::make_buffer(engine::space_at(position), address, this->bytes, "the LocalTensor");
  }

  template <class Run>
  void operator=(const engine::Formula<Run>& formula) const {
    formula.run(*this);
  }

  LocalTensor operator[](int64_t index) const {
    LocalTensor rest = this->template from<LocalTensor>(index);
    rest.position = position;
    return rest;
  }

  template <class Other>
  LocalTensor<Other> ReinterpretCast() const {
    return {position, {this->data, uint32_t(this->bytes)}};
  }

  uint64_t GetPhyAddr(uint32_t index = 0) const { return uint64_t(this->element(index)); }
  uint32_t GetSize() const { return this->count(); }
  uint32_t GetLength() const { return this->bytes; }
  int32_t GetPosition() const { return int32_t(position); }
  TTagType GetUserTag() const { return tag; }
  void SetSize(uint32_t count) { this->bytes = engine::size_in_bytes<T>(count); }
  void SetBufferLen(uint32_t bytes) { this->bytes = bytes; }
  void SetUserTag(TTagType value) { tag = value; }

  template <class Other>
  void SetAddrWithOffset(const LocalTensor<Other>& source, uint32_t index) {
    *this = source[index].template ReinterpretCast<T>();
  }
};

template <class T>
struct GlobalTensor : engine::Elements<T> {
  void SetGlobalBuffer(const T* buffer, uint64_t count = 0) {
    this->data = (char*)buffer;
    this->bytes = engine::size_in_bytes<T>(count);
  }

  GlobalTensor operator[](int64_t index) const { return this->template from<GlobalTensor>(index); }

  template <class Other>
  GlobalTensor<Other> ReinterpretCast() const {
    GlobalTensor<Other> other;
    other.data = this->data;
    other.bytes = this->bytes;
    return other;
  }

  T* GetPhyAddr(uint64_t index = 0) const { return this->element(index); }
  uint64_t GetSize() const { return this->count(); }

  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    if (mode == CacheMode::CACHE_MODE_DISABLE) engine::bypass_l2(this->data);
  }
};

template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
 public:
  template <TPosition kPosition, class T>
  LocalTensor<T> Alloc(uint32_t count) {
    const uint32_t bytes = engine::size_in_bytes<T>(count);
    return LocalTensor<T>(kPosition, pool_.take(kSpace, bytes), count);
  }

  template <class T>
  LocalTensor<T> Alloc(uint32_t count) {
    constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                        TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    return Alloc<kPositions[int(kMemory)], T>(count);
  }

  template <class T, uint32_t kCount>
  LocalTensor<T> Alloc() {
    return Alloc<T>(kCount);
  }

  template <TPosition kPosition, class T, uint32_t kCount>
  LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kCount);
  }

  uint32_t GetCurAddr() const { return pool_.next[int(kSpace)]; }

 private:
  static constexpr engine::Space kSpace = engine::Space(int(kMemory) - 1);
  engine::Pool pool_;
};

}  // namespace AscendC
