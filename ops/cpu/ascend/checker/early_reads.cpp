// Reads that a later write races with. The first run lists them in memory that it shares with its replays.
#include <sys/mman.h>

#include "checker.h"

namespace npubench_cpu::ascend {

uint64_t accesses_checked;

namespace {

constexpr size_t kMostReads = 1 << 14, kMostForOneCauseAndCore = 64;

struct EarlyRead {
  Cause cause;
  uint32_t core_serial;
  Pipe pipe;
  uint32_t after_time;     // the pipe's reads up to this time did precede the write
  uint64_t before_access;  // the write
  Space space;
  uintptr_t begin, end;  // offsets in a local memory, or addresses
};

struct List {
  size_t count;
  EarlyRead reads[kMostReads];
};

List* list;
PerCore<std::vector<EarlyRead>> own_reads;

uintptr_t origin_of(const Touch& touch) { return touch.allocation ? uintptr_t(touch.base) : 0; }

}  // namespace

void start_early_reads() {
  if (!list) list = (List*)mmap(nullptr, sizeof(List), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (list == MAP_FAILED) error("the checker ran out of memory");
  list->count = 0;
}

void add_early_read(Cause cause, const Touch& write, size_t begin, size_t end, Stamp read) {
  const Pipe pipe = actor_of(read.actor).pipe;
  const uint32_t after_time = known_time(write.who().pipe, read.core_serial, pipe);
  const uintptr_t origin = origin_of(write);
  const EarlyRead early = {cause,       read.core_serial, pipe,        after_time, accesses_checked,
                           write.space, origin + begin,   origin + end};
  size_t alike = 0;
  EarlyRead* latest = nullptr;
  for (size_t i = list->count; i-- > 0 && list->reads[i].core_serial == read.core_serial;) {
    EarlyRead& known = list->reads[i];
    if (known.cause.key != cause.key) continue;
    if (!latest) latest = &known;
    if (!alike++ && known.end == origin + begin && known.after_time == after_time && known.space == write.space) {
      known.end = origin + end;
      return;
    }
    // The last one is kept too, since a result may depend only on a loop's last turn.
    if (alike == kMostForOneCauseAndCore) {
      *latest = early;
      return;
    }
  }
  if (list->count == kMostReads) return;
  list->reads[list->count++] = early;
}

void select_early_reads() {
  if (!replay.is_running) return;
  for (size_t i = 0; i < list->count; ++i)
    if (list->reads[i].core_serial == present_core->serial && is_tried(list->reads[i].cause))
      own_reads->push_back(list->reads[i]);
}

void hide_early_reads(const Touch& read) {
  const Pipe pipe = read.who().pipe;
  const uintptr_t origin = origin_of(read), from = origin + read.begin, to = origin + read.end;
  for (const EarlyRead& early : *own_reads) {
    if (early.end <= from || early.begin >= to || early.pipe != pipe || early.space != read.space) continue;
    if (time_of(pipe) <= early.after_time || accesses_checked >= early.before_access) continue;
    const uintptr_t begin = early.begin > from ? early.begin : from, end = early.end < to ? early.end : to;
    hide(read.base + (begin - origin), end - begin);
    if (early.cause.doubt == Doubt::core_race) note_hidden_core_race();
  }
}

}  // namespace npubench_cpu::ascend
