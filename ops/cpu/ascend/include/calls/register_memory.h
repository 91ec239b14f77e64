// The loads and stores of a vector function, between UB and registers.
#pragma once

#include <initializer_list>

#include "registers.h"

namespace npubench_cpu::ascend {

// An address register. Its offset counts elements of the pointer that it is used with.
struct Offset {
  uint32_t elements = 0;
  uint32_t step = 0;  // from one turn of the innermost loop to the next
};

// What the rewriter makes of asc_update_addr_reg, which follows the loops around it. The innermost comes first.
template <class... Strides>
NPUBENCH_WRAPPER Offset offset_in_loops(std::initializer_list<int64_t> turns, Strides... strides) {
  const uint32_t each[] = {uint32_t(strides)...};
  Offset offset{0, each[0]};
  for (size_t loop = 0; loop < turns.size() && loop < sizeof...(strides); ++loop)
    offset.elements += turns.begin()[loop] * each[loop];
  return offset;
}

// How elements in memory map to lanes.
enum class Spread : uint8_t {
  plain,
  first,       // one element: for all lanes, or from the first
  upsample,    // each element twice
  downsample,  // every other element
  half_lanes,  // each element is the low half of a lane
  quarter_lanes,
  block,  // one block of 32 bytes, for all blocks
  element_per_block,
  interleaved  // two registers take turns
};

struct Distribution {
  Spread spread;
  uint8_t element_bytes;  // in memory
};

// The part of a block that waits between two unaligned loads or stores.
struct UnalignedBlock {
  const char* start = nullptr;  // for a load, of the block; for a store, of the bytes that wait
  uint32_t waiting = 0;
  uint8_t bytes[kBlockBytes];
  Value value;
  Site site = nullptr;

  ~UnalignedBlock();
};

// register_loads.cpp
void load_register(const char* call, Distribution distribution, Vector to, const void* from,
                   VectorRegister* second = nullptr);
// A repeatStride counts blocks. It is a fault if its field cannot hold it.
int64_t repeat_bytes(const char* call, int64_t repeat_stride);
void load_blocks(const char* call, Vector to, const void* from, int64_t block_stride, const MaskRegister& mask);
void load_mask(const char* call, Spread spread, MaskRegister& to, const void* from);
void prepare_unaligned_load(const char* call, UnalignedBlock& block, const void* from);
// Without a block, it prepares one of its own.
void load_unaligned(const char* call, Vector to, UnalignedBlock* block, const void* from,
                    int64_t step_bytes = 2 * kRegisterBytes);
void gather_elements(const char* call, Vector to, const void* base, unsigned element_bytes, Vector indices,
                     const MaskRegister& mask);
void gather_blocks(const char* call, Vector to, const void* base, Vector offsets, const MaskRegister* mask);

// register_stores.cpp
// The first element and two interleaved registers are stored whatever the mask is.
void store_register(const char* call, Distribution distribution, void* to, Vector from, const MaskRegister* mask,
                    const VectorRegister* second = nullptr);
void store_blocks(const char* call, void* to, Vector from, int64_t block_stride, const MaskRegister& mask);
void store_mask(const char* call, Spread spread, void* to, const MaskRegister& from);
// Without a block, it leaves nothing waiting.
void store_unaligned(const char* call, void* to, Vector from, UnalignedBlock* block, uint64_t count);
void store_squeezed(const char* call, void* base, Vector from, UnalignedBlock& block, bool advances);
// It stores one bit for each lane, and returns their bytes.
unsigned store_mask_unaligned(const char* call, void* to, unsigned lane_bytes, const MaskRegister& from,
                              UnalignedBlock& block);
// `end` is where the kernel says that its stores ended, if it says so.
void finish_unaligned_store(const char* call, UnalignedBlock& block, const void* end);
void scatter_elements(const char* call, void* base, Vector from, Vector indices, const MaskRegister& mask);

// The two sides of a LocalMemBar.
enum Traffic : uint8_t { kVectorStores = 1, kVectorLoads = 2, kScalarStores = 4, kScalarLoads = 8 };

void memory_barrier(const char* call, unsigned earlier, unsigned later);

}  // namespace npubench_cpu::ascend
