// Scalar loads and stores of global memory go through a core's own write-back cache, with lines of 64 bytes.
// A store reaches memory only when its line is flushed, and then the whole line does.
#include <string.h>
#include <unistd.h>

#include "checker.h"

namespace npubench_cpu::ascend {
namespace {

constexpr size_t kLineBytes = 64, kLines = 256;
constexpr uint32_t kNotFlushed = UINT32_MAX - 1;  // a time that no clock reaches

// What a core's cache holds. Another line may push one out, which hides a stale read but never invents one.
struct Line {
  const char* address;
  Site loaded_at;
  char bytes[kLineBytes];
};

struct DirtyLines {
  History* history;
  const char* base;
  size_t begin, end;
  uint32_t actor;
};

struct Cache {
  std::vector<Line> lines;
  std::vector<DirtyLines> dirty;
};

PerCore<Cache> caches;
Access last_store;  // its bytes move after the checker has seen it

bool is_cached(const Actor& actor) { return actor.pipe == Pipe::S && actor.form != Form::uncached; }
bool is_own(Stamp stamp) { return stamp.core_serial == present_core->serial; }
bool is_dirty(Stamp stamp) { return stamp.time == kNotFlushed && stamp.core_serial >= first_serial; }

Line& line_at(const char* address, Site site) {
  std::vector<Line>& lines = caches->lines;
  if (lines.empty()) lines.resize(kLines);
  const char* start = address - uintptr_t(address) % kLineBytes;
  Line& line = lines[uintptr_t(start) / kLineBytes % kLines];
  if (line.address == start) return line;
  line.address = start;
  line.loaded_at = site;
  memcpy(line.bytes, start, kLineBytes);
  return line;
}

size_t bytes_in_line(const char* start, size_t bytes) {
  const size_t rest = kLineBytes - uintptr_t(start) % kLineBytes;
  return bytes < rest ? bytes : rest;
}

void hide_stale(char* start, size_t bytes) {
  hide(start, bytes);
  if (has_polled_for_long()) _exit(1);  // the loop would never end, so this replay differs
}

void check_stale_line(const Touch& touch) {
  char* start = touch.base + touch.begin;
  const size_t bytes = bytes_in_line(start, touch.end - touch.begin);
  const Line& line = line_at(start, touch.who().site);
  if (!memcmp(line.bytes + (start - line.address), start, bytes)) return;
  touch.history->each(Track::writes, touch.begin, touch.begin + bytes, [&](size_t begin, size_t end, Stamp writer) {
    if (writer.core_serial < first_serial || (is_own(writer) && is_cached(actor_of(writer.actor)))) return;
    const bool is_tried = suspect({Doubt::stale, touch.who().site->key, line.loaded_at->key}, [&] {
      return format(
          "%s reads %s from the core's cache, which loaded that line%s, before %s wrote them. "
          "Call DataCacheCleanAndInvalid before the read",
          describe(touch.who()).text, describe_bytes(touch, begin, end).text, place(line.loaded_at).text,
          describe(writer).text);
    });
    if (is_tried) hide_stale(touch.base + begin, end - begin);
  });
}

void check_unflushed_stores(const Touch& touch) {
  touch.history->each(Track::cached_lines, touch.begin, touch.end, [&](size_t from, size_t to, Stamp line) {
    if (line.core_serial < first_serial || (is_own(line) && is_cached(touch.who()))) return;
    if (!is_dirty(line) && precedes(line, touch.who())) return;
    touch.history->each(Track::writes, from, to, [&](size_t begin, size_t end, Stamp writer) {
      // A store that has no order at all is a plain race.
      if (writer.core_serial != line.core_serial || !is_cached(actor_of(writer.actor))) return;
      if (!precedes(writer, touch.who())) return;
      const bool is_tried = suspect({Doubt::stale, touch.who().site->key, actor_of(writer.actor).site->key}, [&] {
        return format(
            "%s reads %s, which %s may have stored only in its cache. "
            "Call DataCacheCleanAndInvalid right after the store",
            describe(touch.who()).text, describe_bytes(touch, begin, end).text, describe(writer).text);
      });
      if (is_tried) hide_stale(touch.base + begin, end - begin);
    });
  });
}

[[noreturn]] void fault_shared_line(const Touch& touch, Stamp other) {
  fault(
      "%s writes %s, and %s writes to the same cache line of 64 bytes. A scalar store writes its whole line back, "
      "so data is lost. Give each core whole lines, or write with DataCopyPad",
      describe(touch.who()).text, describe_bytes(touch, touch.begin, touch.end).text, describe(other).text);
}

// Cores that write the very same bytes are judged by their values, as any two writes are.
bool overwrites_another_core(const Touch& touch) {
  size_t bytes = 0;
  touch.history->each(Track::writes, touch.begin, touch.end, [&](size_t begin, size_t end, Stamp writer) {
    if (!is_own(writer) && !precedes(writer, touch.who())) bytes += end - begin;
  });
  return bytes == touch.end - touch.begin;
}

void check_lines_of_others(const Touch& touch) {
  touch.history->each(Track::cached_lines, touch.begin, touch.end, [&](size_t, size_t, Stamp line) {
    if (!is_own(line) && !precedes(line, touch.who()) && !overwrites_another_core(touch))
      fault_shared_line(touch, line);
  });
}

void store_in_cache(const Touch& touch) {
  const size_t begin = touch.begin / kLineBytes * kLineBytes,
               end = (touch.end + kLineBytes - 1) / kLineBytes * kLineBytes;
  line_at(touch.base + touch.begin, touch.who().site);
  last_store = {touch.base + touch.begin, touch.end - touch.begin, Use::write};
  std::vector<DirtyLines>& dirty = caches->dirty;
  DirtyLines* last = !dirty.empty() && dirty.back().history == touch.history ? &dirty.back() : nullptr;
  if (last && last->begin <= begin && end <= last->end) return;
  if (overwrites_another_core(touch)) return;
  for (Track track : {Track::writes, Track::updates})
    touch.history->each(track, begin, end, [&](size_t, size_t, Stamp writer) {
      if (!is_own(writer) && !precedes(writer, touch.who())) fault_shared_line(touch, writer);
    });
  bool is_known = false;
  touch.history->each(Track::cached_lines, begin, end, [&](size_t from, size_t to, Stamp line) {
    is_known = from == begin && to == end && is_own(line) && is_dirty(line);
  });
  if (is_known) return;
  touch.history->assign(Track::cached_lines, begin, end, {touch.actor, uint32_t(present_core->serial), kNotFlushed});
  if (last && last->end == begin && last->actor == touch.actor) last->end = end;
  else dirty.push_back({touch.history, touch.base, begin, end, touch.actor});
}

}  // namespace

void check_cached_lines(const Touch& touch) {
  const Actor& actor = touch.who();
  if (actor.use == Use::read) {
    if (is_cached(actor)) check_stale_line(touch);
    return check_unflushed_stores(touch);
  }
  check_lines_of_others(touch);
  if (is_cached(actor)) store_in_cache(touch);
}

void finish_cached_stores() {
  if (!last_store.bytes) return;
  Line& line = line_at(last_store.start, nullptr);
  memcpy(line.bytes + (last_store.start - line.address), last_store.start,
         bytes_in_line(last_store.start, last_store.bytes));
  last_store.bytes = 0;
}

void flush_scalar_cache(const void* address) {
  running_core("DataCacheCleanAndInvalid");
  if (!observer_count) return;
  finish_cached_stores();
  Cache& cache = *caches;
  const char* only = (const char*)address - uintptr_t(address) % kLineBytes;
  for (Line& line : cache.lines)
    if (!address || line.address == only) line.address = nullptr;
  std::vector<DirtyLines> left;
  for (const DirtyLines& lines : cache.dirty) {
    size_t begin = lines.begin, end = lines.end;
    if (address) {
      if (only < lines.base + begin || only >= lines.base + end) {
        left.push_back(lines);
        continue;
      }
      begin = only - lines.base;
      end = begin + kLineBytes;
      if (lines.begin < begin) left.push_back({lines.history, lines.base, lines.begin, begin, lines.actor});
      if (end < lines.end) left.push_back({lines.history, lines.base, end, lines.end, lines.actor});
    }
    lines.history->assign(Track::cached_lines, begin, end,
                          {lines.actor, uint32_t(present_core->serial), time_of(Pipe::S)});
  }
  cache.dirty.swap(left);
  // The scalar pipe waits for the flush.
  tell(&Observer::barrier, Pipe::S);
}

}  // namespace npubench_cpu::ascend
