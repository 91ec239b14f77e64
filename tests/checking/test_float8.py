"""The two 8-bit floats: their bits, their rule, and their way through each back end."""

import importlib.util
import json
import sys

import ml_dtypes
import numpy as np
import pytest

from npubench.checking.bits import is_nan, round_to, values_of
from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError
from tests.numpy_kernels import Bits, Trial

BOTH = ("float8_e4m3fn", "float8_e5m2")
CAST = "inputs = lambda shape, dtype: {'x': Input(shape, dtype, (-9, 9))}\nreference = lambda x: x\n"


@pytest.mark.parametrize("name, largest, least_normal", [(BOTH[0], 448, 2**-6), (BOTH[1], 57344, 2**-14)])
def test_the_facts_and_every_value(name, largest, least_normal):
    dtype, bits = DTYPES[name], np.arange(256, dtype=np.uint8)
    values = values_of(bits, dtype)
    assert (dtype.max_finite, dtype.min_normal) == (largest, least_normal)
    assert values[np.isfinite(values)].max() == largest and values[1] == dtype.min_subnormal
    assert (is_nan(bits, dtype) == np.isnan(values)).all()
    assert (round_to(values, dtype) == np.where(np.isnan(values), dtype.nan_bits, bits)).all()


def cast(name, values):
    return Trial("mine", entry=CAST + f"output_dtypes = {{'out': '{name}'}}", given=values and [values])


@pytest.mark.parametrize("name", BOTH)
def test_a_cast_must_round_to_nearest_but_may_pass_through_bfloat16(name):
    trial, narrow = cast(name, None), getattr(ml_dtypes, name)
    assert trial.passes(lambda x: Bits(x.astype(narrow).view("u1")))
    assert trial.passes(lambda x: Bits(x.astype(ml_dtypes.bfloat16).astype(narrow).view("u1")))
    kept_bits = np.uint32(-1 << (23 - DTYPES[name].fraction_bits) & 0xFFFFFFFF)
    assert not trial.passes(lambda x: (x.astype("f4").view("u4") & kept_bits).view("f4"))
    assert not cast(name, [DTYPES[name].min_subnormal]).passes([0], side="npu")


@pytest.mark.parametrize("name, saturated, not_finite", [(BOTH[0], 0xFE, 0xFF), (BOTH[1], 0xFB, 0xFC)])
def test_past_its_end_a_cast_may_saturate_or_not(name, saturated, not_finite):
    assert all(cast(name, [-1e6]).passes(Bits([bits])) for bits in (saturated, not_finite))
    assert not cast(name, [-1e6]).passes(Bits([saturated - 0x80]))
    assert not cast(name, [-DTYPES[name].max_finite]).passes(Bits([not_finite]))


def test_an_element_that_is_never_written_fails_also_where_nan_is_right():
    trial = cast(BOTH[0], [np.nan, 1, 1e6])
    start = trial.source(trial.call.outputs[0])
    assert trial.run(Bits(np.array(start).astype(ml_dtypes.float8_e4m3fn).view("u1"))).differences == {
        "never written": 3
    }
    assert trial.passes(Bits([0xFF, 0x38, 0x7E]))


def test_a_reference_that_rounds_itself_gives_the_dtype_and_allows_a_step():
    entry = CAST.replace("x: x", "x: x.astype(__import__('ml_dtypes').float8_e4m3fn)")
    trial = Trial("mine", entry=entry, given=[[1.06]])
    assert trial.call.outputs[0].dtype == BOTH[0] and "one step off" in trial.run([1.125]).notes[0]
    assert trial.passes([1.125]) and not trial.passes([1.25])


def test_without_ml_dtypes_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(SideError, match="pip install ml_dtypes"):
        round_to(np.ones(1), DTYPES[BOTH[0]])


ENTRY = """from npubench import Input
dtypes = ["float8_e4m3fn", "float8_e5m2"]
domain = (-4, 4)
exact = True
reference = lambda x: -x
pytorch = lambda x: (-x.float()).to(x.dtype)
"""
KERNEL = """#include "npubench.h"
__global__ void negate(const uint8_t* x, uint8_t* out) { out[blockIdx.x] = x[blockIdx.x] ^ 0x80; }
void launch(const npubench::Call& call, npubench::Stream stream) {
  negate<<<call["x"].size(), 1, 0, stream>>>(call["x"].data<uint8_t>(), call["out"].data<uint8_t>());
}
"""


@pytest.mark.parametrize("cuda", ["cpu", "torch"])
def test_every_value_reaches_a_kernel(bench, cuda):
    if cuda == "torch" and not importlib.util.find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    (bench.folder / "negate.py").write_text(ENTRY)
    (bench.folder / "negate.cu").write_text(KERNEL)
    words = ("negate", "--ops-dir", ".", "--npu", "off", "--cuda", cuda, "--dtype", "e4m3,e5m2", "--inputs", "all")
    assert [(record["cuda"]["status"], record["cuda"]["checked"]) for record in bench.records(*words)] == [
        ("PASS", 256)
    ] * 2


def test_an_aclnn_function_gets_acls_codes_for_them(bench, cann):
    (bench.folder / "negate.py").write_text(ENTRY + "aclnn = 'aclnnNeg'\n")
    words = ("negate", "--ops-dir", ".", "--cuda", "off", "--dtype", "e4m3,e5m2", "--size", 4)
    bench.records(*words, code=None, STANDIN_ARGUMENTS=bench.folder / "arguments")
    calls = [json.loads(line)["arguments"] for line in (bench.folder / "arguments").read_text().splitlines()]
    assert [(call["self"]["dtype"], call["out"]["dtype"]) for call in calls] == [(36, 36), (35, 35)]
