// Ascend C for a C++ compiler. Every .asc file gets this header first, precompiled.
// api/ has the names that kernels use, as thin wrappers. calls/ declares the compiled engine that they call.
#pragma once

#include "../../core/hooked_copies.h"

#include "api/events.h"
#include "api/language.h"
#include "api/pipe.h"
#include "api/system.h"
#include "api/tensors.h"

// Calls on tensors.
#include "api/copies.h"
#include "api/elementwise.h"
#include "api/operators.h"
#include "api/rearranging.h"
#include "api/reductions.h"
#include "api/scalars.h"
#include "api/selection.h"
#include "api/sorting.h"
#include "api/tensor_lists.h"
#include "api/traits.h"
#include "api/workspace.h"

// Registers, and the C API.
#include "api/registers.h"

// SIMT, printing, the host's calls and high-level math.
#include "api/debugging.h"
#include "api/math.h"
#include "api/math_on_rows.h"
#if __NPU_ARCH__ == 3510
#include "api/simt.h"
#include "api/simt_math.h"
#endif

// The cube.
#include "api/cube.h"
#include "api/feature_maps.h"
