#include "branches.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "replays.h"

namespace npubench_cpu {
namespace {

constexpr size_t kSlots = 1 << 14;
uintptr_t recorded[kSlots];
size_t recorded_count;

void write_line(const char* label, bool in_kernel, bool is_constant, bool value) {
  static const char* const path = getenv("NPUBENCH_BRANCHES");
  static const int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
  if (file < 0 || replay.is_running) return;
  if (recorded_count == kSlots / 2) dprintf(file, "incomplete\n");
  dprintf(file, "%d %d %d %s\n", in_kernel, is_constant, value, label);
}

}  // namespace

void record_branch(const char* label, bool is_constant, bool value) {
  const bool in_kernel = is_in_kernel();
  const uintptr_t key = uintptr_t(label) * 8 + in_kernel * 4 + is_constant * 2 + value;
  size_t slot = key % kSlots;
  while (recorded[slot] && recorded[slot] != key) slot = (slot + 1) % kSlots;
  if (recorded[slot] || recorded_count == kSlots / 2) return;
  recorded[slot] = key;
  ++recorded_count;
  write_line(label, in_kernel, is_constant, value);
}

}  // namespace npubench_cpu
