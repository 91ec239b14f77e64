"""`Input(strides=...)` reaches every kernel as that view."""

import importlib.util

import pytest

ENTRY = """from npubench import Input
shape = (5, 7)
dtypes = ["float32"]
def inputs(shape, dtype):
    return {"x": Input(shape, dtype, strides=(1, 8)), "y": Input(shape, dtype, strides=(20, 2))}
def reference(x, y):
    return {"y": x + y}
def pytorch(x, y):
    assert (x.stride(), y.stride()) == ((1, 8), (20, 2))
    return {"y": y.add_(x)}
attributes = {"mistake": 0}
"""
KERNEL = """#include "npubench.h"
__global__ void add(const float* x, float* y, int x0, int x1, int y0, int y1, int mistake) {
  y[blockIdx.x * y0 + threadIdx.x * y1] += x[blockIdx.x * x0 + threadIdx.x * x1];
  if (mistake == 2 && !blockIdx.x && !threadIdx.x) y[1] = 0;
}
void launch(const npubench::Call& call, npubench::Stream stream) {
  const npubench::Tensor &x = call["x"], &y = call.output(0);
  const int mistake = call.attribute<int>("mistake");
  if (x.is_dense() || y.offset_of(8) != 22) npubench::fail("no view");
  add<<<x.shape(0), x.shape(1), 0, stream>>>(x.data<float>(), y.data<float>(), mistake == 1 ? 7 : x.stride(0),
                                             mistake == 1 ? 1 : x.stride(-1), y.stride(0), y.stride(1), mistake);
}
"""


def test_a_cuda_kernel_gets_the_view_and_must_follow_it(bench):
    (bench.folder / "view.py").write_text(ENTRY)
    (bench.folder / "view.cu").write_text(KERNEL)
    mistakes = [word for number in range(3) for word in ("--set", f"mistake={number}")]
    records = bench.records("view", "--ops-dir", ".", "--npu", "off", *mistakes, code=1)
    right, takes_it_for_dense, writes_a_gap = (record["cuda"] for record in records)
    assert right["status"] == "PASS"
    assert takes_it_for_dense["status"] == "FAIL"
    assert writes_a_gap["status"] == "FAIL" and "y, in element 1" in writes_a_gap["reason"]


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
def test_a_pytorch_function_gets_the_view(bench):
    (bench.folder / "view.py").write_text(ENTRY)
    assert bench.record("view", "--ops-dir", ".", "--npu", "off")["cuda"]["status"] == "PASS"


def test_strides_that_overlap_are_refused(bench):
    (bench.folder / "view.py").write_text(ENTRY)
    assert "two values of 9x7 in one place" in bench.refusal("run", "view", "--ops-dir", ".", "--size", "9x7")
