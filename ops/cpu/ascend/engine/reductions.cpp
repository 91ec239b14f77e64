#include "../include/calls/reductions.h"

#include <string.h>

#include <vector>

#include "../include/calls/ordering.h"
#include "repeats.h"

namespace npubench_cpu::ascend {
namespace {

PerCore<Reduced> reduced;

struct Result {
  uint64_t value = 0, index = 0;
};

// The lanes from `first` of one repeat. Where none is on, the result is the instruction's neutral value.
Result reduce_lanes(Instruction instruction, Type type, const Repeats& repeats, int64_t repeat, const Register& values,
                    int first, int count) {
  bool is_on[kMostLanes];
  bool are_all_on = true;
  for (int lane = 0; lane < count; ++lane) are_all_on &= is_on[lane] = repeats.is_on(repeat, first + lane);
  Result result;
  const char* from = values.bytes + bytes_of(type, first);
  result.index = reduce(instruction, type, count, &result.value, from, are_all_on ? nullptr : is_on);
  return result;
}

bool has_lane_on(const Repeats& repeats, int64_t repeat, int first, int count) {
  for (int lane = first; lane < first + count; ++lane)
    if (repeats.is_on(repeat, lane)) return true;
  return false;
}

// The results of single repeats, which a second stage reduces.
class Partials {
 public:
  Partials(Instruction instruction, Type type, int lanes) : instruction_(instruction), type_(type), lanes_(lanes) {}

  void add(const Result& result) {
    const char* bytes = reinterpret_cast<const char*>(&result.value);
    values_.insert(values_.end(), bytes, bytes + bytes_of(type_));
    indices_.push_back(result.index);
  }

  Result as_tree() const {
    Result result;
    const size_t repeat = reduce(instruction_, type_, indices_.size(), &result.value, values_.data(), nullptr);
    if (instruction_ != Instruction::reduce_sum) result.index = repeat * lanes_ + indices_[repeat];
    return result;
  }

  Result summed_in_turn() const {
    Result result;
    for (size_t at = 0; at < values_.size(); at += bytes_of(type_))
      compute(Instruction::add, type_, 1, &result.value, {&result.value}, {&values_[at]});
    return result;
  }

 private:
  Instruction instruction_;
  Type type_;
  int lanes_;
  std::vector<char> values_;
  std::vector<uint64_t> indices_;
};

void remember(Instruction instruction, const Result& result) {
  if (instruction == Instruction::reduce_sum) reduced->sum = result.value;
  else *reduced = {reduced->sum, result.value, result.index};
}

// How the results of one part lie in dst.
struct Slot {
  int bytes, value_at, index_at, index_bytes;  // -1 for what is absent

  Slot(Order order, int element) : bytes(2 * element), value_at(0), index_at(element), index_bytes(element) {
    if (order == Order::index_then_value) value_at = element, index_at = 0;
    if (order == Order::only_value) bytes = element, index_at = -1;
    if (order == Order::only_index) bytes = index_bytes = 4, value_at = -1, index_at = 0;
  }

  void store(char* to, const Result& result, int element) const {
    if (value_at >= 0) memcpy(to + value_at, &result.value, element);
    if (index_at >= 0) memcpy(to + index_at, &result.index, index_bytes);
  }
};

// A sum of 16-bit integers has 32 bits.
uint32_t wide_sum(Type type, const Register& values, int count) {
  uint32_t sum = 0;
  const uint16_t* lanes = reinterpret_cast<const uint16_t*>(values.bytes);
  for (int lane = 0; lane < count; ++lane) sum += type == Type::int16 ? int16_t(lanes[lane]) : lanes[lane];
  return sum;
}

// ReduceSum on a 950 adds a few repeats lane by lane, and then their lanes.
Result sum_across_repeats(const Repeats& repeats, const Layout& from, Type type) {
  Register sums{}, values;
  for (int64_t repeat = 0; repeat < repeats.size(); ++repeat) {
    repeats.load(values, from, repeat);
    compute(Instruction::add, type, repeats.lanes(), sums.bytes, {sums.bytes}, {values.bytes});
  }
  Result result;
  reduce(Instruction::reduce_sum, type, repeats.lanes(), &result.value, sums.bytes, nullptr);
  return result;
}

}  // namespace

void reduce_parts(const char* call, Instruction instruction, Part part, const Extent& extent, const Operand& dst,
                  const Operand& src, Bounded stride, Order order) {
  require_type(call, src.type, part == Part::repeat ? kHalfAndFloat | kInt16s | kInt32s : kHalfAndFloat, kHalfAndFloat);
  const bool is_sum = instruction == Instruction::reduce_sum, widens = is_sum && has(kInt16s, src.type);
  if (dst.type != src.type || widens)
    require_type(format("%s, for its dst,", call).text, dst.type, widens ? kInt32s : set_of(src.type));
  const Repeats repeats(call, extent, bits_of(src.type));
  if (repeats.size() == 0) return;

  const int element = bytes_of(dst.type);
  const int lanes = part == Part::pair ? 2 : part == Part::block ? repeats.lanes() / 8 : repeats.lanes();
  const Slot slot(is_sum ? Order::only_value : order, element);
  const int64_t repeat_bytes = repeats.lanes() / lanes * slot.bytes;
  const int64_t pitch = repeats.size() > 1 ? stride.checked(call, "dstRepStride") * repeat_bytes : 0;
  // A 910B leaves the result of a part with no lane as it was.
  const auto for_each_part = [&](int64_t repeat, auto visit) {
    for (int first = 0; first < repeats.lanes(); first += lanes)
      if (!is_910b() || has_lane_on(repeats, repeat, first, lanes))
        visit(dst.data + repeat * pitch + first / lanes * slot.bytes, first);
  };

  Operation operation(call, Pipe::V, Form::tensor);
  const Instruction kinds[] = {Instruction::reduce_pairs, Instruction::reduce_blocks, instruction};
  operation.work = {kinds[int(part)], src.type, uint32_t(repeats.size())};
  operation.needs("dst", dst.data, Space::ub, least(repeat_bytes, kBlockBytes));
  if (!repeats.is_doubtful()) read_source(operation, repeats, src, 1);
  for (int64_t repeat = 0; repeat < repeats.size(); ++repeat)
    for_each_part(repeat, [&](char* to, int) {
      operation.touches(repeats.is_doubtful() ? Use::spoil : Use::write, to, slot.bytes);
    });
  operation.issue();
  if (repeats.is_doubtful()) return;

  const Layout from = repeats.layout(src, 1);
  Partials partials(instruction, src.type, repeats.lanes());
  Register values;
  for (int64_t repeat = 0; repeat < repeats.size(); ++repeat) {
    repeats.load(values, from, repeat);
    for_each_part(repeat, [&](char* to, int first) {
      const Result result = widens ? Result{wide_sum(src.type, values, lanes)}
                                   : reduce_lanes(instruction, src.type, repeats, repeat, values, first, lanes);
      slot.store(to, result, element);
      if (part == Part::repeat && !is_sum) partials.add(result);
    });
  }
  if (part == Part::repeat && !is_sum) remember(instruction, partials.as_tree());
}

void reduce_whole(const char* call, Instruction instruction, const Extent& extent, const Operand& dst,
                  const Operand& src, const Operand& scratch, bool wants_index) {
  const bool is_sum = instruction == Instruction::reduce_sum;
  require_type(call, src.type, kHalfAndFloat | kInt32s | kInt64s | (is_sum ? 0 : kInt16s), kHalfAndFloat);
  const Repeats repeats(call, extent, bits_of(src.type));
  if (repeats.size() == 0 || repeats.is_doubtful()) return;

  const int element = bytes_of(src.type);
  const Slot slot(wants_index ? Order::value_then_index : Order::only_value, element);
  const bool adds_repeats = is_sum && !is_910b() && repeats.is_counted() && (repeats.size() <= 4 || element == 8);
  const bool adds_in_turn = is_sum && is_910b() && extent.has_count;
  const bool uses_scratch = repeats.size() > 1 && (is_sum ? !adds_repeats && !adds_in_turn : is_910b());

  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {instruction, src.type, uint32_t(repeats.size())};
  read_source(operation.needs("dst", dst.data, Space::ub, slot.bytes), repeats, src, 1);
  if (!uses_scratch) operation.writes(dst.data, slot.bytes);
  operation.issue();

  const Layout from = repeats.layout(src, 1);
  Result result;
  if (adds_repeats) {
    result = sum_across_repeats(repeats, from, src.type);
  } else {
    Partials partials(instruction, src.type, repeats.lanes());
    Register values;
    for (int64_t repeat = 0; repeat < repeats.size(); ++repeat) {
      repeats.load(values, from, repeat);
      partials.add(reduce_lanes(instruction, src.type, repeats, repeat, values, 0, repeats.lanes()));
    }
    result = adds_in_turn ? partials.summed_in_turn() : partials.as_tree();
  }

  // The scratch tensor may be the source, and dst may lie in it. So the second stage is an operation of its own.
  if (uses_scratch) {
    const int64_t bytes = repeats.size() * element * (is_sum ? 1 : 2);
    const int64_t result_at = offset_of(dst.data) - offset_of(scratch.data), result_end = result_at + slot.bytes;
    if (is_910b()) pipe_barrier(Pipe::V);
    Operation stage(call, Pipe::V, Form::tensor);
    stage.work = {instruction, src.type, registers_for(bytes), 1};
    stage.needs("sharedTmpBuffer", scratch.data, Space::ub);
    const bool holds_result = result_at >= 0 && result_at < bytes;
    stage.touches(Use::spoil, scratch.data, holds_result ? result_at : bytes);
    if (holds_result && result_end < bytes) stage.touches(Use::spoil, scratch.data + result_end, bytes - result_end);
    stage.writes(dst.data, slot.bytes).issue();
  }
  slot.store(dst.data, result, element);
  remember(instruction, result);
}

Reduced last_reduction(const char* call) {
  running_core(call);
  return *reduced;
}

}  // namespace npubench_cpu::ascend
