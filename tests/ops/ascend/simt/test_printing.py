"""What a kernel prints has the hardware's form, so the reader of its logs understands it."""

import subprocess
from pathlib import Path

import pytest

from npubench.profiling.device_output import DeviceOutput, Dump
from tests.ops.ascend.programs import line_of, run


def printed(program, case, folder):
    return subprocess.run([program, case, folder / "out.bin"], capture_output=True, text=True).stdout


def test_scalar_code_prints_with_its_block(program, tmp_path):
    assert printed(program, "prints", tmp_path).splitlines() == [
        "[AIV Block 0/2] 0 1.500000 text",
        "[AIV Block 0/2] -1",
        "[AIV Block 1/2] 1 1.500000 text",
        "[AIV Block 1/2] -1",
    ]


def test_threads_print_with_no_prefix(program, tmp_path):
    assert printed(program, "thread_prints", tmp_path) == "thread 0\nthread 1\n"


def test_dumps_are_read_back(program, tmp_path):
    output = DeviceOutput()
    output.feed(printed(program, "dumps", tmp_path))
    assert output.dumps == [
        Dump("AIV 0", 1, "float16", "UB", (40,), tuple(i / 2 for i in range(40))),
        Dump("AIV 0", 2, "int32", "GM", (2, 3), (0, 1, 2, 3, 4, None)),
        Dump("AIV 0", 3, "int32", "GM", (2,), (7, 8)),
    ]


@pytest.mark.parametrize(("case", "condition"), [("failed_assert", "x[t] < 5"), ("failed_ascendc_assert", "x[3] == 0")])
def test_a_failed_assertion_is_an_error_with_its_line(program, tmp_path, case, condition):
    ran = run(program, case, tmp_path / "out.bin")
    assert ran.fault is None
    assert f"`{condition}` failed at {line_of(Path(__file__).with_name('printing.h'), case)}" in ran.why_it_failed
