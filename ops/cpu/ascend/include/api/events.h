// Flags, barriers and mutexes inside a core, and the calls by which cores wait for each other.
#pragma once

#include "../calls/ordering.h"
#include "system.h"
#include "tensors.h"

// In the order of the engine's Pipe.
enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

inline void set_flag(pipe_t from, pipe_t to, int id) {
  AscendC::engine::set_flag("set_flag", AscendC::engine::Pipe(from), AscendC::engine::Pipe(to), id);
}

inline void wait_flag(pipe_t from, pipe_t to, int id) {
  AscendC::engine::wait_flag("wait_flag", AscendC::engine::Pipe(from), AscendC::engine::Pipe(to), id);
}

inline void pipe_barrier(pipe_t pipe) { AscendC::engine::pipe_barrier(AscendC::engine::Pipe(pipe)); }

namespace AscendC {

using TEventID = int8_t;
using MutexID = uint8_t;

// Each value holds its two pipes.
#define NPUBENCH_EVENT(from, to) from##_##to = PIPE_##from * 8 + PIPE_##to
#define NPUBENCH_EVENTS(one, other) NPUBENCH_EVENT(one, other), NPUBENCH_EVENT(other, one)
enum class HardEvent : uint8_t {
  NPUBENCH_EVENTS(S, V),
  NPUBENCH_EVENTS(S, MTE2),
  NPUBENCH_EVENTS(S, MTE3),
  NPUBENCH_EVENTS(S, M),
  NPUBENCH_EVENTS(S, FIX),
  NPUBENCH_EVENTS(S, MTE1),
  NPUBENCH_EVENTS(V, MTE2),
  NPUBENCH_EVENTS(V, MTE3),
  NPUBENCH_EVENTS(V, M),
  NPUBENCH_EVENTS(V, MTE1),
  NPUBENCH_EVENTS(MTE2, MTE3),
  NPUBENCH_EVENTS(MTE1, MTE2),
  NPUBENCH_EVENTS(MTE1, MTE3),
  NPUBENCH_EVENTS(M, MTE1),
  NPUBENCH_EVENTS(M, MTE2),
  NPUBENCH_EVENTS(M, FIX),
  NPUBENCH_EVENTS(FIX, MTE1),
  NPUBENCH_EVENTS(FIX, MTE2),
  NPUBENCH_EVENTS(FIX, MTE3),
  NPUBENCH_EVENT(V, V),
  NPUBENCH_EVENT(FIX, FIX)
};
#undef NPUBENCH_EVENTS
#undef NPUBENCH_EVENT

}  // namespace AscendC

namespace npubench_cpu::ascend {
constexpr Pipe source_of(AscendC::HardEvent event) { return Pipe(int(event) / 8); }
constexpr Pipe target_of(AscendC::HardEvent event) { return Pipe(int(event) % 8); }
}  // namespace npubench_cpu::ascend

namespace AscendC {

template <HardEvent kEvent>
void SetFlag(int32_t id) {
  engine::set_flag("SetFlag", engine::source_of(kEvent), engine::target_of(kEvent), id);
}

template <HardEvent kEvent>
void WaitFlag(int32_t id) {
  engine::wait_flag("WaitFlag", engine::source_of(kEvent), engine::target_of(kEvent), id);
}

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
  void SetFlag(TEventID id) { engine::set_flag("SetFlag", engine::Pipe(kFrom), engine::Pipe(kTo), id); }
  void WaitFlag(TEventID id) { engine::wait_flag("WaitFlag", engine::Pipe(kFrom), engine::Pipe(kTo), id); }
};

template <pipe_t kPipe>
void PipeBarrier() {
  engine::pipe_barrier(engine::Pipe(kPipe));
}

enum class MemDsbT { ALL, DDR, UB, SEQ };

// The scalar pipe waits for its own loads and stores, so they precede all that it issues later.
template <MemDsbT>
void DataSyncBarrier() {
  engine::pipe_barrier(engine::Pipe::S);
}

struct Mutex {
  template <pipe_t kPipe>
  static void Lock(MutexID id) {
    engine::lock_mutex("Lock", engine::Pipe(kPipe), id);
  }

  template <pipe_t kPipe>
  static void Unlock(MutexID id) {
    engine::unlock_mutex("Unlock", engine::Pipe(kPipe), id);
  }
};

inline MutexID AllocMutexID() { return engine::allocate_mutex(); }
inline void ReleaseMutexID(MutexID id) { engine::release_mutex(id); }

struct SyncAllConfig {
  pipe_t triggerPipe, waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool kIsVectorOnly = true, const SyncAllConfig& kConfig = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll() {
  engine::sync_all("SyncAll", !kIsVectorOnly, 0, engine::Pipe(kConfig.triggerPipe), engine::Pipe(kConfig.waitPipe));
}

template <bool = true>
void SyncAll(const GlobalTensor<int32_t>& counters, const LocalTensor<int32_t>& scratch, int32_t cores = 0) {
  engine::sync_all_through(counters.data, scratch.data, cores);
}

template <uint8_t kMode, pipe_t kPipe>
void CrossCoreSetFlag(uint16_t id) {
  engine::set_cross_core_flag("CrossCoreSetFlag", kMode, engine::Pipe(kPipe), id);
}

template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
  engine::wait_cross_core_flag("CrossCoreWaitFlag", kMode, engine::Pipe(kPipe), id);
}

template <bool = true>
void IBSet(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>&, int32_t core, int32_t event) {
  engine::post_to("IBSet", words.element(8 * (GetBlockNum() * GetTaskRatio() * event + core)));
}

template <bool = true>
void IBWait(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>&, int32_t core, int32_t event) {
  engine::wait_for_post("IBWait", words.element(8 * (GetBlockNum() * GetTaskRatio() * event + core)));
}

// Between these two calls, the cores run in the order of their indices.
inline void WaitPreBlock(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>&) {
  PipeBarrier<PIPE_ALL>();  // Huawei's sample relies on this, also on the first core
  if (GetBlockIdx() > 0) engine::wait_for_post("WaitPreBlock", words.element(8 * (GetBlockIdx() - 1)));
}

inline void NotifyNextBlock(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>&) {
  PipeBarrier<PIPE_ALL>();  // also on the last core
  if (GetBlockIdx() + 1 < GetBlockNum() * GetTaskRatio())
    engine::post_to("NotifyNextBlock", words.element(8 * GetBlockIdx()));
}

inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>&) {
  if (GetBlockIdx() == 0)
    engine::clear_words("InitDetermineComputeWorkspace", words.data, GetBlockNum() * GetTaskRatio());
  engine::sync_all("InitDetermineComputeWorkspace", false);
}

// Launches never overlap here, which is one of the orders that these two allow.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX>
void SetNextTaskStart() {}
inline void WaitPreTaskEnd() {}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <class T, CacheLine kExtent, DcciDst kMemory = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const engine::Elements<T>& tensor) {
  if (kMemory != DcciDst::CACHELINE_UB)
    engine::flush_scalar_cache(kExtent == CacheLine::ENTIRE_DATA_CACHE ? nullptr : tensor.data);
}

}  // namespace AscendC
