#include "observers.h"

#include "../../core/replays.h"

namespace npubench_cpu::ascend {

Observer* observers[4];
int observer_count;

void start_observing() {
  if (observers[0]) return;
  observers[observer_count++] = &checker();
}

void stop_observing() {
  start_observing();
  observer_count = 0;
  drop_snapshot();
}

}  // namespace npubench_cpu::ascend
