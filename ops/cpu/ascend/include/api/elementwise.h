// Arithmetic and casts on tensors. Most calls have a form with a count, and one with a mask, repeats and strides.
#pragma once

#include "masks.h"

namespace AscendC {

#define NPUBENCH_RUN(Name, extent, ...) \
  engine::run_elementwise(engine::Elementwise::Name, extent, engine::tensor(dst), __VA_ARGS__)

#define NPUBENCH_UNARY(Name)                                                                          \
  template <class T>                                                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count) {                    \
    NPUBENCH_RUN(Name, NPUBENCH_COUNTED, engine::tensor(src));                                        \
  }                                                                                                   \
  template <class T, bool kSetsMask = true>                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, NPUBENCH_MASK(UnaryRepeatParams)) { \
    NPUBENCH_RUN(Name, NPUBENCH_REPEATED, engine::tensor(src));                                       \
  }
NPUBENCH_UNARY(Abs)
NPUBENCH_UNARY(Neg)
NPUBENCH_UNARY(Relu)
NPUBENCH_UNARY(Not)

// These flush subnormals, unless their configuration says otherwise.
#define NPUBENCH_CONFIGURED(Name, kDefault)                                                                 \
  struct Name##Config {                                                                                     \
    Name##Algo algo = Name##Algo::INTRINSIC;                                                                \
  };                                                                                                        \
  inline constexpr Name##Config kDefault;                                                                   \
  template <class T, const Name##Config& kConfig = kDefault>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count) {                          \
    NPUBENCH_RUN(Name, NPUBENCH_COUNTED, engine::tensor(src), {}, engine::keeps_subnormals(kConfig.algo));  \
  }                                                                                                         \
  template <class T, bool kSetsMask = true, const Name##Config& kConfig = kDefault>                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, NPUBENCH_MASK(UnaryRepeatParams)) {       \
    NPUBENCH_RUN(Name, NPUBENCH_REPEATED, engine::tensor(src), {}, engine::keeps_subnormals(kConfig.algo)); \
  }
NPUBENCH_CONFIGURED(Exp, DEFAULT_EXP_CONFIG)
NPUBENCH_CONFIGURED(Ln, DEFAULT_LN_CONFIG)
NPUBENCH_CONFIGURED(Sqrt, DEFAULT_SQRT_CONFIG)
NPUBENCH_CONFIGURED(Rsqrt, DEFAULT_RSQRT_CONFIG)
NPUBENCH_CONFIGURED(Reciprocal, DEFAULT_RECIPROCAL_CONFIG)

#define NPUBENCH_TWO_SOURCES(U) const LocalTensor<T>&dst, const LocalTensor<U>&a, const LocalTensor<U>&b
#define NPUBENCH_BINARY(Name, U, ...)                                            \
  template <__VA_ARGS__>                                                         \
  void Name(NPUBENCH_TWO_SOURCES(U), int64_t count) {                            \
    NPUBENCH_RUN(Name, NPUBENCH_COUNTED, engine::tensor(a), engine::tensor(b));  \
  }                                                                              \
  template <__VA_ARGS__, bool kSetsMask = true>                                  \
  void Name(NPUBENCH_TWO_SOURCES(U), NPUBENCH_MASK(BinaryRepeatParams)) {        \
    NPUBENCH_RUN(Name, NPUBENCH_REPEATED, engine::tensor(a), engine::tensor(b)); \
  }
NPUBENCH_BINARY(Add, T, class T)
NPUBENCH_BINARY(Sub, T, class T)
NPUBENCH_BINARY(Mul, T, class T)
NPUBENCH_BINARY(Max, T, class T)
NPUBENCH_BINARY(Min, T, class T)
NPUBENCH_BINARY(And, T, class T)
NPUBENCH_BINARY(Or, T, class T)
NPUBENCH_BINARY(Prelu, T, class T)
NPUBENCH_BINARY(AbsSub, T, class T)
NPUBENCH_BINARY(AddRelu, T, class T)
NPUBENCH_BINARY(SubRelu, T, class T)
NPUBENCH_BINARY(FusedMulAdd, T, class T)
NPUBENCH_BINARY(MulAddRelu, T, class T)
NPUBENCH_BINARY(ExpSub, U, class T, class U)
NPUBENCH_BINARY(MulAddDst, U, class T, class U)
NPUBENCH_BINARY(MulCast, U, class T, class U)
NPUBENCH_BINARY(AddReluCast, U, class T, class U)
NPUBENCH_BINARY(SubReluCast, U, class T, class U)
NPUBENCH_BINARY(AddDeqRelu, U, class T, class U)

// The older names of ExpSub and AbsSub.
template <class T, class U>
void FusedExpSub(NPUBENCH_TWO_SOURCES(U), int64_t count) {
  ExpSub(dst, a, b, count);
}

template <class T>
void FusedAbsSub(NPUBENCH_TWO_SOURCES(T), int64_t count) {
  AbsSub(dst, a, b, count);
}

struct DivConfig {
  DivAlgo algo = DivAlgo::INTRINSIC;
};
inline constexpr DivConfig DEFAULT_DIV_CONFIG;

template <class T, const DivConfig& kConfig = DEFAULT_DIV_CONFIG>
void Div(NPUBENCH_TWO_SOURCES(T), int64_t count) {
  NPUBENCH_RUN(Div, NPUBENCH_COUNTED, engine::tensor(a), engine::tensor(b), engine::keeps_subnormals(kConfig.algo));
}

template <class T, bool kSetsMask = true, const DivConfig& kConfig = DEFAULT_DIV_CONFIG>
void Div(NPUBENCH_TWO_SOURCES(T), NPUBENCH_MASK(BinaryRepeatParams)) {
  NPUBENCH_RUN(Div, NPUBENCH_REPEATED, engine::tensor(a), engine::tensor(b), engine::keeps_subnormals(kConfig.algo));
}

template <class T>
void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& a, const LocalTensor<T>& b,
          int64_t count) {
  engine::multiply_long(count, engine::tensor(low), engine::tensor(high), engine::tensor(a), engine::tensor(b));
}

#define NPUBENCH_SCALAR_TEMPLATE                                                                                   \
  template <class = BinaryDefaultType, bool kSetsMask = true, const BinaryConfig& kConfig = DEFAULT_BINARY_CONFIG, \
            class T, class A, class B>
#define NPUBENCH_WITH_SCALAR(Name)                                                                 \
  NPUBENCH_SCALAR_TEMPLATE                                                                         \
  void Name(const LocalTensor<T>& dst, const A& a, const B& b, int64_t count) {                    \
    NPUBENCH_RUN(Name, engine::first_elements(count, kSetsMask), NPUBENCH_EITHER(a, b, kConfig));  \
  }                                                                                                \
  NPUBENCH_SCALAR_TEMPLATE                                                                         \
  void Name(const LocalTensor<T>& dst, const A& a, const B& b, NPUBENCH_MASK(UnaryRepeatParams)) { \
    NPUBENCH_RUN(Name, NPUBENCH_REPEATED, NPUBENCH_EITHER(a, b, kConfig));                         \
  }
NPUBENCH_WITH_SCALAR(Adds)
NPUBENCH_WITH_SCALAR(Subs)
NPUBENCH_WITH_SCALAR(Muls)
NPUBENCH_WITH_SCALAR(Divs)
NPUBENCH_WITH_SCALAR(Maxs)
NPUBENCH_WITH_SCALAR(Mins)
NPUBENCH_WITH_SCALAR(Ands)
NPUBENCH_WITH_SCALAR(Ors)
NPUBENCH_WITH_SCALAR(LeakyRelu)

template <class = BinaryDefaultType, class = BinaryDefaultType, const BinaryConfig& kConfig = DEFAULT_BINARY_CONFIG,
          class T, class A, class B>
void MulsCast(const LocalTensor<T>& dst, const A& a, const B& b, int64_t count) {
  NPUBENCH_RUN(MulsCast, NPUBENCH_COUNTED, NPUBENCH_EITHER(a, b, kConfig));
}

#define NPUBENCH_SHIFT(Name)                                                                                      \
  template <class T, class U>                                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& bits, int64_t count) {    \
    static_assert(sizeof(T) == sizeof(U), "the amounts of a shift must be as wide as its values");                \
    NPUBENCH_RUN(Name, NPUBENCH_COUNTED, engine::tensor(src), engine::tensor(bits));                              \
  }                                                                                                               \
  template <class T, bool kSetsMask = true>                                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t bits, int64_t count) {                  \
    NPUBENCH_RUN(Name, engine::first_elements(count, kSetsMask), engine::tensor(src), engine::number<T>(bits));   \
  }                                                                                                               \
  template <class T, bool kSetsMask = true>                                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t bits, NPUBENCH_MASK(UnaryRepeatParams), \
            bool rounds = false) {                                                                                \
    if (rounds) engine::lacks(#Name " with roundEn, which only a 910B has");                                      \
    NPUBENCH_RUN(Name, NPUBENCH_REPEATED, engine::tensor(src), engine::number<T>(bits));                          \
  }
NPUBENCH_SHIFT(ShiftLeft)
NPUBENCH_SHIFT(ShiftRight)

template <class T, class U, class Number>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Number& factor, int64_t count) {
  NPUBENCH_RUN(Axpy, NPUBENCH_COUNTED, engine::tensor(src), engine::number<U>(factor));
}

template <class T, class U, bool kSetsMask = true, class Number>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Number& factor,
          NPUBENCH_MASK(UnaryRepeatParams)) {
  NPUBENCH_RUN(Axpy, NPUBENCH_REPEATED, engine::tensor(src), engine::number<U>(factor));
}

template <class T, class Value>
void Duplicate(const LocalTensor<T>& dst, const Value& value, int64_t count) {
  NPUBENCH_RUN(Duplicate, NPUBENCH_COUNTED, engine::either<T, true>(value));
}

template <class T, class Number>
void CreateVecIndex(const LocalTensor<T>& dst, const Number& first, int64_t count) {
  NPUBENCH_RUN(CreateVecIndex, NPUBENCH_COUNTED, engine::number<T>(first));
}

#define NPUBENCH_FILL(Name)                                                                                    \
  template <class T, bool kSetsMask = true, class Number>                                                      \
  void Name(const LocalTensor<T>& dst, const Number& value, engine::MaskArgument mask, engine::Field8 repeats, \
            engine::Field16 block_stride, engine::Field8 repeat_stride) {                                      \
    const UnaryRepeatParams strides{block_stride, 1, repeat_stride, 8};                                        \
    NPUBENCH_RUN(Name, NPUBENCH_REPEATED, engine::number<T>(value));                                           \
  }
NPUBENCH_FILL(Duplicate)
NPUBENCH_FILL(CreateVecIndex)

struct CopyRepeatParams {
  engine::Field16 dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;

  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(engine::Field16 dst_block, engine::Field16 src_block, engine::Field16 dst_repeat,
                             engine::Field16 src_repeat)
      : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}
};

template <class T, bool = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count) {
  NPUBENCH_RUN(Copy, NPUBENCH_COUNTED, engine::tensor(src));
}

template <class T, bool kSetsMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, NPUBENCH_MASK(CopyRepeatParams)) {
  const engine::Strides to{strides.dstStride.bounded(), {strides.dstRepeatSize.given, 4095}};
  const engine::Strides from{strides.srcStride.bounded(), {strides.srcRepeatSize.given, 4095}};
  NPUBENCH_RUN(Copy, engine::repeated(kSetsMask, mask, repeats.bounded(), to, from), engine::tensor(src));
}

template <class T, class U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, int64_t count) {
  engine::cast(NPUBENCH_COUNTED, engine::tensor(dst), engine::tensor(src), int(mode), engine::rounding_of(mode));
}

template <class T, class U, bool kSetsMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, NPUBENCH_MASK(UnaryRepeatParams)) {
  engine::cast(NPUBENCH_REPEATED, engine::tensor(dst), engine::tensor(src), int(mode), engine::rounding_of(mode));
}

template <class T, RoundMode kMode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count) {
  engine::truncate(count, engine::tensor(dst), engine::tensor(src), engine::rounding_of(kMode));
}

struct VdeqInfo {
  engine::Dequantizer lanes[16];

  VdeqInfo(const float* scales, const int16_t* offsets, const bool* are_signed) {
    for (int lane = 0; lane < 16; ++lane) lanes[lane] = {scales[lane], offsets[lane], are_signed[lane]};
  }
};

inline void SetDeqScale(float scale, int16_t offset, bool is_signed) {
  const engine::Dequantizer dequantizer{scale, offset, is_signed};
  engine::set_dequantizers(&dequantizer, 1);
}

inline void SetDeqScale(half scale) { SetDeqScale(scale, 0, true); }

template <class T>
void SetDeqScale(const LocalTensor<T>&, const VdeqInfo& info) {
  engine::set_dequantizers(info.lanes, 16);
}

#define NPUBENCH_DEQUANTIZE(Name)                                                                                  \
  template <class T, class U, bool kIsByLane = true, bool kIsHighHalf = true>                                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, int64_t count) {                                 \
    engine::cast_dequantized(NPUBENCH_COUNTED, engine::tensor(dst), engine::tensor(src), kIsByLane, kIsHighHalf);  \
  }                                                                                                                \
  template <class T, class U, bool kSetsMask = true, bool kIsByLane = true, bool kIsHighHalf = true>               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, NPUBENCH_MASK(UnaryRepeatParams)) {              \
    engine::cast_dequantized(NPUBENCH_REPEATED, engine::tensor(dst), engine::tensor(src), kIsByLane, kIsHighHalf); \
  }
NPUBENCH_DEQUANTIZE(CastDequant)
NPUBENCH_DEQUANTIZE(CastDeq)

#undef NPUBENCH_DEQUANTIZE
#undef NPUBENCH_FILL
#undef NPUBENCH_SHIFT
#undef NPUBENCH_WITH_SCALAR
#undef NPUBENCH_SCALAR_TEMPLATE
#undef NPUBENCH_BINARY
#undef NPUBENCH_TWO_SOURCES
#undef NPUBENCH_CONFIGURED
#undef NPUBENCH_UNARY
#undef NPUBENCH_RUN

}  // namespace AscendC
