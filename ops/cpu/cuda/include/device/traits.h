// What these headers would take from <type_traits>, which each build would pay for.
#pragma once

namespace npubench_cpu {

// Keeps an argument out of template deduction, so that atomicAdd(&a_float, 1) compiles.
template <class T>
struct Same {
  using Type = T;
};

template <bool kHolds, class T>
struct Condition {};
template <class T>
struct Condition<true, T> : Same<T> {};
template <bool kHolds, class T = int>
using When = typename Condition<kHolds, T>::Type;

template <class T, class Other>
constexpr bool kIsSame = false;
template <class T>
constexpr bool kIsSame<T, T> = true;

template <class T, class... Others>
constexpr bool kIsOneOf = (kIsSame<T, Others> || ...);
template <class T>
constexpr bool kIsInteger = kIsOneOf<T, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                                     unsigned long, long long, unsigned long long>;
template <class T>
constexpr bool kIsNumber = kIsInteger<T> || kIsOneOf<T, bool, float, double, long double> || __is_enum(T);

template <class T>
constexpr bool kIsPointer = false;
template <class T>
constexpr bool kIsPointer<T*> = true;

}  // namespace npubench_cpu
