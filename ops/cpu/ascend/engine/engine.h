// What the engine's own parts know of each other.
#pragma once

#include "../../core/guarded_memory.h"
#include "../include/calls/ordering.h"
#include "observers.h"

namespace npubench_cpu::ascend {

// reports.cpp
Text core_name(uint32_t index);
Text culprit();                // "core 3: ", or nothing in host code
Text grouped(int64_t number);  // 8,191
void name_crashes();

// cores.cpp
extern const Launch* present_launch;
extern uint64_t first_serial;  // of the present launch. A core's serial is this plus its index
bool is_on_a_core_stack(uintptr_t address);
inline uint32_t cores_in_launch() { return grid.blocks * (grid.cubes + grid.vectors); }

// local_memory.cpp
constexpr uint32_t kMappedBytes = 1 << 20;  // of each local memory
inline uint64_t whole_blocks(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }
// Static arrays come first in UB. One that is declared after buffers were placed lies from here on instead.
constexpr uint32_t kLateStatics = 512 << 10;
uint32_t late_static_bytes(Space space);
// The first byte past what a pointer to `offset` may reach, whatever its buffer.
uint32_t limit_at(Space space, uint32_t offset);
uint32_t first_dynamic_byte(Space space);
void detach_local_memory();  // in a replay, which would share it with other processes

// Each is a fault if the core leaves something undone.
void end_flags();
void end_mutexes();
void end_queues();
void end_atomics();  // only a note

// cross_core.cpp
void end_meetings();  // of a launch

// global_memory.cpp
Role role_of(const Allocation& allocation);
bool is_declared(const Allocation& allocation);
bool has_harness();  // false for a program with its own main

// polling.cpp. Only one operation is open at a time, so a core pauses before its next one.
void follow_polling(const Operation& operation);
void pause_if_polling();
void note_hidden_core_race();
bool has_polled_for_long();

// operation.cpp
bool is_tensor_element(const void* address);

}  // namespace npubench_cpu::ascend
