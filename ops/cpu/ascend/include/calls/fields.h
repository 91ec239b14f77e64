// The narrow integers that calls take. bisheng cuts a value that is too large to its low bits, and says nothing.
// A field keeps the value as the kernel gave it, so that the call which uses it can report the loss.
#pragma once

#include <limits>

#include "reports.h"

namespace npubench_cpu::ascend {

// A fault unless the value is a multiple of `unit`.
void require_multiple(const char* call, const char* field, int64_t value, int64_t unit);

struct Bounded {
  int64_t given, most;

  // A fault unless the value lies between 0 and the lesser of its type's limit and this one.
  int64_t checked(const char* call, const char* name, int64_t limit = INT64_MAX) const {
    require_range(call, name, given, 0, limit < most ? limit : most);
    return given;
  }
};

template <class T>
struct Field {
  int64_t given;

  Field() = default;
  template <class Number, class = decltype(int64_t(std::declval<Number>()))>
  constexpr Field(Number value) : given(int64_t(value)) {}

  constexpr operator T() const { return T(given); }
  constexpr Bounded bounded() const { return {given, int64_t(std::numeric_limits<T>::max())}; }

  constexpr Field& operator+=(int64_t other) { return given += other, *this; }
  constexpr Field& operator-=(int64_t other) { return given -= other, *this; }
  constexpr Field& operator*=(int64_t other) { return given *= other, *this; }
  constexpr Field& operator/=(int64_t other) { return given /= other, *this; }
};

using Field8 = Field<uint8_t>;
using Field16 = Field<uint16_t>;
using Field32 = Field<uint32_t>;

}  // namespace npubench_cpu::ascend
