// The loads and stores of Reg::. A call's modes are told apart by their types, so one form serves all their orders.
#pragma once

#include "types.h"

namespace npubench_cpu::ascend {

// The value of a distribution holds its spread, and the bits of an element in memory. 0 means the register's own.
#define NPUBENCH_DIST(spread, bits) (int(engine::Spread::spread) << 8 | bits)

template <class Dist>
constexpr Distribution distribution_of(Dist dist, size_t own_bytes) {
  return {Spread(int(dist) >> 8), uint8_t(int(dist) & 0xff ? (int(dist) & 0xff) / 8 : own_bytes)};
}

}  // namespace npubench_cpu::ascend

namespace AscendC::Reg {

enum class LoadDist {
  DIST_NORM = NPUBENCH_DIST(plain, 0),
  DIST_BRC_B8 = NPUBENCH_DIST(first, 8),
  DIST_BRC_B16 = NPUBENCH_DIST(first, 16),
  DIST_BRC_B32 = NPUBENCH_DIST(first, 32),
  DIST_US_B8 = NPUBENCH_DIST(upsample, 8),
  DIST_US_B16 = NPUBENCH_DIST(upsample, 16),
  DIST_DS_B8 = NPUBENCH_DIST(downsample, 8),
  DIST_DS_B16 = NPUBENCH_DIST(downsample, 16),
  DIST_UNPACK_B8 = NPUBENCH_DIST(half_lanes, 8),
  DIST_UNPACK_B16 = NPUBENCH_DIST(half_lanes, 16),
  DIST_UNPACK_B32 = NPUBENCH_DIST(half_lanes, 32),
  DIST_UNPACK4_B8 = NPUBENCH_DIST(quarter_lanes, 8),
  DIST_BLK = NPUBENCH_DIST(block, 0),
  DIST_E2B_B16 = NPUBENCH_DIST(element_per_block, 16),
  DIST_E2B_B32 = NPUBENCH_DIST(element_per_block, 32),
  DIST_DINTLV_B8 = NPUBENCH_DIST(interleaved, 8),
  DIST_DINTLV_B16 = NPUBENCH_DIST(interleaved, 16),
  DIST_DINTLV_B32 = NPUBENCH_DIST(interleaved, 32)
};

enum class StoreDist {
  DIST_NORM = NPUBENCH_DIST(plain, 0),
  DIST_NORM_B8 = NPUBENCH_DIST(plain, 8),
  DIST_NORM_B16 = NPUBENCH_DIST(plain, 16),
  DIST_NORM_B32 = NPUBENCH_DIST(plain, 32),
  DIST_FIRST_ELEMENT_B8 = NPUBENCH_DIST(first, 8),
  DIST_FIRST_ELEMENT_B16 = NPUBENCH_DIST(first, 16),
  DIST_FIRST_ELEMENT_B32 = NPUBENCH_DIST(first, 32),
  DIST_PACK_B16 = NPUBENCH_DIST(half_lanes, 8),
  DIST_PACK_B32 = NPUBENCH_DIST(half_lanes, 16),
  DIST_PACK_B64 = NPUBENCH_DIST(half_lanes, 32),
  DIST_PACK4_B32 = NPUBENCH_DIST(quarter_lanes, 8),
  DIST_INTLV_B8 = NPUBENCH_DIST(interleaved, 8),
  DIST_INTLV_B16 = NPUBENCH_DIST(interleaved, 16),
  DIST_INTLV_B32 = NPUBENCH_DIST(interleaved, 32)
};
#undef NPUBENCH_DIST

enum class MaskDist {
  DIST_NORM = int(engine::Spread::plain),
  DIST_US = int(engine::Spread::upsample),
  DIST_DS = int(engine::Spread::downsample),
  DIST_PACK = int(engine::Spread::half_lanes)
};

enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };

enum class MemType {
  VEC_STORE = engine::kVectorStores,
  VEC_LOAD = engine::kVectorLoads,
  VEC_ALL = VEC_STORE | VEC_LOAD,
  SCALAR_STORE = engine::kScalarStores,
  SCALAR_LOAD = engine::kScalarLoads,
  SCALAR_ALL = SCALAR_STORE | SCALAR_LOAD
};

template <MemType kEarlier, MemType kLater>
NPUBENCH_WRAPPER void LocalMemBar() {
  engine::memory_barrier("LocalMemBar", unsigned(kEarlier), unsigned(kLater));
}

// The last pair is the innermost loop.
template <class T>
NPUBENCH_WRAPPER AddrReg CreateAddrReg(uint16_t index, uint32_t stride) {
  return {index * stride, stride};
}

template <class T, class... Inner>
NPUBENCH_WRAPPER AddrReg CreateAddrReg(uint16_t index, uint32_t stride, uint16_t next, Inner... inner) {
  static_assert(sizeof...(inner) <= 5, "an address register follows at most 4 loops");
  const AddrReg within = CreateAddrReg<T>(next, inner...);
  return {index * stride + within.elements, within.step};
}

}  // namespace AscendC::Reg

namespace npubench_cpu::ascend {

// What a call's template arguments say.
template <auto... kModes>
struct Transfer {
  using Post = AscendC::Reg::PostLiteral;

  template <class T>
  static constexpr Distribution kLoad = distribution_of(mode_among(AscendC::Reg::LoadDist{}, kModes...), sizeof(T));
  template <class T>
  static constexpr Distribution kStore = distribution_of(mode_among(AscendC::Reg::StoreDist{}, kModes...), sizeof(T));
  static constexpr Spread kMask = Spread(mode_among(AscendC::Reg::MaskDist{}, kModes...));
  static constexpr bool kUpdates = mode_among(Post::POST_MODE_UPDATE, kModes...) == Post::POST_MODE_UPDATE;
  static constexpr bool kIsBlocks = (std::is_same_v<decltype(kModes), AscendC::Reg::DataCopyMode> || ...);

  // Where a call with a step goes. It moves the pointer on afterwards, or else adds the step first.
  template <class T>
  NPUBENCH_WRAPPER static T* step(T*& pointer, int64_t bytes) {
    T *const before = pointer, *const after = (T*)((const char*)pointer + bytes);
    if (kUpdates) pointer = after;
    return kUpdates ? before : after;
  }
};

}  // namespace npubench_cpu::ascend

namespace AscendC::Reg {

#define NPUBENCH_TRANSFER(...)                                         \
  template <class = DefaultType, auto... kModes, class T, __VA_ARGS__> \
  NPUBENCH_WRAPPER void
#define NPUBENCH_OF_LANES NPUBENCH_TRANSFER(class Lane, int kParts)
#define NPUBENCH_OF_MASK NPUBENCH_TRANSFER(class = void)
#define NPUBENCH_MODES engine::Transfer<kModes...>
#define NPUBENCH_REGISTER engine::Registers<Lane, kParts>

NPUBENCH_OF_LANES LoadAlign(NPUBENCH_REGISTER& dst, T* src, AddrReg offset = {}) {
  engine::load_register("LoadAlign", NPUBENCH_MODES::template kLoad<Lane>, dst, src + offset.elements);
}

NPUBENCH_OF_LANES LoadAlign(NPUBENCH_REGISTER& dst, T*& src, int32_t step) {
  engine::load_register("LoadAlign", NPUBENCH_MODES::template kLoad<Lane>, dst,
                        NPUBENCH_MODES::step(src, step * int64_t(sizeof(T))));
}

NPUBENCH_OF_LANES LoadAlign(NPUBENCH_REGISTER& even, NPUBENCH_REGISTER& odd, T* src, AddrReg offset = {}) {
  engine::load_register("LoadAlign", NPUBENCH_MODES::template kLoad<Lane>, even, src + offset.elements, odd.reg);
}

NPUBENCH_OF_LANES LoadAlign(NPUBENCH_REGISTER& even, NPUBENCH_REGISTER& odd, T*& src, int32_t step) {
  engine::load_register("LoadAlign", NPUBENCH_MODES::template kLoad<Lane>, even,
                        NPUBENCH_MODES::step(src, step * int64_t(sizeof(T))), odd.reg);
}

NPUBENCH_OF_LANES LoadAlign(NPUBENCH_REGISTER& dst, T* src, int64_t block_stride, const MaskReg& mask) {
  static_assert(NPUBENCH_MODES::kIsBlocks, "a load with a mask needs DataCopyMode::DATA_BLOCK_COPY");
  engine::load_blocks("LoadAlign", dst, src, block_stride, mask);
}

NPUBENCH_OF_LANES LoadAlign(NPUBENCH_REGISTER& dst, T*& src, int64_t block_stride, int64_t repeat_stride,
                            const MaskReg& mask) {
  engine::load_blocks("LoadAlign", dst, NPUBENCH_MODES::step(src, engine::repeat_bytes("LoadAlign", repeat_stride)),
                      block_stride, mask);
}

NPUBENCH_OF_MASK LoadAlign(MaskReg& dst, T* src, AddrReg offset = {}) {
  engine::load_mask("LoadAlign", NPUBENCH_MODES::kMask, dst, src + offset.elements);
}

NPUBENCH_OF_MASK LoadAlign(MaskReg& dst, T*& src, int32_t step_bytes) {
  engine::load_mask("LoadAlign", NPUBENCH_MODES::kMask, dst, NPUBENCH_MODES::step(src, step_bytes));
}

NPUBENCH_OF_LANES StoreAlign(T* dst, const NPUBENCH_REGISTER& src, const MaskReg& mask) {
  engine::store_register("StoreAlign", NPUBENCH_MODES::template kStore<Lane>, dst, src, &mask);
}

NPUBENCH_OF_LANES StoreAlign(T* dst, const NPUBENCH_REGISTER& src, AddrReg offset, const MaskReg& mask) {
  engine::store_register("StoreAlign", NPUBENCH_MODES::template kStore<Lane>, dst + offset.elements, src, &mask);
}

template <class = DefaultType, auto... kModes, class T, class Lane, int kParts>
NPUBENCH_WRAPPER std::enable_if_t<!NPUBENCH_MODES::kIsBlocks> StoreAlign(T*& dst, const NPUBENCH_REGISTER& src,
                                                                         int32_t step, const MaskReg& mask) {
  engine::store_register("StoreAlign", NPUBENCH_MODES::template kStore<Lane>,
                         NPUBENCH_MODES::step(dst, step * int64_t(sizeof(T))), src, &mask);
}

template <class = DefaultType, auto... kModes, class T, class Lane, int kParts>
NPUBENCH_WRAPPER std::enable_if_t<NPUBENCH_MODES::kIsBlocks> StoreAlign(T* dst, const NPUBENCH_REGISTER& src,
                                                                        int64_t block_stride, const MaskReg& mask) {
  engine::store_blocks("StoreAlign", dst, src, block_stride, mask);
}

NPUBENCH_OF_LANES StoreAlign(T*& dst, const NPUBENCH_REGISTER& src, int64_t block_stride, int64_t repeat_stride,
                             const MaskReg& mask) {
  engine::store_blocks("StoreAlign", NPUBENCH_MODES::step(dst, engine::repeat_bytes("StoreAlign", repeat_stride)), src,
                       block_stride, mask);
}

NPUBENCH_OF_LANES StoreAlign(T* dst, const NPUBENCH_REGISTER& even, const NPUBENCH_REGISTER& odd, const MaskReg& mask) {
  engine::store_register("StoreAlign", NPUBENCH_MODES::template kStore<Lane>, dst, even, &mask, odd.reg);
}

NPUBENCH_OF_LANES StoreAlign(T* dst, const NPUBENCH_REGISTER& even, const NPUBENCH_REGISTER& odd, AddrReg offset,
                             const MaskReg& mask) {
  engine::store_register("StoreAlign", NPUBENCH_MODES::template kStore<Lane>, dst + offset.elements, even, &mask,
                         odd.reg);
}

NPUBENCH_OF_MASK StoreAlign(T* dst, const MaskReg& src, AddrReg offset = {}) {
  engine::store_mask("StoreAlign", NPUBENCH_MODES::kMask, dst + offset.elements, src);
}

NPUBENCH_OF_MASK StoreAlign(T*& dst, const MaskReg& src, int32_t step_bytes) {
  engine::store_mask("StoreAlign", NPUBENCH_MODES::kMask, NPUBENCH_MODES::step(dst, step_bytes), src);
}

NPUBENCH_OF_LANES Load(NPUBENCH_REGISTER& dst, T* src) { engine::load_unaligned("Load", dst, nullptr, src); }

NPUBENCH_OF_MASK LoadUnAlignPre(UnalignRegForLoad& block, T* src, AddrReg offset = {}) {
  engine::prepare_unaligned_load("LoadUnAlignPre", block, src + offset.elements);
}

NPUBENCH_OF_LANES LoadUnAlign(NPUBENCH_REGISTER& dst, UnalignRegForLoad& block, T* src) {
  engine::load_unaligned("LoadUnAlign", dst, &block, src);
}

NPUBENCH_OF_LANES LoadUnAlign(NPUBENCH_REGISTER& dst, UnalignRegForLoad& block, T*& src, uint32_t step) {
  static_assert(NPUBENCH_MODES::kUpdates, "LoadUnAlign takes only PostLiteral::POST_MODE_UPDATE");
  engine::load_unaligned("LoadUnAlign", dst, &block, src, step * sizeof(T));
  src += step;
}

NPUBENCH_OF_LANES LoadUnAlign(NPUBENCH_REGISTER& dst, UnalignRegForLoad& block, T* src, AddrReg offset, uint32_t) {
  engine::load_unaligned("LoadUnAlign", dst, &block, src + offset.elements, offset.step * sizeof(T));
}

NPUBENCH_OF_LANES Store(T* dst, const NPUBENCH_REGISTER& src,
                        uint32_t count = kParts * engine::kRegisterBytes / sizeof(Lane)) {
  engine::store_unaligned("Store", dst, src, nullptr, count);
}

NPUBENCH_OF_LANES StoreUnAlign(T*& dst, const NPUBENCH_REGISTER& src, UnalignRegForStore& block, uint32_t count) {
  static_assert(NPUBENCH_MODES::kUpdates, "StoreUnAlign with a count takes only PostLiteral::POST_MODE_UPDATE");
  engine::store_unaligned("StoreUnAlign", dst, src, &block, count);
  dst += count;
}

NPUBENCH_OF_LANES StoreUnAlign(T* dst, const NPUBENCH_REGISTER& src, UnalignRegForStore& block, AddrReg offset) {
  engine::store_unaligned("StoreUnAlign", dst + offset.elements, src, &block, offset.step);
}

NPUBENCH_OF_LANES StoreUnAlign(T* dst, const NPUBENCH_REGISTER& src, UnalignRegForStore& block) {
  engine::store_squeezed("StoreUnAlign", dst, src, block, NPUBENCH_MODES::kUpdates);
}

NPUBENCH_OF_MASK StoreUnAlign(T*& dst, const MaskReg& src, UnalignRegForStore& block) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "StoreUnAlign of a mask takes a type of 16 or 32 bits");
  dst += engine::store_mask_unaligned("StoreUnAlign", dst, sizeof(T), src, block) / sizeof(T);
}

NPUBENCH_OF_MASK StoreUnAlignPost(T*& dst, UnalignRegForStore& block, int32_t step) {
  engine::finish_unaligned_store("StoreUnAlignPost", block, NPUBENCH_MODES::step(dst, step * int64_t(sizeof(T))));
}

NPUBENCH_OF_MASK StoreUnAlignPost(T*, UnalignRegForStore& block, AddrReg = {}) {
  engine::finish_unaligned_store("StoreUnAlignPost", block, nullptr);
}

#undef NPUBENCH_TRANSFER
#undef NPUBENCH_OF_LANES
#undef NPUBENCH_OF_MASK
#undef NPUBENCH_MODES
#undef NPUBENCH_REGISTER

template <class = DefaultType, class T, class = DefaultType, class R, class Indices>
NPUBENCH_WRAPPER void Gather(R& dst, const T* base, const Indices& indices, const MaskReg& mask) {
  engine::gather_elements("Gather", dst, base, sizeof(T), indices, mask);
}

template <class T, class R, class Offsets>
NPUBENCH_WRAPPER void GatherB(R& dst, const T* base, const Offsets& offsets, const MaskReg& mask) {
  engine::gather_blocks("GatherB", dst, base, offsets, &mask);
}

template <class T, class = DefaultType, class R, class Indices>
NPUBENCH_WRAPPER void Scatter(T* base, const R& src, const Indices& indices, const MaskReg& mask) {
  engine::scatter_elements("Scatter", base, src, indices, mask);
}

}  // namespace AscendC::Reg
