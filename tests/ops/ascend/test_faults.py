"""The benchmark's wrong Ascend C kernels are each caught by their kind of fault, and their right twins pass."""

import re

import pytest

import npubench
from benchmarks.ascend_faults.running import SOURCES, misjudged
from benchmarks.ascend_faults.table import KERNELS


@pytest.fixture(autouse=True)
def own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
def test_a_kernel_passes_and_each_of_its_bugs_is_caught(kernel, tmp_path):
    assert misjudged(kernel, tmp_path) == {}


def test_the_table_has_every_kernel_and_every_bug():
    text = "".join(path.read_text() for path in SOURCES.iterdir() if path.suffix in (".h", ".asc"))
    assert {kernel.name for kernel in KERNELS} == set(re.findall(r"^(?:KERNEL|LAUNCHES)\((\w+)", text, re.M))
    assert {bug for kernel in KERNELS for bug in kernel.bugs} == set(re.findall(r"(?<!define )BUG\((\w+)\)", text))


@pytest.mark.parametrize(("kernel", "is_noted"), [("flags", True), ("queues", False), ("atomic_copies", False)])
def test_a_kernel_that_ends_during_a_copy_has_a_note(kernel, is_noted, tmp_path):
    places = {"ops_dir": SOURCES, "results": tmp_path / "results.jsonl"}
    (record,) = npubench.run("affine", set={"kernel": kernel}, npu="cpu", cuda="off", **places)
    assert ("the kernel ends while DataCopyPad" in " ".join(record.npu.notes)) == is_noted
