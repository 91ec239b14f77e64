"""`npubench.run`, `Input` and `read_results`, in a Python of their own."""

import re
import subprocess
import sys

import npubench
from tests.conftest import ROOT


def python(bench, code):
    environment = {**bench.env, "PYTHONPATH": str(ROOT)}
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=bench.folder, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run.stdout + run.stderr


def test_it_prints_nothing_and_a_records_attributes_are_its_json_fields(bench, cann):
    code = """if True:
        import json, npubench, numpy
        records = npubench.run("rms_norm", dtype=[numpy.float16, "bf16"], size=(4, 9), set={"epsilon": 1e-3},
                               range=(-2, 2), seed=range(2), npu="simulator", results="r.jsonl")
        assert [(r.npu.status, r.cuda.status) for r in records] == [("PASS", "PASS")] * 4
        assert (records[0].case.shape, records[0].call.attributes) == ((4, 9), {"epsilon": 1e-3})
        assert set(npubench.read_results("r.jsonl")[i].case for i in range(4)) == {r.case for r in records}
        stored = json.loads(open("r.jsonl").readline())
        assert all(hasattr(records[0].npu, name) for name in stored["npu"])
        assert all(hasattr(records[0], name) for name in stored if name != "format")
    """
    assert python(bench, code) == ""
    bench.assert_nothing_left()


def test_a_wrong_call_raises(bench):
    code = """if True:
        import npubench
        for name, flags in (("abs", {"dtpye": "half"}), ("abs", {"npu": "real"}), ("sqr", {}), ("abs", {"size": 0})):
            try:
                npubench.run(name, **flags)
            except (TypeError, ValueError) as error:
                print(error)
    """
    lines = python(bench, code).splitlines()
    assert len(lines) == 4
    assert all(map(re.search, ("did you mean dtype", "not one of auto", "did you mean sqrt", "limit of 1"), lines))


def test_a_second_run_sees_an_edit(bench):
    code = """if True:
        import npubench, pathlib
        folder = pathlib.Path("ops")
        folder.mkdir()
        (folder / "abs.py").write_text("from scale import k\\ndomain = (1, 2)\\nreference = lambda x: k * abs(x)")
        for k in (1, 2):
            (folder / "scale.py").write_text(f"k = {k}")
            print(npubench.run("abs", ops_dir=folder, npu="off")[0].cuda.status)
    """
    assert python(bench, code).split() == ["PASS", "FAIL"]


def test_the_pytest_example_of_the_manual_passes(bench, cann):
    (example,) = re.findall(
        r"```python\n(import npubench\nimport pytest.*?)```", (ROOT / "docs/python.md").read_text(), re.S
    )
    (bench.folder / "test_my_ops.py").write_text(example)
    (bench.folder / "examples").symlink_to(ROOT / "examples")
    assert "passed" in python(bench, "import pytest; raise SystemExit(pytest.main(['test_my_ops.py']))")


def test_a_second_run_sees_an_edit_of_a_module_that_the_reference_imports_late(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    entry = "domain = (1, 2)\ndef reference(x):\n    from late_factor import k\n    return x * 0 + k\n"
    (tmp_path / "constant.py").write_text(entry)
    for k in (2, 3):
        (tmp_path / "late_factor.py").write_text(f"k = {k}\n")
        (record,) = npubench.run("constant", ops_dir=tmp_path, npu="estimate", cuda="off")
        assert record.npu.expected[0] == k
