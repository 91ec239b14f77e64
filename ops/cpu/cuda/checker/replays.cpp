// A load that races, unwritten shared memory and a shuffle from an absent lane all give undefined values.
// Right kernels read such values too, and drop them. So a launch that read one is replayed with other
// bytes in their place, and it is wrong if its results change. A forked process holds the state at its start.
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checker.h"

namespace npubench_cpu {

// In every float type: NaN at first, and in the replays a large number, its negative, and zero.
unsigned char filler = 0xff;
constexpr unsigned char kReplayFillers[] = {0x7b, 0xfb, 0x00};
Text suspicions[kSuspicions];
bool is_replay;

namespace {

struct Request {
  uint64_t digest;
  bool has_race;
  time_t limit_s;  // a filler may become the bound of a loop
};

pid_t snapshot;
int request_pipe;
clock_t started;

struct Digests {
  uint64_t allocations, variables;
}* replayed;

uint64_t mixed(uint64_t digest, uint64_t value) { return (digest ^ digest >> 29 ^ value) * 0x9e3779b97f4a7c15; }

// __device__ variables lie among the engine's own, so a replay takes their digest store by store.
const unsigned char *stored, *stored_end;
uint64_t digest_of_variables;

uint64_t digest_of_results() {
  uint64_t digest = 0;
  for (const Allocation* one = allocations; one; one = one->next) {
    if (one->is_input_only) continue;
    // Memory is mapped in whole pages, so the last word may run past the end.
    for (uintptr_t at = one->tensor_start & -8; at < one->tensor_end; at += 8)
      digest = mixed(digest, *reinterpret_cast<const uint64_t*>(at));
  }
  return digest;
}

bool succeeds(pid_t child) {
  int status;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

// Returns only in a replay. The snapshot itself exits, with 0 if all replays agree.
void serve_replays(const Request& request) {
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  replayed = (Digests*)mmap(nullptr, sizeof(Digests), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  is_replay = true;
  Digests expected;
  // A load is seen to race only after the store, and in the reverse order the other loads come after theirs.
  for (int is_reversed = 0; is_reversed <= request.has_race; ++is_reversed) {
    running.is_reversed = is_reversed;
    for (unsigned char each : kReplayFillers) {
      filler = each;
      const pid_t replay = fork();
      if (replay == 0) {
        const itimerval limit = {{0, 0}, {request.limit_s, 0}};
        setitimer(ITIMER_PROF, &limit, nullptr);
        return;
      }
      if (!succeeds(replay)) _exit(1);
      // Atomic sums of floats differ between the two orders.
      if (each == kReplayFillers[0])
        expected = {is_reversed ? replayed->allocations : request.digest, replayed->variables};
      if (replayed->allocations != expected.allocations || replayed->variables != expected.variables) _exit(1);
    }
  }
  _exit(0);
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
  for (; stored < stored_end; ++stored) digest_of_variables = mixed(digest_of_variables, *stored);
  stored = static_cast<const unsigned char*>(memory);
  stored_end = stored + bytes;
}

void keep_snapshot() {
  int ends[2];
  fflush(nullptr);
  if (pipe(ends) || (snapshot = fork()) < 0)
    fault("the checker found no memory for a copy of the program: use a smaller --size");
  close(ends[snapshot ? 0 : 1]);
  request_pipe = ends[1];
  started = clock();
  if (snapshot) return;
  Request request;
  if (read(ends[0], &request, sizeof request) != sizeof request) _exit(0);
  serve_replays(request);
}

Text earlier_suspicion() { return first_suspicion() ? format(". Before that: %s", first_suspicion()->text) : Text{}; }

void judge_suspicions() {
  if (is_replay) {
    note_variable_store(nullptr, 0);
    *replayed = {digest_of_results(), digest_of_variables};
    _exit(0);
  }
  const bool has_race = suspicions[kRace].text[0];
  if (first_suspicion()) {
    const Request request = {digest_of_results(), has_race, 2 + 4 * (clock() - started) / CLOCKS_PER_SEC};
    if (write(request_pipe, &request, sizeof request) != sizeof request)
      fault("the checker lost its copy of the program");
  }
  close(request_pipe);
  const bool is_harmless = succeeds(snapshot) || !first_suspicion();
  // A missing barrier also makes threads read what is not yet written, so a race is named alone.
  const Text cause = is_harmless ? Text{} : *first_suspicion();
  const Text other = !has_race && suspicions[kUnwritten].text[0] ? suspicions[kAbsentLane] : Text{};
  for (Text& suspicion : suspicions) suspicion.text[0] = 0;
  if (!is_harmless) fault("its results depend on %s%s%s", cause.text, other.text[0] ? "; or on " : "", other.text);
}

}  // namespace npubench_cpu
