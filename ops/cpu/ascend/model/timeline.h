// The pipes of one core over time. The scalar pipe issues all work in order, and each other pipe takes its own in
// order.
#pragma once

#include <vector>

#include "../include/calls/operation.h"

namespace npubench_cpu::ascend {

// A stretch in which a pipe works. A long run joins neighbours, and then it works for only `busy` of the stretch.
struct Span {
  double start, end, busy;
  const char* name;
  Site site;
};

// Keeps a pipe's spans in a fixed amount of memory.
class Spans {
 public:
  void add(Span span);
  const std::vector<Span>& all() const { return spans_; }
  double busy() const { return busy_; }

 private:
  bool joins(Span& last, const Span& next) const;

  std::vector<Span> spans_;
  double busy_ = 0, resolution_ = 0;
};

struct Task {
  const char* name;
  Site site;
  Pipe pipe;
  double cycles;             // for which it holds its pipe, at least
  double latency = 0;        // after that, until its results can be used
  double memory_cycles = 0;  // of the core's share of the memory
};

class Timeline {
 public:
  void run(const Task& task);
  double release(Pipe pipe);  // returns when the pipe's work has ended
  void acquire(Pipe pipe, double cycle);
  void barrier(Pipe pipe) { acquire(pipe, release(pipe)); }

  double scalar_cycle() const { return free_[int(Pipe::S)]; }
  double end() const;
  // The most that copies have held the memory or one of their pipes.
  double copy_busy() const;

  Spans spans[kPipes];

 private:
  double take_memory(double start, double cycles);

  struct Stretch {
    double start, end;
  };

  double free_[kPipes] = {}, done_[kPipes] = {}, held_[kPipes] = {}, memory_held_ = 0;
  std::vector<Stretch> memory_taken_;  // the latest ones, in order
};

}  // namespace npubench_cpu::ascend
