// AscendC::Std, which is a part of the standard library under another name, and the older traits beside it.
#pragma once

#include <tuple>
#include <utility>

#include "language.h"

namespace AscendC::Std {

#define NPUBENCH_TYPE_TRAIT(name) using std::name, std::name##_t;
#define NPUBENCH_VALUE_TRAIT(name) using std::name, std::name##_v;
NPUBENCH_TYPE_TRAIT(add_const)
NPUBENCH_TYPE_TRAIT(add_cv)
NPUBENCH_TYPE_TRAIT(add_lvalue_reference)
NPUBENCH_TYPE_TRAIT(add_pointer)
NPUBENCH_TYPE_TRAIT(add_rvalue_reference)
NPUBENCH_TYPE_TRAIT(add_volatile)
NPUBENCH_TYPE_TRAIT(conditional)
NPUBENCH_TYPE_TRAIT(decay)
NPUBENCH_TYPE_TRAIT(enable_if)
NPUBENCH_TYPE_TRAIT(remove_const)
NPUBENCH_TYPE_TRAIT(remove_cv)
NPUBENCH_TYPE_TRAIT(remove_pointer)
NPUBENCH_TYPE_TRAIT(remove_reference)
NPUBENCH_TYPE_TRAIT(remove_volatile)
NPUBENCH_TYPE_TRAIT(tuple_element)
NPUBENCH_VALUE_TRAIT(is_array)
NPUBENCH_VALUE_TRAIT(is_base_of)
NPUBENCH_VALUE_TRAIT(is_const)
NPUBENCH_VALUE_TRAIT(is_convertible)
NPUBENCH_VALUE_TRAIT(is_integral)
NPUBENCH_VALUE_TRAIT(is_pointer)
NPUBENCH_VALUE_TRAIT(is_reference)
NPUBENCH_VALUE_TRAIT(is_same)
NPUBENCH_VALUE_TRAIT(is_void)
NPUBENCH_VALUE_TRAIT(tuple_size)
#undef NPUBENCH_VALUE_TRAIT
#undef NPUBENCH_TYPE_TRAIT

using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::declval, std::forward, std::move;
using std::forward_as_tuple, std::get, std::make_tuple, std::tie, std::tuple;
using std::index_sequence, std::integer_sequence, std::make_index_sequence, std::make_integer_sequence;

template <size_t kValue>
using Int = integral_constant<size_t, kValue>;

template <class T, class... Candidates>
inline constexpr bool is_one_of_v = (is_same_v<T, Candidates> || ...);

template <class T>
inline constexpr bool is_floating_point_v =
    std::is_floating_point_v<T> || is_one_of_v<remove_cv_t<T>, half, bfloat16_t>;
template <class T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <class>
inline constexpr bool is_tuple_v = false;
template <class... Members>
inline constexpr bool is_tuple_v<tuple<Members...>> = true;

template <class T, class U>
constexpr T min(T a, U b) {
  return b < a ? b : a;
}

template <class T, class U>
constexpr T max(T a, U b) {
  return a < b ? b : a;
}

template <class T>
constexpr T abs(T value) {
  return value <= T(0) ? T(T(0) - value) : value;
}

template <class T>
T sqrt(T value) {
  return T(__builtin_sqrt(value));
}

template <class T, class U>
constexpr auto ceil_division(T value, U unit) {
  return (value + unit - 1) / unit;
}

template <class T, class U>
constexpr auto ceil_align(T value, U unit) {
  return ceil_division(value, unit) * unit;
}

}  // namespace AscendC::Std

namespace AscendC {

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

template <bool kCondition, class T, class U>
struct Conditional : std::conditional<kCondition, T, U> {};

template <class T, class... Candidates>
constexpr bool SupportType() {
  return Std::is_one_of_v<T, Candidates...>;
}

}  // namespace AscendC
