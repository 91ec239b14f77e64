// Each call of a kernel becomes one operation: its pipe, the bytes that it reads and writes, and its source line.
// The checker, the counts and the model see that one stream.
//
//     Operation operation("Abs", Pipe::V, Form::tensor);
//     operation.work = {Instruction::abs, type, registers};
//     operation.reads(from, bytes).writes(to, bytes).issue();
//     compute(...);   only now, since `issue` checks the bounds, and in a replay it changes undefined bytes
#pragma once

#include "instructions.h"
#include "local_memory.h"

namespace npubench_cpu::ascend {

enum class Pipe : uint8_t { S, V, M, MTE1, MTE2, MTE3, FIX, all };
constexpr int kPipes = 7;
const char* name_of(Pipe pipe);

enum class Form : uint8_t {
  tensor,   // it takes tensors, so the compiler orders it against GetValue and SetValue
  pointer,  // it takes raw pointers or registers
  uncached  // a scalar access to global memory that goes past the core's cache, such as an atomic
};

enum class Use : uint8_t {
  read,
  write,
  update,  // an atomic read and write, which commutes with others
  spoil    // a write of bytes that the hardware does not define, such as padding. The checker fills them
};

struct Access {
  char* start;
  size_t bytes;
  Use use;
};

// What the observers know of the value in a vector or mask register. It is copied with the register.
struct Value {
  bool is_set = false;
  uint64_t loads = 0;      // the checker's: the loads that it was computed from
  double ready_cycle = 0;  // the model's
};

// What an operation costs the vector unit.
struct Work {
  Instruction instruction = Instruction::none;
  Type type = Type::other;
  uint32_t repeats = 1;  // how many registers of 256 bytes it goes through
  uint8_t sources = 0;   // for a call on memory: how many tensors it loads for each
  bool is_merging = false;
};

class Operation {
 public:
  Operation(const char* name, Pipe pipe, Form form);
  Operation(const Operation&) = delete;

  // Name exactly the bytes that the hardware uses: none that a mask or a stride leaves out. A register's load is the
  // exception, since it knows no mask. Stretches that touch are joined. Only one operation is open at a time.
  Operation& touches(Use use, const void* start, size_t bytes, size_t rows = 1, ptrdiff_t pitch = 0);
  Operation& reads(const void* start, size_t bytes, size_t rows = 1, ptrdiff_t pitch = 0) {
    return touches(Use::read, start, bytes, rows, pitch);
  }
  Operation& writes(const void* start, size_t bytes, size_t rows = 1, ptrdiff_t pitch = 0) {
    return touches(Use::write, start, bytes, rows, pitch);
  }

  // A register that it reads, and one that it sets.
  Operation& takes(const Value& value) { return operands[operand_count++] = &value, *this; }
  Operation& gives(Value& value) { return results[result_count++] = &value, *this; }

  // A fault unless `operand`, as in "dst", lies in `space` at a multiple of `alignment` bytes.
  Operation& needs(const char* operand, const void* start, Space space, uint32_t alignment = kBlockBytes);

  void issue();

  const Access* begin() const;
  const Access* end() const;

  const char* name;
  Pipe pipe;
  Form form;
  Site site;
  Work work;
  const Value* operands[6];
  Value* results[3];
  int operand_count = 0, result_count = 0;
};

// The instructions of a SIMD or SIMT vector function, which all belong to the V pipe. Scopes may nest.
enum class Function : uint8_t { none, simd, simt };

class FunctionScope {
 public:
  explicit FunctionScope(Function kind = Function::simd);
  FunctionScope(const FunctionScope&) = delete;
  ~FunctionScope();
};

Function present_function();

// Each byte of a register that nothing has set yet.
unsigned char unset_register_byte();

// GetValue and SetValue. The compiler orders these against tensor calls, but for a store to global memory.
void read_scalar(const char* call, void* value, const void* from, size_t bytes);
void write_scalar(const char* call, void* to, const void* value, size_t bytes);
// operator() gives a reference. Loads and stores through it count as GetValue and SetValue.
void* tensor_element(void* element);

}  // namespace npubench_cpu::ascend
