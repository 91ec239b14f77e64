// Who touched each byte of a memory last. Runs of bytes with one answer are kept as one span, so a tile costs the same
// whatever its size.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <memory>
#include <vector>

namespace npubench_cpu::ascend {

struct Stamp {
  uint32_t actor, core_serial, time;

  bool operator==(const Stamp& other) const {
    return actor == other.actor && core_serial == other.core_serial && time == other.time;
  }
};

// Each track remembers one kind of access, so that one kind does not erase another. Pipes that read the same memory
// have different tracks.
enum class Track { writes, updates, scalar_reads, compute_reads, copy_reads, cached_lines };

class History {
 public:
  // Calls visit(begin, end, stamp) for each span in the range, in order. It must not change this history.
  template <class Visit>
  void each(Track track, size_t begin, size_t end, Visit visit) const {
    for (size_t base = begin / kPageBytes * kPageBytes; base < end; base += kPageBytes) {
      const size_t number = base / kPageBytes;
      if (number >= pages_.size()) return;
      if (!pages_[number]) continue;
      const Spans& spans = pages_[number]->tracks[int(track)];
      for (size_t i = first_after(spans, begin > base ? begin - base : 0); i < spans.size(); ++i) {
        const size_t from = base + spans[i].begin, to = base + spans[i].end;
        if (from >= end) return;
        visit(from < begin ? begin : from, to < end ? to : end, spans[i].stamp);
      }
    }
  }

  void assign(Track track, size_t begin, size_t end, Stamp stamp);

 private:
  static constexpr size_t kPageBytes = 4096;

  struct Span {
    uint16_t begin, end;
    Stamp stamp;
  };
  using Spans = std::vector<Span>;

  struct Page {
    Spans tracks[int(Track::cached_lines) + 1];
  };

  // The first span that ends after `offset`.
  static size_t first_after(const Spans& spans, size_t offset) {
    size_t low = 0, high = spans.size();
    while (low < high) {
      const size_t middle = (low + high) / 2;
      if (spans[middle].end > offset) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  static void assign(Spans& spans, Span span);

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace npubench_cpu::ascend
