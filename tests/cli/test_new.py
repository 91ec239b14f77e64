"""`new`, the examples, and the tutorial that leads from one to the other."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.conftest import ROOT, bare_machine, tree

EXAMPLES = ROOT / "examples/my_ops"


def statuses(records):
    return [(record["case"]["variant"], record["npu"]["status"], record["cuda"]["status"]) for record in records]


def test_the_printed_command_passes_on_both_sides_in_each_dtype(bench, cann):
    printed = bench("new", "my_op", "--ops-dir", "my 算子").stdout
    assert sorted(path.name for path in (bench.folder / "my 算子").iterdir()) == ["my_op.asc", "my_op.cu", "my_op.py"]
    words = shlex.split(printed.partition("next: python3 bench.py ")[2])
    records = bench.jsonl(*words, "--dtype", "float32,float16,bfloat16", "--size", "1,140001", "--set", "addend=0.3")
    assert statuses(records) == [("", "PASS", "PASS")] * 6


@pytest.mark.parametrize("ending", [".py", ".cu", ".asc"])
def test_it_writes_nothing_if_one_of_the_files_exists(bench, ending):
    folder = bench.folder / "my_ops"
    folder.mkdir()
    (folder / f"mine{ending}").symlink_to("elsewhere")
    before = tree(folder)
    assert f"my_ops/mine{ending}" in bench.refusal("new", "mine")
    assert tree(folder) == before


@pytest.mark.parametrize("name", ["../up", "row_sum.tree", "2nd", "_hidden", ""])
def test_a_name_that_no_operator_can_have_is_refused(bench, name):
    assert "cannot name an operator" in bench.refusal("new", name)
    assert not (bench.folder / "my_ops").exists()


def test_it_says_when_it_hides_a_built_in_operator(bench):
    assert "takes the place of the built-in one" in bench("new", "abs").stderr


def test_both_variants_of_row_sum_pass_whatever_the_tails_and_are_ranked(bench, cann):
    words = ("row_sum", "--ops-dir", EXAMPLES, "--size", "1x1,9x257,3001x70")
    assert sorted(statuses(bench.records(*words))) == [("", "PASS", "PASS")] * 3 + [("tree", "PASS", "PASS")] * 3
    ranking = bench("run", *words[:3], "--cuda", "off").stdout.partition("by kernel ticks")[2]
    assert re.findall(r"(?m)^ +(\d) +(\S+) +PASS", ranking) == [("1", "tree"), ("2", "(default)")]


def test_the_short_example_and_the_example_table_run(bench, cann):
    assert statuses(bench.records("sigmoid", "--ops-dir", EXAMPLES, "--npu", "off")) == [("", "SKIPPED", "PASS")]
    records = bench.records("--cases", ROOT / "examples/cases.csv", "--npu", "estimate", "--cuda", "off")
    assert [record["npu"]["status"] for record in records] == ["ESTIMATE"] * 6


@bare_machine
def test_the_tutorial_works_as_written(bench):
    (bench.folder / "bench.py").symlink_to(ROOT / "bench.py")
    text, printed = (ROOT / "docs/tutorial.md").read_text(), []
    for name, language, block in re.findall(r"(?:`my_ops/(\S+)`:\n\n)?```(\w+)\n(.*?)```", text, re.S):
        if language != "sh":
            assert block == (EXAMPLES / name).read_text()
            (bench.folder / "my_ops" / name).write_text(block)
            continue
        for line in block.splitlines():
            command = line.replace("python3", shlex.quote(sys.executable))
            done = subprocess.run(command, shell=True, cwd=bench.folder, env=bench.env, capture_output=True, text=True)
            assert done.returncode == line.endswith("# exits with 1"), done.stdout + done.stderr
            printed += [done.stdout] if " run " in line else []

    started, ported, broken, unordered, large, both, ranked, traced = (" ".join(text.split()) for text in printed)
    assert all("NPU PASS" in output and "CUDA PASS" in output for output in (started, ported, large))
    assert "gather cycles: " in ported and "the clock gives no real time here" in ported
    assert "last 3 of 4,099" in broken
    assert "may still be writing" in unordered
    assert "NPU 2 PASS" in both and "gather cycles" not in both
    assert re.search(r"NPU variants.*by model cycles .* 1 \(default\) PASS .* 2 single PASS ", ranked)
    assert "no overlap" in ranked
    assert "MTE2" in traced and "trace.json" in traced
