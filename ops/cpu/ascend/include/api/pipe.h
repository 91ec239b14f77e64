// TPipe, and the queues and buffers that it gives memory to.
#pragma once

#include <tuple>

#include "events.h"

namespace AscendC {

struct TQueConfig {
  bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
  uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false, enableLoopQueue = false;
};

// What a pool of the user's own hands to a queue or a TBuf, with its buffers.
using TBufHandle = engine::Pool*;

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto = 0>
class TQueBind {
 public:
  template <class T>
  LocalTensor<T> AllocTensor() {
    return {kHome, queue.allocate()};
  }

  template <class T>
  void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }

  template <class T>
  bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<kFrom, kTo>(tensor);
  }

  template <TPosition kSource, TPosition kTarget, class T>
  bool EnQue(const LocalTensor<T>& tensor) {
    queue.enqueue(tensor.data, kSource, kTarget);
    tags_[enqueued_++ % kTags] = tensor.tag;
    return true;
  }

  template <class T>
  LocalTensor<T> DeQue() {
    return DeQue<kFrom, kTo, T>();
  }

  template <TPosition kSource, TPosition kTarget, class T>
  LocalTensor<T> DeQue() {
    LocalTensor<T> tensor(kHome, queue.dequeue(kSource, kTarget));
    tensor.tag = tags_[dequeued_++ % kTags];
    return tensor;
  }

  template <class T>
  void DeQue(LocalTensor<T>& tensor) {
    queue.dequeue(kFrom, kTo, tensor.data);
  }

  template <class T>
  void FreeTensor(const LocalTensor<T>& tensor) {
    queue.free(tensor.data);
  }

  void FreeAllEvent() { queue.wait_for_freed(); }
  bool HasIdleBuffer() const { return queue.has_free_buffer(); }
  bool HasTensorInQue() const { return queue.queued() > 0; }
  bool VacantInQue() const { return queue.queued() < kDepth; }
  int32_t GetTensorCountInQue() const { return queue.queued(); }

  void InitStartBufHandle(TBufHandle pool, uint8_t, uint32_t) { queue.add_buffers(*pool, 0, 0); }
  void InitBufHandle(const void*, uint32_t, TBufHandle, uint32_t address, uint32_t bytes) {
    queue.add_buffer_at(address, bytes);
  }

  engine::Queue queue{kFrom, kTo, kDepth};

 private:
  static constexpr TPosition kHome = engine::home_of(kFrom, kTo);
  static constexpr unsigned kTags = kDepth > 0 ? kDepth : 1;
  TTagType tags_[kTags] = {};
  unsigned enqueued_ = 0, dequeued_ = 0;
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<engine::source_of(kPosition), engine::target_of(kPosition), kDepth, kMask> {};

template <TPosition kPosition = TPosition::VECCALC>
class TBuf {
 public:
  template <class T>
  LocalTensor<T> Get() const {
    if (!memory.data) engine::fault_without_buffer("Get");
    return {kPosition, memory};
  }

  template <class T>
  LocalTensor<T> Get(uint32_t count) const {
    return GetWithOffset<T>(count, 0);
  }

  template <class T>
  LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset_bytes) const {
    return {kPosition, {Get<T>().data + offset_bytes, uint32_t(engine::size_in_bytes<T>(count))}};
  }

  // Older kernels treat a TBuf as a queue of one buffer. It orders nothing.
  template <class T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }

  template <class T>
  void FreeTensor(const LocalTensor<T>&) const {}

  void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) { memory = {}; }
  void InitBufHandle(const void*, uint32_t, TBufHandle, uint32_t address, uint32_t bytes) {
    memory = {engine::make_buffer(engine::space_at(kPosition), address, bytes, "the TBuf"), bytes};
  }

  engine::Stretch memory;
};

}  // namespace AscendC

namespace npubench_cpu::ascend {

// What TPipe and TBufPool share.
class BufferSource {
 public:
  template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask>
  bool InitBuffer(AscendC::TQueBind<kFrom, kTo, kDepth, kMask>& queue, uint8_t count, uint32_t bytes) {
    queue.queue.add_buffers(pool_, count, bytes);
    return true;
  }

  template <TPosition kPosition>
  bool InitBuffer(AscendC::TBuf<kPosition>& buffer, uint32_t bytes) {
    buffer.memory = make_plain_buffer(pool_, kPosition, bytes);
    return true;
  }

  template <class Inner>
  bool InitBufPool(Inner& inner, uint32_t bytes) {
    inner.place(pool_.take(space_at(Inner::poolPos), bytes), bytes);
    return true;
  }

  template <class Inner, class Shared>
  bool InitBufPool(Inner& inner, uint32_t bytes, Shared& shared) {
    inner.place(shared.start(), bytes);
    return true;
  }

 protected:
  Pool pool_;
};

}  // namespace npubench_cpu::ascend

namespace AscendC {

template <TPosition kPosition, uint32_t kMostBuffers = 4>
class TBufPool : public engine::BufferSource {
 public:
  static constexpr TPosition poolPos = kPosition;

  void Reset() {
    engine::close_queues(pool_);
    place(start_, bytes_);
  }

  void place(uint32_t start, uint32_t bytes) {
    pool_ = {};
    pool_.next[int(engine::space_at(kPosition))] = start_ = start;
    pool_.end[int(engine::space_at(kPosition))] = start + (bytes_ = bytes);
  }

  uint32_t start() const { return start_; }
  engine::Pool& pool() { return pool_; }

 private:
  uint32_t start_ = 0, bytes_ = 0;
};

// Makes a class of the user's a pool, which then writes its own InitBuffer.
#define EXTERN_IMPL_BUFPOOL(Pool, position, most_buffers)                                                     \
 public:                                                                                                      \
  static constexpr AscendC::TPosition poolPos = position;                                                     \
  void Init() { npubench_pool_ = {}; }                                                                        \
  void Reset() { npubench_pool_.Reset(); }                                                                    \
  AscendC::TBufHandle GetBufHandle(uint8_t) { return &npubench_pool_.pool(); }                                \
  uint32_t GetCurAddr() { return npubench_pool_.pool().next[int(AscendC::engine::space_at(position))]; }      \
  void SetCurAddr(uint32_t at) { npubench_pool_.pool().next[int(AscendC::engine::space_at(position))] = at; } \
  uint8_t GetCurBufSize() { return npubench_pool_.pool().buffers; }                                           \
  void SetCurBufSize(uint8_t buffers) { npubench_pool_.pool().buffers = buffers; }                            \
  void place(uint32_t start, uint32_t bytes) { npubench_pool_.place(start, bytes); }                          \
  uint32_t start() const { return npubench_pool_.start(); }                                                   \
                                                                                                              \
 private:                                                                                                     \
  AscendC::TBufPool<position, most_buffers> npubench_pool_

class TPipe;
inline engine::PerCore<TPipe*> present_pipe;
inline TPipe* GetTPipePtr() { return *present_pipe; }

class TPipe : public engine::BufferSource {
 public:
  TPipe() {
    InitSocState();
    Init();
  }
  TPipe(const TPipe&) = delete;
  ~TPipe() {
    if (!is_destroyed_) Destroy();
  }

  void Init() {
    *present_pipe = this;
    pool_ = {};
    is_destroyed_ = false;
  }

  void Reset() {
    engine::close_queues(pool_);
    engine::pipe_barrier(engine::Pipe::all);
    Init();
  }

  void Destroy() {
    DestroyWithoutPipeAll();
    engine::pipe_barrier(engine::Pipe::all);
  }

  void DestroyWithoutPipeAll() {
    engine::close_queues(pool_);
    is_destroyed_ = true;
  }

  using BufferSource::InitBuffer;

  // Each tuple holds the address and the size of one buffer.
  template <class Queue, class Address, class Size, class... More>
  bool InitBuffer(Queue& queue, const std::tuple<Address, Size>& first, const More&... more) {
    queue.queue.add_buffers(pool_, 0, 0);
    queue.queue.add_buffer_at(std::get<0>(first), std::get<1>(first));
    (queue.queue.add_buffer_at(std::get<0>(more), std::get<1>(more)), ...);
    return true;
  }

  TEventID FetchEventID(HardEvent event) {
    return engine::unused_event(engine::source_of(event), engine::target_of(event), false);
  }

  template <HardEvent kEvent>
  TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }

  template <HardEvent kEvent>
  TEventID AllocEventID() {
    return engine::unused_event(engine::source_of(kEvent), engine::target_of(kEvent), true);
  }

  template <HardEvent kEvent>
  void ReleaseEventID(TEventID id) {
    engine::release_event(engine::source_of(kEvent), engine::target_of(kEvent), id);
  }

  // All that no buffer has taken.
  engine::Stretch rest_of(TPosition position) {
    const engine::Space space = engine::space_at(position);
    const uint32_t start = pool_.next[int(space)];
    return {engine::local_pointer(space, start), engine::capacity_of(space) - start};
  }

 private:
  bool is_destroyed_;
};

template <class T, TPosition kPosition>
bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor = {kPosition, GetTPipePtr()->rest_of(kPosition)};
  return true;
}

}  // namespace AscendC

using AscendC::GetTPipePtr;
