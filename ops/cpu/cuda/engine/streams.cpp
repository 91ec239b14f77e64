// Streams and events. Each holds a vector clock: for every stream, how much of its work comes before.
#include <vector>

#include "engine.h"

namespace npubench_cpu {

class StreamClock {
 public:
  bool includes(Work work) const { return work.stream < last_.size() && last_[work.stream].number >= work.number; }

  Work add(unsigned stream) {
    if (last_.size() <= stream) last_.resize(stream + 1);
    return {stream, ++last_[stream].number};
  }

  void join(const StreamClock& other) {
    if (last_.size() < other.last_.size()) last_.resize(other.last_.size());
    for (size_t i = 0; i < other.last_.size(); ++i) last_[i].number = max(last_[i].number, other.last_[i].number);
  }

 private:
  // A type of our own: the linker could take a std::vector<unsigned> from the user's code, whose loads are checked.
  struct Count {
    unsigned number;
  };
  std::vector<Count> last_;
};

namespace {

struct StreamState {
  bool is_blocking;  // it waits for the default stream, and the default stream for it
  StreamClock clock;
};

struct Streams {
  // A handle is its index. 0 and cudaStreamLegacy are the default stream, and cudaStreamPerThread is 2.
  std::vector<StreamState> all = {{}, {}, {true, {}}};
  StreamClock host, blocking;  // what the host has waited for, and all work of the blocking streams
  unsigned present = 0;
};

// The user's static variables may create a stream before this unit's are ready.
Streams& streams() {
  static Streams& state = *new Streams;
  return state;
}

unsigned index_of(cudaStream_t stream) {
  if (uintptr_t(stream) >= streams().all.size()) fault("a call got a stream that was never created");
  return stream == cudaStreamLegacy ? 0 : uintptr_t(stream);
}

// The stream's clock, with all that its next work would wait for.
StreamClock& caught_up(cudaStream_t handle) {
  Streams& state = streams();
  StreamState& stream = state.all[index_of(handle)];
  stream.clock.join(state.host);
  if (index_of(handle) == 0) stream.clock.join(state.blocking);
  if (stream.is_blocking) stream.clock.join(state.all[0].clock);
  return stream.clock;
}

void pass_on_to_default_stream(cudaStream_t handle) {
  const StreamState& stream = streams().all[index_of(handle)];
  if (stream.is_blocking) streams().blocking.join(stream.clock);
}

}  // namespace

Work start_work(cudaStream_t stream) {
  const Work work = caught_up(stream).add(streams().present = index_of(stream));
  pass_on_to_default_stream(stream);
  return work;
}

bool precedes_present_work(Work earlier) { return streams().all[streams().present].clock.includes(earlier); }
bool host_has_waited_for(Work work) { return streams().host.includes(work); }

}  // namespace npubench_cpu

using namespace npubench_cpu;

struct CUevent_st {
  timespec recorded;
  StreamClock clock;
};

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  *stream = cudaStream_t(streams().all.size());
  streams().all.push_back({!(flags & cudaStreamNonBlocking), {}});
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return streams().host.join(caught_up(stream)), cudaSuccess; }

cudaError_t cudaDeviceSynchronize() {
  for (const StreamState& stream : streams().all) streams().host.join(stream.clock);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  caught_up(stream).join(event->clock);
  pass_on_to_default_stream(stream);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned) { return *event = new CUevent_st{}, cudaSuccess; }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return streams().host.join(event->clock), cudaSuccess; }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  clock_gettime(CLOCK_MONOTONIC, &event->recorded);
  event->clock = caught_up(stream);
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* elapsed_ms, cudaEvent_t start, cudaEvent_t end) {
  const timespec from = start->recorded, to = end->recorded;
  *elapsed_ms = (to.tv_sec - from.tv_sec) * 1e3 + (to.tv_nsec - from.tv_nsec) / 1e6;
  return cudaSuccess;
}
