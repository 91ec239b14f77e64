// SetFlag, WaitFlag and PipeBarrier. Calls run in program order, so a wait whose set has not come yet never gets one
// from the pipe's earlier work: it would hang.
#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

constexpr int kIds = 8;

struct Flags {
  Site set_at[kPipes * kPipes * kIds] = {};
  unsigned set_count = 0;
  uint8_t taken[kPipes][kPipes] = {};  // by AllocEventID, with a bit for each id
};
PerCore<Flags> flags;

unsigned index_of(const char* call, Pipe from, Pipe to, int id) {
  require_range(call, "the event's id", id, 0, kIds - 1);
  if (from == Pipe::all || to == Pipe::all)
    error("%s%s takes no PIPE_ALL: use PipeBarrier", call, place(site_here()).text);
  return (int(from) * kPipes + int(to)) * kIds + id;
}

Text flag_name(unsigned index) {
  return format("%s_%s with id %u", name_of(Pipe(index / kIds / kPipes)), name_of(Pipe(index / kIds % kPipes)),
                index % kIds);
}

}  // namespace

void set_flag(const char* call, Pipe from, Pipe to, int id) {
  const unsigned index = index_of(call, from, to, id);
  const Site site = site_here();
  if (const Site earlier = flags->set_at[index])
    fault(
        "%s%s sets %s again, which was set%s and not waited for. That is undefined, and may hang. "
        "Wait for it between them, or use another id",
        call, place(site).text, flag_name(index).text, place(earlier).text);
  flags->set_at[index] = site;
  ++flags->set_count;
  tell(&Observer::released, from, Signal{kFirstFlagSignal + index});
}

void wait_flag(const char* call, Pipe from, Pipe to, int id) {
  const unsigned index = index_of(call, from, to, id);
  if (!flags->set_at[index])
    fault(
        "it would hang: %s%s waits for %s, which is not set. Set it first. In a loop, also set it once before the loop",
        call, place(site_here()).text, flag_name(index).text);
  flags->set_at[index] = nullptr;
  --flags->set_count;
  tell(&Observer::acquired, to, Signal{kFirstFlagSignal + index});
}

void pipe_barrier(Pipe pipe) {
  running_core("PipeBarrier");
  tell(&Observer::barrier, pipe);
}

int unused_event(Pipe from, Pipe to, bool takes_it) {
  uint8_t& taken = flags->taken[int(from)][int(to)];
  if (taken == 0xff)
    fault("all 8 ids of %s_%s are taken%s. Call ReleaseEventID for each AllocEventID", name_of(from), name_of(to),
          place(site_here()).text);
  const int id = __builtin_ctz(~taken);
  if (takes_it) taken |= 1 << id;
  return id;
}

void release_event(Pipe from, Pipe to, int id) {
  index_of("ReleaseEventID", from, to, id);
  flags->taken[int(from)][int(to)] &= ~(1 << id);
}

void end_flags() {
  for (unsigned index = 0; flags->set_count; ++index)
    if (const Site site = flags->set_at[index])
      fault(
          "the kernel ends with %s still set%s. The next kernel on this core would pass a wait too early, or hang. "
          "Wait for it before the end",
          flag_name(index).text, place(site).text);
}

}  // namespace npubench_cpu::ascend
