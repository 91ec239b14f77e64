// Global memory that a kernel works in: its workspace, filling it, and barriers that count in it.
#pragma once

#include "pipe.h"
#include "../calls/scalars.h"
#include "copies.h"

namespace npubench_cpu::ascend {

// CANN keeps the start of a workspace for its own calls. It is what GetLibApiWorkSpaceSize gives.
constexpr size_t kSystemWorkspaceBytes = 16 << 20;

inline PerCore<uint8_t*> system_workspace;
// Set for an operator folder, whose kernel is given only the user's part.
inline uint8_t* given_user_workspace;

}  // namespace npubench_cpu::ascend

namespace AscendC {

inline void SetSysWorkspace(GM_ADDR workspace) { *engine::system_workspace = workspace; }
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline GM_ADDR GetSysWorkSpacePtr() { return *engine::system_workspace; }

inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
  return engine::given_user_workspace ? engine::given_user_workspace : workspace + engine::kSystemWorkspaceBytes;
}

// Fill works in the UB that no buffer has taken yet, so the next InitBuffer may get those bytes.
inline char* scratch_of_fill() {
  if (!GetTPipePtr()) return nullptr;
  const engine::Stretch rest = GetTPipePtr()->rest_of(TPosition::VECCALC);
  return int32_t(rest.bytes) > 0 ? rest.data : nullptr;
}

#define NPUBENCH_FILL(Name, scratch, ...)                                                         \
  template <class T>                                                                              \
  void Name(const GlobalTensor<T>& dst, uint64_t count, engine::Converted<T> value __VA_ARGS__) { \
    engine::fill_global(#Name, engine::type_of<T>, dst.data, count, &value, scratch);             \
  }
NPUBENCH_FILL(Fill, scratch_of_fill(), )
NPUBENCH_FILL(InitGlobalMemory, scratch_of_fill(), )
NPUBENCH_FILL(InitOutput, nullptr, = T(0))
#undef NPUBENCH_FILL

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

// Some cores arrive once their copies out are done, and others wait for all of them.
template <PipeMode kMode>
class GroupBarrier {
  static_assert(kMode == PipeMode::MTE3_MODE, "GroupBarrier has only MTE3_MODE");

 public:
  GroupBarrier(GM_ADDR workspace, uint32_t arriving, uint32_t waiting)
      : workspace_(workspace), arriving_(arriving), waiting_(waiting) {}

  void Arrive(uint32_t index) {
    engine::require_range("GroupBarrier::Arrive", "arriveIndex", index, 0, arriving_ - 1);
    engine::arrive_at(workspace_);
  }

  void Wait(uint32_t index) {
    engine::require_range("GroupBarrier::Wait", "waitIndex", index, 0, waiting_ - 1);
    engine::wait_at(workspace_, ++rounds_ * arriving_);
  }

  uint64_t GetWorkspaceLen() const { return 512 * (arriving_ > waiting_ ? arriving_ : waiting_); }

 private:
  GM_ADDR workspace_;
  int64_t arriving_, waiting_, rounds_ = 0;
};

}  // namespace AscendC
