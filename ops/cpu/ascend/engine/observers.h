// The checker, the counts and the model follow a launch through these calls. Each is about the present core.
#pragma once

#include "../include/calls/launch.h"
#include "../include/calls/operation.h"

namespace npubench_cpu::ascend {

// What one pipe hands to another, whichever call made it: a flag, a queue's buffer, a mutex or a meeting of cores.
// A core's own signal holds its last release. One that cores share gathers all releases, until it is forgotten.
struct Signal {
  uint64_t id;  // of a core's own signal, it is small
  bool is_shared = false;
};

// The ids of a core's own signals.
constexpr unsigned kFirstFlagSignal = 0, kFirstMutexSignal = 512, kScratchSignal = 544, kFirstQueueSignal = 545;

class Observer {
 public:
  virtual void launch_started() {}
  virtual void core_started() {}
  virtual void operation(const Operation&) {}
  virtual void thread_access(const Access&, const void* /*code*/) {}
  virtual void function_started(Function) {}
  virtual void function_ended() {}
  // Pipe::all stands for every pipe. The scalar pipe issues all work, so what it acquires holds up every pipe.
  virtual void released(Pipe, Signal) {}
  virtual void acquired(Pipe, Signal) {}
  virtual void forgot(Signal) {}
  virtual void barrier(Pipe) {}
  virtual void core_paused() {}  // another core runs next
  virtual void core_ended() {}
  virtual void launch_ended() {}
};

Observer& checker();

// The checker comes first, since it may add an order that the compiler would.
extern Observer* observers[];
extern int observer_count;
bool is_modelling();
void start_observing();  // before each launch

template <class... Parameters, class... Arguments>
void tell(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
  for (int i = 0; i < observer_count; ++i) (observers[i]->*event)(arguments...);
}

// All earlier work of one pipe precedes all later work of the other.
inline void order(Pipe from, Pipe to) {
  tell(&Observer::released, from, Signal{kScratchSignal});
  tell(&Observer::acquired, to, Signal{kScratchSignal});
}

}  // namespace npubench_cpu::ascend
