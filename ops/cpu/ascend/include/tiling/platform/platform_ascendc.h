// What host code can ask about the chip. It needs no compiled engine.
#pragma once

#include <stdint.h>

#include "../../calls/chips.h"

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2102 = 2102,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3102 = 3102,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xffff
};

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910_93,
  KIRINX90,
  KIRIN9030,
  RESERVED_VERSION
};

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* = nullptr) {}

  uint32_t GetCoreNum() const { return chip_->vector_cores; }
  uint32_t GetCoreNumAiv() const { return chip_->vector_cores; }
  uint32_t GetCoreNumAic() const { return chip_->cube_cores; }
  uint32_t GetCoreNumVector() const { return 0; }
  uint32_t GetVecRegLen() const { return 256; }
  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
  NpuArch GetCurNpuArch() const { return NpuArch(chip_->architecture); }
  SocVersion GetSocVersion() const { return is_950() ? SocVersion::ASCEND950 : SocVersion::ASCEND910B; }

  void ReserveLocalMemory(ReservedSize size) { reserved_ub_bytes_ = 8192 << int(size); }
  void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const { bytes = size_of(memory); }

  // A block of a kernel that uses both kinds of core takes several slices, one for each of its vector cores.
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    if (cubes == 0 || vectors < cubes) return slices;
    const uint32_t slices_per_block = vectors / cubes;
    return (slices + slices_per_block - 1) / slices_per_block;
  }
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    return CalcTschNumBlocks(slices, cubes, vectors);
  }

 private:
  friend class PlatformAscendCManager;
  using Space = npubench_cpu::ascend::Space;

  explicit PlatformAscendC(const npubench_cpu::ascend::Chip& chip) : chip_(&chip) {}
  bool is_950() const { return chip_->architecture == 3510; }
  uint64_t capacity(Space space) const { return chip_->capacity[int(space)]; }

  // On a 910B, CANN keeps 256 bytes of UB and of L1: the tiling data in ops-nn's tests has a UB of 196,352.
  uint64_t kept_bytes() const { return is_950() ? 0 : 256; }

  uint64_t size_of(CoreMemType memory) const {
    switch (memory) {
      case CoreMemType::UB: return capacity(Space::ub) - kept_bytes() - reserved_ub_bytes_;
      case CoreMemType::L1: return capacity(Space::l1) - kept_bytes();
      case CoreMemType::L0_A: return capacity(Space::l0a);
      case CoreMemType::L0_B: return capacity(Space::l0b);
      case CoreMemType::L0_C: return capacity(Space::l0c);
      case CoreMemType::BT: return capacity(Space::bias);
      case CoreMemType::FB: return capacity(Space::fixpipe);
      case CoreMemType::L2: return uint64_t(is_950() ? 128 : 192) << 20;
      case CoreMemType::HBM: return uint64_t(is_950() ? 128 : 64) << 30;
      default: return 0;
    }
  }

  const npubench_cpu::ascend::Chip* chip_ = &npubench_cpu::ascend::chosen_chip();
  uint32_t reserved_ub_bytes_ = 0;
};

class PlatformAscendCManager {
 public:
  // Only the first call chooses the chip.
  static PlatformAscendC* GetInstance(const char* soc = nullptr) {
    using namespace npubench_cpu::ascend;
    static PlatformAscendC platform(soc ? chip_named(soc) : chosen_chip());
    return &platform;
  }
};

}  // namespace platform_ascendc
