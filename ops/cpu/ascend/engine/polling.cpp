// A core that reads one word of global memory again and again waits for another core, which must then get its turn.
#include "../checker/suspicions.h"
#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

constexpr uint64_t kReadsOfATurn = 1000, kReadsOfAHang = 100000;
// A loop may poll one word for each of the other cores.
constexpr uint64_t kMostReadsBetween = kMostCores;

struct Poll {
  const char* address = nullptr;
  uint64_t reads = 0, hidden_reads = 0, reads_between = 0;
};

PerCore<Poll> polls;
bool has_to_pause;

}  // namespace

void follow_polling(const Operation& operation) {
  for (const Access& access : operation) {
    if (is_local(access.start)) continue;
    Poll& poll = *polls;
    const bool is_elsewhere = access.start != poll.address, is_write = access.use == Use::write;
    if (is_elsewhere && !is_write && poll.address && ++poll.reads_between < kMostReadsBetween) continue;
    if (is_elsewhere || is_write) poll = {access.start};
    poll.reads_between = 0;
    has_to_pause = ++poll.reads % kReadsOfATurn == 0;
  }
}

void pause_if_polling() {
  if (!has_to_pause) return;
  has_to_pause = false;
  let_other_cores_run();
}

bool has_polled_for_long() { return polls->reads > 2 * kReadsOfAHang; }

// Such a protocol races by design, and a replay that hides the word would wait for ever.
void note_hidden_core_race() {
  if (present_function() == Function::none && ++polls->hidden_reads == kReadsOfAHang) abandon_replay();
}

}  // namespace npubench_cpu::ascend
