// Between launch.cpp, which makes a kernel's arguments, and the function that Python appends to the kernel's source.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace npubench_folder {

// Bytes that the tiling did not write get a pattern.
void read_tiling_data(void* to, const void* tiling, size_t offset, size_t bytes);

// The arguments are the OpDef's inputs and outputs, the workspace and the tiling data.
void launch_kernel(uint32_t blocks, uint32_t local_memory_bytes, void* stream, uint8_t** arguments);

}  // namespace npubench_folder
