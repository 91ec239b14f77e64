#include "hints.h"

#include <algorithm>
#include <map>

#include "../engine/engine.h"
#include "costs.h"

namespace npubench_cpu::ascend {
namespace {

enum Kind { kIdleCores, kSmallCopies, kNoOverlap, kRoundTrips, kChain };

// What all cores lose at one line.
struct Loss {
  const char* name;
  double cycles = 0, memory_cycles = 0;
  uint64_t count = 0, bytes = 0;
};

using Losses = std::map<Site, Loss>;
Losses small_copies, round_trips, chains;
PerCore<const char*> last_results;  // of a core's latest tensor call
Site first_read;

// The sum of all lines, under the name of the worst.
std::pair<Site, Loss> total_of(const Losses& losses) {
  std::pair<Site, Loss> worst = {nullptr, {""}};
  double cycles = 0, memory_cycles = 0;
  for (const auto& [site, loss] : losses) {
    cycles += loss.cycles;
    memory_cycles += loss.memory_cycles;
    if (!worst.first || loss.cycles + loss.memory_cycles > worst.second.cycles + worst.second.memory_cycles)
      worst = {site, loss};
  }
  worst.second.cycles = cycles;
  worst.second.memory_cycles = memory_cycles;
  return worst;
}

void add(std::vector<Hint>& hints, Kind kind, Site site, double cycles, const Text& text) {
  if (!site || cycles <= 0) return;
  const uint64_t key = site->key + kind;
  const auto known = std::find_if(hints.begin(), hints.end(), [&](const Hint& hint) { return hint.key == key; });
  if (known != hints.end()) known->cycles += cycles;
  else hints.push_back({cycles, text, key});
}

}  // namespace

void start_hints() {
  for (Losses* losses : {&small_copies, &round_trips, &chains}) losses->clear();
  first_read = nullptr;
}

void weigh_copy(const Operation& operation, const CopyTime& time) {
  if (!first_read && operation.pipe == Pipe::MTE2) first_read = operation.site;
  const double wasted = time.pipe_cycles - time.bytes / costs::kCoreBytesPerCycle;
  if (wasted < time.pipe_cycles / 4) return;
  Loss& loss = small_copies[operation.site];
  loss.name = operation.name;
  loss.cycles += wasted;
  loss.memory_cycles += time.memory_cycles * time.wasted_share;
  loss.count += time.rows;
  loss.bytes += time.bytes;
}

void weigh_tensor_call(const Operation& operation, const VectorTime& time) {
  bool takes_last_result = false;
  const char* result = nullptr;
  for (const Access& access : operation) {
    takes_last_result |= access.use == Use::read && access.start == *last_results;
    if (access.use == Use::write && !result) result = access.start;
  }
  *last_results = result;
  if (!takes_last_result) return;
  Loss& loss = round_trips[operation.site];
  loss.name = operation.name;
  loss.cycles += time.moving_cycles;
}

void weigh_function(const VectorTime& time) {
  if (time.site) chains[time.site].cycles += time.waiting_cycles;
}

void add_hints(const LaunchTime& launch, std::vector<Hint>& hints) {
  const Timeline& core = launch.busiest;
  const double cycles = core.end(), vector = core.spans[int(Pipe::V)].busy(), scalar = core.spans[int(Pipe::S)].busy();
  // No change removes the wait for the first tile and for the last, or makes the memory faster.
  const double latency = costs::kReadLatency + costs::kWriteLatency;
  const double above_floor = cycles - launch.memory_floor - latency;
  const double above_copies = cycles - std::max(core.copy_busy(), scalar) - latency;

  const double idle_share = 1 - launch.working_cores / chip().vector_cores;
  add(hints, kIdleCores, launch.site, idle_share < 0.2 ? 0 : std::min((cycles - latency) * idle_share, above_floor),
      format("idle cores: the launch%s keeps about %.0f of the %u cores busy. Spread the work evenly over more blocks",
             place(launch.site).text, launch.working_cores, chip().vector_cores));

  const auto [copy, small] = total_of(small_copies);
  const double copy_loss = std::max(small.cycles / launch.working_cores, small.memory_cycles);
  add(hints, kSmallCopies, copy, std::min(copy_loss, cycles - vector - latency),
      format("small copies: %s%s moves %s bytes at a time. Move larger stretches", small.name, place(copy).text,
             grouped(small.count ? small.bytes / small.count : 0).text));

  const double waiting = cycles - std::max({launch.memory_floor, core.copy_busy(), vector, scalar}) - latency;
  add(hints, kNoOverlap, first_read, vector > 0 ? waiting : 0,
      format("no overlap: the copy%s and the other work wait for each other. Use two buffers, larger tiles, or fewer "
             "barriers",
             place(first_read).text));

  const auto [call, trip] = total_of(round_trips);
  add(hints, kRoundTrips, call, std::min(trip.cycles / launch.working_cores, above_copies),
      format("round trips through UB: %s%s loads what the call before it has just stored. Join such calls in one "
             "vector function",
             trip.name, place(call).text));

  const auto [instruction, chain] = total_of(chains);
  add(hints, kChain, instruction, std::min(chain.cycles / launch.working_cores, above_copies),
      format(
          "a chain of dependent instructions: the one%s waits for earlier results. Work on several registers at once",
          place(instruction).text));
}

}  // namespace npubench_cpu::ascend
