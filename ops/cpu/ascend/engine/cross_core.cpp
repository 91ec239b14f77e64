// Cores that wait for each other. When all senders of a flag have set it once more, each receiver may pass one wait.
#include <map>

#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

constexpr int kIds = 16;

// The kinds of signals that cores share. Each is in the top bits of an id.
enum Kind : uint64_t { kMeeting = 1ull << 62, kPost = 2ull << 62, kPublished = 3ull << 62 };

// What tells one counter of the hardware from another.
struct Channel {
  int mode;        // negative for SyncAll
  uint32_t block;  // 0 where all blocks take part
  bool from_cube;
  int id;

  uint64_t key() const { return uint64_t(mode + 4) << 26 | uint64_t(block) << 8 | from_cube << 7 | id; }
};

struct Counts {
  uint64_t sets = 0, waits = 0;
};

struct Round {
  uint32_t senders = 0, receivers = 0;
  Site flag_set_at = nullptr;
};

std::map<uint64_t, Round> rounds;  // by their signal's id
std::map<const void*, bool> posts;
PerCore<std::map<uint64_t, Counts>> counts;

uint64_t id_of(const Channel& channel, uint64_t round) { return kMeeting | channel.key() << 32 | uint32_t(round); }

void arrive(const Channel& channel, Pipe pipe) {
  const uint64_t id = id_of(channel, (*counts)[channel.key()].sets++);
  ++rounds[id].senders;
  if (channel.mode >= 0) rounds[id].flag_set_at = site_here();
  tell(&Observer::released, pipe, Signal{id, true});
}

void await(const char* call, const Channel& channel, Pipe pipe, uint32_t senders, uint32_t receivers) {
  const uint64_t id = id_of(channel, (*counts)[channel.key()].waits++);
  struct Wanted {
    Round& round;
    uint32_t senders;
  } wanted = {rounds[id], senders};
  wait_for_other_cores(
      call,
      [](const void* context) {
        const Wanted& wanted = *static_cast<const Wanted*>(context);
        return wanted.round.senders >= wanted.senders;
      },
      &wanted);
  tell(&Observer::acquired, pipe, Signal{id, true});
  if (++wanted.round.receivers < receivers) return;
  rounds.erase(id);
  tell(&Observer::forgot, Signal{id, true});
}

// In mode 4, a cube core adds 16 to the id for its second vector core.
Channel channel_of(const char* call, int mode, int id, bool is_set) {
  const Core& core = running_core(call);
  if (mode == 0) return {0, 0, core.is_cube, id % kIds};
  if (mode == 1) return {1, core.block, core.is_cube, id % kIds};
  if (mode != 2 && (mode != 4 || chip().architecture != 3510))
    error("%s%s has mode %d, which the %s does not have", call, place(site_here()).text, mode, chip().name);
  const bool from_cube = core.is_cube == is_set;
  if (mode == 2) return {2, core.block, from_cube, id % kIds};
  require_range(call, "the flag's id", id, 0, (core.is_cube ? 2 : 1) * kIds - 1);
  return {4, core.block, from_cube, core.is_cube ? id : id + kIds * int(core.sub_block)};
}

}  // namespace

void end_meetings() {
  for (const auto& [id, round] : rounds) {
    if (!round.flag_set_at || round.receivers) continue;
    const Text text = format(
        "the kernel ends with the cross-core flag%s still set, so the next kernel may pass a wait too early. Wait for "
        "it once for each set",
        place(round.flag_set_at).text);
    if (has_harness()) fault("%s", text.text);
    note("%s", text.text);
  }
  rounds.clear();
  posts.clear();
}

void sync_all(const char* call, bool has_cubes, uint32_t cores, Pipe from, Pipe to) {
  if (running_core(call).is_cube && !has_cubes) return;
  if (has_cubes && !(grid.cubes && grid.vectors))
    fault("it would hang in %s<false>%s: the kernel has only one kind of core. Use %s<true>", call,
          place(site_here()).text, call);
  const uint32_t meeting = cores ? cores : has_cubes ? cores_in_launch() : grid.blocks * grid.vectors;
  const Channel channel = {has_cubes ? -1 : -2, 0, false, 0};
  if (from == Pipe::all && to == Pipe::all) pipe_barrier(Pipe::all);
  arrive(channel, from);
  await(call, channel, to, meeting, meeting);
}

void sync_all_through(void* counters, void* scratch, uint32_t cores) {
  if (running_core("SyncAll").is_cube) return;
  const uint32_t meeting = cores ? cores : grid.blocks * grid.vectors;
  require_range("SyncAll", "usedCores", meeting, 1, grid.blocks * grid.vectors);
  pipe_barrier(Pipe::all);
  Operation operation("SyncAll", Pipe::MTE2, Form::uncached);
  operation.needs("gmWorkspace", counters, Space::global, 4).needs("ubWorkspace", scratch, Space::ub);
  operation.touches(Use::spoil, scratch, meeting * kBlockBytes).reads(counters, meeting * kBlockBytes).issue();
  // The counters stay as they are here, so each meeting finds what the first one needs.
  for (uint32_t core = 0; core < meeting; ++core)
    if (static_cast<const int32_t*>(counters)[core * kBlockBytes / 4])
      fault(
          "SyncAll%s needs its gmWorkspace to start as zero, or cores pass it too early. "
          "Clear it before the launch, or on every core",
          place(operation.site).text);
  sync_all("SyncAll", false, meeting);
}

void clear_words(const char* call, void* words, uint32_t cores) {
  Operation(call, Pipe::MTE3, Form::uncached).writes(words, cores * kBlockBytes).issue();
  __builtin_memset(words, 0, cores * kBlockBytes);
}

void set_cross_core_flag(const char* call, int mode, Pipe pipe, int id) {
  arrive(channel_of(call, mode, id, true), pipe);
}

// But for mode 4, the hardware keeps one counter for each id, so the set alone decides the mode.
void wait_cross_core_flag(const char* call, int mode, Pipe pipe, int id) {
  if (mode == 4) return await(call, channel_of(call, mode, id, false), pipe, 1, 1);
  channel_of(call, mode, id, false);
  const bool is_cube = running_core(call).is_cube;
  const uint32_t all = grid.blocks * (is_cube ? grid.cubes : grid.vectors);
  struct Way {
    uint32_t senders, receivers;
    uint64_t round = 0;

    bool is_set() const { return rounds.count(round) && rounds[round].senders >= senders; }
  } ways[] = {{all, all}, {grid.vectors, grid.vectors}, {is_cube ? grid.vectors : 1, is_cube ? 1 : grid.vectors}};
  for (mode = 0; mode < 3; ++mode) {
    const Channel channel = channel_of(call, mode, id, false);
    ways[mode].round = id_of(channel, (*counts)[channel.key()].waits);
  }
  wait_for_other_cores(
      call,
      [](const void* context) {
        const Way* ways = static_cast<const Way*>(context);
        return ways[0].is_set() || ways[1].is_set() || ways[2].is_set();
      },
      ways);
  mode = ways[2].is_set() ? 2 : ways[1].is_set() ? 1 : 0;
  await(call, channel_of(call, mode, id, false), Pipe::S, ways[mode].senders, ways[mode].receivers);
}

void post_to(const char* call, const void* word) {
  bool& is_posted = posts[word];
  wait_for_other_cores(call, [](const void* context) { return !*static_cast<const bool*>(context); }, &is_posted);
  pipe_barrier(Pipe::all);
  Operation operation(call, Pipe::MTE2, Form::uncached);
  operation.reads(word, sizeof(int32_t)).issue();
  if (*static_cast<const int32_t*>(word))
    fault("%s%s needs its gmWorkspace to start as zero, or it may hang. Clear it first", call,
          place(operation.site).text);
  is_posted = true;
  tell(&Observer::released, Pipe::all, Signal{kPost | uintptr_t(word), true});
}

void wait_for_post(const char* call, const void* word) {
  bool& is_posted = posts[word];
  wait_for_other_cores(call, [](const void* context) { return *static_cast<const bool*>(context); }, &is_posted);
  is_posted = false;
  order(Pipe::MTE2, Pipe::S);  // it polls with a copy, which it waits for
  tell(&Observer::acquired, Pipe::all, Signal{kPost | uintptr_t(word), true});
  tell(&Observer::forgot, Signal{kPost | uintptr_t(word), true});
}

void publish(const void* word, Pipe pipe) {
  tell(&Observer::released, pipe, Signal{kPublished | uintptr_t(word), true});
}
void observe(const void* word, Pipe pipe) {
  tell(&Observer::acquired, pipe, Signal{kPublished | uintptr_t(word), true});
}

}  // namespace npubench_cpu::ascend
