"""Users' entries: the walk-through of docs/operators.md, and every way in which one can be broken."""

import re
from pathlib import Path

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
    record = bench.record("sigmoid", "--ops-dir", "my_ops", code=1)
    assert (record["npu"]["status"], record["cuda"]["status"], record["cuda"]["max_ulp"]) == ("SKIPPED", "RAN", None)


GENERAL = "from npubench import Input\nreference = abs\ndef inputs(shape, dtype): return "


@pytest.mark.parametrize(
    "text, words",
    [
        ("def reference(x): return x", "must define `domain` or `inputs`"),
        ("domain = (1, 0)\nreference = abs", "domain must be"),
        ("domain = (0, 1)\nreference = abs\naclnn = 'x(); system'", "cannot name an operator"),
        ("domain = (0, 1)\nreference = abs\ndtype = ['half']\nf = lambda dtype: dtype\nf(1)", "did you mean dtypes"),
        ("domain = (0, 1)\nreference = abs\ndtypes = ['float8']", "`dtypes` is wrong: unknown dtype"),
        ("domain = (0, 1)\nreference = abs\nattributes = {'f': abs}", "`attributes` is wrong"),
        ("domain = (0, 1)\nreference = abs\natol = {'out': 1}", "`atol` is wrong: it must be a number"),
        ("domain = (0, 1)\nreference = abs\noutput_dtypes = 'half'", "`output_dtypes` is wrong: it must be a dict"),
        ("def (", "line 1: it raised SyntaxError"),
        ("\nimport no_such_module", "line 2: it raised ModuleNotFoundError"),
        ("raise SystemExit(0)", "it raised SystemExit"),
        ("while True: pass", "did not end within 2 s"),
        (GENERAL + "{'x': Input(shape[1], dtype)}", "line 3: `inputs` raised IndexError"),
    ],
)
def test_a_slip_in_the_entry_is_named(bench, my_ops, text, words):
    (my_ops / "sigmoid.py").write_text(text)
    refusal = bench.refusal("run", "sigmoid", "--ops-dir", "my_ops", "--timeout", 2)
    assert re.search(f"sigmoid.py.*{re.escape(words)}", refusal)


@pytest.mark.parametrize("returned, words", [("[]", "must return a dict"), ("{'x': 3}", "give an Input")])
def test_inputs_of_the_wrong_kind_are_named(bench, my_ops, returned, words):
    (my_ops / "sigmoid.py").write_text(GENERAL + returned)
    assert words in bench.refusal("run", "sigmoid", "--ops-dir", "my_ops")


@pytest.mark.parametrize(
    "reference, status, words",
    [
        ("def reference(x, y): return x", "ERROR", "TypeError"),
        ("def reference(x): return None", "ERROR", "reference"),
        ("def reference(x): raise KeyError('k')", "ERROR", "line 2"),
        ("def reference(x):\n    while True: pass", "TIMEOUT", "did not end within"),
    ],
)
def test_a_reference_that_fails_costs_only_its_own_case(bench, my_ops, reference, status, words):
    (my_ops / "sigmoid.py").write_text(f"domain = (0, 1)\n{reference}")
    broken, sound = bench.records("sigmoid", "abs", "--ops-dir", "my_ops", "--npu", "off", "--timeout", 3, code=1)[:2]
    assert broken["cuda"]["status"] == status and words in broken["cuda"]["reason"]
    assert sound["cuda"]["status"] == "PASS"
    bench.assert_nothing_left()


def test_a_broken_entry_stops_only_its_own_operator(bench, my_ops):
    (my_ops / "sigmoid.py").write_text("raise ValueError('oops')")
    assert bench.record("abs", "--ops-dir", "my_ops")["cuda"]["status"] == "PASS"
    (my_ops / "sound.py").write_text("domain = (1, 2)\nreference = lambda x: x\n")
    records = bench.records("--ops-dir", "my_ops", "--npu", "estimate", "--cuda", "off", code=1)
    errors = [record["npu"]["reason"] for record in records if record["npu"]["status"] != "ESTIMATE"]
    assert len(records) == 2 and len(errors) == 1 and "ValueError: oops" in errors[0]


def test_what_an_entry_prints_stays_out_of_the_results(bench, my_ops):
    entry = my_ops / "sigmoid.py"
    entry.write_text(
        "print('loading')\n" + entry.read_text().replace("    return", "    print('thinking')\n    return")
    )
    record = bench.record("sigmoid", "--ops-dir", "my_ops", "--npu", "off")
    assert record["cuda"]["status"] == "PASS" and "thinking" in Path(record["cuda"]["log"]).read_text()


def test_a_module_beside_the_entries_is_no_operator_and_an_entry_alone_is_one(bench, my_ops):
    (my_ops / "constants.py").write_text("HIGH = 4\n")
    (my_ops / "cube.py").write_text("from constants import HIGH\ndomain = (0, HIGH)\nreference = lambda x: x**3\n")
    assert [row["op"] for row in bench.jsonl("list", "--ops-dir", "my_ops")][49:] == ["sigmoid", "cube"]
    cuda = bench.record("cube", "--ops-dir", "my_ops", "--npu", "estimate")["cuda"]
    assert cuda["status"] == "SKIPPED" and "there is no cube.cu" in cuda["reason"]
    assert not (my_ops / "__pycache__").exists()
