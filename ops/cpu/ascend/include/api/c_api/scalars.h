// The C API's calls on single numbers. Its atomics are those of SIMT.
#pragma once

#include "../debugging.h"
#include "../scalars.h"

namespace npubench_cpu::ascend::c_api {

constexpr int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
constexpr int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
constexpr int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
constexpr int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
constexpr int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
constexpr int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
constexpr uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return bits | 1ull << (index & 63); }
constexpr uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return bits & ~asc_set_nthbit(0, index); }

#define NPUBENCH_TO_INTEGER(name, mode) \
  inline int32_t name(float value) { return AscendC::Cast<float, int32_t, AscendC::RoundMode::mode>(value); }
NPUBENCH_TO_INTEGER(asc_float2int32_rn, CAST_RINT)
NPUBENCH_TO_INTEGER(asc_float2int32_rna, CAST_ROUND)
NPUBENCH_TO_INTEGER(asc_float2int32_rd, CAST_FLOOR)
NPUBENCH_TO_INTEGER(asc_float2int32_ru, CAST_CEIL)
#undef NPUBENCH_TO_INTEGER

template <class T>
void asc_store_dev(T* address, std::common_type_t<T> value) {
  AscendC::WriteGmByPassDCache(address, value);
}

inline int64_t asc_get_system_cycle() { return AscendC::GetSystemCycle(); }

}  // namespace npubench_cpu::ascend::c_api
