// The other calls that reach the checker: the engine's, and those of the sanitizers beyond plain loads and stores.
#include "../../core/host_atomics.h"
#include "checker.h"

namespace npubench_cpu {
namespace {

void on_launch(Work work) {
  start_suspicions_of_launch();
  order_work(work, running.launch->name, true);
}

void on_copy(Work work, const char* call, const void* to, const void* from, size_t bytes) {
  constexpr size_t kLargestTableBytes = 32 << 10;  // of pointers; the harness uploads larger pieces
  order_work(work, call, false);
  if (from) check_copied(from, bytes, false);
  check_copied(to, bytes, true);
  if (from && bytes <= kLargestTableBytes && !allocation_near(uintptr_t(from)) && !variable_at(uintptr_t(from)))
    note_handed_addresses(from, bytes);
}

unsigned char on_absent_lane(unsigned rank, unsigned lane, const void* code) {
  const Site site = site_of(code);
  if (is_new_suspicion(Doubt::absent_lane, site))
    suspect(
        Doubt::absent_lane, site,
        format(
            "a divergent shuffle: thread %s read lane %u%s, which has returned, does not exist, or is not in the mask",
            thread_name(rank).text, lane, place(code).text));
  return filler_for(Doubt::absent_lane, site);
}

unsigned char on_undefined_value(const char* what, const void* code) {
  const Site site = site_of(code);
  if (is_new_suspicion(Doubt::undefined, site))
    suspect(Doubt::undefined, site, format("a value that is undefined%s: %s", place(code).text, what));
  return filler_for(Doubt::undefined, site);
}

// libcu++'s atomics. One that releases is a fence and a store.
void on_library_atomic(const void* memory, size_t bytes, bool is_write, bool releases, const void* code) {
  if (!running.has_rank) return;
  if (releases) note_fence(AccessKind::atomic);
  if (bytes) on_access_as(AccessKind::atomic, memory, bytes, is_write, code);
}

const Observer checker = {
    on_launch,
    on_copy,
    note_handed_addresses,
    [] { order_block(), forget_shared_memory(); },
    [] { finish_access(true); },
    order_barrier,
    order_lanes,
    note_fence,
    on_absent_lane,
    on_undefined_value,
    judge_suspicions,
    [](Allocation& allocation) { delete static_cast<History*>(allocation.history); },
    earlier_suspicion,
};

// The start of what -fsanitize=alignment and object-size know of an access.
struct TypeMismatch {
  const char* file;
  uint32_t line, column;
  const void* type;
  unsigned char alignment_log2;
};

}  // namespace

#define CALLER __builtin_return_address(0)
#define VOLATILE_HOOKS(prefix, bytes)                                                                              \
  void prefix##_read##bytes(void* memory) { on_access_as(AccessKind::is_volatile, memory, bytes, false, CALLER); } \
  void prefix##_write##bytes(void* memory) { on_access_as(AccessKind::is_volatile, memory, bytes, true, CALLER); }
#define VOLATILE_SIZE(bytes) VOLATILE_HOOKS(__tsan_volatile, bytes) VOLATILE_HOOKS(__tsan_unaligned_volatile, bytes)

extern "C" {

void __tsan_init() {
  observer = &checker;
  atomic_hook = on_library_atomic;
}

VOLATILE_SIZE(1)
VOLATILE_SIZE(2)
VOLATILE_SIZE(4)
VOLATILE_SIZE(8)
VOLATILE_SIZE(16)

// A local array may be misaligned: on a GPU it is registers. An aligned address is one outside its variable.
void __ubsan_handle_type_mismatch_v1(const TypeMismatch* mismatch, uintptr_t address) {
  if (!running.has_rank) return;
  const unsigned alignment = 1u << mismatch->alignment_log2;
  const Allocation* allocation = allocation_near(address);
  const SharedVariable* variable = shared_variable_near(address);
  if (address % alignment == 0 && !allocation && !variable)
    fault("used an index past a local, __device__ or __constant__ array%s, out of bounds", place(CALLER).text);
  if (address % alignment == 0 || (!allocation && !variable)) return;
  fault("misaligned address: a load or store%s needs a multiple of %u bytes, and is at byte %td of %s",
        place(CALLER).text, alignment, ptrdiff_t(address - (variable ? variable->start : allocation->tensor_start)),
        variable ? shared_name(*variable).text : allocation->name);
}

void __ubsan_handle_shift_out_of_bounds(const void*, uintptr_t, uintptr_t) {
  static bool is_noted;
  if (is_noted || !running.has_rank) return;
  is_noted = true;
  report("NOTE", format("a shift%s is by the width of its type or more. C++ leaves that undefined, "
                        "and a GPU gives another result than the CPU",
                        place(CALLER).text)
                     .text);
}

}  // extern "C"
}  // namespace npubench_cpu
