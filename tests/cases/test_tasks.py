"""Task folders in cann-bench's form, and choosing rows of any table."""

import importlib.util
import json

import numpy as np
import pytest

import npubench
from npubench.system.progress import Progress
from tests.numpy_kernels import Trial

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
PROTO = """operator:
  name: Exp  # 与内置算子同名
  inputs:
  - {name: x, dtype: [float16, float32]}
  - {name: shift, dtype: [int32], optional: true}
  outputs:
  - {name: level, dtype: [int8]}
  - name: place
    compare: false
    index_gather: {input: x, dim_attr: dim}
  precision_thresholds: {int8: 1, float32: 0.5}
  schema: exp(Tensor x, int dim, Tensor? shift=None, float gain=2.0) -> (Tensor level, Tensor place)
"""
GOLDEN = """import torch
def exp(x, dim, shift=None, gain=2.0):
    level = x.float() * gain + (0 if shift is None else shift)
    return level.round().to(torch.int8), x.argmax(dim).to(torch.int32)
def get_input(x, shift, **others):
    return [x.round(), shift]
"""
ROWS = """cases:
- {case_id: 1, input_shape: [[5, 40], [40]], dtype: [float32, int32], attrs: {dim: 1, gain: 1e-0}, value_range: [2, 9]}
- {case_id: 2, input_shape: [[2, 30]], dtype: [float16], attrs: {dim: -1, shift: null}, value_range: [[-3, 3]]}
- {case_id: 3, input_shape: [[32768, 4096]], dtype: [float16], attrs: {dim: 0}, value_range: [-inf, inf]}
"""
KERNEL = """#include "npubench.h"
__global__ void kernel(const float* x, const int* shift, int8_t* level, int* place, int n, float gain, int off) {
  int last = 0;
  for (int i = 0; i < n; ++i) {
    level[blockIdx.x * n + i] = x[blockIdx.x * n + i] * gain + shift[i] + off;
    if (x[blockIdx.x * n + i] >= x[blockIdx.x * n + last]) last = i;
  }
  place[blockIdx.x] = last;
}
void launch(const npubench::Call& call, npubench::Stream stream) {
  kernel<<<call["x"].shape(0), 1, 0, stream>>>(call["x"].data<float>(), call["shift"].data<int>(),
      call["level"].data<int8_t>(), call["place"].data<int>(), call["x"].shape(1), call.attribute<float>("gain"),
      atoi(getenv("OFF_BY")));
}
"""


@pytest.fixture
def task(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    folder = tmp_path / "tasks/level1/mine"
    folder.mkdir(parents=True)
    (folder / "proto.yaml").write_bytes(PROTO.replace("\n", "\r\n").encode("gbk"))
    (folder / "golden.py").write_text(GOLDEN)
    (folder / "cases.yaml").write_text(ROWS)
    times = {"1": {"baseline_perf_us": 3.75, "t_hw_us": 1.31}, "3": {"baseline_perf_us": 13.1, "t_hw_us": 1.31}}
    (tmp_path / "tasks/metadata").mkdir()
    (tmp_path / "tasks/metadata/950pr.json").write_text(json.dumps({"level1": {"mine": times}}))
    return folder


@needs_torch
def test_with_no_kernel_the_golden_runs_and_a_built_in_kernel_of_its_name_does_not(task, tmp_path):
    records = npubench.run(cases=task, sample=2, npu="estimate", save_inputs=tmp_path / "saved")
    assert [(r.case.name, r.cuda.status, r.cuda.backend) for r in records] == [
        ("exp-2", "PASS", "torch"),
        ("exp-1", "PASS", "torch"),
    ]
    assert "golden.py computes in float32" in records[0].cuda.notes[-1]
    assert [(tensor.name, tensor.dtype) for tensor in records[0].call.outputs] == [
        ("level", "int8"),
        ("place", "int32"),
    ]
    x, shift = (np.load(tmp_path / f"saved/exp-1.{name}.npy") for name in ("x", "shift"))
    assert set(x.ravel()) == set(range(2, 10)) and set(shift) <= set(range(2, 10))


@needs_torch
def test_a_kernel_is_held_to_index_gather_and_the_integer_threshold(task, tmp_path, monkeypatch):
    (tmp_path / "exp.cu").write_text(KERNEL)
    for off_by, status in (("1", "PASS"), ("2", "FAIL")):
        monkeypatch.setenv("OFF_BY", off_by)
        (record,) = npubench.run("exp-1", cases=task, ops_dir=tmp_path, npu="off", cuda="cpu")
        assert record.cuda.status == status and "have another answer" in record.cuda.notes[-1]


@needs_torch
def test_an_estimate_computes_no_large_reference_and_only_measured_times_are_shown(task):
    small, _, large = npubench.run(cases=task, npu="estimate", cuda="off")
    assert "cann-bench measured 3.75 µs" in small.npu.notes[0] and small.npu.expected
    assert (large.npu.status, large.npu.notes, large.npu.expected) == ("ESTIMATE", (), ())
    assert [tensor.shape for tensor in large.call.outputs] == [(32768, 4096), (4096,)]


@needs_torch
def test_resume_notices_an_edit_of_the_golden(task, tmp_path):
    def run(**flags):
        return npubench.run("exp-2", cases=task, npu="estimate", cuda="off", results=tmp_path / "r.jsonl", **flags)[0]

    first = run()
    assert run(resume=True).finished == first.finished
    (task / "golden.py").write_text(GOLDEN.replace("* gain", "* gain + 1"))
    assert run(resume=True).npu.expected[0] == first.npu.expected[0] + 1


@needs_torch
@pytest.mark.parametrize(
    "name, text, words",
    [
        ("golden.py", None, "has no golden.py"),
        ("golden.py", "def other(): pass", "has no function exp"),
        ("golden.py", "1 / 0", "golden.py, line 1: it raised ZeroDivisionError"),
        ("proto.yaml", "operator: [", "is not YAML"),
        ("proto.yaml", "operator: {name: x}", "it lacks 'inputs'"),
        ("cases.yaml", "rows: []", "must hold `cases`"),
        ("cases.yaml", ROWS.replace("gain", "gian"), "row 1, column attrs: exp has no attribute gian"),
    ],
)
def test_a_broken_task_is_named(task, name, text, words):
    (task / name).write_text(text) if text else (task / name).unlink()
    with pytest.raises(ValueError, match=words):
        npubench.run(cases=task, npu="estimate", cuda="off")


def test_a_name_and_a_sample_choose_rows_of_any_table(bench):
    rows = "big,abs,1M,float32\nhalf,abs,9,float16\nsmall,abs,7,float32\n,exp,8,float32\n"
    (bench.folder / "t.csv").write_text("casename,op,shape,dtype\n" + rows)
    flags = ("--cases", "t.csv", "--npu", "estimate", "--cuda", "off")

    def names(*words):
        return sorted(record["case"]["name"] for record in bench.records(*flags, *words))

    assert names("big", "exp-float32-8") == ["big", "exp-float32-8"]
    assert names("abs", "--sample", 2) == ["half", "small"]
    assert "no row of t.csv: did you mean small?" in bench.refusal("run", *flags, "smal")


@pytest.mark.parametrize(
    "formula, shapes",
    [
        ("{'y': x[:, : x.shape[1] // 2] * w[0], 's': x.sum(0)}", [(40000, 512), (1024,)]),
        ("np.sort(x.ravel())[:100]", [(100,)]),
        ("np.concatenate([x @ w, x @ w])", [(80000,)]),
        ("x[x > 0]", None),
    ],
)
def test_the_shapes_of_a_large_numpy_reference_come_from_small_runs(formula, shapes):
    inputs = "inputs = lambda shape, dtype: {'x': Input(shape, dtype), 'w': Input(shape[-1:], dtype)}\n"
    reference = f"hard_inputs = False\ndef reference(x, w):\n    assert x.size < 1e6\n    return {formula}"
    trial = Trial("mine", shape=(40000, 1024), entry=inputs + reference)
    call = trial.tensors.call_for_an_estimate(Progress())
    assert (call and [tensor.shape for tensor in call.outputs]) == shapes
    assert trial.tensors.expected(Progress()) == () and not (trial.folder / "scratch").exists()
