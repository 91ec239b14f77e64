// The program around a `launch` function on Ascend: main, the tensors between their guards, and a card's timing.
// Include it once. It serves aclnn calls and Ascend C kernels, on the simulator, on a card, in CANN's CPU twin
// and on our CPU engine.
//
// NPUBENCH_CARD holds the number of a real card. Without it, there is one launch on device 0 and no timing.
// With NPUBENCH_PADDING, a kernel may write a tensor's padding, which is so many bytes longer than on the 950.
#pragma once

#include "acl/acl.h"

#include "../harness/tensors.h"
#include "layouts.h"
#include "nz_inputs.h"
#ifndef ASCENDC_CPU_DEBUG  // the twin has no events and no error messages
#include "../harness/sampling.h"
#include "../harness/later_calls.h"
#endif

#define NPUBENCH_CHECK(function, ...) npubench_ascend::check(function(__VA_ARGS__), #function)

namespace npubench_ascend {

#ifdef ASCENDC_CPU_DEBUG
// The twin looks for its header in the page before that of a kernel's argument (asc-tools, GmGetUserSize), so a tensor
// must start in its allocation's first page. The twin itself protects the pages on both sides.
constexpr size_t kGuardBytes = 2 << 10;
#else
constexpr size_t kGuardBytes = 64 << 10;
#endif

static aclrtStream stream;
static harness::Tensors* tensors;
static bool is_aclnn_call;

inline const char* card() { return getenv("NPUBENCH_CARD"); }

// The wording is that of Huawei's examples, so one table of diagnoses serves both.
inline void check(int status, const char* function, const char* suffix = "") {
  if (status == 0) return;
  printf("\n%s%s failed. ERROR: %d\n", function, suffix, status);
#ifndef ASCENDC_CPU_DEBUG
  if (const char* detail = aclGetRecentErrMsg()) printf("CANN says: %s\n", detail);
#endif
  exit(1);
}

inline void* allocate(size_t bytes) {
  void* device = nullptr;
  NPUBENCH_CHECK(aclrtMalloc, &device, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  return device;
}

inline void release(void* device) { aclrtFree(device); }

// Everything goes through the host, because device-to-device copies do nothing on the simulator.
inline void upload(void* device, const void* host, size_t bytes) {
  NPUBENCH_CHECK(aclrtMemcpy, device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
}

inline void download(void* host, const void* device, size_t bytes) {
  NPUBENCH_CHECK(aclrtMemcpy, host, bytes, device, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
}

inline void launch_once() { ::launch(tensors->next_call(), stream); }

// <<<>>> returns nothing, and the stream does not hear of a launch that was refused. An aclnn call returns its error.
inline void launch_and_check() {
#ifdef ASCENDC_CPU_DEBUG
  launch_once();
#else
  aclrtGetLastError(ACL_RT_THREAD_LEVEL);  // clears an earlier one
  launch_once();
  const int error = is_aclnn_call ? 0 : aclrtGetLastError(ACL_RT_THREAD_LEVEL);
  if (!error) return;
  const char* detail = aclGetRecentErrMsg();
  npubench::fail("a launch was refused with error %d (%.300s): check the blocks, threads and bytes between <<< and >>>",
                 error, detail ? detail : "CANN says no more");
#endif
}

inline void launch_and_wait() {
  launch_and_check();
  NPUBENCH_CHECK(aclrtSynchronizeStream, stream);
}

#ifndef ASCENDC_CPU_DEBUG
inline void time_launches() {
  aclrtEvent started = nullptr, stopped = nullptr;
  NPUBENCH_CHECK(aclrtCreateEventExWithFlag, &started, ACL_EVENT_TIME_LINE);
  NPUBENCH_CHECK(aclrtCreateEventExWithFlag, &stopped, ACL_EVENT_TIME_LINE);
  auto time_us = [&](auto work, int repeats) {
    float elapsed_ms = 0;
    NPUBENCH_CHECK(aclrtRecordEvent, started, stream);
    for (int i = 0; i < repeats; ++i) work();
    NPUBENCH_CHECK(aclrtRecordEvent, stopped, stream);
    NPUBENCH_CHECK(aclrtSynchronizeEvent, stopped);
    NPUBENCH_CHECK(aclrtEventElapsedTime, &elapsed_ms, started, stopped);
    return elapsed_ms * 1000.0;
  };
  const double latency_us = harness::time_latency("NPU", launch_once, time_us);
  const harness::Timing timing = harness::time_loops(launch_once, latency_us, harness::kKernelBudgetUs, time_us);
  NPUBENCH_CHECK(aclrtSynchronizeStream, stream);  // reports a fault in any of the timed launches
  harness::print_kernel_timing(timing);
  aclrtDestroyEvent(started);
  aclrtDestroyEvent(stopped);
}
#endif

// What a back end adds to the run. Each may be null.
struct Extras {
  decltype(harness::Memory::on_placed) on_placed;
  unsigned char* fresh_byte;
  void (*after_first_call)(const harness::Memory& memory);
};

inline int run(const harness::Manifest& manifest, const Extras& extras = {}) {
  setvbuf(stdout, nullptr, _IOLBF, 0);  // teardown may crash
  const int device = card() ? atoi(card()) : 0;
  NPUBENCH_CHECK(aclInit, nullptr);
  NPUBENCH_CHECK(aclrtSetDevice, device);
  NPUBENCH_CHECK(aclrtCreateStream, &stream);

  const harness::Memory memory = {allocate,    release,          upload,           download,
                                  kGuardBytes, extras.on_placed, extras.fresh_byte};
  const harness::Arrangement layouts = {stored_count, stored_index};
  harness::Tensors placed(manifest, memory, is_aclnn_call || takes_nz() ? &layouts : nullptr);
  tensors = &placed;
  if (const char* extra_bytes = getenv("NPUBENCH_PADDING")) placed.allow_writes_to_padding(atoi(extra_bytes));
  launch_and_wait();
  const int findings = placed.finish();
#ifndef ASCENDC_CPU_DEBUG
  if (card() && !findings) {  // a kernel that writes out of bounds is not launched again
    if (!is_aclnn_call) harness::check_later_calls(placed, memory, false, launch_and_wait);
    time_launches();
  }
#endif
  if (extras.after_first_call && !findings) extras.after_first_call(memory);

  placed.release();
  aclrtDestroyStream(stream);
  aclrtResetDevice(device);
  aclFinalize();
  return 0;
}

}  // namespace npubench_ascend

#ifndef NPUBENCH_SEPARATE_MAIN
int main() { return npubench_ascend::run(harness::read_manifest()); }
#endif
