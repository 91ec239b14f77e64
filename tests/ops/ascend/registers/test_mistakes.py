"""What the engine says about a vector function that breaks a rule."""

import pytest

from tests.ops.ascend.programs import line_of, run
from tests.ops.ascend.registers.conftest import HERE


@pytest.mark.parametrize(
    "name, earlier, later, barrier",
    [
        ("two_stores", "first store", "second store", "VEC_STORE, MemType::VEC_STORE"),
        ("load_after_store", "store before a load", "load after a store", "VEC_STORE, MemType::VEC_LOAD"),
        ("scalar_load", "store before a scalar", "scalar after a store", "VEC_STORE, MemType::SCALAR_LOAD"),
        ("store_after_load", "load before a store", "store after a load", "VEC_LOAD, MemType::VEC_STORE"),
    ],
)
def test_a_missing_barrier_is_a_note_with_both_lines(cases_program, name, earlier, later, barrier):
    result = run(cases_program, name)
    (note,) = result.notes
    assert result.outcome.code == 0
    assert note.index(line_of(HERE / "mistakes.h", later)) < note.index(line_of(HERE / "mistakes.h", earlier))
    assert f"LocalMemBar<MemType::{barrier}>" in note


@pytest.mark.parametrize(
    "name, kind, words",
    [
        ("misaligned_load", "fault", "multiple of 32 bytes"),
        ("store_past_the_end", "fault", "32 bytes past the end"),
        ("block_stride_too_large", "fault", "dataBlockStride"),
        ("count_too_large", "fault", "the number of elements"),
        ("unset_register", "fault", "a register that nothing has set"),
        ("unprepared_load", "fault", "Call LoadUnAlignPre"),
        ("store_elsewhere", "fault", "Call StoreUnAlignPost"),
        ("index_outside_ub", "fault", "outside UB"),
        ("repeated_index", "fault", "one index in several lanes"),
        ("size_of_no_whole_blocks", "fault", "multiple of 32"),
        ("misaligned_rows", "fault", "dst_stride"),
        ("stride_too_large", "fault", "src_stride"),
        ("outside_a_vector_function", "error", "__simd_vf__"),
        ("refused_type", "error", "bfloat16_t"),
        ("refused_merging", "error", "MERGING"),
        ("refused_cast", "error", "float to int8_t"),
        ("refused_layout", "error", "RegLayout from ZERO to ONE"),
        ("store_past_the_last_buffer", "notes", "No other buffer lies there"),
        ("shift_into_the_sign", "notes", "the sign bit stays"),
        ("unfinished_store", "notes", "the last 12 bytes"),
        ("overflow_in_half", "notes", "SetCtrlSpr<48, 48>(1)"),
    ],
)
def test_a_mistake_is_named_with_its_line(cases_program, name, kind, words):
    result = run(cases_program, name)
    message = "".join(getattr(result, kind) or "")
    assert words in message and line_of(HERE / "mistakes.h", name) in message, result


@pytest.mark.parametrize("name", ["overflow_outside_the_mask", "overflow_by_choice"])
def test_an_overflow_that_is_not_in_doubt_gets_no_note(cases_program, name):
    result = run(cases_program, name)
    assert (result.outcome.code, result.notes) == (0, ())


def test_a_910b_has_no_registers(cases_program):
    assert "works on registers" in run(cases_program, "two_stores", soc="Ascend910B1").error
