"""Some of the benchmark's wrong and right CUDA kernels, built and run by the product."""

import pytest

from benchmarks.wrong_kernels import run_kernel
from benchmarks.wrong_kernels_table import RIGHT, WRONG
from tests.numpy_kernels import FLOATS


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    return tmp_path / "kernel"


@pytest.mark.parametrize("kind", WRONG)
def test_a_default_run_fails_a_wrong_kernel_of_each_kind(kind, folder):
    kernel = WRONG[kind][0]
    (record,) = run_kernel(kernel, (kernel.dtype,), folder)
    assert record.cuda.status == "FAIL"


@pytest.mark.parametrize("op", ["gelu", "my_softmax", "layer_norm"])
def test_the_usual_formula_of_a_users_operator_passes(op, folder):
    kernel = next(kernel for kernel in RIGHT if kernel.op == op)
    assert [record.cuda.status for record in run_kernel(kernel, FLOATS, folder)] == ["PASS"] * 3
