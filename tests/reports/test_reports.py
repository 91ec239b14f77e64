"""`compare` and `report`, on results files that the tests write."""

import csv
import io
import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.cli.main import main
from npubench.reports import figures
from npubench.reports.formats import FORMATS, brief_table
from npubench.store.results import read_results

FORMAT_1 = Path(__file__).parents[1] / "format1.jsonl"
SIMULATED = {"backend": "simulator", "status": "PASS", "ticks": 3100, "kernel_ticks": 3000, "time_us": 2.0}
MEASURED = {"backend": "gpu", "device": "H100", "status": "PASS", "time_us": 10.0, "spread": 0.01, "gb_per_s": 3.3}
ON_A_CARD = {"backend": "card", "ticks": None, "kernel_ticks": None, "time_us": 3.0, "spread": 0.01}
OFF = {"backend": "off", "status": "SKIPPED"}
WRONG_TAIL = {
    "status": "FAIL",
    "reason": "3 of 4,099 wrong",
    "pattern": "only the last 3 of 4,099",
    "checked": 4099,
    "ulp_histogram": [4000, 96],
    "wrong_map": {"tensor": "y", "shape": [4099], "rows": 1, "columns": 4, "shares": [0, 0, 0, 1]},
    "error_input": "x",
    "error_by_input": [{"low": 1.0, "high": 2.0, "max_ulp": "inf", "checked": 4099, "failed": 3}],
}
BIG = 2**62 + 1
WORST = {
    "index": 7,
    "tensor": "y",
    "coordinates": [1, 3],
    "inputs": [BIG],
    "reference": BIG,
    "bits": "4000000000000001",
    "npu": {"value": BIG - 1, "bits": "4000000000000000", "ulp": 1, "ok": False},
}


def record(name="exp", op="exp", npu=(), cuda=(), worst=(), **case):
    return {
        "format": 1,
        "case": {"name": name, "op": op, "dtype": "float32", "shape": [4099], **case},
        "npu": {**SIMULATED, "max_ulp": 1, **dict(npu)},
        "cuda": {**MEASURED, **dict(cuda)},
        "worst": worst,
    }


@pytest.fixture
def command(tmp_path, capfd, monkeypatch):
    """The command line, in this process. A list of records among its words becomes a file."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def saved(place, records):
        path = tmp_path / f"{place}.jsonl"
        path.write_text("".join(json.dumps(item) + "\n" for item in records))
        return path

    def run(*words, code=0):
        texts = [str(saved(place, word) if isinstance(word, list) else word) for place, word in enumerate(words)]
        exit_code, output = main(texts), capfd.readouterr()
        assert exit_code == code, output
        return output

    return run


@pytest.mark.parametrize(
    "side, change, time, why",
    [
        ("npu", {"kernel_ticks": 3300}, "slower", "slower"),
        ("npu", {"kernel_ticks": 3001}, "slower", None),
        ("npu", {"kernel_ticks": 2000}, "faster", None),
        ("npu", {"ticks": 9000, "max_ulp": 2}, "the same", None),
        ("npu", {"kernel_ticks": 9000, "inputs_digest": "other"}, "other inputs", None),
        ("npu", {"flags": ["built-in kernels"], "kernel_ticks": 9000}, "not comparable", None),
        ("npu", {"backend": "estimate", "status": "ESTIMATE"}, "not comparable", "PASS lost"),
        ("npu", OFF, "not comparable", "PASS lost"),
        *(
            ("npu", {"status": status}, "not measured", "PASS lost")
            for status in ("FAIL", "ERROR", "TIMEOUT", "STALE", "CANCELLED", "SKIPPED")
        ),
        ("npu", {"status": "RAN"}, "the same", "PASS lost"),
        ("cuda", {"time_us": 12.0}, "slower", "slower"),
        ("cuda", {"time_us": 10.4}, "the same", None),
        ("cuda", {"time_us": 12.0, "spread": 0.2}, "too noisy to tell", None),
        ("cuda", {"time_us": 30.0, "device": "A100"}, "not comparable", None),
    ],
)
def test_what_became_of_a_pass(command, side, change, time, why):
    out = command("compare", [record()], [record(**{side: change})], "--format", "jsonl", code=int(bool(why))).out
    (row,) = (row for row in map(json.loads, out.splitlines()) if row["side"] == side)
    assert (row["time"], row["regression"], row["why"]) == (time, bool(why), why)


@pytest.mark.parametrize(
    "before, after, code",
    [("SKIPPED", "FAIL", 1), ("FAIL", "ERROR", 1), ("RAN", "STALE", 1), ("FAIL", "FAIL", 0), ("FAIL", "PASS", 0)],
)
def test_only_a_new_failure_is_a_regression(command, before, after, code):
    command("compare", [record(npu={"status": before})], [record(npu={"status": after})], code=code)


def test_a_missing_pass_and_a_new_failing_case_count_unless_common(command):
    gone, failing = record("gone", "abs"), record("fresh", "neg", npu={"status": "STALE"})
    never_passed = record("gone", "abs", npu={"status": "FAIL"}, cuda=OFF)
    missing = command("compare", [record(), gone], [record()], code=1)
    assert re.search("gone +only in OLD .*REGRESSION: PASS missing", missing.out) and "--common" in missing.err
    assert re.search(
        "fresh +only in NEW .*new failure", command("compare", [record()], [record(), failing], code=1).out
    )
    assert "gone" not in command("compare", [record(), gone], [record(), failing], "--common").out
    command("compare", [record(), never_passed], [record(), record("fresh", "neg")])
    command("compare", [record(), gone], [record(npu={"status": "FAIL"})], "--common", code=1)


def test_one_tick_is_shown_and_the_threshold_decides_only_the_gate(command):
    assert re.search(
        "slower +3,000 ticks +3,001 ticks +0.03",
        command("compare", [record()], [record(npu={"kernel_ticks": 3001})]).out,
    )
    slower = [record(npu={"kernel_ticks": 3300, "max_ulp": 4})]
    assert re.search("slower .* 10.0 .* 1 -> 4", command("compare", [record()], slower, "--threshold", "15%").out)


@given(st.floats(1e-9, 10))
def test_no_change_is_rounded_to_nothing(share):
    assert float(figures.percent(share)[:-1]) > 0


def test_host_time_gates_nothing(command):
    quick, slow = ([record(cuda={"backend": "cpu", "time_us": time})] for time in (10.0, 3500.0))
    out = command("compare", quick, slow).out
    assert re.search("CUDA +CPU +not measured", out) and "3,500" not in out


def test_an_error_that_grew_against_the_tolerance_is_pointed_out_and_one_that_grew_only_in_ulp_is_not(command):
    old = [record(npu={"max_ulp": 14, "tolerance_used": 0.012})]
    grown = command("compare", old, [record(npu={"max_ulp": 2056, "tolerance_used": 0.64})])
    assert "error grew from 1% to 64% of the tolerance" in grown.out and "1 error(s) grew" in grown.err
    assert "grew" not in command("compare", old, [record(npu={"max_ulp": 2056, "tolerance_used": 0.02})]).out


def test_the_worst_uses_most_of_its_tolerance(command):
    cancels = record("cancels", "sum", npu={"max_ulp": 90000, "tolerance_used": 0.01})
    sloppy = record("sloppy", "exp", npu={"max_ulp": 900, "tolerance_used": 0.8})
    assert re.search(r"sloppy .* 80% .*\ncancels ", command("report", [cancels, sloppy]).out)


def test_a_card_stands_beside_the_simulator_and_neither_regresses(command):
    simulated, measured = [record()], [record(npu=ON_A_CARD)]
    assert re.search("1.50 x modelled +2.00 .s modelled +3.00 .s measured", command("compare", simulated, measured).out)
    assert re.search("3.00 .s measured +2.00 .s modelled", command("compare", measured, simulated).out)
    assert "modelled" not in command("compare", simulated, [record(npu={**ON_A_CARD, "inputs_digest": "other"})]).out


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_comparison_for_a_reviewer_has_dates_kernels_and_tolerances(command, form):
    def run(digest, finished, rule):
        npu = {"kernel": "math/exp", "kernel_digest": digest, "tolerance": rule}
        return [{**record("<script>", npu=npu), "finished": finished}]

    old, new = run("a" * 16, 1e9, "rtol 0.001"), run("b" * 16, 1.7e9, "rtol 0.5")
    out = command("compare", old, new, "--format", form).out
    for words in ("2001-09-09 01:46 UTC", "2023-11-14", "math/exp@aaaaaaaa", "math/exp@bbbbbbbb", "float32: rtol 0.5"):
        assert words in out
    assert "other tolerances" in out and "<script" not in out


def test_compare_takes_the_two_newest_runs(bench, cann):
    assert "two results files" in bench.refusal("compare")
    bench("run", "abs", "--cuda", "off", STANDIN_EXTRA_TICKS=9000)
    bench("run", "abs", "--cuda", "off")
    slower = bench("run", "abs", "--cuda", "off", "--results", "own.jsonl", STANDIN_EXTRA_TICKS=306)
    assert "10% more than last run" in slower.stderr
    assert re.search("slower +3,064 ticks +3,370 ticks +10.0", bench("compare", code=1).stdout)


def test_names_stay_text_everywhere(command):
    names = ["../x", "=1+1", "<script>alert(1)</script>", "$(id)", "a|b", "@cmd", "\x1b[2J中\uffff", "x" * 400]
    wrong = {**WRONG_TAIL, "wrong_map": {**WRONG_TAIL["wrong_map"], "tensor": "<script>"}}
    records = [record(name, name, wrong, worst=[WORST]) for name in names]
    texts = {form: command("report", records, "--format", form).out for form in FORMATS}
    assert "\x1b" not in "".join(texts.values()) and "$(id)" in texts["table"]
    rows = list(csv.DictReader(io.StringIO(texts["csv"][1:])))
    assert texts["csv"][0] == "\ufeff" and len(rows) == len(names) and "'=1+1" in [row["casename"] for row in rows]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert r"| a\|b |" in texts["markdown"] and "<script" not in texts["markdown"] + texts["html"]
    assert names[2] in [test.get("name") for test in ElementTree.fromstring(texts["junit"]).iter("testcase")]


def test_reports_put_the_worst_first_and_say_what_ran(command):
    rows = list(csv.DictReader(io.StringIO(command("report", FORMAT_1, "--format", "csv").out[1:])))
    assert [(row["status"], row["stage"]) for row in rows[:3]] == [
        ("FAIL", "npu check"),
        ("ERROR", "npu simulate"),
        ("PASS", ""),
    ]
    assert "561103" in rows[1]["message"]
    for form in ("table", "markdown", "html"):
        out = command("report", FORMAT_1, "--format", form).out
        assert all(words in out for words in ("9.1.0", "bench.py run", "CUDA source on CPU", "WRONG", "estimate"))


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_names_the_kernel_and_what_qualifies_it(command, form):
    stale = {"status": "STALE", "reason": "div.h differs", "kernel": "math/real_div", "flags": ["built-in kernels"]}
    out = command("report", [record(npu=stale)], "--format", form).out
    assert all(words in out for words in ("STALE", "math/real_div", "built-in kernels", "div.h differs"))


def test_a_worst_element_has_its_tensor_its_coordinates_and_every_digit(command):
    out = command("report", [record(npu=WRONG_TAIL, worst=[WORST], dtype="int64")]).out
    assert re.search(r"y\[1,3\] +reference +4611686018427387905 .*\n.* 4611686018427387904 .*WRONG", out)


def test_one_case_is_a_few_lines_within_100_columns():
    for one in read_results(str(FORMAT_1)).records:
        lines = brief_table([one], 100).splitlines()
        assert len(lines) <= (8 if not one.status.is_bad else 22)
        assert all(len(line) <= 100 or "`" in line or "log: " in line for line in lines)


@pytest.mark.parametrize("form", ["table", "csv", "markdown", "html", "junit"])
def test_host_time_is_in_no_report(command, form):
    on_cpu = {"backend": "cpu", "time_us": 4321.0, "latency_us": 4321.0, "gb_per_s": None}
    records = [record(cuda=on_cpu), record("exp.tree", cuda={**on_cpu, "time_us": 8642.0}, variant="tree")]
    out = command("report", records, "--format", form).out
    assert "NPU variants" in out or form in ("csv", "junit")
    assert not re.search(r"4,321|8,642|4321\.0|8642\.0|CUDA variants|CPU time", out)


def test_three_cases_that_fail_on_both_sides_take_few_lines_and_fit_the_terminal():
    (failed,) = (one for one in read_results(str(FORMAT_1)).records if one.npu.failed)
    records = []
    for name in "abc":
        npu, cuda = (replace(failed.npu, reason=f"{name} {side}: {failed.npu.reason}") for side in ("one", "other"))
        records.append(replace(failed, case=replace(failed.case, name=f"{name}-float32-2025"), npu=npu, cuda=cuda))
    lines = brief_table(records, 80).splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) <= 80 and lines[1].count("FAIL") == 2
    same = brief_table([replace(one, cuda=failed.npu, npu=failed.npu) for one in records], 80)
    assert " ".join(same.split()).count("(NPU and CUDA): FAIL: 88 of 2,025 wrong") == same.count("worst") == 1


def test_times_within_their_drift_are_too_close_to_call(command):
    times = {"a": 10.0, "b": 10.3, "c": 15.0}
    records = [record(f"exp.{name}", cuda={"time_us": time}, variant=name) for name, time in times.items()]
    table = command("report", records).out.partition("CUDA variants")[2]
    assert re.search(r"1 +a .*\n +1 +b .* \+3% +too close to call against a\n +3 +c .* \+50%\n", table)


def test_in_junit_only_a_pass_passes(command):
    statuses = ("PASS", "FAIL", "STALE", "ERROR", "TIMEOUT", "CANCELLED", "RAN", "ESTIMATE", "SKIPPED")
    records = [record(status, status, {"status": status}, OFF) for status in statuses]
    (suite,) = ElementTree.fromstring(command("report", records, "--format", "junit").out)
    assert suite.attrib == {"name": "npu", "tests": "9", "failures": "2", "errors": "3", "skipped": "3"}
    assert [test[0].tag for test in suite] == ["system-out", *["failure"] * 2, *["error"] * 3, *["skipped"] * 3]


def test_variants_that_pass_are_ranked_on_each_side(command):
    trace = {"vf_cycles": 384, "pipes": {"MTE2": 0.5, "VECTOR": 0.25}}
    records = [
        record("sum", "sum", {"kernel_ticks": 3000}, {"time_us": 10.0}),
        record("sum.tree", "sum", {"kernel_ticks": 2000, **trace}, {"time_us": 15.0}, variant="tree"),
        record("sum.wrong", "sum", {"kernel_ticks": 10, "status": "FAIL"}, {"status": "SKIPPED"}, variant="wrong"),
        record("sum.other", "sum", {"kernel_ticks": 20}, variant="tree", seed=1),
    ]
    npu, cuda = re.findall(r"(?s)variants of sum, (.*?)\n\n", command("report", records).out)
    assert [" ".join(line.split()) for line in npu.splitlines()] == [
        "by kernel ticks",
        "Rank Variant Status On Time Behind VF cycles MTE2 VECTOR",
        "1 tree PASS simulator 2,000 ticks 384 50% 25%",
        "2 (default) PASS simulator 3,000 ticks +50%",
        "- wrong FAIL simulator",
    ]
    assert re.search(r"by time\n.*\n +1 +\(default\) .*\n +2 +tree .*\+50%$", cuda)


def test_variants_with_no_figure_get_no_table_of_their_own(command):
    wrong = {"status": "FAIL"}
    records = [record("sum", "sum", wrong, wrong), record("sum.tree", "sum", wrong, wrong, variant="tree")]
    assert "variants of" not in command("report", records).out


def test_the_page_needs_nothing_else_and_charts_no_single_point_and_no_wrong_kernel(command):
    sizes = [record(f"exp{size}", shape=[size]) for size in (1024, 4099)]
    others = [record("abs", "abs"), record("quick", "quick", WRONG_TAIL, {"status": "FAIL"}, worst=[WORST])]
    page = command("report", [*sizes, *others], "--format", "html").out
    sections = {part.partition("</h2>")[0]: part for part in page.split("<h2>")}
    by_operator, by_size = sections["Time by operator, at size 4099"], sections["Time against size"]
    assert ">abs<" in by_operator and ">ticks<" in by_operator and ">µs<" in by_operator and "quick" not in by_operator
    assert "exp float32" in by_size and "abs" not in re.findall(r">(\w+) float32<", by_size)
    failure = sections["Worst elements of quick"]
    assert all(words in failure for words in ("only the last 3", "wrong elements of y[4099]", "4,000", "against x"))
    assert not re.search(r"""(src|href)=["'](?!#)|@import|<link""", page)
    assert "against size" not in command("report", others, "--format", "html").out


def test_the_csv_report_reads_back_as_a_case_table(bench):
    words = ("--npu", "estimate", "--cuda", "off")
    first = bench("run", "rms_norm", "--set", "epsilon=0.5", "--range", "1,2", *words, "--format", "csv")
    (bench.folder / "again.csv").write_text(first.stdout, encoding="utf-8")
    case = bench.record("--cases", "again.csv", *words)["case"]
    assert (case["attributes"], case["range"]) == ({"epsilon": 0.5}, [1, 2])


def test_a_long_history_keeps_its_failures_values_and_says_what_it_leaves_out(command):
    records = [record(f"case{seed}", npu={"log": "x" * 1500}, seed=seed) for seed in range(5001)]
    failed = record("last", npu=WRONG_TAIL, worst=[WORST], seed=9999)
    assert "y[1,3]" in command("report", [*records, failed]).out
    out = command("compare", records[:2500], [*records[:2500], failed], code=1).out.splitlines()
    assert out[1].startswith("last") and out[-1] == "The first 5,000 of 5,001 rows are shown: --format csv has all."
