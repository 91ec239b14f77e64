// The parts of CUB that run on the CPU: reductions and scans over a warp or a block. They are written for this engine.
#pragma once

#include "block/block_reduce.cuh"
#include "block/block_scan.cuh"
