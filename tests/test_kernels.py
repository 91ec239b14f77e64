"""The CUDA sources without a GPU: their index logic under sanitizers, and what nvcc makes of them."""

import re
import subprocess
import sys

import numpy as np
import pytest

from npubench.backends.cuda.backends import harness_arguments
from npubench.backends.cuda.toolkit import find_nvcc
from npubench.backends.job import Job
from npubench.checking.tensors import Tensors
from npubench.model.case import CaseOptions, make_case
from npubench.model.dtypes import DTYPES
from npubench.model.records import SideResult, Status
from npubench.model.settings import Settings
from npubench.operators.catalogue import OPERATORS
from tests.conftest import NVCC, ROOT, needs_nvcc

OPS = ROOT / "ops"
BY_NAME = {operator.name: operator for operator in OPERATORS}
REDUCTIONS = [name for name in BY_NAME if name.startswith("reduce")]


def unit(path, names):
    path.write_text("".join(f'#include "{name}.cu"\n' for name in names))
    return path


@pytest.fixture(scope="session")
def sanitized(build_once):
    def make(folder):
        flags = ["-O1", "-g", "-std=c++14", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        source = unit(folder / "unit.cpp", ["neg", "sub", *REDUCTIONS])
        subprocess.run(
            ["g++", *flags, "-Wall", "-Wextra", "-Werror", f"-I{OPS}", source, "-o", folder / "unit"], check=True
        )

    return build_once("sanitized", make) / "unit"


def run_checked(binary, folder, name, dtype, shape):
    operator = BY_NAME[name]
    tensors = Tensors(make_case(operator, dtype, shape, CaseOptions()), operator, str(folder))
    job = Job(operator, dtype.name, shape, tensors.inputs(lambda: None), tensors.output("cuda"))
    run = subprocess.run([binary, *harness_arguments(job), "--timed", "0"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    result = tensors.check("cuda", SideResult("cpu", Status.RAN), lambda: None)
    assert result.status is Status.PASS, (name, dtype.name, shape, result.reason)


@pytest.mark.parametrize("dtype", DTYPES.values(), ids=DTYPES)
def test_odd_sizes_and_tails_under_sanitizers(sanitized, tmp_path, dtype):
    for size in (1, 3, 4, 7, 8, 9, 1023, 2047, 2048, 2049, 4095, 4096, 4097, 4103, 8192, 2**21 + 5):
        for name in ("neg", "sub"):
            run_checked(sanitized, tmp_path, name, dtype, (size,))


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("dtype", DTYPES.values(), ids=DTYPES)
def test_tall_wide_and_square_reductions_under_sanitizers(sanitized, tmp_path, name, dtype):
    shapes = [(1, 1), (78, 250), (5, 3), (513, 511), (512, 512), (1, 300001), (3, 140001), (17, 4100), (2051, 66)]
    chance = np.random.default_rng(dtype.acl_code)
    shapes += [tuple(map(int, 2 ** chance.uniform(0, 9.5, 2))) for _ in range(6)]
    for shape in {*shapes, *(shape[::-1] for shape in shapes)}:
        run_checked(sanitized, tmp_path, name, dtype, shape)


def test_the_stopping_rule_on_made_up_samples(tmp_path):
    source = tmp_path / "sampling.cpp"
    source.write_text("""
        #include <stdlib.h>
        #include "harness/sampling.h"
        int main(int count, char** words) {
          int next = 0;
          harness::Timing timing = harness::sample_until_stable(atof(words[1]), [&] {
            double time_us = atof(words[2 + next++ % (count - 2)]);
            return harness::Sample{2 * time_us, 2, time_us};
          });
          printf("%g %g %d %d", timing.median_us, timing.spread, timing.samples, timing.stable);
        }""")
    subprocess.run(["g++", f"-I{OPS}", source, "-o", tmp_path / "sampling"], check=True)

    def sample(budget_us, *times_us):
        words = subprocess.check_output([tmp_path / "sampling", str(budget_us), *map(str, times_us)]).split()
        return tuple(map(float, words))

    assert sample(1e6, 10) == (10, 0, 10, True)
    assert sample(1e6, 5000, *[10] * 20) == (10, 0, 10, True)  # an outlier moves nothing
    assert sample(1, 30, 10, 20) == (20, 0.25, 3, False)  # three samples, whatever the budget
    assert sample(1000, 5, 15)[2:] == (100, False)
    assert sample(1e9, 5, 15) == (10, 0.5, 500, False)
    assert 10 < sample(1e6, 98, 100, 102)[2] < 60 and sample(1e6, 98, 100, 102)[3]


@needs_nvcc
def test_an_operator_builds_alone_and_says_when_there_is_no_driver(tmp_path):
    subprocess.run(
        [*find_nvcc(Settings(nvcc=NVCC), None).command, "ops/abs.cu", "-o", tmp_path / "abs_cuda"], cwd=ROOT, check=True
    )
    run = subprocess.run([tmp_path / "abs_cuda"], capture_output=True, text=True)
    if run.returncode:
        assert "no NVIDIA driver" in run.stderr and "CUDA_TIME_US" not in run.stdout
    else:
        assert "result[0] = 1.000000" in run.stdout and "CUDA_TIME_US=" in run.stdout


@needs_nvcc
def test_every_kernel_moves_16_bytes_at_a_time_and_spills_nothing(tmp_path):
    source = unit(tmp_path / "unit.cu", BY_NAME)
    command = [NVCC, "-O2", "-arch=sm_80", "-cubin", "--keep", "-Xptxas", "-v", f"-I{OPS}", source]
    report = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    assert "warning" not in report
    assert set(re.findall(r"(\d+) bytes spill", report)) == {"0"}
    kernels = (tmp_path / "unit.ptx").read_text().split(".entry ")[1:]
    elementwise = [kernel for kernel in kernels if "Elementwise" in kernel[:200]]
    assert len(elementwise) == 3 * (len(OPERATORS) - len(REDUCTIONS))
    for kernel in elementwise:
        loads = [match.start() for match in re.finditer(r"ld\.global\.nc\.v4\.[ub]32", kernel)]
        stores = [match.start() for match in re.finditer(r"st\.global\.v4\.[ufb]32", kernel)]
        assert len(loads) in (2, 4) and len(stores) == 2 and max(loads) < min(stores), kernel[:200]
    wide = [
        kernel for kernel in kernels if re.search(r"RowReduction|ColumnPass.*Li[48]E", kernel[:200].partition("(")[0])
    ]
    assert len(wide) == 20 and all(len(re.findall(r"ld\.global\.nc\.v4", kernel)) >= 4 for kernel in wide)


def test_the_gpu_check_can_be_rehearsed_on_the_cpu():
    command = [sys.executable, ROOT / "benchmarks/gpu_check.py", "--cuda", "cpu", "--elements", "4K"]
    out = subprocess.check_output(command, text=True)
    assert "CPU rehearsal, no GPU" in out and "0 failed checks" in out and "target" not in out
    assert all(re.search(rf"^{name} +\d+ +\d+ +\d+ +\d", out, re.M) for name in BY_NAME)
