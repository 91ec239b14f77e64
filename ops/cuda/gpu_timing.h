// Times a launch on a GPU: in a loop, in replays of a graph, and against an empty kernel and a copy.
#pragma once

#include "cuda_device.h"
#include "../harness/sampling.h"

namespace harness {

constexpr double kYardstickBudgetUs = 5000;

static __global__ void empty_kernel() {}

// The default stream waits for `stream` and the other way round, so these events time its work too.
struct EventClock {
  Stream stream;
  cudaEvent_t started, stopped;

  template <class Work>
  double operator()(Work work, int repeats) const {
    float elapsed_ms = 0;
    NPUBENCH_CHECK(cudaEventRecord(started, stream));
    for (int i = 0; i < repeats; ++i) work();
    check(cudaGetLastError(), "a timed launch");
    NPUBENCH_CHECK(cudaEventRecord(stopped, stream));
    check(cudaEventSynchronize(stopped), "a timed launch");
    NPUBENCH_CHECK(cudaEventElapsedTime(&elapsed_ms, started, stopped));
    return elapsed_ms * 1000.0;
  }
};

inline bool is_on_device(const void* address) {
  cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, address) == cudaSuccess && attributes.type == cudaMemoryTypeDevice;
}

// A graph keeps the address of host memory, not its bytes. A local array of `launch` is gone before a replay copies it.
inline bool uses_host_memory(cudaGraph_t graph) {
  size_t count = 0;
  NPUBENCH_CHECK(cudaGraphGetNodes(graph, nullptr, &count));
  cudaGraphNode_t* nodes = new_array<cudaGraphNode_t>(count);
  if (count) NPUBENCH_CHECK(cudaGraphGetNodes(graph, nodes, &count));
  bool found = false;
  for (size_t i = 0; i < count && !found; ++i) {
    cudaGraphNodeType type;
    NPUBENCH_CHECK(cudaGraphNodeGetType(nodes[i], &type));
    cudaMemcpy3DParms copy = {};
    if (type == cudaGraphNodeTypeMemcpy)
      found = cudaGraphMemcpyNodeGetParams(nodes[i], &copy) != cudaSuccess || !is_on_device(copy.srcPtr.ptr) ||
              !is_on_device(copy.dstPtr.ptr);
  }
  free(nodes);
  cudaGetLastError();
  return found;
}

class Timer {
 public:
  static constexpr bool kRepeatsExactly = false;

  explicit Timer(Stream stream) : stream_(stream), clock_{stream, nullptr, nullptr} {
    int l2_bytes = 0;
    NPUBENCH_CHECK(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0));
    NPUBENCH_CHECK(cudaEventCreate(&clock_.started));
    NPUBENCH_CHECK(cudaEventCreate(&clock_.stopped));
    printf("CUDA_BACKEND=gpu\nL2_BYTES=%d\n", l2_bytes);
  }

  template <class Work>
  void run_first(Work work) {
    work();
  }

  // Replays of a graph leave out the CPU's launch rate, which is all that a loop of tiny kernels times.
  template <class Work>
  void time_kernel(Work work) {
    const double latency_us = time_latency("CUDA", work, clock_);
    const int launches = launches_to_fill(kSampleUs, latency_us, kTimedLaunches);
    puts("CAPTURED=0");  // said first, because a `launch` that checks its calls may end the program in the capture
    const cudaGraph_t graph = capture(work, launches);
    if (!graph || uses_host_memory(graph))
      return print_kernel_timing(time_loops(work, latency_us, kKernelBudgetUs, clock_));
    size_t nodes = 0;
    NPUBENCH_CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
    printf("\nCAPTURED=1\nGRAPH_NODES=%zu\n", (nodes + launches - 1) / launches);
    if (nodes) print_kernel_timing(time_replays(graph, launches, kKernelBudgetUs));
  }

  // Times an empty kernel, and a device-to-device copy that moves `traffic_bytes` in all.
  void time_yardsticks(size_t traffic_bytes) {
    const auto empty = [&] { empty_kernel<<<1, 256, 0, stream_>>>(); };
    empty();
    printf("EMPTY_TIME_US=%.6g\n",
           time_replays(capture(empty, kTimedLaunches), kTimedLaunches, kYardstickBudgetUs).median_us);

    const size_t bytes = traffic_bytes / 2;
    if (!bytes) return;
    void *from = allocate(bytes), *to = allocate(bytes);
    NPUBENCH_CHECK(cudaMemsetAsync(from, 0x5a, bytes, stream_));
    const auto copy = [&] { NPUBENCH_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_)); };
    copy();
    const double copy_us = clock_(copy, 4) / 4;
    const int copies = launches_to_fill(kSampleUs, copy_us, kTimedLaunches);
    // A copy in a graph may use another engine than one in a stream. The faster is the yardstick.
    const double looped_us = time_loops(copy, copy_us, kYardstickBudgetUs, clock_).median_us;
    const double graph_us = time_replays(capture(copy, copies), copies, kYardstickBudgetUs).median_us;
    printf("COPY_TIME_US=%.6g\n", fmin(looped_us, graph_us));
    release(from);
    release(to);
  }

 private:
  // Null if the work uses the default stream, waits or allocates. None of those errors outlasts the capture.
  template <class Work>
  cudaGraph_t capture(Work work, int launches) {
    cudaGraph_t graph = nullptr;
    NPUBENCH_CHECK(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    bool failed = false;
    for (int i = 0; i < launches && !failed; ++i) {
      work();
      failed = cudaGetLastError() != cudaSuccess;
    }
    failed = cudaStreamEndCapture(stream_, &graph) != cudaSuccess || failed;
    cudaGetLastError();
    return failed ? nullptr : graph;
  }

  Timing time_replays(cudaGraph_t graph, int launches, double budget_us) {
    cudaGraphExec_t replay;
#if CUDART_VERSION >= 11040
    NPUBENCH_CHECK(cudaGraphInstantiateWithFlags(&replay, graph, 0));
#else
    NPUBENCH_CHECK(cudaGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
#endif
    const Timing timing =
        time_batches([&] { NPUBENCH_CHECK(cudaGraphLaunch(replay, stream_)); }, launches, budget_us, clock_);
    NPUBENCH_CHECK(cudaGraphExecDestroy(replay));
    NPUBENCH_CHECK(cudaGraphDestroy(graph));
    return timing;
  }

  Stream stream_;
  EventClock clock_;
};

}  // namespace harness
