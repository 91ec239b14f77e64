#include "graph_types.h"

namespace ge {

static int bits_of(DataType dtype) {
#define NPUBENCH_ITEM(name, bits) \
  if (dtype == DT_##name) return bits;
  NPUBENCH_EACH_DTYPE(NPUBENCH_ITEM)
#undef NPUBENCH_ITEM
  return 0;
}

int GetSizeByDataType(DataType dtype) {
  const int bits = bits_of(dtype);
  if (bits == 0) return -1;
  return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t count, DataType dtype) {
  const int bits = bits_of(dtype);
  return count < 0 || bits == 0 ? -1 : (count * bits + 7) / 8;
}

bool TypeUtils::GetDataTypeLength(DataType dtype, uint32_t& length) {
  if (bits_of(dtype) == 0) return false;
  length = GetSizeByDataType(dtype);
  return true;
}

std::string TypeUtils::DataTypeToSerialString(DataType dtype) {
#define NPUBENCH_ITEM(name, bits) \
  if (dtype == DT_##name) return "DT_" #name;
  NPUBENCH_EACH_DTYPE(NPUBENCH_ITEM)
#undef NPUBENCH_ITEM
  return "UNDEFINED";
}

std::string TypeUtils::FormatToSerialString(Format format) {
#define NPUBENCH_ITEM(name) \
  if (format == FORMAT_##name) return #name;
  NPUBENCH_EACH_FORMAT(NPUBENCH_ITEM)
#undef NPUBENCH_ITEM
  return "RESERVED";
}

}  // namespace ge
