"""`--size tails` for entries that do not take every size."""

HALVES = """from npubench import Input
shape = (16, 4096)
def inputs(shape, dtype):
    return {"x": Input(shape, dtype), "scale": Input((shape[1] // 2,), dtype)}
def reference(x, scale):
    return x[:, : len(scale)] * x[:, len(scale) :] * scale
"""
FLAGS = ("--ops-dir", ".", "--npu", "estimate", "--cuda", "off")


def test_a_size_that_the_entry_cannot_take_is_skipped_and_others_keep_its_divisibility(bench):
    (bench.folder / "halves.py").write_text(HALVES)
    results = {tuple(r["case"]["shape"]): r["npu"] for r in bench.records("halves", *FLAGS, "--size", "tails")}
    assert all((npu["status"] == "SKIPPED") == (shape[1] % 2 == 1) for shape, npu in results.items())
    assert "cannot take this size: input scale" in results[3, 1]["reason"] and "line 6" in results[3, 7]["reason"]
    assert {(16, 24), (16, 384), (16, 1152), (16, 3072), (16, 4088), (65544, 8)} <= results.keys()


def test_a_size_that_was_asked_for_and_a_wrong_flag_are_still_errors(bench):
    (bench.folder / "halves.py").write_text(HALVES)
    assert bench.record("halves", *FLAGS, "--size", "3x7", code=1)["npu"]["status"] == "ERROR"
    assert "not int8" in bench.refusal("run", "halves", *FLAGS, "--size", "tails", "--dtype", "int8")
