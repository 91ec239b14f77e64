// Copies of rows: their paths, their padding, loop mode and atomics.
#include "copies.h"

#include <string.h>

#include "engine.h"
#include "fractals.h"

namespace npubench_cpu::ascend {

PerCore<DmaAtomic> dma_atomic;

namespace {

struct Loop {
  int64_t size = 1, from_stride = 0, to_stride = 0;
};

struct Loops {
  Loop inner, outer;
};

struct CopyState {
  bool has_pad_value = false;
  uint64_t pad_value = 0;
  Loops inward, outward;
};
PerCore<CopyState> state;

struct Path {
  Space from, to;
  Pipe pipe;
  bool is_on_cube;
};

constexpr Path kPaths[] = {
    {Space::global, Space::ub, Pipe::MTE2, false}, {Space::ub, Space::global, Pipe::MTE3, false},
    {Space::ub, Space::ub, Pipe::V, false},        {Space::ub, Space::l1, Pipe::MTE3, false},
    {Space::global, Space::l1, Pipe::MTE2, true},  {Space::l1, Space::global, Pipe::MTE3, true},
};

// A tensor with no memory is taken for one in UB, so that the operation can name it.
Space space_at_end(const void* end) { return end ? space_of(end) : Space::ub; }

const Path& path_of(const char* call, Ends ends) {
  const Space from = space_at_end(ends.from), to = space_at_end(ends.to);
  for (const Path& path : kPaths)
    if (path.from == from && path.to == to) return path;
  lacks(format("%s from %s to %s", call, name_of(from), name_of(to)).text);
}

// What follows the data of a row in local memory.
enum class Filler { none, first_element, value, undefined };

class RowMover {
 public:
  explicit RowMover(const RowCopy& copy) : copy_(copy), element_bytes_(bytes_of(copy.ends.type)) {
    const Space from = space_of(copy.ends.from), to = space_of(copy.ends.to);
    is_outward_ = to == Space::global;
    if (from == Space::global && to == Space::ub) loops_ = state->inward;
    if (from == Space::ub && is_outward_) loops_ = state->outward;
    if (from == Space::global) choose_filler();
  }

  void describe(Operation& operation) const {
    const Use store = is_outward_ ? global_store() : Use::write;
    const Use fill = filler_ == Filler::undefined ? Use::spoil : Use::write;
    for_each_turn([&](char* to, const char* from) {
      operation.reads(from, copy_.row_bytes, copy_.rows, copy_.from_pitch);
      if (fill == Use::write && !copy_.is_compact) {
        operation.touches(store, to, left_ + copy_.row_bytes + right_, copy_.rows, copy_.to_pitch);
        return;
      }
      operation.touches(store, to + left_, copy_.row_bytes, copy_.rows, copy_.to_pitch);
      const int64_t first = first_padded_row(), rows = copy_.rows - first;
      char* padded = to + first * copy_.to_pitch;
      if (left_) operation.touches(fill, padded, left_, rows, copy_.to_pitch);
      if (right_) operation.touches(fill, padded + left_ + copy_.row_bytes, right_, rows, copy_.to_pitch);
    });
  }

  void move() const {
    for_each_turn([&](char* to, const char* from) {
      for (int64_t row = 0; row < copy_.rows; ++row, to += copy_.to_pitch, from += copy_.from_pitch) {
        if (is_outward_) store_global(to, from, copy_.row_bytes);
        else memmove(to + left_, from, copy_.row_bytes);
        if (filler_ == Filler::none || filler_ == Filler::undefined || row < first_padded_row()) continue;
        const void* element = filler_ == Filler::value ? static_cast<const void*>(&value_) : from;
        fill_with(to, left_ / element_bytes_, element, element_bytes_);
        fill_with(to + left_ + copy_.row_bytes, right_ / element_bytes_, element, element_bytes_);
      }
    });
  }

 private:
  void choose_filler() {
    const Padding& padding = copy_.padding;
    const bool has_sides = !copy_.is_compact && (padding.left_bytes || padding.right_bytes);
    left_ = has_sides ? padding.left_bytes : 0;
    const int64_t data = copy_.is_compact ? copy_.rows * copy_.row_bytes : copy_.row_bytes;
    right_ = round_up(left_ + data + (has_sides ? padding.right_bytes : 0), kBlockBytes) - left_ - data;
    value_ = padding.has_value ? padding.value : state->pad_value;
    const bool has_value = padding.has_value || state->has_pad_value;
    // The reference gives a row with no sides its first element. Huawei's sample for the 950 gets the value there.
    const bool repeats_first = padding.repeats_first || (!has_sides && !copy_.is_compact && (!has_value || is_910b()));
    if (!left_ && !right_) filler_ = Filler::none;
    else if (repeats_first) filler_ = Filler::first_element;
    else filler_ = has_value ? Filler::value : Filler::undefined;
  }

  int64_t first_padded_row() const { return copy_.is_compact ? copy_.rows - 1 : 0; }

  template <class Visit>
  void for_each_turn(Visit visit) const {
    const Loop &inner = loops_.inner, &outer = loops_.outer;
    for (int64_t i = 0; i < outer.size; ++i)
      for (int64_t j = 0; j < inner.size; ++j)
        visit(copy_.ends.to + i * outer.to_stride + j * inner.to_stride,
              copy_.ends.from + i * outer.from_stride + j * inner.from_stride);
  }

  const RowCopy& copy_;
  int64_t element_bytes_, left_ = 0, right_ = 0;
  bool is_outward_;
  Loops loops_;
  Filler filler_ = Filler::none;
  uint64_t value_ = 0;
};

// A copy inside UB goes from low addresses to high ones, one register at a time.
void refuse_overlap(const RowCopy& copy) {
  const int64_t distance = offset_of(copy.ends.to) - offset_of(copy.ends.from);
  if (copy.rows == 1 && distance > 0 && distance < copy.row_bytes) fault_for_overlap(copy.call, "src");
}

Loop checked_loop(bool is_inward, const Field32& size, int64_t from_stride, int64_t to_stride) {
  const char* call = "SetLoopModePara";
  const int64_t local_stride = is_inward ? to_stride : from_stride;
  require_range(call, "a stride in UB", local_stride, 0, kMostRowBytes);
  require_range(call, "a stride in global memory", is_inward ? from_stride : to_stride, 0, kMostGlobalGap);
  require_multiple(call, "a stride in UB", local_stride, kBlockBytes);
  return {size.bounded().checked(call, "a loop's size", kMostRowBytes), from_stride, to_stride};
}

}  // namespace

bool start_copy(Operation& operation, Ends ends) {
  const Path& path = path_of(operation.name, ends);
  if (running_core(operation.name).is_cube != path.is_on_cube) return false;
  operation.pipe = path.pipe;
  if (path.to != Space::global) operation.needs("dst", ends.to, path.to);
  if (path.from != Space::global) operation.needs("src", ends.from, path.from);
  return true;
}

void copy_rows(const RowCopy& given) {
  RowCopy copy = given;
  if (copy.rows == 0 || copy.row_bytes == 0) return;
  if (!reach_l1(copy.call, copy.ends, (copy.rows - 1) * copy.to_pitch + copy.row_bytes)) return;
  Operation operation(copy.call, Pipe::MTE2, copy.form);
  if (!start_copy(operation, copy.ends)) return;
  if (operation.pipe == Pipe::V) {
    refuse_overlap(copy);
    operation.work = {Instruction::move, copy.ends.type, uint32_t(copy.rows * registers_for(copy.row_bytes)), 1};
  }
  const RowMover mover(copy);
  mover.describe(operation);
  operation.issue();
  mover.move();
}

void copy_elements(Ends ends, int64_t count) {
  const int64_t most_bytes = (int64_t(UINT16_MAX) + 1) * kBlockBytes - 1;
  require_range("DataCopy", "count", count, 0, most_bytes * 8 / bits_of(ends.type));
  const int64_t bytes = count * (ends.type == Type::int4 ? 4 : 8 * bytes_of(ends.type)) / 8;
  if (bytes % kBlockBytes)
    note("DataCopy%s moves only %ld of its %ld bytes, since it rounds down to a multiple of 32. DataCopyPad moves all",
         place(site_here()).text, bytes - bytes % kBlockBytes, bytes);
  if (is_in_a_table(ends.to)) return copy_to_table(ends, ends.type, {1, bytes / table_unit(ends.to), 0, 0});
  copy_rows({"DataCopy", ends, 1, bytes - bytes % kBlockBytes, 0, 0});
}

void copy_blocks(Ends ends, const AscendC::DataCopyParams& blocks) {
  if (is_in_a_table(ends.to)) return copy_to_table(ends, ends.type, blocks);
  const char* call = "DataCopy";
  const int64_t rows = blocks.blockCount.bounded().checked(call, "blockCount", kMostRows);
  const int64_t length = blocks.blockLen.bounded().checked(call, "blockLen");
  const int64_t from_gap = rows > 1 ? blocks.srcGap.bounded().checked(call, "srcGap") : 0;
  const int64_t to_gap = rows > 1 ? blocks.dstGap.bounded().checked(call, "dstGap") : 0;
  copy_rows(
      {call, ends, rows, length * kBlockBytes, (length + to_gap) * kBlockBytes, (length + from_gap) * kBlockBytes});
}

void copy_unaligned(Ends ends, const AscendC::DataCopyExtParams& shape, const Padding& padding, bool is_compact) {
  const char* call = "DataCopyPad";
  const bool is_inward = is_local(ends.to) || !ends.to;
  const int64_t rows = shape.blockCount.bounded().checked(call, "blockCount", kMostRows);
  const int64_t bytes = shape.blockLen.bounded().checked(call, "blockLen", kMostRowBytes);
  require_multiple(call, "blockLen, which counts bytes,", bytes, bytes_of(ends.type));
  require_range(call, "leftPadding in bytes", padding.left_bytes, 0, kBlockBytes);
  require_range(call, "rightPadding in bytes", padding.right_bytes, 0, kBlockBytes);
  if (bits_of(ends.type) == 64 && padding.has_value && padding.value && (padding.left_bytes || padding.right_bytes))
    error("DataCopyPad%s can pad a type of 64 bits only with 0", place(site_here()).text);
  if (is_compact && is_910b()) error("DataCopyPad%s has no compact mode on a 910B", place(site_here()).text);

  const int64_t global_gap = (is_inward ? shape.srcStride : shape.dstStride).given;
  const int64_t local_gap = (is_inward ? shape.dstStride : shape.srcStride).given;
  if (rows > 1) {
    require_range(call, is_inward ? "srcStride" : "dstStride", global_gap, is_inward && !is_910b() ? -bytes : 0,
                  is_910b() ? UINT32_MAX : kMostGlobalGap);
    if (!is_compact) require_range(call, is_inward ? "dstStride" : "srcStride", local_gap, 0, UINT16_MAX);
  }
  const int64_t padded = round_up(padding.left_bytes + bytes + padding.right_bytes, kBlockBytes);
  const int64_t local_pitch = is_compact ? bytes : padded + local_gap * kBlockBytes, global_pitch = bytes + global_gap;
  copy_rows({call, ends, rows, bytes, is_inward ? local_pitch : global_pitch, is_inward ? global_pitch : local_pitch,
             padding, is_compact});
}

void copy_unaligned(Ends ends, const AscendC::DataCopyParams& shape, const Padding& padding, bool is_compact) {
  const char* call = "DataCopyPad with DataCopyParams";
  shape.blockLen.bounded().checked(call, "blockLen");
  if (shape.blockCount.given > 1) {
    shape.srcGap.bounded().checked(call, "srcStride");
    shape.dstGap.bounded().checked(call, "dstStride");
  }
  const AscendC::DataCopyExtParams wide{shape.blockCount, shape.blockLen.given, shape.srcGap.given, shape.dstGap.given,
                                        0};
  copy_unaligned(ends, wide, padding, is_compact);
}

void set_pad_value(uint64_t bits) {
  state->has_pad_value = true;
  state->pad_value = bits;
}

void set_loop_mode(bool is_inward, const AscendC::LoopModeParams& loops) {
  (is_inward ? state->inward : state->outward) = {
      checked_loop(is_inward, loops.loop1Size, loops.loop1SrcStride, loops.loop1DstStride),
      checked_loop(is_inward, loops.loop2Size, loops.loop2SrcStride, loops.loop2DstStride)};
}

void reset_loop_mode(bool is_inward) { (is_inward ? state->inward : state->outward) = {}; }

void set_dma_atomic(const char* call, Instruction instruction, Type type) {
  require_type(call, type, kHalfAndFloat | set_of(Type::int8, Type::int16, Type::int32, Type::bfloat16));
  *dma_atomic = {instruction, type};
}

void end_atomics() {
  if (dma_atomic->instruction != Instruction::none)
    note("%s ends with its copies still atomic, which the next kernel on that core inherits. Call DisableDmaAtomic",
         grid.kernel);
}

Use global_store() { return dma_atomic->instruction == Instruction::none ? Use::write : Use::update; }

void store_global(void* to, const void* from, size_t bytes) {
  const DmaAtomic atomic = *dma_atomic;
  if (atomic.instruction == Instruction::none) memcpy(to, from, bytes);
  else compute(atomic.instruction, atomic.type, bytes / bytes_of(atomic.type), to, {to}, {from});
}

void fill_global(const char* call, Type type, char* to, int64_t count, const void* value, char* scratch) {
  if (count == 0 || running_core(call).is_cube) return;
  if (scratch) {
    Operation(call, Pipe::V, Form::tensor).writes(scratch, bytes_of(type)).issue();
    value = memcpy(scratch, value, bytes_of(type));
    order(Pipe::V, Pipe::MTE3);
  }
  Operation operation(call, Pipe::MTE3, Form::tensor);
  if (scratch) operation.reads(scratch, bytes_of(type));
  operation.writes(to, count * bytes_of(type)).issue();
  fill_with(to, count, value, bytes_of(type));
  pipe_barrier(Pipe::MTE3);
}

}  // namespace npubench_cpu::ascend
