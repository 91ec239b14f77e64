// A queue's buffers go round: free, allocated, queued, dequeued, free. Each step between two pipes is a signal.
#include "../include/calls/queues.h"

#include <memory>
#include <utility>
#include <vector>

#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

constexpr unsigned kMostBuffers = 64;

struct Ends {
  Pipe producer, consumer;
};

Ends ends_of(TPosition from, TPosition to) {
  const bool goes_to_l1 = space_at(to) == Space::l1;
  if (from == TPosition::GM) return {Pipe::MTE2, goes_to_l1 ? Pipe::MTE1 : Pipe::V};
  if (from == TPosition::VECIN && to == TPosition::VECOUT) return {Pipe::MTE2, Pipe::MTE3};
  if (from == TPosition::CO1) return {Pipe::M, Pipe::FIX};
  if (to == TPosition::GM) return {Pipe::V, Pipe::MTE3};
  if (from == TPosition::CO2 && to == TPosition::VECIN) return {Pipe::FIX, Pipe::V};
  if (to == TPosition::C2PIPE2GM) return {Pipe::FIX, Pipe::FIX};
  if (space_at(from) == Space::l1) return {Pipe::MTE1, Pipe::M};
  if (goes_to_l1) return {Pipe::MTE3, Pipe::MTE1};
  return {Pipe::V, Pipe::V};
}

const char* next_name;

const char* take_name(const char* otherwise) { return next_name ? std::exchange(next_name, nullptr) : otherwise; }

enum class Stage { free, held, queued };

struct Slot {
  Stretch memory;
  unsigned signal;
  Stage stage = Stage::free;
  Site site = nullptr;     // of the call that put it in this stage
  bool was_freed = false;  // and no pipe has waited for that yet
  uint64_t turn = 0;       // in the queue
};

}  // namespace

struct Queue::State {
  const char* name;
  const Pool* pool;
  Ends ends;
  std::vector<Slot> slots;
  unsigned next = 0;
  int queued = 0;
  uint64_t turns = 0;

  Slot& slot_of(const char* call, const void* data) {
    if (is_local(data)) {
      const Buffer& buffer = buffer_of(data);
      for (Slot& slot : slots)
        if (&buffer_of(slot.memory.data) == &buffer &&
            (buffer.name || uint32_t((const char*)data - slot.memory.data) < slot.memory.bytes))
          return slot;
    }
    fault("%s%s gets a tensor that is not from this queue, but %s%s. Use the queue that it was allocated from", call,
          place(site_here()).text, is_local(data) ? "from " : "has no memory",
          is_local(data) ? describe(buffer_of(data)).text : "");
  }

  void take_back(Slot& slot) {
    if (slot.was_freed) tell(&Observer::acquired, ends.producer, Signal{slot.signal});
    slot.was_freed = false;
  }
};

namespace {

struct Queues {
  std::vector<std::unique_ptr<Queue::State>> all;
  unsigned signals = kFirstQueueSignal;
};
PerCore<Queues> queues;

void set_freed(const Slot& slot, Site site) {
  Buffer& buffer = buffer_of(slot.memory.data);
  if (buffer.name) buffer.freed = site;
}

void count_buffer(Pool& pool) {
  if (++pool.buffers > kMostBuffers)
    fault("InitBuffer%s makes more than 64 buffers, which is all that a kernel may have. Join some of them",
          place(site_here()).text);
}

void refuse_queued(const Queue::State& state) {
  for (const Slot& slot : state.slots)
    if (slot.stage == Stage::queued && state.ends.producer != state.ends.consumer)
      fault(
          "the queue ends with the tensor of EnQue%s still in it, so its flag stays set for the next kernel. "
          "Call DeQue once for each EnQue",
          place(slot.site).text);
}

}  // namespace

Space space_at(TPosition position) {
  switch (position) {
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM: return Space::l1;
    case TPosition::A2: return Space::l0a;
    case TPosition::B2: return Space::l0b;
    case TPosition::CO1: return Space::l0c;
    case TPosition::C2: return Space::bias;
    case TPosition::C2PIPE2GM: return Space::fixpipe;
    case TPosition::GM: return Space::global;
    default: return Space::ub;
  }
}

uint32_t Pool::take(Space space, uint64_t bytes) {
  if (space == Space::global) error("a buffer%s needs a position in local memory", place(site_here()).text);
  uint32_t& first_free = next[int(space)];
  if (!first_free) first_free = first_dynamic_byte(space);
  const uint32_t start = first_free;
  first_free += whole_blocks(bytes);
  if (end[int(space)] && first_free > end[int(space)] + kBlockBytes - 1)
    fault("the buffer%s ends %s bytes past the end of its TBufPool. Give InitBufPool more bytes",
          place(site_here()).text, grouped(first_free - end[int(space)]).text);
  return start;
}

void name_next_buffer(const char* name) { next_name = name; }

Stretch make_plain_buffer(Pool& pool, TPosition position, uint32_t bytes) {
  count_buffer(pool);
  const Space space = space_at(position);
  return {make_buffer(space, pool.take(space, bytes), bytes, take_name("a TBuf")), uint32_t(whole_blocks(bytes))};
}

void fault_without_buffer(const char* call) {
  fault("%s%s uses a queue or a TBuf that has no memory. Call InitBuffer for it first", call, place(site_here()).text);
}

Queue::State& Queue::state(const char* call) const {
  if (!state_ || state_->slots.empty()) fault_without_buffer(call);
  return *state_;
}

void Queue::add_buffers(Pool& pool, unsigned count, uint32_t bytes) {
  state_ = queues->all.emplace_back(new State{take_name("a queue"), &pool, ends_of(from_, to_), {}}).get();
  for (unsigned i = 0; i < count; ++i) {
    count_buffer(pool);
    add_buffer_at(pool.take(space_at(home_of(from_, to_)), bytes), bytes);
  }
}

void Queue::add_buffer_at(uint32_t offset, uint32_t bytes) {
  char* data = make_buffer(space_at(home_of(from_, to_)), offset, bytes, state_->name);
  buffer_of(data).is_of_a_queue = buffer_of(data).name;
  state_->slots.push_back({{data, uint32_t(whole_blocks(bytes))}, queues->signals++});
}

Stretch Queue::allocate() {
  State& queue = state("AllocTensor");
  const Site site = site_here();
  for (size_t tried = 0; tried < queue.slots.size(); ++tried) {
    Slot& slot = queue.slots[queue.next++ % queue.slots.size()];
    if (slot.stage != Stage::free) continue;
    queue.take_back(slot);
    slot.stage = Stage::held;
    slot.site = site;
    set_freed(slot, nullptr);
    return slot.memory;
  }
  const Slot& oldest = queue.slots[queue.next % queue.slots.size()];
  fault(
      "it would hang: AllocTensor%s finds no free buffer among the queue's %zu. One is %s since the call%s. "
      "Call FreeTensor on every path, or give InitBuffer more buffers",
      place(site).text, queue.slots.size(), oldest.stage == Stage::queued ? "queued" : "in use",
      place(oldest.site).text);
}

void Queue::enqueue(const void* data, TPosition from, TPosition to) {
  State& queue = state("EnQue");
  Slot& slot = queue.slot_of("EnQue", data);
  const Site site = site_here();
  if (slot.stage != Stage::held)
    fault("EnQue%s gets a tensor that was already %s%s. Get a new one from AllocTensor", place(site).text,
          slot.stage == Stage::free ? "freed" : "queued", place(slot.site).text);
  if (depth_ > 0 && queue.queued == depth_)
    fault("EnQue%s finds the queue full, so a tensor is lost. Call DeQue first, or raise the queue's depth above %d",
          place(site).text, depth_);
  slot.stage = Stage::queued;
  slot.site = site;
  slot.turn = queue.turns++;
  ++queue.queued;
  tell(&Observer::released, ends_of(from, to).producer, Signal{slot.signal});
}

Stretch Queue::dequeue(TPosition from, TPosition to, const void* in_place) {
  State& queue = state("DeQue");
  Slot* first = nullptr;
  for (Slot& slot : queue.slots)
    if (slot.stage == Stage::queued && (!first || slot.turn < first->turn)) first = &slot;
  if (in_place) first = &queue.slot_of("DeQue", in_place);
  if (!first || first->stage != Stage::queued)
    fault("it would hang: DeQue%s finds nothing in the queue. Call EnQue first, once for each DeQue",
          place(site_here()).text);
  first->stage = Stage::held;
  first->site = site_here();
  --queue.queued;
  tell(&Observer::acquired, ends_of(from, to).consumer, Signal{first->signal});
  return first->memory;
}

void Queue::free(const void* data) {
  State& queue = state("FreeTensor");
  Slot& slot = queue.slot_of("FreeTensor", data);
  const Site site = site_here();
  if (slot.stage == Stage::free)
    fault("FreeTensor%s frees a buffer that was already freed%s. Free it once", place(site).text,
          place(slot.site).text);
  if (slot.stage == Stage::queued)
    fault("FreeTensor%s frees a buffer that is still in the queue, since EnQue%s. Call DeQue first", place(site).text,
          place(slot.site).text);
  slot.stage = Stage::free;
  slot.site = site;
  slot.was_freed = true;
  set_freed(slot, site);
  tell(&Observer::released, queue.ends.consumer, Signal{slot.signal});
}

void Queue::wait_for_freed() {
  State& queue = state("FreeAllEvent");
  for (Slot& slot : queue.slots) queue.take_back(slot);
}

int Queue::queued() const { return state("a question about a queue").queued; }

bool Queue::has_free_buffer() const {
  for (const Slot& slot : state("HasIdleBuffer").slots)
    if (slot.stage == Stage::free) return true;
  return false;
}

void close_queues(const Pool& pool) {
  for (const auto& queue : queues->all) {
    if (queue->pool != &pool) continue;
    refuse_queued(*queue);
    for (Slot& slot : queue->slots) queue->take_back(slot);
    queue->pool = nullptr;
  }
}

void end_queues() {
  for (const auto& queue : queues->all) refuse_queued(*queue);
}

}  // namespace npubench_cpu::ascend
