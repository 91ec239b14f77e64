// The C API's loads and stores between UB and registers. The rewriter turns asc_update_addr_reg into offset_in_loops.
#pragma once

#include "arithmetic.h"

namespace npubench_cpu::ascend {

// An offset: a number or an address register. A number counts elements, but for a mask it counts bytes.
struct Displacement {
  int64_t elements = 0;
  bool is_number = true;

  Displacement() = default;
  NPUBENCH_WRAPPER Displacement(int32_t number) : elements(number) {}
  NPUBENCH_WRAPPER Displacement(Offset offset) : elements(offset.elements), is_number(false) {}

  template <class T>
  NPUBENCH_WRAPPER char* of_mask(const T* base) const {
    return (char*)base + elements * int64_t(is_number ? 1 : sizeof(T));
  }
};

// Returns the pointer as it was.
template <class T>
NPUBENCH_WRAPPER T* step_past(T*& pointer, int64_t bytes) {
  T* const before = pointer;
  pointer = (T*)((const char*)before + bytes);
  return before;
}

}  // namespace npubench_cpu::ascend

namespace npubench_cpu::ascend::c_api {

using addr_reg = Offset;
using iter_reg = Offset;
using vector_load_unalign = UnalignedBlock;
using vector_store_unalign = UnalignedBlock;

#define NPUBENCH_TRANSFER(name, parameters, body) \
  template <class T, class Element>               \
  NPUBENCH_WRAPPER void name parameters {         \
    const char* const call = #name;               \
    body;                                         \
  }
#define NPUBENCH_STEPPED(pointer) step_past(pointer, step* int64_t(sizeof(Element)))

#define NPUBENCH_LOAD(name, stepping_name, spread)                                                \
  NPUBENCH_TRANSFER(name, (VectorOf<T> & dst, Element * src, Displacement offset = {}),           \
                    load_register(call, {Spread::spread, sizeof(T)}, dst, src + offset.elements)) \
  NPUBENCH_TRANSFER(stepping_name, (VectorOf<T> & dst, Element * &src, int32_t step),             \
                    load_register(call, {Spread::spread, sizeof(T)}, dst, NPUBENCH_STEPPED(src)))
NPUBENCH_LOAD(asc_loadalign, asc_loadalign_postupdate, plain)
NPUBENCH_LOAD(asc_loadalign_brc_elem, asc_loadalign_brc_elem_postupdate, first)
NPUBENCH_LOAD(asc_loadalign_brc_datablock, asc_loadalign_brc_datablock_postupdate, block)
NPUBENCH_LOAD(asc_loadalign_brc_elem2datablock, asc_loadalign_brc_elem2datablock_postupdate, element_per_block)
NPUBENCH_LOAD(asc_loadalign_upsample, asc_loadalign_upsample_postupdate, upsample)
NPUBENCH_LOAD(asc_loadalign_downsample, asc_loadalign_downsample_postupdate, downsample)
NPUBENCH_LOAD(asc_loadalign_unpack, asc_loadalign_unpack_postupdate, half_lanes)
NPUBENCH_LOAD(asc_loadalign_unpack4, asc_loadalign_unpack4_postupdate, quarter_lanes)
// The older names.
NPUBENCH_LOAD(asc_loadalign_brc, asc_loadalign_brc_postupdate, first)
NPUBENCH_LOAD(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, block)
NPUBENCH_LOAD(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, element_per_block)
NPUBENCH_LOAD(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, quarter_lanes)
#undef NPUBENCH_LOAD

#define NPUBENCH_STORE(name, stepping_name, spread, bytes)                                                           \
  NPUBENCH_TRANSFER(name, (Element * dst, const VectorOf<T>& src, const MaskRegister& mask),                         \
                    store_register(call, {Spread::spread, bytes}, dst, src, &mask))                                  \
  NPUBENCH_TRANSFER(name, (Element * dst, const VectorOf<T>& src, Displacement offset, const MaskRegister& mask),    \
                    store_register(call, {Spread::spread, bytes}, dst + offset.elements, src, &mask))                \
  NPUBENCH_TRANSFER(stepping_name, (Element * &dst, const VectorOf<T>& src, int32_t step, const MaskRegister& mask), \
                    store_register(call, {Spread::spread, bytes}, NPUBENCH_STEPPED(dst), src, &mask))
NPUBENCH_STORE(asc_storealign, asc_storealign_postupdate, plain, sizeof(T))
NPUBENCH_STORE(asc_storealign_pack, asc_storealign_pack_postupdate, half_lanes, (sizeof(T) + 1) / 2)
NPUBENCH_STORE(asc_storealign_pack_quarter, asc_storealign_pack_quarter_postupdate, quarter_lanes, 1)
NPUBENCH_STORE(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, quarter_lanes, 1)
#undef NPUBENCH_STORE

NPUBENCH_TRANSFER(asc_storealign_1st, (Element * dst, const VectorOf<T>& src, Displacement offset = {}),
                  store_register(call, {Spread::first, sizeof(T)}, dst + offset.elements, src, nullptr))
NPUBENCH_TRANSFER(asc_storealign_1st_postupdate, (Element * &dst, const VectorOf<T>& src, int32_t step),
                  store_register(call, {Spread::first, sizeof(T)}, NPUBENCH_STEPPED(dst), src, nullptr))

NPUBENCH_TRANSFER(asc_loadalign_deintlv, (VectorOf<T> & even, VectorOf<T>& odd, Element* src, Displacement offset = {}),
                  load_register(call, {Spread::interleaved, sizeof(T)}, even, src + offset.elements, odd.reg))
NPUBENCH_TRANSFER(asc_loadalign_deintlv_postupdate, (VectorOf<T> & even, VectorOf<T>& odd, Element*& src, int32_t step),
                  load_register(call, {Spread::interleaved, sizeof(T)}, even, NPUBENCH_STEPPED(src), odd.reg))
NPUBENCH_TRANSFER(asc_storealign_intlv,
                  (Element * dst, const VectorOf<T>& even, const VectorOf<T>& odd, Displacement offset = {}),
                  store_register(call, {Spread::interleaved, sizeof(T)}, dst + offset.elements, even, nullptr, odd.reg))

NPUBENCH_TRANSFER(asc_loadalign,
                  (VectorOf<T> & dst, Element* src, int64_t block_stride, int64_t stride, const MaskRegister& mask),
                  load_blocks(call, dst, (const char*)src + repeat_bytes(call, stride), block_stride, mask))
NPUBENCH_TRANSFER(asc_loadalign_postupdate,
                  (VectorOf<T> & dst, Element*& src, int64_t block_stride, int64_t stride, const MaskRegister& mask),
                  load_blocks(call, dst, step_past(src, repeat_bytes(call, stride)), block_stride, mask))
NPUBENCH_TRANSFER(asc_storealign,
                  (Element * dst, const VectorOf<T>& src, int64_t block_stride, int64_t stride,
                   const MaskRegister& mask),
                  store_blocks(call, (char*)dst + repeat_bytes(call, stride), src, block_stride, mask))
NPUBENCH_TRANSFER(asc_storealign_postupdate,
                  (Element * &dst, const VectorOf<T>& src, int64_t block_stride, int64_t stride,
                   const MaskRegister& mask),
                  store_blocks(call, step_past(dst, repeat_bytes(call, stride)), src, block_stride, mask))

#define NPUBENCH_LOAD_MASK(name, spread)                                                   \
  NPUBENCH_ON_LANES(name, (MaskRegister & dst, T * src, Displacement offset = {}),         \
                    load_mask(call, Spread::spread, dst, offset.of_mask(src)))             \
  NPUBENCH_ON_LANES(name##_postupdate, (MaskRegister & dst, T * &src, int32_t step_bytes), \
                    load_mask(call, Spread::spread, dst, step_past(src, step_bytes)))
NPUBENCH_LOAD_MASK(asc_loadalign, plain)
NPUBENCH_LOAD_MASK(asc_loadalign_upsample, upsample)
NPUBENCH_LOAD_MASK(asc_loadalign_downsample, downsample)
#undef NPUBENCH_LOAD_MASK

#define NPUBENCH_STORE_MASK(name, spread)                                                       \
  NPUBENCH_ON_LANES(name, (T * dst, const MaskRegister& src, Displacement offset = {}),         \
                    store_mask(call, Spread::spread, offset.of_mask(dst), src))                 \
  NPUBENCH_ON_LANES(name##_postupdate, (T * &dst, const MaskRegister& src, int32_t step_bytes), \
                    store_mask(call, Spread::spread, step_past(dst, step_bytes), src))
NPUBENCH_STORE_MASK(asc_storealign, plain)
NPUBENCH_STORE_MASK(asc_storealign_pack, half_lanes)
#undef NPUBENCH_STORE_MASK

NPUBENCH_TRANSFER(asc_load, (VectorOf<T> & dst, Element* src), load_unaligned(call, dst, nullptr, src))
NPUBENCH_ON_LANES(asc_loadunalign_pre, (UnalignedBlock & block, T* src, Offset offset = {}),
                  prepare_unaligned_load(call, block, src + offset.elements))
NPUBENCH_TRANSFER(asc_loadunalign, (VectorOf<T> & dst, UnalignedBlock& block, Element* src),
                  load_unaligned(call, dst, &block, src))
NPUBENCH_TRANSFER(asc_loadunalign_postupdate, (VectorOf<T> & dst, UnalignedBlock& block, Element*& src, uint32_t step),
                  load_unaligned(call, dst, &block, NPUBENCH_STEPPED(src), step * sizeof(T)))

template <class T, class Element>
NPUBENCH_WRAPPER void asc_loadunalign_postupdate(VectorOf<T>& dst, UnalignedBlock& block, Element* src, Offset offset,
                                                 uint32_t more) {
  if (more) lacks("asc_loadunalign_postupdate with an inc other than 0");
  load_unaligned("asc_loadunalign_postupdate", dst, &block, src + offset.elements, offset.step * sizeof(T));
}

NPUBENCH_TRANSFER(asc_store, (Element * dst, const VectorOf<T>& src, uint32_t count = kRegisterBytes / sizeof(T)),
                  store_unaligned(call, dst, src, nullptr, count))
NPUBENCH_TRANSFER(asc_storeunalign, (Element * dst, UnalignedBlock& block, const VectorOf<T>& src, uint32_t count),
                  store_unaligned(call, dst, src, &block, count))
NPUBENCH_TRANSFER(asc_storeunalign_postupdate,
                  (Element * &dst, UnalignedBlock& block, const VectorOf<T>& src, uint32_t step),
                  store_unaligned(call, NPUBENCH_STEPPED(dst), src, &block, step))
NPUBENCH_TRANSFER(asc_storeunalign_postupdate,
                  (Element * dst, UnalignedBlock& block, const VectorOf<T>& src, Offset offset),
                  store_unaligned(call, dst + offset.elements, src, &block, offset.step))
NPUBENCH_TRANSFER(asc_storeunalign_postupdate, (Element * dst, UnalignedBlock& block, const VectorOf<T>& src),
                  store_squeezed(call, dst, src, block, true))
NPUBENCH_ON_LANES(asc_storeunalign_postupdate, (T * &dst, UnalignedBlock& block, const MaskRegister& src),
                  step_past(dst, store_mask_unaligned(call, dst, sizeof(T), src, block)))
NPUBENCH_ON_LANES(asc_storeunalign_post, (T*, UnalignedBlock& block, Offset = {}),
                  finish_unaligned_store(call, block, nullptr))
NPUBENCH_ON_LANES(asc_storeunalign_post, (T * dst, UnalignedBlock& block, int32_t offset),
                  finish_unaligned_store(call, block, dst + offset))
NPUBENCH_ON_LANES(asc_storeunalign_post_postupdate, (T * &dst, UnalignedBlock& block, int32_t step),
                  finish_unaligned_store(call, block, step_past(dst, step* int64_t(sizeof(T)))))

NPUBENCH_TRANSFER(asc_gather, (VectorOf<T> & dst, Element* base, Vector indices, const MaskRegister& mask),
                  gather_elements(call, dst, base, sizeof(Element), indices, mask))
NPUBENCH_TRANSFER(asc_gather_datablock, (VectorOf<T> & dst, Element* base, Vector offsets, const MaskRegister& mask),
                  gather_blocks(call, dst, base, offsets, &mask))
NPUBENCH_TRANSFER(asc_gather_datablock, (VectorOf<T> & dst, Element* base, Vector offsets),
                  gather_blocks(call, dst, base, offsets, nullptr))
NPUBENCH_TRANSFER(asc_scatter, (Element * base, const VectorOf<T>& src, Vector indices, const MaskRegister& mask),
                  scatter_elements(call, base, src, indices, mask))

#undef NPUBENCH_TRANSFER
#undef NPUBENCH_STEPPED

// Each value holds the Traffic before the barrier, and then that after it.
enum MEM_TYPE {
  VST_VST = kVectorStores << 4 | kVectorStores,
  VST_VLD = kVectorStores << 4 | kVectorLoads,
  VLD_VST = kVectorLoads << 4 | kVectorStores,
  VV_ALL = VST_VLD | VLD_VST,
  VST_ST = kVectorStores << 4 | kScalarStores,
  VST_LD = kVectorStores << 4 | kScalarLoads,
  VLD_ST = kVectorLoads << 4 | kScalarStores,
  VS_ALL = VST_LD | VLD_ST,
  ST_VST = kScalarStores << 4 | kVectorStores,
  ST_VLD = kScalarStores << 4 | kVectorLoads,
  LD_VST = kScalarLoads << 4 | kVectorStores,
  SV_ALL = ST_VLD | LD_VST,
  ST_ST = kScalarStores << 4 | kScalarStores,
  ST_LD = kScalarStores << 4 | kScalarLoads,
  LD_ST = kScalarLoads << 4 | kScalarStores,
  SS_ALL = ST_LD | LD_ST
};

inline void asc_mem_bar(MEM_TYPE sides) { memory_barrier("asc_mem_bar", sides >> 4, sides & 0xf); }

}  // namespace npubench_cpu::ascend::c_api
