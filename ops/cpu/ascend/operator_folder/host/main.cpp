#include <execinfo.h>

#include "../../../../harness/tensors.h"
#include "../../../core/faults.h"
#include "program.h"

[[noreturn]] static void on_crash(const npubench_cpu::Crash& crash) {
  constexpr int kMostFrames = 32;
  void* frames[kMostFrames + 1] = {const_cast<void*>(crash.code)};
  const int count = 1 + backtrace(frames + 1, kMostFrames);
  const npubench_cpu::Text where = npubench_cpu::place(frames, count);
  npubench_cpu::Text what = npubench_cpu::describe_crash(crash, where);
  if (!*what.text) what = npubench_cpu::format("used the invalid address %#zx%s", size_t{crash.address}, where.text);
  npubench_cpu::report_and_exit("ERROR", npubench_cpu::format("the tiling crashed: %s", what.text).text, 1);
}

int main(int count, char** arguments) {
  if (count != 3) npubench::fail("start this program with `bench.py run`");
  npubench_cpu::handle_crashes(on_crash);
  const std::string text = strcmp(arguments[1], "tile") ? npubench_folder::describe() : npubench_folder::tile();
  FILE* file = harness::create_file(arguments[2]);
  fputs(text.c_str(), file);
  harness::close_file(file, arguments[2]);
}
