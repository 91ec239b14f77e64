// Prints a digest of each function's results. It is built with NVIDIA's headers and with the engine's.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

template <class To, class From>
To from_bits(From bits) {
  To value;
  memcpy((void*)&value, &bits, sizeof value);
  return value;
}

// Every NaN counts as one: NVIDIA's host and device code differ in their bits too.
template <class Integer>
uint64_t result(Integer x) { return x; }
uint64_t result(float x) { return x != x ? 1 : from_bits<uint32_t>(x); }
uint64_t result(double x) { return result(float(x)); }
uint64_t result(__half x) { return result(float(x)); }
uint64_t result(__nv_bfloat16 x) { return result(float(x)); }
uint64_t result(__half2 a) { return result(a.x) << 32 | result(a.y); }
uint64_t result(__nv_bfloat162 a) { return result(a.x) << 32 | result(a.y); }
uint64_t result(float2 a) { return result(a.x) << 32 | result(a.y); }
uint64_t result(float4 a) { return result(float2{a.x, a.y}) * 3 + result(float2{a.z, a.w}); }
uint64_t result(__nv_fp8_e4m3 x) { return result(float(x)); }
uint64_t result(__nv_fp8_e5m2 x) { return result(float(x)); }

// The high 16 bits count up. The rest is random, or ends in zeros and so makes ties.
uint64_t input(unsigned i) {
  const uint64_t random = (i + 1) * 0x9e3779b97f4a7c15 >> 16;
  const int zeros[] = {0, 48, 44, 44, 47, 47, 32, 2};
  return uint64_t(i) << 48 | random >> zeros[i >> 16] << zeros[i >> 16];
}

__attribute__((noinline)) void print(const char* name, uint64_t (*function)(uint64_t)) {
  uint64_t digest = 0;
  for (unsigned i = 0; i < 8 << 16; i += i >> 16 ? 13 : 1) digest = (digest ^ digest >> 29 ^ function(input(i))) * 0x100000001b3;
  printf("%s %lx\n", name, digest);
}

#define PRINT(...) print(#__VA_ARGS__, [](uint64_t bits) { return result(__VA_ARGS__); });
#define F32 from_bits<float>(uint32_t(bits >> 32))
#define F64 (F32 * (1 + (int(bits % 3) - 1) * 0x1p-40))
#define I64 (int64_t(bits) >> bits % 61)
#define X(T) from_bits<T>(uint16_t(bits >> 48))
#define Y(T) from_bits<T>(uint16_t(bits % 5 ? bits >> 24 : bits >> 48 ^ bits << 15))
#define PAIR(T) T##2(X(T), Y(T))
#define SWAPPED(T) T##2(Y(T), X(T))

#define ROUNDINGS(name, value) \
  PRINT(name##_rn(value)) PRINT(name##_rz(value)) PRINT(name##_ru(value)) PRINT(name##_rd(value))
#define CASTS(value)                                                                                      \
  PRINT(float(value)) PRINT(bool(value)) PRINT(char(value)) PRINT(int8_t(value))                  \
  PRINT(uint8_t(value)) PRINT(short(value)) PRINT(uint16_t(value)) PRINT(int(value))              \
  PRINT(unsigned(value)) PRINT(int64_t(value)) PRINT(uint64_t(value)) PRINT((long long)value)
#define FROM_NUMBERS(T) PRINT(T(F32)) PRINT(T(F64)) PRINT(T(I64)) PRINT(T(uint64_t(I64))) PRINT(T(int(I64)))
#define OF_TWO(T, name) PRINT(name(X(T), Y(T)))
#define OF_PAIRS(T, name) PRINT(name(PAIR(T), SWAPPED(T)))
#define SIXTEEN_BITS(T, name)                                                                                \
  CASTS(X(T)) FROM_NUMBERS(T) ROUNDINGS(__float2##name, F32)                                    \
  PRINT(__##name##2int_rz(X(T))) PRINT(__##name##2uchar_rz(X(T))) PRINT(__habs(X(T))) PRINT(-X(T))   \
  PRINT(__hisinf(X(T))) OF_TWO(T, __hadd) OF_TWO(T, __hsub) OF_TWO(T, __hmul) OF_TWO(T, __hdiv)            \
  OF_TWO(T, __hadd_sat) OF_TWO(T, __hmul_sat) OF_TWO(T, __hmax) OF_TWO(T, __hmin) OF_TWO(T, __hmax_nan)      \
  OF_TWO(T, __hmin_nan) OF_TWO(T, __heq) OF_TWO(T, __hne) OF_TWO(T, __hneu) OF_TWO(T, __hltu)                \
  OF_TWO(T, __hge) OF_TWO(T, operator!=) OF_PAIRS(T, operator*) OF_PAIRS(T, operator!=) OF_PAIRS(T, operator<=) \
  OF_PAIRS(T, __hmax2) OF_PAIRS(T, __hgt2) OF_PAIRS(T, __hleu2_mask) OF_PAIRS(T, __hbne2)                    \
  PRINT(__floats2##name##2_rn(F32, 3 * F32)) PRINT(__lowhigh2highlow(PAIR(T)))
#define EIGHT_BITS(format, kind)                                                                                 \
  CASTS(from_bits<__nv_fp8_##format>(uint8_t(bits >> 48))) FROM_NUMBERS(__nv_fp8_##format)                       \
  PRINT(__nv_fp8_##format(X(__half))) PRINT(__nv_fp8_##format(X(__nv_bfloat16)))                             \
  PRINT(__half(__nv_cvt_fp8_to_halfraw(__nv_cvt_float_to_fp8(F32, __NV_NOSAT, kind), kind)))                   \
  PRINT(float2(__nv_fp8x2_##format(PAIR(__half)))) PRINT(__nv_fp8x2_##format(float2{1, 2}).__x)              \
  PRINT(float4(__nv_fp8x4_##format(float4{F32, 1, -F32, 2}))) PRINT(__nv_fp8x4_##format(float4{1, 2, 3, 4}).__x)
#define LAYOUT(T) printf(#T " %zu,%zu\n", sizeof(T), alignof(T));
#define LAYOUTS(T) LAYOUT(T##1) LAYOUT(T##2) LAYOUT(T##3) LAYOUT(T##4)

int main() {
  SIXTEEN_BITS(__half, half)
  SIXTEEN_BITS(__nv_bfloat16, bfloat16)
  ROUNDINGS(__int2half, int(I64)) ROUNDINGS(__ll2half, I64) ROUNDINGS(__ull2half, I64)
  EIGHT_BITS(e4m3, __NV_E4M3)
  EIGHT_BITS(e5m2, __NV_E5M2)
#if CUDART_VERSION >= 12080
  PRINT(__nv_bfloat16(__nv_cvt_e8m0_to_bf16raw(bits >> 48)))
#endif
  LAYOUTS(char) LAYOUTS(ushort) LAYOUTS(int) LAYOUTS(ulong) LAYOUTS(longlong) LAYOUTS(float) LAYOUTS(double)
  LAYOUT(__half2) LAYOUT(__nv_bfloat162_raw) LAYOUT(__nv_fp8x2_e4m3) LAYOUT(__nv_fp8x4_e5m2) LAYOUT(dim3)
}
