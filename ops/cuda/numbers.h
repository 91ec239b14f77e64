// The three float dtypes in a kernel: one element or one 16-byte vector, to float32 and back with ties to even.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math.h>

#include "../npubench.h"

// The CPU converts float16 in software. A copy of that for each element would double the time of a build.
#ifndef NPUBENCH_CPU
#define NPUBENCH_HALF_CONVERSION __device__ __forceinline__
#else
#define NPUBENCH_HALF_CONVERSION __attribute__((noinline))
#endif

namespace harness {

using namespace npubench;

constexpr int kThreads = 256;

inline size_t divide_up(size_t count, size_t step) { return (count + step - 1) / step; }
inline size_t clamped(size_t value, size_t least, size_t most) {
  return value < least ? least : value > most ? most : value;
}
inline int floor_log2(size_t value) { return value < 2 ? 0 : 1 + floor_log2(value / 2); }

// fmaxf and fminf drop NaN; these keep it, in both argument orders.
#if !defined(NPUBENCH_CPU) && __CUDA_ARCH__ >= 800
__device__ inline float max_or_nan(float x, float y) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}
__device__ inline float min_or_nan(float x, float y) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}
#else
__device__ inline float max_or_nan(float x, float y) { return x > y || x != x ? x : y; }
__device__ inline float min_or_nan(float x, float y) { return x < y || x != x ? x : y; }
#endif

// Older toolkits have __bfloat16_as_ushort only from sm_80.
template <class Bits, class Value>
__device__ __forceinline__ Bits bits_of(Value value) {
  Bits bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

struct Float32 {
  using Element = float;
  static constexpr int lanes = 4;
  static __device__ __forceinline__ float widen(float element) { return element; }
  static __device__ __forceinline__ float narrow(float value) { return value; }
  static __device__ __forceinline__ void unpack(uint32_t word, float* values) { *values = __uint_as_float(word); }
  static __device__ __forceinline__ uint32_t pack(const float* values) { return __float_as_uint(*values); }
};

struct Float16 {
  using Element = uint16_t;
  static constexpr int lanes = 8;
  static __device__ __forceinline__ float widen(uint16_t element) { return __half2float(__ushort_as_half(element)); }
  static __device__ __forceinline__ uint16_t narrow(float value) { return __half_as_ushort(__float2half_rn(value)); }
  static NPUBENCH_HALF_CONVERSION uint32_t pack(const float* values) {
    return bits_of<uint32_t>(__floats2half2_rn(values[0], values[1]));
  }

  static NPUBENCH_HALF_CONVERSION void unpack(uint32_t word, float* values) {
    values[0] = widen(word & 0xffffu);
    values[1] = widen(word >> 16);
  }
};

struct BFloat16 {
  using Element = uint16_t;
  static constexpr int lanes = 8;
  static __device__ __forceinline__ float widen(uint16_t element) { return __uint_as_float((uint32_t)element << 16); }
  static __device__ __forceinline__ uint16_t narrow(float value) {
    return bits_of<uint16_t>(__float2bfloat16_rn(value));
  }
  static __device__ __forceinline__ uint32_t pack(const float* values) {
    return bits_of<uint32_t>(__floats2bfloat162_rn(values[0], values[1]));
  }

  static __device__ __forceinline__ void unpack(uint32_t word, float* values) {
    values[0] = __uint_as_float(word << 16);
    values[1] = __uint_as_float(word & 0xffff0000u);
  }
};

__device__ __forceinline__ uint4 load(const void* address) { return __ldg((const uint4*)address); }

template <class Type>
__device__ __forceinline__ void unpack(const uint4& vector, float* values) {
  constexpr int step = Type::lanes / 4;
  Type::unpack(vector.x, values);
  Type::unpack(vector.y, values + step);
  Type::unpack(vector.z, values + 2 * step);
  Type::unpack(vector.w, values + 3 * step);
}

template <class Type>
__device__ __forceinline__ void store(void* address, const float* values) {
  constexpr int step = Type::lanes / 4;
  *(uint4*)address = make_uint4(Type::pack(values), Type::pack(values + step), Type::pack(values + 2 * step),
                                Type::pack(values + 3 * step));
}

[[noreturn]] inline void skip_for_torch(const Call& call, const char* what, const char* detail = "") {
  skip("the CUDA kernel of %s takes no %s%s: pass --cuda torch", call.operator_name(), what, detail);
}

// Calls use(Float32()), use(Float16()) or use(BFloat16()), by the dtype that all inputs and the first output share.
template <class Use>
void with_float_type(const Call& call, Use use) {
  const DType dtype = call.output(0).dtype();
  for (int i = 0; i < call.input_count(); ++i) {
    if (call.input(i).dtype() > DType::bfloat16) skip_for_torch(call, name_of(call.input(i).dtype()), " input");
    if (call.input(i).dtype() != dtype) skip_for_torch(call, "mix of dtypes");
  }
  if (dtype == DType::float32) use(Float32());
  else if (dtype == DType::float16) use(Float16());
  else use(BFloat16());
}

}  // namespace harness
