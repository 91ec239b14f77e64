"""A build is not reused when the compiler would now read other files."""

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
    (ops / "twice.py").write_text("domain = (1, 2)\nreference = lambda x: 2 * x\n")
    words = ("twice", "--ops-dir", ops, "--npu", "off", "--cuda", "cpu", "--results", "r.jsonl")
    assert bench.record(*words)["cuda"]["status"] == "PASS"
    (ops / "tuning/factor.h").write_text("#define FACTOR 3\n")
    assert bench.record(*words, "--resume", code=1)["cuda"]["status"] == "FAIL"
