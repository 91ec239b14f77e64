// What a kernel's own host code uses of CANN's tiling library: shapes, structs of tiling data, and sizes of scratch.
#pragma once

#include "../../operator_folder/host/scratch_sizes.h"
#include "../../operator_folder/host/tiling_data.h"

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC
