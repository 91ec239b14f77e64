// The program around the kernels: the list of operators, the command line, tensor files and main.
#pragma once

#include "numbers.h"
#include "tensors.h"

namespace harness {

constexpr size_t kShownResults = 8;
constexpr size_t kStagingBytes = 1 << 22;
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

// Calls visit(host buffer, first element, count) piece by piece, so the host holds no whole tensor.
template <class Element, class Visit>
void in_pieces(size_t count, Visit visit) {
  const size_t piece = kStagingBytes / sizeof(Element);
  Element* staging = (Element*)allocate_on_host(kStagingBytes);
  for (size_t at = 0; at < count; at += piece) visit(staging, at, count - at < piece ? count - at : piece);
  free(staging);
}

template <class Element, class Value>
Element* filled_tensor(size_t count, Value value_at) {
  Element* device = (Element*)allocate(count * sizeof(Element));
  in_pieces<Element>(count, [&](Element* host, size_t at, size_t length) {
    for (size_t i = 0; i < length; ++i) host[i] = value_at(at + i);
    upload(device + at, host, length * sizeof(Element));
  });
  return device;
}

// Without a file, an input repeats eight sample values.
template <class Type, class Element = typename Type::Element>
Element* input_tensor(const char* path, size_t count, int operand) {
  static const float samples[] = {1, 0.5f, 2, -0.25f, 3, -1.5f, 0.75f, 2.5f};
  if (!path)
    return filled_tensor<Element>(count, [&](size_t i) { return Type::narrow(samples[(i + 2 * operand) % 8]); });
  Element* device = (Element*)allocate(count * sizeof(Element));
  FILE* file = fopen(path, "rb");
  in_pieces<Element>(count, [&](Element* host, size_t at, size_t length) {
    if (!file || fread(host, sizeof(Element), length, file) != length)
      fail("cannot read %zu elements from %s", count, path);
    upload(device + at, host, length * sizeof(Element));
  });
  fclose(file);
  return device;
}

template <class Type, class Element = typename Type::Element>
void report_output(const Element* device, size_t count, const char* path) {
  FILE* file = path ? fopen(path, "wb") : nullptr;
  bool written = file != nullptr;
  in_pieces<Element>(count, [&](Element* host, size_t at, size_t length) {
    download(host, device + at, length * sizeof(Element));
    for (size_t i = at; i < count && i < kShownResults; ++i)
      printf("result[%zu] = %f\n", i, Type::widen(host[i]));
    written = written && fwrite(host, sizeof(Element), length, file) == length;
  });
  if (file && fclose(file)) written = false;
  if (path && !written) fail("cannot write %s: free some disk space, or set TMPDIR", path);
}

template <class Type, class Element = typename Type::Element>
void run_operator(const Operator& op, Launcher launcher, const Arguments& arguments) {
  Tensors tensors = {};
  tensors.rows = arguments.size("--rows", op.axis < 0 ? "1" : "78");
  tensors.columns = arguments.size("--columns", op.axis < 0 ? "4099" : "250");
  if (tensors.rows > (1ull << 36) / tensors.columns) fail("a tensor may have 2^36 elements at most");
  const size_t count = tensors.rows * tensors.columns;
  const size_t output_count = op.axis < 0 ? count : op.axis == 1 ? tensors.rows : tensors.columns;
  const size_t traffic_bytes = (op.arity * count + output_count) * sizeof(Element);
  const bool timed = strcmp(arguments.text("--timed", "1"), "0") != 0;
  // An element that the kernel never writes keeps this NaN. On x86 and Arm, the low bytes come first.
  const Element marker = same_bits<Element>(strtoul(arguments.text("--marker", "ffffffff"), nullptr, 16));

  open_device();
  for (int operand = 0; operand < op.arity; ++operand)
    tensors.inputs[operand] = input_tensor<Type>(arguments.text(operand ? "--y" : "--x"), count, operand);
  Element* output = filled_tensor<Element>(output_count, [&](size_t) { return marker; });
  tensors.output = output;
  run_and_time([&] { launcher(tensors); },
               [&] { report_output<Type>(output, output_count, arguments.text("--output")); }, timed);
  tensors.release_all();
  printf("TRAFFIC_BYTES=%zu\n", traffic_bytes);
  if (timed) time_yardsticks(traffic_bytes);
}

}  // namespace harness

int main(int count, char** words) {
  using namespace harness;
  const Arguments arguments = {count, words};
  arguments.check();
  const Operator& op = find_operator(arguments);
  const char* dtype = arguments.text("--dtype", "float32");
  if (!strcmp(dtype, "float32")) run_operator<Float32>(op, op.float32, arguments);
  else if (!strcmp(dtype, "float16")) run_operator<Float16>(op, op.float16, arguments);
  else if (!strcmp(dtype, "bfloat16")) run_operator<BFloat16>(op, op.bfloat16, arguments);
  else fail("--dtype takes float32, float16 or bfloat16");
}
