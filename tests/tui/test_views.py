"""Views as text: whatever they are given, they fill the screen exactly."""

import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcwidth

from npubench.engine.case_state import SideState
from npubench.model.call import Attributes, Call, Tensor
from npubench.model.case import Case
from npubench.model.kernel_figures import Hint, Model, Work
from npubench.model.records import Estimate, SideResult
from npubench.model.status import Flag, Measure, Status
from npubench.model.verdict import Element, Output, WrongMap
from npubench.reports.variants import ranking
from npubench.tui import frame
from npubench.tui.keyboard import key_names
from npubench.tui.keys import BINDINGS
from npubench.tui.session import Session
from npubench.tui.snapshot import Pane, Row, Snapshot
from npubench.tui.state import ScreenState, View

CASE = Case("exp-float32-4099", "exp", "float32", (4099,))
PASSED = SideResult(
    "simulator", Status.PASS, measure=Measure.TICKS, kernel_ticks=3000, max_ulp=1, checked=9, ulp_histogram=(7, 2)
)
ON_THE_CPU = SideResult(
    "cpu", Status.PASS, measure=Measure.HOST_TIME, time_us=7.77, latency_us=7.77, spread=0.01, max_ulp=0
)
MODELLED = SideResult(
    "cpu",
    Status.PASS,
    measure=Measure.MODEL,
    work=Work(2000, 1000, 4, 16, 512, 2, input_bytes=1000, output_bytes=1000),
    model=Model(
        4321, 50, "memory", {"MTE2": 0.5, "V": 0.25}, (Hint(900, "idle cores"),), {"MTE2": (100, 0), "V": (0, 50)}
    ),
)
texts = st.text("ab 中⏳\x00\x1b[2J\n\té\u0301", max_size=150)


def shown(snapshot, width=80, height=24):
    return "\n".join("".join(text for text, _ in line) for line in frame.draw(snapshot, width, height).lines)


def of_results(npu, cuda=None, **fields):
    panes = {
        "npu": Pane(npu.title or "NPU", result=npu),
        "cuda": Pane("CUDA source on CPU (no GPU found)", result=cuda),
    }
    return Snapshot(("exp",), case=CASE, panes=panes, **fields)


@given(texts, st.sampled_from(View), st.integers(1, 170), st.integers(1, 55), st.integers(0, 99), st.booleans())
def test_every_view_fills_any_screen_exactly(text, view, width, height, scroll, is_busy):
    wrong = WrongMap(text, (78, 250), 16, 64, (0, 1, 100, 100) * 256)
    result = replace(PASSED, status=Status.FAIL, reason=text, notes=(text,), prints=(text,), log=text, wrong_map=wrong)
    result = replace(result, work=MODELLED.work, model=replace(MODELLED.model, hints=(Hint(1, text),)))
    busy = SideState(stage=text, detail=text) if is_busy else None
    pane = Pane(text, busy, result, log=text.encode("gb18030"), edits=(PASSED, PASSED))
    panes = {"npu": pane, "cuda": Pane(text, result=PASSED)}
    worst = (Element(0, (1.0,), float("nan"), "7fc00000", Output(0.0, "00000000", float("inf"), False, text)),)
    call = Call((Tensor(text, "bool", ()),), attributes=Attributes(name=text))
    snapshot = Snapshot((text, "exp"), ScreenState(), CASE, panes, call, worst=worst, rows=(Row(text, panes),))
    lines = shown(replace(snapshot, state=ScreenState(view=view, scroll=scroll, message=text)), width, height).split(
        "\n"
    )
    assert len(lines) == height
    assert all(line.isprintable() and sum(map(wcwidth, line)) == width for line in lines)


def test_at_80_columns_no_header_is_cut_and_a_logs_path_takes_one_line():
    title = "CANN SIM (Ascend950 dav_3510), stock examples, built-in kernels"
    log = "/a/very/long" * 9 + "/exp.npu.log"
    snapshot = of_results(SideResult("stock", Status.ERROR, flags=(Flag.BUILT_IN,), title=title, log=log))
    snapshot = replace(snapshot, case=replace(CASE, attributes=Attributes(epsilon=1e-5, transpose=True), seed=12345))
    text = shown(snapshot)
    assert "CANN SIM (Ascend950 dav_3510) " in text and "stock examples, built-in kernels" in text
    assert "transpose=true" in text and "seed 12345" in text and "ERROR, built-in kernels" in text
    assert re.search(r"NPU log +: ….*/exp.npu.log", text) and text.count("very") <= 5
    overview = shown(replace(snapshot, state=ScreenState(view=View.OVERVIEW), rows=(Row("exp", snapshot.panes),)))
    assert "…" not in overview and "ERROR!" in overview and "! built-in kernels" in overview


def test_one_wrong_element_shows_on_a_map_of_any_size():
    shares = [0] * (16 * 64)
    shares[-1] = 1
    failed = replace(PASSED, status=Status.FAIL, failed=1, wrong_map=WrongMap("y", (78, 250), 16, 64, tuple(shares)))
    worst = (Element(0, (), 1.0, "3f800000", tensor="y", coordinates=(77, 249)),)
    for size in ((60, 16), (80, 24), (160, 50)):
        rows = [
            line.strip()
            for line in shown(of_results(failed, worst=worst, state=ScreenState(view=View.VALUES)), *size).split("\n")
        ]
        (row,) = (row for row in rows if "·▒" in row)
        assert row.endswith("▒") and rows[rows.index(row) + 1].endswith("249")
    assert "y[77,249]" in shown(of_results(failed, worst=worst, state=ScreenState(view=View.VALUES)))


def test_a_large_terminal_shows_the_histogram_the_edits_and_the_log():
    edits = tuple(replace(PASSED, kernel_ticks=ticks) for ticks in (3000, 6000))
    pane = Pane("NPU", result=replace(PASSED, prints=("clock 50",)), edits=edits, log=b"first\nthe end\n")
    text = shown(Snapshot(("exp",), ScreenState(), CASE, {"npu": pane, "cuda": Pane("CUDA")}), 160, 50)
    now, before = (len(bar) for bar in re.findall(r"(?:now 3,000|-1 6,000) ticks (█+)", text))
    assert abs(2 * now - before) <= 1 and re.search(r" 0 7 █+ .*\n.* 1 2 █+", text)
    assert "the end" in text and "Prints : clock 50" in text


def test_estimates_show_what_differs_and_no_cpu_time_stands_beside_them():
    def estimated(size, bound):
        return SideResult(
            "estimate", Status.ESTIMATE, measure=Measure.ESTIMATE, estimate=Estimate(1.1, bound, True, 2.4, size)
        )

    snapshots = [of_results(estimated(size, bound), ON_THE_CPU) for size, bound in ((32792, "launch"), (8e6, "memory"))]
    rows = tuple(Row("op", snapshot.panes) for snapshot in snapshots)
    for view in (View.OVERVIEW, View.SCALING):
        text = shown(replace(snapshots[0], state=ScreenState(view=view), rows=rows), 160, 50)
        assert (
            re.search("32.8 kB +1.1-2.4 +launch", text) and re.search("8.00 MB .* memory", text) and "7.77" not in text
        )
    text = shown(snapshots[0])
    assert "CUDA latency" not in text and text.count("7.77") == text.count("7.77 µs on the CPU") == 1


def test_the_time_of_a_wrong_kernel_gets_no_bar():
    failed = replace(PASSED, status=Status.FAIL, kernel_ticks=1234, pattern="only the last 3")
    rows = tuple(Row("op", of_results(result).panes) for result in (failed, PASSED))
    text = shown(of_results(PASSED, state=ScreenState(view=View.OVERVIEW), rows=rows))
    assert "1,234" not in text and re.search("FAIL +only the last 3", text) and "3,000" in text


def test_the_models_figure_says_model_in_every_view():
    snapshot = of_results(MODELLED, ON_THE_CPU)
    snapshot = replace(snapshot, rows=(Row("exp", snapshot.panes),))
    texts = {view: shown(replace(snapshot, state=ScreenState(view=view)), 120, 30) for view in View}
    assert "In     : 2.00 kB (tensors 1.00 kB)" in texts[View.PANES] and "4,321 (model)" in texts[View.PANES]
    assert all(re.search(r"model cycles.*\n.*4,321", texts[view]) for view in (View.OVERVIEW, View.SCALING))
    assert re.search(r"MTE2 copy in +50% │█+ +│ *\n V +vector +25% │ +▒+│", texts[View.PIPES])
    assert "Hint: idle cores (model: 900 cycles)" in texts[View.PIPES]


def test_each_view_has_hints_that_fit_80_columns():
    feet = {view: shown(Snapshot(("exp",), ScreenState(view=view))).splitlines()[-1] for view in View}
    assert all("q quit" in foot for foot in feet.values())
    assert "h/l op  r rerun" in feet[View.PANES] and "Enter open  a run all" in feet[View.OVERVIEW]


def test_the_log_shows_the_kernels_lines_and_not_our_own():
    log = b"tile 3\nresult[0] = 1.0\nTRAFFIC_BYTES=8\n\nCUDA_TIME_US=2.0\nCUDA_LAUNCHES=1\nNOTE: a\nCOUNT=4\n"
    panes = {"npu": Pane("NPU"), "cuda": Pane("CUDA", result=ON_THE_CPU, log=log)}
    for view in (View.PANES, View.LOG):
        text = shown(Snapshot(("exp",), ScreenState(view=view), CASE, panes), 160, 50)
        assert re.search("tile 3 *\n *COUNT=4", text) and not re.search(r"CUDA_|result\[|NOTE", text)


def test_a_failure_gets_the_rows_of_the_logo_for_its_map():
    wrong = WrongMap("y", (78, 250), 16, 64, (0, 100) * 512)
    failed = replace(PASSED, status=Status.FAIL, reason="half are wrong", wrong_map=wrong)
    assert "█████" in shown(of_results(PASSED), 80, 32).split("CANN")[0]
    text = shown(of_results(failed, ON_THE_CPU), 80, 32)
    assert text.startswith(" CANN") and "NPU wrong in y[78x250]" in text and "none, because" not in text


def test_the_help_shows_every_binding_at_80x24():
    text = shown(Snapshot(("exp",), state=ScreenState(view=View.HELP)))
    assert all(binding.meaning in text and callable(getattr(Session, binding.action)) for binding in BINDINGS)


@given(
    st.text("0123456789;", max_size=8), st.sampled_from("~uqRMxZ"), st.sampled_from(["\x1b[", "\x1b\x1b[", "\x1b[?"])
)
def test_no_control_sequence_reads_as_a_letter_or_as_escape(parameters, final, lead):
    names = key_names(f"{lead}{parameters}{final}r".encode())
    assert names[-1] == "r" and set(names[:-1]) <= {"shift-tab", "home", "end", "page-up", "page-down"}


def test_a_ranking_shows_on_a_small_screen_and_is_never_cut():
    results = {"": PASSED, "fused": replace(PASSED, kernel_ticks=2000), "slip": replace(PASSED, status=Status.FAIL)}
    found = ranking("npu", {replace(CASE, variant=name): result for name, result in results.items()})
    snapshot = of_results(PASSED, replace(PASSED, backend="gpu"))
    snapshot.panes["npu"] = replace(snapshot.panes["npu"], ranking=found)
    for height in (24, 34):
        text = shown(snapshot, 80, height)
        assert "NPU ranking  : 1. fused, 2. (default) +50%, slip FAIL (by kernel ticks)" in text and "…" not in text
    assert "2,000 ticks" in shown(snapshot, 160, 50)
