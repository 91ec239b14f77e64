// The registers of Reg::, the modes of its calls, and the calls that start a vector function.
#pragma once

#include "../../calls/register_memory.h"
#include "../modes.h"

namespace npubench_cpu::ascend {

template <class... Arguments>
inline constexpr bool starts_with_threads = false;
template <class First, class... Rest>
inline constexpr bool starts_with_threads<First, Rest...> = std::is_same_v<std::decay_t<First>, dim3>;

// The mode of this type among a call's template arguments.
template <class Wanted, class... Others>
constexpr Wanted mode_among(Wanted fallback, Others... modes) {
  [[maybe_unused]] const auto look = [&](auto mode) {
    if constexpr (std::is_same_v<decltype(mode), Wanted>) fallback = mode;
  };
  (look(modes), ...);
  return fallback;
}

}  // namespace npubench_cpu::ascend

// A first argument of dim3 starts a SIMT function instead.
template <auto kFunction, class... Arguments>
std::enable_if_t<!npubench_cpu::ascend::starts_with_threads<Arguments...>> asc_vf_call(Arguments&&... arguments) {
  const npubench_cpu::ascend::FunctionScope scope;
  kFunction(static_cast<Arguments&&>(arguments)...);
}

namespace AscendC {

using ::asc_vf_call;

template <auto kFunction, class... Arguments>
std::enable_if_t<!engine::starts_with_threads<Arguments...>> VF_CALL(Arguments&&... arguments) {
  asc_vf_call<kFunction>(static_cast<Arguments&&>(arguments)...);
}

enum class SpecialPurposeReg { AR = 74 };

template <SpecialPurposeReg>
void ClearSpr() {
  engine::squeezed->stored_bytes = 0;
}

template <SpecialPurposeReg>
int64_t GetSpr() {
  return engine::squeezed->stored_bytes;
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;

struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

template <class T, const RegTrait& kTrait = RegTraitNumOne>
struct RegTensor : engine::Registers<T, kTrait.REG_NUM> {
  static_assert(kTrait.REG_NUM == 1 || sizeof(T) == 8 || std::is_same_v<T, Complex<half>>,
                "RegTraitNumTwo is only for types of 64 bits and complex32");
  static constexpr RegTrait trait = kTrait;

  RegTensor() = default;
  // A cast between registers keeps their bits.
  template <class Other, const RegTrait& kOther>
  explicit RegTensor(const RegTensor<Other, kOther>& other) {
    this->reg[0] = other.reg[0];
  }
};

using MaskReg = engine::MaskRegister;
using AddrReg = engine::Offset;
using UnalignRegForLoad = engine::UnalignedBlock;
using UnalignRegForStore = engine::UnalignedBlock;
using UnalignReg = engine::UnalignedBlock;

// In the order of the engine's Pattern.
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart { LOWEST, HIGHEST };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC
