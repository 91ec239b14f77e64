// Finds the memory that each load and store falls in, and checks its bounds and alignment.
#include "checker.h"

namespace npubench_cpu {
namespace {

// A history is six times as large as its memory, so only the start of a tensor has one.
constexpr size_t kBytesWithHistory = 4 << 20;

WordHistory* shared_histories[kMostSharedVariables];

WordHistory* new_history(size_t bytes) {
  void* history = calloc(bytes / 4 + 1, sizeof(WordHistory));
  if (!history) fault("the checker ran out of memory");
  return static_cast<WordHistory*>(history);
}

inline void check_words(const Region& region, size_t offset, size_t end, bool is_write, const void* code) {
  for (size_t word = offset / 4; 4 * word < end; ++word) {
    const unsigned from = offset > 4 * word ? offset % 4 : 0, to = end < 4 * word + 4 ? end % 4 : 4;
    check_order(region, word, (1u << to) - (1u << from), is_write, code);
  }
}

void check_shared(const SharedVariable& variable, uintptr_t address, size_t bytes, bool is_write, const void* code) {
  if (address < variable.start || address + bytes > variable.start + variable.bytes)
    fault_outside(is_write ? "wrote" : "read", address, bytes, code);
  WordHistory*& history = shared_histories[&variable - shared_variables];
  if (!history) history = new_history(variable.name ? variable.bytes : kMostSharedBytes);
  const size_t offset = address - variable.start;
  prepare_shared(variable);
  check_words({nullptr, &variable, variable.start, history}, offset, offset + bytes, is_write, code);
  track_written(variable, offset, bytes, is_write, code);
}

void check_global(Allocation& allocation, uintptr_t address, size_t bytes, bool is_write, const void* code) {
  if (address < allocation.tensor_start || address + bytes > allocation.tensor_end) {
    // The guards' owner reports a write into them, together with the wrong values.
    if (is_write && address >= allocation.start && address + bytes <= allocation.end) return;
    fault_outside(is_write ? "wrote" : "read", address, bytes, code);
  }
  const size_t offset = address - allocation.tensor_start;
  if (allocation.is_input_only || offset + bytes > kBytesWithHistory) return;
  if (!allocation.history) allocation.history = new_history(min(allocation.end - allocation.start, kBytesWithHistory));
  check_words({&allocation, nullptr, allocation.tensor_start, static_cast<WordHistory*>(allocation.history)}, offset,
              offset + bytes, is_write, code);
}

void check_host(uintptr_t address, bool is_write, const void* code) {
  const Allocation* near = allocation_near(address);
  if (near && !near->is_for_host_too && address >= near->start && address < near->end)
    fault("host code %s %s%s, which is device memory: use a kernel or cudaMemcpy", is_write ? "wrote" : "read",
          near->name, place(code).text);
}

__attribute__((noinline)) void check_data(uintptr_t address, size_t bytes, bool is_write, const void* code) {
  if (!running.launch) return check_host(address, is_write, code);
  if (!running.has_rank || stacks.contains(address) || !bytes) return;
  finish_access(is_write);
  if (const SharedVariable* variable = shared_variable_near(address))
    check_shared(*variable, address, bytes, is_write, code);
  else if (Allocation* allocation = allocation_near(address)) check_global(*allocation, address, bytes, is_write, code);
  else if (address - uintptr_t(running.launch->call) >= running.launch->call_bytes)
    fault_outside(is_write ? "wrote" : "read", address, bytes, code);
}

// Most accesses are to threadIdx and its kind. A null pointer passes here, and crashes.
inline void on_access(const void* memory, size_t bytes, bool is_write, const void* code) {
  if (uintptr_t(memory) >= uintptr_t(_end)) check_data(uintptr_t(memory), bytes, is_write, code);
  else if (is_write && replay.is_running) note_variable_store(memory, bytes);
}

uint64_t absent_lane_read(unsigned rank, unsigned lane, const void* code) {
  if (!suspicions[kAbsentLane].text[0])
    suspicions[kAbsentLane] = format(
        "a divergent shuffle: thread %s read lane %u%s, which has returned, does not exist, "
        "or is not in the mask",
        thread_name(rank).text, lane, place(code).text);
  return replay.filler * 0x0101010101010101;
}

const Observer checker = {
    [] { order_launch(), keep_snapshot(); },
    [] { order_block(), forget_shared_memory(); },
    [] { finish_access(true); },
    order_barrier,
    order_lanes,
    // Code that fences has its own protocol, which cannot be followed: all that came before counts as ordered.
    order_launch,
    absent_lane_read,
    judge_suspicions,
    [](Allocation& allocation) { free(allocation.history); },
    earlier_suspicion,
};

// The start of what -fsanitize=alignment knows of an access.
struct TypeMismatch {
  const char* file;
  uint32_t line, column;
  const void* type;
  unsigned char alignment_log2;
};

// What -fsanitize=float-cast-overflow knows of a cast.
struct FloatCast {
  const char* file;
  uint32_t line, column;
  const struct {
    uint16_t kind, info;  // of an integer: twice the log2 of its bits, and 1 more if it is signed
  } *from, *to;
};

}  // namespace

#define CALLER __builtin_return_address(0)

extern "C" {

void __tsan_init() { observer = &checker; }

// Local arrays are left alone: on a GPU they are registers, which have no alignment.
void __ubsan_handle_type_mismatch_v1(const TypeMismatch* mismatch, uintptr_t address) {
  if (!running.has_rank) return;
  const Allocation* allocation = allocation_near(address);
  const SharedVariable* variable = shared_variable_near(address);
  if (!allocation && !variable) return;
  fault("misaligned address: a load or store%s needs a multiple of %u bytes, and is at byte %td of %s",
        place(CALLER).text, 1u << mismatch->alignment_log2,
        ptrdiff_t(address - (variable ? variable->start : allocation->tensor_start)),
        variable ? shared_name(*variable).text : allocation->name);
}

// A GPU clamps to 32 and 64 bits. A narrower result is undefined there too, and g++ may hide that by clamping.
void __ubsan_handle_float_cast_overflow(const FloatCast* cast, uintptr_t bits) {
  const double value = cast->from->info == 32 ? bits_as<float>(uint32_t(bits)) : bits_as<double>(bits);
  const int width = 1 << cast->to->info / 2;
  if (running.has_rank && !replay.is_running && width >= 8 && width < 32 && isfinite(value))
    fault("cast %g to %sint%d%s, which cannot hold it: clamp it first, or go through int to wrap around", value,
          cast->to->info & 1 ? "" : "u", width, place(CALLER).text);
}

}  // extern "C"
}  // namespace npubench_cpu

#include "../../core/access_hooks.h"
