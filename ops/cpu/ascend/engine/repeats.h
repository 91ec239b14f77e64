// How a vector call on tensors goes through them: in repeats of 256 bytes, under a mask, with strides.
#pragma once

#include "../include/calls/vectors.h"

namespace npubench_cpu::ascend {

constexpr TypeSet kHalfAndFloat = set_of(Type::float16, Type::float32), kBFloat = set_of(Type::bfloat16);
constexpr TypeSet kInt8s = set_of(Type::int8, Type::uint8), kInt16s = set_of(Type::int16, Type::uint16);
constexpr TypeSet kInt32s = set_of(Type::int32, Type::uint32), kInt64s = set_of(Type::int64, Type::uint64);
constexpr TypeSet kIntegers = kInt8s | kInt16s | kInt32s | kInt64s, kComplex = set_of(Type::complex32, Type::complex64);
constexpr TypeSet kSmallFloats =
    set_of(Type::fp4_e2m1, Type::fp4_e1m2, Type::fp8_e4m3, Type::fp8_e5m2, Type::fp8_e8m0, Type::hifloat8);
constexpr TypeSet k16And32Bits = kInt16s | kInt32s | kHalfAndFloat | kBFloat;

inline bool is_910b() { return chip().architecture == 2201; }
// An ERROR unless the chip's form of this call takes the type.
void require_type(const char* call, Type type, TypeSet on_950, TypeSet on_910b);
// For bytes that a call has to look at before its operation is checked.
void require_in_ub(const char* call, const char* operand, const void* start, int64_t bytes);
// An operation of its own, since a scratch tensor may be a source of the call.
void spoil_scratch(const char* call, void* start, size_t bytes);
[[noreturn]] void fault_for_overlap(const char* call, const char* source);
// A fault if these two stretches of UB share a byte, for a call that allows no overlap at all.
void require_apart(const char* call, const void* dst, size_t dst_bytes, const void* src, size_t src_bytes);
// A note for a count of 0 on a 950. True if there is nothing to do, as on a cube core, which has no vector unit.
bool is_idle(const char* call, int64_t count);

constexpr int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t divide_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t round_up(int64_t value, int64_t unit) { return divide_up(value, unit) * unit; }
constexpr uint32_t registers_for(int64_t bytes) { return divide_up(bytes, kRegisterBytes); }
void fill_with(void* to, size_t count, const void* element, size_t element_bytes);

constexpr int kMostLanes = 256;

// One repeat of an operand, with its lanes side by side.
struct Register {
  alignas(32) char bytes[kRegisterBytes];
};

// Where the lanes of an operand lie.
struct Layout {
  char* data;
  unsigned bits;                      // of a lane
  int64_t block_pitch, repeat_pitch;  // in bytes

  char* at(int64_t repeat, int64_t lane) const {
    const int64_t byte = lane * bits / 8;
    return data + repeat * repeat_pitch + byte / kBlockBytes * block_pitch + byte % kBlockBytes;
  }
};

class Repeats {
 public:
  // It checks the extent, and leaves the core's mask as the call does. The widest operand decides the lanes.
  Repeats(const char* call, const Extent& extent, unsigned widest_bits);

  int64_t size() const { return repeats_; }
  int lanes() const { return lanes_; }
  bool is_counted() const { return count_ >= 0; }
  // A repeatTime of 0, with which a 950 may still run one repeat.
  bool is_doubtful() const { return is_doubtful_; }

  bool is_on(int64_t repeat, int lane) const { return is_counted() ? repeat * lanes_ + lane < count_ : is_on_[lane]; }
  // Up to the last lane that is on.
  int lanes_of(int64_t repeat) const { return is_counted() ? least(lanes_, count_ - repeat * lanes_) : reach_; }

  // `position` is that of its strides in the extent.
  Layout layout(const Operand& operand, int position) const;
  // The number of elements if the lanes that are on lie side by side in this operand, else -1.
  int64_t dense_count(const Layout& layout) const;

  void touch(Operation& operation, Use use, const Layout& layout) const;
  // Lanes that are off become zero in the register, and stay as they are in memory.
  void load(Register& to, const Layout& layout, int64_t repeat) const;
  void store(const Layout& layout, int64_t repeat, const Register& from) const;

  // A fault if dst covers a part of the source in one repeat, or what a later repeat reads of it.
  void refuse_overlap(const Layout& dst, const Layout& source, const char* name, bool may_accumulate = false) const;

  // visit(memory, offset in the register, bytes) for each stretch of lanes that are on.
  template <class Visit>
  void for_each_stretch(const Layout& layout, int64_t repeat, Visit visit) const {
    const int end = lanes_of(repeat), block_lanes = kBlockBytes * 8 / layout.bits;
    const bool blocks_touch = layout.block_pitch == kBlockBytes;
    for (int lane = 0; lane < end;) {
      const int first = lane, limit = blocks_touch ? end : least(end, (lane / block_lanes + 1) * block_lanes);
      if (is_prefix_) lane = limit;
      else
        while (lane < limit && is_on_[lane]) ++lane;
      if (lane == first) ++lane;
      else visit(layout.at(repeat, first), first * layout.bits / 8, ((lane - first) * layout.bits + 7) / 8);
    }
  }

 private:
  void read_mask();

  const char* call_;
  const Extent& extent_;
  int lanes_, reach_ = 0;
  int64_t repeats_ = 0, count_ = -1;
  bool is_prefix_ = true, is_doubtful_ = false;
  bool is_on_[kMostLanes];
};

// What a call computes for some lanes that lie side by side. `first` is the index of the first in the whole call.
struct Kernel {
  virtual void run(size_t count, void* to, Lanes a, Lanes b, int64_t first) const = 0;
  virtual void name_other_operands(Operation&, const Repeats&) const {}
};

constexpr size_t kMostLanesAtOnce = 2048;

// A call that gives each lane of dst a value from the same lane of its sources.
struct LaneCall {
  const char* name;
  Instruction instruction;
  const Extent& extent;
  const Operand &dst, &a, &b;
  bool reads_dst = false;
  bool may_accumulate = false;  // dst may be the second source of the next repeat

  void run(const Kernel& kernel) const;
};

// Names a source of any kind in the operation, and gives the value of one that is no tensor.
void read_source(Operation& operation, const Repeats& repeats, const Operand& source, int position);
Lanes scalar_of(const Operand& source);

// The number that counter mode takes from this extent's mask, or -1 in the normal mode.
int64_t mask_count(const Extent& extent);

}  // namespace npubench_cpu::ascend
