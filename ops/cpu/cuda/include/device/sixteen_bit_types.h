// A 16-bit float, its pair and their conversions. cuda_fp16.h and cuda_bf16.h each include this, and first define
// One, Two, OneRaw, TwoRaw, Format, and NPUBENCH_NAME(before, after), which puts `half` or `bfloat16` between two
// words.

struct alignas(2) OneRaw {
  unsigned short x;
};

struct alignas(4) TwoRaw {
  unsigned short x, y;
};

struct alignas(2) One {
  One() = default;
  template <class Number, npubench_cpu::IfNumber<Number> = 0>
  One(Number value) : __x(Format::narrow(npubench_cpu::roundable(value))) {}
  One(float value) : __x(Format::narrow(value)) {}
  constexpr One(const OneRaw& raw) : __x(raw.x) {}
  One(const One&) = default;
  template <class = void>
  One(const volatile One& other) : __x(other.__x) {}
  One& operator=(const One&) = default;
  template <class = void>
  void operator=(One other) volatile {
    __x = other.__x;
  }

  operator float() const { return Format::widen(__x); }
  operator float() const volatile { return Format::widen(__x); }
  constexpr operator OneRaw() const { return {__x}; }

  // Unlike a float, it clamps to every integer type. Implicit conversions to the wide ones would make calls such as
  // sqrt(x) ambiguous, so those go through float, which clamps alike.
  template <class Integer, npubench_cpu::IfInteger<Integer, false> = 0>
  operator Integer() const {
    return npubench_cpu::clamped_to<Integer>(__builtin_truncf(Format::widen(__x)));
  }
  template <class Integer, class = void, npubench_cpu::IfInteger<Integer, true> = 0>
  explicit operator Integer() const {
    return npubench_cpu::clamped_to<Integer>(__builtin_truncf(Format::widen(__x)));
  }

  unsigned short __x;
};

struct alignas(4) Two {
  Two() = default;
  constexpr Two(const One& x, const One& y) : x(x), y(y) {}
  constexpr Two(const TwoRaw& raw) : x(OneRaw{raw.x}), y(OneRaw{raw.y}) {}
  constexpr operator TwoRaw() const { return {x.__x, y.__x}; }

  One x, y;
};

#define NPUBENCH_FROM_NUMBER(from, From, suffix, rounding)                                                      \
  inline One NPUBENCH_NAME(__##from##2, suffix)(From x) {                                                       \
    return OneRaw{npubench_cpu::rounded<Format>(npubench_cpu::roundable(x), npubench_cpu::Rounding::rounding)}; \
  }
#define NPUBENCH_FROM_NUMBERS(from, From)        \
  NPUBENCH_FROM_NUMBER(from, From, _rn, nearest) \
  NPUBENCH_FROM_NUMBER(from, From, _rz, zero)    \
  NPUBENCH_FROM_NUMBER(from, From, _ru, up) NPUBENCH_FROM_NUMBER(from, From, _rd, down)
#define NPUBENCH_TO_INTEGERS(name, Integer) NPUBENCH_TO_INTEGER(name, One, Integer)
#define NPUBENCH_BOTH_WAYS(name, Integer) \
  NPUBENCH_FROM_NUMBERS(name, Integer) NPUBENCH_TO_INTEGERS(NPUBENCH_NAME(__, 2##name), Integer)
NPUBENCH_FROM_NUMBERS(float, float)
NPUBENCH_BOTH_WAYS(short, short)
NPUBENCH_BOTH_WAYS(ushort, unsigned short)
NPUBENCH_BOTH_WAYS(int, int)
NPUBENCH_BOTH_WAYS(uint, unsigned)
NPUBENCH_BOTH_WAYS(ll, long long)
NPUBENCH_BOTH_WAYS(ull, unsigned long long)
#undef NPUBENCH_BOTH_WAYS
#undef NPUBENCH_TO_INTEGERS
#undef NPUBENCH_FROM_NUMBERS
#undef NPUBENCH_FROM_NUMBER

inline float NPUBENCH_NAME(__, 2float)(One x) { return x; }
inline signed char NPUBENCH_NAME(__, 2char_rz)(One x) { return x; }
inline unsigned char NPUBENCH_NAME(__, 2uchar_rz)(One x) { return x; }
inline One NPUBENCH_NAME(__float2, )(float x) { return x; }
inline One NPUBENCH_NAME(__double2, )(double x) { return x; }
inline One NPUBENCH_NAME(__ushort_as_, )(unsigned short x) { return OneRaw{x}; }
inline One NPUBENCH_NAME(__short_as_, )(short x) { return OneRaw{(unsigned short)x}; }
inline unsigned short NPUBENCH_NAME(__, _as_ushort)(One x) { return x.__x; }
inline short NPUBENCH_NAME(__, _as_short)(One x) { return x.__x; }

inline Two NPUBENCH_NAME(make_, 2)(One x, One y) { return {x, y}; }
inline Two NPUBENCH_NAME(__halves2, 2)(One x, One y) { return {x, y}; }
inline Two NPUBENCH_NAME(__float2, 2_rn)(float x) { return {x, x}; }
inline Two NPUBENCH_NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
inline Two NPUBENCH_NAME(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
inline float2 NPUBENCH_NAME(__, 22float2)(Two a) { return {a.x, a.y}; }
inline One NPUBENCH_NAME(__low2, )(Two a) { return a.x; }
inline One NPUBENCH_NAME(__high2, )(Two a) { return a.y; }
inline Two NPUBENCH_NAME(__low2, 2)(Two a) { return {a.x, a.x}; }
inline Two NPUBENCH_NAME(__high2, 2)(Two a) { return {a.y, a.y}; }
inline Two NPUBENCH_NAME(__lows2, 2)(Two a, Two b) { return {a.x, b.x}; }
inline Two NPUBENCH_NAME(__highs2, 2)(Two a, Two b) { return {a.y, b.y}; }
inline Two __lowhigh2highlow(Two a) { return {a.y, a.x}; }
inline float __low2float(Two a) { return a.x; }
inline float __high2float(Two a) { return a.y; }
