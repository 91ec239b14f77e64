"""Ordinary CUDA on the CPU: right kernels pass, and wrong ones are named with their cause and line."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from npubench.backends.cuda.cpu.toolkit import find_cpu_compiler
from npubench.model.settings import Settings
from tests.conftest import NVCC, ROOT, Bench, needs_nvcc, script

KERNELS = Path(__file__).with_name("kernels")


def kernels_in(*files):
    return [
        name
        for file in files
        for name in re.findall(r"^(?:KERNEL|LAUNCHER)\((\w+)", (KERNELS / file).read_text(), re.M)
    ]


def at(file, text):
    """How a message names the one line that holds `text`."""
    (number,) = (n for n, line in enumerate((KERNELS / file).read_text().splitlines(), 1) if text in line)
    return f"at {file}:{number}"


RIGHT = kernels_in("right.cuh", "production.cuh", "values.cuh")
CAUSES = {
    "no_barrier": ["race (missing barrier): thread 63 read byte 0 of __shared__ parts", "thread 0 wrote"],
    "no_barrier_before_reuse": [f"thread 40 wrote byte 20 of __shared__ parts {at('wrong.cuh', 'parts[5] = 0')}"],
    "lockstep_assumed": ["missing barrier", "__syncwarp()"],
    "race_into_a_variable": ["kernel stage_with_no_barrier", "missing barrier"],
    "no_atomic": ["race between blocks", f"of out {at('wrong.cuh', 'void add_column')}", "Use an atomic"],
    "zeroes_beside_atomics": ["missing barrier", "of out"],
    "barrier_in_a_branch": ["divergent barrier", at("wrong.cuh", "if (T < 32) __syncthreads")],
    "shuffle_in_a_branch": ["divergent shuffle", "lane 16 is at __syncthreads()", at("right.cuh", "value += __shfl")],
    "shuffle_from_a_returned_lane": ["divergent shuffle: thread 0 read lane 16"],
    "one_shuffle_more": ["divergent shuffle", "different numbers"],
    "lane_outside_the_mask": ["lane 16 is not in the mask 0x0000ffff"],
    "unwritten": ["shared memory that was never written: thread 0 read byte 4 of __shared__ limits"],
    "misaligned": ["misaligned address", "multiple of 16 bytes, and is at byte 4 of x"],
    "reads_past_the_end": [f"block 3, thread 0: read 4 bytes past the end of x {at('wrong.cuh', '+ 0 * x[')}"],
    "reads_before_the_start": ["read 1 byte before the start of x"],
    "writes_past_the_end": ["20 bytes past the end of out"],
    "writes_far_away": ["wrote 4194292 bytes past the end of out"],
    "overruns_shared_memory": ["thread 63: wrote 4 bytes past the end of __shared__ parts"],
    "no_dynamic_shared_memory": ["past the end of the launch's 0 bytes of dynamic shared memory"],
    "null_pointer": ["null pointer", at("wrong.cuh", "null_pointer")],
    "fails_an_assert": ["block 2, thread 7: assert("],
    "ptx": [f"inline PTX (cp.async.wait_all) {at('wrong.cuh', 'cp.async')}", "--cuda-via"],
    "host_pointer": ["not device memory", "host pointer"],
    "host_reads_the_device": [f"host code read out {at('wrong.cuh', 'out[1] += 1')}, which is device memory"],
    "cast_to_a_narrow_integer": [f"cast 128 to int8 {at('wrong.cuh', '(signed char)')}, which cannot hold it"],
    "traps": [f"called __trap() {at('wrong.cuh', '__trap')}"],
    "forgets_to_zero": ["nan"],
    "block_too_large": ["block of (64, 32, 1) threads is invalid"],
    "too_much_shared_memory": ["50000 bytes of dynamic shared memory", "cudaFuncSetAttribute"],
    "race_on_half_a_word": ["missing barrier): thread 40 read byte 0 of __shared__ first", "which thread 0 wrote"],
    "fence_for_a_barrier": ["missing barrier): thread 63 read byte 0 of __shared__ sum"],
    "reads_beside_atomics": ["missing barrier): thread 63 read byte 0 of __shared__ sum"],
    "two_stores_and_a_read": ["missing barrier): thread 1 wrote byte 0 of __shared__ last"],
    "store_after_the_fence": ["race between blocks", "of __device__ staged"],
    "fence_of_the_block": ["race between blocks", "of __device__ staged"],
    "plain_counter": ["race between blocks", "of __device__ tickets"],
    "last_by_index": ["the order in which its blocks run", "of __device__ staged"],
    "atomic_of_the_block": ["race between blocks", at("wrong.cuh", "atomicAdd_block")],
    "race_far_into_a_workspace": ["race between blocks", "byte 20971520 of workspace"],
    "streams_with_no_event": ["race between streams", "which cudaMemset wrote in another stream"],
    "host_does_not_wait": ["race with the host", at("wrong.cuh", 'printf("%f"'), "cudaStreamSynchronize"],
    "static_host_memory": ["read the host's variable kOnes", "not device memory"],
    "address_of_a_symbol": ["wrote __device__ staged", "cudaGetSymbolAddress"],
    "memset_of_a_symbol": ["cudaMemset wrote __device__ staged by the host's address"],
    "host_writes_a_constant": [f"host code wrote __constant__ scale {at('wrong.cuh', 'scale[1] = 2')}"],
    "host_copies_device_memory": [f"host code wrote out {at('wrong.cuh', 'memcpy(out')}"],
    "reference_to_the_host": ["not device memory", "reference"],
    "over_its_launch_bounds": ["a block of 64 threads is invalid: its __launch_bounds__ allow 32"],
    "limit_of_another_kernel": ["90000 bytes of dynamic shared memory, and the limit of this kernel is 49152"],
    "static_and_dynamic_together": ["256 bytes of static and 49152 of dynamic shared memory"],
    "unset_maximum": ["the second gave", "local variables"],
    "past_a_local_array": ["index past a local", at("wrong.cuh", "% 5]")],
    "cub_result_in_another_thread": [
        "only thread 0 gets the result of cub::BlockReduce",
        at("wrong.cuh", ">(storage)"),
    ],
    "cub_storage_used_again": ["missing barrier", "__shared__ storage"],
}


@pytest.fixture(scope="module")
def results(build_once):
    """The CUDA side's result for each kernel, from one run."""

    def run(folder):
        (folder / "cases.csv").write_text("\n".join(["kernel", *RIGHT, *kernels_in("wrong.cuh")]))
        flags = ["--ops-dir", KERNELS, "--cases", "cases.csv", "--cuda", "cpu", "--format", "jsonl"]
        (folder / "records").write_text(Bench(folder)("run", "sums", *flags, code=1).stdout)

    records = map(json.loads, (build_once("cuda_on_cpu", run) / "records").read_text().splitlines())
    return {record["call"]["attributes"]["kernel"]: record["cuda"] for record in records}


@pytest.mark.parametrize("kernel", RIGHT)
def test_a_right_kernel_passes(results, kernel):
    assert results[kernel]["status"] == "PASS", results[kernel]["reason"]


@pytest.mark.parametrize("kernel", kernels_in("wrong.cuh"))
def test_a_wrong_kernel_is_named_with_its_cause(results, kernel):
    assert results[kernel]["status"] in ("FAIL", "ERROR")
    for words in CAUSES[kernel]:
        assert words in results[kernel]["reason"]


def test_a_threads_fault_is_a_fail_and_a_refused_launch_an_error(results):
    statuses = [results[kernel]["status"] for kernel in ("misaligned", "barrier_in_a_branch", "over_its_launch_bounds")]
    assert statuses == ["FAIL", "FAIL", "ERROR"]


def test_a_shuffle_in_place_of_a_barrier_gets_a_note(results):
    noted = {kernel for kernel in RIGHT if any("add __syncwarp()" in note for note in results[kernel]["notes"] or ())}
    assert noted == {"shuffle_for_a_barrier"}


@needs_nvcc
def test_the_kernels_are_cuda_that_nvcc_accepts(tmp_path):
    command = [NVCC, "-arch=sm_90", "-ptx", "-I", ROOT / "ops", KERNELS / "sums.cu", "-o", tmp_path / "sums.ptx"]
    subprocess.run(command, check=True)


def error_for(bench, source):
    script(bench.folder / "my ops/own.cu", "").write_text(source)
    (bench.folder / "my ops/own.py").write_text("domain = (-1, 1)\ndef reference(x):\n    return x\n")
    side = bench.record("own", "--ops-dir", "my ops", "--cuda", "cpu", code=1)["cuda"]
    assert side["status"] == "ERROR"
    return side["reason"]


@pytest.mark.parametrize(
    ("source", "feature"),
    [
        ("using namespace nvcuda;", "tensor cores"),
        ("float f(float x) { return erfcxf(x); }", "this function of CUDA"),
        ("#include <cub/device/device_scan.cuh>", "this part of CUB"),
        ("void f() { cudaLaunchHostFunc(0, 0, 0); }", "cudaLaunchHostFunc"),
    ],
)
def test_what_is_not_supported_is_named(bench, source, feature):
    message = error_for(bench, f"\n{source}\n")
    assert feature in message and "--cuda-via" in message and "own.cu:2" in message


def test_a_compile_error_keeps_its_line_after_rewritten_code(bench):
    source = (
        "__global__ void k(int*) { __shared__\nint a[2],\nb; }\nvoid f() { k\n<<<1,\n1>>>\n(NULL); }\nint x = typo;\n"
    )
    message = error_for(bench, source)
    assert "my ops/own.cu:8:" in message and "typo" in message and "--cuda-via" not in message


SCALES = """#include <cuda_fp8.h>
#include "npubench.h"
/*
UNARY(own, x)
*/
__device__ int calls;
template <class T> __global__ void scale(const T* x, T* out, int mistake) {
  __shared__ float factor;
  if (threadIdx.x == 0) factor = 1, ++calls;
  if (mistake != 1) __syncthreads();
  while (mistake == 2 && *(volatile int*)&calls > 1) {}
  out[threadIdx.x] = T(float(x[threadIdx.x]) * factor);
}
void launch(const npubench::Call& call, npubench::Stream) {
  const int mistake = call.attribute<int>("mistake");
  NPUBENCH_DISPATCH(T, call["x"], (float32, float16, float8_e5m2),
                    scale<T><<<1, 64>>>(call["x"].data<T>(), call["out"].data<T>(), mistake));
}
"""


def test_dispatch_a_macro_in_a_comment_and_a_second_call_that_hangs(bench):
    (bench.folder / "own.cu").write_text(SCALES)
    (bench.folder / "own.py").write_text(
        "from npubench import Input\nshape = (64,)\nattributes = {'mistake': 0}\n"
        "def inputs(shape, dtype):\n    return {'x': Input(shape, dtype)}\ndef reference(x):\n    return x\n"
    )
    (bench.folder / "cases.csv").write_text("dtype,mistake\nfloat32,0\nfloat16,0\nbfloat16,0\nfloat32,1\n")
    words = ["own", "--ops-dir", ".", "--cuda", "cpu", "--npu", "off"]
    sides = [record["cuda"] for record in bench.records(*words, "--cases", "cases.csv", code=1)]
    assert [side["status"] for side in sides] == ["PASS", "PASS", "SKIPPED", "FAIL"]
    assert "and not in bfloat16" in sides[2]["reason"] and "missing barrier" in sides[3]["reason"]
    hung = bench.record(*words, "--set", "mistake=2", "--timeout", "2", code=1)["cuda"]
    assert hung["status"] in ("FAIL", "TIMEOUT") and "did not end" in hung["reason"]


@needs_nvcc
def test_the_toolkits_libcudacxx_runs_and_its_atomics_publish(bench):
    if not find_cpu_compiler(Settings().on_this_machine()).libcudacxx:
        pytest.skip("this toolkit has no libcu++")
    flags = ["--ops-dir", KERNELS / "libcudacxx", "--cuda", "cpu", "--npu", "off", "--set", "releases=true"]
    flags += ["--set", "releases=false"]
    right, wrong = (record["cuda"] for record in bench.records("total", *flags, code=1))
    assert right["status"] == "PASS", right["reason"]
    assert wrong["status"] == "FAIL" and "race between blocks" in wrong["reason"]
