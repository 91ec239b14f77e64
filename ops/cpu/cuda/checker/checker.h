// The checker sees every load and store of a kernel. The compiler's sanitizers put in the calls,
// and we answer them in place of their libraries.
#pragma once

#include <unordered_map>
#include <vector>

#include "../engine/engine.h"

namespace npubench_cpu {

// The linker's bounds of the program's own code and variables.
extern "C" char __executable_start[], _end[];

// A place in the program's code, in few bits. A call instruction has at least 4 bytes, so a site lies inside it.
using Site = uint32_t;
constexpr int kSiteBits = 20;

inline Site site_of(const void* code) {
  const uintptr_t site = (uintptr_t(code) - 1 - uintptr_t(__executable_start)) / 4;
  return site >> kSiteBits ? 0 : site;
}

inline Text place_of(Site site) { return place(site ? __executable_start + 4 * site + 1 : nullptr); }

// One thread's load or store.
struct Access {
  uint32_t time;  // 0 if there was none
  Site site : kSiteBits;
  unsigned rank : 10;
  unsigned kind_bits : 2;

  AccessKind kind() const { return AccessKind(kind_bits); }
  bool is_plain() const { return kind() == AccessKind::plain; }
  bool is_atomic() const { return kind() >= AccessKind::atomic; }
};

// order.cpp. A clock ticks at each piece of work, block, barrier, fence and meeting of lanes.
extern uint32_t now, work_time, block_time, barrier_time;
void order_work(Work work, const char* name, bool is_kernel);
void order_block();
void order_barrier();
void order_lanes(unsigned warp, unsigned lanes, bool orders_memory);
uint32_t known_time(unsigned rank);  // what this thread of the block did before it precedes the running thread
bool is_ordered(const Access& earlier, bool is_shared, bool is_write);
bool only_a_shuffle_orders(const Access& earlier);
bool host_has_waited_for(const Access& earlier);
Text name_of_work(const Access& access);

// fences.cpp
void forget_fences();
void fences_at_new_block();
void fences_at_barrier();
void fences_at_meeting(unsigned warp, unsigned lanes);
void note_fence(AccessKind scope);
bool launch_has_fenced();
void acquire(uintptr_t address);
void release(uintptr_t address);
bool is_published(const Access& earlier, bool is_write);

// history.cpp. A cell is the last write and one read of some bytes that have always been used together.
struct Cell {
  Access write, read;
};

class History {
 public:
  ~History();
  // The cell that starts at `offset`, and its size, which is at most `bytes`.
  Cell& cell_at(size_t offset, size_t bytes, unsigned& cell_bytes);

 private:
  struct Page {
    Cell* cells;
    unsigned cell_shift;
  };
  static void refine(Page& page, unsigned shift);
  std::vector<Page> pages_;
};

// The memory that an access fell in.
struct Region {
  const char *prefix, *name;  // as in "__shared__" and "sums"; a shared variable with no name is the dynamic one
  uintptr_t start;
  bool is_shared;
  void** history;

  History& own_history() const { return *static_cast<History*>(*history ? *history : *history = new History); }
  Text text() const;
};

// races.cpp
void check_order(const Region& region, size_t offset, size_t bytes, bool is_write, AccessKind kind, const void* code);
void check_order_of_copy(const Region& region, size_t offset, size_t bytes, bool is_write);
void check_order_of_host(const Region& region, size_t offset, size_t bytes, bool is_write, const void* code);
void finish_access(bool has_stored);

// unwritten.cpp
void forget_shared_memory();
void prepare_shared(const SharedVariable& variable);
void track_written(const SharedVariable& variable, size_t offset, size_t bytes, bool is_write, const void* code);

// host_variables.cpp
void note_handed_addresses(const void* memory, size_t bytes);
void refuse_handed_variable(uintptr_t address, bool is_write, const void* code);
extern bool has_handed_variables;

// suspicions.cpp. These are the ways to get a value that a GPU does not define, most telling first.
enum class Doubt { race, order, unwritten, undefined, absent_lane };
bool is_new_suspicion(Doubt doubt, uint32_t key);  // the key is a site, or for `unwritten` a shared variable's number
void suspect(Doubt doubt, uint32_t key, const Text& what);
bool is_tried(Doubt doubt, uint32_t key);  // this is a replay that changes these values
unsigned char filler_for(Doubt doubt, uint32_t key);
extern bool has_raced_in_reverse;  // at a load that a fence had ordered in the first run
void start_suspicions_of_launch();
void judge_suspicions();
Text earlier_suspicion();

}  // namespace npubench_cpu
