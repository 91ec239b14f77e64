"""The GPU route, built by the real nvcc and run against a stand-in driver and runtime."""

import os

import pytest

from tests.conftest import NVCC, needs_nvcc, script
from tests.standin.packages import HERE, compile_library

pytestmark = needs_nvcc


@pytest.fixture
def gpu(bench, build_once):
    def make(folder):
        compile_library(folder / "libcuda.so.1", (HERE / "cuda_runtime.cpp").read_text())
        script(folder / "nvcc", f'exec {NVCC} "$@" -cudart none -L{folder} -Xlinker -l:libcuda.so.1')

    folder = build_once("gpu", make)
    bench.use_own_checkout()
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
    assert "noisy" in cuda(bench, STANDIN_NOISE=1)["flags"]

    for failing, words in {
        "cudaMalloc:2": "out of memory",
        "cudaGetLastError:209": "another GPU architecture",
        "cudaSetDevice:35": "older than the toolkit",
        "cudaSetDevice:100": "no GPU is visible",
        "cudaStreamSynchronize:700": "cudaErrorIllegalAddress",
        "cudaGraphLaunch:999": "cudaGraphLaunch",
        "cudaEventElapsedTime:999": "cudaEventElapsedTime",
        "cuInit:803": "driver does not start",
    }.items():
        result = cuda(bench, STANDIN_CUDA_FAIL=failing)
        assert result["status"] == "ERROR" and words in result["reason"], failing

    copies = [bench.start("run", "abs", "--format", "jsonl", STANDIN_BUSY_FILE=bench.folder / "busy") for _ in range(3)]
    assert all('"status": "FAIL"' in copy.communicate()[0] for copy in copies)  # none met another on the GPU


def test_an_installed_driver_that_cannot_be_used_is_no_reason_for_the_cpu(bench, gpu):
    assert "CUDA_VISIBLE_DEVICES=''" in cuda(bench, CUDA_VISIBLE_DEVICES="")["reason"]
    assert "driver (CUDA 10.2) is older than the toolkit" in cuda(bench, STANDIN_DRIVER=10020)["reason"]
    assert "does not know this GPU's architecture" in cuda(bench, STANDIN_MAJOR=77)["reason"]


@pytest.mark.parametrize(
    "text, status, outputs",
    [
        (
            "printf 'result[0] = -1.5e-3\\nresult[1] = -nan\\nresult[2] = inf\\nCUDA_TIME_US=2.431'",
            "RAN",
            [-0.0015, "nan", "inf"],
        ),
        ("echo 'result[0] = 0.000000'; echo CUDA_TIME_US=0.000", "ERROR", []),
        ("echo 'result[0] = 1'", "ERROR", []),
        ("echo CUDA_TIME_US=2; exit 3", "ERROR", []),
        ("sleep 100", "TIMEOUT", []),
    ],
)
def test_a_users_plain_program(bench, gpu, text, status, outputs):
    script(bench.folder / "mine/own_cuda", text)
    result = bench.record("own", "--ops-dir", "mine", "--timeout", 2, code=int(status != "RAN"))["cuda"]
    assert (result["status"], result["outputs"]) == (status, outputs)
    bench.assert_nothing_left()


def test_a_users_program_with_its_own_main_is_built_alone(bench, gpu):
    source = bench.folder / "my $(ops)/own.cu"
    source.parent.mkdir()
    source.write_text('#include <stdio.h>\nint main() { puts("result[0] = 7\\nCUDA_TIME_US=1.5"); }\n')
    result = bench.record("own", "--ops-dir", source.parent)["cuda"]
    assert (result["status"], result["outputs"], result["latency_us"]) == ("RAN", [7], 1.5)
    assert list(source.parent.iterdir()) == [source]
