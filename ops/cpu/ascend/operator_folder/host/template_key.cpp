#include "template_key.h"

#include <algorithm>
#include <cinttypes>

#include "log.h"

namespace npubench_folder {

constexpr uint64_t kNoKey = UINT64_MAX;

KeyField::KeyField(const char* name, int bits, bool holds_index, std::initializer_list<KeyNumber> declared)
    : name(name), bits(bits), holds_index(holds_index) {
  const KeyNumber *at = declared.begin(), *end = declared.end();
  if (holds_index && at != end && (at++)->value != ASCENDC_TPL_UI_LIST && at != end) {
    for (uint64_t ranges = (at++)->value; ranges > 0 && end - at >= 2; --ranges, at += 2)
      for (uint64_t value = at[0].value; value <= at[1].value; ++value) values.push_back(value);
  }
  for (; at != end; ++at) values.push_back(at->value);
}

uint64_t pack_key(const char* file, int line, std::initializer_list<KeyField> fields,
                  std::initializer_list<KeyNumber> arguments) {
  if (arguments.size() != fields.size()) {
    log_error(file, line, "it gives %zu template arguments, and ASCENDC_TPL_ARGS_DECL declares %zu", arguments.size(),
              fields.size());
    return kNoKey;
  }
  uint64_t key = 0;
  int shift = 0;
  const KeyNumber* argument = arguments.begin();
  for (const KeyField& field : fields) {
    const uint64_t value = (argument++)->value;
    const size_t index = std::find(field.values.begin(), field.values.end(), value) - field.values.begin();
    const uint64_t bits = field.holds_index ? index : value;
    if (field.holds_index && index == field.values.size()) {
      log_error(file, line, "%s is %" PRIu64 ", which ASCENDC_TPL_ARGS_DECL does not list", field.name, value);
      return kNoKey;
    }
    if (shift + field.bits > 64 || (field.bits < 64 && bits >> field.bits)) {
      log_error(file, line, "%s is %" PRIu64 ", which does not fit in its %d bits", field.name, value, field.bits);
      return kNoKey;
    }
    key |= bits << shift;
    shift += field.bits;
  }
  return key;
}

}  // namespace npubench_folder
