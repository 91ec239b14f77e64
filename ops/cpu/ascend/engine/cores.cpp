// Runs the cores of a launch, each on a fiber. A core that never waits ends before the next one starts, and hands its
// memory on to it.
#include "../../core/stacks.h"
#include "../include/calls/chips.h"
#include "copies.h"
#include "engine.h"

namespace npubench_cpu::ascend {

const Core* present_core;
Grid grid;
PerCore<Control> control;
const Launch* present_launch;
uint64_t first_serial = 1;

namespace {

constexpr uint32_t kMostBlocks = 65535;

struct Fiber {
  Core core;
  Context context;
  bool is_live;
  // While it waits. With no condition, it only lets the others go first.
  const char* call;
  Site site;
  bool (*is_done)(const void*);
  const void* condition;
};

Stacks stacks(kMostCores, 16 << 20);
Fiber fibers[kMostCores];
Context scheduler;
bool is_describing;
unsigned live_cubes, live_vectors;
uint32_t last_started;

[[noreturn]] void run_core() {
  Fiber& fiber = fibers[present_core->slot];
  tell(&Observer::core_started);
  if (grid.is_pure_simt) run_simt_block(*present_launch);
  else present_launch->run(present_launch->call);
  end_queues();
  end_flags();
  end_mutexes();
  end_atomics();
  tell(&Observer::core_ended);
  fiber.is_live = false;
  --(fiber.core.is_cube ? live_cubes : live_vectors);
  switch_context(&fiber.context, &scheduler);
  __builtin_unreachable();
}

__attribute__((noinline)) void resume(Fiber& fiber) {
  present_core = &fiber.core;
  switch_context(&scheduler, &fiber.context);
  present_core = nullptr;
}

// False if the chip has no free core of that kind.
bool start_core(uint32_t index) {
  const unsigned each = grid.cubes + grid.vectors, within = index % each;
  const bool is_cube = within < grid.cubes;
  unsigned& live = is_cube ? live_cubes : live_vectors;
  if (live == (is_cube ? chip().cube_cores : chip().vector_cores)) return false;
  ++live;
  last_started = index;
  unsigned slot = 0;
  while (fibers[slot].is_live) ++slot;
  const Core core = {index, index / each, is_cube ? 0 : within - grid.cubes, is_cube, slot, first_serial + index};
  fibers[slot] = {core, stacks.fresh_context(slot, run_core), true, nullptr, nullptr, nullptr, nullptr};
  resume(fibers[slot]);
  return true;
}

bool resume_waiting_cores() {
  bool has_resumed = false;
  for (Fiber& fiber : fibers) {
    if (!fiber.is_live || (fiber.is_done && !fiber.is_done(fiber.condition))) continue;
    resume(fiber);
    has_resumed = true;
  }
  return has_resumed;
}

[[noreturn]] void fault_hang(uint32_t started) {
  const Fiber* first = nullptr;
  bool is_live[kMostCores + 1] = {};
  for (const Fiber& fiber : fibers) {
    if (fiber.is_live && (!first || fiber.core.index < first->core.index)) first = &fiber;
    if (fiber.is_live && fiber.core.index <= kMostCores) is_live[fiber.core.index] = true;
  }
  present_core = &first->core;
  const Text hang = format("it would hang in %s%s", first->call, place(first->site).text);
  if (started < cores_in_launch())
    fault("%s: the launch has %u blocks, and the %s runs only %u at once. Launch no more blocks than that", hang.text,
          grid.blocks, chip().name, grid.cubes ? chip().cube_cores : chip().vector_cores);
  for (const Fiber& other : fibers)
    if (other.is_live && other.site != first->site)
      fault("%s, while %s waits in %s%s. Give each wait its partner, in the same order on every core", hang.text,
            core_name(other.core.index).text, other.call, place(other.site).text);
  uint32_t ended = 0;
  while (is_live[ended]) ++ended;
  if (ended == started) fault("%s, as would all other cores: nothing sets what they wait for", hang.text);
  fault("%s: %s has ended without its part. Every core must reach it, also one that has no work", hang.text,
        core_name(ended).text);
}

void run_cores() {
  uint32_t started = 0;
  while (started < cores_in_launch() || live_cubes + live_vectors) {
    if (started < cores_in_launch() && start_core(started)) ++started;
    else if (!resume_waiting_cores()) fault_hang(started);
  }
}

void describe(const Launch& launch) {
  const double blocks = double(launch.blocks.x) * launch.blocks.y * launch.blocks.z;
  if (blocks < 1 || blocks > kMostBlocks)
    fault("the launch of %s%s has %.0f blocks, and the hardware takes 1 to 65,535", launch.kernel,
          place(site_here()).text, blocks);
  grid = {launch.kernel,       uint32_t(blocks), 0, 1, uint32_t(launch.dynamic_ub_bytes),
          launch.is_pure_simt, grid.number + 1};
  is_describing = true;
  launch.run(launch.call);
  if (is_describing) error("%s is launched%s, but it is not __global__", launch.kernel, place(site_here()).text);
}

}  // namespace

const Chip& chip() {
  static const Chip& chosen = chosen_chip();
  return chosen;
}

const Core& running_core(const char* call) {
  if (!present_core) error("%s%s is in host code: move it into a kernel", call, place(site_here()).text);
  return *present_core;
}

bool is_on_a_core_stack(uintptr_t address) { return stacks.contains(address); }

bool describe_kernel(unsigned cubes, unsigned vectors) {
  if (!is_describing) {
    running_core("a kernel without <<<...>>>");
    return false;
  }
  is_describing = false;
  grid.cubes = cubes;
  grid.vectors = vectors;
  return true;
}

void wait_for_other_cores(const char* call, bool (*is_done)(const void*), const void* context) {
  if (is_done && is_done(context)) return;
  Fiber& fiber = fibers[running_core(call).slot];
  fiber.call = call;
  fiber.site = site_here();
  fiber.is_done = is_done;
  fiber.condition = context;
  tell(&Observer::core_paused);
  switch_context(&fiber.context, &scheduler);
}

char* in_partner(const char* call, char* own, unsigned sub_block) {
  const Core& core = running_core(call);
  if (!grid.cubes || sub_block >= grid.vectors)
    error("%s%s writes to the %s of a core that this kernel does not have. Mark it __mix__(1, 2)", call,
          place(site_here()).text, name_of(space_of(own)));
  const uint32_t index = core.block * (grid.cubes + grid.vectors) + (core.is_cube ? grid.cubes + sub_block : 0);
  wait_for_other_cores(
      call, [](const void* index) { return last_started >= *static_cast<const uint32_t*>(index); }, &index);
  for (const Fiber& fiber : fibers)
    if (fiber.is_live && fiber.core.index == index) return local_pointer(fiber.core, space_of(own), offset_of(own));
  return nullptr;
}

void let_other_cores_run() { wait_for_other_cores("a loop", nullptr, nullptr); }

void run_launch(const Launch& launch) {
  if (present_core) lacks("a launch from inside a kernel");
  name_crashes();
  start_observing();
  describe(launch);
  present_launch = &launch;
  tell(&Observer::launch_started);
  run_cores();
  end_meetings();
  tell(&Observer::launch_ended);
  first_serial += cores_in_launch();
  present_launch = nullptr;
}

}  // namespace npubench_cpu::ascend
