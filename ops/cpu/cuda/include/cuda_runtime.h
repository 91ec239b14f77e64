// CUDA for a C++ compiler. Every .cu file gets this header first, as it does under nvcc.
// It uses C headers only, because each edit of a kernel pays for all of them again.
#pragma once

#define NPUBENCH_CPU 1

#include "device/macros.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "device/arithmetic.h"
#include "device/atomics.h"
#include "device/bits.h"
#include "device/kernel_calls.h"
#include "device/launch.h"
#include "device/loads.h"
#include "device/packed_integers.h"
#include "device/ptx.h"
#include "device/rounding.h"
#include "device/runtime_calls.h"
#include "device/vectors.h"
#include "device/waits.h"
