// The cube's matrices lie in fractals of 16 rows. In L0C a row has 16 values, and elsewhere 32 bytes.
#pragma once

#include "../include/calls/cube.h"
#include "repeats.h"

namespace npubench_cpu::ascend {

constexpr int64_t kFractalRows = 16, kFractalBytes = kFractalRows * kBlockBytes;
constexpr int64_t kResultRowBytes = 16 * sizeof(float), kResultFractalBytes = kFractalRows * kResultRowBytes;

inline bool is_in_a_table(const void* to) { return space_of(to) == Space::bias || space_of(to) == Space::fixpipe; }
// The bytes that blockLen counts, for a copy into it.
inline int64_t table_unit(const void* to) { return (space_of(to) == Space::fixpipe ? 64 : 32) * (is_910b() ? 2 : 1); }

// With a unitFlag of 2 or 3, an Mmad waits until these bytes of L0C are empty, and a copy from them until they are
// full. A 3 then turns their state over. It is a fault if the wait would never end.
void follow_unit_flags(const Operation& operation, int64_t unit_flag);

}  // namespace npubench_cpu::ascend
