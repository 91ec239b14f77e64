// The program around the kernels: the list of operators, the command line, tensor files and main.
#pragma once

#include "numbers.h"
#include "tensors.h"

namespace harness {

constexpr size_t kShownResults = 8;
constexpr char kUsage[] =
    "[--op NAME] [--dtype float32|float16|bfloat16] [--rows N] [--columns N] "
    "[--x FILE] [--y FILE] [--output FILE] [--marker HEX] [--timed 0|1]";

using Launcher = void (*)(Tensors&);

struct Operator;
static const Operator* newest_operator;

struct Operator {
  const char* name;
  int arity;
  int axis;  // the one that is reduced, or -1
  Launcher float32, float16, bfloat16;
  const Operator* previous;

  // Links the operator, which must be stored at `place`, into the program's list.
  template <template <class...> class Kernel, class Op>
  static Operator of(const char* name, const Operator* place) {
    const Operator* previous = newest_operator;
    newest_operator = place;
    return {name, Op::arity, Op::axis, Kernel<Op, Float32>::run, Kernel<Op, Float16>::run,
            Kernel<Op, BFloat16>::run, previous};
  }
};

struct Arguments {
  int count;
  char** words;

  const char* text(const char* flag, const char* otherwise = nullptr) const {
    for (int i = 1; i < count; i += 2)
      if (!strcmp(words[i], flag)) return words[i + 1];
    return otherwise;
  }

  size_t size(const char* flag, const char* otherwise) const {
    char* end;
    long long value = strtoll(text(flag, otherwise), &end, 10);
    if (*end || value < 1 || value > 1ll << 36) fail("%s takes a number from 1 to 2^36", flag);
    return value;
  }

  void check() const {
    for (int i = 1; i < count; i += 2) {
      char listed[64];
      snprintf(listed, sizeof listed, "[%s ", words[i]);
      if (i + 1 == count || !strstr(kUsage, listed)) fail("usage: %s %s", words[0], kUsage);
    }
  }
};

// One binary may hold many operators. Like ops/abs_cuda, each link to it is named for one.
inline const Operator& find_operator(const Arguments& arguments) {
  const char* slash = strrchr(arguments.words[0], '/');
  const char* program = slash ? slash + 1 : arguments.words[0];
  const char* asked = arguments.text("--op");
  if (!asked && newest_operator && !newest_operator->previous) return *newest_operator;
  for (const Operator* op = newest_operator; op; op = op->previous) {
    size_t length = strlen(op->name);
    if (asked ? !strcmp(asked, op->name)
              : !strncmp(program, op->name, length) && !strcmp(program + length, "_cuda"))
      return *op;
  }
  fail("this binary has no operator %s: name each operator as its .cu file", asked ? asked : program);
}

// A dtype at run time. Were this code a template, compiling one operator would take a second more.
struct DType {
  const char* name;
  size_t bytes;
  float (*widen)(const void* element);
  void (*narrow)(float value, void* element);
  Launcher Operator::*launcher;

  template <class Type, class Element = typename Type::Element>
  static DType of(const char* name, Launcher Operator::*launcher) {
    return {name, sizeof(Element), [](const void* element) { return Type::widen(*(const Element*)element); },
            [](float value, void* element) { *(Element*)element = Type::narrow(value); }, launcher};
  }
};

inline DType find_dtype(const char* name) {
  const DType dtypes[] = {DType::of<Float32>("float32", &Operator::float32),
                          DType::of<Float16>("float16", &Operator::float16),
                          DType::of<BFloat16>("bfloat16", &Operator::bfloat16)};
  for (const DType& dtype : dtypes)
    if (!strcmp(dtype.name, name)) return dtype;
  fail("--dtype takes float32, float16 or bfloat16");
}

// Tensors pass through here piece by piece, so the host holds no whole one.
alignas(16) static char staging[1 << 22];

inline size_t piece_at(size_t at, size_t bytes) { return bytes - at < sizeof staging ? bytes - at : sizeof staging; }

// Fills a new tensor from a file or, without one, by repeating the first `period` bytes of `staging`.
inline char* new_tensor(size_t bytes, const char* path, size_t period) {
  char* device = (char*)allocate(bytes);
  FILE* file = path ? fopen(path, "rb") : nullptr;
  for (; !path && period < piece_at(0, bytes); period *= 2) memcpy(staging + period, staging, period);
  for (size_t at = 0; at < bytes; at += sizeof staging) {
    if (path && !(file && fread(staging, piece_at(at, bytes), 1, file))) fail("cannot read %zu bytes from %s", bytes, path);
    upload(device + at, staging, piece_at(at, bytes));
  }
  if (file) fclose(file);
  return device;
}

inline char* input_tensor(const DType& dtype, size_t count, const char* path, int operand) {
  const float samples[] = {1, 0.5f, 2, -0.25f, 3, -1.5f, 0.75f, 2.5f};
  for (int i = 0; i < 8; ++i) dtype.narrow(samples[(i + 2 * operand) % 8], staging + i * dtype.bytes);
  return new_tensor(count * dtype.bytes, path, 8 * dtype.bytes);
}

// An element that the kernel never writes keeps this NaN. On x86 and Arm, the low bytes come first.
inline char* marked_output(const DType& dtype, size_t count, const char* marker_hex) {
  const unsigned long marker = strtoul(marker_hex, nullptr, 16);
  memcpy(staging, &marker, dtype.bytes);
  return new_tensor(count * dtype.bytes, nullptr, dtype.bytes);
}

inline void report_output(const DType& dtype, const char* device, size_t count, const char* path) {
  const size_t bytes = count * dtype.bytes;
  FILE* file = path ? fopen(path, "wb") : nullptr;
  bool written = file != nullptr;
  for (size_t at = 0; at < bytes && (written || at == 0); at += sizeof staging) {
    download(staging, device + at, piece_at(at, bytes));
    for (size_t i = 0; at == 0 && i < count && i < kShownResults; ++i)
      printf("result[%zu] = %f\n", i, dtype.widen(staging + i * dtype.bytes));
    written = written && fwrite(staging, piece_at(at, bytes), 1, file);
  }
  if (file && fclose(file)) written = false;
  if (path && !written) fail("cannot write %s: free some disk space, or set TMPDIR", path);
}

inline void run_operator(const Operator& op, const DType& dtype, const Arguments& arguments) {
  Tensors tensors = {};
  tensors.rows = arguments.size("--rows", op.axis < 0 ? "1" : "78");
  tensors.columns = arguments.size("--columns", op.axis < 0 ? "4099" : "250");
  if (tensors.rows > (1ull << 36) / tensors.columns) fail("a tensor may have 2^36 elements at most");
  const size_t count = tensors.rows * tensors.columns;
  const size_t output_count = op.axis < 0 ? count : op.axis == 1 ? tensors.rows : tensors.columns;
  const size_t traffic_bytes = (op.arity * count + output_count) * dtype.bytes;
  const bool timed = strcmp(arguments.text("--timed", "1"), "0") != 0;

  open_device();
  for (int operand = 0; operand < op.arity; ++operand)
    tensors.inputs[operand] = input_tensor(dtype, count, arguments.text(operand ? "--y" : "--x"), operand);
  char* output = marked_output(dtype, output_count, arguments.text("--marker", "ffffffff"));
  tensors.output = output;
  run_and_time([&] { (op.*dtype.launcher)(tensors); },
               [&] { report_output(dtype, output, output_count, arguments.text("--output")); }, timed);
  tensors.release_all();
  printf("TRAFFIC_BYTES=%zu\n", traffic_bytes);
  if (timed) time_yardsticks(traffic_bytes);
}

}  // namespace harness

int main(int count, char** words) {
  using namespace harness;
  const Arguments arguments = {count, words};
  arguments.check();
  run_operator(find_operator(arguments), find_dtype(arguments.text("--dtype", "float32")), arguments);
}
