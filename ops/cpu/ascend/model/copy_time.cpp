#include "copy_time.h"

#include <algorithm>
#include <set>
#include <vector>

#include "../../core/guarded_memory.h"
#include "../include/calls/model.h"
#include "costs.h"

namespace npubench_cpu::ascend {
namespace {

// Where a core's latest copies began, and how much it had moved by then. Cores that read the same bytes at the same
// time gain nothing by it, in Huawei's data_copy sample.
struct Reads {
  struct Read {
    const char* start;
    double moved;
  };
  std::vector<Read> latest;
  double moved = 0;
};

PerCore<Reads> reads;
std::set<const Allocation*> bypassing;
double spilled_share;

void weigh_tensors() {
  double bytes = 0;
  for (const Allocation* one = allocations; one; one = one->next)
    if (!bypassing.count(one)) bytes += one->tensor_end - one->tensor_start;
  spilled_share = bytes > costs::kL2Bytes ? 1 - costs::kL2Bytes / bytes : 0;
}

bool is_read_again(const char* start, unsigned cores) {
  Reads& own = *reads;
  if (own.latest.empty()) own.latest.resize(1024);
  Reads::Read& read = own.latest[uintptr_t(start) * 0x9e3779b97f4a7c15 >> 54];
  const bool is_held = read.start == start && (own.moved - read.moved) * cores < costs::kL2Bytes;
  read = {start, own.moved};
  return is_held;
}

}  // namespace

void bypass_l2(const void* tensor) {
  if (bypassing.insert(allocation_near(uintptr_t(tensor))).second) weigh_tensors();
}

void start_timing_copies() {
  bypassing.clear();
  weigh_tensors();
}

CopyTime time_copy(const Operation& operation, unsigned cores) {
  const Access* first = nullptr;
  size_t bytes = 0, rows = 0;
  double charged = 0;
  for (const Access& access : operation) {
    if (is_local(access.start)) continue;
    if (!first) first = &access;
    ++rows;
    bytes += access.bytes;
    charged += std::max(double(access.bytes), costs::kLeastRowBytes) + costs::kRowOverheadBytes;
  }
  if (!first) return {0, 0, costs::kLeastCopy, 0, 0, 0};
  const bool is_read = first->use == Use::read;
  double each_megabyte = costs::kWrite + spilled_share * costs::kSpill;
  if (is_read) each_megabyte = is_read_again(first->start, cores) ? costs::kReadAgain : costs::kRead;
  reads->moved += bytes;
  return {bytes,
          rows,
          std::max(costs::kLeastCopy, charged / costs::kCoreBytesPerCycle),
          is_read ? costs::kReadLatency : costs::kWriteLatency,
          charged / 1e6 * each_megabyte,
          1 - bytes / charged};
}

}  // namespace npubench_cpu::ascend
