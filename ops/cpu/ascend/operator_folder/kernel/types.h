// From the number of a dtype to its C++ type, and the names under which kernels know those numbers.
#pragma once

#include "../codes.h"

#define DT_FLOAT C_DT_FLOAT
#define DT_FLOAT16 C_DT_FLOAT16
#define DT_BF16 C_DT_BF16
#define DT_DOUBLE C_DT_DOUBLE
#define DT_BOOL C_DT_BOOL
#define DT_INT4 C_DT_INT4
#define DT_INT8 C_DT_INT8
#define DT_INT16 C_DT_INT16
#define DT_INT32 C_DT_INT32
#define DT_INT64 C_DT_INT64
#define DT_UINT8 C_DT_UINT8
#define DT_UINT16 C_DT_UINT16
#define DT_UINT32 C_DT_UINT32
#define DT_UINT64 C_DT_UINT64
#define DT_COMPLEX32 C_DT_COMPLEX32
#define DT_COMPLEX64 C_DT_COMPLEX64
#define DT_HIFLOAT8 C_DT_HIFLOAT8
#define DT_FLOAT8_E5M2 C_DT_FLOAT8_E5M2
#define DT_FLOAT8_E4M3FN C_DT_FLOAT8_E4M3FN

#define FORMAT_NCHW C_FORMAT_NCHW
#define FORMAT_NHWC C_FORMAT_NHWC
#define FORMAT_ND C_FORMAT_ND
#define FORMAT_NC1HWC0 C_FORMAT_NC1HWC0
#define FORMAT_FRACTAL_NZ C_FORMAT_FRACTAL_NZ
#define FORMAT_NCDHW C_FORMAT_NCDHW
#define FORMAT_NDHWC C_FORMAT_NDHWC
#define FORMAT_NDC1HWC0 C_FORMAT_NDC1HWC0

namespace npubench_folder {

template <int code>
struct CodedType;

template <int code>
using TypeOf = typename CodedType<code>::Type;

}  // namespace npubench_folder

// DTYPE_X stands for a single word, as with CANN: kernels also use it as a name.
#define NPUBENCH_CODED_TYPE(code, T)        \
  using npubench_##code = T;                \
  template <>                               \
  struct npubench_folder::CodedType<code> { \
    using Type = T;                         \
  };
NPUBENCH_CODED_TYPE(DT_FLOAT, float)
NPUBENCH_CODED_TYPE(DT_FLOAT16, half)
NPUBENCH_CODED_TYPE(DT_BF16, bfloat16_t)
NPUBENCH_CODED_TYPE(DT_DOUBLE, double)
NPUBENCH_CODED_TYPE(DT_BOOL, bool)
NPUBENCH_CODED_TYPE(DT_INT8, int8_t)
NPUBENCH_CODED_TYPE(DT_INT16, int16_t)
NPUBENCH_CODED_TYPE(DT_INT32, int32_t)
NPUBENCH_CODED_TYPE(DT_INT64, int64_t)
NPUBENCH_CODED_TYPE(DT_UINT8, uint8_t)
NPUBENCH_CODED_TYPE(DT_UINT16, uint16_t)
NPUBENCH_CODED_TYPE(DT_UINT32, uint32_t)
NPUBENCH_CODED_TYPE(DT_UINT64, uint64_t)
NPUBENCH_CODED_TYPE(DT_FLOAT8_E5M2, fp8_e5m2_t)
NPUBENCH_CODED_TYPE(DT_FLOAT8_E4M3FN, fp8_e4m3fn_t)
#undef NPUBENCH_CODED_TYPE

#define __bf16 bfloat16_t
