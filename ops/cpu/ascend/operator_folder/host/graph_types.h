// The graph engine's plain types: dtypes, formats and statuses.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "../codes.h"

// Each with its bits an element.
// clang-format off
#define NPUBENCH_EACH_DTYPE(X) \
  X(FLOAT, 32) X(FLOAT16, 16) X(INT8, 8) X(INT32, 32) X(UINT8, 8) X(INT16, 16) X(UINT16, 16) X(UINT32, 32) \
  X(INT64, 64) X(UINT64, 64) X(DOUBLE, 64) X(BOOL, 8) X(STRING, 0) X(COMPLEX64, 64) X(COMPLEX128, 128) X(BF16, 16) \
  X(UNDEFINED, 0) X(INT4, 4) X(UINT1, 1) X(INT2, 2) X(COMPLEX32, 32) X(HIFLOAT8, 8) X(FLOAT8_E5M2, 8) \
  X(FLOAT8_E4M3FN, 8) X(FLOAT8_E8M0, 8) X(FLOAT4_E2M1, 4) X(FLOAT4_E1M2, 4)

#define NPUBENCH_EACH_FORMAT(X) \
  X(NCHW) X(NHWC) X(ND) X(NC1HWC0) X(FRACTAL_Z) X(HWCN) X(C1HWNCoC0) X(NDHWC) X(FRACTAL_NZ) X(NCDHW) X(DHWCN) \
  X(NDC1HWC0) X(FRACTAL_Z_3D) X(RESERVED) X(NCL)
// clang-format on

namespace ge {

using char_t = char;
using float32_t = float;
using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;

enum DataType {
#define NPUBENCH_ITEM(name, bits) DT_##name = C_DT_##name,
  NPUBENCH_EACH_DTYPE(NPUBENCH_ITEM)
#undef NPUBENCH_ITEM
      DT_MAX
};

enum Format {
#define NPUBENCH_ITEM(name) FORMAT_##name = C_FORMAT_##name,
  NPUBENCH_EACH_FORMAT(NPUBENCH_ITEM)
#undef NPUBENCH_ITEM
      FORMAT_MAX = 0xff
};

// The size of a dtype that is narrower than a byte is this number plus its bits.
constexpr int kDataTypeSizeBitOffset = 1000;

int GetSizeByDataType(DataType dtype);  // -1 if it has none
int64_t GetSizeInBytes(int64_t count, DataType dtype);
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }

struct TypeUtils {
  static bool GetDataTypeLength(DataType dtype, uint32_t& length);
  static std::string DataTypeToSerialString(DataType dtype);
  static std::string FormatToSerialString(Format format);
};

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }

  int64_t GetShapeSize() const {
    int64_t count = dims_.empty() ? 0 : 1;
    for (int64_t dim : dims_) count *= dim;
    return count;
  }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge
