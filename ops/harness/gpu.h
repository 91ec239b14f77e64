// The GPU back end: memory, launches and timing through the CUDA runtime. Every call is checked.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include "sampling.h"

#define UNROLL _Pragma("unroll")
#define CHECK_CUDA(call) harness::check((call), #call)

namespace harness {

// Together these keep the sampling of a small size within 50 ms.
constexpr double kKernelBudgetUs = 28000;
constexpr double kYardstickBudgetUs = 5000;
constexpr double kSampleUs = 500;

inline void check(cudaError_t error, const char* call) {
  int driver = 0;
  switch (error) {
    case cudaSuccess:
      return;
    case cudaErrorMemoryAllocation:
      fail("the GPU is out of memory: pass a smaller --size, or pick a freer card with "
           "CUDA_VISIBLE_DEVICES");
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
      fail("this binary was built for another GPU architecture: rebuild it here, with "
           "`bench.py build` or `nvcc -arch=native`");
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorCallRequiresNewerDriver:
      if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
        fail("no NVIDIA driver is installed: install one, or run `bench.py --cuda cpu`");
      }
      fail("the NVIDIA driver (CUDA %d.%d) is older than the toolkit (CUDA %d.%d): update the "
           "driver, or build with an older nvcc",
           driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    case cudaErrorNoDevice:
      fail("no GPU is visible: check nvidia-smi and CUDA_VISIBLE_DEVICES");
    default:
      fail("%s gave %s (%s): run the binary under compute-sanitizer", call,
           cudaGetErrorName(error), cudaGetErrorString(error));
  }
}

static cudaStream_t stream;
static cudaEvent_t started, stopped;

inline void open_device() {
  int l2_bytes = 0;
  CHECK_CUDA(cudaSetDevice(0));
  CHECK_CUDA(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0));
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaEventCreate(&started));
  CHECK_CUDA(cudaEventCreate(&stopped));
  printf("CUDA_BACKEND=gpu\nL2_BYTES=%d\n", l2_bytes);
}

inline void* allocate(size_t bytes) {
  void* memory = nullptr;
  CHECK_CUDA(cudaMalloc(&memory, bytes));
  return memory;
}

inline void release(void* memory) { CHECK_CUDA(cudaFree(memory)); }

inline void copy_and_wait(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  CHECK_CUDA(cudaMemcpyAsync(to, from, bytes, kind, stream));
  CHECK_CUDA(cudaStreamSynchronize(stream));
}

inline void upload(void* device, const void* host, size_t bytes) {
  copy_and_wait(device, host, bytes, cudaMemcpyHostToDevice);
}

inline void download(void* host, const void* device, size_t bytes) {
  copy_and_wait(host, device, bytes, cudaMemcpyDeviceToHost);
}

// Room for four blocks allows 64 registers a thread. Left to itself, ptxas spills to save a few.
template <class Kernel>
__global__ void __launch_bounds__(kThreads, 4) run_kernel(const Kernel kernel) {
  __shared__ float shared[Kernel::shared_floats];
  UNROLL
  for (int phase = 0; phase < Kernel::phases; ++phase) {
    if (phase > 0) __syncthreads();
    kernel.step(phase, shared, blockIdx.x, threadIdx.x);
  }
}

template <class Kernel>
void launch(const Kernel& kernel, size_t blocks) {
  run_kernel<<<(unsigned)blocks, kThreads, 0, stream>>>(kernel);
  check(cudaGetLastError(), "the kernel launch");
}

template <class Work>
double time_between_events_us(Work work, int repeats) {
  float elapsed_ms = 0;
  CHECK_CUDA(cudaEventRecord(started, stream));
  for (int i = 0; i < repeats; ++i) work();
  CHECK_CUDA(cudaEventRecord(stopped, stream));
  CHECK_CUDA(cudaEventSynchronize(stopped));
  CHECK_CUDA(cudaEventElapsedTime(&elapsed_ms, started, stopped));
  return elapsed_ms * 1000.0;
}

// An untimed batch goes first, so that the GPU is busy while the timed one is being submitted.
template <class Batch>
Timing time_batches(Batch batch, int launches, double budget_us) {
  return sample_until_stable(budget_us, [&] {
    batch();
    double elapsed_us = time_between_events_us(batch, 1);
    return Sample{elapsed_us, launches, 2 * elapsed_us};
  });
}

// Replays of a graph leave out the CPU's launch rate, which is all that a loop of tiny kernels times.
template <class Work>
Timing time_graph(Work work, int launches, double budget_us) {
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < launches; ++i) work();
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
#if CUDART_VERSION >= 11040
  CHECK_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
#else
  CHECK_CUDA(cudaGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
#endif
  Timing timing =
      time_batches([&] { CHECK_CUDA(cudaGraphLaunch(replay, stream)); }, launches, budget_us);
  CHECK_CUDA(cudaGraphExecDestroy(replay));
  CHECK_CUDA(cudaGraphDestroy(graph));
  return timing;
}

// The output that gets checked is that of the first launch alone.
template <class Work, class Finish>
void run_and_time(Work work, Finish finish, bool timed) {
  work();
  finish();
  if (!timed) return;
  for (int i = 0; i < kWarmUps; ++i) work();
  double latency_us = time_between_events_us(work, kTimedLaunches) / kTimedLaunches;
  printf("CUDA_TIME_US=%.3f\nCUDA_LAUNCHES=%d\n", latency_us, kTimedLaunches);
  int launches = launches_to_fill(kSampleUs, latency_us, kTimedLaunches);
  print_kernel_timing(time_graph(work, launches, kKernelBudgetUs));
}

struct EmptyKernel {
  static constexpr int phases = 1, shared_floats = 1;
  __device__ void step(int, float*, unsigned, int) const {}
};

// Times an empty kernel, and a device-to-device copy that moves `traffic_bytes` in all.
inline void time_yardsticks(size_t traffic_bytes) {
  auto empty = [] { launch(EmptyKernel(), 1); };
  empty();
  printf("EMPTY_TIME_US=%.6g\n", time_graph(empty, kTimedLaunches, kYardstickBudgetUs).median_us);

  size_t bytes = traffic_bytes / 2;
  void* from = allocate(bytes);
  void* to = allocate(bytes);
  CHECK_CUDA(cudaMemsetAsync(from, 0x5a, bytes, stream));
  auto copy = [&] {
    CHECK_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream));
  };
  copy();
  int copies = launches_to_fill(kSampleUs, time_between_events_us(copy, 4) / 4, kTimedLaunches);
  // A copy in a graph may use another engine than one in a stream. The faster is the yardstick.
  auto loop = [&] { for (int i = 0; i < copies; ++i) copy(); };
  double looped_us = time_batches(loop, copies, kYardstickBudgetUs).median_us;
  double graph_us = time_graph(copy, copies, kYardstickBudgetUs).median_us;
  printf("COPY_TIME_US=%.6g\n", fmin(looped_us, graph_us));
  release(from);
  release(to);
}

}  // namespace harness
