// What the cube's C API needs beyond the calls on tensors.
#pragma once

#include "cube.h"

namespace npubench_cpu::ascend {

// The types of bisheng's pointers name their memory. Ours do not, so a call checks its `dst` when it runs.
void require_space(const char* call, const void* dst, Space space);

// Four fields of 16 bits, from the lowest: the number of matrices, and the target's strides between rows, between
// strips and between matrices. The strides count blocks of 32 bytes.
extern PerCore<uint64_t> nz_register;

// The pitches are the source's, in bytes.
void copy_to_nz_by_register(const char* call, Ends ends, int64_t rows, int64_t columns, int64_t row_pitch,
                            int64_t matrix_pitch, bool is_transposed);

}  // namespace npubench_cpu::ascend
