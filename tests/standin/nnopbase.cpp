// A stand-in for CANN's libnnopbase: arguments, executors, and the kernels behind them.
// With STANDIN_ARGUMENTS=FILE, each call adds a line of JSON with what it received.
#include "kernel_lookup.h"
#include "operators.h"
#include "standin_kernel.h"

extern "C" const char* standin_soc();
extern "C" aclError standin_error(aclError code, const char* message);

constexpr uint64_t kWorkspaceBytes = 96;

static void print_number(FILE* file, Number value) {
  if (value != value) fputs("NaN", file);
  else if (fabsl(value) == INFINITY) fputs(value < 0 ? "-Infinity" : "Infinity", file);
  else if (value == truncl(value) && fabsl(value) < 2e19) fprintf(file, "%.0Lf", value);
  else fprintf(file, "%.17g", (double)value);
}

template <class PrintItem>
static void print_list(FILE* file, const char* before, int64_t count, PrintItem print_item) {
  fprintf(file, "%s[", before);
  for (int64_t i = 0; i < count; ++i) fputs(i ? ", " : "", file), print_item(i);
  fputs("]", file);
}

static void print_argument(FILE* file, const Argument& argument) {
  auto numbers = [&](const char* before, int64_t count, auto* values) {
    print_list(file, before, count, [&](int64_t i) { print_number(file, values[i]); });
  };
  if (argument.kind == Argument::kBool) {
    fputs(argument.number ? "true" : "false", file);
  } else if (argument.kind <= Argument::kReal) {
    print_number(file, argument.number);
  } else if (!argument.pointer) {
    fputs("null", file);
  } else if (argument.kind == Argument::kText) {
    fputc('"', file);
    for (auto at = (const unsigned char*)argument.pointer; *at; ++at) fprintf(file, *at < 128 ? "\\u%04x" : "%c", *at);
    fputc('"', file);
  } else if (argument.kind == Argument::kNumbers) {
    numbers("", ((const Numbers*)argument.pointer)->count, ((const Numbers*)argument.pointer)->values);
  } else if (argument.kind == Argument::kScalar) {
    fprintf(file, "{\"dtype\": %d, \"value\": ", ((const aclScalar*)argument.pointer)->dtype);
    print_number(file, ((const aclScalar*)argument.pointer)->value);
    fputs("}", file);
  } else if (argument.kind == Argument::kTensor) {
    const aclTensor& tensor = *(const aclTensor*)argument.pointer;
    fprintf(file, "{\"dtype\": %d, \"format\": %d", tensor.dtype, tensor.format);
    numbers(", \"shape\": ", tensor.rank, tensor.dims);
    numbers(", \"strides\": ", tensor.rank, tensor.strides);
    numbers(", \"storage\": ", tensor.storage_rank, tensor.storage);
    print_list(file, ", \"values\": ", tensor.count() < 64 ? tensor.count() : 64,
               [&](int64_t i) { print_number(file, load(tensor.at(i, tensor), tensor.dtype)); });
    fputs("}", file);
  } else {
    const Handles& list = *(const Handles*)argument.pointer;
    print_list(file, "", list.count, [&](int64_t i) {
      if (argument.kind == Argument::kTensors) print_argument(file, (const aclTensor*)list.members[i]);
      else print_argument(file, (const aclScalar*)list.members[i]);
    });
  }
}

static void print_call(const aclOpExecutor& work, const char* names) {
  FILE* file = getenv("STANDIN_ARGUMENTS") ? fopen(getenv("STANDIN_ARGUMENTS"), "a") : nullptr;
  if (!file) return;
  fprintf(file, "{\"function\": \"%s\", \"arguments\": {", work.function);
  for (int i = 0; i < work.count; names += strcspn(names, " ") + 1, ++i) {
    fprintf(file, "%s\"%.*s\": ", i ? ", " : "", (int)strcspn(names, " "), names);
    print_argument(file, work.arguments[i]);
  }
  fputs("}}\n", file);
  fclose(file);
}

// The checks of opbase's Validate, and of ops-nn's aclnn_matmul.cpp.
static const char* refusal(const aclOpExecutor& work) {
  for (int i = 0; i < work.count; ++i) {
    if (work.arguments[i].kind != Argument::kTensor || !work.arguments[i].pointer) continue;
    const aclTensor& tensor = work.tensor(i);
    const bool is_nz = tensor.format == ACL_FORMAT_FRACTAL_NZ;
    if (is_nz && (tensor.storage_rank != 4 || tensor.rank != 2)) return "an NZ matrix needs a storage shape of rank 4";
    if (is_nz && tensor.dtype == ACL_FLOAT) return "Float32 weight NZ is unsupported by the current SOC version";
    if (tensor.count() && tensor.at(tensor.count() - 1, tensor) >= tensor.memory + tensor.storage_bytes())
      return "the view reaches past its storage";
  }
  const int first = work.is("Addmm") || work.is("AddmmWeightNz");
  if (first || work.is("Matmul") || work.is("MatmulWeightNz")) {
    if (work.tensor(first).dims[1] != work.tensor(first + 1).dims[0]) return "The k-axis of the two inputs are different";
    if (strstr(work.function, "WeightNz") && work.tensor(first + 1).format != ACL_FORMAT_FRACTAL_NZ)
      return "Format of mat2 must be FRACTAL_NZ";
  }
  return nullptr;
}

aclnnStatus standin_plan(const char* function, const char* kernel, const char* names, const Argument* arguments,
                         int count, uint64_t* workspace_bytes, aclOpExecutor** executor) {
  void* kept = memcpy(malloc(count * sizeof(Argument)), arguments, count * sizeof(Argument));
  const aclOpExecutor work = {function, (Argument*)kept, count, false, false};
  print_call(work, names);
  if (work.is("Add") && work.scalar(2) != 1 && *kernel) kernel = "axpy";
  if (const char* reason = refusal(work)) return standin_error(161002, reason);
  if (fault("561103") || (*kernel && !find_kernel(kernel, standin_soc(), kernel_text, sizeof kernel_text))) return 561103;
  if (fault("161001")) return 161001;
  *workspace_bytes = kWorkspaceBytes;
  *executor = new aclOpExecutor(work);
  return 0;
}

static void write_astray(const aclTensor& input, const aclTensor& out, char* workspace) {
  char* end = out.memory + out.storage_bytes();
  if (fault("overrun")) memset(end, 0, 40);
  if (fault("underrun")) memset(out.memory - 8, 0, 8);
  if (fault("rounds_up")) memset(end, 0, -out.storage_bytes() & 31);
  if (fault("changes_input")) input.memory[8] ^= 1;
  if (fault("fills_gap")) memset(out.memory + size_of(out.dtype), 0, size_of(out.dtype));
  if (fault("adds_to_workspace")) *(float*)out.memory += *(float*)workspace;
  if (fault("workspace_overrun")) memset(workspace, 0, kWorkspaceBytes + 32);
}

aclnnStatus standin_run(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor) {
  static int launches;
  if (!workspace || workspace_bytes < kWorkspaceBytes) return 161001;
  if (executor->is_used && !executor->is_repeatable) return standin_error(561000, "the executor was already used");
  executor->is_used = true;
  if (fault("no_launch")) return 0;
  Computation computation = {*executor};
  const bool has_tensor = executor->arguments[0].kind == Argument::kTensor && executor->arguments[0].pointer;
  standin_launched(2, 3000 + (has_tensor ? executor->tensor(0).count() / 64 : 0));
  if (!launches++ && !fault("writes_nothing")) computation.run();  // nobody looks at a timed launch's values
  if (computation.first_output && has_tensor) write_astray(executor->tensor(0), *computation.first_output, (char*)workspace);
  return 0;
}

template <class Handle, class T>
static Handle* numbers(const T* values, uint64_t count) {
  Numbers* array = new Numbers{(int)count, new Number[count]};
  for (uint64_t i = 0; i < count; ++i) array->values[i] = values[i];
  return (Handle*)array;
}

template <class Handle, class T>
static Handle* handles(const T* const* values, uint64_t count) {
  return (Handle*)new Handles{(int)count, (const void**)memcpy(new void*[count], values, count * sizeof(void*))};
}

extern "C" {
aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType dtype, const int64_t* strides, int64_t offset,
                           aclFormat format, const int64_t* storage, uint64_t storage_rank, void* memory) {
  if (rank > 10 || storage_rank > 10) return nullptr;
  aclTensor* tensor = new aclTensor{(int)rank, (int)storage_rank, {}, {}, {}, dtype, format, (char*)memory};
  tensor->memory += offset * size_of(dtype);
  memcpy(tensor->dims, dims, 8 * rank);
  memcpy(tensor->strides, strides, 8 * rank);
  memcpy(tensor->storage, storage, 8 * storage_rank);
  return tensor;
}

aclScalar* aclCreateScalar(void* value, aclDataType dtype) { return new aclScalar{dtype, load(value, dtype)}; }
aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) { return numbers<aclIntArray>(values, count); }
aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count) { return numbers<aclFloatArray>(values, count); }
aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count) { return numbers<aclBoolArray>(values, count); }
aclTensorList* aclCreateTensorList(const aclTensor* const* all, uint64_t count) { return handles<aclTensorList>(all, count); }
aclScalarList* aclCreateScalarList(const aclScalar* const* all, uint64_t count) { return handles<aclScalarList>(all, count); }

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  executor->is_repeatable = !fault("unrepeatable");
  return executor->is_repeatable ? 0 : 561000;
}
}
