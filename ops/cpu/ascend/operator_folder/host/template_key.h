// Template arguments, as the tiling packs them into its key: one bit field each, starting from the lowest bit.
// Python unpacks the key by the kernel's own declaration, and holds it against ASCENDC_TPL_SEL.
#pragma once

#include <cstdint>
#include <vector>

#include "../codes.h"

namespace npubench_folder {

// Takes any integer, bool or enum.
struct KeyNumber {
  template <class T>
  KeyNumber(T number) : value(static_cast<uint64_t>(number)) {}

  uint64_t value;
};

struct KeyField {
  KeyField(const char* name, int bits, bool holds_index, std::initializer_list<KeyNumber> declared);

  const char* name;
  int bits;
  bool holds_index;  // into `values`; otherwise it holds the argument itself
  std::vector<uint64_t> values;
};

uint64_t pack_key(const char* file, int line, std::initializer_list<KeyField> fields,
                  std::initializer_list<KeyNumber> arguments);

}  // namespace npubench_folder

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ::npubench_folder::KeyField(#name, bits, true, {__VA_ARGS__})
#define ASCENDC_TPL_BOOL_DECL(name, ...) ::npubench_folder::KeyField(#name, 1, false, {__VA_ARGS__})
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ::npubench_folder::KeyField(#name, 8, false, {__VA_ARGS__})
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL

#define ASCENDC_TPL_ARGS_DECL(type, ...) \
  static const std::initializer_list<::npubench_folder::KeyField> npubench_key_fields = {__VA_ARGS__}
#define ASCENDC_TPL_SEL(...) static_assert(true)

#define GET_TPL_TILING_KEY(...) ::npubench_folder::pack_key(__FILE__, __LINE__, npubench_key_fields, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
