// The calls that order work: between the pipes of a core, and between cores.
#pragma once

#include "operation.h"

namespace npubench_cpu::ascend {

// flags.cpp
void set_flag(const char* call, Pipe from, Pipe to, int id);
void wait_flag(const char* call, Pipe from, Pipe to, int id);
void pipe_barrier(Pipe pipe);
int unused_event(Pipe from, Pipe to, bool takes_it);
void release_event(Pipe from, Pipe to, int id);

// mutexes.cpp
void lock_mutex(const char* call, Pipe pipe, int id);
void unlock_mutex(const char* call, Pipe pipe, int id);
int allocate_mutex();
void release_mutex(int id);

// cross_core.cpp
// `cores` is the number of vector cores that meet, or 0 for all. With `has_cubes`, the cube cores meet them too.
void sync_all(const char* call, bool has_cubes, uint32_t cores = 0, Pipe from = Pipe::all, Pipe to = Pipe::all);
// The form of SyncAll that counts in global memory. Each core has 32 bytes there, which must start as zero.
void sync_all_through(void* counters, void* scratch, uint32_t cores);
void clear_words(const char* call, void* words, uint32_t cores);
void set_cross_core_flag(const char* call, int mode, Pipe pipe, int id);
void wait_cross_core_flag(const char* call, int mode, Pipe pipe, int id);
// One core tells another through a word of global memory, as IBSet and IBWait do.
void post_to(const char* call, const void* word);
void wait_for_post(const char* call, const void* word);
// For protocols of atomics and fences: what a core did before `publish` precedes what another does after `observe`.
void publish(const void* word, Pipe pipe);
void observe(const void* word, Pipe pipe);

// DataCacheCleanAndInvalid: of the line that holds this address, or of all lines for null.
void flush_scalar_cache(const void* address);

}  // namespace npubench_cpu::ascend
