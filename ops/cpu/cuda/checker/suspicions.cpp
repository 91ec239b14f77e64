// A race, unwritten shared memory and a shuffle from an absent lane all give undefined values. If the call of `launch`
// has read one, it is replayed with other bytes in their place, and it is wrong if an output changes.
#include "checker.h"

namespace npubench_cpu {

bool has_raced_in_reverse;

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

// A replay's question is the doubt to try, its key, and the digest of the first run.
constexpr uint64_t kEveryDoubt = ~0ull;

bool outputs_depend_on(uint64_t doubt, uint32_t key, bool in_both_orders, uint64_t digest) {
  return replays_agree(digest, in_both_orders, doubt, key, digest) == Agreement::differ;
}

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
  for (const Doubt doubt : {Doubt::race, Doubt::order, Doubt::unwritten, Doubt::undefined, Doubt::absent_lane})
    for (size_t i = first; i < suspicions.size(); ++i)
      if (suspicions[i].doubt == doubt) sorted.push_back(&suspicions[i]);
  return sorted;
}

// Null if the outputs depend on none of them.
const Suspicion* find_culprit() {
  if (suspicions.empty()) return nullptr;
  const uint64_t digest = digest_of_outputs();
  const auto matters = [&](const Suspicion& one) {
    return outputs_depend_on(uint64_t(one.doubt), one.key, one.doubt <= Doubt::order, digest);
  };
  std::vector<const Suspicion*> values;
  for (const Suspicion* one : most_telling_first(0))
    if (one->doubt != Doubt::order) values.push_back(one);
  if (!values.empty() && outputs_depend_on(kEveryDoubt, 0, values[0]->doubt == Doubt::race, digest)) {
    for (const Suspicion* one : values)
      if (values.size() == 1 || matters(*one)) return one;
    return values[0];
  }
  for (const Suspicion& one : suspicions)
    if (one.doubt == Doubt::order && matters(one)) return &one;
  return nullptr;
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

// The order of blocks is tried one load at a time: a replay does not know which loads a fence had ordered.
bool is_tried(Doubt doubt, uint32_t key) {
  const uint64_t* question = replay.question;
  if (!replay.is_running) return false;
  return question[0] == kEveryDoubt ? doubt != Doubt::order : question[0] == uint64_t(doubt) && question[1] == key;
}

unsigned char filler_for(Doubt doubt, uint32_t key) { return is_tried(doubt, key) ? replay.filler : Replay().filler; }

void start_suspicions_of_launch() {
  first_of_launch = suspicions.size();
  if (!replay.is_running && !has_snapshot()) keep_snapshot();
}

// The other doubts are common in right kernels, so they explain no fault.
Text earlier_suspicion() {
  const std::vector<const Suspicion*> suspects = most_telling_first(first_of_launch);
  if (!running.launch || suspects.empty() ||
      (suspects[0]->doubt != Doubt::race && suspects[0]->doubt != Doubt::unwritten))
    return {};
  return format(". Before that: %s", suspects[0]->what.text);
}

void judge_suspicions() {
  if (replay.is_running) {
    // Replays in the reverse order are compared only with each other, so the filler makes them differ.
    const uint64_t digest = digest_of_outputs();
    end_replay({digest, has_raced_in_reverse && digest != replay.question[2] ? replay.filler : 0u});
  }
  if (const Suspicion* culprit = find_culprit())
    fault("kernel %s: its results depend on %s", culprit->kernel, culprit->what.text);
  drop_snapshot();
}

}  // namespace npubench_cpu
