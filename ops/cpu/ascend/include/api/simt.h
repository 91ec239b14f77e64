// SIMT: starting threads, and their barriers, warps, atomics and loads.
#pragma once

#include "copies.h"
#include "../calls/simt.h"
#include "simt_types.h"

constexpr int32_t warpSize = npubench_cpu::ascend::kWarpSize;

#define LAUNCH_BOUND(threads) __launch_bounds__(threads)

// Each thread gets its own copy of the arguments.
template <auto kFunction, class... Arguments>
void asc_vf_call(dim3 threads, Arguments&&... arguments) {
  const auto call = [&]() __attribute__((no_sanitize_thread)) { kFunction(arguments...); };
  AscendC::engine::run_threads(threads, [](const void* erased) { (*(decltype(&call))erased)(); }, &call);
}

inline void asc_syncthreads() { AscendC::engine::wait_for_all_threads(); }
inline void asc_threadfence() { AscendC::engine::fence_threads(true); }
inline void asc_threadfence_block() { AscendC::engine::fence_threads(false); }

inline int32_t laneid() { return AscendC::engine::lane_of_thread(); }
inline int32_t lanemask_eq() { return 1u << laneid(); }
inline int32_t lanemask_lt() { return (1u << laneid()) - 1; }
inline int32_t lanemask_le() { return (2u << laneid()) - 1; }
inline int32_t lanemask_gt() { return ~lanemask_le(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }

namespace npubench_cpu::ascend {

template <size_t kBytes>
using Unsigned = std::conditional_t<kBytes == 2, uint16_t, std::conditional_t<kBytes == 4, uint32_t, uint64_t>>;

// A bool or a narrow integer takes part as an int.
template <class T>
using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, int32_t, T>;

template <class T>
__attribute__((no_sanitize_thread)) T exchanged(Meeting meeting, T value, uint32_t operand = 0, int32_t width = 32) {
  using Bits = Unsigned<sizeof(T)>;
  return bits_as<T>(Bits(meet_lanes(meeting, bits_as<Bits>(value), type_of<T>, operand, width)));
}

template <class T>
inline constexpr Type scalar_type_of = type_of<T>;
template <class T>
inline constexpr Type scalar_type_of<FloatPair<T>> = type_of<T>;

template <class T>
__attribute__((no_sanitize_thread)) T updated(const char* name, AtomicOperation operation, const void* code, T* address,
                                              T value, T expected = T()) {
  using Bits = Unsigned<sizeof(T)>;
  const AtomicCall call = {name, operation, scalar_type_of<T>, sizeof(T), code};
  return bits_as<T>(Bits(update_atomically(call, address, bits_as<Bits>(value), bits_as<Bits>(expected))));
}

}  // namespace npubench_cpu::ascend

inline uint32_t asc_ballot(int32_t predicate) {
  return AscendC::engine::meet_lanes(AscendC::engine::Meeting::ballot, predicate != 0);
}
inline uint32_t asc_activemask() { return asc_ballot(1); }
inline int32_t asc_any(int32_t predicate) { return asc_ballot(predicate) != 0; }
inline int32_t asc_all(int32_t predicate) { return asc_ballot(!predicate) == 0; }

// Each call has a name in the C form, and one in the C++ form.
#define NPUBENCH_BOTH_FORMS(DEFINE, name, Name, kind) \
  DEFINE(name, kind)                                  \
  namespace AscendC::Simt {                           \
  DEFINE(Name, kind)                                  \
  }

#define NPUBENCH_SHUFFLE(name, meeting)                                     \
  template <class T>                                                        \
  auto name(T value, uint32_t operand, int32_t width = warpSize) {          \
    using namespace npubench_cpu::ascend;                                   \
    return exchanged<Promoted<T>>(Meeting::meeting, value, operand, width); \
  }
NPUBENCH_BOTH_FORMS(NPUBENCH_SHUFFLE, asc_shfl, WarpShflSync, from_lane)
NPUBENCH_BOTH_FORMS(NPUBENCH_SHUFFLE, asc_shfl_up, WarpShflUpSync, from_below)
NPUBENCH_BOTH_FORMS(NPUBENCH_SHUFFLE, asc_shfl_down, WarpShflDownSync, from_above)
NPUBENCH_BOTH_FORMS(NPUBENCH_SHUFFLE, asc_shfl_xor, WarpShflXorSync, from_partner)
#undef NPUBENCH_SHUFFLE

#define NPUBENCH_REDUCTION(name, meeting)                                                                     \
  template <class T>                                                                                          \
  auto name(T value) {                                                                                        \
    using namespace npubench_cpu::ascend;                                                                     \
    static_assert(has(set_of(Type::int32, Type::uint32, Type::float32, Type::float16), type_of<Promoted<T>>), \
                  #name " takes int32_t, uint32_t, float or half");                                           \
    return exchanged<Promoted<T>>(Meeting::meeting, value);                                                   \
  }
NPUBENCH_BOTH_FORMS(NPUBENCH_REDUCTION, asc_reduce_add, WarpReduceAddSync, sum)
NPUBENCH_BOTH_FORMS(NPUBENCH_REDUCTION, asc_reduce_max, WarpReduceMaxSync, max)
NPUBENCH_BOTH_FORMS(NPUBENCH_REDUCTION, asc_reduce_min, WarpReduceMinSync, min)
#undef NPUBENCH_REDUCTION

#define NPUBENCH_ATOMIC(name, operation)                                                            \
  template <class T>                                                                                \
  T name(T* address, std::common_type_t<T> value) {                                                 \
    using namespace npubench_cpu::ascend;                                                           \
    return updated(#name, AtomicOperation::operation, __builtin_return_address(0), address, value); \
  }
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_add, AtomicAdd, add)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_sub, AtomicSub, sub)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_max, AtomicMax, max)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_min, AtomicMin, min)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_and, AtomicAnd, bit_and)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_or, AtomicOr, bit_or)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_xor, AtomicXor, bit_xor)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_inc, AtomicInc, inc)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_dec, AtomicDec, dec)
NPUBENCH_BOTH_FORMS(NPUBENCH_ATOMIC, asc_atomic_exch, AtomicExch, exchange)
#undef NPUBENCH_ATOMIC

#define NPUBENCH_SWAP(name, operation)                                                                           \
  template <class T, class Value = std::common_type_t<T>>                                                        \
  T name(T* address, std::common_type_t<T> expected, Value value) {                                              \
    using namespace npubench_cpu::ascend;                                                                        \
    return updated<T>(#name, AtomicOperation::operation, __builtin_return_address(0), address, value, expected); \
  }
NPUBENCH_BOTH_FORMS(NPUBENCH_SWAP, asc_atomic_cas, AtomicCas, swap_if_equal)
#undef NPUBENCH_SWAP
#undef NPUBENCH_BOTH_FORMS

// Hints for the caches, which change no value. Inlined, an access has the caller's line.
template <class T>
__attribute__((always_inline)) inline T asc_ldca(const T* address) {
  return *address;
}
template <class T>
__attribute__((always_inline)) inline T asc_ldcg(const T* address) {
  return *address;
}
template <class T>
__attribute__((always_inline)) inline void asc_stcg(T* address, std::common_type_t<T> value) {
  *address = value;
}
template <class T>
__attribute__((always_inline)) inline void asc_stwt(T* address, std::common_type_t<T> value) {
  *address = value;
}

inline unsigned __isUbuf(const void* pointer) { return AscendC::engine::is_local(pointer); }

namespace AscendC {

using ::asc_vf_call;

namespace Simt {

using Dim3 = dim3;

template <auto kFunction, class... Arguments>
void VF_CALL(Dim3 threads, Arguments&&... arguments) {
  ::asc_vf_call<kFunction>(threads, arguments...);
}

template <int32_t kAxis = 0>
uint32_t GetThreadIdx() {
  return kAxis == 0 ? threadIdx.x : kAxis == 1 ? threadIdx.y : threadIdx.z;
}

template <int32_t kAxis = 0>
uint32_t GetThreadNum() {
  return kAxis == 0 ? blockDim.x : kAxis == 1 ? blockDim.y : blockDim.z;
}

inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }
inline int32_t GetWarpSize() { return warpSize; }
inline void ThreadBarrier() { asc_syncthreads(); }
inline void ThreadFence() { asc_threadfence(); }
inline uint32_t WarpActiveMask() { return asc_activemask(); }
inline uint32_t WarpBallotSync(int32_t predicate) { return asc_ballot(predicate); }
inline int32_t WarpAnySync(int32_t predicate) { return asc_any(predicate); }
inline int32_t WarpAllSync(int32_t predicate) { return asc_all(predicate); }

}  // namespace Simt
}  // namespace AscendC

namespace cce {
using ::dim3;
}
