#include "observers.h"

#include <stdlib.h>

#include "../checker/store_order.h"
#include "../checker/suspicions.h"
#include "../model/figures.h"

namespace npubench_cpu::ascend {

Observer* observers[] = {&checker(), &store_order(), &counter(), &modeller()};
int observer_count = getenv("NPUBENCH_FIGURES") ? 4 : 2;

bool is_modelling() { return observer_count == 4; }

void start_observing() {
  if (!observer_count) return;
  if (!grid.number) atexit(write_figures);
  start_suspecting();
  if (replay.is_running) observer_count = 1;  // it only has to find the reads whose bytes it changes
}

void stop_observing() {
  observer_count = 0;
  drop_snapshot();
}

}  // namespace npubench_cpu::ascend
