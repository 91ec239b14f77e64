#include "timeline.h"

#include <algorithm>

#include "costs.h"

namespace npubench_cpu::ascend {

bool Spans::joins(Span& last, const Span& next) const {
  if (next.end - last.start > resolution_) return false;
  if (next.busy > last.busy) {
    last.name = next.name;
    last.site = next.site;
  }
  last.end = next.end;
  last.busy += next.busy;
  return true;
}

void Spans::add(Span span) {
  constexpr size_t kMostSpans = 256;
  // Copies overlap, and each cycle counts once.
  if (!spans_.empty() && span.start < spans_.back().end) {
    span.start = spans_.back().end;
    span.busy = span.end - span.start;
  }
  if (span.busy <= 0) return;
  busy_ += span.busy;
  if (spans_.empty() || !joins(spans_.back(), span)) spans_.push_back(span);
  if (spans_.size() < kMostSpans) return;
  resolution_ = 4 * (span.end - spans_[0].start) / kMostSpans;
  size_t last = 0;
  for (size_t i = 1; i < spans_.size(); ++i)
    if (!joins(spans_[last], spans_[i])) spans_[++last] = spans_[i];
  spans_.resize(last + 1);
}

// Copies in and out share the memory, and one may fill the gaps that another has left. Returns when it ends.
double Timeline::take_memory(double start, double cycles) {
  constexpr size_t kMostStretches = 16;
  memory_held_ += cycles;
  start = std::max(0.0, start - costs::kMemoryCredit);
  auto first = memory_taken_.begin();
  while (first != memory_taken_.end() && first->end < start) ++first;
  Stretch joined = {start, start + cycles};
  auto last = first;
  for (; last != memory_taken_.end() && last->start <= joined.end; ++last) {
    joined.end += last->end - std::max(last->start, start);
    joined.start = std::min(joined.start, last->start);
  }
  memory_taken_.insert(memory_taken_.erase(first, last), joined);
  if (memory_taken_.size() > kMostStretches) memory_taken_.erase(memory_taken_.begin());
  return joined.end;
}

void Timeline::run(const Task& task) {
  const int pipe = int(task.pipe), scalar = int(Pipe::S);
  const double issue = pipe == scalar ? task.cycles : costs::kIssue;
  spans[scalar].add({free_[scalar], free_[scalar] + issue, issue, task.name, task.site});
  done_[scalar] = free_[scalar] += issue;
  if (pipe == scalar) return;
  held_[pipe] += task.cycles;
  const double start = std::max(free_[pipe], free_[scalar]);
  free_[pipe] = std::max(start + task.cycles, task.memory_cycles ? take_memory(start, task.memory_cycles) : 0);
  const double end = free_[pipe] + task.latency;
  done_[pipe] = std::max(done_[pipe], end);
  spans[pipe].add({start, end, end - start, task.name, task.site});
}

double Timeline::release(Pipe pipe) {
  free_[int(Pipe::S)] += costs::kIssueOfASignal;
  if (pipe == Pipe::all) return end();
  return std::max({free_[int(pipe)], done_[int(pipe)], scalar_cycle()});
}

void Timeline::acquire(Pipe pipe, double cycle) {
  double& free = free_[int(pipe == Pipe::all ? Pipe::S : pipe)];
  free = std::max(free, cycle);
}

double Timeline::copy_busy() const { return std::max({memory_held_, held_[int(Pipe::MTE2)], held_[int(Pipe::MTE3)]}); }

double Timeline::end() const {
  return std::max(*std::max_element(free_, free_ + kPipes), *std::max_element(done_, done_ + kPipes));
}

}  // namespace npubench_cpu::ascend
