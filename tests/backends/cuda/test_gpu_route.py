"""The GPU route, built by the real nvcc and run against a stand-in driver and runtime."""

import os
import shutil

import pytest

from tests.conftest import NVCC, ROOT, needs_nvcc, script
from tests.standin.packages import HERE, compile_library

pytestmark = needs_nvcc

# The stand-in runs no kernel, so a copy does the work.
COPY_ENTRY = """
from npubench import Input
attributes = {"mode": "right"}
def inputs(shape, dtype): return {"x": Input(shape, dtype, range=(1, 2))}
def reference(x): return x
"""
COPY_KERNEL = """#include "npubench.h"
__global__ void nothing() {}
#include <algorithm>
__global__ void as_in_pytorch(int* at) { *at = std::max(*at, 1); }
void launch(const npubench::Call& call, npubench::Stream stream) {
  const auto is = [&](const char* mode) { return !strcmp(call.attribute<const char*>("mode"), mode); };
  static cudaStream_t other;
  if (!other) cudaStreamCreate(&other);
  if (is("other")) stream = other;
  if (is("default")) stream = 0;
  static int calls;
  if (is("once") && calls++) return;
  const int table[] = {1, 2};
  if (is("table")) cudaMemcpyAsync(call.workspace(8), table, 8, cudaMemcpyHostToDevice, stream);
  const size_t bytes = call["x"].bytes(), copied = is("past") ? bytes + 20 : bytes;
  if (is("three")) for (int i = 0; i < 2; ++i) nothing<<<1, 32, 0, stream>>>();
  else cudaMemcpyAsync(call["out"].data(), call["x"].data(), copied, cudaMemcpyDeviceToDevice, stream);
  if (is("far")) cudaMemsetAsync((char*)call["out"].data() + bytes + 999996, 0, 4, stream);
  nothing<<<1, is("wide") ? 2048 : 32, 0, stream>>>();
  if (is("waits") && cudaDeviceSynchronize() != cudaSuccess) exit(1);
}
"""


@pytest.fixture
def gpu(bench, build_once):
    def make(folder):
        compile_library(folder / "libcuda.so.1", (HERE / "cuda_runtime.cpp").read_text())
        script(folder / "nvcc", f'exec {NVCC} "$@" -cudart none -L{folder} -Xlinker -l:libcuda.so.1')
        for name in ("npubench", "ops"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(".build", "*_cuda"))
        shutil.copy(ROOT / "bench.py", folder)

    folder = bench.root = build_once("gpu", make)
    bench.env.pop("NPUBENCH_CUDA", None)
    bench.env.update(LD_LIBRARY_PATH=str(folder), NPUBENCH_NVCC=str(folder / "nvcc"), NPUBENCH_NPU="off")
    bench.env.update(STANDIN_GPU_ID=str(os.getpid()))


def cuda(bench, *words, **options):
    return bench.record("abs", *words, code=1, **options)["cuda"]


def test_figures_flags_and_errors(bench, gpu):
    large = cuda(bench, "--size", "1M", CUDA_VISIBLE_DEVICES=3)
    assert (large["backend"], large["title"], large["flags"]) == ("gpu", "CUDA (Stand-in GPU 3)", [])
    assert (large["status"], large["differences"]) == ("FAIL", {"never written": 1 << 20})  # no kernel really ran
    assert (large["latency_us"], large["launches"], large["time_us"], large["spread"]) == (21.5, 100, 20, 0)
    assert (large["gb_per_s"], large["copy_share"]) == (pytest.approx(8 * 2**20 / 20e3), pytest.approx(18 / 20))
    small = cuda(bench, STANDIN_KERNEL_US=1.2)
    assert (small["flags"], small["copy_share"]) == (["launch-bound", "in cache"], None)
    # The L2 holds 1 MiB, and the tensors are 4 MiB.
    assert cuda(bench, "--size", "512K", STANDIN_NOISE=1)["flags"] == ["in cache", "noisy"]

    for failing, words in {
        "cudaMalloc:2": "out of memory",
        "cudaGetLastError:209": "another GPU architecture",
        "cudaSetDevice:35": "older than the toolkit",
        "cudaSetDevice:46": "exclusive-process mode",
        "cudaDeviceSynchronize:700": "far outside its tensors",
        "cuInit:34": "the toolkit's stub",
        "cuInit:803": "driver does not start",
    }.items():
        result = cuda(bench, STANDIN_CUDA_FAIL=failing)
        assert result["status"] == "ERROR" and words in result["reason"], failing

    copies = [bench.start("run", "abs", "--format", "jsonl", STANDIN_BUSY_FILE=bench.folder / "busy") for _ in range(2)]
    assert all('"status": "FAIL"' in copy.communicate()[0] for copy in copies)  # none met another on the GPU


def test_an_installed_driver_that_cannot_be_used_is_no_reason_for_the_cpu(bench, gpu):
    assert "CUDA_VISIBLE_DEVICES=''" in cuda(bench, CUDA_VISIBLE_DEVICES="")["reason"]
    assert "driver (CUDA 10.2) is older than the toolkit" in cuda(bench, STANDIN_DRIVER=10020)["reason"]
    assert "architecture, sm_770: pass a newer --nvcc" in cuda(bench, STANDIN_MAJOR=77)["reason"]


def test_an_nvcc_that_does_not_know_the_gpu_is_passed_over(bench, gpu):
    text = "[ $1 = --version ] && echo V13.9.1 || echo compute_90"
    bench.env["PATH"] = f"{bench.root}:{bench.env['PATH']}"
    too_new = script(bench.folder / "new/bin/nvcc", text)
    assert "sm_80: pass an older --nvcc" in cuda(bench, NPUBENCH_NVCC=too_new)["reason"]
    assert cuda(bench, NPUBENCH_NVCC="", CUDA_HOME=too_new.parent.parent)["install"] != "nvcc 13.9.1"


def test_a_users_launch_is_checked_guarded_and_timed(bench, gpu):
    (bench.folder / "copy.py").write_text(COPY_ENTRY)
    (bench.folder / "copy.cu").write_text(COPY_KERNEL)

    def run(*modes, **env):
        (bench.folder / "cases.csv").write_text("op,mode\n" + "".join(f"copy,{mode}\n" for mode in modes))
        records = bench.records("--cases", "cases.csv", "--ops-dir", ".", code=None, **env)
        return {record["case"]["attributes"].get("mode", "right"): record["cuda"] for record in records}

    def summary(result):
        return result["status"], result["time_us"], " ".join(result["notes"]).partition(":")[0]

    modes = "right", "default", "waits", "other", "past", "far", "wide", "three", "once", "table"
    found = run(*modes, STANDIN_KERNEL_US=1)
    assert summary(found["right"]) == ("PASS", 19, "")
    assert summary(found["default"]) == summary(found["waits"]) == ("PASS", 20.5, "timed by events, not in a graph")
    assert summary(found["table"]) == ("PASS", 38.5, "timed by events, not in a graph")
    assert summary(found["other"]) == ("PASS", None, "not timed")
    assert found["three"]["time_us"] == 3 and "launch-bound" in found["three"]["flags"]  # against three empty kernels
    untimed = run("right", STANDIN_CUDA_FAIL="cudaEventRecord:999")["right"]
    assert summary(untimed) == ("PASS", None, "the timing did not finish")
    for result, status, words in [
        (found["past"], "FAIL", "20 bytes past the end of out"),
        (found["far"], "FAIL", "1,000,000 bytes past the end of out"),
        (found["once"], "FAIL", "at index 0 of out, and the second gave"),
        (found["wide"], "ERROR", "a block has 1 to 1024 threads"),
        (run("right", STANDIN_CUDA_FAIL="cudaGraphLaunch:700")["right"], "FAIL", "a later launch failed"),
    ]:
        assert result["status"] == status and words in result["reason"], result["reason"]

    (bench.folder / "copy.cu").write_text(COPY_KERNEL.replace("nothing() {}", "nothing() { missing; }"))
    assert f"{bench.folder}/copy.cu:2: error" in run("right")["right"]["reason"]


def test_a_slow_kernel_gets_fewer_launches(bench, gpu):
    slow = cuda(bench, STANDIN_KERNEL_US=1.2e6)
    assert (slow["launches"], slow["time_us"]) == (1, pytest.approx(1.2e6, rel=1e-3))


def test_a_build_takes_wgmma_shows_warnings_and_finds_the_first_error(bench, gpu):
    source, words = bench.folder / "own.cu", ("build", "own.cu", "--cuda", "gpu")
    kernel = '__global__ void k() { int error; asm volatile("wgmma.fence.sync.aligned;"); }'
    source.write_text(kernel + "\nint main() { k<<<1, 128>>>(); }\n")
    assert f"{source}:1: warning" in bench(*words, STANDIN_MAJOR=9).stderr
    no_gpu = {"LD_LIBRARY_PATH": "", "NPUBENCH_NVCC": NVCC}
    assert "no libnosuch.so" in bench(*words, code=1, NVCC_APPEND_FLAGS="-lnosuch", **no_gpu).stderr
    source.write_text("int first = missing;\n" + "".join(f"int {'a' * 900}{i} = gone;\n" for i in range(90)))
    assert f'{source}:1: error: identifier "missing"' in bench(*words, code=1, **no_gpu).stderr


def test_a_users_plain_programs(bench, gpu):
    programs = {
        "printf 'result[0] = -1.5e-3\\nresult[1] = -nan\\nresult[2] = inf\\nCUDA_TIME_US=2.431'": "RAN",
        "echo 'result[0] = 0.000000'; echo CUDA_TIME_US=0.000": "ERROR",
        "echo 'result[0] = 1'": "ERROR",
        "echo CUDA_TIME_US=2; exit 3": "ERROR",
        "sleep 100": "TIMEOUT",
    }
    names = [script(bench.folder / f"mine/own{i}_cuda", text).name[:-5] for i, text in enumerate(programs)]
    results = {r["case"]["op"]: r["cuda"] for r in bench.records(*names, "--ops-dir", "mine", "--timeout", 2, code=1)}
    assert [results[name]["status"] for name in names] == list(programs.values())
    assert results["own0"]["outputs"] == [-0.0015, "nan", "inf"]
    bench.assert_nothing_left()


def test_a_users_program_with_its_own_main_is_built_alone(bench, gpu):
    source = bench.folder / "my $(ops)/own.cu"
    source.parent.mkdir()
    source.write_text('#include <stdio.h>\nint main() { puts("result[0] = 7\\nCUDA_TIME_US=1.5"); }\n')
    result = bench.record("own", "--ops-dir", source.parent, code=1)["cuda"]
    assert (result["status"], result["outputs"], result["latency_us"]) == ("RAN", [7], 1.5)
    assert list(source.parent.iterdir()) == [source]
