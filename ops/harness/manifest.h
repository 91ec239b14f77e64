// Reads the manifest, the file that tells a program its call. npubench/backends/manifest.py writes it.
//
// It is a row of words, each ended by a NUL byte, so a path or an attribute needs no quoting:
//   OPERATOR REPORT INPUTS OUTPUTS ATTRIBUTES, the last three being counts
//   for each input, then each output:  NAME DTYPE RANK DIM... COUNT STRIDE... LAYOUT MARKER SOURCE RESULT
//   for each attribute:                NAME IS_LIST COUNT (KIND TEXT)...
#pragma once

#include "../npubench.h"

namespace harness {

using namespace npubench;

// Zeroed host memory, which lasts until the program ends.
template <class T>
T* new_array(size_t count) {
  T* array = (T*)calloc(count + 1, sizeof(T));
  if (!array) fail("out of memory for %zu MB: pass a smaller --size", count * sizeof(T) / 1000000);
  return array;
}

// What the program needs to know of a tensor, and `launch` does not.
struct Storage {
  const char* layout;  // ACL's name of the format, such as ND or NZ
  const char* source;  // the file that it starts with, or "" for `fill` repeated
  const char* result;  // the file that an output is written to, or ""
  char fill[32];
};

struct Manifest {
  const char* report;  // the file for what the guard check finds, or ""
  Call call;
  Storage* storage;  // one for each of call.tensors_
};

// The devices are all little-endian, so a value's first bytes are its low ones.
inline void repeat_bits(char* to, size_t bytes, uint64_t bits, size_t width) {
  for (size_t at = 0; at < bytes; at += width) memcpy(to + at, &bits, width);
}

struct Words {
  const char* at;
  const char* end;

  const char* text() {
    if (at >= end) fail("the manifest is cut short: is the disk full?");
    const char* word = at;
    at += strlen(word) + 1;
    return word;
  }

  int64_t integer() { return strtoll(text(), nullptr, 10); }

  const int64_t* integers(int count) {
    int64_t* values = new_array<int64_t>(count);
    for (int i = 0; i < count; ++i) values[i] = integer();
    return values;
  }
};

inline DType dtype_named(const char* name) {
  for (int i = 0; i < kDTypeCount; ++i)
    if (!strcmp(name_of((DType)i), name)) return (DType)i;
  fail("there is no dtype %s", name);
}

inline void read_tensor(Words& words, Tensor& tensor, Storage& storage) {
  tensor.name_ = words.text();
  tensor.dtype_ = dtype_named(words.text());
  tensor.rank_ = (int)words.integer();
  tensor.shape_ = words.integers(tensor.rank_);
  const int stride_count = (int)words.integer();
  tensor.strides_ = stride_count ? words.integers(stride_count) : nullptr;
  storage.layout = words.text();
  repeat_bits(storage.fill, sizeof storage.fill, strtoull(words.text(), nullptr, 10), size_of(tensor.dtype_));
  storage.source = words.text();
  storage.result = words.text();
}

inline Value read_value(Words& words) {
  const char* kind = words.text();
  const char* text = words.text();
  const double real = strtod(text, nullptr);
  const int64_t integer = strtoll(text, nullptr, 10);
  if (!strcmp(kind, "bool")) return {Value::Kind::boolean, integer, real, text};
  if (!strcmp(kind, "int")) return {Value::Kind::integer, integer, real, text};
  if (!strcmp(kind, "float")) return {Value::Kind::real, real > -9e18 && real < 9e18 ? (int64_t)real : 0, real, text};
  return {strcmp(kind, "str") ? Value::Kind::none : Value::Kind::text, 0, 0, text};
}

inline void read_values(Words& words, Attribute& attribute) {
  attribute.name = words.text();
  attribute.is_list = words.integer() != 0;
  attribute.count = (int)words.integer();
  Value* values = new_array<Value>(attribute.count);
  for (int i = 0; i < attribute.count; ++i) values[i] = read_value(words);
  attribute.values = values;
}

inline const char* manifest_path() { return getenv("NPUBENCH_MANIFEST"); }

inline Manifest read_manifest() {
  const char* path = manifest_path();
  if (!path) fail("NPUBENCH_MANIFEST is not set: start this program with `bench.py run`");
  FILE* file = fopen(path, "rb");
  const long bytes = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
  if (bytes < 0) fail("cannot read the manifest %s", path);
  rewind(file);
  char* text = new_array<char>(bytes);
  Words words = {text, text + fread(text, 1, bytes, file)};
  fclose(file);

  Manifest manifest = {};
  Call& call = manifest.call;
  call.operator_name_ = words.text();
  manifest.report = words.text();
  call.input_count_ = (int)words.integer();
  call.output_count_ = (int)words.integer();
  call.attribute_count_ = (int)words.integer();
  const int count = call.input_count_ + call.output_count_;
  call.tensors_ = new_array<Tensor>(count);
  manifest.storage = new_array<Storage>(count);
  call.attributes_ = new_array<Attribute>(call.attribute_count_);
  for (int i = 0; i < count; ++i) read_tensor(words, call.tensors_[i], manifest.storage[i]);
  for (int i = 0; i < call.attribute_count_; ++i) read_values(words, call.attributes_[i]);
  return manifest;
}

}  // namespace harness
