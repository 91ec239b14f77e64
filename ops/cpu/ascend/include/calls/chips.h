// The chips that --soc can name. Tilings use this too, and they are built without the engine.
#pragma once

#include <stdlib.h>
#include <strings.h>

#include "cores.h"

namespace npubench_cpu::ascend {

inline constexpr Chip kAscend950 = {
    "Ascend950", 3510, 64, 32, {248 << 10, 512 << 10, 64 << 10, 64 << 10, 256 << 10, 4 << 10, 4 << 10}};
inline constexpr Chip kAscend910B = {
    "Ascend910B", 2201, 48, 24, {192 << 10, 512 << 10, 64 << 10, 64 << 10, 128 << 10, 1 << 10, 2 << 10}};

// A 910_93 has the cores of a 910B.
inline const Chip& chip_named(const char* soc) {
  return soc && strncasecmp(soc, "ascend910", 9) == 0 ? kAscend910B : kAscend950;
}

inline const Chip& chosen_chip() { return chip_named(getenv("NPUBENCH_SOC")); }

}  // namespace npubench_cpu::ascend
