// Exact counts of a kernel's work.
#include <algorithm>

#include "../engine/engine.h"
#include "figures.h"

namespace npubench_cpu::ascend {
namespace {

Counts totals;

struct CoreWork {
  uint64_t bytes = 0;   // of global memory
  uint32_t ub_end = 0;  // of the last buffer that it touches
};

class Counter : public Observer {
  void launch_started() override { std::fill(loads_, loads_ + kMostCores, 0); }

  void operation(const Operation& operation) override {
    for (const Access& access : operation) count(access);
    const bool is_copy = operation.pipe != Pipe::S && operation.pipe != Pipe::V && operation.pipe != Pipe::M;
    if (is_copy) ++totals.copies;
    if (operation.pipe == Pipe::V && operation.work.instruction != Instruction::none)
      totals.vector_instructions += operation.work.repeats;
  }

  void thread_access(const Access& access, const void*) override { count(access); }

  void core_ended() override {
    // Blocks beyond the number of cores go round.
    const Core& core = *present_core;
    const unsigned place =
        core.is_cube ? chip().vector_cores + core.block % chip().cube_cores : core.block_index() % chip().vector_cores;
    loads_[place] += work_->bytes;
    totals.ub_bytes = std::max(totals.ub_bytes, work_->ub_end + late_static_bytes(Space::ub));
  }

  void launch_ended() override {
    uint64_t sum = 0;
    uint32_t cores = 0;
    for (uint64_t load : loads_) {
      sum += load;
      cores += load > 0;
    }
    totals.cores = std::max(totals.cores, cores);
    totals.mean_load += cores ? double(sum) / cores : 0;
    totals.most_load += *std::max_element(loads_, loads_ + kMostCores);
  }

  void count(const Access& access) {
    CoreWork& work = *work_;
    if (!is_local(access.start)) {
      if (access.use != Use::write) totals.gm_read_bytes += access.bytes;
      if (access.use != Use::read) totals.gm_written_bytes += access.bytes;
      work.bytes += access.bytes;
      return;
    }
    const Buffer& buffer = buffer_of(access.start);
    const uint32_t end = buffer.name ? buffer.offset + buffer.bytes : offset_of(access.start) + access.bytes;
    if (buffer.space == Space::ub && buffer.offset < kLateStatics) work.ub_end = std::max(work.ub_end, end);
  }

  PerCore<CoreWork> work_;
  uint64_t loads_[kMostCores];
};

}  // namespace

const Counts& counts() { return totals; }

Observer& counter() {
  static Counter one;
  return one;
}

}  // namespace npubench_cpu::ascend
