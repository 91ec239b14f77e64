// What the parts of the checker know of each other.
#pragma once

#include "../engine/engine.h"
#include "accesses.h"
#include "clocks.h"
#include "history.h"
#include "suspicions.h"

namespace npubench_cpu::ascend {

// A note that may come up at every access. Each place that calls this has its own lambda, and so its own flag.
template <class Describe>
void note_once(Describe describe) {
  static bool is_noted;
  if (!is_noted) report("NOTE", describe().text);
  is_noted = true;
}

// actors.cpp. One call in the source, as the history remembers it.
struct Actor {
  const char* name;
  Site site;
  Pipe pipe;
  Form form;
  Use use;
  bool is_thread;
  const Text* lost_write;  // set where it stands for two writes that had no order
};

constexpr uint32_t kHost = 0;  // an actor, and its core's serial
uint32_t number_of(const Actor& actor);
const Actor& actor_of(uint32_t number);
Text describe(const Actor& actor);
Text describe(Stamp stamp);  // with its core, if that is another one

// One access, cut to its buffer or tensor. `begin` and `end` are offsets into the history.
struct Touch {
  uint32_t actor;
  Space space;
  char* base;  // the address of offset 0
  size_t begin, end;
  History* history;  // null for an input
  const Allocation* allocation;

  const Actor& who() const { return actor_of(actor); }
  Stamp stamp() const { return {actor, uint32_t(present_core->serial), time_of(who().pipe)}; }
};

// bounds.cpp. Nothing of the access may be left, which gives an empty touch.
Touch locate(uint32_t actor, const Access& access);
Text describe_bytes(const Touch& touch, size_t begin, size_t end);
History& history_of(Allocation& allocation);

// races.cpp
Track read_track(Pipe pipe);
bool precedes(Stamp earlier, const Actor& later);
void check_order(const Touch& touch);
void record(const Touch& touch);
void finish_writes();  // after the bytes have moved

// early_reads.cpp. A read is seen to race only at a later write, so a replay is told which reads to spoil.
extern uint64_t accesses_checked;
void start_early_reads();
void add_early_read(Cause cause, const Touch& write, size_t begin, size_t end, Stamp read);
void select_early_reads();
void hide_early_reads(const Touch& read);

// thread_batches.cpp. An access that cannot join a batch closes those of its lines, and is then checked by itself.
bool add_to_batch(uint32_t actor, const Access& access);
void close_batches(const Access& access);
void open_batch(const Touch& touch);
void close_all_batches();

// undefined.cpp
void check_defined(const Touch& touch);
void check_registers(const Operation& operation);

// scalar_cache.cpp
void check_cached_lines(const Touch& touch);
void finish_cached_stores();

// suspicions.cpp
void remember_as_it_is(Cause cause, const Text& description);  // which names its core
void hide_with(unsigned char byte, void* start, size_t bytes);
unsigned char byte_for(bool is_tried);
bool tries(Doubt doubt);

}  // namespace npubench_cpu::ascend
