// Memory and errors through the CUDA runtime, or through ops/cpu/ in its place. Every call is checked.
#pragma once

#include "../harness/guards.h"

#define NPUBENCH_CHECK(call) harness::check((call), #call)

namespace harness {

struct Advice {
  int error;  // by number, since not every toolkit has every name
  bool is_kernel_fault;
  const char* text;
};

constexpr Advice kAdvice[] = {
    {1, false, "an argument is invalid: check the grid, the block, the size of shared memory and each pointer"},
    {2, false, "the device is out of memory: pass a smaller --size, or pick a freer card with CUDA_VISIBLE_DEVICES"},
    {9, false, "the grid or the block is invalid: a block has 1 to 1024 threads, and a grid at least one block"},
    {34, false, "libcuda.so.1 is the toolkit's stub, not the driver: take the stubs folder off LD_LIBRARY_PATH"},
    {46, false, "the GPU is in exclusive-process mode and in use: wait, or pick another with CUDA_VISIBLE_DEVICES"},
    {98, false,
     "this binary was built for another GPU architecture: rebuild it with `bench.py build` or `nvcc -arch=native`"},
    {100, false, "no GPU is visible: check nvidia-smi and CUDA_VISIBLE_DEVICES"},
    {209, false,
     "this binary was built for another GPU architecture: rebuild it with `bench.py build` or `nvcc -arch=native`"},
    {700, true, "the kernel read or wrote far outside its tensors or shared memory: --cuda cpu shows where"},
    {701, false, "the block needs too many registers: use fewer threads, or __launch_bounds__"},
    {702, false, "the display's watchdog stopped the kernel: pass a smaller --size"},
    {710, true, "an assert in the kernel failed: the log has its text"},
    {716, true, "the kernel used a misaligned address, as a float4 at an odd element does: --cuda cpu shows where"},
    {719, true, "the kernel crashed: --cuda cpu may show where"},
};

// For InsufficientDriver, CallRequiresNewerDriver and UnsupportedPtxVersion.
inline void check_driver(int error) {
#ifndef NPUBENCH_CPU
  if (error != 35 && error != 36 && error != 222) return;
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    fail("no NVIDIA driver is installed: install one, or run `bench.py --cuda cpu`");
  fail(
      "the NVIDIA driver (CUDA %d.%d) is older than the toolkit (CUDA %d.%d): update the driver, or build with an "
      "older nvcc",
      driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
#endif
}

inline void check(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  check_driver(error);
  for (const Advice& advice : kAdvice) {
    if (advice.error != (int)error) continue;
    fprintf(stderr, "\nERROR: %s (%s gave %s)\n", advice.text, call, cudaGetErrorName(error));
    exit(advice.is_kernel_fault ? kKernelFaultExitCode : 1);
  }
  fail("%s gave %s (%s): see nvidia-smi, or try --cuda cpu", call, cudaGetErrorName(error), cudaGetErrorString(error));
}

// It waits for every stream, since `launch` may use another than the one that it is given.
inline void wait_for_kernels() {
  check(cudaGetLastError(), "the launch");
  check(cudaDeviceSynchronize(), "the kernel");
}

inline void* allocate(size_t bytes) {
  void* memory = nullptr;
  NPUBENCH_CHECK(cudaMalloc(&memory, bytes));
  return memory;
}

inline void release(void* memory) { NPUBENCH_CHECK(cudaFree(memory)); }

inline void upload(void* device, const void* host, size_t bytes) {
  NPUBENCH_CHECK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
  NPUBENCH_CHECK(cudaDeviceSynchronize());  // a small copy from pageable memory may return before it has arrived
}

inline void download(void* host, const void* device, size_t bytes) {
  NPUBENCH_CHECK(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
}

inline Memory device_memory() {
#ifdef NPUBENCH_CPU
  return {allocate,
          release,
          upload,
          download,
          64 << 10,
          [](const void* data, size_t bytes, const char* name, bool is_read_only) {
            npubench_cpu::name_memory((void*)data, bytes, name, is_read_only);
          },
          &npubench_cpu::fresh_byte};
#else
  // A GPU maps memory in pages of 2 MiB. Guards up to a page's end leave no slack where a write would go unseen.
  return {allocate, release, upload, download, 1 << 20, nullptr, nullptr};
#endif
}

}  // namespace harness
