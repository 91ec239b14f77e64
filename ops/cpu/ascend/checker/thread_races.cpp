// Finds two threads of a block that use one byte, at least one of them writing, with nothing to order them.
// Each word keeps a write and a read, since the last barrier. The rest of the checker sees the block as its V pipe.
#include "thread_races.h"

#include <string.h>

#include "checker.h"

namespace npubench_cpu::ascend {
namespace {

enum class Kind : uint8_t {
  plain,
  flag,  // a thread's first store after a fence, which others may wait for
  atomic,
  exchange
};

struct Record {
  uint32_t time;
  uint32_t code, caller;
  uint16_t rank;
  uint8_t bytes;  // a bit for each
  Kind kind;
};

struct Word {
  Record write, read;
};

// A block that touches more pages than this between two barriers starts its history anew.
constexpr size_t kPageBytes = 256, kMostPages = 16 << 10;

struct Page {
  Word words[kPageBytes / 4];
};

struct Slot {
  uintptr_t number;
  uint32_t epoch, page;
};

Page pages[kMostPages];
Slot slots[2 * kMostPages];
unsigned page_count;

// A clock ticks at each barrier, meeting of lanes and fence. All before `epoch` is in order, so nothing is cleared.
uint32_t now, epoch;

struct Times {
  uint32_t met, fenced;
  uint32_t observed;  // its last atomic, or read of a flag
  bool owes_flag;
} times[kMostThreads];

struct Race {
  char* word;
  Record earlier, later;
  bool earlier_writes, later_writes;
};

// Threads may all store one value, such as a flag. Whether a write did is known only after it.
struct {
  bool is_open;
  Race race;
  char* start;
  size_t bytes;
  char old_bytes[32];
} doubtful_write;

Page& page_of(const void* address) {
  const uintptr_t number =
      is_local(address) ? ~uintptr_t(offset_of(address) / kPageBytes) : uintptr_t(address) / kPageBytes;
  for (size_t i = number * 0x9e3779b97f4a7c15 >> 40;; ++i) {
    Slot& slot = slots[i % (2 * kMostPages)];
    if (slot.epoch != epoch) slot = {number, epoch, page_count++};
    if (slot.number == number) return pages[slot.page];
  }
}

bool is_ordered(const Record& earlier, const void* word) {
  if (earlier.time < epoch || earlier.rank == present_rank) return true;
  const Times &its = times[earlier.rank], &own = times[present_rank];
  // Each access to UB is a meeting of lanes, so those are in the order of the code.
  const bool have_met = earlier.time < own.met && (earlier.time < its.met || is_local(word));
  if (have_met && earlier.rank / kWarpSize == present_rank / kWarpSize) return true;
  return earlier.time < its.fenced && its.fenced <= own.observed;
}

// A plain read beside atomics is how a compare-and-swap loop starts, and how a global maximum skips most atomics.
bool may_be_read(Kind write, const void* word) {
  return write == Kind::flag || write == Kind::exchange || (write == Kind::atomic && !is_local(word));
}

Text place_of(const Record& record) {
  const void* frames[] = {(const void*)uintptr_t(record.code), (const void*)uintptr_t(record.caller)};
  return npubench_cpu::place(frames, record.caller ? 2 : 1);
}

Text describe(const Race& race) {
  const char* byte = race.word + __builtin_ctz(race.earlier.bytes & race.later.bytes);
  const bool is_same_warp = race.earlier.rank / kWarpSize == race.later.rank / kWarpSize && !is_local(byte);
  return format(
      "a race between threads: it %s %s%s, which thread %s %s%s. Put asc_syncthreads()%s between "
      "them, or use an atomic",
      race.later_writes ? "writes" : "reads", describe_byte(byte).text, place_of(race.later).text,
      thread_name(race.earlier.rank).text, race.earlier_writes ? "wrote" : "read", place_of(race.earlier).text,
      is_same_warp ? ", or inside a warp asc_threadfence_block()," : "");
}

// The same cause whichever comes first, since a replay in reverse order has to find it.
bool suspect_read(const Race& race) {
  const Record &read = race.later_writes ? race.earlier : race.later,
               &write = race.later_writes ? race.later : race.earlier;
  return suspect({Doubt::thread_race, read.code, write.code}, [&] { return describe(race); });
}

void check_read(Word& word, char* address, const Record& access) {
  const Record& write = word.write;
  if (write.bytes & access.bytes && !is_ordered(write, address)) {
    if (may_be_read(write.kind, address)) {
      times[present_rank].observed = now;
    } else if (suspect_read({address, write, access, true, false})) {
      for (unsigned byte = 0; byte < 4; ++byte)
        if ((write.bytes & access.bytes) >> byte & 1) hide(address + byte, 1);
    }
  }
  // Of several readers the first is kept: it has run, so the write that races with it is another thread's.
  if (is_ordered(word.read, address)) word.read = access;
}

void check_write(Word& word, char* address, const Record& access, void* start, size_t bytes) {
  const bool is_atomic = access.kind >= Kind::atomic;
  const bool both_synchronise =
      access.kind != Kind::plain && word.write.kind != Kind::plain && (is_atomic || word.write.kind >= Kind::atomic);
  const bool meets_write = word.write.bytes & access.bytes && !both_synchronise && !is_ordered(word.write, address);
  const bool meets_read =
      word.read.bytes & access.bytes && !may_be_read(access.kind, address) && !is_ordered(word.read, address);
  if ((meets_write || meets_read) && !doubtful_write.is_open && !replay.is_running) {
    const Race race = {address, meets_write ? word.write : word.read, access, meets_write, true};
    doubtful_write = {true, race, (char*)start, bytes < 32 ? bytes : 32, {}};
    memcpy(doubtful_write.old_bytes, start, doubtful_write.bytes);
  }
  // A plain write stays on record while another thread's atomic could race with it, as with one that zeroes a sum.
  if (!is_atomic || word.write.kind != Kind::plain || word.write.time < epoch) word.write = access;
}

Kind kind_of(Use use, bool is_exchange) {
  if (use == Use::read) return Kind::plain;
  Times& own = times[present_rank];
  const bool follows_fence = own.owes_flag && own.fenced >= epoch;
  own.owes_flag = false;
  if (use == Use::update) own.observed = now;
  return use == Use::update ? (is_exchange ? Kind::exchange : Kind::atomic) : follows_fence ? Kind::flag : Kind::plain;
}

// A half is loaded inside one of our own functions, so the user's line is that function's caller.
uint32_t caller_of(const void* code) {
  auto link = (const uintptr_t*)__builtin_frame_address(0);
  while (link[0] && link[1] != uintptr_t(code)) link = (const uintptr_t*)link[0];
  return link[0] ? ((const uintptr_t*)link[0])[1] : 0;
}

// For each core of a launch, its serial if a thread has fenced for all blocks, and if an atomic or a flag followed.
struct {
  uint32_t fenced, signalled;
} cores[3 << 16];

}  // namespace

void check_thread(void* memory, size_t bytes, Use use, const void* code, bool is_exchange) {
  if (!observer_count) return;
  if (use != Use::read) finish_thread_write();
  const uintptr_t start = uintptr_t(memory), end = start + bytes;
  const Allocation* allocation = is_local(memory) ? nullptr : allocation_near(start);
  const Kind kind = kind_of(use, is_exchange);
  if (allocation && kind != Kind::plain) cores[present_core->index].signalled = cores[present_core->index].fenced;
  check_thread_access(memory, bytes, use, code);
  if (allocation && allocation->is_input_only) return;

  if (page_count + bytes / kPageBytes + 2 > kMostPages) order_all_threads();
  if (bytes / kPageBytes + 2 > kMostPages) return;
  Record access = {now, uint32_t(uintptr_t(code)), bytes <= 2 ? caller_of(code) : 0, uint16_t(present_rank), 0, kind};
  for (uintptr_t at = start / 4 * 4; at < end; at += 4) {
    access.bytes = (at < start ? 15 << (start - at) : 15) & (at + 4 > end ? 15 >> (at + 4 - end) : 15);
    Word& word = page_of((char*)at).words[at % kPageBytes / 4];
    if (use == Use::read) check_read(word, (char*)at, access);
    else check_write(word, (char*)at, access, memory, bytes);
  }
}

// A read that races does no harm if its value is dropped, so the replays decide. Two writes always do.
void finish_thread_write() {
  if (!doubtful_write.is_open) return;
  doubtful_write.is_open = false;
  if (!memcmp(doubtful_write.start, doubtful_write.old_bytes, doubtful_write.bytes)) return;
  if (doubtful_write.race.earlier_writes) fault("%s", describe(doubtful_write.race).text);
  suspect_read(doubtful_write.race);
}

void order_all_threads() {
  epoch = ++now;
  page_count = 0;
}

void order_lanes(unsigned first_rank, uint32_t lanes) {
  ++now;
  uint32_t observed = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    if (times[first_rank + lane].observed > observed) observed = times[first_rank + lane].observed;
  });
  for_each_lane(lanes, [&](unsigned lane) {
    times[first_rank + lane].met = now;
    times[first_rank + lane].observed = observed;
  });
}

void record_fence(bool is_across_blocks) {
  times[present_rank].fenced = times[present_rank].met;
  times[present_rank].owes_flag = true;
  if (is_across_blocks) cores[present_core->index].fenced = present_core->serial;
}

bool may_follow_a_fence(uint32_t earlier_serial) {
  if (cores[earlier_serial - first_serial].signalled != earlier_serial &&
      cores[present_core->index].signalled != present_core->serial)
    return false;
  note(
      "SIMT blocks tell each other of their stores with asc_threadfence and a flag or an atomic, so races between "
      "those blocks were not judged");
  return true;
}

bool is_never_written(const void* address) {
  const Allocation* allocation = is_local(address) ? nullptr : allocation_near(uintptr_t(address));
  if (!observer_count || !allocation || allocation->is_input_only || !allocation->history) return false;
  close_batches({(char*)address, 1, Use::read});
  const size_t offset = uintptr_t(address) - allocation->tensor_start;
  bool is_written = false;
  for (Track track : {Track::writes, Track::updates})
    static_cast<const History*>(allocation->history)->each(track, offset, offset + 1, [&](size_t, size_t, Stamp) {
      is_written = true;
    });
  return !is_written;
}

Text describe_byte(const void* address) {
  if (is_local(address))
    return format("byte %s of %s", grouped(offset_of(address) - buffer_of(address).offset).text,
                  describe(buffer_of(address)).text);
  const Allocation& allocation = *allocation_near(uintptr_t(address));
  return format("byte %s of %s", grouped(uintptr_t(address) - allocation.tensor_start).text, allocation.name);
}

uint64_t read_absent_lane(const Thread& thread, unsigned rank, unsigned lane) {
  const uint64_t key = digest_of(thread.position.frames, thread.position.depth * sizeof *thread.position.frames);
  const bool is_tried =
      observer_count && suspect({Doubt::absent_lane, key}, [&] {
        return format(
            "the shuffle%s gives thread %s the value of lane %u, which is not active there, and a result depends "
            "on it. Let all lanes of the warp reach the shuffle, with a neutral value in those that have no work",
            thread.position.place().text, thread_name(rank).text, lane);
      });
  return byte_for(is_tried) * 0x0101010101010101ull;
}

}  // namespace npubench_cpu::ascend
