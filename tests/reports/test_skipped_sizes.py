"""A sweep that skips many sizes stays short."""

ENTRY = """from npubench import Input
shape = (4, 64)
inputs = lambda shape, dtype: {"x": Input(shape, dtype, range=(-3, 3))}
def reference(x):
    assert x.shape[-1] % 2 == 0, f"odd width {x.shape[-1]}"
    return x
"""


def test_run_gives_the_first_reasons_and_report_gives_all(bench):
    (bench.folder / "halves.py").write_text(ENTRY)
    printed = bench("run", "halves.py", "--size", "tails", "--npu", "estimate", "--cuda", "off").stdout
    unwrapped = " ".join(printed.split())
    assert unwrapped.count("odd width") == 3 and "other reasons" in unwrapped
    assert bench("report").stdout.count("odd width") == 10
