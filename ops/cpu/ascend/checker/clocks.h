// Which accesses precede which: a vector clock for each pipe of each core.
// A pipe's time moves on only when it releases a signal, so all its work between two releases has one time.
#pragma once

#include "../engine/observers.h"

namespace npubench_cpu::ascend {

uint32_t time_of(Pipe pipe);

// The latest time of that core's pipe that is known to precede what `pipe` of the present core does next.
uint32_t known_time(Pipe pipe, uint32_t core_serial, Pipe earlier_pipe);

void release_clock(Pipe pipe, Signal signal);
void acquire_clock(Pipe pipe, Signal signal);
void forget_clock(Signal signal);
void forget_shared_clocks();
void pass_barrier(Pipe pipe);

}  // namespace npubench_cpu::ascend
