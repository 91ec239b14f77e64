// The stand-in's tensors and values. A long double holds every value of every dtype.
#pragma once
#include <math.h>
#include <string.h>

#include "standin.h"

using Number = long double;

inline int size_of(aclDataType dtype) {
  if (dtype == ACL_INT64 || dtype == ACL_DOUBLE) return 8;
  if (dtype == ACL_FLOAT || dtype == ACL_INT32) return 4;
  return dtype == ACL_FLOAT16 || dtype == ACL_BF16 || dtype == ACL_INT16 ? 2 : 1;
}

inline bool is_float(aclDataType dtype) { return dtype <= ACL_FLOAT16 || dtype == ACL_DOUBLE || dtype == ACL_BF16; }
inline int fraction_bits(aclDataType dtype) { return dtype == ACL_FLOAT ? 23 : dtype == ACL_FLOAT16 ? 10 : 7; }
inline int min_exponent(aclDataType dtype) { return dtype == ACL_DOUBLE ? -1022 : dtype == ACL_FLOAT16 ? -14 : -126; }

inline double rounded(double value, int fraction, int least) {
  if (!isfinite(value) || value == 0) return value;
  int step = (ilogb(value) < least ? least : ilogb(value)) - fraction;
  double result = ldexp(rint(ldexp(value, -step)), step);
  return fabs(result) >= ldexp(1, 2 - least) ? copysign(INFINITY, value) : result;
}

inline Number load(const void* at, aclDataType dtype) {
  switch (dtype) {
    case ACL_FLOAT: return *(float*)at;
    case ACL_DOUBLE: return *(double*)at;
    case ACL_INT64: return *(int64_t*)at;
    case ACL_INT32: return *(int32_t*)at;
    case ACL_INT16: return *(int16_t*)at;
    case ACL_INT8: return *(int8_t*)at;
    case ACL_UINT8: case ACL_BOOL: return *(uint8_t*)at;
    default: break;
  }
  int bits = *(uint16_t*)at, width = fraction_bits(dtype);
  int exponent = (bits & 0x7fff) >> width, fraction = bits & ((1 << width) - 1);
  double size = exponent == 0x7fff >> width ? (fraction ? NAN : INFINITY)
      : ldexp(fraction + (exponent ? 1 << width : 0), (exponent ? exponent - 1 : 0) + min_exponent(dtype) - width);
  return bits >> 15 ? -size : size;
}

inline void store(void* at, aclDataType dtype, Number number) {
  if (!is_float(dtype)) {
    const int64_t whole = dtype == ACL_BOOL ? number != 0 : (int64_t)number;
    memcpy(at, &whole, size_of(dtype));
  } else if (dtype == ACL_DOUBLE) {
    *(double*)at = number;
  } else if (dtype == ACL_FLOAT) {
    *(float*)at = number;
  } else {
    const int width = fraction_bits(dtype), least = min_exponent(dtype);
    const double value = rounded(number, width, least);
    int bits = isinf(value) ? 0x7fff >> width << width : 0x7fff;
    if (isfinite(value)) {
      int exponent = value == 0 || ilogb(value) < least ? least : ilogb(value);
      bits = ((exponent - least) << width) + (int)ldexp(fabs(value), width - exponent);
    }
    *(uint16_t*)at = bits | (signbit(value) ? 0x8000 : 0);
  }
}

struct aclTensor {
  int rank, storage_rank;
  int64_t dims[10], strides[10], storage[10];
  aclDataType dtype;
  aclFormat format;
  char* memory;

  int64_t span(int first, int end) const { return first < end ? dims[first] * span(first + 1, end) : 1; }
  int64_t count() const { return span(0, rank); }

  int64_t storage_bytes() const {
    int64_t bytes = size_of(dtype);
    for (int axis = 0; axis < storage_rank; ++axis) bytes *= storage[axis];
    return bytes;
  }

  // `index` counts the elements of `shape` in row-major order. This tensor is broadcast to that shape.
  char* at(int64_t index, const aclTensor& shape) const {
    int64_t offset = 0;
    for (int axis = rank - 1, outer = shape.rank - 1; axis >= 0; index /= shape.dims[outer], --axis, --outer)
      if (dims[axis] > 1) offset += index % shape.dims[outer] * strides[axis];
    if (format == ACL_FORMAT_FRACTAL_NZ) {  // as ops-nn's docs have it: (n1, k1, k0, n0), or (k1, n1, n0, k0) if transposed
      const int64_t width = strides[0] == 1 && strides[1] == dims[0] ? dims[0] : dims[1];
      const int64_t row = offset / width, column = offset % width;
      offset = ((column / storage[3] * storage[1] + row / storage[2]) * storage[2] + row % storage[2]) * storage[3] +
               column % storage[3];
    }
    return memory + offset * size_of(dtype);
  }
};

struct aclScalar {
  aclDataType dtype;
  Number value;
};

// All three kinds of array are one of these.
struct Numbers {
  int count;
  Number* values;
};

// Both kinds of list are one of these.
struct Handles {
  int count;
  const void** members;
};

struct aclOpExecutor {
  const char* function;
  Argument* arguments;
  int count;
  bool is_repeatable, is_used;

  const aclTensor& tensor(int i) const { return *(const aclTensor*)arguments[i].pointer; }
  Number scalar(int i) const { return ((const aclScalar*)arguments[i].pointer)->value; }
  bool is(const char* name) const { return !strcmp(function + 5, name); }
};
