// opbase's rounding divisions, for tilings and kernels. A divisor or an alignment of 0 gives what its reference says.
#pragma once

#include <type_traits>

namespace Ops::Base {

template <class T>
using IfInteger = std::enable_if_t<std::is_integral_v<T>, T>;

template <class T>
constexpr IfInteger<T> FloorDiv(T x, T divisor) {
  return divisor == 0 ? x : x / divisor;
}

template <class T>
constexpr IfInteger<T> CeilDiv(T x, T divisor) {
  if (divisor == 0) return x;
  const bool is_rounded_down = x % divisor != 0 && (x > 0) == (divisor > 0);
  return x / divisor + (is_rounded_down ? 1 : 0);
}

template <class T>
constexpr IfInteger<T> FloorAlign(T x, T alignment) {
  return FloorDiv(x, alignment) * alignment;
}

template <class T>
constexpr IfInteger<T> CeilAlign(T x, T alignment) {
  return CeilDiv(x, alignment) * alignment;
}

}  // namespace Ops::Base
