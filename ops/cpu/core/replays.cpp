#include "replays.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "faults.h"

namespace npubench_cpu {

Replay replay;

namespace {

// In every float type: a large number, its negative, and zero.
constexpr unsigned char kFillers[] = {0x7b, 0xfb, 0x00};
constexpr int kFillerCount = sizeof kFillers;
constexpr int kAbandoned = 75;  // an exit code

struct Request {
  uint64_t digest;
  bool both_orders;
  uint64_t question[3];
  time_t limit_s;  // a filler may become the bound of a loop
};

pid_t snapshot;
int request_pipe, answer_pipe;
clock_t started;
Results* own_results;  // of a replay, in memory that it shares with the snapshot

uint64_t mixed(uint64_t digest, uint64_t value) { return (digest ^ digest >> 29 ^ value) * 0x9e3779b97f4a7c15; }

Agreement compare(const pid_t* replays, const Results* results, uint64_t digest) {
  bool has_failed = false, is_abandoned = false;
  for (int i = 0; i < kFillerCount; ++i) {
    int status = -1;
    if (replays[i] < 0 || waitpid(replays[i], &status, 0) != replays[i]) _exit(1);  // the first run reports it
    if (WIFEXITED(status) && WEXITSTATUS(status) == kAbandoned) is_abandoned = true;
    if (status != 0) has_failed = true;
  }
  if (is_abandoned) return Agreement::undecided;
  if (has_failed) return Agreement::differ;
  // Atomic sums of floats differ between the two orders.
  const Results expected = {replay.is_reversed ? results[0].digest : digest, results[0].replay_only_digest};
  for (int i = 0; i < kFillerCount; ++i)
    if (memcmp(results + i, &expected, sizeof expected)) return Agreement::differ;
  return Agreement::agree;
}

// Returns only in a replay.
void serve(int requests, int answers) {
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  Results* results = (Results*)mmap(nullptr, kFillerCount * sizeof(Results), PROT_READ | PROT_WRITE,
                                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  replay.is_running = true;
  Request request;
  while (read(requests, &request, sizeof request) == sizeof request) {
    memcpy(replay.question, request.question, sizeof replay.question);
    Agreement answer = Agreement::agree;
    for (int is_reversed = 0; is_reversed <= request.both_orders && answer == Agreement::agree; ++is_reversed) {
      replay.is_reversed = is_reversed;
      pid_t replays[kFillerCount];
      for (int i = 0; i < kFillerCount; ++i) {
        if ((replays[i] = fork()) != 0) continue;
        replay.filler = kFillers[i];
        own_results = results + i;
        const itimerval limit = {{0, 0}, {request.limit_s, 0}};
        setitimer(ITIMER_PROF, &limit, nullptr);
        return;
      }
      answer = compare(replays, results, request.digest);
    }
    if (write(answers, &answer, sizeof answer) != sizeof answer) break;
  }
  _exit(0);
}

volatile bool is_waiting;  // read by a signal handler

}  // namespace

void keep_snapshot() {
  drop_snapshot();
  int requests[2], answers[2];
  fflush(nullptr);
  if (pipe2(requests, O_CLOEXEC) || pipe2(answers, O_CLOEXEC) || (snapshot = fork()) < 0)
    report_and_exit("ERROR", "the checker found no memory for a copy of the program: use a smaller --size", 1);
  close(requests[snapshot ? 0 : 1]);
  close(answers[snapshot ? 1 : 0]);
  request_pipe = requests[1];
  answer_pipe = answers[0];
  started = clock();
  if (!snapshot) serve(requests[0], answers[1]);
}

void drop_snapshot() {
  if (!snapshot) return;
  close(request_pipe);
  close(answer_pipe);
  waitpid(snapshot, nullptr, 0);
  snapshot = 0;
}

bool has_snapshot() { return snapshot != 0; }

bool waits_for_replays() { return is_waiting; }

Agreement replays_agree(uint64_t digest, bool both_orders, uint64_t a, uint64_t b, uint64_t c) {
  const Request request = {digest, both_orders, {a, b, c}, 2 + 4 * (clock() - started) / CLOCKS_PER_SEC};
  Agreement answer;
  is_waiting = true;
  if (write(request_pipe, &request, sizeof request) != sizeof request ||
      read(answer_pipe, &answer, sizeof answer) != sizeof answer)
    report_and_exit("ERROR", "the checker lost its copy of the program: use a smaller --size", 1);
  is_waiting = false;
  return answer;
}

void end_replay(Results results) {
  *own_results = results;
  _exit(0);
}

void abandon_replay() { _exit(kAbandoned); }

bool is_filler(unsigned char byte) { return byte == Replay().filler || memchr(kFillers, byte, sizeof kFillers); }

uint64_t digest_of(const void* memory, size_t bytes, uint64_t digest) {
  const char* at = static_cast<const char*>(memory);
  for (uint64_t word; bytes >= sizeof word; at += sizeof word, bytes -= sizeof word) {
    __builtin_memcpy(&word, at, sizeof word);
    digest = mixed(digest, word);
  }
  for (; bytes; --bytes) digest = mixed(digest, (unsigned char)*at++);
  return digest;
}

}  // namespace npubench_cpu
