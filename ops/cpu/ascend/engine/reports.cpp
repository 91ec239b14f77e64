// Source lines, and the lines that end a program.
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "../../core/replays.h"
#include "../checker/suspicions.h"
#include "engine.h"
#include "simt_hooks.h"

extern "C" char __executable_start[], _etext[];

namespace npubench_cpu::ascend {
namespace {

constexpr int kFaultExitCode = 70;

bool is_own_code(const void* code) { return code >= __executable_start && code < _etext; }

// Each frame holds its caller's frame and its return address. A fiber's first frame has no caller.
void add_callers(CallStack& stack, const void* first_frame) {
  const void* const* frame = static_cast<const void* const*>(first_frame);
  while (stack.depth < CallStack::kMostFrames && is_own_code(frame[1])) {
    stack.frames[stack.depth++] = frame[1];
    stack.key = (stack.key ^ stack.key >> 31 ^ uintptr_t(frame[1])) * 0x9e3779b97f4a7c15;
    const void* const* caller = static_cast<const void* const*>(frame[0]);
    if (caller <= frame || caller - frame > 1 << 24) return;
    frame = caller;
  }
}

Text place_of(const Crash& crash) {
  CallStack stack = {0, 1, {crash.code}, nullptr};
  const uintptr_t frame = uintptr_t(crash.frame);
  const bool is_overrun = crash.has_address && frame - crash.address + 4096 < 8192;
  if (!is_overrun && (is_on_a_core_stack(frame) || is_on_a_thread_stack(frame))) add_callers(stack, crash.frame);
  return place(&stack);
}

void on_crash(const Crash& crash) {
  const Text where = place_of(crash), known = describe_crash(crash, where);
  if (known.text[0]) error("%s", known.text);
  if (is_on_a_core_stack(crash.address) || is_on_a_thread_stack(crash.address))
    error("overran its stack%s: a local array is too large, or its index is", where.text);
  if (crash.address < 1 << 20) error("used a null pointer%s", where.text);
  error("used address %p%s, which is far out of bounds, or freed", (void*)crash.address, where.text);
}

void on_stop(const Crash& crash) {
  const Text who = present_core ? core_name(present_core->index) : format("the host code");
  if (waits_for_replays())
    report("STOPPED", "the kernel had ended, and the checker was replaying it to judge a doubtful read");
  else report("STOPPED", format("%s was running%s", who.text, place_of(crash).text).text);
  raise(SIGTERM);
}

[[noreturn]] void stop(const char* label, int exit_code, const char* pattern, va_list arguments, const Text& suffix) {
  char what[4000], line[8000];
  vsnprintf(what, sizeof what, pattern, arguments);
  snprintf(line, sizeof line, "%s%s%s", culprit().text, what, suffix.text);
  report_and_exit(label, line, exit_code);
}

}  // namespace

Site site_here() {
  static CallStack* known[4096];
  CallStack stack;
  stack.key = 0;
  stack.depth = 0;
  add_callers(stack, __builtin_frame_address(0));
  CallStack*& first = known[stack.key >> 52];
  for (const CallStack* one = first; one; one = one->next)
    if (one->key == stack.key) return one;
  stack.next = first;
  return first = new CallStack(stack);
}

Text place(Site site) { return site ? npubench_cpu::place(site->frames, site->depth) : Text{}; }

Text core_name(uint32_t index) {
  const unsigned each = grid.cubes + grid.vectors, block = index / each, within = index % each;
  if (within < grid.cubes) return format("cube core %u", block);
  return format("%s %u", grid.is_pure_simt ? "block" : "core", block * grid.vectors + within - grid.cubes);
}

Text culprit() {
  if (!present_core) return {};
  const Text thread = present_function() == Function::simt ? present_thread_name() : Text{};
  return format("%s%s: ", core_name(present_core->index).text, thread.text);
}

Text grouped(int64_t number) {
  if (number > -1000 && number < 1000) return format("%d", int(number));
  return format("%s,%03d", grouped(number / 1000).text, int(number < 0 ? -(number % 1000) : number % 1000));
}

void name_crashes() {
  handle_crashes(on_crash);
  handle_signal(SIGTERM, on_stop);
}

void fault(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  stop("FAULT", kFaultExitCode, pattern, arguments, {});
}

void error(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  stop("ERROR", 1, pattern, arguments, earlier_suspicion());
}

void note(const char* pattern, ...) {
  static const char* printed[256];
  static size_t count;
  for (size_t i = 0; i < count; ++i)
    if (printed[i] == pattern) return;
  if (count == sizeof printed / sizeof *printed) return;
  printed[count++] = pattern;
  char what[4000];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(what, sizeof what, pattern, arguments);
  va_end(arguments);
  report("NOTE", what);
}

void lacks(const char* feature) {
  const Text text = format("the CPU engine lacks %s, which is used%s. The kernel can run on CANN's simulator or a card",
                           feature, place(site_here()).text);
  report_and_exit("ERROR", text.text, 1);
}

void require_type(const char* call, Type type, TypeSet allowed) {
  if (has(allowed, type)) return;
  Text others = {};
  for (int other = 0; other < int(Type::other); ++other)
    if (has(allowed, Type(other)))
      others = format("%s%s%s", others.text, others.text[0] ? ", " : "", name_of(Type(other)));
  error("%s%s takes no %s on the %s: cast to one of %s", call, place(site_here()).text, name_of(type), chip().name,
        others.text);
}

void require_range(const char* call, const char* field, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return;
  fault("%s%s has %s = %s, and the hardware takes %s to %s. Check the value, or split the call", call,
        place(site_here()).text, field, grouped(value).text, grouped(least).text, grouped(most).text);
}

}  // namespace npubench_cpu::ascend
