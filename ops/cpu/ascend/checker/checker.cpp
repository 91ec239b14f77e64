// The checker: it follows the stream of operations, and puts each access through its checks.
#include "checker.h"

namespace npubench_cpu::ascend {
namespace {

// The bytes of the last operation have moved. But a copy of a struct announces its store, then its load, and only then
// does both.
void finish_last_operation(bool is_plain_load = false) {
  reveal_hidden();
  if (is_plain_load) return;
  finish_writes();
  finish_cached_stores();
}

void check(const Touch& touch) {
  ++accesses_checked;
  if (!touch.history || touch.begin == touch.end) return;
  const Use use = touch.who().use;
  if (use == Use::read || use == Use::update) check_defined(touch);
  if (use == Use::read && replay.is_running) hide_early_reads(touch);
  if (touch.allocation) check_cached_lines(touch);
  check_order(touch);
}

// Walking the stack would take longer than all else that a thread's access costs, so each place in the code does it
// once.
uint32_t thread_actor(Use use, const void* code) {
  static struct {
    const void* code;
    Use use;
    uint32_t actor;
  } known[1024];
  auto& entry = known[uintptr_t(code) % 1024];
  if (entry.code != code || entry.use != use) {
    const char* name = use == Use::read     ? "a thread's load"
                       : use == Use::update ? "a thread's atomic"
                                            : "a thread's store";
    entry = {code, use, number_of({name, site_here(), Pipe::V, Form::pointer, use, true, nullptr})};
  }
  return entry.actor;
}

struct CopyOut {
  const char* call = nullptr;
  Site site = nullptr;
  uint32_t time = 0;
};
PerCore<CopyOut> last_copies_out;

// Huawei's guide asks for this barrier, and some of its samples leave it out.
void note_unfinished_copy() {
  const CopyOut& copy = *last_copies_out;
  if (copy.time > known_time(Pipe::S, present_core->serial, Pipe::MTE3))
    note("the kernel ends while %s%s may still run. Without a TPipe, end it with PipeBarrier<PIPE_ALL>()", copy.call,
         place(copy.site).text);
}

void leave_threads() {
  finish_last_operation();
  close_all_batches();
}

class Checker : public Observer {
  void launch_started() override { forget_shared_clocks(); }
  void core_started() override { select_early_reads(); }
  void released(Pipe pipe, Signal signal) override { release_clock(pipe, signal); }
  void acquired(Pipe pipe, Signal signal) override { acquire_clock(pipe, signal); }
  void forgot(Signal signal) override { forget_clock(signal); }
  void barrier(Pipe pipe) override { pass_barrier(pipe); }
  void function_ended() override { leave_threads(); }
  void core_paused() override { leave_threads(); }

  void core_ended() override {
    finish_last_operation();
    note_unfinished_copy();
  }

  void operation(const Operation& operation) override {
    const bool is_single = operation.end() - operation.begin() == 1;
    finish_last_operation(operation.pipe == Pipe::S && operation.form == Form::pointer && is_single &&
                          operation.begin()->use == Use::read);
    check_registers(operation);
    if (operation.pipe == Pipe::MTE3) *last_copies_out = {operation.name, operation.site, time_of(Pipe::MTE3)};
    // An operation does not race with itself, so all of it is checked before any of it is recorded.
    touches_.clear();
    uint32_t actor = kHost;
    for (const Access& access : operation) {
      if (actor == kHost || actor_of(actor).use != access.use)
        actor = number_of({operation.name, operation.site, operation.pipe, operation.form, access.use, false, nullptr});
      touches_.push_back(locate(actor, access));
      check(touches_.back());
    }
    for (const Touch& touch : touches_) {
      if (touch.who().use != Use::read) keep_new_bytes(touch.base + touch.begin, touch.end - touch.begin);
      if (touch.history) record(touch);
    }
  }

  void thread_access(const Access& access, const void* code) override {
    finish_last_operation(access.use == Use::read);
    const uint32_t actor = thread_actor(access.use, code);
    if (add_to_batch(actor, access)) {
      ++accesses_checked;
      if (access.use == Use::read && replay.is_running) hide_early_reads(locate(actor, access));
      return;
    }
    close_batches(access);
    const Touch touch = locate(actor, access);
    check(touch);
    if (touch.history) record(touch);
    open_batch(touch);
  }

  std::vector<Touch> touches_;
};

}  // namespace

Observer& checker() {
  static Checker one;
  return one;
}

void check_thread_access(void* memory, size_t bytes, Use use, const void* code) {
  tell(&Observer::thread_access, Access{static_cast<char*>(memory), bytes, use}, code);
}

}  // namespace npubench_cpu::ascend
