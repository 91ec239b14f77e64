// Names that the calls of Reg:: had before, and that kernels still use.
#pragma once

#include "arithmetic.h"
#include "masks.h"
#include "memory.h"
#include "moves.h"

namespace AscendC::Reg {

// The old name takes whatever the call takes. The template's own parameters come last.
#define NPUBENCH_OLD_NAME(Old, call, ...)                                                   \
  template <__VA_ARGS__, class... Arguments>                                                \
  NPUBENCH_WRAPPER auto Old(Arguments&&... arguments)                                       \
      -> decltype(NPUBENCH_WITHOUT_BRACKETS call(static_cast<Arguments&&>(arguments)...)) { \
    NPUBENCH_WITHOUT_BRACKETS call(static_cast<Arguments&&>(arguments)...);                 \
  }
#define NPUBENCH_WITHOUT_BRACKETS(...) __VA_ARGS__
#define NPUBENCH_RENAMED(Old, New) NPUBENCH_OLD_NAME(Old, (New<T, kModes...>), class T = DefaultType, auto... kModes)
#define NPUBENCH_RENAMED_PLAIN(Old, New) NPUBENCH_OLD_NAME(Old, (New), class = void)
#define NPUBENCH_RENAMED_WITH_TYPES(Old, New) NPUBENCH_OLD_NAME(Old, (New<Types...>), class... Types)
#define NPUBENCH_REDUCTION(Old, kind)                                                                             \
  NPUBENCH_OLD_NAME(Old, (Reduce<ReduceType::kind>), class... Types)                                              \
  NPUBENCH_OLD_NAME(Old, (Reduce<ReduceType::kind, T, T, kMode>), class T, MaskMergeMode kMode)                   \
  NPUBENCH_OLD_NAME(Old, (Reduce<ReduceType::kind, T, U, kMode>), class T, class U, MaskMergeMode kMode)          \
  NPUBENCH_OLD_NAME(Old##WithDataBlock, (ReduceDataBlock<ReduceType::kind, T, kModes...>), class T = DefaultType, \
                    auto... kModes)

NPUBENCH_RENAMED(DataCopy, LoadAlign)
NPUBENCH_RENAMED(DataCopy, StoreAlign)
NPUBENCH_RENAMED(DataCopyUnAlignPre, LoadUnAlignPre)
NPUBENCH_RENAMED(DataCopyUnAlign, LoadUnAlign)
NPUBENCH_RENAMED(DataCopyUnAlign, StoreUnAlign)
NPUBENCH_RENAMED(DataCopyUnAlignPost, StoreUnAlignPost)
NPUBENCH_RENAMED_WITH_TYPES(DataCopyGather, Gather)
NPUBENCH_RENAMED_WITH_TYPES(DataCopyGatherB, GatherB)
NPUBENCH_RENAMED_WITH_TYPES(DataCopyScatter, Scatter)
NPUBENCH_RENAMED(Copy, Move)
NPUBENCH_RENAMED(CompareScalar, Compares)
NPUBENCH_RENAMED(GatherMask, Squeeze)
NPUBENCH_RENAMED(PrefixSum, Unsqueeze)
NPUBENCH_RENAMED(Mula, MulAddDst)
NPUBENCH_RENAMED(FusedMulDstAdd, MulDstAdd)
NPUBENCH_RENAMED(FusedAbsSub, AbsSub)
NPUBENCH_OLD_NAME(FusedExpSub, (ExpSub<T, U, kModes...>), class T = DefaultType, class U = DefaultType, auto... kModes)
NPUBENCH_REDUCTION(ReduceSum, SUM)
NPUBENCH_REDUCTION(ReduceMax, MAX)
NPUBENCH_REDUCTION(ReduceMin, MIN)
NPUBENCH_RENAMED_PLAIN(MaskAnd, And)
NPUBENCH_RENAMED_PLAIN(MaskOr, Or)
NPUBENCH_RENAMED_PLAIN(MaskXor, Xor)
NPUBENCH_RENAMED_PLAIN(MaskNot, Not)
NPUBENCH_RENAMED_PLAIN(MaskSel, Select)
NPUBENCH_RENAMED_PLAIN(MaskMov, Move)
NPUBENCH_RENAMED(MaskInterleave, Interleave)
NPUBENCH_RENAMED(MaskDeInterleave, DeInterleave)
NPUBENCH_OLD_NAME(MaskPack, (Pack<kHalf>), HighLowPart kHalf = HighLowPart::LOWEST)
NPUBENCH_OLD_NAME(MaskUnPack, (UnPack<kHalf>), HighLowPart kHalf = HighLowPart::LOWEST)

#undef NPUBENCH_OLD_NAME
#undef NPUBENCH_WITHOUT_BRACKETS
#undef NPUBENCH_RENAMED
#undef NPUBENCH_RENAMED_PLAIN
#undef NPUBENCH_RENAMED_WITH_TYPES
#undef NPUBENCH_REDUCTION

}  // namespace AscendC::Reg

namespace AscendC {
// The reference does not list these traits, but a sample casts with them.
inline constexpr Reg::CastTrait layoutZMrgZ{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING};
inline constexpr Reg::CastTrait LayoutZMrgZRndRSatNS{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT,
                                                     Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
}  // namespace AscendC
