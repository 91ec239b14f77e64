// Tiling data that is declared with macros. The kernel gets a plain struct with the same fields, and so the same
// layout.
#pragma once

#include <cstdint>
#include <cstring>

#include "../../../../npubench.h"

namespace npubench_folder {

// Each declaration adds itself to the list of its kind, in the order of the source.
template <class Declaration>
struct Listed {
  static inline Declaration *first = nullptr, **end = &first;

  Listed() {
    *end = static_cast<Declaration*>(this);
    end = &next;
  }

  Declaration* next = nullptr;
};

struct Field : Listed<Field> {
  Field(const char* owner, const char* type, const char* name, size_t count)
      : owner(owner), type(type), name(name), count(count) {}

  const char *owner, *type, *name;
  size_t count;  // 0 if it is no array
};

struct TilingStruct : Listed<TilingStruct> {
  TilingStruct(const char* operator_type, const char* name) : operator_type(operator_type), name(name) {}

  const char *operator_type, *name;
};

inline void save_tiling_struct(void* to, size_t room, const void* from, size_t bytes) {
  if (bytes > room) npubench::fail("SaveToBuffer is given %zu bytes for tiling data of %zu", room, bytes);
  std::memcpy(to, from, bytes);
}

template <class T>
constexpr const char* field_type = T::npubench_name;
#define NPUBENCH_FIELD_TYPE(T) \
  template <>                  \
  inline constexpr const char* field_type<T> = #T;
NPUBENCH_FIELD_TYPE(bool)
NPUBENCH_FIELD_TYPE(int8_t)
NPUBENCH_FIELD_TYPE(uint8_t)
NPUBENCH_FIELD_TYPE(int16_t)
NPUBENCH_FIELD_TYPE(uint16_t)
NPUBENCH_FIELD_TYPE(int32_t)
NPUBENCH_FIELD_TYPE(uint32_t)
NPUBENCH_FIELD_TYPE(int64_t)
NPUBENCH_FIELD_TYPE(uint64_t)
NPUBENCH_FIELD_TYPE(float)
NPUBENCH_FIELD_TYPE(double)
#undef NPUBENCH_FIELD_TYPE

}  // namespace npubench_folder

#define BEGIN_TILING_DATA_DEF(name)                                        \
  struct alignas(8) name {                                                 \
    static constexpr const char* npubench_name = #name;                    \
    size_t GetDataSize() const { return sizeof *this; }                    \
    void SaveToBuffer(void* to, size_t room) const {                       \
      ::npubench_folder::save_tiling_struct(to, room, this, sizeof *this); \
    }

#define NPUBENCH_FIELD(type, name, count)                                                                            \
  static inline ::npubench_folder::Field npubench_##name##_field{npubench_name, ::npubench_folder::field_type<type>, \
                                                                 #name, count};

#define TILING_DATA_FIELD_DEF(type, name)          \
  NPUBENCH_FIELD(type, name, 0)                    \
  type name##_ = 0;                                \
  void set_##name(type value) { name##_ = value; } \
  type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                     \
  NPUBENCH_FIELD(type, name, count)                                                      \
  type name##_[count] = {};                                                              \
  void set_##name(const type* values) { std::memmove(name##_, values, sizeof name##_); } \
  type* get_##name() { return name##_; }

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
  NPUBENCH_FIELD(type, name, 0)                  \
  type name;

#define END_TILING_DATA_DEF \
  }                         \
  ;

#define REGISTER_TILING_DATA_CLASS(type, name) \
  static ::npubench_folder::TilingStruct npubench_##type##_##name(#type, name::npubench_name);
