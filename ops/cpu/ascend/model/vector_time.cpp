#include "vector_time.h"

#include <algorithm>
#include <map>
#include <vector>

#include "scoreboard.h"

namespace npubench_cpu::ascend {
namespace {

using costs::Cost;
using costs::Unit;
using Cycle = Scoreboard::Cycle;

// One instruction of the source. Loops show in the stream as a step back to an earlier one.
struct Line {
  Site site;
  uint64_t function;  // the last one that reached it
  unsigned position;  // among that function's lines
  bool is_loop_head;
  Cycle waited;
};

struct FunctionRun {
  uint64_t number = 0, signature = 0;
  unsigned lines = 0, last_position = 0;
  Line* longest_wait = nullptr;
};

Scoreboard scoreboard;
FunctionRun run;
Line lines[4096];

Line& follow_loops(Site site) {
  Line& line = lines[site->key >> 52];
  if (line.site != site) line = {site, 0, 0, false, 0};
  if (line.function != run.number) line = {site, run.number, ++run.lines, line.is_loop_head, 0};
  if (line.position <= run.last_position) line.is_loop_head = true;
  else if (line.is_loop_head) scoreboard.enter_loop();
  run.last_position = line.position;
  return line;
}

// How many times as long the first register's blocks take, because they share banks. A bank group takes one write in a
// cycle, or a read from each of its two banks. Reads of one block count once.
int bank_conflicts(const Operation& operation, Use use) {
  int in_bank[2 * costs::kBankGroups] = {}, blocks = 0, last_block = -1, most = 1;
  const int banks = use == Use::read ? 2 * costs::kBankGroups : costs::kBankGroups;
  for (const Access& access : operation) {
    if (access.use != use) continue;
    if (access.bytes % kBlockBytes || (!blocks && access.bytes >= kRegisterBytes)) break;
    for (size_t at = 0; at < access.bytes && blocks < 8; at += kBlockBytes, ++blocks) {
      const int block = (offset_of(access.start) + at) / kBlockBytes;
      if (block != last_block) most = std::max(most, ++in_bank[unsigned(block) % banks]);
      last_block = block;
    }
    if (blocks == 8) break;
  }
  return most;
}

Cost slowed(Cost cost, int times) { return {cost.unit, uint8_t(cost.busy * times), uint8_t(cost.latency + times - 1)}; }

// A loop over registers: load each source, compute, store.
struct Loop {
  Cost instruction;
  int sources, read_conflicts, write_conflicts;

  uint64_t key() const {
    return uint64_t(instruction.unit) << 40 | uint64_t(instruction.busy) << 32 | instruction.latency << 24 |
           sources << 16 | read_conflicts << 8 | write_conflicts;
  }

  Cycle cycles(int repeats) const {
    static Scoreboard own;
    own.start_function();
    while (repeats--) {
      Cycle ready = 0;
      for (int i = 0; i < sources; ++i)
        ready = own.issue(slowed(costs::cost_of(Instruction::load, Type::float32), read_conflicts), 0, repeats % 2);
      own.issue(slowed(costs::cost_of(Instruction::store, Type::float32), write_conflicts),
                own.issue(instruction, ready));
    }
    return own.cycles();
  }
};

}  // namespace

bool has_vector_cost(const Work& work) {
  return work.instruction == Instruction::memory_barrier || work.instruction == Instruction::none ||
         costs::cost_of(work.instruction, work.type).unit != Unit::unknown;
}

void start_timing_function() {
  scoreboard.start_function();
  run = {run.number + 1};
}

void time_instruction(const Operation& operation) {
  const Work& work = operation.work;
  Line& line = follow_loops(operation.site);
  if (work.instruction == Instruction::memory_barrier) return scoreboard.wait_for_all();
  if (work.instruction == Instruction::none) return;
  Cost cost = costs::cost_of(work.instruction, work.type);
  int bank = 0;
  if (operation.begin() != operation.end()) {
    bank = offset_of(operation.begin()->start) / kRegisterBytes % 2;
    run.signature = (run.signature + uintptr_t(operation.begin()->start)) * 0x9e3779b97f4a7c15;
    if (operation.end() - operation.begin() > 1) cost = slowed(cost, bank_conflicts(operation, operation.begin()->use));
  }
  Cycle operands_ready = 0;
  for (int i = 0; i < operation.operand_count; ++i)
    operands_ready = std::max(operands_ready, Cycle(operation.operands[i]->ready_cycle));
  line.waited += std::max(Cycle(0), operands_ready - scoreboard.next_dispatch());
  const bool is_arithmetic = operation.begin() == operation.end() && cost.unit != Unit::none;
  if (is_arithmetic && (!run.longest_wait || line.waited > run.longest_wait->waited)) run.longest_wait = &line;

  Cycle ready = operands_ready;
  for (uint32_t i = 0; i < work.repeats; ++i) ready = scoreboard.issue(cost, operands_ready, (bank + i) % 2);
  if (work.is_merging) ready = scoreboard.issue(costs::cost_of(Instruction::move, work.type), ready);
  for (int i = 0; i < operation.result_count; ++i) operation.results[i]->ready_cycle = ready;
}

VectorTime finish_timing_function() {
  const double cycles = scoreboard.cycles();
  const Site site = run.longest_wait ? run.longest_wait->site : nullptr;
  return {cycles, site ? std::max(0.0, cycles - scoreboard.least_cycles()) : 0, 0, site, run.signature};
}

// Such a loop soon settles, so two lengths of it give all others.
VectorTime time_tensor_call(const Operation& operation) {
  constexpr int kShort = 128, kLong = 384;
  struct Pace {
    double first, each;
  };
  static std::map<uint64_t, Pace> paces;
  const Work& work = operation.work;
  if (work.instruction == Instruction::none || work.instruction == Instruction::memory_barrier || !work.repeats)
    return {0, 0, 0, operation.site, 0};
  const Loop loop = {costs::cost_of(work.instruction, work.type), work.sources, bank_conflicts(operation, Use::read),
                     bank_conflicts(operation, Use::write)};
  const auto [known, is_new] = paces.try_emplace(loop.key());
  if (is_new)
    known->second = {double(loop.cycles(1)), double(loop.cycles(kLong) - loop.cycles(kShort)) / (kLong - kShort)};
  const double cycles = known->second.first + known->second.each * (work.repeats - 1);
  const double arithmetic = loop.instruction.busy / (loop.instruction.unit == Unit::first_only ? 1.0 : 2.0);
  return {cycles, 0, cycles - arithmetic * work.repeats, operation.site, 0};
}

}  // namespace npubench_cpu::ascend
