// The elementwise calls of high-level math.
#pragma once

#include "../calls/math.h"
#include "tensors.h"

namespace npubench_cpu::ascend {

using Scratch = AscendC::LocalTensor<uint8_t>;

// The last arguments of a call: a scratch buffer, a count, both or neither.
struct MathTail {
  Stretch scratch;
  int64_t count = -1;

  MathTail() {}
  MathTail(uint32_t count) : count(count) {}
  MathTail(const Scratch& buffer) : scratch{buffer.data, uint32_t(buffer.bytes)} {}
  MathTail(const Scratch& buffer, uint32_t count) : scratch{buffer.data, uint32_t(buffer.bytes)}, count(count) {}
};

// A tensor or a number. It lives as long as the call.
template <class T>
struct MathSource : MathOperand {
  T value;
  uint32_t count = 0;

  MathSource(const AscendC::LocalTensor<T>& tensor, bool is_one_value = false)
      : MathOperand{tensor.data, type_of<T>, is_one_value}, count(tensor.GetSize()) {}
  template <class Number, class = decltype(static_cast<T>(Number()))>
  MathSource(Number number, bool = true) : MathOperand{&value, type_of<T>, true}, value(static_cast<T>(number)) {}
  MathSource(const MathSource&) = delete;
};

template <class T>
struct SourceOf {
  using Type = const MathSource<T>&;
};
template <class T>
using Either = typename SourceOf<T>::Type;

template <class To, class T>
void call_math(const char* name, Math function, bool may_spoil_source, const AscendC::LocalTensor<To>& to,
               const MathTail& tail, const MathSource<T>& x, const MathOperand& y = {}, const MathOperand& z = {}) {
  const uint32_t count = tail.count >= 0 ? tail.count : x.is_scalar ? to.GetSize() : x.count;
  apply({name, function, {to.data, type_of<To>}, {x, y, z}, count, tail.scratch, may_spoil_source});
}

// Of a tensor and a number, the tensor has the type.
template <class T, class Other>
T element_of(const AscendC::LocalTensor<T>&, const Other&);
template <class T, class Number, class = decltype(static_cast<T>(Number()))>
T element_of(Number, const AscendC::LocalTensor<T>&);

}  // namespace npubench_cpu::ascend

namespace AscendC {

// The choice of an algorithm changes only the hardware's error, but for the range of Sin and Cos.
#define NPUBENCH_ALGORITHMS(Name, fallback, first, second) \
  enum class Name##Algo{first, second};                    \
  struct Name##Config {                                    \
    Name##Algo algo = Name##Algo::first;                   \
  };                                                       \
  inline constexpr Name##Config fallback;
NPUBENCH_ALGORITHMS(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
NPUBENCH_ALGORITHMS(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
NPUBENCH_ALGORITHMS(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
NPUBENCH_ALGORITHMS(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
NPUBENCH_ALGORITHMS(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
NPUBENCH_ALGORITHMS(Power, defaultPowerConfig, INTRINSIC, DOUBLE_FLOAT_TECH)
#undef NPUBENCH_ALGORITHMS

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
  FmodAlgo algo = FmodAlgo::NORMAL;
  uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG;

// After the function come the template's further parameters.
#define NPUBENCH_UNARY(Name, function, ...)                                                       \
  template <class T, bool kReusesSource = false, ##__VA_ARGS__, class... Tail>                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Tail&... tail) {          \
    using engine::Math;                                                                           \
    engine::call_math<T, T>(#Name, function, kReusesSource, dst, engine::MathTail(tail...), src); \
  }
NPUBENCH_UNARY(Sin, kConfig.algo == SinAlgo::RADIAN_REDUCTION ? Math::sin : Math::near_sin,
               const SinConfig& kConfig = defaultSinConfig)
NPUBENCH_UNARY(Cos, kConfig.algo == CosAlgo::RADIAN_REDUCTION ? Math::cos : Math::near_cos,
               const CosConfig& kConfig = defaultCosConfig)
NPUBENCH_UNARY(Tan, Math::tan)
NPUBENCH_UNARY(Asin, Math::asin)
NPUBENCH_UNARY(Acos, Math::acos)
NPUBENCH_UNARY(Atan, Math::atan, const AtanConfig& = defaultAtanConfig)
NPUBENCH_UNARY(Sinh, Math::sinh)
NPUBENCH_UNARY(Cosh, Math::cosh)
NPUBENCH_UNARY(Tanh, Math::tanh, const TanhConfig& = DEFAULT_TANH_CONFIG)
NPUBENCH_UNARY(Asinh, Math::asinh)
NPUBENCH_UNARY(Acosh, Math::acosh)
NPUBENCH_UNARY(Atanh, Math::atanh)
NPUBENCH_UNARY(Erf, Math::erf, const ErfConfig& = defaultErfConfig)
NPUBENCH_UNARY(Erfc, Math::erfc)
NPUBENCH_UNARY(Log, Math::log)
NPUBENCH_UNARY(Log2, Math::log2)
NPUBENCH_UNARY(Log10, Math::log10)
NPUBENCH_UNARY(Lgamma, Math::lgamma)
NPUBENCH_UNARY(Digamma, Math::digamma)
NPUBENCH_UNARY(Sigmoid, Math::sigmoid)
NPUBENCH_UNARY(Floor, Math::floor)
NPUBENCH_UNARY(Ceil, Math::ceil)
NPUBENCH_UNARY(Round, Math::round)
NPUBENCH_UNARY(Trunc, Math::trunc)
NPUBENCH_UNARY(Frac, Math::frac)
NPUBENCH_UNARY(Sign, Math::sign)
#undef NPUBENCH_UNARY

// On two integers, it divides and rounds up.
constexpr uint32_t Ceil(uint32_t dividend, uint32_t divisor) {
  return divisor ? (dividend + divisor - 1) / divisor : 0;
}

#define NPUBENCH_GELU(Name, function)                                                                   \
  template <class T, bool kIsPrecise = false, bool kIsFast = false, class... Tail>                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Tail&... tail) {                \
    engine::call_math<T, T>(#Name, engine::Math::function, false, dst, engine::MathTail(tail...), src); \
  }
NPUBENCH_GELU(Gelu, gelu)
NPUBENCH_GELU(FasterGelu, faster_gelu)
NPUBENCH_GELU(FasterGeluV2, faster_gelu_v2)
#undef NPUBENCH_GELU

template <class T, uint8_t kTaylorTerms, bool kReusesSource = false, class... Tail>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Tail&... tail) {
  engine::call_math<T, T>("Exp", engine::Math::exp, kReusesSource, dst, engine::MathTail(tail...), src);
}

#define NPUBENCH_BINARY(Name, function, ...)                                                            \
  template <class T, bool kReusesSource = false, ##__VA_ARGS__, class... Tail>                          \
  void Name(const LocalTensor<T>& dst, engine::Either<T> x, engine::Either<T> y, const Tail&... tail) { \
    engine::call_math(#Name, engine::Math::function, false, dst, engine::MathTail(tail...), x, y);      \
  }
NPUBENCH_BINARY(Power, power, const PowerConfig& = defaultPowerConfig)
NPUBENCH_BINARY(Fmod, fmod, const FmodConfig& = DEFAULT_FMOD_CONFIG)
NPUBENCH_BINARY(Hypot, hypot)
NPUBENCH_BINARY(GeGLU, geglu)
NPUBENCH_BINARY(ReGlu, reglu)
NPUBENCH_BINARY(Xor, short_xor)
#undef NPUBENCH_BINARY

template <class T, bool = false, class... Tail>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& x, const LocalTensor<T>& gate, float beta,
            const Tail&... tail) {
  engine::call_math<T, T>("SwiGLU", engine::Math::swiglu, false, dst, engine::MathTail(tail...), x,
                          engine::MathSource<T>(gate), engine::MathSource<float>(beta));
}

template <class T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, engine::Either<T> beta) {
  engine::call_math<T, T>("Swish", engine::Math::swish, false, dst, count, src, beta);
}

template <class T, bool = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  engine::call_math<T, T>("Silu", engine::Math::swish, false, dst, count, src, engine::MathSource<float>(1));
}

#define NPUBENCH_LIMIT(Name, function)                                                                       \
  template <class T, bool = false>                                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, engine::Either<T> limit, uint32_t count) { \
    engine::call_math<T, T>(#Name, engine::Math::function, false, dst, count, src, limit);                   \
  }                                                                                                          \
  template <class T, bool = false>                                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const engine::Scratch& scratch,            \
            engine::Either<T> limit, uint32_t count) {                                                       \
    engine::call_math<T, T>(#Name, engine::Math::function, false, dst, {scratch, count}, src, limit);        \
  }
NPUBENCH_LIMIT(ClampMin, clamp_min)
NPUBENCH_LIMIT(ClampMax, clamp_max)
#undef NPUBENCH_LIMIT

template <class T, class Result>
void IsFinite(const LocalTensor<Result>& dst, const LocalTensor<T>& src, uint32_t count) {
  engine::call_math<Result, T>("IsFinite", engine::Math::is_finite, false, dst, count, src);
}

template <class T>
void Where(const LocalTensor<T>& dst, engine::Either<T> if_true, engine::Either<T> if_false,
           const LocalTensor<bool>& condition, uint32_t count) {
  engine::call_math("Where", engine::Math::where, false, dst, count, if_true, if_false,
                    engine::MathSource<bool>(condition));
}

// The calls below take a config as their first template argument. It starts each one's declaration.
#define NPUBENCH_CONFIGURED(Name, NAME, ...)                                    \
  struct Name##Config {                                                         \
    bool isReuseSource = false;                                                 \
    int8_t scalarTensorIndex = 1;                                               \
  };                                                                            \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG;                        \
  template <const Name##Config& kConfig = DEFAULT_##NAME##_CONFIG, __VA_ARGS__> \
  void Name

#define NPUBENCH_UNARY(Name, NAME, function)                                                             \
  NPUBENCH_CONFIGURED(Name, NAME, class To, class T, class... Tail)                                      \
  (const LocalTensor<To>& dst, const LocalTensor<T>& src, const Tail&... tail) {                         \
    engine::call_math<To, T>(#Name, engine::Math::function, false, dst, engine::MathTail(tail...), src); \
  }
NPUBENCH_UNARY(Rint, RINT, rint)
NPUBENCH_UNARY(IsInf, IS_INF, is_inf)
NPUBENCH_UNARY(IsNan, IS_NAN, is_nan)
#undef NPUBENCH_UNARY

NPUBENCH_CONFIGURED(BitwiseNot, BITWISE_NOT, class T)
(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  engine::call_math<T, T>("BitwiseNot", engine::Math::bit_not, false, dst, count, src);
}

NPUBENCH_CONFIGURED(LogicalNot, LOGICAL_NOT, class T)
(const LocalTensor<bool>& dst, const LocalTensor<T>& src, uint32_t count) {
  engine::call_math<bool, T>("LogicalNot", engine::Math::logical_not, false, dst, count, src);
}

#define NPUBENCH_BINARY(Name, NAME, function, To)                                                            \
  NPUBENCH_CONFIGURED(Name, NAME, class T)                                                                   \
  (const LocalTensor<To>& dst, const LocalTensor<T>& x, const LocalTensor<T>& y, uint32_t count) {           \
    engine::call_math<To, T>(#Name, engine::Math::function, false, dst, count, x, engine::MathSource<T>(y)); \
  }
NPUBENCH_BINARY(BitwiseAnd, BITWISE_AND, bit_and, T)
NPUBENCH_BINARY(BitwiseOr, BITWISE_OR, bit_or, T)
NPUBENCH_BINARY(BitwiseXor, BITWISE_XOR, bit_xor, T)
NPUBENCH_BINARY(LogicalAnd, LOGICAL_AND, logical_and, bool)
NPUBENCH_BINARY(LogicalOr, LOGICAL_OR, logical_or, bool)
NPUBENCH_BINARY(LogicalXor, LOGICAL_XOR, logical_xor, bool)
#undef NPUBENCH_BINARY

// With two tensors, the config says which of them gives only its first element.
#define NPUBENCH_WITH_SCALAR(Name, NAME, function)                                                              \
  NPUBENCH_CONFIGURED(Name, NAME, class X, class Y)                                                             \
  (const LocalTensor<bool>& dst, const X& x, const Y& y, uint32_t count) {                                      \
    using T = decltype(engine::element_of(x, y));                                                               \
    constexpr int kSingle = std::is_same_v<X, Y> ? kConfig.scalarTensorIndex : -1;                              \
    engine::call_math(#Name, engine::Math::function, false, dst, count, engine::MathSource<T>(x, kSingle == 0), \
                      engine::MathSource<T>(y, kSingle == 1));                                                  \
  }
NPUBENCH_WITH_SCALAR(LogicalAnds, LOGICAL_ANDS, logical_and)
NPUBENCH_WITH_SCALAR(LogicalOrs, LOGICAL_ORS, logical_or)
#undef NPUBENCH_WITH_SCALAR

NPUBENCH_CONFIGURED(Clamp, CLAMP, class T)
(const LocalTensor<T>& dst, const LocalTensor<T>& src, engine::Either<T> least, engine::Either<T> most,
 uint32_t count) {
  engine::call_math<T, T>("Clamp", engine::Math::clamp, false, dst, count, src, least, most);
}

NPUBENCH_CONFIGURED(Fma, FMA, class T, class... Tail)
(const LocalTensor<T>& dst, engine::Either<T> x, engine::Either<T> y, engine::Either<T> z, const Tail&... tail) {
  engine::call_math("Fma", engine::Math::fma, false, dst, engine::MathTail(tail...), x, y, z);
}

NPUBENCH_CONFIGURED(SinCos, SINCOS, class T, class... Tail)
(const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& src, const Tail&... tail) {
  engine::call_math<T, T>("SinCos", engine::Math::sin, false, sines, engine::MathTail(tail...), src);
  engine::call_math<T, T>("SinCos", engine::Math::cos, false, cosines, engine::MathTail(tail...), src);
}
#undef NPUBENCH_CONFIGURED

}  // namespace AscendC
