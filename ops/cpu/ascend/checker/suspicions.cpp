#include "suspicions.h"

#include <string.h>

#include <vector>

#include "checker.h"

namespace npubench_cpu::ascend {
namespace {

// What a replay is asked to try, if not the key of one cause.
enum Question : uint64_t { kNothing, kAll, kAllButCoreRaces };
constexpr uint64_t kSkipsFillers = 1ull << 63;  // added to the number of bytes
constexpr size_t kMostCausesToTry = 32;

struct Suspicion {
  Cause cause;
  Text description;
};

struct Hidden {
  char* start;
  size_t bytes, saved_at;
};

struct SavedByte {
  char value;
  bool is_replaced;
};

std::vector<Suspicion> suspicions;
std::vector<Hidden> hidden;
std::vector<SavedByte> saved;
bool has_judged = true;  // so the next launch needs a snapshot of its own
Outputs judged;

// The doubt is in the key's low bits, so that a replay can tell it from the key alone.
constexpr uint64_t kDoubtBits = 15;

bool has(Doubt doubt) {
  for (const Suspicion& suspicion : suspicions)
    if (suspicion.cause.doubt == doubt) return true;
  return false;
}

// Two mappings of one local memory hold the same bytes.
uintptr_t identity_of(const void* address) {
  return is_local(address) ? uint64_t(buffer_of(address).space) << 32 | uint32_t(offset_of(address))
                           : uintptr_t(address);
}

Agreement ask(Outputs outputs, uint64_t question, bool both_orders, bool skips_fillers = false) {
  return replays_agree(digest_of_outputs(outputs, skips_fillers), both_orders, question, outputs.start,
                       outputs.bytes | (skips_fillers ? kSkipsFillers : 0));
}

// The suspicious reads together change the outputs. This finds one that does so alone.
void blame(Outputs outputs, bool is_polled) {
  const Suspicion* first = nullptr;
  bool is_explained = false;
  for (size_t i = 0; i < suspicions.size() && i < kMostCausesToTry; ++i) {
    const auto& [cause, description] = suspicions[i];
    if (is_polled && cause.doubt == Doubt::core_race) continue;
    if (!first) first = &suspicions[i];
    if (ask(outputs, cause.key, cause.doubt == Doubt::thread_race) != Agreement::differ) continue;
    const bool may_be_copied = outputs.may_hold_undefined && cause.doubt > Doubt::stale;
    if (!may_be_copied || ask(outputs, cause.key, false, true) == Agreement::differ) fault("%s", description.text);
    note("the host fetches undefined bytes, which it must not use: %s", description.text);
    is_explained = true;
  }
  if (!is_explained) fault("%s", (first ? first : &suspicions[0])->description.text);
}

}  // namespace

Cause::Cause(Doubt doubt, uint64_t one_place, uint64_t other_place)
    : doubt(doubt), key(((one_place * 31 + other_place) | 1ull << 63) & ~kDoubtBits) {
  key |= uint64_t(doubt);
}

bool is_new(Cause cause) {
  for (const Suspicion& suspicion : suspicions)
    if (suspicion.cause.key == cause.key) return false;
  return true;
}

void remember_as_it_is(Cause cause, const Text& description) {
  auto position = suspicions.begin();
  while (position != suspicions.end() && position->cause.doubt <= cause.doubt) ++position;
  suspicions.insert(position, {cause, description});
}

void remember(Cause cause, const Text& description) {
  remember_as_it_is(cause, format("%s%s", culprit().text, description.text));
}

bool tries(Doubt doubt) {
  const uint64_t question = replay.question[0];
  if (!replay.is_running || question == kNothing) return false;
  if (question == kAllButCoreRaces) return doubt != Doubt::core_race;
  return question == kAll || (question & kDoubtBits) == uint64_t(doubt);
}

bool is_tried(Cause cause) {
  return tries(cause.doubt) && (replay.question[0] <= kAllButCoreRaces || replay.question[0] == cause.key);
}

unsigned char byte_for(bool is_tried) { return is_tried ? replay.filler : Replay().filler; }

void hide_with(unsigned char byte, void* start, size_t bytes) {
  char* first = static_cast<char*>(start);
  hidden.push_back({first, bytes, saved.size()});
  saved.resize(saved.size() + bytes);
  SavedByte* copy = saved.data() + hidden.back().saved_at;
  for (size_t i = 0; i < bytes; ++i) copy[i].value = first[i];
  memset(first, byte, bytes);
}

void hide(void* start, size_t bytes) { hide_with(replay.filler, start, bytes); }

void keep_new_bytes(const void* start, size_t bytes) {
  for (const Hidden& one : hidden) {
    const uintptr_t from = identity_of(start), first = identity_of(one.start);
    for (uintptr_t at = from > first ? from : first; at < from + bytes && at < first + one.bytes; ++at)
      saved[one.saved_at + (at - first)].is_replaced = true;
  }
}

void reveal_hidden() {
  for (; !hidden.empty(); hidden.pop_back()) {
    const Hidden& one = hidden.back();
    for (size_t i = 0; i < one.bytes; ++i)
      if (!saved[one.saved_at + i].is_replaced) one.start[i] = saved[one.saved_at + i].value;
  }
  saved.clear();
}

void start_suspecting() {
  if (!has_judged) return;
  has_judged = false;
  suspicions.clear();
  start_early_reads();
  keep_snapshot();
  if (replay.is_running) detach_local_memory();
}

void judge_suspicions(Outputs outputs) {
  if (replay.is_running) {
    const uint64_t bytes = replay.question[2];
    end_replay({digest_of_outputs({replay.question[1], bytes & ~kSkipsFillers, false}, bytes & kSkipsFillers), 0});
  }
  const bool is_repeated = has_judged && judged.start == outputs.start && judged.bytes == outputs.bytes;
  has_judged = true;
  judged = outputs;
  if (suspicions.empty() || is_repeated) return;

  Agreement answer = ask(outputs, kAll, has(Doubt::thread_race));
  const bool is_polled = answer == Agreement::undecided;
  if (is_polled) {
    note("the cores wait for each other by polling global memory, so races between them were not judged");
    answer = ask(outputs, kAllButCoreRaces, has(Doubt::thread_race));
  }
  if (answer != Agreement::differ) return;
  if (ask(outputs, kNothing, false) == Agreement::differ)
    return note("the results differ from run to run, so reads of undefined bytes were not judged");
  blame(outputs, is_polled);
}

Text earlier_suspicion() {
  if (suspicions.empty() || !present_core || suspicions[0].cause.doubt > Doubt::stale) return {};
  return format(". Before that, on %s", suspicions[0].description.text);
}

}  // namespace npubench_cpu::ascend
