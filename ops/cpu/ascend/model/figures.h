// What the counts and the model found, over all launches of the program.
#pragma once

#include <vector>

#include "../engine/observers.h"
#include "timeline.h"

namespace npubench_cpu::ascend {

struct Counts {
  uint64_t gm_read_bytes, gm_written_bytes, copies, vector_instructions;
  uint32_t ub_bytes, cores;     // the most of any launch
  double mean_load, most_load;  // bytes that a core moves, summed over the launches
};
const Counts& counts();

struct Hint {
  double cycles;
  Text text;
  uint64_t key;  // equal for the same advice in another launch
};

// Of the busiest core of each launch.
struct Model {
  const char* no_basis = nullptr;  // what the kernel uses that the model has no figures for
  bool is_read_by_clock = false;
  double cycles = 0, vf_cycles = 0, memory_busy = 0;
  Spans spans[kPipes];
  std::vector<Hint> hints;
};
const Model& model();

Observer& counter();
Observer& modeller();
// To the file that NPUBENCH_FIGURES names, as JSON.
void write_figures();

}  // namespace npubench_cpu::ascend
