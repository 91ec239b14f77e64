// CUB's small types. Kernels also count on the headers that the real one brings along.
#pragma once

#include <float.h>

#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../cuda.h"
#include "../cuda_fp8.h"
#include "version.cuh"

#ifdef NPUBENCH_USES_LIBCUDACXX
#include <cuda/functional>
#include <cuda/std/functional>
#include <cuda/std/limits>
#endif

namespace cub {

struct NullType {};

template <class KeyType, class ValueType>
struct KeyValuePair {
  using Key = KeyType;
  using Value = ValueType;

  KeyValuePair() = default;
  KeyValuePair(const Key& key, const Value& value) : key(key), value(value) {}
  bool operator!=(const KeyValuePair& other) const { return value != other.value || key != other.key; }

  Key key;
  Value value;
};

// Room for a T that runs no constructor, so that it can be __shared__ and part of a union.
template <class T>
struct Uninitialized {
  T& Alias() { return *reinterpret_cast<T*>(bytes); }
  alignas(T) unsigned char bytes[sizeof(T)];
};

}  // namespace cub
