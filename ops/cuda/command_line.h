// A macro's operator also runs with no manifest. Its call then comes from the command line.
#pragma once

#include "../harness/manifest.h"
#include "registry.h"

namespace harness {

constexpr char kUsage[] =
    "[--op NAME] [--dtype float32|float16|bfloat16] [--rows N] [--columns N] [--x FILE] [--y FILE] [--output FILE] "
    "[--timed 0|1]";

struct Arguments {
  int count;
  char** words;

  const char* text(const char* flag, const char* otherwise) const {
    for (int i = 1; i + 1 < count; i += 2)
      if (!strcmp(words[i], flag)) return words[i + 1];
    return otherwise;
  }

  int64_t size(const char* flag, const char* otherwise) const {
    char* end;
    const long long value = strtoll(text(flag, otherwise), &end, 10);
    if (*end || value < 1 || value > 1ll << 36) fail("%s takes a number from 1 to 2^36", flag);
    return value;
  }

  void check() const {
    for (int i = 1; i < count; i += 2) {
      if (!strcmp(words[i], "--help")) printf("usage: %s %s\n", words[0], kUsage), exit(0);
      char listed[64];
      snprintf(listed, sizeof listed, "[%s ", words[i]);
      if (i + 1 == count || !strstr(kUsage, listed)) fail("usage: %s %s", words[0], kUsage);
    }
  }

  // Like ops/abs_cuda, each link to a binary is named for one of its operators.
  const char* operator_name() const {
    const char* slash = strrchr(words[0], '/');
    char* name = strdup(slash ? slash + 1 : words[0]);
    const size_t length = strlen(name);
    if (length > 5 && !strcmp(name + length - 5, "_cuda")) name[length - 5] = 0;
    return text("--op", name);
  }
};

// These need no rounding and are no subnormals, so their bits in each dtype are a shift away.
inline void fill_with_samples(Storage& storage, DType dtype, int operand) {
  const float samples[] = {1, 0.5f, 2, -0.25f, 3, -1.5f, 0.75f, 2.5f};
  for (size_t i = 0; i < sizeof storage.fill / size_of(dtype); ++i) {
    uint32_t bits;
    memcpy(&bits, &samples[(i + 2 * operand) % 8], 4);
    if (dtype == DType::bfloat16) bits >>= 16;
    if (dtype == DType::float16) bits = (bits >> 16 & 0x8000u) | ((bits & 0x7fffffffu) - (112u << 23)) >> 13;
    memcpy(storage.fill + i * size_of(dtype), &bits, size_of(dtype));
  }
}

inline Manifest manifest_from(const Arguments& arguments) {
  const Operator& op = Operator::named(arguments.operator_name());
  const DType dtype = dtype_named(arguments.text("--dtype", "float32"));
  if (dtype > DType::bfloat16) fail("--dtype takes float32, float16 or bfloat16");
  int64_t* shape = new_array<int64_t>(2);
  shape[0] = arguments.size("--rows", op.axis < 0 ? "1" : "78");
  shape[1] = arguments.size("--columns", op.axis < 0 ? "4099" : "250");
  if (shape[0] > (1ll << 36) / shape[1]) fail("a tensor may have 2^36 elements at most");

  Manifest manifest = {
      "", {op.name, new_array<Tensor>(3), op.arity, 1, nullptr, 0, nullptr, nullptr}, new_array<Storage>(3)};
  for (int i = 0; i < op.arity; ++i) {
    manifest.call.tensors_[i] = {i ? "y" : "x", dtype, 2, shape, nullptr, nullptr};
    manifest.storage[i] = {"ND", arguments.text(i ? "--y" : "--x", ""), "", {}};
    fill_with_samples(manifest.storage[i], dtype, i);
  }
  manifest.call.tensors_[op.arity] = {"out",   dtype,  op.axis < 0 ? 2 : 1, op.axis == 0 ? shape + 1 : shape,
                                      nullptr, nullptr};
  manifest.storage[op.arity] = {"ND", "", arguments.text("--output", ""), {}};
  memset(manifest.storage[op.arity].fill, 0xff, sizeof manifest.storage->fill);
  return manifest;
}

}  // namespace harness
