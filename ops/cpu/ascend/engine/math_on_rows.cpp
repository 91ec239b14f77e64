// The calls of high-level math that take a shape: reductions, running sums, broadcasts and generated numbers.
#include <math.h>
#include <string.h>

#include "composite.h"

namespace npubench_cpu::ascend {
namespace {

// No operand is larger than UB, which `issue` has checked by the time these are used.
constexpr size_t kMostValues = 256 << 10;
float floats[kMostValues];
alignas(8) char gathered[kMostValues];

char* row_of(const Rows& rows, size_t row) { return (char*)rows.data + bytes_of(rows.type, row * rows.pitch); }

Bytes span_of(const Rows& rows) {
  return {rows.data, rows.rows ? bytes_of(rows.type, size_t(rows.rows - 1) * rows.pitch + rows.columns) : 0};
}

void add_rows(Operation& operation, const Rows& from, Instruction instruction = Instruction::composite) {
  operation.work = work_of(instruction, from.type, size_t(from.rows) * from.columns, 1);
  operation.needs("src", from.data, Space::ub);
  operation.reads(from.data, bytes_of(from.type, from.columns), from.rows, bytes_of(from.type, from.pitch));
}

void require_whole_blocks(const char* call, const char* field, size_t bytes) {
  if (bytes % kBlockBytes)
    fault("%s%s has rows of %zu bytes: %s must make a multiple of 32", call, place(site_here()).text, bytes, field);
}

void reduce_line(Reduction reduction, Type type, size_t count, void* to, const void* from) {
  if (reduction == Reduction::max || reduction == Reduction::any) {
    reduce(Instruction::reduce_max, type, count, to, from, nullptr);
  } else if (reduction == Reduction::min || reduction == Reduction::all) {
    reduce(Instruction::reduce_min, type, count, to, from, nullptr);
  } else if (!has(kAllFloats, type)) {
    reduce(Instruction::reduce_sum, type, count, to, from, nullptr);
  } else {
    widen(type, count, floats, from);
    float result = 1;
    if (reduction != Reduction::product)
      reduce(Instruction::reduce_sum, Type::float32, count, &result, floats, nullptr);
    for (size_t i = 0; reduction == Reduction::product && i < count; ++i) result *= floats[i];
    if (reduction == Reduction::mean) result /= count;
    narrow(type, 1, to, &result);
  }
}

void expand(char*& to, const char* from, size_t element_bytes, int rank, const uint32_t* to_shape,
            const uint32_t* from_shape) {
  size_t from_bytes = element_bytes;  // of one step along the first axis
  bool is_same_below = true;
  for (int axis = 1; axis < rank; ++axis) {
    from_bytes *= from_shape[axis];
    is_same_below &= from_shape[axis] == to_shape[axis];
  }
  for (size_t i = 0; i < *to_shape; ++i) {
    const char* part = from + (*from_shape == 1 ? 0 : i * from_bytes);
    if (is_same_below) to = (char*)memmove(to, part, from_bytes) + from_bytes;
    else expand(to, part, element_bytes, rank - 1, to_shape + 1, from_shape + 1);
  }
}

// Philox 4x32, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
void philox(uint32_t* words, const uint32_t* key, int rounds) {
  for (uint32_t round = 0; round < uint32_t(rounds); ++round) {
    const uint64_t low = 0xd2511f53ull * words[0], high = 0xcd9e8d57ull * words[2];
    words[0] = high >> 32 ^ words[1] ^ (key[0] + round * 0x9e3779b9);
    words[1] = high;
    words[2] = low >> 32 ^ words[3] ^ (key[1] + round * 0xbb67ae85);
    words[3] = low;
  }
}

}  // namespace

void reduce_rows(const char* call, Reduction reduction, TypeSet types, bool is_along_rows, void* to, Rows from,
                 Stretch scratch, bool may_spoil_source) {
  require_type(call, from.type, types);
  require_range(call, "the number of rows", from.rows, 1, UINT32_MAX);
  require_range(call, "the length of a row", from.columns, 1, from.pitch);
  if (from.pitch != from.columns) require_whole_blocks(call, "inner", bytes_of(from.type, from.pitch));
  if (reduction <= Reduction::product && has(kAllFloats, from.type)) note_exactness();
  const size_t bytes = bytes_of(from.type), results = is_along_rows ? from.rows : from.columns;
  Operation operation(call, Pipe::V, Form::tensor);
  // Each register of the source is joined to a running result.
  add_rows(operation, from,
           reduction == Reduction::product ? Instruction::mul
           : reduction <= Reduction::mean  ? Instruction::add
                                           : Instruction::max);
  operation.needs("dst", to, Space::ub).writes(to, results * bytes);
  add_scratch(operation, scratch, {to, results * bytes}, {span_of(from)});
  operation.issue();

  for (size_t i = 0; i < results; ++i) {
    char* result = (char*)to + i * bytes;
    if (is_along_rows) {
      reduce_line(reduction, from.type, from.columns, result, row_of(from, i));
      continue;
    }
    for (size_t row = 0; row < from.rows; ++row) memcpy(gathered + row * bytes, row_of(from, row) + i * bytes, bytes);
    reduce_line(reduction, from.type, from.rows, result, gathered);
  }
  if (may_spoil_source && offset_of(to) != offset_of(from.data)) spoil_source(call, span_of(from));
}

void sum_cumulatively(bool is_along_rows, void* to, void* last_row, Rows from, Stretch scratch) {
  require_type("CumSum", from.type, kHalfAndFloat);
  require_range("CumSum", "outter", from.rows, 1, UINT32_MAX);
  const size_t row_bytes = bytes_of(from.type, from.columns), count = size_t(from.rows) * from.columns;
  require_whole_blocks("CumSum", "inner", row_bytes);
  note_exactness();
  Operation operation("CumSum", Pipe::V, Form::tensor);
  add_rows(operation, from);
  operation.needs("dst", to, Space::ub).writes(to, from.rows * row_bytes);
  if (last_row) operation.needs("lastRow", last_row, Space::ub).writes(last_row, row_bytes);
  add_scratch(operation, scratch, {to, from.rows * row_bytes}, {span_of(from)}, true);
  operation.issue();

  widen(from.type, count, floats, from.data);
  for (size_t i = 0; i < count; ++i) {
    if (is_along_rows && i % from.columns) floats[i] += floats[i - 1];
    if (!is_along_rows && i >= from.columns) floats[i] += floats[i - from.columns];
  }
  narrow(from.type, count, to, floats);
  if (last_row) narrow(from.type, from.columns, last_row, floats + count - from.columns);
}

void normalize_by_rms(void* to, Rows from, const void* gamma, float epsilon, float inverse_columns, Stretch scratch) {
  require_type("RmsNorm", from.type, kHalfAndFloat);
  require_range("RmsNorm", "originalHLength", from.columns, 1, from.pitch);
  const size_t row_bytes = bytes_of(from.type, from.pitch);
  require_whole_blocks("RmsNorm", "hLength", row_bytes);
  note_exactness();
  Operation operation("RmsNorm", Pipe::V, Form::tensor);
  add_rows(operation, {from.data, from.type, from.rows, from.pitch, from.pitch});
  operation.needs("gamma", gamma, Space::ub).reads(gamma, row_bytes);
  operation.needs("dst", to, Space::ub).writes(to, from.rows * row_bytes);
  add_scratch(operation, scratch, {to, from.rows * row_bytes}, {span_of(from)}, true);
  operation.issue();

  float *weights = floats, *values = floats + from.pitch;
  widen(from.type, from.pitch, weights, gamma);
  for (size_t row = 0; row < from.rows; ++row) {
    widen(from.type, from.pitch, values, row_of(from, row));
    double squares = 0;
    for (size_t i = 0; i < from.columns; ++i) squares += values[i] * values[i];
    const float rms = sqrtf(float(squares) * inverse_columns + epsilon);
    for (size_t i = 0; i < from.pitch; ++i) values[i] = values[i] / rms * weights[i];
    narrow(from.type, from.pitch, (char*)to + row * row_bytes, values);
  }
}

void broadcast(void* to, const void* from, size_t element_bytes, int rank, const uint32_t* to_shape,
               const uint32_t* from_shape, Stretch scratch) {
  require_range("Broadcast", "rank", rank, 1, 9);
  size_t to_bytes = element_bytes, from_bytes = element_bytes;
  for (int axis = 0; axis < rank; ++axis) {
    if (from_shape[axis] != 1 && from_shape[axis] != to_shape[axis])
      fault("Broadcast%s cannot make %u values from %u on axis %d: srcShape must be 1 there, or equal to dstShape",
            place(site_here()).text, to_shape[axis], from_shape[axis], axis);
    to_bytes *= to_shape[axis];
    from_bytes *= from_shape[axis];
  }
  Operation operation("Broadcast", Pipe::V, Form::tensor);
  operation.work = work_of(Instruction::move, Type::uint8, to_bytes, 1);
  operation.needs("src", from, Space::ub).reads(from, from_bytes);
  operation.needs("dst", to, Space::ub).writes(to, to_bytes);
  add_scratch(operation, scratch, {to, to_bytes}, {{from, from_bytes}});
  operation.issue();
  char* next = (char*)to;
  expand(next, (const char*)memcpy(gathered, from, from_bytes), element_bytes, rank, to_shape, from_shape);
}

void fill_progression(const char* call, Type type, void* to, const void* first, const void* step, int32_t count) {
  require_type(call, type, kHalfAndFloat | set_of(Type::int16, Type::int32, Type::int64));
  require_range(call, "count", count, 0, INT32_MAX);
  const size_t bytes = bytes_of(type);
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = work_of(Instruction::composite, type, count, 0);
  operation.needs("dst", to, Space::ub).writes(to, count * bytes).issue();

  if (has(kAllFloats, type)) {
    float start, difference;
    widen(type, 1, &start, first);
    widen(type, 1, &difference, step);
    for (int32_t i = 0; i < count; ++i) floats[i] = start + double(difference) * i;
    return narrow(type, count, to, floats);
  }
  uint64_t value = 0, difference = 0;
  memcpy(&value, first, bytes);
  memcpy(&difference, step, bytes);
  for (int32_t i = 0; i < count; ++i, value += difference) memcpy((char*)to + i * bytes, &value, bytes);
}

void fill_by_philox(Rows to, int rounds, const uint32_t* key, const uint32_t* counter) {
  require_type("PhiloxRandom", to.type, set_of(Type::int32, Type::uint32, Type::float32));
  if (to.rows > 1 && (to.columns % 4 || to.pitch % 4 || to.pitch < to.columns))
    fault("PhiloxRandom%s needs a column and a stride that are multiples of 4, with stride >= column",
          place(site_here()).text);
  const size_t count = size_t(to.rows) * to.columns;
  Operation operation("PhiloxRandom", Pipe::V, Form::tensor);
  operation.work = work_of(Instruction::composite, to.type, count, 0);
  operation.needs("dst", to.data, Space::ub).writes(to.data, 4 * count).issue();

  unsigned __int128 start;
  memcpy(&start, counter, sizeof start);
  uint32_t words[4];
  for (size_t i = 0; i < count; ++i) {
    if (i % 4 == 0) {
      const unsigned __int128 position = start + (i / to.columns * to.pitch + i % to.columns) / 4;
      memcpy(words, &position, sizeof words);
      philox(words, key, rounds);
    }
    if (to.type == Type::float32) ((float*)to.data)[i] = (words[i % 4] & 0x7fffff) * 0x1p-23f;
    else ((uint32_t*)to.data)[i] = words[i % 4];
  }
}

}  // namespace npubench_cpu::ascend
