#include "../include/calls/sorting.h"

#include <stdlib.h>
#include <string.h>

#include <vector>

#include "repeats.h"

namespace npubench_cpu::ascend {
namespace {

constexpr int64_t kRecordBytes = 8, kRecordsOfARepeat = 32;

struct Merged {
  uint32_t from_list[4] = {};
};
PerCore<Merged> merged;

// An integer with the order of the value. A NaN lies beyond the infinity of its sign.
uint64_t key_of(Type type, const char* value) {
  uint64_t bits = 0;
  memcpy(&bits, value, bytes_of(type));
  const uint64_t sign = 1ull << (bits_of(type) - 1);
  if (has(kHalfAndFloat | kBFloat, type)) return bits & sign ? sign - (bits ^ sign) : sign + bits;
  return has(set_of(Type::int8, Type::int16, Type::int32, Type::int64), type) ? bits ^ sign : bits;
}

struct Ranked {
  uint64_t key;
  int64_t position;
};

// The positions of the values in their sorted order, for each group by itself. Equal values keep their order.
std::vector<Ranked> rank(const Operand& values, int64_t count, int64_t group, bool is_descending) {
  std::vector<Ranked> ranked(count);
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t key = key_of(values.type, values.data + i * bytes_of(values.type));
    ranked[i] = {is_descending ? ~key : key, i};
  }
  for (int64_t first = 0; first < count; first += group)
    qsort(&ranked[first], group, sizeof(Ranked), [](const void* one, const void* other) {
      const Ranked &a = *static_cast<const Ranked*>(one), &b = *static_cast<const Ranked*>(other);
      return a.key < b.key || (a.key == b.key && a.position < b.position) ? -1 : 1;
    });
  return ranked;
}

// Merges at most `room` records. It gives the number that it took from each list.
Merged merge_once(Type type, const Merge& merge, int lists, int64_t skipped, char* to, int64_t room) {
  Merged taken;
  const auto head = [&](int list) { return merge.lists[list] + (skipped + taken.from_list[list]) * kRecordBytes; };
  for (int64_t done = 0; done < room; ++done) {
    int best = -1;
    for (int list = 0; list < lists; ++list)
      if (taken.from_list[list] < merge.lengths[list] &&
          (best < 0 || key_of(type, head(list)) > key_of(type, head(best))))
        best = list;
    if (to) memcpy(to + done * kRecordBytes, head(best), kRecordBytes);
    if (++taken.from_list[best] == merge.lengths[best] && merge.stops_at_an_end) break;
  }
  return taken;
}

}  // namespace

void sort_into_records(const char* call, const Operand& dst, const Operand& scores, const Operand& indices,
                       int64_t repeats, const Operand& scratch) {
  require_type(call, dst.type, kHalfAndFloat);
  require_range(call, "repeatTime", repeats, 0, 255);
  if (is_idle(call, repeats)) return;
  const int64_t count = repeats * kRecordsOfARepeat, element = bytes_of(dst.type);
  const bool is_whole = scratch.kind != Operand::Kind::absent;
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {is_whole ? Instruction::composite : Instruction::sort, dst.type, uint32_t(repeats), 2};
  operation.needs("dst", dst.data, Space::ub).needs("scores", scores.data, Space::ub);
  operation.needs("indices", indices.data, Space::ub)
      .reads(scores.data, count * element)
      .reads(indices.data, 4 * count);
  operation.writes(dst.data, count * kRecordBytes).issue();

  std::vector<uint64_t> records;
  for (const Ranked& one : rank(scores, count, is_whole ? count : kRecordsOfARepeat, true)) {
    uint64_t record = uint64_t(reinterpret_cast<const uint32_t*>(indices.data)[one.position]) << 32;
    memcpy(&record, scores.data + one.position * element, element);
    records.push_back(record);
  }
  memcpy(dst.data, records.data(), count * kRecordBytes);
  if (is_whole && repeats > 1) spoil_scratch(call, scratch.data, count * kRecordBytes);
}

void split_records(const Operand& scores, const Operand& indices, const Operand& records, int64_t repeats) {
  const char* call = "Extract";
  require_type(call, scores.type, kHalfAndFloat);
  require_range(call, "repeatTime", repeats, 0, 255);
  if (is_idle(call, repeats)) return;
  const int64_t count = repeats * kRecordsOfARepeat, element = bytes_of(scores.type);
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::interleave, scores.type, uint32_t(repeats), 1};
  operation.needs("dstValue", scores.data, Space::ub).needs("dstIndex", indices.data, Space::ub);
  operation.needs("sorted", records.data, Space::ub).reads(records.data, count * kRecordBytes);
  operation.writes(scores.data, count * element).writes(indices.data, 4 * count).issue();
  for (int64_t i = 0; i < count; ++i) {
    char record[kRecordBytes];
    memcpy(record, records.data + i * kRecordBytes, kRecordBytes);
    memcpy(scores.data + i * element, record, element);
    memcpy(indices.data + 4 * i, record + 4, 4);
  }
}

void merge_records(const Operand& dst, const Merge& merge) {
  const char* call = "MrgSort";
  require_type(call, dst.type, kHalfAndFloat);
  if (merge.valid_bits != 3 && merge.valid_bits != 7 && merge.valid_bits != 15)
    fault("MrgSort%s has a validBit of %u. It takes 3, 7 or 15, for two, three or four lists", place(site_here()).text,
          merge.valid_bits);
  require_range(call, "repeatTimes", merge.repeats, 0, 255);
  if (is_idle(call, merge.repeats)) return;
  const int lists = __builtin_popcount(merge.valid_bits);
  int64_t total = 0;
  bool can_repeat = lists == 4 && !merge.stops_at_an_end;
  for (int list = 0; list < lists; ++list) {
    require_range(call, "the length of a list", merge.lengths[list], 0, 4095);
    total += merge.lengths[list];
    can_repeat = can_repeat && merge.lengths[list] == merge.lengths[0];
  }
  const int64_t repeats = can_repeat ? merge.repeats : 1;

  Operation operation(call, Pipe::V, Form::tensor);
  operation.needs("dst", dst.data, Space::ub);
  for (int list = 0; list < lists; ++list) {
    const int64_t bytes = merge.lengths[list] * kRecordBytes;
    if (bytes == 0) continue;
    operation.needs("list", merge.lists[list], Space::ub, kRecordBytes);
    require_in_ub(call, "a list", merge.lists[list], bytes);
    operation.reads(merge.lists[list], bytes, repeats, total * kRecordBytes);
  }
  int64_t records = total;
  if (merge.stops_at_an_end) {
    records = 0;
    for (const uint32_t taken : merge_once(dst.type, merge, lists, 0, nullptr, total).from_list) records += taken;
  }
  for (int list = 0; list < lists; ++list)
    require_apart(call, dst.data, repeats * records * kRecordBytes, merge.lists[list],
                  merge.lengths[list] * kRecordBytes);
  operation.work = {Instruction::sort, dst.type, registers_for(repeats * records * kRecordBytes), 1};
  operation.writes(dst.data, repeats * records * kRecordBytes).issue();
  for (int64_t skipped = 0; skipped < repeats * total; skipped += total)
    *merged = merge_once(dst.type, merge, lists, skipped, dst.data + skipped * kRecordBytes, records);
}

uint32_t merged_from(int list) { return merged->from_list[list]; }

void sort_values(const Operand& dst, const Operand& sorted_indices, const Operand& src, const Operand& indices,
                 int64_t count, bool is_descending) {
  const char* call = "Sort";
  require_type(call, dst.type, kIntegers | kHalfAndFloat | kBFloat, 0);
  if (is_idle(call, count)) return;
  const bool gives_indices = sorted_indices.kind != Operand::Kind::absent;
  const bool has_indices = indices.kind != Operand::Kind::absent;
  const int64_t element = bytes_of(dst.type), index_bytes = bytes_of(sorted_indices.type);
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::composite, dst.type, registers_for(count * element), 1};
  operation.needs("dst", dst.data, Space::ub).needs("src", src.data, Space::ub).reads(src.data, count * element);
  require_apart(call, dst.data, count * element, src.data, count * element);
  if (has_indices) {
    operation.needs("srcIndexTensor", indices.data, Space::ub).reads(indices.data, count * index_bytes);
    require_apart(call, sorted_indices.data, count * index_bytes, indices.data, count * index_bytes);
  }
  if (gives_indices)
    operation.needs("dstIndexTensor", sorted_indices.data, Space::ub).writes(sorted_indices.data, count * index_bytes);
  operation.writes(dst.data, count * element).issue();

  int64_t at = 0;
  for (const Ranked& one : rank(src, count, count, is_descending)) {
    const void* index =
        has_indices ? static_cast<const void*>(indices.data + one.position * index_bytes) : &one.position;
    memcpy(dst.data + at * element, src.data + one.position * element, element);
    if (gives_indices) memcpy(sorted_indices.data + at * index_bytes, index, index_bytes);
    ++at;
  }
}

}  // namespace npubench_cpu::ascend
