#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "npubench.h"

constexpr int kRows = 4, kColumns = 64;
constexpr unsigned kAll = 0xffffffff;

// A launcher adds itself to a list, under its name.
struct Launcher {
  const char* name;
  void (*run)(const float* x, float* out, const npubench::Call& call);
  Launcher* next;
};
static Launcher* launchers;

#define LAUNCHER(name)                                                   \
  static void run_##name(const float*, float*, const npubench::Call&);   \
  static Launcher launcher_##name = {#name, run_##name, launchers};      \
  static Launcher* added_##name = launchers = &launcher_##name;          \
  static void run_##name(const float* x, float* out, const npubench::Call& call)
// One block a row, and one thread a column.
#define KERNEL(name)                                    \
  __global__ void name(const float*, float*);           \
  LAUNCHER(name) { name<<<kRows, kColumns>>>(x, out); } \
  __global__ void name(const float* x, float* out)

#define T threadIdx.x
#define ROW blockIdx.x
#define OWN x[ROW * kColumns + T]

#include "right.cuh"
#include "production.cuh"
#include "values.cuh"
#include "wrong.cuh"

void launch(const npubench::Call& call, npubench::Stream) {
  for (const Launcher* one = launchers; one; one = one->next)
    if (!strcmp(one->name, call.attribute<const char*>("kernel")))
      one->run(call["x"].data<float>(), call["out"].data<float>(), call);
}
