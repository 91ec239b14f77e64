"""What the engine says about a call on tensors that breaks a rule."""

import pytest

from tests.ops.ascend.programs import line_of, run
from tests.ops.ascend.tensors.conftest import HERE


@pytest.mark.parametrize(
    "name, kind, words",
    [
        ("misaligned_source", "fault", "its src1 at a multiple of 32 bytes"),
        ("partial_overlap", "fault", "partly overlaps src0"),
        ("later_repeat_reads_dst", "fault", "an earlier repeat of the same call"),
        ("widening_in_place", "fault", "an earlier repeat of the same call"),
        ("sum_through_src0", "fault", "pass dst as src1"),
        ("too_many_repeats", "fault", "repeatTime = 257"),
        ("stride_too_large", "fault", "src1's repeat stride = 264"),
        ("too_many_blocks", "fault", "blockCount = 4,096"),
        ("length_beyond_16_bits", "fault", "blockLen = 65,568"),
        ("length_in_elements", "fault", "counts bytes"),
        ("padding_too_wide", "fault", "rightPadding in bytes = 60"),
        ("negative_count", "fault", "count = -8"),
        ("counter_mode_with_no_count", "fault", "Call SetVectorMask"),
        ("offsets_in_elements", "fault", "Offsets count bytes"),
        ("refused_type", "error", "takes no bfloat16_t"),
        ("refused_mode", "error", "It takes CAST_RINT"),
        ("refused_pair", "error", "in two steps"),
        ("count_of_zero", "notes", "does not promise"),
        ("mask_beyond_a_repeat", "notes", "has 64 lanes"),
        ("compare_skips_the_tail", "notes", "the last 36 of its 100"),
        ("copy_drops_the_tail", "notes", "only 64 of its 84 bytes"),
    ],
)
def test_a_mistake_is_named_with_its_line(cases_program, name, kind, words):
    result = run(cases_program, name)
    message = "".join(getattr(result, kind) or "")
    assert words in message and line_of(HERE / "mistakes.h", name) in message, result


@pytest.mark.parametrize(
    "name", ["undefined_padding", "no_repeats", "scratch_is_used_again", "two_values_for_one_place"]
)
def test_bytes_that_a_call_leaves_undefined_are_traced_to_it(cases_program, name):
    (note,) = [note for note in run(cases_program, name).notes if "undefined bytes" in note]
    assert line_of(HERE / "mistakes.h", name) in note


def test_only_a_950_adds_in_bfloat16(cases_program):
    assert run(cases_program, "add_in_bfloat16").outcome.code == 0
    assert "takes no bfloat16_t" in run(cases_program, "add_in_bfloat16", soc="Ascend910B1").error


@pytest.mark.parametrize("name", ["count_of_zero", "no_repeats"])
def test_a_910b_promises_that_an_empty_call_does_nothing(cases_program, name):
    result = run(cases_program, name, soc="Ascend910B1")
    assert (result.outcome.code, result.notes) == (0, ())
