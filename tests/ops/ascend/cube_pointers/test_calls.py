"""The cube's C API, and templates that a kernel calls without their namespace."""

from pathlib import Path

import pytest

from npubench.model.errors import SideError
from tests.ops.ascend.programs import build, line_of, run

SOURCE = Path(__file__).with_name("cases.asc")


@pytest.fixture(scope="session")
def program():
    return build(SOURCE)


@pytest.mark.parametrize("way", ["plain", "from_columns", "squares", "scaled", "bare_cast"])
def test_every_value_is_right(program, way):
    result = run(program, way)
    assert (result.outcome.code, result.outcome.last_line, result.notes) == (0, "0 wrong", ()), result


@pytest.mark.parametrize(
    "way, kind, call, words",
    [
        ("no_flag", "fault", "asc_copy_l12l0a", "asc_copy_gm2l1_nd2nz"),
        ("wrong_memory", "error", "asc_copy_l12l0b", "needs its dst in L0B, not in L0A"),
        ("long_step", "fault", "asc_copy_l12l0a", "258"),
    ],
)
def test_a_mistake_is_named_with_its_call_and_line(program, way, kind, call, words):
    message = getattr(run(program, way), kind)
    assert call in message and words in message and line_of(SOURCE, way) in message


def test_a_stage_that_the_engine_lacks_is_not_skipped(program):
    assert "quant_post" in run(program, "post_stage").error


def test_an_unknown_template_is_still_named(tmp_path):
    source = tmp_path / "unknown.asc"
    source.write_text("int main() { Blend<float>(1, 2); }\n")
    with pytest.raises(SideError, match="nor the CPU engine declare Blend"):
        build(source)
