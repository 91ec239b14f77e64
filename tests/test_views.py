"""Views as text: whatever they are given, they fill the screen exactly."""

from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcwidth

from npubench.engine.progress import SideProgress
from npubench.model.case import Case
from npubench.model.records import Element, Flag, Output, SideResult, Status
from npubench.tui import frame
from npubench.tui.keyboard import key_names
from npubench.tui.keys import BINDINGS
from npubench.tui.session import Session
from npubench.tui.snapshot import Pane, Row, Snapshot

CASE = Case("exp-float32-4099", "exp", "float32", (4099,))
texts = st.text("ab 中⏳\x00\x1b[2J\n\té\u0301", max_size=150)


def shown(snapshot, width=80, height=24):
    return ["".join(text for text, _ in line) for line in frame.draw(snapshot, width, height).lines]


@given(
    texts,
    st.sampled_from(list(frame.VIEWS)),
    st.integers(1, 170),
    st.integers(1, 55),
    st.integers(0, 99),
    st.booleans(),
)
def test_every_view_fills_any_screen_exactly(text, view, width, height, scroll, is_busy):
    result = SideResult("simulator", Status.FAIL, text, notes=(text,), kernel_ticks=3000, max_ulp=float("inf"))
    pane = Pane(text, SideProgress(stage=text, detail=text) if is_busy else None, result, log=text.encode("gb18030"))
    panes = {"npu": pane, "cuda": Pane(text)}
    worst = (Element(0, (1.0,), float("nan"), "7fc00000", Output(0.0, "00000000", float("inf"), False, text)),)
    snapshot = Snapshot(
        (text, "exp"), 0, CASE, panes, worst=worst, rows=(Row(text, panes),), view=view, scroll=scroll, message=text
    )
    lines = shown(snapshot, width, height)
    assert len(lines) == height
    assert all(line.isprintable() and sum(map(wcwidth, line)) == width for line in lines)


def test_a_title_that_does_not_fit_the_frame_is_not_lost():
    title = "CANN SIM (Ascend950 dav_3510), stock examples, built-in kernels"
    pane = Pane(title, result=SideResult("stock", Status.RAN, flags=(Flag.BUILT_IN,)))
    text = "\n".join(shown(Snapshot(("exp",), 0, CASE, {"npu": pane, "cuda": Pane("CUDA")})))
    assert "CANN SIM (Ascend950 dav_3510) " in text and "stock examples, built-in kernels" in text


def test_the_help_shows_every_binding_at_80x24():
    text = "\n".join(shown(Snapshot(("exp",), 0, CASE, {}, view="Help")))
    assert all(binding.meaning in text and callable(getattr(Session, binding.action)) for binding in BINDINGS)


@given(
    st.text("0123456789;", max_size=8), st.sampled_from("~uqRMxZ"), st.sampled_from(["\x1b[", "\x1b\x1b[", "\x1b[?"])
)
def test_no_control_sequence_reads_as_a_letter_or_as_escape(parameters, final, lead):
    names = key_names(f"{lead}{parameters}{final}r".encode())
    assert names[-1] == "r" and set(names[:-1]) <= {"shift-tab", "home", "end", "page-up", "page-down"}
