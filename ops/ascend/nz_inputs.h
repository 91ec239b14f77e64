// A kernel gets its tensors row-major, also where the entry says layout="NZ". One that reads NZ says so before main:
//
//     static const bool takes_nz = npubench_ascend::takes_nz() = true;
#pragma once

namespace npubench_ascend {

inline bool& takes_nz() {
  static bool is_taken = false;
  return is_taken;
}

}  // namespace npubench_ascend
