// The checker sees every load and store of a kernel. The compiler's sanitizers put in the calls,
// and we answer them in place of their libraries.
#pragma once

#include "../engine/engine.h"

namespace npubench_cpu {

// One thread's load or store of some bytes of one 4-byte word.
struct Access {
  uint32_t time;  // 0 if there was none
  uint32_t code;  // the program is linked at low addresses
  uint16_t rank;
  uint8_t bytes;  // a bit for each
  Atomic atomic;
};

struct WordHistory {
  Access write, read;
};

// The memory that an access fell in.
struct Region {
  const Allocation* allocation;
  const SharedVariable* variable;
  uintptr_t start;
  WordHistory* history;
};

// races.cpp
void order_launch();
void order_block();
void order_barrier();
void order_lanes(unsigned warp, unsigned lanes);
void check_order(const Region& region, size_t word, unsigned bytes, bool is_write, const void* code);
void finish_access(bool has_stored);

// unwritten.cpp
void forget_shared_memory();
void prepare_shared(const SharedVariable& variable);
void track_written(const SharedVariable& variable, size_t offset, size_t bytes, bool is_write, const void* code);

// replays.cpp. These are the ways to read a value that a GPU does not define, most telling first.
enum Suspicion { kRace, kUnwritten, kAbsentLane, kSuspicions };
extern Text suspicions[kSuspicions];  // the first of each kind in this launch
void note_variable_store(const void* memory, size_t bytes);
void judge_suspicions();
Text earlier_suspicion();

}  // namespace npubench_cpu
