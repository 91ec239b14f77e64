"""From a tiling key to template arguments."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.backends.operator_folder.template_key import unpack
from npubench.model.errors import SideError

DECLARATION = (
    "ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_DATATYPE_DECL(T, 0, 27, (1000 + (0))), ASCENDC_TPL_BOOL_DECL(split, 0, 1),"
    " ASCENDC_TPL_UINT_DECL(tiles, 4, 2, 2, 0, 2, 5, 6, 40U, 0x10UL), )"
)
SELECTION = (
    "ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, 0), ASCENDC_TPL_BOOL_SEL(split, false)),"
    " ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(7), ASCENDC_TPL_DATATYPE_SEL(T, 27),"
    " ASCENDC_TPL_UINT_SEL(tiles, 0, 1, 5, 40), ASCENDC_TPL_TILING_STRUCT_SEL(big::Data)))"
)


def test_fields_start_at_the_lowest_bit_and_a_uint_is_an_index_into_its_ranges_and_list():
    instance = unpack(27 | 1 << 8 | 6 << 9, DECLARATION, SELECTION)
    assert str(instance) == "T = 27, split = 1, tiles = 16"
    assert [argument.is_type for argument in instance.arguments] == [True, False, False]
    assert (instance.kernel_type, instance.tiling_struct) == (7, "big::Data")


@pytest.mark.parametrize(
    "key, why",
    [(1 << 8, "does not select"), (27, "does not select"), (7 << 9, "past the values"), (1 << 13, "more bits")],
)
def test_a_key_without_a_kernel_is_refused(key, why):
    with pytest.raises(SideError, match=why):
        unpack(key, DECLARATION, SELECTION)


def test_a_constant_of_cxx_is_named():
    with pytest.raises(SideError, match="kWide is no number"):
        unpack(0, "ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_UINT_DECL(mode, 1, 1, kWide))", None)


@given(st.lists(st.lists(st.integers(0, 2**32), min_size=1, max_size=8, unique=True), max_size=6), st.randoms())
def test_every_choice_of_listed_values_comes_back(lists, random):
    chosen = [random.choice(values) for values in lists]
    key = sum(values.index(value) << 3 * at for at, (values, value) in enumerate(zip(lists, chosen)))
    fields = [f"ASCENDC_TPL_UINT_DECL(a{at}, 3, 1, {str(values)[1:-1]})" for at, values in enumerate(lists)]
    instance = unpack(key, f"ASCENDC_TPL_ARGS_DECL(Op, {', '.join(fields)})", None)
    assert [argument.value for argument in instance.arguments] == chosen
