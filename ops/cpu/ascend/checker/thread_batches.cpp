// SIMT threads make many small accesses side by side, and the history is slow for those. So it is asked once for each
// line which bytes would pass all checks. Accesses to these only set bits, and are recorded together later.
#include "checker.h"

namespace npubench_cpu::ascend {
namespace {

constexpr size_t kLineBytes = 256, kLines = 2048;

// A bit for each byte of a line.
struct Mask {
  uint64_t words[kLineBytes / 64];

  void set(size_t begin, size_t end, bool value) {
    for (size_t at = begin; at < end; at = (at | 63) + 1) {
      const uint64_t bits = ~0ull << at % 64 & (end > (at | 63) ? ~0ull : ~(~0ull << end % 64));
      words[at / 64] = value ? words[at / 64] | bits : words[at / 64] & ~bits;
    }
  }

  // The first byte from `at` on whose bit has that value, or the end of the line.
  size_t find(size_t at, bool value) const {
    for (; at < kLineBytes; at = (at | 63) + 1)
      if (const uint64_t rest = (value ? words[at / 64] : ~words[at / 64]) >> at % 64)
        return at + __builtin_ctzll(rest);
    return kLineBytes;
  }
};

struct Batch {
  uint32_t actor;  // kHost until `passes` is known
  Mask passes, pending;
};

struct Line {
  char* start;  // null if it is not in use
  bool is_listed;
  Batch batches[3];  // for reads, writes and updates
  Touch touch;       // all of the line that lies in its buffer or tensor
};

Line lines[kLines];
std::vector<Line*> listed;

char* line_start(const char* address) { return (char*)(uintptr_t(address) / kLineBytes * kLineBytes); }

// Buffers that share bytes of UB get the same line, so one pushes the other out.
Line& line_for(const char* address) {
  const uint64_t number = (is_local(address) ? uint32_t(offset_of(address)) : uintptr_t(address)) / kLineBytes;
  return lines[(is_local(address) ? number : number * 0x9e3779b97f4a7c15 >> 40) % kLines];
}

void record_pending(Line& line, Batch& batch) {
  if (batch.actor == kHost) return;
  Touch touch = line.touch;
  touch.actor = batch.actor;
  const ptrdiff_t origin = line.start - touch.base;
  for (size_t begin = batch.pending.find(0, true), end; touch.history && begin < kLineBytes;
       begin = batch.pending.find(end, true)) {
    end = batch.pending.find(begin, false);
    touch.begin = origin + begin;
    touch.end = origin + end;
    record(touch);
  }
  batch.pending = {};
}

void close(Line& line) {
  for (Batch& batch : line.batches) {
    record_pending(line, batch);
    batch.actor = kHost;
  }
  line.start = nullptr;
}

void find_passing_bytes(Line& line, Batch& batch) {
  const Touch& touch = line.touch;
  const Actor& actor = actor_of(batch.actor);
  const ptrdiff_t origin = line.start - touch.base;
  const auto each = [&](Track track, auto visit) {
    touch.history->each(track, touch.begin, touch.end,
                        [&](size_t begin, size_t end, Stamp stamp) { visit(begin - origin, end - origin, stamp); });
  };
  const auto refuse_unordered = [&](size_t begin, size_t end, Stamp stamp) {
    if (!precedes(stamp, actor)) batch.passes.set(begin, end, false);
  };

  batch.passes = {};
  if (!touch.history) return batch.passes.set(touch.begin - origin, touch.end - origin, actor.use == Use::read);
  if (actor.use == Use::write) {
    batch.passes.set(touch.begin - origin, touch.end - origin, true);
    each(Track::updates, refuse_unordered);
  }
  each(Track::writes, [&](size_t begin, size_t end, Stamp stamp) {
    const Actor& writer = actor_of(stamp.actor);
    const bool is_defined = writer.use != Use::spoil && !writer.lost_write;
    batch.passes.set(begin, end, precedes(stamp, actor) && (is_defined || actor.use == Use::write));
  });
  each(Track::cached_lines, refuse_unordered);
  if (actor.use == Use::read) return;
  for (Track track : {Track::scalar_reads, Track::compute_reads, Track::copy_reads}) each(track, refuse_unordered);
}

}  // namespace

bool add_to_batch(uint32_t actor, const Access& access) {
  Line& line = line_for(access.start);
  const size_t offset = uintptr_t(access.start) % kLineBytes;
  if (line.start + offset != access.start || offset % 64 + access.bytes > 64) return false;
  Batch& batch = line.batches[int(access.use)];
  if (batch.actor == kHost) {
    batch.actor = actor;
    find_passing_bytes(line, batch);
  }
  const uint64_t bits = ~0ull >> (64 - access.bytes) << offset % 64;
  const uint64_t written = line.batches[int(Use::write)].pending.words[offset / 64];
  if (bits & ~(batch.passes.words[offset / 64] | (access.use == Use::read ? written : 0))) return false;
  // A race between cores should name the very store. Other accesses may get the line of one nearby.
  if (batch.actor != actor && access.use == Use::write && line.touch.allocation) {
    record_pending(line, batch);
    batch.actor = actor;
  }
  batch.pending.words[offset / 64] |= bits;
  return true;
}

void close_batches(const Access& access) {
  for (char* at = line_start(access.start); at < access.start + access.bytes; at += kLineBytes)
    if (Line& line = line_for(at); line.start) close(line);
}

void open_batch(const Touch& touch) {
  if (touch.begin == touch.end) return;
  char* first = touch.base + touch.begin;
  Line& line = line_for(first);
  line.start = line_start(first);
  line.touch = touch;
  const ptrdiff_t origin = line.start - touch.base;
  ptrdiff_t begin = 0, end;
  if (touch.allocation) {
    end = touch.allocation->tensor_end - touch.allocation->tensor_start;
  } else {
    const Buffer& buffer = buffer_of(first);
    begin = buffer.offset;
    end = std::min<ptrdiff_t>(begin + buffer.bytes, limit_at(buffer.space, touch.begin));
  }
  line.touch.begin = std::max(begin, origin);
  line.touch.end = std::min<ptrdiff_t>(end, origin + kLineBytes);
  if (!line.is_listed) listed.push_back(&line);
  line.is_listed = true;
}

void close_all_batches() {
  for (Line* line : listed) {
    close(*line);
    line->is_listed = false;
  }
  listed.clear();
}

}  // namespace npubench_cpu::ascend
