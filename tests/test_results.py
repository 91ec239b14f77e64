"""Results files, --resume, `compare` and `report`."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.model.errors import UsageError
from npubench.reports.formats import FORMATS
from npubench.store.results import from_json, read_results, to_line
from tests.standin.packages import install_package

FORMAT_1 = Path(__file__).with_name("format1.jsonl")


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
        path.write_bytes(path.read_bytes() + b"\0" * 300)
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


def test_mending_a_wrong_but_quick_kernel_is_no_regression(bench, cann):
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
    install_package(cann.package)
    assert rerun() == rerun("--max-ulp", 9) == ["abs", "exp", "neg"]


@pytest.mark.parametrize(
    "side, change, time, code",
    [
        ("npu", {"kernel_ticks": 3300}, "slower", 1),
        ("npu", {"kernel_ticks": 2000}, "faster", 0),
        ("npu", {"kernel_ticks": 3010, "ticks": 9000, "max_ulp": 2}, "the same", 0),
        ("npu", {"status": "FAIL"}, "not measured", 1),
        ("npu", {"status": "ERROR", "kernel_ticks": None}, "not measured", 1),
        ("npu", {"backend": "estimate", "status": "ESTIMATE"}, "not comparable", 0),
        ("npu", {"flags": ["built-in kernels"], "kernel_ticks": 9000}, "not comparable", 0),
        ("cuda", {"time_us": 12.0}, "slower", 1),
        ("cuda", {"time_us": 12.0, "spread": 0.2}, "too noisy to tell", 0),
        ("cuda", {"time_us": 30.0, "device": "A100"}, "not comparable", 0),
    ],
)
def test_compare(bench, side, change, time, code):
    files = save(bench.folder / "old", record()), save(bench.folder / "new", record(**{side: change}))
    rows = {row["side"]: row for row in bench.jsonl("compare", *files, code=code)}
    assert (rows[side]["time"], rows[side]["regression"]) == (time, bool(code))


def test_a_cpu_time_must_move_far_to_count(bench):
    files = [save(bench.folder / str(t), record(cuda={"backend": "cpu", "time_us": t})) for t in (10.0, 24.0, 35.0)]
    assert "too noisy to tell" in bench("compare", *files[:2]).stdout
    assert "slower" in bench("compare", files[0], files[2], code=1).stdout


def test_compare_lists_lone_cases_and_takes_a_threshold(bench):
    old = save(bench.folder / "old", record(), record("gone", "abs"))
    new = save(bench.folder / "new", record(npu={"kernel_ticks": 3300, "max_ulp": 4}), record("fresh", "neg"))
    out = bench("compare", old, new, "--threshold", "15%").stdout
    assert re.search("gone +only in OLD", out) and re.search("fresh +only in NEW", out) and "1 -> 4" in out


def test_compare_takes_the_two_newest_runs(bench, cann):
    assert "two results files" in bench.refusal("compare")
    bench("run", "abs", "--cuda", "off", STANDIN_EXTRA_TICKS=9000)
    bench("run", "abs", "--cuda", "off")
    slower = bench("run", "abs", "--cuda", "off", "--results", "own.jsonl", STANDIN_EXTRA_TICKS=306)
    assert "10% more than last run" in slower.stderr
    assert re.search("slower +3,064 ticks +3,370 ticks +10.0", bench("compare", code=1).stdout)


def test_names_stay_text_everywhere(bench):
    names = ["../x", "=1+1", "<script>alert(1)</script>", "$(id)", "a|b", "@cmd", "\x1b[2J中", "x" * 400]
    with open(bench.folder / "t.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("casename", "op"), *((name, "abs") for name in names)])
    run = bench("run", "--cases", "t.csv", "--results", "r.jsonl", "--save-outputs", "deep/out")
    assert "\x1b" not in run.stdout + run.stderr and "$(id)" in run.stdout
    assert len(list((bench.folder / "deep/out").iterdir())) == len(list(bench.folder.rglob("*.npy"))) == len(names)
    text = bench("report", "r.jsonl", "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(text[1:])))
    assert text[0] == "\ufeff" and len(rows) == len(names) and "'=1+1" in [row["casename"] for row in rows]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert r"| a\|b |" in bench("report", "r.jsonl", "--format", "markdown").stdout
    for form in ("markdown", "html"):
        assert "<script" not in bench("report", "r.jsonl", "--format", form).stdout


def test_reports_put_the_worst_first_and_say_what_ran(bench):
    shutil.copy(FORMAT_1, bench.folder / "r.jsonl")
    rows = list(csv.DictReader(io.StringIO(bench("report", "r.jsonl", "--format", "csv").stdout[1:])))
    assert [(row["status"], row["stage"]) for row in rows[:3]] == [
        ("FAIL", "npu check"),
        ("ERROR", "npu simulate"),
        ("PASS", ""),
    ]
    assert "561103" in rows[1]["message"]
    for form in ("table", "markdown", "html"):
        out = bench("report", "r.jsonl", "--format", form).stdout
        assert all(words in out for words in ("9.1.0", "bench.py run", "CUDA source on CPU", "WRONG", "estimate"))


def test_the_page_needs_nothing_else_and_has_its_charts(bench):
    page = bench("report", save(bench.folder / "r.jsonl", record(), record("b", "abs")), "--format", "html").stdout
    assert page.count("<svg") == 4 and ">ticks<" in page and ">µs<" in page and ">GB/s<" in page
    assert not re.search(r"""(src|href)=["'](?!#)|@import|<link""", page)
