// Sorting. Most calls work on records of 8 bytes: a score in the low half, and its index in the high half.
#pragma once

#include "vectors.h"

namespace npubench_cpu::ascend {

// Makes records, and sorts each 32 of them, or with `scratch` all of them, from the highest score down.
void sort_into_records(const char* call, const Operand& dst, const Operand& scores, const Operand& indices,
                       int64_t repeats, const Operand& scratch = {});
void split_records(const Operand& scores, const Operand& indices, const Operand& records, int64_t repeats);

struct Merge {
  const char* lists[4];
  int64_t lengths[4];
  bool stops_at_an_end;  // of the first list that runs out
  unsigned valid_bits;
  int64_t repeats;
};
void merge_records(const Operand& dst, const Merge& merge);
// How many records the last merge took from this list.
uint32_t merged_from(int list);

// A stable sort of plain values. With no `indices`, the sorted indices count from 0.
void sort_values(const Operand& dst, const Operand& sorted_indices, const Operand& src, const Operand& indices,
                 int64_t count, bool is_descending);

}  // namespace npubench_cpu::ascend
