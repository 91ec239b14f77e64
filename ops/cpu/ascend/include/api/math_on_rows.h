// The calls of high-level math that take a shape: reductions, running sums, broadcasts and generated numbers.
#pragma once

#include "math.h"

namespace npubench_cpu::ascend {

inline Stretch stretch_of(const Scratch& scratch) { return MathTail(scratch).scratch; }

// Only rows of a pattern's source may be padded to whole blocks.
template <class T>
Rows rows_of(const AscendC::LocalTensor<T>& tensor, const uint32_t* shape, bool is_padded) {
  const uint32_t step = is_padded ? kBlockBytes / sizeof(T) : 1;
  return {tensor.data, type_of<T>, shape[0], shape[1], (shape[1] + step - 1) / step * step};
}

}  // namespace npubench_cpu::ascend

// The fields that a kernel's own tiling code sets. Only the lengths matter here.
struct RmsNormTiling {
  uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0;
  float reciprocalOfHLength = 0;
  uint32_t mainBshLength = 0, mainBsLength = 0, mainBsLengthAlign = 0, loopRound = 0;
  uint32_t tailBshLength = 0, inputTailPos = 0, tailBsLength = 0;
};

namespace AscendC {

// A names the axis that stays, and R the one that is reduced.
namespace Pattern::Reduce {
struct AR {
  static constexpr bool kIsAlongRows = true;
};
struct RA {
  static constexpr bool kIsAlongRows = false;
};
}  // namespace Pattern::Reduce

#define NPUBENCH_REDUCE(Name, reduction, ...)                                                                     \
  template <class T, class Pattern, bool kReusesSource = false, bool kIsAlongRows = Pattern::kIsAlongRows>        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const engine::Scratch& scratch,                 \
            const uint32_t* shape, bool is_padded) {                                                              \
    using engine::Type;                                                                                           \
    engine::reduce_rows(#Name, engine::Reduction::reduction, engine::set_of(__VA_ARGS__), kIsAlongRows, dst.data, \
                        engine::rows_of(src, shape, is_padded), engine::stretch_of(scratch), kReusesSource);      \
  }                                                                                                               \
  template <class T, class Pattern, bool kReusesSource = false, bool = Pattern::kIsAlongRows>                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape, bool is_padded) {        \
    Name<T, Pattern, kReusesSource>(dst, src, engine::Scratch(), shape, is_padded);                               \
  }
#define NPUBENCH_WIDE Type::int32, Type::uint32, Type::int64, Type::uint64, Type::float32
#define NPUBENCH_NARROW Type::int8, Type::uint8, Type::int16, Type::uint16, Type::float16, Type::bfloat16
NPUBENCH_REDUCE(ReduceSum, sum, NPUBENCH_WIDE)
NPUBENCH_REDUCE(ReduceMax, max, NPUBENCH_WIDE, NPUBENCH_NARROW)
NPUBENCH_REDUCE(ReduceMin, min, NPUBENCH_WIDE, NPUBENCH_NARROW)
NPUBENCH_REDUCE(ReduceMean, mean, Type::float32)
NPUBENCH_REDUCE(ReduceProd, product, Type::float32)
NPUBENCH_REDUCE(ReduceAny, any, Type::uint8, Type::float32)
NPUBENCH_REDUCE(ReduceAll, all, Type::uint8, Type::float32)
#undef NPUBENCH_NARROW
#undef NPUBENCH_WIDE
#undef NPUBENCH_REDUCE

// Each of `outter` rows has n values, and is padded to `inner`. After the reduction come the template's parameters.
#define NPUBENCH_ROW_SUM(Name, reduction, ...)                                                                         \
  struct Name##Params {                                                                                                \
    uint32_t outter = 1, inner, n;                                                                                     \
  };                                                                                                                   \
  template <class T, __VA_ARGS__>                                                                                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const engine::Scratch& scratch,                      \
            const Name##Params& shape) {                                                                               \
    const engine::TypeSet types = engine::set_of(engine::Type::float16, engine::Type::float32);                        \
    const engine::Rows rows = {src.data, engine::type_of<T>, shape.outter, shape.n, shape.inner};                      \
    engine::reduce_rows(#Name, engine::Reduction::reduction, types, true, dst.data, rows, engine::stretch_of(scratch), \
                        false);                                                                                        \
  }                                                                                                                    \
  template <class T, __VA_ARGS__>                                                                                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Name##Params& shape) {                         \
    Name(dst, src, engine::Scratch(), shape);                                                                          \
  }
NPUBENCH_ROW_SUM(Sum, sum, int32_t = -1, bool = false, bool = false)
NPUBENCH_ROW_SUM(Mean, mean, class = T, bool = false, bool = false, int32_t = -1)
#undef NPUBENCH_ROW_SUM

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
  bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
struct CumSumInfo {
  uint32_t outter = 0, inner = 0;
};

template <class T, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src,
            const engine::Scratch& scratch, const CumSumInfo& shape) {
  const engine::Rows rows = {src.data, engine::type_of<T>, shape.outter, shape.inner, shape.inner};
  engine::sum_cumulatively(kConfig.isLastAxis, dst.data, kConfig.outputLastRow ? last_row.data : nullptr, rows,
                           engine::stretch_of(scratch));
}

template <class T, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src,
            const CumSumInfo& shape) {
  CumSum<T, kConfig>(dst, last_row, src, engine::Scratch(), shape);
}

template <class T, bool = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,
             const engine::Scratch& scratch, T epsilon, const RmsNormTiling& tiling) {
  const engine::Rows rows = {src.data, engine::type_of<T>, tiling.bLength * tiling.sLength, tiling.originalHLength,
                             tiling.hLength};
  engine::normalize_by_rms(dst.data, rows, gamma.data, epsilon, tiling.reciprocalOfHLength,
                           engine::stretch_of(scratch));
}

template <class T, bool = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, T epsilon,
             const RmsNormTiling& tiling) {
  RmsNorm(dst, src, gamma, engine::Scratch(), epsilon, tiling);
}

#define NPUBENCH_BROADCAST(Name)                                                                                \
  template <class T, int32_t kRank, int32_t kAxis, bool = false>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape,                    \
            const uint32_t* src_shape, const engine::Scratch& scratch = {}) {                                   \
    engine::broadcast(dst.data, src.data, sizeof(T), kRank, dst_shape, src_shape, engine::stretch_of(scratch)); \
  }
NPUBENCH_BROADCAST(Broadcast)
NPUBENCH_BROADCAST(BroadCast)
#undef NPUBENCH_BROADCAST

struct BroadcastTiling {
  uint32_t rank = 0;
};

template <class T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool is_padded, BroadcastTiling& tiling) {
  engine::require_range("GetBroadcastTilingInfo", "srcInnerPad", is_padded, 0, 0);
  tiling.rank = rank;
}

template <class T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, const BroadcastTiling* tiling) {
  engine::broadcast(dst.data, src.data, sizeof(T), tiling->rank, dst_shape, src_shape, {});
}

#define NPUBENCH_PROGRESSION(Name)                                                       \
  template <class T>                                                                     \
  void Name(const LocalTensor<T>& dst, const T first, const T step, int32_t count) {     \
    engine::fill_progression(#Name, engine::type_of<T>, dst.data, &first, &step, count); \
  }
NPUBENCH_PROGRESSION(Arange)
NPUBENCH_PROGRESSION(ArithProgression)
#undef NPUBENCH_PROGRESSION

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
  uint32_t stride, row, column;
};

template <uint16_t kRounds = 7, class T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& shape) {
  static_assert(kRounds == 7 || kRounds == 10, "PhiloxRandom takes 7 or 10 rounds");
  engine::fill_by_philox({dst.data, engine::type_of<T>, shape.row, shape.column, shape.stride}, kRounds, key, counter);
}

template <uint16_t kRounds = 7, class T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count) {
  PhiloxRandom<kRounds>(dst, key, counter, PhiloxRandomParams{count, 1, count});
}

}  // namespace AscendC
