"""Against the plain way: a stand-alone program for each operator."""

import re
import shutil
import subprocess
from pathlib import Path

from benchmarks.world import Stopwatch, World, show, show_ratio
from npubench.engine.registry import open_registry
from npubench.model.settings import Settings

FIRST_32 = [operator.name for operator in open_registry(Settings()).values()][:32]
_MINIMAL = """#include <cstdio>
#include <cuda_runtime.h>
__device__ float max_or_nan(float x, float y) { return x > y || x != x ? x : y; }
__device__ float min_or_nan(float x, float y) { return x < y || x != x ? x : y; }
__global__ void kernel(const float* xs, const float* ys, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) { float x = xs[i], y = ys[i]; out[i] = EXPRESSION; }
}
int main() {
  float *data, first;
  cudaMalloc(&data, 3 * 4096 * sizeof(float));
  kernel<<<16, 256>>>(data, data + 4096, data + 8192, 4096);
  cudaMemcpy(&first, data + 8192, sizeof first, cudaMemcpyDeviceToHost);
  printf("result[0] = %f\\n", first);
}
"""


def builds(world: World) -> None:
    if not shutil.which("nvcc"):
        show("nvcc builds", "not measured: no nvcc")
        return
    world.forget_builds()
    ours = world.cost("build", "--cuda", "gpu", *FIRST_32)
    with Stopwatch() as plain:
        for name in FIRST_32:
            expression = re.findall(r"ARY\(\w+, (.*)\)", (world.folder / f"ops/{name}.cu").read_text())[0]
            Path(world.folder, "plain.cu").write_text(_MINIMAL.replace("EXPRESSION", expression))
            subprocess.run(["nvcc", "-O2", "-w", "plain.cu", "-o", "plain"], cwd=world.folder, check=True)
    show_ratio("32 operators x 3 dtypes / 32 minimal float32 programs, by nvcc", ours.wall_s, plain.seconds)
    world.forget_builds()
    show("one operator by nvcc", world.cost("build", "--cuda", "gpu", "exp"))
    show("one operator for the CPU", world.cost("build", "--cuda", "cpu", "exp"))
    show("the other 48 for the CPU", world.cost("build", "--cuda", "cpu"))


def verified_answers(world: World) -> None:
    """From nothing built to 32 checked operators, on the CPU back end so that it runs anywhere."""
    world.forget_builds()
    flags = ("--size", "100003", "--npu", "off", "--cuda", "cpu")
    together_s = world.cost("run", *FIRST_32, *flags).wall_s
    world.forget_builds()
    apart_s = sum(world.cost("run", name, *flags).wall_s for name in FIRST_32)
    show_ratio("run, from cold / build, run and check each of 32 by itself", together_s, apart_s)
