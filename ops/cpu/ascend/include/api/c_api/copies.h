// The C API's copies between global memory and UB.
#pragma once

#include "../../calls/pointer_copies.h"
#include "../copies.h"
#include "system.h"

namespace npubench_cpu::ascend::c_api {

// Hints for L2, which change no value.
enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_KEEP = 4,
  NOTALLOC_CLEAN,
  NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_CLEAN = 4
};

#define NPUBENCH_COPY_OF_BLOCKS(name)                                                                        \
  inline void name(void* dst, const void* src, int64_t bytes) { copy_whole_blocks(#name, dst, src, bytes); } \
  inline void name##_sync(void* dst, const void* src, int64_t bytes) { name(dst, src, bytes), asc_sync(); }
NPUBENCH_COPY_OF_BLOCKS(asc_copy_gm2ub)
NPUBENCH_COPY_OF_BLOCKS(asc_copy_ub2gm)
NPUBENCH_COPY_OF_BLOCKS(asc_copy_ub2ub)
NPUBENCH_COPY_OF_BLOCKS(asc_copy_ub2l1)
#undef NPUBENCH_COPY_OF_BLOCKS

#define NPUBENCH_COPY_WITH_GAPS(name)                                                                            \
  inline void name(void* dst, const void* src, int64_t rows, int64_t blocks, int64_t src_gap, int64_t dst_gap) { \
    copy_with_gaps(#name, dst, src, rows, blocks, dst_gap, src_gap);                                             \
  }
NPUBENCH_COPY_WITH_GAPS(asc_copy_ub2ub)
NPUBENCH_COPY_WITH_GAPS(asc_copy_ub2l1)
#if __NPU_ARCH__ == 2201
NPUBENCH_COPY_WITH_GAPS(asc_copy_gm2ub)
NPUBENCH_COPY_WITH_GAPS(asc_copy_ub2gm)
#else
inline void asc_copy_gm2ub(void* dst, const void* src, int64_t rows, int64_t bytes, int64_t src_pitch,
                           int64_t dst_pitch) {
  copy_with_pitches({"asc_copy_gm2ub", {Type::uint8, (char*)dst, (const char*)src}, rows, bytes, dst_pitch, src_pitch},
                    UINT16_MAX);
}

inline void asc_copy_ub2gm(void* dst, const void* src, int64_t rows, int64_t bytes, int64_t dst_pitch,
                           int64_t src_pitch) {
  copy_with_pitches({"asc_copy_ub2gm", {Type::uint8, (char*)dst, (const char*)src}, rows, bytes, dst_pitch, src_pitch},
                    UINT16_MAX);
}
#endif
#undef NPUBENCH_COPY_WITH_GAPS

template <class T, class Hint>
void asc_copy_gm2ub_align(T* dst, const T* src, int64_t rows, int64_t bytes, int64_t left, int64_t right,
                          bool pads_with_value, Hint hint, int64_t src_pitch, int64_t dst_pitch) {
  Padding padding{left * int64_t(sizeof(T)), right * int64_t(sizeof(T))};
  padding.repeats_first = !pads_with_value;
  if (int(hint) >= int(asc_load_l2_cache_mode::NOTALLOC_KEEP)) bypass_l2(src);
  copy_with_pitches(
      {"asc_copy_gm2ub_align", {type_of<T>, (char*)dst, (const char*)src}, rows, bytes, dst_pitch, src_pitch, padding});
}

template <class T, class Hint>
void asc_copy_ub2gm_align(T* dst, const T* src, int64_t rows, int64_t bytes, Hint hint, int64_t dst_pitch,
                          int64_t src_pitch) {
  if (int(hint) >= int(asc_store_l2_cache_mode::NOTALLOC_CLEAN)) bypass_l2(dst);
  copy_with_pitches(
      {"asc_copy_ub2gm_align", {type_of<T>, (char*)dst, (const char*)src}, rows, bytes, dst_pitch, src_pitch});
}

#define NPUBENCH_COPY_OF_BYTES(name)                                                        \
  template <class T>                                                                        \
  void name(T* dst, const T* src, int64_t bytes) {                                          \
    copy_with_pitches({#name, {type_of<T>, (char*)dst, (const char*)src}, 1, bytes, 0, 0}); \
  }                                                                                         \
  template <class T>                                                                        \
  void name##_sync(T* dst, const T* src, int64_t bytes) {                                   \
    name(dst, src, bytes), asc_sync();                                                      \
  }
NPUBENCH_COPY_OF_BYTES(asc_copy_gm2ub_align)
NPUBENCH_COPY_OF_BYTES(asc_copy_ub2gm_align)
#undef NPUBENCH_COPY_OF_BYTES

template <class T>
void asc_set_copy_pad_val(T value) {
  set_pad_value(bits_of_value(value));
}

#define NPUBENCH_LOOPS(way, is_inward)                                                                                 \
  inline void asc_set_##way##_loop_size(int64_t inner, int64_t outer) { set_loop_sizes(is_inward, inner, outer); }     \
  inline void asc_set_##way##_loop1_stride(int64_t src, int64_t dst) { set_loop_strides(is_inward, false, src, dst); } \
  inline void asc_set_##way##_loop2_stride(int64_t src, int64_t dst) { set_loop_strides(is_inward, true, src, dst); }
NPUBENCH_LOOPS(gm2ub, true)
NPUBENCH_LOOPS(ub2gm, false)
#undef NPUBENCH_LOOPS

#define NPUBENCH_DIMENSION(axis)                                           \
  inline void asc_set_ndim_loop##axis##_stride(int64_t dst, int64_t src) { \
    dma_shape->dimensions[axis].to_stride = dst;                           \
    dma_shape->dimensions[axis].from_stride = src;                         \
  }
NPUBENCH_DIMENSION(0)
NPUBENCH_DIMENSION(1)
NPUBENCH_DIMENSION(2)
NPUBENCH_DIMENSION(3)
NPUBENCH_DIMENSION(4)
#undef NPUBENCH_DIMENSION

union asc_ndim_pad_count_config {
  uint64_t config = 0;
  struct {
    uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
    uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};

inline void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& counts) {
  for (int axis = 1; axis < DmaShape::kRank; ++axis) {
    dma_shape->dimensions[axis].left = uint8_t(counts.config >> (16 * axis - 16));
    dma_shape->dimensions[axis].right = uint8_t(counts.config >> (16 * axis - 8));
  }
}

template <class T>
void asc_set_ndim_pad_value(T value) {
  dma_shape->padding_value = bits_of_value(value);
}

template <class T, class Hint>
void asc_ndim_copy_gm2ub(T* dst, const T* src, int64_t size0, int64_t size1, int64_t size2, int64_t size3,
                         int64_t size4, uint8_t left, uint8_t right, bool pads_with_value, Hint) {
  DmaShape shape = *dma_shape;
  const int64_t sizes[] = {size0, size1, size2, size3, size4};
  for (int axis = 0; axis < shape.kRank; ++axis) shape.dimensions[axis].size = sizes[axis];
  shape.dimensions[0].left = left;
  shape.dimensions[0].right = right;
  copy_dimensions({type_of<T>, (char*)dst, (const char*)src}, shape.dimensions, shape.kRank,
                  pads_with_value ? &shape.padding_value : nullptr);
}

#define NPUBENCH_ATOMIC(action, suffix, type)                                               \
  inline void asc_set_atomic_##action##_##suffix() {                                        \
    set_dma_atomic("asc_set_atomic_" #action "_" #suffix, Instruction::action, Type::type); \
  }
#define NPUBENCH_ATOMICS(suffix, type) \
  NPUBENCH_ATOMIC(add, suffix, type) NPUBENCH_ATOMIC(max, suffix, type) NPUBENCH_ATOMIC(min, suffix, type)
NPUBENCH_ATOMICS(int8, int8)
NPUBENCH_ATOMICS(int16, int16)
NPUBENCH_ATOMICS(int, int32)
NPUBENCH_ATOMICS(float16, float16)
NPUBENCH_ATOMICS(bfloat, bfloat16)
NPUBENCH_ATOMICS(float, float32)
#undef NPUBENCH_ATOMICS
#undef NPUBENCH_ATOMIC

inline void asc_set_atomic_none() { AscendC::DisableDmaAtomic(); }

}  // namespace npubench_cpu::ascend::c_api
