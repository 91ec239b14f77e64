// A load that races, unwritten shared memory and a shuffle from an absent lane all give undefined values.
// A launch that read one is wrong if its results change in a replay.
#include "checker.h"

namespace npubench_cpu {

Text suspicions[kSuspicions];

namespace {

// __device__ variables lie among the engine's own, so a replay takes their digest store by store.
const unsigned char *stored, *stored_end;
uint64_t digest_of_variables;

uint64_t digest_of_results() {
  uint64_t digest = 0;
  for (const Allocation* one = allocations; one; one = one->next)
    if (!one->is_input_only) digest = digest_of((void*)one->tensor_start, one->tensor_end - one->tensor_start, digest);
  return digest;
}

const Text* first_suspicion() {
  for (const Text& suspicion : suspicions)
    if (suspicion.text[0]) return &suspicion;
  return nullptr;
}

}  // namespace

// It is called before the store, so it takes in the previous one.
void note_variable_store(const void* memory, size_t bytes) {
  if (uintptr_t(memory) - uintptr_t(threads) < sizeof threads) return;
  digest_of_variables = digest_of(stored, stored_end - stored, digest_of_variables);
  stored = static_cast<const unsigned char*>(memory);
  stored_end = stored + bytes;
}

Text earlier_suspicion() { return first_suspicion() ? format(". Before that: %s", first_suspicion()->text) : Text{}; }

void judge_suspicions() {
  if (replay.is_running) {
    note_variable_store(nullptr, 0);
    end_replay({digest_of_results(), digest_of_variables});
  }
  const bool has_race = suspicions[kRace].text[0];
  const bool is_harmless = !first_suspicion() || replays_agree(digest_of_results(), has_race) != Agreement::differ;
  drop_snapshot();
  // A missing barrier also makes threads read what is not yet written, so a race is named alone.
  const Text cause = is_harmless ? Text{} : *first_suspicion();
  const Text other = !has_race && suspicions[kUnwritten].text[0] ? suspicions[kAbsentLane] : Text{};
  for (Text& suspicion : suspicions) suspicion.text[0] = 0;
  if (!is_harmless) fault("its results depend on %s%s%s", cause.text, other.text[0] ? "; or on " : "", other.text);
}

}  // namespace npubench_cpu
