// Reg:: and the C API: two sets of names for the instructions on registers.
#pragma once

#include "c_api/casts.h"
#include "c_api/copies.h"
#include "c_api/memory.h"
#include "c_api/scalars.h"
#include "registers/old_names.h"

#if __NPU_ARCH__ == 3510
#include "c_api/cube.h"
#endif
