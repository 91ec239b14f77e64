#include "history.h"

namespace npubench_cpu::ascend {

void History::assign(Spans& spans, Span span) {
  // The spans from `first` up to `last` overlap the new one or touch it.
  const size_t first = span.begin ? first_after(spans, span.begin - 1) : 0;
  size_t last = first;
  while (last < spans.size() && spans[last].begin <= span.end) ++last;

  Span pieces[3];
  size_t count = 0;
  if (first < last && spans[first].begin < span.begin) {
    if (spans[first].stamp == span.stamp) span.begin = spans[first].begin;
    else pieces[count++] = {spans[first].begin, span.begin, spans[first].stamp};
  }
  pieces[count++] = span;
  if (first < last && spans[last - 1].end > span.end) {
    if (spans[last - 1].stamp == span.stamp) pieces[count - 1].end = spans[last - 1].end;
    else pieces[count++] = {span.end, spans[last - 1].end, spans[last - 1].stamp};
  }

  const size_t replaced = last - first;
  if (count > replaced) spans.insert(spans.begin() + last, count - replaced, span);
  if (count < replaced) spans.erase(spans.begin() + first + count, spans.begin() + last);
  for (size_t i = 0; i < count; ++i) spans[first + i] = pieces[i];
}

void History::assign(Track track, size_t begin, size_t end, Stamp stamp) {
  if (begin >= end) return;
  if (pages_.size() * kPageBytes < end) pages_.resize((end - 1) / kPageBytes + 1);
  for (size_t base = begin / kPageBytes * kPageBytes; base < end; base += kPageBytes) {
    std::unique_ptr<Page>& page = pages_[base / kPageBytes];
    if (!page) page.reset(new Page);
    const uint16_t from = begin > base ? begin - base : 0, to = end - base < kPageBytes ? end - base : kPageBytes;
    assign(page->tracks[int(track)], {from, to, stamp});
  }
}

}  // namespace npubench_cpu::ascend
