// The arithmetic of a 16-bit float and its pair, after sixteen_bit_types.h and with the same macros.
// Each operation computes in a wider type and rounds once, ties to even.

#define NPUBENCH_FUNCTION(name, result) \
  inline One h##name(One operand) {     \
    const float x = operand;            \
    return result;                      \
  }                                     \
  inline Two h2##name(Two a) { return {h##name(a.x), h##name(a.y)}; }
NPUBENCH_FUNCTION(ceil, ceilf(x))
NPUBENCH_FUNCTION(floor, floorf(x))
NPUBENCH_FUNCTION(trunc, truncf(x))
NPUBENCH_FUNCTION(rint, rintf(x))
NPUBENCH_FUNCTION(exp, expf(x))
NPUBENCH_FUNCTION(exp2, exp2f(x))
NPUBENCH_FUNCTION(exp10, exp10f(x))
NPUBENCH_FUNCTION(log, logf(x))
NPUBENCH_FUNCTION(log2, log2f(x))
NPUBENCH_FUNCTION(log10, log10f(x))
NPUBENCH_FUNCTION(sin, sinf(x))
NPUBENCH_FUNCTION(cos, cosf(x))
NPUBENCH_FUNCTION(tanh, tanhf(x))
NPUBENCH_FUNCTION(tanh_approx, tanhf(x))
NPUBENCH_FUNCTION(sqrt, sqrtf(x))
NPUBENCH_FUNCTION(rsqrt, rsqrtf(x))
NPUBENCH_FUNCTION(rcp, 1 / x)
#undef NPUBENCH_FUNCTION

#define NPUBENCH_OF_TWO(of_one, of_pair, result) \
  inline One of_one(One left, One right) {       \
    const float x = left, y = right;             \
    return result;                               \
  }                                              \
  inline Two of_pair(Two a, Two b) { return {of_one(a.x, b.x), of_one(a.y, b.y)}; }
#define NPUBENCH_OPERATION(name, sign)                       \
  NPUBENCH_OF_TWO(__h##name, __h##name##2, x sign y)         \
  NPUBENCH_OF_TWO(__h##name##_rn, __h##name##2_rn, x sign y) \
  NPUBENCH_OF_TWO(__h##name##_sat, __h##name##2_sat, __saturatef(x sign y))
NPUBENCH_OPERATION(add, +)
NPUBENCH_OPERATION(sub, -)
NPUBENCH_OPERATION(mul, *)
NPUBENCH_OF_TWO(__hdiv, __h2div, x / y)
NPUBENCH_OF_TWO(__hmax, __hmax2, fmaxf(x, y))
NPUBENCH_OF_TWO(__hmin, __hmin2, fminf(x, y))
NPUBENCH_OF_TWO(__hmax_nan, __hmax2_nan, npubench_cpu::keeping_nan(fmaxf, x, y))
NPUBENCH_OF_TWO(__hmin_nan, __hmin2_nan, npubench_cpu::keeping_nan(fminf, x, y))
#undef NPUBENCH_OPERATION
#undef NPUBENCH_OF_TWO

#define NPUBENCH_OF_THREE(suffix, result)                                  \
  inline One __hfma##suffix(One x, One y, One z) { return result; }        \
  inline Two __hfma2##suffix(Two a, Two b, Two c) {                        \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)}; \
  }
NPUBENCH_OF_THREE(, npubench_cpu::sum_to_odd(double(float(x)) * float(y), float(z)))
NPUBENCH_OF_THREE(_sat, __saturatef(__hfma(x, y, z)))
NPUBENCH_OF_THREE(_relu, __hmax_nan(__hfma(x, y, z), OneRaw{0}))
#undef NPUBENCH_OF_THREE

#define NPUBENCH_COMPARISON(name, result)                                                                    \
  inline bool __h##name(One left, One right) {                                                               \
    const float x = left, y = right;                                                                         \
    return result;                                                                                           \
  }                                                                                                          \
  inline Two __h##name##2(Two a, Two b) { return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))}; } \
  inline bool __hb##name##2(Two a, Two b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }             \
  inline unsigned __h##name##2_mask(Two a, Two b) {                                                          \
    return 0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y);                                \
  }
#define NPUBENCH_COMPARISONS(name, result) \
  NPUBENCH_COMPARISON(name, result) NPUBENCH_COMPARISON(name##u, __builtin_isunordered(x, y) || (result))
NPUBENCH_COMPARISONS(eq, x == y)
NPUBENCH_COMPARISONS(ne, x<y || x> y)
NPUBENCH_COMPARISONS(lt, x < y)
NPUBENCH_COMPARISONS(le, x <= y)
NPUBENCH_COMPARISONS(gt, x > y)
NPUBENCH_COMPARISONS(ge, x >= y)
#undef NPUBENCH_COMPARISONS
#undef NPUBENCH_COMPARISON

inline One __hneg(One x) { return OneRaw{uint16_t(x.__x ^ 0x8000)}; }
inline One __habs(One x) { return OneRaw{uint16_t(x.__x & 0x7fff)}; }
inline bool __hisnan(One x) { return __builtin_isnan(float(x)); }
inline int __hisinf(One x) { return __builtin_isinf(float(x)) ? (x.__x >> 15 ? -1 : 1) : 0; }
inline Two __hneg2(Two a) { return {__hneg(a.x), __hneg(a.y)}; }
inline Two __habs2(Two a) { return {__habs(a.x), __habs(a.y)}; }
inline Two __hisnan2(Two a) { return {float(__hisnan(a.x)), float(__hisnan(a.y))}; }

inline Two __hcmadd(Two a, Two b, Two c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

inline One atomicAdd(One* address, One value) {
  return npubench_cpu::atomically(address, [=](One old) { return __hadd(old, value); });
}

inline Two atomicAdd(Two* address, Two value) {
  return npubench_cpu::atomically(address, [=](Two old) { return __hadd2(old, value); });
}

#define NPUBENCH_OPERATOR(T, sign, function)                                \
  inline T operator sign(const T& x, const T& y) { return function(x, y); } \
  inline T& operator sign## = (T & x, const T& y) { return x = function(x, y); }
#define NPUBENCH_STEP(T, sign, function, one)                    \
  inline T& operator sign(T& x) { return x = function(x, one); } \
  inline T operator sign(T& x, int) {                            \
    const T before = x;                                          \
    return sign x, before;                                       \
  }
#define NPUBENCH_OPERATORS(T, suffix, divide, compare, one)                             \
  NPUBENCH_OPERATOR(T, +, __hadd##suffix)                                               \
  NPUBENCH_OPERATOR(T, -, __hsub##suffix)                                               \
  NPUBENCH_OPERATOR(T, *, __hmul##suffix)                                               \
  NPUBENCH_OPERATOR(T, /, divide)                                                       \
  NPUBENCH_STEP(T, ++, __hadd##suffix, one)                                             \
  NPUBENCH_STEP(T, --, __hsub##suffix, one)                                             \
  inline T operator+(const T& x) { return x; }                                          \
  inline T operator-(const T& x) { return __hneg##suffix(x); }                          \
  inline bool operator==(const T& x, const T& y) { return compare##eq##suffix(x, y); }  \
  inline bool operator!=(const T& x, const T& y) { return compare##neu##suffix(x, y); } \
  inline bool operator<(const T& x, const T& y) { return compare##lt##suffix(x, y); }   \
  inline bool operator<=(const T& x, const T& y) { return compare##le##suffix(x, y); }  \
  inline bool operator>(const T& x, const T& y) { return compare##gt##suffix(x, y); }   \
  inline bool operator>=(const T& x, const T& y) { return compare##ge##suffix(x, y); }
#ifndef NPUBENCH_NO_OPERATORS
NPUBENCH_OPERATORS(One, , __hdiv, __h, One(1.0f))
#endif
#ifndef NPUBENCH_NO_PAIR_OPERATORS
NPUBENCH_OPERATORS(Two, 2, __h2div, __hb, Two(1.0f, 1.0f))
#endif
#undef NPUBENCH_OPERATORS
#undef NPUBENCH_STEP
#undef NPUBENCH_OPERATOR

#undef NPUBENCH_NO_PAIR_OPERATORS
#undef NPUBENCH_NO_OPERATORS
#undef NPUBENCH_NAME
#undef Format
#undef TwoRaw
#undef OneRaw
#undef Two
#undef One
