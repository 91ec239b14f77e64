"""Against the plain way: a stand-alone program for each operator, and numpy.isclose on whole arrays."""

import re
import shutil
import subprocess
import tracemalloc
from pathlib import Path
from typing import Any, Iterator, Tuple

import numpy as np

from benchmarks.world import Stopwatch, World, show, show_ratio
from npubench.checking.bits import CHUNK, round_to, values_of
from npubench.checking.reference import Block
from npubench.checking.rule import ATOL, Rule
from npubench.checking.verdict import check
from npubench.model.dtypes import DTYPES
from npubench.operators.catalogue import OPERATORS

FIRST_32 = [operator.name for operator in OPERATORS[:32]]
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
    show("the other 44 for the CPU", world.cost("build", "--cuda", "cpu"))


def verified_answers(world: World) -> None:
    """From nothing built to 32 checked operators, on the CPU back end so that it runs anywhere."""
    world.forget_builds()
    ours = world.cost("run", *FIRST_32, "--size", "100003", "--npu", "off", "--cuda", "cpu")
    with Stopwatch() as plain:
        for operator in OPERATORS[:32]:
            source = f"ops/{operator.name}.cu"
            subprocess.run(["g++", "-O2", "-x", "c++", source, "-o", "plain"], cwd=world.folder, check=True)
            inputs = [np.random.uniform(span.low, span.high, 100003).astype(np.float32) for span in operator.domain]
            command = ["./plain", "--columns", "100003", "--output", "out.bin"]
            for name, values in zip("xy", inputs):
                values.tofile(world.folder / name)
                command += [f"--{name}", name]
            subprocess.run(command, cwd=world.folder, check=True, stdout=subprocess.DEVNULL)
            assert operator.reference
            reference = operator.reference(*(values.astype(float) for values in inputs))
            assert np.allclose(np.fromfile(world.folder / "out.bin", np.float32), reference, 2**-13, ATOL)
    show_ratio("run, from cold / build, run and check each of 32 by itself", ours.wall_s, plain.seconds)


def checking(world: World) -> None:
    chance = np.random.default_rng(5)
    reference = np.exp(chance.uniform(-4, 9, 1 << 24))
    for dtype in DTYPES.values():
        # As a GPU leaves it: a third of float32 values off by an ULP or two, and few 16-bit ones.
        got = round_to(reference * (1 + chance.normal(0, 5e-8, len(reference))), dtype)
        wide = values_of(got, dtype)

        def pairs(got: Any = got) -> Iterator[Tuple[Block, Any]]:
            return ((Block(at, reference[at : at + CHUNK]), got[at : at + CHUNK]) for at in range(0, len(got), CHUNK))

        rule, times = Rule(dtype, False, dtype.rtol, ATOL), []
        for _ in range(5):
            with Stopwatch() as ours:
                failed = check(rule, pairs()).failed
            with Stopwatch() as plain:
                assert np.isclose(wide, reference, dtype.rtol, ATOL).all() and not failed
            times.append((ours.seconds, plain.seconds))
        show_ratio(f"the whole rule on 2^24 {dtype.name} / numpy.isclose", *np.median(times, axis=0))
    tracemalloc.start()
    check(rule, pairs())
    show("its memory beyond the tensors", f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
    tracemalloc.stop()
