// A core that reads one word of global memory again and again waits for another core, which must then get its turn.
#include "../checker/suspicions.h"
#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

constexpr uint64_t kReadsOfATurn = 1000, kReadsOfAHang = 100000;

struct Poll {
  const char* address = nullptr;
  uint64_t reads = 0, hidden_reads = 0;
};

PerCore<Poll> polls;
bool has_to_pause;

}  // namespace

void follow_polling(const Operation& operation) {
  for (const Access& access : operation) {
    if (is_local(access.start)) continue;
    Poll& poll = *polls;
    if (access.start != poll.address || access.use == Use::write) poll = {access.start};
    has_to_pause = ++poll.reads % kReadsOfATurn == 0;
  }
}

void pause_if_polling() {
  if (!has_to_pause) return;
  has_to_pause = false;
  let_other_cores_run();
}

// Such a protocol races by design, and a replay that hides the word would wait for ever.
void note_hidden_core_race() {
  if (present_function() == Function::none && ++polls->hidden_reads == kReadsOfAHang) abandon_replay();
}

}  // namespace npubench_cpu::ascend
