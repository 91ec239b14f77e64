"""A result does not stand when the compiler would now read other text."""

from tests.tui.test_screen import screen  # noqa: F401

ENTRY = "domain = (1, 2)\nreference = lambda x: 2 * x\n"
KERNEL = """#include "harness.cuh"
#if __has_include("tuning/factor.h")
#include "tuning/factor.h"
#else
#define FACTOR 2
#endif
UNARY(twice, FACTOR * x)
"""


def test_a_header_that_has_include_once_missed_counts_when_it_appears(bench):
    ops = bench.folder / "mine"
    (ops / "tuning").mkdir(parents=True)
    (ops / "twice.cu").write_text(KERNEL)
    (ops / "twice.py").write_text(ENTRY)
    words = ("twice", "--ops-dir", ops, "--npu", "off", "--cuda", "cpu", "--results", "r.jsonl")
    assert bench.record(*words)["cuda"]["status"] == "PASS"
    (ops / "tuning/factor.h").write_text("#define FACTOR 3\n")
    assert bench.record(*words, "--resume", code=1)["cuda"]["status"] == "FAIL"


def test_the_screen_reruns_when_a_header_elsewhere_is_fixed_after_the_first_build_failed(screen, bench):  # noqa: F811
    ops, header = bench.folder / "mine", bench.folder / "library/tuning/factor.h"
    for folder in (ops, header.parent):
        folder.mkdir(parents=True)
    header.write_text("this is not C++\n")
    (ops / "twice.cu").write_text(KERNEL)
    (ops / "twice.py").write_text(f"{ENTRY}includes = ['../library']\n")
    terminal = screen("twice", "--ops-dir", ops, "--npu", "off", "--cuda", "cpu")
    terminal.wait_for("Status : ERROR")
    header.write_text("#define FACTOR 2\n")
    terminal.wait_for("Status : PASS")
