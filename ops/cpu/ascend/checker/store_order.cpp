#include "store_order.h"

#include "../include/calls/register_memory.h"

namespace npubench_cpu::ascend {
namespace {

// The bits of Traffic, by their position.
enum Kind { vector_store, vector_load, scalar_store, scalar_load, kKinds };
constexpr const char* kMemTypes[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};

// For each kind, the earlier ones that it must not overtake. Scalar accesses keep their order among themselves.
constexpr unsigned kConflicts[] = {kVectorStores | kVectorLoads | kScalarStores | kScalarLoads,
                                   kVectorStores | kScalarStores, kVectorStores | kVectorLoads, kVectorStores};

// A load or a store of a vector function.
struct Transfer {
  uint64_t number;
  Kind kind;
  const char* call;
  Site site;
  const Value* registers[2];
};

// The last transfer of one kind that touched a block of UB.
struct Trace {
  uint64_t number;
  uint32_t bytes;  // a bit for each
};

constexpr unsigned kBlocks = 256 * 1024 / kBlockBytes;
// The hardware's queue is far shorter, so a transfer that is older than this has ended.
constexpr unsigned kRemembered = 1024;

uint64_t transfer_count;
Transfer transfers[kRemembered];
Trace traces[kKinds][kBlocks];
uint64_t latest[kKinds];
// For an earlier and a later kind: the last transfer before a barrier between them, or before the function's start.
uint64_t ordered[kKinds][kKinds];

// Value::loads has a bit for each of the last 64 transfers.
uint64_t bit_of(uint64_t number) { return 1ull << number % 64; }

void judge(uint64_t earlier_number, const Transfer& later) {
  static bool is_noted = false;
  const Transfer& earlier = transfers[earlier_number % kRemembered];
  if (is_noted || earlier.number != earlier_number || earlier.number == later.number) return;
  for (const Value* used : earlier.registers)
    if (used && (used == later.registers[0] || used == later.registers[1])) return;
  is_noted = true;
  const auto verb = [](Kind kind) { return kind == vector_store || kind == scalar_store ? "writes" : "reads"; };
  note(
      "%s%s %s bytes of UB that %s%s %s, in the same vector function. The hardware may run the two in either order. "
      "Put LocalMemBar<MemType::%s, MemType::%s>() between them",
      later.call, place(later.site).text, verb(later.kind), earlier.call, place(earlier.site).text, verb(earlier.kind),
      kMemTypes[earlier.kind], kMemTypes[later.kind]);
}

const Transfer& remember_transfer(const Operation& operation, Kind kind) {
  Transfer& transfer = transfers[++transfer_count % kRemembered];
  transfer = {transfer_count, kind, operation.name, operation.site, {}};
  // A store's last operand is its mask, unless it is the only one.
  const int count =
      kind == vector_load ? operation.result_count : operation.operand_count - (operation.operand_count > 1);
  for (int i = 0; i < count && i < 2; ++i)
    transfer.registers[i] = kind == vector_load ? operation.results[i] : operation.operands[i];
  latest[kind] = transfer.number;
  return transfer;
}

// `loads` are those that the operation's data came from.
void follow(const Operation& operation, Kind kind, uint64_t loads) {
  unsigned unordered = 0;
  for (int earlier = 0; earlier < kKinds; ++earlier) unordered |= (latest[earlier] > ordered[earlier][kind]) << earlier;
  unordered &= kConflicts[kind];
  const Transfer& transfer = remember_transfer(operation, kind);
  for (const Access& access : operation) {
    if (!is_local(access.start)) continue;
    uint32_t at = offset_of(access.start), end = at + access.bytes;
    // What a load takes from beyond its buffer is judged as undefined data.
    if (const Buffer& buffer = buffer_of(access.start); end > buffer.offset + buffer.bytes)
      end = buffer.offset + buffer.bytes;
    while (at < end && at / kBlockBytes < kBlocks) {
      const uint32_t block = at / kBlockBytes, next = (block + 1) * kBlockBytes;
      const uint32_t bytes = ~0u << at % kBlockBytes & ~0u >> (end < next ? next - end : 0);
      for (unsigned left = unordered; left; left &= left - 1) {
        const int earlier = __builtin_ctz(left);
        const Trace& trace = traces[earlier][block];
        if (trace.number <= ordered[earlier][kind] || !(trace.bytes & bytes)) continue;
        // A store follows the load that its data came from, and so all that this load followed.
        const uint64_t load = traces[vector_load][block].number;
        if (kind != vector_store || load < trace.number || !(loads & bit_of(load))) judge(trace.number, transfer);
      }
      Trace& own = traces[kind][block];
      own = {transfer.number, own.number == transfer.number ? own.bytes | bytes : bytes};
      at = next;
    }
  }
}

class StoreOrder : public Observer {
  void function_started(Function) override { order_traffic(~0u, ~0u); }

  void operation(const Operation& operation) override {
    if (operation.pipe != Pipe::V || operation.form != Form::pointer) return;
    uint64_t loads = 0;
    for (int i = 0; i < operation.operand_count; ++i) loads |= operation.operands[i]->loads;
    switch (operation.work.instruction) {
      case Instruction::load:
      case Instruction::gather:
        follow(operation, vector_load, loads);
        loads |= bit_of(transfer_count);
        break;
      case Instruction::store:
      case Instruction::scatter: follow(operation, vector_store, loads); break;
      case Instruction::none:
        if (operation.begin() != operation.end() && present_function() == Function::simd)
          follow(operation, operation.begin()->use == Use::read ? scalar_load : scalar_store, 0);
        break;
      default: break;
    }
    for (int i = 0; i < operation.result_count; ++i) operation.results[i]->loads = loads;
  }
} observer;

}  // namespace

Observer& store_order() { return observer; }

void order_traffic(unsigned earlier, unsigned later) {
  for (int from = 0; from < kKinds; ++from)
    for (int to = 0; to < kKinds; ++to)
      if (earlier >> from & later >> to & 1) ordered[from][to] = transfer_count;
}

}  // namespace npubench_cpu::ascend
