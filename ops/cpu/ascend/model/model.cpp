// The cycle model: it puts each operation on its core's timeline, which follows the kernel's own flags and queues.
//
// Cores share the memory, but they run one after another here, and how many of them move data is known only at the
// end. So each core has a timeline for several numbers of such cores, and the result lies between the nearest two.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "../engine/engine.h"
#include "../include/calls/model.h"
#include "costs.h"
#include "hints.h"

namespace npubench_cpu::ascend {
namespace {

constexpr int kMostGuesses = 4;
constexpr unsigned kCoresThatFillTheMemory = 8;
using Moments = std::array<double, kMostGuesses>;

// One of the chip's cores. With more blocks than cores, it runs several in turn.
struct Processor {
  Timeline timelines[kMostGuesses];
  double vf_cycles = 0, memory_cycles = 0, work_cycles = 0;
  bool is_taken = false;
};

struct Block {
  Processor* processor = nullptr;
  std::vector<Moments> signals;
  uint64_t last_signature = 0;  // of a vector function, if nothing has come since
  Site function_site = nullptr;
};

Model result;

const char* lack_of_basis(const Operation& operation) {
  if (operation.pipe == Pipe::V && !has_vector_cost(operation.work)) {
    if (operation.work.instruction == Instruction::composite) return "high-level math";
    return operation.work.instruction == Instruction::div ? "integer division" : operation.name;
  }
  for (const Access& access : operation)
    if (access.use == Use::update) return "atomics";
  return nullptr;
}

class Modeller : public Observer {
 public:
  double scalar_cycle() { return result.cycles + blocks_->processor->timelines[0].scalar_cycle(); }

 private:
  void launch_started() override {
    if (chip().architecture != 3510) result.no_basis = chip().name;
    if (grid.cubes) result.no_basis = "the cube";
    if (grid.is_pure_simt) result.no_basis = "SIMT";
    const unsigned cores = std::min(grid.blocks * grid.vectors, chip().vector_cores);
    sharers_.assign(1, cores);
    while (sharers_.size() < kMostGuesses && sharers_.back() > kCoresThatFillTheMemory / 2 + 1)
      sharers_.push_back(sharers_.size() + 1 == kMostGuesses ? 1 : sharers_.back() / 2);
    processors_.assign(result.no_basis ? 0 : cores, {});
    shared_signals_.clear();
    launch_site_ = site_here();
    start_timing_copies();
    start_hints();
  }

  void core_started() override {
    if (result.no_basis) return;
    Processor* earliest = nullptr;
    for (Processor& one : processors_)
      if (!one.is_taken && (!earliest || one.timelines[0].scalar_cycle() < earliest->timelines[0].scalar_cycle()))
        earliest = &one;
    earliest->is_taken = true;
    blocks_->processor = earliest;
  }

  void operation(const Operation& operation) override {
    if (result.no_basis || (result.no_basis = lack_of_basis(operation))) return;
    if (operation.pipe == Pipe::S) return run({operation.name, operation.site, Pipe::S, costs::kScalarAccess});
    if (operation.pipe != Pipe::V) return run_copy(operation);
    if (present_function() == Function::simd) return time_instruction(operation);
    const VectorTime time = time_tensor_call(operation);
    weigh_tensor_call(operation, time);
    run_on_vector_unit(operation.name, operation.site, time);
  }

  void function_started(Function function) override {
    if (function == Function::simt && !result.no_basis) result.no_basis = "SIMT";
    if (result.no_basis) return;
    blocks_->function_site = site_here();
    start_timing_function();
  }

  void function_ended() override {
    if (result.no_basis) return;
    const VectorTime time = finish_timing_function();
    weigh_function(time);
    run_on_vector_unit("VF", blocks_->function_site, time);
  }

  void released(Pipe pipe, Signal signal) override {
    if (result.no_basis) return;
    Moments& moments = moments_of(signal);
    for (size_t i = 0; i < sharers_.size(); ++i)
      moments[i] = std::max(timeline(i).release(pipe), signal.is_shared ? moments[i] : 0);
  }

  void acquired(Pipe pipe, Signal signal) override {
    if (result.no_basis) return;
    const Moments& moments = moments_of(signal);
    for (size_t i = 0; i < sharers_.size(); ++i) timeline(i).acquire(pipe, moments[i]);
  }

  void forgot(Signal signal) override { shared_signals_.erase(signal.id); }

  void barrier(Pipe pipe) override {
    if (result.no_basis) return;
    for (size_t i = 0; i < sharers_.size(); ++i) timeline(i).barrier(pipe);
  }

  void core_ended() override {
    if (result.no_basis) return;
    barrier(Pipe::all);
    blocks_->processor->is_taken = false;
  }

  void launch_ended() override {
    if (result.no_basis) return;
    const double sharers = in_units_of_the_most(&Processor::memory_cycles);
    size_t fewer = 0;
    while (fewer + 1 < sharers_.size() && sharers_[fewer] > sharers) ++fewer;
    const size_t more = fewer ? fewer - 1 : 0;
    const double weight = fewer ? std::max(0.0, sharers - sharers_[fewer]) / (sharers_[more] - sharers_[fewer]) : 0;
    const double cycles =
        (1 - weight) * busiest(fewer).timelines[fewer].end() + weight * busiest(more).timelines[more].end();
    const size_t nearest = weight < 0.5 ? fewer : more;
    add_to_result(busiest(nearest), busiest(nearest).timelines[nearest], cycles);
  }

  void add_to_result(const Processor& processor, const Timeline& timeline, double cycles) {
    const double start = result.cycles ? result.cycles + costs::kBetweenLaunches : 0, scale = cycles / timeline.end();
    for (int pipe = 0; pipe < kPipes; ++pipe)
      for (const Span& span : timeline.spans[pipe].all())
        result.spans[pipe].add(
            {start + scale * span.start, start + scale * span.end, scale * span.busy, span.name, span.site});
    result.cycles = start + cycles;
    result.vf_cycles += processor.vf_cycles;
    result.memory_busy += scale * timeline.copy_busy();
    double memory_floor = 0;
    for (const Processor& one : processors_) memory_floor += one.memory_cycles;
    add_hints({timeline, in_units_of_the_most(&Processor::work_cycles), memory_floor, launch_site_}, result.hints);
  }

  void run(Task task) {
    Processor& processor = *blocks_->processor;
    const double memory_cycles = task.memory_cycles;
    processor.memory_cycles += memory_cycles;
    processor.work_cycles += task.cycles;
    for (size_t i = 0; i < sharers_.size(); ++i) {
      task.memory_cycles = memory_cycles * sharers_[i];
      processor.timelines[i].run(task);
    }
  }

  void run_copy(const Operation& operation) {
    const CopyTime time = time_copy(operation, processors_.size());
    weigh_copy(operation, time);
    run({operation.name, operation.site, operation.pipe, time.pipe_cycles, time.latency, time.memory_cycles});
    blocks_->last_signature = 0;
  }

  // Huawei's samples repeat a function on the same bytes to time it, and quote one call.
  void run_on_vector_unit(const char* name, Site site, const VectorTime& time) {
    Block& block = *blocks_;
    if (!time.signature || time.signature != block.last_signature) block.processor->vf_cycles += time.cycles;
    block.last_signature = time.signature;
    if (time.cycles) run({name, site, Pipe::V, time.cycles});
  }

  Timeline& timeline(size_t guess) { return blocks_->processor->timelines[guess]; }

  Moments& moments_of(Signal signal) {
    if (signal.is_shared) return shared_signals_[signal.id];
    std::vector<Moments>& signals = blocks_->signals;
    if (signals.size() <= signal.id) signals.resize(signal.id + 32);
    return signals[signal.id];
  }

  const Processor& busiest(size_t guess) const {
    return *std::max_element(processors_.begin(), processors_.end(), [&](const Processor& one, const Processor& other) {
      return one.timelines[guess].end() < other.timelines[guess].end();
    });
  }

  double in_units_of_the_most(double Processor::* amount) const {
    double sum = 0, most = 0;
    for (const Processor& one : processors_) {
      sum += one.*amount;
      most = std::max(most, one.*amount);
    }
    return most ? sum / most : 1;
  }

  std::vector<unsigned> sharers_;  // for each guess, the most first
  std::vector<Processor> processors_;
  PerCore<Block> blocks_;
  std::unordered_map<uint64_t, Moments> shared_signals_;
  Site launch_site_ = nullptr;
};

Modeller one;

}  // namespace

const Model& model() { return result; }
uint64_t modelled_cycle() {
  static uint64_t readings;
  result.is_read_by_clock = true;
  if (!result.no_basis && is_modelling()) {
    note("clock() and GetSystemCycle() read the cycle model, so the times that the kernel prints are modelled");
    return one.scalar_cycle();
  }
  if (result.no_basis)
    note(
        "the cycle model has no basis for %s, so clock() and GetSystemCycle() only count their own calls: the times "
        "that the kernel prints mean nothing",
        result.no_basis);
  return ++readings;
}

Observer& modeller() { return one; }

}  // namespace npubench_cpu::ascend
