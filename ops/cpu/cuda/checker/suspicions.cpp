// A race, unwritten shared memory and a shuffle from an absent lane all give undefined values. If the call of `launch`
// has read one, it is replayed with other bytes in their place, and it is wrong if an output changes.
#include "checker.h"

namespace npubench_cpu {
namespace {

struct Suspicion {
  Doubt doubt;
  uint32_t key;
  const char* kernel;
  Text what;
};

// Later ones are replayed too, but not one by one.
constexpr size_t kMostOfAKind = 8;
std::vector<Suspicion> suspicions;
size_t first_of_launch;
enum Question : uint64_t { kAll, kOnlyOne };

// A guard lies before each of the harness's tensors.
bool is_output(const Allocation& one) {
  return one.tensor_start != one.start && !one.is_input_only && strcmp(one.name, "workspace") != 0;
}

uint64_t digest_of_outputs() {
  uint64_t digest = 0;
  for (const Allocation* one = allocations; one; one = one->next)
    if (is_output(*one)) digest = digest_of((void*)one->tensor_start, one->tensor_end - one->tensor_start, digest);
  return digest;
}

std::vector<const Suspicion*> most_telling_first(size_t first) {
  std::vector<const Suspicion*> sorted;
  for (const Doubt doubt : {Doubt::race, Doubt::unwritten, Doubt::undefined, Doubt::absent_lane})
    for (size_t i = first; i < suspicions.size(); ++i)
      if (suspicions[i].doubt == doubt) sorted.push_back(&suspicions[i]);
  return sorted;
}

const Suspicion& culprit_among(const std::vector<const Suspicion*>& suspects, uint64_t digest) {
  for (const Suspicion* one : suspects) {
    const bool is_race = one->doubt == Doubt::race;
    if (suspects.size() == 1 ||
        replays_agree(digest, is_race, kOnlyOne, uint64_t(one->doubt), one->key) == Agreement::differ)
      return *one;
  }
  return *suspects[0];
}

}  // namespace

bool is_new_suspicion(Doubt doubt, uint32_t key) {
  if (replay.is_running) return false;
  size_t of_this_kind = 0;
  for (const Suspicion& one : suspicions) {
    if (one.doubt == doubt && one.key == key) return false;
    of_this_kind += one.doubt == doubt;
  }
  return of_this_kind < kMostOfAKind;
}

void suspect(Doubt doubt, uint32_t key, const Text& what) {
  suspicions.push_back({doubt, key, running.launch->name, what});
}

bool is_tried(Doubt doubt, uint32_t key) {
  const uint64_t* question = replay.question;
  return replay.is_running && (question[0] == kAll || (question[1] == uint64_t(doubt) && question[2] == key));
}

unsigned char filler_for(Doubt doubt, uint32_t key) { return is_tried(doubt, key) ? replay.filler : Replay().filler; }

void start_suspicions_of_launch() {
  first_of_launch = suspicions.size();
  if (!replay.is_running && !has_snapshot()) keep_snapshot();
}

// An absent lane and CUB's undefined results are common in right kernels, so they explain no other fault.
Text earlier_suspicion() {
  const std::vector<const Suspicion*> suspects = most_telling_first(first_of_launch);
  if (!running.launch || suspects.empty() || suspects[0]->doubt > Doubt::unwritten) return {};
  return format(". Before that: %s", suspects[0]->what.text);
}

void judge_suspicions() {
  if (replay.is_running) end_replay({digest_of_outputs(), 0});
  const std::vector<const Suspicion*> suspects = most_telling_first(0);
  if (!suspects.empty()) {
    const uint64_t digest = digest_of_outputs();
    if (replays_agree(digest, suspects[0]->doubt == Doubt::race, kAll) == Agreement::differ) {
      const Suspicion& culprit = culprit_among(suspects, digest);
      fault("kernel %s: its results depend on %s", culprit.kernel, culprit.what.text);
    }
  }
  drop_snapshot();
}

}  // namespace npubench_cpu
