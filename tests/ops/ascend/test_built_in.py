"""The built-in .asc kernels and the short forms, on the CPU with the checker on."""

import re

import pytest

from tests.conftest import ROOT

MANUAL = (ROOT / "docs/ascend-c.md").read_text()
ON_CPU = ("--npu", "cpu", "--cuda", "off")


def assert_all_pass(records):
    results = [(record["case"], record["npu"]) for record in records]
    assert results and not [(case, npu.get("reason")) for case, npu in results if npu["status"] != "PASS"]


def test_each_operator_passes_with_its_hard_values(bench):
    names = sorted(source.stem for source in (ROOT / "ops").glob("*.cu"))
    assert len(names) == 49
    assert_all_pass(bench.records(*names, *ON_CPU))


@pytest.mark.parametrize(
    "words",
    [
        "add atan2 --size 1,300001 --dtype float16",
        # Lines of several tiles, which are cut into segments, and lines so short that padding fills most of a tile.
        "reduce_sum_ar reduce_max_ar rms_norm --size 3x40001,700x3 --dtype bfloat16",
        "reduce_sum_ra reduce_max_ra --size 9001x17,5x1100 --dtype float16",
        "softmax gather --size 2x4200x3,5x4100 --set dim=1 --dtype bfloat16",
        "gather --size 40x50 --dtype int8",
        "mat_mul --size 130x300x140 --set bias=140 --set transA=True --set transB=True --dtype float32,bfloat16",
        "mat_mul --size 1x131x9,78x250x66 --set format=(ND,NZ) --dtype float16",
        "mat_mul --size 130x67x140 --set hf32=True --dtype float32",
    ],
)
def test_awkward_shapes_pass(bench, words):
    assert_all_pass(bench.records(*words.split(), *ON_CPU))


def test_the_manuals_short_form_passes_also_on_a_910b(bench):
    folder = bench.folder / "mine"
    folder.mkdir()
    (folder / "sigmoid.py").write_text((ROOT / "examples/my_ops/sigmoid.py").read_text())
    (folder / "sigmoid.asc").write_text(re.search(r"```cpp\n(#include \"harness_asc.h\".*?)```", MANUAL, re.S)[1])
    words = ("sigmoid", "--ops-dir", "mine", "--dtype", "float32,bfloat16", *ON_CPU)
    assert_all_pass(bench.records(*words, "--soc", "ascend910b"))


def test_a_case_that_a_short_form_cannot_take_is_skipped(bench):
    npu = bench.record("add", "--dtype", "int32", *ON_CPU, code=None)["npu"]
    assert npu["status"] == "SKIPPED" and "int32" in npu["reason"]
