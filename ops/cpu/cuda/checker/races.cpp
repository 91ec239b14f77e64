// Finds two threads that use one byte, at least one of them writing, with nothing to order them.
// Within a launch, a race does no harm if its value is dropped, so the replays decide. Between streams it is a fault.
#include "checker.h"

namespace npubench_cpu {
namespace {

// An older compiler reports a volatile access as a plain one. Beside a fence, any access may then be one.
#ifdef __clang__
constexpr bool kTellsVolatile = __clang_major__ >= 11;
#else
constexpr bool kTellsVolatile = __GNUC__ >= 11;
#endif

struct Bytes {
  unsigned char bytes[16];
};

struct Race {
  Region region;
  uintptr_t address;
  unsigned bytes;
  Access earlier, later;
  bool earlier_is_write, later_is_write;

  bool is_between_stores() const { return earlier_is_write && later_is_write; }
  // The access whose value is in doubt: the load, or else the later store.
  Site site() const { return earlier_is_write ? later.site : earlier.site; }
};

const char* verb(bool is_write) { return is_write ? "wrote" : "read"; }

const char* fix_for(const Race& race) {
  const bool has_atomic = race.earlier.is_atomic() || race.later.is_atomic();
  if (race.earlier.time < block_time)
    return has_atomic ? "Use a second kernel, or __threadfence() and a counter of finished blocks"
                      : "Use an atomic, or a second kernel";
  if (race.earlier.rank / 32 == race.later.rank / 32)
    return "Put __syncthreads() or __syncwarp() between them, or use an atomic";
  return "Put __syncthreads() between them, or use an atomic";
}

Text describe(const Race& race) {
  const bool is_same_block = race.earlier.time >= block_time;
  return format("%s: thread %s %s byte %zu of %s%s, which thread %s%s %s%s. %s",
                is_same_block ? "a race (missing barrier)" : "a race between blocks", thread_name(race.later.rank).text,
                verb(race.later_is_write), race.address - race.region.start, race.region.text().text,
                place_of(race.later.site).text, thread_name(race.earlier.rank).text,
                is_same_block ? "" : " of another block", verb(race.earlier_is_write), place_of(race.earlier.site).text,
                fix_for(race));
}

[[noreturn]] void fault_between_streams(const Race& race, const char* who) {
  fault(
      "a race between streams: %s%s byte %zu of %s%s, which %s %s%s in another stream. "
      "Use one stream, or cudaStreamWaitEvent",
      who, verb(race.later_is_write), race.address - race.region.start, race.region.text().text,
      place_of(race.later.site).text, name_of_work(race.earlier).text, verb(race.earlier_is_write),
      place_of(race.earlier.site).text);
}

void report_race(const Race& race) {
  if (race.earlier.time < work_time) fault_between_streams(race, "");
  if (replay.is_reversed && is_tried(Doubt::order, race.site())) has_raced_in_reverse = true;
  if (is_new_suspicion(Doubt::race, race.site())) suspect(Doubt::race, race.site(), describe(race));
}

// Threads may all store one value, such as a flag. Whether a store did is known only after it.
struct Doubtful {
  Race race;
  Bytes before;
};
std::vector<Doubtful> doubtful;

// In a replay, a load that races finds other bytes. The real ones come back before the next access.
struct Hidden {
  uintptr_t address;
  unsigned count;
  Bytes real;
};
std::vector<Hidden> hidden;

Bytes bytes_at(uintptr_t address, unsigned count) {
  Bytes copy;
  memcpy(copy.bytes, (const void*)address, count);
  return copy;
}

// A load beside atomic or volatile stores is often on purpose: it starts a compare-and-swap loop, skips an atomicMax,
// or polls a flag. So it gets a value that a GPU could give, the one from before those stores. A second try gets the
// present one.
std::unordered_map<uintptr_t, Bytes> stale_values;  // by 16 bytes
struct Tried {
  uint32_t block_time;
};
std::unordered_map<uint64_t, Tried> tried_loads;  // by address and thread

void keep_stale_value(uintptr_t address, unsigned count) {
  memcpy(stale_values[address / 16].bytes + address % 16, (const void*)address, min(size_t(count), 16 - address % 16));
}

// Returns false if the load sees the real bytes.
bool hide(const Race& race) {
  if (!race.earlier.is_plain()) {
    if (replay.filler == 0) return false;  // one replay sees the newest value, for the others to differ from
    if (!race.later.is_plain()) {
      uint32_t& tried_in = tried_loads[race.address * kMostThreads + race.later.rank].block_time;
      if (tried_in == block_time) return false;
      tried_in = block_time;
    }
  }
  hidden.push_back({race.address, race.bytes, bytes_at(race.address, race.bytes)});
  const unsigned within = race.address % 16;
  if (race.earlier.is_plain()) memset((void*)race.address, replay.filler, race.bytes);
  else memcpy((void*)race.address, stale_values[race.address / 16].bytes + within, min(race.bytes, 16 - within));
  return true;
}

// In the reverse order, a block may poll for one that will only run after it.
void give_up_if_polling(const Access& access) {
  static unsigned polls;
  polls = access.is_plain() ? 0 : polls + 1;
  if (polls > 1 << 20) abandon_replay();
}

bool may_overlap(const Access& write, const Access& other, bool other_is_write) {
  const bool is_too_narrow =
      write.time < block_time && (write.kind() == AccessKind::block_atomic || other.kind() == AccessKind::block_atomic);
  if (write.is_plain() || other.is_plain() || is_too_narrow) return false;
  return other.is_atomic() || (other_is_write && write.is_atomic());
}

void note_shuffle_as_barrier(const Race& race) {
  static bool is_noted;
  if (is_noted) return;
  is_noted = true;
  report("NOTE", format("only a shuffle or a vote lies between a store to %s%s and another lane's load%s. "
                        "CUDA does not promise that this orders them: add __syncwarp()",
                        race.region.text().text, place_of(race.earlier.site).text, place_of(race.later.site).text)
                     .text);
}

// Having read a counter of finished blocks proves nothing unless the kernel looks at it. The reverse order tells.
void suspect_luck(const Race& race) {
  if (is_new_suspicion(Doubt::order, race.site()))
    suspect(Doubt::order, race.site(),
            format("the order in which its blocks run. In another order, it has %s", describe(race).text));
}

// Returns false if a replay hides the real bytes.
inline bool check_load(const Region& region, uintptr_t address, unsigned bytes, Cell& cell, const Access& load) {
  bool sees_real_bytes = true;
  if (is_ordered(cell.write, region.is_shared, false)) {
    if (!region.is_shared && cell.write.time >= work_time && cell.write.time < block_time)
      suspect_luck({region, address, bytes, cell.write, load, true, false});
    if (cell.write.is_plain() && only_a_shuffle_orders(cell.write))
      note_shuffle_as_barrier({region, address, bytes, cell.write, load, true, false});
  } else if (!may_overlap(cell.write, load, false)) {
    const Race race = {region, address, bytes, cell.write, load, true, false};
    report_race(race);
    if (is_tried(Doubt::race, load.site)) sees_real_bytes = !hide(race);
  }
  // Of several readers the first is kept: it has run, so the write that races with it is another thread's.
  if (!load.is_atomic() && is_ordered(cell.read, region.is_shared, false)) cell.read = load;
  return sees_real_bytes;
}

inline void check_store(const Region& region, uintptr_t address, unsigned bytes, Cell& cell, const Access& store) {
  const bool follows_write = is_ordered(cell.write, region.is_shared, !store.is_atomic());
  if (!follows_write && !may_overlap(cell.write, store, true))
    doubtful.push_back({{region, address, bytes, cell.write, store, true, true}, bytes_at(address, bytes)});
  else if (!is_ordered(cell.read, region.is_shared, true))
    doubtful.push_back(
        {{region, address, bytes, cell.read, store, cell.read.is_atomic(), true}, bytes_at(address, bytes)});
  if (store.is_atomic()) {
    if (!follows_write) return;  // of several atomics the first is kept, like the first reader
    // Another thread's atomic may still race with a plain store, as with one that zeroes a sum. So that store takes
    // the load's place, marked as atomic, which a load there never is.
    if (cell.write.is_plain() && cell.write.time >= work_time && is_ordered(cell.read, region.is_shared, true))
      cell.read = {cell.write.time, cell.write.site, cell.write.rank, unsigned(AccessKind::atomic)};
  }
  if (replay.is_running && !store.is_plain()) keep_stale_value(address, bytes);
  cell.write = store;
}

template <class Visit>
inline void for_each_cell(const Region& region, size_t offset, size_t bytes, Visit visit) {
  History& history = region.own_history();
  for (unsigned step; bytes; offset += step, bytes -= step) {
    Cell& cell = history.cell_at(offset, bytes, step);
    visit(region.start + offset, step, cell);
  }
}

}  // namespace

// A copy of a struct announces its store, then its load, and only then does both.
void finish_access(bool has_stored) {
  for (; !hidden.empty(); hidden.pop_back())
    memcpy((void*)hidden.back().address, hidden.back().real.bytes, hidden.back().count);
  if (!has_stored || doubtful.empty()) return;
  for (const Doubtful& store : doubtful) {
    const Race& race = store.race;
    if (!memcmp((const void*)race.address, store.before.bytes, race.bytes)) continue;
    report_race(race);
    if (race.is_between_stores() && is_tried(Doubt::race, race.site()))
      memset((void*)race.address, replay.filler, race.bytes);
  }
  doubtful.clear();
}

void check_order(const Region& region, size_t offset, size_t bytes, bool is_write, AccessKind kind, const void* code) {
  if (!kTellsVolatile && kind == AccessKind::plain && launch_has_fenced()) kind = AccessKind::is_volatile;
  const Access access = {now, site_of(code), running.rank, unsigned(kind)};
  if (replay.is_reversed) give_up_if_polling(access);
  bool sees_real_bytes = true;
  for_each_cell(region, offset, bytes, [&](uintptr_t address, unsigned count, Cell& cell) {
    if (is_write) check_store(region, address, count, cell, access);
    else sees_real_bytes &= check_load(region, address, count, cell, access);
  });
  if (access.is_plain() || !sees_real_bytes) return;
  if (is_write) release(region.start + offset);
  else acquire(region.start + offset);
}

void check_order_of_copy(const Region& region, size_t offset, size_t bytes, bool is_write) {
  const Access copy = {now, 0, 0, 0};
  for_each_cell(region, offset, bytes, [&](uintptr_t address, unsigned count, Cell& cell) {
    const auto check = [&](const Access& earlier, bool earlier_is_write) {
      if (earlier.time < work_time && !is_ordered(earlier, false, is_write))
        fault_between_streams({region, address, count, earlier, copy, earlier_is_write, is_write},
                              format("%s ", name_of_work(copy).text).text);
    };
    check(cell.write, true);
    if (is_write) check(cell.read, false);
    (is_write ? cell.write : cell.read) = copy;
  });
}

void check_order_of_host(const Region& region, size_t offset, size_t bytes, bool is_write, const void* code) {
  if (!*region.history) return;
  for_each_cell(region, offset, bytes, [&](uintptr_t, unsigned, Cell& cell) {
    const bool meets_write = !host_has_waited_for(cell.write);
    if (!meets_write && (!is_write || host_has_waited_for(cell.read))) return;
    const Access& earlier = meets_write ? cell.write : cell.read;
    fault("a race with the host: host code %s %s%s, which %s may still be %s%s. Call cudaStreamSynchronize first",
          verb(is_write), region.text().text, place(code).text, name_of_work(earlier).text,
          meets_write ? "writing" : "reading", place_of(earlier.site).text);
  });
}

}  // namespace npubench_cpu
