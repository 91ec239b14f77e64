// Each KERNEL is right. It becomes a wrong one when the attribute `bug` names one of its BUGs.
// ../table.py lists them all, with the kind of fault that must catch each.
#pragma once

#include <cstring>

#include "c_api/asc_simd.h"
#include "kernel_operator.h"
#include "npubench.h"
#include "simt_api/asc_simt.h"

using namespace AscendC;
using Floats = LocalTensor<float>;

inline const char* chosen_bug;
#define BUG(name) (strcmp(chosen_bug, #name) == 0)

constexpr int kCores = 8, kTile = 256, kTileBytes = kTile * sizeof(float), kWorkspaceFloats = 8192;
constexpr float kLowest = -3.0e38f;

struct Job {
  __gm__ float *x, *out, *workspace;  // nothing has written the workspace
  int count;
};

inline struct {
  const char* name;
  void (*launch)(Job, npubench::Stream);
} kernels[64];
inline int kernel_count;

// What follows is the body of a function that launches kernels.
#define LAUNCHES(name)                                                              \
  void launch_##name(Job job, npubench::Stream stream);                             \
  const bool has_##name = (kernels[kernel_count++] = {#name, launch_##name}, true); \
  void launch_##name(Job job, npubench::Stream stream)

#define KERNEL(name, blocks)                           \
  __global__ __vector__ void name(Job job);            \
  LAUNCHES(name) { name<<<blocks, 0, stream>>>(job); } \
  __global__ __vector__ void name(Job job)

// This core's tiles, each with its `start` and its `size`.
#define FOR_EACH_TILE                                                                          \
  for (int start = GetBlockIdx() * kTile, size; size = size_at(job, start), start < job.count; \
       start += GetBlockNum() * kTile)

__aicore__ inline int size_at(const Job& job, int start) {
  return job.count - start < kTile ? job.count - start : kTile;
}

__aicore__ inline GlobalTensor<float> global(__gm__ float* data) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(data);
  return tensor;
}

__aicore__ inline Floats tile_number(int number) { return Floats(TPosition::VECCALC, number * kTileBytes, kTile); }
__aicore__ inline __ubuf__ float* address_of(const Floats& tensor) { return (__ubuf__ float*)tensor.GetPhyAddr(); }

// These two are macros, so that a fault names the kernel's own line.
#define LOAD(to, from, size) \
  DataCopyPad(to, global(from), DataCopyExtParams{1, uint32_t(4 * (size)), 0, 0, 0}, DataCopyPadExtParams<float>{})
#define STORE(to, from, size) DataCopyPad(global(to), from, DataCopyExtParams{1, uint32_t(4 * (size)), 0, 0, 0})

template <HardEvent kEvent>
__aicore__ inline void order() {
  SetFlag<kEvent>(EVENT_ID5);
  WaitFlag<kEvent>(EVENT_ID5);
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  chosen_bug = call.attribute<const char*>("bug");
  const Job job = {call["x"].data<float>(), call["out"].data<float>(),
                   (float*)call.workspace(kWorkspaceFloats * sizeof(float)), int(call["x"].size())};
  for (int i = 0; i < kernel_count; ++i)
    if (strcmp(kernels[i].name, call.attribute<const char*>("kernel")) == 0) kernels[i].launch(job, stream);
}
