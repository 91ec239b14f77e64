#include "store_order.h"

#include "../include/calls/register_memory.h"

namespace npubench_cpu::ascend {
namespace {

// A load or a store of a vector function.
struct Transfer {
  uint64_t number;
  const char* call;
  Site site;
  const Value* registers[2];
};

// The last transfer of one kind that touched a block of UB.
struct Trace {
  uint64_t number;
  uint32_t bytes;  // a bit for each
};

// Two kinds of transfers, and the last one that a barrier or the function's start has put before all later ones.
struct Hazard {
  Traffic earlier, later;
  const char* barrier;
  uint64_t ordered = 0;
  bool is_noted = false;
};

constexpr unsigned kBlocks = 256 * 1024 / kBlockBytes;
// The hardware's queue is far shorter, so a transfer that is older than this has ended.
constexpr unsigned kRemembered = 1024;

// Value::loads has a bit for each of the last 64 transfers.
uint64_t bit_of(uint64_t number) { return 1ull << number % 64; }

class StoreOrder : public Observer {
 public:
  void function_started(Function) override { order(~0u, ~0u); }

  void operation(const Operation& operation) override {
    if (operation.operand_count == 0 && operation.result_count == 0) return;
    uint64_t loads = 0;
    for (int i = 0; i < operation.operand_count; ++i) loads |= operation.operands[i]->loads;
    const Instruction instruction = operation.work.instruction;
    if (instruction == Instruction::load || instruction == Instruction::gather) {
      follow(operation, false, loads);
      loads |= bit_of(count_);
    } else if (instruction == Instruction::store || instruction == Instruction::scatter) {
      follow(operation, true, loads);
    }
    for (int i = 0; i < operation.result_count; ++i) operation.results[i]->loads = loads;
  }

  void order(unsigned earlier, unsigned later) {
    for (Hazard* hazard : {&load_after_store_, &store_after_load_, &store_after_store_})
      if (hazard->earlier & earlier && hazard->later & later) hazard->ordered = count_;
  }

 private:
  void follow(const Operation& operation, bool is_store, uint64_t loads) {
    Transfer& transfer = transfers_[++count_ % kRemembered];
    const Value* const* registers = is_store ? operation.operands : operation.results;
    const int register_count = is_store ? operation.operand_count : operation.result_count;
    // A store's second operand is a mask, unless it interleaves.
    const bool has_second = register_count > (is_store ? 2 : 1);
    transfer = {count_,
                operation.name,
                operation.site,
                {register_count ? registers[0] : nullptr, has_second ? registers[1] : nullptr}};
    for (const Access& access : operation) {
      uint32_t at = offset_of(access.start), end = at + access.bytes;
      // What a load takes from beyond its buffer is judged as undefined data.
      if (const Buffer& buffer = buffer_of(access.start); buffer.name && end > buffer.offset + buffer.bytes)
        end = buffer.offset + buffer.bytes;
      while (at < end && at / kBlockBytes < kBlocks) {
        const uint32_t block = at / kBlockBytes, next = (block + 1) * kBlockBytes;
        const uint32_t bytes = ~0u << at % kBlockBytes & ~0u >> (end < next ? next - end : 0);
        if (is_store) {
          check(store_after_store_, stores_[block], bytes, transfer);
          if (!(loads & bit_of(loads_[block].number))) check(store_after_load_, loads_[block], bytes, transfer);
        } else {
          check(load_after_store_, stores_[block], bytes, transfer);
        }
        Trace& trace = (is_store ? stores_ : loads_)[block];
        trace = {count_, trace.number == count_ ? trace.bytes | bytes : bytes};
        at = next;
      }
    }
  }

  void check(Hazard& hazard, const Trace& trace, uint32_t bytes, const Transfer& later) {
    if (trace.number > hazard.ordered && trace.bytes & bytes && !hazard.is_noted) judge(hazard, trace.number, later);
  }

  __attribute__((noinline)) void judge(Hazard& hazard, uint64_t number, const Transfer& later) {
    const Transfer& earlier = transfers_[number % kRemembered];
    if (earlier.number != number || number == later.number) return;
    for (const Value* used : earlier.registers)
      if (used && (used == later.registers[0] || used == later.registers[1])) return;
    hazard.is_noted = true;
    const auto verb = [](Traffic traffic) { return traffic == kVectorStores ? "writes" : "reads"; };
    note(
        "%s%s %s bytes of UB that %s%s %s, in the same vector function. The hardware may run the two in either order. "
        "Put LocalMemBar<%s>() between them",
        later.call, place(later.site).text, verb(hazard.later), earlier.call, place(earlier.site).text,
        verb(hazard.earlier), hazard.barrier);
  }

  uint64_t count_ = 0;
  Hazard load_after_store_{kVectorStores, kVectorLoads, "MemType::VEC_STORE, MemType::VEC_LOAD"};
  Hazard store_after_load_{kVectorLoads, kVectorStores, "MemType::VEC_LOAD, MemType::VEC_STORE"};
  Hazard store_after_store_{kVectorStores, kVectorStores, "MemType::VEC_STORE, MemType::VEC_STORE"};
  static inline Transfer transfers_[kRemembered];
  static inline Trace stores_[kBlocks], loads_[kBlocks];
} observer;

}  // namespace

Observer& store_order() { return observer; }
void order_traffic(unsigned earlier, unsigned later) { observer.order(earlier, later); }

}  // namespace npubench_cpu::ascend
