// What a kernel's source includes, in CUDA and in Ascend C alike. The source defines
//
//     void launch(const npubench::Call& call, npubench::Stream stream)
//
// and the program around it supplies main, the tensors, the guards and the timing. It may call `launch` many times.
// Only C headers are used, because each C++ header would slow every build.
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__CUDACC__) || defined(NPUBENCH_CPU)
#include <cuda_runtime.h>
#endif

#include "harness/dispatch.h"

namespace npubench {

#if defined(__CUDACC__) || defined(NPUBENCH_CPU)
using Stream = cudaStream_t;
#else
using Stream = void*;  // aclrtStream
#endif

[[noreturn]] inline void stop(const char* status, int exit_code, const char* format, va_list arguments) {
  char message[1024];
  vsnprintf(message, sizeof message, format, arguments);
  fflush(stdout);
  fprintf(stderr, "\n%s: %s\n", status, message);
  exit(exit_code);
}

// Ends the program. The case is an ERROR with this message.
[[noreturn]] __attribute__((format(__printf__, 1, 2))) inline void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  stop("ERROR", 1, format, arguments);
}

// Ends the program, for a case that the kernel is not meant to take. The case is SKIPPED with this reason.
[[noreturn]] __attribute__((format(__printf__, 1, 2))) inline void skip(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  stop("SKIPPED", 77, format, arguments);
}

enum class DType {
  float32,
  float16,
  bfloat16,
  float64,
  boolean,
  uint8,
  int8,
  int16,
  int32,
  int64,
  float8_e4m3fn,
  float8_e5m2
};
constexpr int kDTypeCount = 12;

inline const char* name_of(DType dtype) {
  static const char* const names[] = {"float32", "float16", "bfloat16", "float64", "bool",          "uint8",
                                      "int8",    "int16",   "int32",    "int64",   "float8_e4m3fn", "float8_e5m2"};
  return names[(int)dtype];
}

inline size_t size_of(DType dtype) {
  static const size_t sizes[] = {4, 2, 2, 8, 1, 1, 1, 2, 4, 8, 1, 1};
  return sizes[(int)dtype];
}

inline bool is_float(DType dtype) { return dtype < DType::boolean || dtype > DType::int64; }

// A tensor in the device's memory, aligned to 256 bytes. It is dense and row-major, unless its entry gives strides.
struct Tensor {
  const char* name() const { return name_; }
  DType dtype() const { return dtype_; }
  int rank() const { return rank_; }
  size_t bytes() const { return size() * size_of(dtype_); }

  int64_t size() const {
    int64_t count = 1;
    for (int axis = 0; axis < rank_; ++axis) count *= shape_[axis];
    return count;
  }

  // A negative axis counts from the end.
  int64_t shape(int axis) const {
    if (axis < -rank_ || axis >= rank_) fail("launch asks for shape(%d) of %s, whose rank is %d", axis, name_, rank_);
    return shape_[axis < 0 ? axis + rank_ : axis];
  }

  // In elements. A negative axis counts from the end.
  int64_t stride(int axis) const {
    if (axis < -rank_ || axis >= rank_) fail("launch asks for stride(%d) of %s, whose rank is %d", axis, name_, rank_);
    if (axis < 0) axis += rank_;
    if (strides_) return strides_[axis];
    int64_t dense = 1;
    for (int inner = axis + 1; inner < rank_; ++inner) dense *= shape_[inner];
    return dense;
  }

  // Where the element with this row-major index lies, in elements from data().
  int64_t offset_of(int64_t index) const {
    if (!strides_) return index;
    int64_t offset = 0;
    for (int axis = rank_ - 1; axis >= 0; index /= shape_[axis--]) offset += index % shape_[axis] * strides_[axis];
    return offset;
  }

  bool is_dense() const {
    int64_t dense = 1;
    for (int axis = rank_ - 1; axis >= 0; dense *= shape_[axis--])
      if (shape_[axis] > 1 && stride(axis) != dense) return false;
    return true;
  }

  void* data() const { return data_; }

  template <class T>
  T* data() const {
    if (sizeof(T) != size_of(dtype_))
      fail(
          "launch asks for data<T>() of %s with a T of %zu bytes, but %s is %s, of %zu bytes: "
          "choose T by dtype(), or cast the void* of data()",
          name_, sizeof(T), name_, name_of(dtype_), size_of(dtype_));
    return (T*)data_;
  }

  const char* name_;
  DType dtype_;
  int rank_;
  const int64_t* shape_;
  void* data_;
  const int64_t* strides_;  // null for row-major
};

template <>
inline void* Tensor::data<void>() const {
  return data_;
}

// One value of an attribute. A bool or an integer also has `real`.
struct Value {
  enum class Kind { none, boolean, integer, real, text } kind;
  int64_t integer;
  double real;
  const char* text;  // every kind has it
};

struct Attribute {
  const char* name;
  bool is_list;
  int count;
  const Value* values;

  const Value& only() const {
    if (is_list) fail("the attribute %s is a list: read it with attribute<npubench::List<T>>", name);
    return values[0];
  }

  void require(bool fits, const char* type) const {
    if (!fits) fail("launch reads the attribute %s as %s, but it is '%s': use another type", name, type, only().text);
  }
};

// read_attribute has one overload for each kind of T. The third argument makes the special ones win.
template <class T>
T read_attribute(const Attribute& attribute, T*, long) {
  const Value& value = attribute.only();
  attribute.require(value.kind != Value::Kind::none && value.kind != Value::Kind::text, "a number");
  if ((T)0.5 != (T)0 && (T)0.5 != (T)1) return (T)value.real;
  const T whole = (T)value.integer;
  attribute.require(
      (double)value.integer == value.real && (int64_t)whole == value.integer && (whole > 0) == (value.integer > 0),
      "a bool or an integer that cannot hold it");
  return whole;
}

inline const char* read_attribute(const Attribute& attribute, const char**, int) { return attribute.only().text; }

// The values of a list. A single value is a list of one, and None is an empty one.
template <class T>
struct List {
  int size() const { return attribute.is_list || attribute.values[0].kind != Value::Kind::none ? attribute.count : 0; }

  T operator[](int index) const {
    if (index < 0 || index >= size())
      fail("launch asks for item %d of %s, which has %d", index, attribute.name, size());
    return read_attribute(Attribute{attribute.name, false, 1, attribute.values + index}, (T*)nullptr, 0);
  }

  Attribute attribute;
};

template <class T>
List<T> read_attribute(const Attribute& attribute, List<T>*, int) {
  return {attribute};
}

// std::string and std::vector, recognised by their members.
template <class T>
auto read_attribute(const Attribute& attribute, T* type, int) -> decltype((void)type->c_str(), T()) {
  return attribute.only().text;
}

template <class T>
auto read_attribute(const Attribute& attribute, T* type, int) -> decltype((void)type->emplace_back(), T()) {
  const List<typename T::value_type> list = {attribute};
  T values;
  for (int i = 0; i < list.size(); ++i) values.push_back(list[i]);
  return values;
}

// The named tensors and attributes of one launch.
struct Call {
  const Tensor& operator[](const char* name) const {
    if (const Tensor* tensor = find(name)) return *tensor;
    char names[512] = "";
    for (int i = 0; i < input_count_ + output_count_; ++i) append(names, sizeof names, tensors_[i].name_);
    fail("launch asks for the tensor '%s', but the entry has only: %s", name, names);
  }

  // False for an optional tensor that this case leaves out.
  bool has(const char* name) const { return find(name) != nullptr; }

  // For a kernel that takes no strided views.
  void skip_unless_dense() const {
    for (int i = 0; i < input_count_ + output_count_; ++i)
      if (!tensors_[i].is_dense())
        skip("this kernel takes only dense tensors, and %s has strides: write a `launch` that reads stride(i)",
             tensors_[i].name_);
  }

  const char* operator_name() const { return operator_name_; }
  int input_count() const { return input_count_; }
  int output_count() const { return output_count_; }

  const Tensor& input(int index) const {
    if (index < 0 || index >= input_count_) fail("launch asks for input(%d), but there are %d", index, input_count_);
    return tensors_[index];
  }

  const Tensor& output(int index) const {
    if (index < 0 || index >= output_count_) fail("launch asks for output(%d), but there are %d", index, output_count_);
    return tensors_[input_count_ + index];
  }

  // T is bool, a number, const char*, std::string, or a List or std::vector of those.
  template <class T>
  T attribute(const char* name) const {
    if (const Attribute* found = find_attribute(name)) return read_attribute(*found, (T*)nullptr, 0);
    char names[512] = "";
    for (int i = 0; i < attribute_count_; ++i) append(names, sizeof names, attributes_[i].name);
    fail("launch asks for the attribute '%s', but the entry has %s%s", name, *names ? "only: " : "none", names);
  }

  // False also for an attribute that is None.
  bool has_attribute(const char* name) const {
    const Attribute* found = find_attribute(name);
    return found && (found->is_list || found->values[0].kind != Value::Kind::none);
  }

  // Scratch memory on the device, which is not zeroed. Each request in one launch gets memory of its own.
  void* workspace(size_t bytes) const { return workspace_(owner_, bytes); }

  const Tensor* find(const char* name) const {
    for (int i = 0; i < input_count_ + output_count_; ++i)
      if (!strcmp(tensors_[i].name_, name)) return tensors_ + i;
    return nullptr;
  }

  const Attribute* find_attribute(const char* name) const {
    for (int i = 0; i < attribute_count_; ++i)
      if (!strcmp(attributes_[i].name, name)) return attributes_ + i;
    return nullptr;
  }

  static void append(char* names, size_t capacity, const char* name) {
    const size_t used = strlen(names);
    snprintf(names + used, capacity - used, "%s%s", used ? ", " : "", name);
  }

  const char* operator_name_;
  Tensor* tensors_;  // the inputs, then the outputs; one that is computed in place is among both
  int input_count_, output_count_;
  Attribute* attributes_;
  int attribute_count_;
  void* (*workspace_)(void* owner, size_t bytes);
  void* owner_;
};

}  // namespace npubench

void launch(const npubench::Call& call, npubench::Stream stream);
