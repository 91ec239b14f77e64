"""Results files, --resume, `compare` and `report`."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from npubench.model.errors import UsageError
from npubench.reports.formats import FORMATS
from npubench.store.results import from_json, read_results, to_line
from tests.conftest import bare_machine

FORMAT_1 = Path(__file__).parents[1] / "format1.jsonl"


def record(name="exp", op="exp", npu=(), cuda=()):
    return {
        "format": 1,
        "case": {"name": name, "op": op, "dtype": "float32", "shape": [4099], "inputs": "random", "seed": 0},
        "npu": {
            "backend": "simulator",
            "status": "PASS",
            "ticks": 3100,
            "kernel_ticks": 3000,
            "max_ulp": 1,
            **dict(npu),
        },
        "cuda": {
            "backend": "gpu",
            "device": "H100",
            "status": "PASS",
            "time_us": 10.0,
            "spread": 0.01,
            "gb_per_s": 3.3,
            **dict(cuda),
        },
    }


def save(path, *records):
    path.write_text("".join(json.dumps(item) + "\n" for item in records))
    return path


def test_a_file_of_format_1_opens_whole():
    def is_within(old, new):
        if isinstance(old, dict):
            return all(is_within(value, new[key]) for key, value in old.items())
        return len(old) == len(new) and all(map(is_within, old, new)) if isinstance(old, list) else old == new

    stored = [json.loads(line) for line in FORMAT_1.read_text().splitlines()]
    assert len(stored) > 3 and is_within(stored, [json.loads(to_line(r)) for r in read_results(str(FORMAT_1)).records])


@given(st.data())
def test_a_damaged_record_is_refused_or_can_be_reported(data):
    damaged = json.loads(data.draw(st.sampled_from(FORMAT_1.read_text().splitlines())))
    part = data.draw(st.sampled_from([damaged, damaged["case"], damaged["npu"], damaged["cuda"]]))
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(
        st.sampled_from([None, "nan", "inf", -1, 0, 1e308, 10**400, "x", [], [[]], {}, True])
    )
    try:
        parsed = from_json(damaged, "here")
    except UsageError as error:
        assert str(error).startswith("here")
    else:
        assert all(FORMATS[form]([parsed]) for form in ("table", "csv", "markdown", "jsonl"))


def test_a_cut_off_record_is_left_out_and_other_files_are_refused(bench):
    path = save(bench.folder / "r.jsonl", record(), record("b", "abs"))
    path.write_text(path.read_text()[:-40])
    assert "cut off" in bench("report", path).stderr
    bench("run", "neg", "--results", path)
    assert [item["case"]["op"] for item in bench.jsonl("report", path)] == ["exp", "neg"]
    for text, words in ((json.dumps({**record(), "format": 2}), "update npu-cuda-bench"), ("my notes", "not a record")):
        path.write_text(text)
        assert words in bench.refusal("report", path) and words in bench.refusal("run", "abs", "--results", path)
        assert path.read_text() == text


def test_a_side_that_was_cancelled_or_off_keeps_its_result_and_hides_nothing(bench):
    for absent in ({"status": "CANCELLED"}, {"status": "SKIPPED", "backend": "off"}):
        path = save(bench.folder / "r.jsonl", record(), record(npu=absent, cuda={"status": "FAIL"}))
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b" \t \r\n" + b"\0" * 300)
        (merged,) = bench.jsonl("report", path)
        assert (merged["npu"]["status"], merged["cuda"]["status"]) == ("PASS", "FAIL")


def test_resume_reports_no_side_that_is_off_and_saves_missing_outputs(bench, cann):
    words = ("abs", "--results", "r.jsonl", "--resume")
    bench.record(*words)
    assert bench.record(*words, "--npu", "off")["npu"]["status"] == "SKIPPED" and len(cann.calls()) == 1
    bench.record(*words, "--save-outputs", "out")
    assert len(list((bench.folder / "out").iterdir())) == 2
    bench.record("abs", "--save-outputs", "out", code=1, STANDIN_FAULT="crash")
    assert [path.name for path in (bench.folder / "out").iterdir()] == ["abs-float32-4099.cuda.npy"]


def test_fixing_a_wrong_but_quick_kernel_is_no_regression(bench, cann):
    broken = bench("run", "abs", "--cuda", "off", code=1, STANDIN_FAULT="zeros", STANDIN_EXTRA_TICKS=-2000)
    mended = bench("run", "abs", "--cuda", "off")
    assert "last run" not in broken.stderr + mended.stderr and "FAIL -> PASS" in bench("compare").stdout


def test_resume_runs_only_what_is_missing_failed_to_run_or_changed(bench, cann):
    bench.use_own_checkout()
    np.save(bench.folder / "x.npy", np.ones(5))
    (bench.folder / "t.csv").write_text("op,inputs\nabs,\nneg,\nexp,x.npy\n")

    def rerun(*words, **options):
        before = len(cann.calls())
        records = bench.records("--cases", "t.csv", "--results", "r.jsonl", "--resume", *words, **options)
        assert len(records) == 3
        return sorted(call.split()[1] for call in cann.calls()[before:])

    bench("run", "abs", "--results", "r.jsonl")
    assert rerun(code=1, STANDIN_FAULT="crash") == rerun() == ["exp", "neg"]
    assert rerun() == []
    np.save(bench.folder / "x.npy", np.ones(5) * 2)
    assert rerun() == ["exp"]
    with open(bench.root / "ops/neg.cu", "a") as source:
        source.write("// edited\n")
    assert rerun() == ["neg"]
    with open(next((cann.checkout / "math/abs/op_kernel").rglob("*.h")), "a") as source:
        source.write("// edited\n")
    assert rerun(code=1) == rerun(code=1) == ["abs"]  # STALE is no result
    bench("build", "--npu", "simulator", "abs")
    assert "abs" in rerun() and rerun() == []
    assert rerun("--max-ulp", 9) == ["abs", "exp", "neg"]


def test_resume_notices_an_edit_of_a_module_that_an_entry_imports(bench):
    ops = bench.folder / "ops"
    ops.mkdir()
    (ops / "twice.py").write_text("domain = (1, 2)\ndef reference(x):\n    from maths import k\n    return k * x\n")
    (ops / "twice.cu").write_text('#include "harness.cuh"\nUNARY(twice, 2 * x)\n')
    (ops / "maths.py").write_text("from deeper import k\n")
    (ops / "deeper.py").write_text("k = 2\n")
    words = ("run", "twice", "--ops-dir", "ops", "--results", "r.jsonl", "--resume")
    bench(*words)
    assert "1 of 1 cases" in bench(*words).stderr
    saved = (ops / "deeper.py").stat()
    (ops / "deeper.py").write_text("k = 3\n")
    os.utime(ops / "deeper.py", ns=(saved.st_atime_ns, saved.st_mtime_ns))  # as if within the same second
    assert "0 of 1 cases" in bench(*words, code=1).stderr and not (ops / "__pycache__").exists()


def test_an_estimate_never_takes_the_place_of_a_simulators_result(bench, cann):
    words = ("run", "abs", "--results", "r.jsonl")
    bench(*words, code=1, STANDIN_FAULT="zeros")
    assert "1 result(s) of the simulator" in bench.refusal(*words, "--resume", "--npu", "estimate")
    bench(*words, "--npu", "estimate")
    assert bench.jsonl("report", "r.jsonl")[0]["npu"]["status"] == "FAIL"


def test_resume_simulates_what_was_only_estimated(bench, cann):
    words = ("abs", "--results", "r.jsonl", "--resume")
    assert bench.record(*words, "--npu", "estimate")["npu"]["status"] == "ESTIMATE"
    assert bench.record(*words)["npu"]["status"] == "PASS"


def test_the_history_does_not_depend_on_the_order_of_keys(bench, cann):
    bench("run", "abs", "--cuda", "off", "--results", "r.jsonl")
    path = bench.folder / "r.jsonl"
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True, separators=(",", ":")) + "\n")
    assert "10% more than last run" in bench("run", "abs", "--cuda", "off", STANDIN_EXTRA_TICKS=306).stderr


def test_last_run_is_never_that_of_another_install(bench, cann):
    bench("run", "abs", "--cuda", "off")
    other = shutil.copytree(cann.home, bench.folder / "other", symlinks=True)
    words = ("run", "abs", "--cuda", "off", "--cann-env", other / "set_env.sh")
    assert "last run" not in bench(*words, STANDIN_EXTRA_TICKS=306).stderr


def test_last_run_is_never_that_of_another_kernel_of_the_same_name(bench):
    (bench.folder / "mine").mkdir()
    slow = "__device__ float slow(float x) { for (volatile int i = 0; i < 999; i = i + 1); return fabsf(x); }"
    (bench.folder / "mine/abs.cu").write_text(f'#include "harness.cuh"\n{slow}\nUNARY(abs, slow(x))\n')
    built_in, own = bench.record("abs")["cuda"], bench("run", "abs", "--ops-dir", "mine")
    assert built_in["kernel"].endswith("/ops/abs.cu") and "last run" not in own.stderr


def test_a_run_with_a_baseline_exits_as_compare_would(bench, cann):
    bench("run", "abs", "neg", "--cuda", "off", "--results", "old.jsonl")
    words = ("--cuda", "off", "--baseline", "old.jsonl")
    assert "more than the baseline" in bench("run", "abs", "neg", *words, STANDIN_EXTRA_TICKS=30).stderr
    bench("run", "abs", "neg", *words, code=1, STANDIN_EXTRA_TICKS=306)
    assert "neg-float32-4099" in bench("run", "abs", *words, code=1).stderr
    bench("run", "abs", *words, "--common")
    assert "PASS lost" in bench("run", "abs", *words, "--common", "--npu", "cpu", code=1).stderr


@bare_machine
def test_resume_does_not_put_the_cpu_in_the_simulators_place_unasked(bench, cann):
    words = ("run", "abs", "--cuda", "off", "--results", "r.jsonl", "--resume")
    bench(*words)
    del bench.env["NPUBENCH_CANN_ENV"]
    assert "1 result(s) of the simulator, and there is only the CPU" in bench.refusal(*words)
    assert "Ascend C source on CPU" in bench(*words, "--npu", "cpu").stdout


def test_records_tell_other_bytes_under_the_same_name(bench):
    def digest(values):
        np.save(bench.folder / "x.npy", np.array(values, np.float32))
        return bench.record("abs", "--inputs", "x.npy")["cuda"]["inputs_digest"]

    assert digest([1, 2]) == digest([1, 2]) != digest([1, 3])
