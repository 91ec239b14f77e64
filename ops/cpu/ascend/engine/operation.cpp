// Gathers what an operation touches, and hands it to the observers.
#include <string.h>

#include <vector>

#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

struct Scopes {
  Function function = Function::none;
  int depth = 0;
};

std::vector<Access> accesses;
PerCore<Scopes> scopes;

// A statement such as `a(i) = b(i) + c(i)` takes several references before it uses them.
const void* tensor_elements[8];
unsigned tensor_element_count;

}  // namespace

const char* name_of(Pipe pipe) {
  static const char* const names[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return names[int(pipe)];
}

Operation::Operation(const char* name, Pipe pipe, Form form) : name(name), pipe(pipe), form(form), site(site_here()) {
  running_core(name);
  pause_if_polling();
  accesses.clear();
}

Operation& Operation::touches(Use use, const void* start, size_t bytes, size_t rows, ptrdiff_t pitch) {
  if (!bytes || !rows) return *this;
  if (pitch == ptrdiff_t(bytes)) {
    bytes *= rows;
    rows = 1;
  }
  for (char* row = (char*)start; rows--; row += pitch) {
    Access* last = accesses.empty() ? nullptr : &accesses.back();
    if (last && last->use == use && last->start + last->bytes == row) last->bytes += bytes;
    else accesses.push_back({row, bytes, use});
  }
  return *this;
}

Operation& Operation::needs(const char* operand, const void* start, Space space, uint32_t alignment) {
  if (uintptr_t(start) < 1 << 20)
    fault("%s%s gets a %s that has no memory. %s", name, place(site).text, operand,
          space == Space::global ? "Call SetGlobalBuffer first" : "Take it from a queue or a TBuf, after InitBuffer");
  if (space_of(start) != space)
    fault("%s%s needs its %s in %s, and it is in %s", name, place(site).text, operand, name_of(space),
          name_of(space_of(start)));
  if (const uint32_t excess = uint32_t(offset_of(start)) % alignment)
    fault(
        "%s%s needs its %s at a multiple of %u bytes of %s, and it is %u past one. Round its offset, or its row's "
        "length, up",
        name, place(site).text, operand, alignment, name_of(space), excess);
  return *this;
}

void Operation::issue() {
  follow_polling(*this);
  tell(&Observer::operation, *this);
  for (int i = 0; i < result_count; ++i) results[i]->is_set = true;
}

const Access* Operation::begin() const { return accesses.data(); }
const Access* Operation::end() const { return accesses.data() + accesses.size(); }

FunctionScope::FunctionScope(Function kind) {
  if (scopes->depth++) return;
  scopes->function = kind;
  tell(&Observer::function_started, kind);
}

FunctionScope::~FunctionScope() {
  if (--scopes->depth) return;
  tell(&Observer::function_ended);
  scopes->function = Function::none;
}

Function present_function() { return present_core ? scopes.of(*present_core).function : Function::none; }

void read_scalar(const char* call, void* value, const void* from, size_t bytes) {
  Operation(call, Pipe::S, Form::tensor).reads(from, bytes).issue();
  memcpy(value, from, bytes);
}

void write_scalar(const char* call, void* to, const void* value, size_t bytes) {
  Operation(call, Pipe::S, is_local(to) ? Form::tensor : Form::pointer).writes(to, bytes).issue();
  memcpy(to, value, bytes);
}

void* tensor_element(void* element) {
  tensor_elements[tensor_element_count++ % 8] = element;
  return element;
}

bool is_tensor_element(const void* address) {
  for (const void* element : tensor_elements)
    if (element == address) return true;
  return false;
}

}  // namespace npubench_cpu::ascend
