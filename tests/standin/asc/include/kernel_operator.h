// The part of Ascend C that the examples use, with the real signatures and rules of alignment.
#pragma once
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#error "kernel_operator.h cannot be used with compile flag --enable-simt enabled."
#endif

enum pipe_t { PIPE_V, PIPE_ALL };

template <auto function, class... Arguments>
void asc_vf_call(Arguments... arguments) {
  const long before = standin::cycles;
  function(arguments...);
  standin::vf_cycles = standin::cycles - before;
}

namespace AscendC {

inline void require(bool holds, const char* rule) {
  if (holds) return;
  printf("[ERROR]Failed to check an operand: %s\n", rule);  // CHECK_LOG_ERROR, and then ASCENDC_REPORT_CHECK_ERROR
  printf("[ERROR][Core_%u][kernel_operator.h:1][require][1] Failed to pass DataCopy check.\n", blockIdx.x);
  abort();
}

template <class T>
T* aligned(T* address) {
  require((uintptr_t)address % 32 == 0, "an address in the Unified Buffer must be aligned to 32 bytes");
  return address;
}

inline int64_t GetBlockIdx() { return blockIdx.x; }
inline int64_t GetBlockNum() { return gridDim.x; }

template <pipe_t>
void PipeBarrier() {}

template <class T>
struct GlobalTensor {
  void SetGlobalBuffer(T* address, uint64_t) { data = address; }
  GlobalTensor operator[](uint64_t offset) const { return {data + offset}; }
  T* data;
};

template <class T>
struct LocalTensor {
  uint64_t GetPhyAddr() const { return (uint64_t)data; }
  T* data;
};

enum class TPosition { VECIN, VECOUT, VECCALC };

template <TPosition>
struct TBuf {
  template <class T> LocalTensor<T> Get() { return {(T*)data}; }
  char* data;
};

template <TPosition, int>
struct TQue {
  template <class T> LocalTensor<T> AllocTensor() { return {(T*)data}; }
  template <class T> LocalTensor<T> DeQue() { return {(T*)data}; }
  template <class T> void EnQue(const LocalTensor<T>&) {}
  template <class T> void FreeTensor(LocalTensor<T>&) {}
  char* data;
};

struct TPipe {
  TPipe() { memset(buffer, 0xff, sizeof buffer); }  // NaN, so that no kernel can rely on zeros

  template <class Queue>
  void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
    queue.data = buffer + used;
    used += count * ((bytes + 31) / 32 * 32);
    require(used <= sizeof buffer, "the buffers do not fit the Unified Buffer");
  }

  template <TPosition position>
  void InitBuffer(TBuf<position>& single, uint32_t bytes) { InitBuffer(single, 1, bytes); }

  alignas(32) char buffer[248 << 10];
  size_t used = 0;
};

struct DataCopyExtParams {
  uint16_t blockCount;
  uint32_t blockLen;
  int64_t srcStride, dstStride;
  uint32_t rsv;
};

template <class T>
struct DataCopyPadExtParams {};

template <class T>
void DataCopyPad(const LocalTensor<T>& to, const GlobalTensor<T>& from, const DataCopyExtParams& rows, const DataCopyPadExtParams<T>&) {
  const size_t bytes = rows.blockLen, pitch = (bytes + 31) / 32 * 32;
  for (size_t row = 0; row < rows.blockCount; ++row) memcpy((char*)aligned(to.data) + row * pitch, (char*)from.data + row * bytes, bytes);
  standin::cycles += 200 + rows.blockCount * pitch / 128;
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& to, const LocalTensor<T>& from, const DataCopyExtParams& rows) {
  require(rows.blockCount == 1, "the stand-in copies one row out");
  memcpy(to.data, aligned(from.data), rows.blockLen);
  standin::cycles += 200 + rows.blockLen / 128;
}

template <class T>
void Adds(const LocalTensor<T>& to, const LocalTensor<T>& from, T addend, int32_t count) {
  for (int i = 0; i < count; ++i) to.data[i] = from.data[i] + addend;
  standin::cycles += count / 64;
}

inline bool saturates = __NPU_ARCH__ == 3510;  // then a cast to 16 bits loses infinity and NaN

#if __NPU_ARCH__ == 3510  // as in CANN 9.0
template <int8_t first_bit, int8_t last_bit>
void SetCtrlSpr(int64_t value) { saturates = first_bit == 48 ? !value : saturates; }
#endif

enum class RoundMode { CAST_NONE, CAST_RINT };

template <class To, class From>
void Cast(const LocalTensor<To>& to, const LocalTensor<From>& from, RoundMode, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    const float value = from.data[i];
    to.data[i] = To(sizeof(To) == 2 && saturates && value - value != 0 ? 0 : value);
  }
  standin::cycles += count / 64;
}

inline void DumpTensor(const LocalTensor<float>& tensor, uint32_t description, uint32_t count) {
  printf("DumpTensor: desc=%u, addr=0x0, data_type=float32, position=UB, dump_size=%u\n", description, count);
  for (uint32_t i = 0; i < count; ++i) printf("%s%f", i ? ", " : "[", tensor.data[i]);
  printf("]\n");
}

// An instruction takes one cycle, and an addition waits for the additions that it needs.
namespace Reg {

enum class MaskPattern { ALL };
enum class MaskMergeMode { ZEROING, MERGING };
enum class ReduceType { SUM };
enum class StoreDist { DIST_NORM, DIST_FIRST_ELEMENT_B32 };

struct MaskReg {
  uint32_t lanes;
};

template <class T>
struct RegTensor {
  T lane[standin::kLanes];
  long ready = 0;
};

template <class T, MaskPattern>
MaskReg CreateMask() { return {standin::kLanes}; }

template <class T>
MaskReg UpdateMask(uint32_t& count) {
  const uint32_t lanes = count < standin::kLanes ? count : standin::kLanes;
  count -= lanes;
  return {lanes};
}

template <class T>
void LoadAlign(RegTensor<T>& to, T* from) {
  memcpy(to.lane, aligned(from), sizeof to.lane);
  to.ready = ++standin::cycles;
}

template <class T, StoreDist distribution = StoreDist::DIST_NORM>
void StoreAlign(T* to, RegTensor<T>& from, MaskReg& mask) {
  if (distribution == StoreDist::DIST_NORM) memcpy(aligned(to), from.lane, mask.lanes * sizeof(T));
  else *to = from.lane[0];
  ++standin::cycles;
}

template <class T>
void Duplicate(RegTensor<T>& to, T value) {
  for (T& lane : to.lane) lane = value;
  to.ready = ++standin::cycles;
}

template <class T, MaskMergeMode mode = MaskMergeMode::ZEROING>
void Add(RegTensor<T>& to, RegTensor<T>& a, RegTensor<T>& b, MaskReg& mask) {
  for (uint32_t i = 0; i < standin::kLanes; ++i)
    to.lane[i] = i < mask.lanes ? a.lane[i] + b.lane[i] : mode == MaskMergeMode::MERGING ? to.lane[i] : 0;
  const long ready = a.ready > b.ready ? a.ready : b.ready;
  standin::cycles = 1 + (ready > standin::cycles ? ready : standin::cycles);
  to.ready = standin::cycles + 8;
}

template <class T>
void Adds(RegTensor<T>& to, RegTensor<T>& from, T addend, MaskReg& mask) {
  RegTensor<T> addends;
  Duplicate(addends, addend);
  Add(to, from, addends, mask);
}

template <ReduceType, class T>
void Reduce(RegTensor<T>& to, RegTensor<T> from, MaskReg mask) {
  Duplicate(to, T(0));
  for (uint32_t i = 0; i < mask.lanes; ++i) to.lane[0] += from.lane[i];
}

}  // namespace Reg
}  // namespace AscendC
