// The chip, and the core that is running. Cores take turns: each runs until it ends or has to wait for another.
#pragma once

#include <stdint.h>

namespace npubench_cpu::ascend {

enum class Space : uint8_t { ub, l1, l0a, l0b, l0c, bias, fixpipe, global };
constexpr int kLocalSpaces = 7;

struct Chip {
  const char* name;
  int architecture;  // 3510 or 2201
  unsigned vector_cores, cube_cores;
  uint32_t capacity[kLocalSpaces];  // the bytes that a kernel may use
};
const Chip& chip();

constexpr unsigned kMostCores = 128;

struct Core {
  uint32_t index;      // among all the cores that this launch starts
  uint32_t block;      // from 0 to the launch's number of blocks
  uint32_t sub_block;  // which of its block's vector cores it is
  bool is_cube;
  unsigned slot;    // below kMostCores. No two cores that have started and not ended share one
  uint64_t serial;  // no two cores of the program share one

  int64_t block_index() const;  // as GetBlockIdx gives it
};

struct Grid {
  const char* kernel;
  uint32_t blocks;
  unsigned cubes, vectors;  // cores in each block
  uint32_t dynamic_ub_bytes;
  bool is_pure_simt;
  uint32_t number;  // of the launch, from 1
};

extern const Core* present_core;  // null in host code
extern Grid grid;

inline int64_t Core::block_index() const { return is_cube ? block : int64_t(block) * grid.vectors + sub_block; }

// An ERROR that names `call` in host code.
const Core& running_core(const char* call);

// State that each core has for itself, such as its mask. It is `State()` when the core starts.
template <class State>
class PerCore {
 public:
  State& operator*() { return of(running_core("a call of Ascend C")); }
  State* operator->() { return &**this; }

  State& of(const Core& core) {
    Slot& slot = slots_[core.slot];
    if (slot.serial != core.serial) {
      if (slot.state) *slot.state = State();
      else slot.state = new State();
      slot.serial = core.serial;
    }
    return *slot.state;
  }

 private:
  struct Slot {
    uint64_t serial;
    State* state;
  } slots_[kMostCores] = {};
};

// Lets the other cores run until `is_done(context)`. If none can go on, that is a fault that names `call`.
void wait_for_other_cores(const char* call, bool (*is_done)(const void* context), const void* context);
// For a loop that waits for another core's store.
void let_other_cores_run();

// CTRL. Bit 48 turns saturation of floats off, 53 turns that of integers on, 59 turns that of casts to integers off,
// and 60 makes those bits count in place of a cast's own mode.
struct Control {
  uint64_t bits = 1ull << 60 | 1ull << 48;
  // The reference says that bit 48 is 0 at first, but that is uncertain. So until a kernel sets it, an infinity stays.
  bool has_chosen_saturation = false;

  bool bit(int index) const { return bits >> index & 1; }
};
extern PerCore<Control> control;

}  // namespace npubench_cpu::ascend
