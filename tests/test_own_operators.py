"""The walk-through of docs/operators.md."""

import re

import pytest

from tests.conftest import ROOT


@pytest.fixture
def my_ops(bench):
    """The two files, as the page prints them."""
    page = (ROOT / "docs/operators.md").read_text(encoding="utf-8")
    folder = bench.folder / "my_ops"
    folder.mkdir()
    for name, text in re.findall(r"`my_ops/(sigmoid\.\w+)`:\n\n```\w+\n(.*?)```", page, re.S):
        assert text == (ROOT / "examples/my_ops" / name).read_text()
        (folder / name).write_text(text)
    assert len(list(folder.iterdir())) == 2
    return folder


def test_sigmoid_is_checked_on_both_sides(bench, cann, my_ops):
    for inputs in ("random", "edge"):
        records = bench.records(
            "sigmoid", "--ops-dir", "my_ops", "--dtype", "float32,float16,bfloat16", "--inputs", inputs
        )
        assert [(record["npu"]["status"], record["cuda"]["status"]) for record in records] == [("PASS", "PASS")] * 3
    (my_ops / "sigmoid.cu").write_text((my_ops / "sigmoid.cu").read_text().replace("-x", "x"))
    record = bench.record("sigmoid", "--ops-dir", "my_ops", code=1)
    assert (record["npu"]["status"], record["cuda"]["status"]) == ("PASS", "FAIL")
    assert len(list(my_ops.iterdir())) == 2


def test_without_its_entry_it_only_runs(bench, my_ops):
    (my_ops / "sigmoid.py").unlink()
    record = bench.record("sigmoid", "--ops-dir", "my_ops")
    assert (record["npu"]["status"], record["cuda"]["status"], record["cuda"]["max_ulp"]) == ("SKIPPED", "RAN", None)


@pytest.mark.parametrize(
    "text, words",
    [
        ("def reference(x): return x", "must define `domain`"),
        ("domain = (1, 0)\nreference = abs", "domain must be"),
        ("domain = (0, 1)\ndef reference(x, y): return x", "TypeError"),
        ("domain = (0, 1)\ndef reference(x): return 1", "one value for each element"),
        ("domain = (0, 1)\nreference = abs\naclnn = 'x(); system'", "cannot name an operator"),
        ("def (", "SyntaxError"),
    ],
)
def test_a_slip_in_the_entry_is_named(bench, my_ops, text, words):
    (my_ops / "sigmoid.py").write_text(text)
    assert re.search(f"sigmoid.py.*{words}", bench.refusal("run", "sigmoid", "--ops-dir", "my_ops"))
