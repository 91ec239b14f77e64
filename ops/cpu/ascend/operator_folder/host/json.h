// Writes the JSON that Python reads. Each function returns the text of one value.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <utility>

namespace npubench_folder::json {

inline std::string of(bool value) { return value ? "true" : "false"; }
inline std::string of(int64_t value) { return std::to_string(value); }
inline std::string of(uint64_t value) { return std::to_string(value); }

inline std::string of(float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  char text[32];
  for (int digits = 1; digits <= 9; ++digits) {  // the fewest that give the value back
    std::snprintf(text, sizeof text, "%.*g", digits, value);
    if (std::strtof(text, nullptr) == value) break;
  }
  return text;
}

inline std::string of(const char* value) {
  std::string text = "\"";
  for (; *value; ++value) {
    char escape[8];
    std::snprintf(escape, sizeof escape, "\\u%04x", *value);
    const bool is_special = *value == '"' || *value == '\\' || static_cast<unsigned char>(*value) < ' ';
    text += is_special ? std::string(escape) : std::string(1, *value);
  }
  return text + '"';
}

inline std::string of(const std::string& value) { return of(value.c_str()); }

template <class Items, class Write>
std::string list(const Items& items, Write write) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + write(item);
  return '[' + text + ']';
}

template <class Items>
std::string list(const Items& items) {
  return list(items, [](const typename Items::value_type& item) { return of(item); });
}

inline std::string object(std::initializer_list<std::pair<const char*, std::string>> fields) {
  std::string text;
  for (const auto& [name, value] : fields) text += (text.empty() ? "" : ", ") + of(name) + ": " + value;
  return '{' + text + '}';
}

}  // namespace npubench_folder::json
