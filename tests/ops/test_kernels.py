"""The built-in CUDA kernels without a GPU: each load and store checked on the CPU, and what nvcc makes of them."""

import random
import re
import subprocess
import sys

import pytest

from npubench.backends.cuda.toolkit import find_nvcc
from npubench.model.settings import Settings
from tests.conftest import NVCC, ROOT, needs_nvcc

OPS = ROOT / "ops"
FLOATS = "float32,float16,bfloat16"


@pytest.fixture
def checked(bench, build_once):
    """Runs a built-in kernel as a user's variant, whose bounds, alignment and races are checked."""

    def make(folder):
        for source in OPS.glob("*.cu"):
            (folder / f"{source.stem}.checked.cu").write_text(f'#include "{source.name}"\n')

    def run(name, shapes, *words, dtypes=FLOATS):
        sizes = ",".join("x".join(map(str, shape)) for shape in shapes)
        words = (f"{name}.checked", "--size", sizes, "--dtype", dtypes, *words)
        records = bench.records(*words, "--ops-dir", build_once("checked", make), "--npu", "off")
        assert [record["cuda"]["status"] for record in records] == ["PASS"] * len(shapes) * len(dtypes.split(","))
        return records

    return run


def test_odd_sizes_and_tails(checked):
    checked("sub", [(size,) for size in (1, 3, 4, 7, 8, 9, 2047, 2048, 2049, 4095, 4096, 4103, 8192)])


@pytest.mark.parametrize("name", ["reduce_sum_ar", "reduce_sum_ra"])
def test_tall_wide_and_square_reductions(checked, name):
    shapes = [(1, 1), (78, 250), (5, 3), (513, 129), (128, 128), (1, 70001), (3, 40001), (17, 4100)]
    chance = random.Random(name)
    shapes += [tuple(int(2 ** chance.uniform(0, 8)) for _ in range(2)) for _ in range(3)]
    checked(name, sorted({*shapes, *(shape[::-1] for shape in shapes)}), dtypes="float32,float16")


ROWS = [(1, 1), (5, 3), (78, 250), (3, 1027), (2, 9001), (2, 3, 40)]


def test_softmax_along_any_axis(checked):
    checked("softmax", ROWS)
    checked("softmax", [(7, 1), (300, 5), (3, 11, 130)], "--set", "dim=-2", dtypes="float32")


def test_rms_norm(checked):
    checked("rms_norm", ROWS)


def test_gather_along_any_axis(checked):
    for dim in (1, -1):
        checked("gather", [(1, 1), (78, 25), (5, 6, 7, 8)], "--set", f"dim={dim}", dtypes="float32,float16,int8,int64")


def test_mat_mul_with_tails_transposes_and_a_bias(checked):
    record = checked("mat_mul", [(1, 1, 1), (64, 16, 64), (70, 33, 129)])[0]
    assert "no tensor cores" in record["cuda"]["notes"][0]
    for settings in (["transA=true", "bias=67"], ["transB=true"]):
        checked("mat_mul", [(65, 18, 67)], *(f"--set={setting}" for setting in settings), dtypes="float16")


def test_a_case_that_a_built_in_kernel_cannot_take_points_to_torch(bench):
    table = 'op,input_shape,dtype\nadd,"[[4,3],[3]]",float32\nadd,"[[4,1],[1,4]]",float32\nadd,"[[5],[5]]",int32\n'
    (bench.folder / "cases.csv").write_text(table)
    results = [record["cuda"] for record in bench.records("--cases", "cases.csv", "--npu", "estimate")]
    assert [(result["status"], result["reason"]) for result in results] == [
        ("SKIPPED", f"the CUDA kernel of add takes no {what}: pass --cuda torch")
        for what in ("broadcasting", "broadcasting", "int32 input")
    ]


def test_a_binary_runs_by_itself_on_sample_values(bench):
    bench("build", "add", "sub", "--cuda", "cpu")
    for dtype in FLOATS.split(","):
        out = subprocess.check_output([OPS / "sub_cuda", "--dtype", dtype], text=True)
        results = list(map(float, re.findall(r"result\[\d\] = (.*)", out)))
        assert results == [-1, 0.75, -1, 1.25, 2.25, -4, -0.25, 2]
        assert "CUDA_TIME_US=" in out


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
def test_kernels_move_16_bytes_at_a_time_and_spill_nothing(tmp_path):
    """The elementwise operators are the plainest and those that need the most registers."""
    macros = ["abs", "add", "erfc", "pow", "tan", "reduce_max_ar", "reduce_sum_ra"]
    lines = [f'#include "{name}.cu"' for name in macros]
    for name in ("softmax", "rms_norm", "gather", "mat_mul"):
        lines += [f"#define launch launch_{name}", f'#include "{name}.cu"', "#undef launch"]
    (tmp_path / "unit.cu").write_text("\n".join(lines) + "\n")
    command = [NVCC, "-O2", "-arch=sm_80", "-cubin", "--keep", "-Xptxas", "-v", "-DNPUBENCH_SEPARATE_MAIN", f"-I{OPS}"]
    report = subprocess.run([*command, "unit.cu"], cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    assert "warning" not in report
    assert set(re.findall(r"(\d+) bytes spill", report)) == {"0"}
    kernels = (tmp_path / "unit.ptx").read_text().split(".entry ")[1:]

    def named(pattern):
        return [kernel for kernel in kernels if re.search(pattern, kernel.partition("(")[0])]

    assert len(named("elementwise")) == 15
    for kernel in named("elementwise"):
        loads = [match.start() for match in re.finditer(r"ld\.global\.nc\.v4\.[ub]32", kernel)]
        stores = [match.start() for match in re.finditer(r"st\.global\.v4\.[ufb]32", kernel)]
        assert len(loads) in (2, 4) and len(stores) == 2 and max(loads) < min(stores), kernel[:200]
    wide = named("reduce_rows|reduce_columns.*Li[48]E|softmax_rows|rms_norm")
    assert len(wide) == 16 and all(len(re.findall(r"ld\.global\.nc\.v4", kernel)) >= 4 for kernel in wide)
    assert all("max.NaN.f32" in kernel for kernel in named("reduce_rows"))


def test_the_gpu_check_can_be_rehearsed_on_the_cpu(bench):
    command = [sys.executable, ROOT / "benchmarks/gpu_check.py", "--cuda", "cpu", "--elements", "4K", "--no-torch"]
    out = subprocess.check_output([*command, "abs"], env=bench.env, encoding="utf-8")
    assert "CPU rehearsal, no GPU" in out and "0 failed checks" in out and "target" not in out
    assert "compute-sanitizer: not run" in out
    for row in (r"abs +float32 .* PASS at most 0 ULP", r"abs.plain +float16 .* PASS", r"abs +float16 .* one a thread"):
        assert re.search(f"^{row}", out, re.M), row
