// A mutex's Lock follows the earlier Unlocks of its id. The two pair strictly.
#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

constexpr int kIds = 32, kIdsForKernels = 28;

struct Mutex {
  Site locked_at = nullptr;
  Pipe pipe = Pipe::all;  // that holds it, or held it last
};

struct Mutexes {
  Mutex all[kIds];
  uint32_t taken = 0;
};
PerCore<Mutexes> mutexes;

Mutex& mutex_of(const char* call, int id) {
  require_range(call, "the mutex's id", id, 0, kIdsForKernels - 1);
  return mutexes->all[id];
}

}  // namespace

void lock_mutex(const char* call, Pipe pipe, int id) {
  Mutex& mutex = mutex_of(call, id);
  const Site site = site_here();
  if (mutex.locked_at)
    fault("%s%s (%s) takes mutex %d, which %s took%s and still holds. That is undefined, and may hang. Unlock it first",
          call, place(site).text, name_of(pipe), id, name_of(mutex.pipe), place(mutex.locked_at).text);
  // A pipe does not wait for its own Unlock.
  if (mutex.pipe != Pipe::all && mutex.pipe != pipe) tell(&Observer::acquired, pipe, Signal{kFirstMutexSignal + id});
  mutex = {site, pipe};
}

void unlock_mutex(const char* call, Pipe pipe, int id) {
  Mutex& mutex = mutex_of(call, id);
  if (!mutex.locked_at)
    fault("%s%s (%s) frees mutex %d, which is not locked. Lock it first", call, place(site_here()).text, name_of(pipe),
          id);
  if (mutex.pipe != pipe)
    fault("%s%s (%s) frees mutex %d, which %s took%s. Use one pipe for both", call, place(site_here()).text,
          name_of(pipe), id, name_of(mutex.pipe), place(mutex.locked_at).text);
  mutex.locked_at = nullptr;
  tell(&Observer::released, pipe, Signal{kFirstMutexSignal + id});
}

int allocate_mutex() {
  const int id = __builtin_ctz(~mutexes->taken);
  if (id == kIdsForKernels)
    fault("AllocMutexID%s finds all 28 ids taken. Call ReleaseMutexID for each", place(site_here()).text);
  mutexes->taken |= 1u << id;
  return id;
}

void release_mutex(int id) {
  mutex_of("ReleaseMutexID", id);
  mutexes->taken &= ~(1u << id);
}

void end_mutexes() {
  const Mutexes& own = *mutexes;
  for (int id = 0; id < kIds; ++id)
    if (const Site site = own.all[id].locked_at)
      fault("the kernel ends with mutex %d still locked%s, so the next Lock of it would hang. Unlock it before the end",
            id, place(site).text);
}

}  // namespace npubench_cpu::ascend
