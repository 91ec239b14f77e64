// float4 and its family, with the sizes and alignments that they have on a GPU.
#pragma once

#define NPUBENCH_VECTORS(name, T)                                               \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##1 make_##name##1(T x) { return {x}; }                            \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

NPUBENCH_VECTORS(char, signed char)
NPUBENCH_VECTORS(uchar, unsigned char)
NPUBENCH_VECTORS(short, short)
NPUBENCH_VECTORS(ushort, unsigned short)
NPUBENCH_VECTORS(int, int)
NPUBENCH_VECTORS(uint, unsigned)
NPUBENCH_VECTORS(long, long)
NPUBENCH_VECTORS(ulong, unsigned long)
NPUBENCH_VECTORS(longlong, long long)
NPUBENCH_VECTORS(ulonglong, unsigned long long)
NPUBENCH_VECTORS(float, float)
NPUBENCH_VECTORS(double, double)
#undef NPUBENCH_VECTORS

// CUDA 13 names the alignment of the widest vectors.
#define NPUBENCH_ALIGNED(name, T, bytes)                      \
  struct alignas(bytes) name##4_##bytes##a { T x, y, z, w; }; \
  inline name##4_##bytes##a make_##name##4_##bytes##a(T x, T y, T z, T w) { return {x, y, z, w}; }
#define NPUBENCH_WIDEST(name, T) NPUBENCH_ALIGNED(name, T, 16) NPUBENCH_ALIGNED(name, T, 32)
NPUBENCH_WIDEST(long, long)
NPUBENCH_WIDEST(ulong, unsigned long)
NPUBENCH_WIDEST(longlong, long long)
NPUBENCH_WIDEST(ulonglong, unsigned long long)
NPUBENCH_WIDEST(double, double)
#undef NPUBENCH_WIDEST
#undef NPUBENCH_ALIGNED

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
