// Right kernels read undefined values too, and drop them. So work that read one is replayed with other bytes in their
// place, and it is wrong if its results change. A forked process holds the state at its start.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace npubench_cpu {

struct Replay {
  bool is_running = false;      // this process is a replay
  unsigned char filler = 0xff;  // each byte of an undefined value; in the first run, NaN in every float type
  bool is_reversed = false;     // the last block and the last thread run first
  uint64_t question[3] = {};    // the engine's own, from `replays_agree`
};
extern Replay replay;

// What a replay found. Only the first is also known for the first run.
struct Results {
  uint64_t digest, replay_only_digest;
};

// Returns at once, and once more in each replay. It takes the place of an earlier snapshot.
void keep_snapshot();
void drop_snapshot();
bool has_snapshot();
bool waits_for_replays();

enum class Agreement { agree, differ, undecided };

// A replay that crashes or runs for ever differs. A load is seen to race only after the store, and in the reverse order
// the other loads come after theirs: that is what `both_orders` is for.
Agreement replays_agree(uint64_t digest, bool both_orders, uint64_t a = 0, uint64_t b = 0, uint64_t c = 0);
[[noreturn]] void end_replay(Results results);
[[noreturn]] void abandon_replay();  // the answer is `undecided`

bool is_filler(unsigned char byte);  // of the first run or of any replay

uint64_t digest_of(const void* memory, size_t bytes, uint64_t digest = 0);

}  // namespace npubench_cpu
