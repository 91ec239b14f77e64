// What a kernel can ask about its core, and the core's control register.
#pragma once

#include "../calls/copies.h"
#include "../calls/vectors.h"
#include "language.h"

namespace AscendC {

constexpr uint32_t ONE_BLK_SIZE = 32, DEFAULT_C0_SIZE = 32, VECTOR_REG_WIDTH = 256, ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint32_t TOTAL_UB_SIZE = (__NPU_ARCH__ == 2201 ? 192 : 248) * 1024, TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t BLOCK_CUBE = 16, ONE_REPEAT_FLOAT_SIZE = 64, ONE_REPEAT_HALF_SIZE = 128;
constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;

inline int64_t GetBlockIdx() { return engine::running_core("GetBlockIdx").block_index(); }
inline int64_t GetBlockNum() { return engine::grid.blocks; }
inline int64_t GetSubBlockIdx() { return engine::running_core("GetSubBlockIdx").sub_block; }
inline int64_t GetSubBlockNum() { return engine::running_core("GetSubBlockNum").is_cube ? 1 : engine::grid.vectors; }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetTaskRatio(); }
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
inline uint32_t GetRuntimeUBSize() { return engine::capacity_of(engine::Space::ub); }

// A core starts here in the state that this call sets on the hardware. It matters only after a kernel has changed that.
inline void InitSocState() {
  engine::dma_atomic->instruction = engine::Instruction::none;
  engine::set_mask_mode(false);
  engine::reset_mask();
}

[[noreturn]] inline void Trap() { engine::error("called Trap()%s", engine::place(engine::site_here()).text); }

template <int8_t kFirst, int8_t kLast>
constexpr uint64_t kControlField = (~0ull >> (63 - kLast)) & (~0ull << kFirst);

template <int8_t kFirst, int8_t kLast>
void SetCtrlSpr(int64_t value) {
  constexpr uint64_t field = kControlField<kFirst, kLast>;
  engine::control->bits = (engine::control->bits & ~field) | (uint64_t(value) << kFirst & field);
  if (field >> 48 & 1) engine::control->has_chosen_saturation = true;
}

template <int8_t kFirst, int8_t kLast>
int64_t GetCtrlSpr() {
  return (engine::control->bits & kControlField<kFirst, kLast>) >> kFirst;
}

template <int8_t kFirst, int8_t kLast>
void ResetCtrlSpr() {
  constexpr uint64_t kDocumentedDefaults = 1ull << 60;
  SetCtrlSpr<kFirst, kLast>(kDocumentedDefaults >> kFirst);
}

}  // namespace AscendC

namespace npubench_cpu::ascend {

// The built-in variables block_idx and block_num.
struct BlockVariable {
  bool is_count;
  operator int64_t() const { return is_count ? grid.blocks : running_core("block_idx").block; }
};

}  // namespace npubench_cpu::ascend

inline constexpr npubench_cpu::ascend::BlockVariable block_idx{false}, block_num{true};
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
