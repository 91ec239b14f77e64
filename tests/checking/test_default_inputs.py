"""What generated inputs hold, and what happens to a user's."""

import math
import zlib
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from npubench.model.case import InputChoice
from npubench.model.errors import SideError, UsageError
from npubench.operators.built_in.elementwise import ENTRIES as ELEMENTWISE
from npubench.system.progress import Progress
from tests.numpy_kernels import FLOATS, Trial

GENERAL = "inputs = lambda shape, dtype: {'x': Input(shape, dtype, %s)}\nreference = lambda x: x"


def outside(x, low, high):
    return np.flatnonzero(~((low <= x) & (x <= high)))


@pytest.mark.parametrize(
    "dtype, lowest, highest", [("float32", -149, 127), ("float16", -24, 15), ("bfloat16", -133, 127)]
)
def test_a_default_tensor_holds_the_edge_values_and_every_power_of_two(dtype, lowest, highest):
    (x,) = Trial("neg", dtype).inputs
    assert np.isnan(x).any() and {math.inf, -math.inf, 1, -1, 2.5} <= set(x) and set(np.signbit(x[x == 0])) == {0, 1}
    for sign in (1, -1):
        sizes = x[np.isfinite(x) & (sign * x > 0)]
        assert len(set(range(lowest, highest + 1)) - set(np.frexp(sizes)[1] - 1)) <= 3
    assert ((x > (1 - 2**-6)) & (x < 1)).sum() > 3 and ((x < -1) & (x > -1 - 2**-4)).sum() > 3


@pytest.mark.parametrize("size", [1, 40, 44, 100, 1024, 4099, 100_000])
def test_hard_values_are_few_and_neither_first_nor_last(size):
    (x,) = Trial("asin", shape=(size,)).inputs
    (plain,) = Trial("asin", shape=(size,), range=(-1, 1)).inputs
    hard = np.flatnonzero(x != plain)
    assert not len(outside(plain, -1, 1)) and len(hard) == min(max(size - 40, 0) // 4, 1000)
    assert all(8 <= at < size - 32 for at in hard) and (size < 1024 or len(set(hard % 64)) == 64)


def test_two_inputs_meet_in_every_pair_of_special_values_and_in_near_ties():
    x, y = Trial("add", "bfloat16").inputs
    special = ["0.0", "-0.0", "nan", "inf", "-inf", "1.0", "-1.0"]
    pairs = set(zip(map(str, x.tolist()), map(str, y.tolist())))
    assert {(one, other) for one in special for other in special} | {("1.0", "0.00390625")} <= pairs
    huge, tiny = np.isfinite(x) & (abs(x) > 1e6), abs(y) < 1e-6
    assert min((huge & meeting).sum() for meeting in (x == y, x == -y, tiny, (abs(y) > 1) & (abs(y) < 100))) > 3


def test_default_integers_reach_both_ends_and_past_what_a_float_holds():
    x, y = Trial("add", "int64").inputs
    assert {-(2**63), 2**63 - 1, 2**53 + 1, 2**24 + 1} <= set(x.tolist()) and ((x == 2**63 - 1) & (y == 1)).any()
    assert len({abs(value).bit_length() for value in x.tolist()}) > 60


def test_default_inputs_stay_inside_huaweis_limit_and_a_failure_on_edge_names_it():
    def limited(x):
        return np.where(abs(x) < 1e7, np.tan(x), math.nan)

    (x,) = Trial("tan").inputs
    assert abs(x[np.isfinite(x)]).max() == 1e4 and Trial("tan").passes(limited)
    assert "by design returns NaN from 1e7" in Trial("tan", inputs="edge").run(limited).reason
    assert "by design" not in Trial("tan").run(np.sin).reason


@pytest.mark.parametrize("dtype", FLOATS)
def test_ordinary_values_give_finite_results(dtype):
    for op in ELEMENTWISE:
        trial = Trial(op, dtype, (40,))
        assert all(map(math.isfinite, trial.tensors.expected(Progress()))), op
    (x,) = Trial("round", dtype).inputs
    assert np.mean(x[3100:] % 1 == 0.5) > 0.03


def test_the_seed_and_the_attributes_change_the_digest_and_the_size_changes_no_ordinary_value():
    def digest(op="softmax", **fields):
        return Trial(op, shape=(2, 2), **fields).run(np.zeros(4)).inputs_digest

    assert digest() == digest() and len({digest(), digest(seed=1), digest("exp")}) == 3
    assert digest(range=(0, 1)) != digest(range=(0, 1), attributes={"dim": 0})
    (short, _), (long, other) = Trial("add", shape=(40,)).inputs, Trial("add", shape=(70000,)).inputs
    assert (short[:8] == long[:8]).all() and abs(np.corrcoef(long[4000:], other[4000:])[0, 1]) < 0.02


@pytest.mark.parametrize("shape", [(78, 250), (1, 1), (1, 2), (3, 70001), (70001, 3)])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_sums_terms_are_fractions_that_show_a_lost_head_or_tail(shape, axis):
    trial = Trial(("reduce_sum_ra", "reduce_sum_ar")[axis], "bfloat16", shape)
    (x,) = trial.inputs
    lines = (x if axis else x.T)[:8]
    assert np.mean(lines % 1 != 0) > 0.9 and not np.isinf(x).any() and trial.passes(x.sum(axis))
    assert (abs(lines[:, [0, -1]]) > 0.98).all() and (abs(lines.sum(1)) < 8).all()


def test_each_maximum_lies_elsewhere_and_a_single_one_is_negative_and_not_last():
    (x,) = Trial("reduce_max_ar").inputs
    assert x[:3].argmax(1).tolist() == [248, 0, 249] and np.sign(x[:4].max(1)).tolist() == [-1, 1, -1, 1]
    assert sorted(np.nonzero(np.isnan(x))[1]) == [0, 125, 249] and -math.inf in x.max(1) and math.inf in x.max(1)
    (x,) = Trial("reduce_max_ar", shape=(1, 1 << 20)).inputs
    assert x[0, -1] < x.max() < 0


@pytest.mark.parametrize("op, arity", [("abs", 1), ("add", 2), ("reduce_max_ar", 2), ("reduce_sum_ra", 2)])
def test_edge_inputs_hold_every_pair(op, arity):
    inputs = Trial(op, inputs="edge").inputs
    columns = inputs if len(inputs) == arity else inputs[0].T if op.endswith("ar") else inputs[0]
    found = set(zip(*(map(str, column.tolist()) for column in columns)))
    edges = {row[0] for row in found}
    assert len(found) == len(edges) ** arity and {"nan", "-0.0", "-inf", "2.5", "8388609.0"} <= edges


def test_edge_inputs_repeat_to_fill_a_size_and_leave_most_rows_of_a_softmax_finite():
    assert Trial("abs", shape=(30, 50), inputs="edge").inputs[0].shape == (30, 50)
    assert Trial("abs", shape=(3,), inputs="edge").inputs[0].size > 40
    (x,) = Trial("softmax", shape=(2, 2), inputs="edge").inputs
    assert x.shape == (78, 250) and 3 <= (~np.isfinite(x)).any(1).sum() <= 5 and abs(x[np.isfinite(x)]).max() == 2**60
    _, index = Trial("gather", "int64", inputs="edge").inputs
    assert (index.min(), index.max()) == (0, 77)


def test_all_inputs_are_every_value_but_the_marker():
    trial = Trial("neg", "float16", inputs="all")
    assert len(set(trial.inputs[0].astype(np.float16).view(np.uint16)[~np.isnan(trial.inputs[0])])) == 63490
    assert 0x7D5A not in np.fromfile(trial.tensors.start_files(Progress())["x"], np.uint16)
    for op, dtype in (("neg", "float32"), ("add", "float16"), ("softmax", "float16")):
        with pytest.raises(UsageError, match="use a unary operator"):
            Trial(op, dtype, inputs="all")


WIDE = GENERAL % "%s" + "\ndtypes = ['float32', 'float64', 'int32']"


@pytest.mark.parametrize(
    "op, dtype, shape, fields, checksum",
    [
        ("neg", "float32", None, {}, 0x9CC3457A),
        ("neg", "float16", (60,), {"seed": 7}, 0x74F81143),
        ("neg", "float32", None, {"inputs": "edge"}, 0x646941F6),
        ("mul", "bfloat16", None, {}, 0x12414766),
        ("mul", "int32", None, {}, 0x24F38FB3),
        ("mul", "float16", None, {"inputs": "edge"}, 0xB9FCEB43),
        ("mat_mul", "float32", (12, 3000, 11), {}, 0x407D1628),
        ("mat_mul", "float32", (11, 20, 20), {"inputs": "edge"}, 0xDF55F514),
        ("reduce_sum_ra", "float16", None, {}, 0x8AA53083),
        (
            "mine",
            "float32",
            None,
            {"entry": "domain = [(0, 1)] * 3\nreference = lambda x, y, z: x * y * z"},
            0x7DDAA2AF,
        ),
        ("mine", "float32", (13, 20), {"entry": WIDE % "(0, 3)"}, 0x5A242CE6),
        ("mine", "float32", (13, 20), {"entry": WIDE % "(-3, 0)"}, 0xC777AECC),
        ("mine", "float64", (300,), {"entry": WIDE % "None"}, 0xF0975A80),
        ("mine", "int32", (13, 20), {"entry": WIDE % "None"}, 0x2424AC83),
        ("mine", "int32", (99,), {"entry": WIDE % "(0, 2**16)"}, 0xA15E9EB1),
        ("mine", "float32", (19,), {"entry": WIDE % "None", "range": (-math.inf, 9)}, 0x622B29B9),
        ("mine", "float32", (19,), {"entry": WIDE % "None", "range": (-math.inf, math.inf)}, 0x59165842),
        ("mine", "float32", (19,), {"entry": WIDE % "None", "range": (0, math.nan)}, 0xDED290F3),
    ],
)
def test_generated_inputs_are_the_same_on_every_machine(op, dtype, shape, fields, checksum):
    """Changing them is allowed, but `compare` then has no times to compare with earlier runs."""
    trial = Trial(op, dtype, shape, **fields)
    sources = trial.tensors.start_files(Progress())
    assert zlib.crc32(b"".join(Path(sources[tensor.name]).read_bytes() for tensor in trial.call.inputs)) == checksum


def chosen(dtype="float32", **choice):
    return Trial("maximum", dtype, (2000,), tensors=(InputChoice(**choice),)).inputs[0]


def test_ranges_with_infinite_nan_or_equal_ends():
    x = chosen(range=(-math.inf, math.inf))
    assert set(x[:100]) == {-math.inf} and set(x[-100:]) == {math.inf} and 0.99 < abs(x[100:-100]).max() <= 1
    x = chosen(range=(5, math.inf))
    assert set(x[-100:]) == {math.inf} and not len(outside(x[:-100], 5, 7))
    x = chosen(range=(math.nan, math.nan))
    assert 900 < np.isnan(x).sum() < 1100 and -1 <= np.nanmin(x) < -0.99 and 0.99 < np.nanmax(x) <= 1
    assert set(chosen(range=(0, 0))) == {0} and np.isfinite(chosen("float16", range=(-1e9, 1e9))).all()


def test_an_integer_range_includes_both_ends_and_stays_in_the_dtype():
    assert set(chosen("int32", range=(-2.5, 1))) == {-2, -1, 0, 1} and set(chosen("uint8", range=(-9, 1))) == {0, 1}
    assert set(chosen("int64", range=(2**62, 2**62 + 2)).tolist()) == {2**62, 2**62 + 1, 2**62 + 2}
    wide = chosen("int64", range=(-math.inf, math.inf))
    assert wide.min() < -(2**62) and wide.max() > 2**62 and set(wide % 2) == {0, 1}
    wide = chosen("int32", range=(-100000, 200000))
    assert -100000 <= wide.min() < -99000 and 199000 < wide.max() <= 200000
    with pytest.raises(UsageError, match="holds no int32"):
        chosen("int32", range=(0.2, 0.8))


def test_normal_values():
    x = chosen(normal=(5, 2))
    assert abs(x.mean() - 5) < 0.15 and abs(x.std() - 2) < 0.15 and abs(x - 5).max() > 6
    assert chosen("uint8", normal=(0, 2)).max() < 12


def test_an_entrys_own_values_come_from_a_seeded_generator():
    entry = GENERAL % "values=lambda chance, shape: chance.permutation(shape[0])"
    first, again, other = (Trial("mine", shape=(99,), entry=entry, seed=seed).inputs[0] for seed in (0, 0, 1))
    assert sorted(first) == list(range(99)) and (first == again).all() and (first != other).any()
    with pytest.raises(SideError, match="`values` of x returned 3 of float64: return real numbers, 4099"):
        Trial("mine", entry=GENERAL % "values=lambda chance: chance.random(3)").call  # noqa: B018


def test_a_general_entry_gets_single_hard_values_only_inside_its_range():
    (x,) = Trial("mine", shape=(78, 250), entry=GENERAL % "(-4, 4)").inputs
    x = np.delete(x, range(13, 17), 0)  # see tests/checking/test_hard_rows.py
    assert not len(outside(x, -4, 4)) and (x == 0).sum() == 1 and (abs(x[0]) < 1e-4).sum() > 6
    assert abs(x[11]).max() < 2**-8 and x[8].max() <= 0 <= x[12].min() and x[7].std() > 2 and x[13].std() > 2
    assert (x[9:11].argmax(1).tolist(), x[9:11].argmin(1).tolist()) == ([249, 0], [0, 249])
    (x,) = Trial("mine", shape=(3, 3000), entry=GENERAL % "(-4, 4)").inputs
    assert (x.max(1) > 0).tolist() == [True, False, True]
    pair = "inputs = lambda shape, dtype: dict.fromkeys('xy', Input(shape, dtype))\nreference = np.add"
    x, y = Trial("mine", entry=pair).inputs
    assert {1 / 64, -5 / 8} <= set(x[x == y])
    (x,) = Trial("mine", shape=(78, 250), entry=GENERAL % "(0.5, 1)").inputs
    assert not len(outside(x, 0.5, 1))
    (x,) = Trial("mine", entry=GENERAL % "(-4, 4)" + "\nhard_inputs = True").inputs
    assert np.isnan(x).any()


def test_a_users_elementwise_entry_gets_the_hard_values_at_which_its_own_formula_holds():
    entry = "domain = (-8, 8)\nreference = lambda x: np.log1p(np.exp(x))"
    trial = Trial("mine", entry=entry)
    (x,) = trial.inputs
    assert np.isnan(x).any() and np.nanmin(x) == -math.inf and 40 < np.nanmax(x) < 89
    assert trial.passes(lambda x: np.logaddexp(0, x)) and trial.passes(lambda x: np.log1p(np.exp(x.astype("f4"))))
    clamped = trial.run(lambda x: np.logaddexp(0, np.clip(x, -9, 9)))
    assert clamped.failed and "`hard_inputs = False`" in clamped.notes[0]
    assert not trial.run(lambda x: np.where(abs(x) < 1, 9, np.logaddexp(0, x))).notes
    for other in (
        entry + "\nhard_inputs = False",
        "domain = (-8, 8)\nreference = lambda x: x.astype(np.int32)",
        "domain = (-8, 8)\nreference = lambda x: x - x.mean()",
        "import math\ndomain = (-8, 8)\nreference = np.vectorize(math.exp)",
    ):
        assert not len(outside(*Trial("mine", entry=other).inputs, -8, 8))


def test_a_files_integers_never_go_through_floats():
    assert Trial("add", "int64", given=[[2**62 + 1], [2]]).tensors.expected(Progress()) == (2**62 + 3,)
    for values in ([300], [1.5], [math.nan]):
        with pytest.raises(UsageError, match=f"holds {values[0]}, which is no int8"):
            Trial("add", "int8", given=[values, [1]]).inputs  # noqa: B018


def test_a_file_may_have_any_byte_or_memory_order_but_must_keep_its_size():
    values = np.arange(300_000.0).reshape(1000, 300)
    assert (Trial("abs", given=[np.asfortranarray(values).astype(">f4")]).inputs[0] == values).all()
    with pytest.raises(UsageError, match="changed its size"):
        Trial("abs", shape=(3,), given=[[1.0, 2]]).inputs  # noqa: B018


def test_raw_files_and_bfloat16_files_are_read(tmp_path):
    assert Trial("abs", given=[np.array([1.5, -3], ml_dtypes.bfloat16)]).inputs[0].tolist() == [1.5, -3]
    np.array([1.5, -3], np.float16).tofile(tmp_path / "x.bin")
    assert Trial("abs", "float16", (2,), inputs=str(tmp_path / "x.bin")).inputs[0].tolist() == [1.5, -3]


def test_hard_values_at_which_a_users_formula_loses_accuracy_or_is_near_overflow_are_left_out():
    def hard(formula):
        (x,) = Trial("mine", entry=f"domain = (1, 2)\nreference = lambda x: {formula}").inputs
        return abs(x[np.isfinite(x) & (x != 0)])

    assert 2.0**119 < hard("x").max() <= 2.0**120 and hard("x").min() < 1e-40
    assert 2**-15 < hard("np.where(abs(x) < 2**-20, np.nan, (1 + x) - 1)").min() < 2**-8
    assert np.isnan(Trial("mine", entry="domain = (1, 2)\nreference = lambda x: x > 0").inputs[0]).any()
    assert not np.isnan(Trial("mine", entry="domain = (1, 2)\nreference = np.nan_to_num").inputs[0]).any()


def test_a_softmax_has_a_line_that_starts_with_minus_infinity():
    (x,) = Trial("softmax").inputs
    assert np.isneginf(x[15]).tolist() == [True] * 187 + [False] * 63


def test_an_odd_seed_gives_hard_columns():
    (x,) = Trial("mine", shape=(78, 250), entry=GENERAL % "(-4, 4)", seed=1).inputs
    assert x[:, 8].max() <= 0 <= x[:, 12].min() and (x[:, 9].argmax(), x[:, 10].argmax()) == (77, 0)


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_tensor_without_hard_rows_ends_with_its_extremes(dtype):
    (x,) = Trial("mine", dtype, (70001,), entry=GENERAL % "(-4, 4)").inputs
    assert x[-2:].tolist() == [3.875, -3.9375] and 3.8 < abs(x[:-2]).max() < 3.875


def test_a_users_integers_hold_the_ends_of_their_range_and_meet_in_equal_and_adjacent_values():
    (index,) = Trial("mine", "int32", (200,), entry=WIDE % "(0, 2**30)").inputs
    assert {0, 1, 2**30 - 1, 2**30} <= set(index.tolist()) and len(set(index.tolist())) == 200
    entry = "dtypes = ['int64']\ninputs = lambda shape, dtype: dict.fromkeys('xy', Input(shape, dtype, %s))\n"
    x, y = Trial("mine", "int64", entry=entry % "(-2**62, 2**62)" + "reference = np.add").inputs
    assert all(((y - x == step) & (abs(x) > 2**53) & (abs(x) < 2**62 - 1)).sum() > 9 for step in (-1, 0, 1))
    assert {(2**62, 2**62), (-(2**62), -1), (0, 0)} <= set(zip(x.tolist(), y.tolist()))
    for low, high in ((5, 5), (5, 6), (5, 7), (2**63 - 3, 2**63 - 1)):
        for x in Trial("mine", "int64", entry=entry % f"({low}, {high})" + "reference = np.add").inputs:
            assert set(x.tolist()) == set(range(low, high + 1))


def test_a_mask_has_rows_of_one_value_and_with_one_exception():
    entry = "inputs = lambda shape, dtype: {'x': Input(shape, 'bool')}\nreference = lambda x: x.any(-1)"
    trial = Trial("mine", shape=(78, 250), entry=entry)
    (x,) = trial.inputs
    assert x[8:13].sum(1).tolist() == [0, 1, 1, 249, 250] and x[9, -1] and x[10, 0] and not x[11, -1]
    assert not trial.run(lambda x: x.any(-1)).notes
    notes = Trial("mine", shape=(2, 250), entry=entry).run(lambda x: x.any(-1)).notes
    assert notes == ("it checks little: all right values are the same",)


def test_beside_a_mask_and_a_broadcast_input_the_other_floats_still_get_hard_values():
    entry = """shape, elementwise = (78, 250), True
def inputs(shape, dtype):
    return {"x": Input(shape, dtype), "bias": Input(shape[-1:], dtype), "mask": Input(shape, "bool")}
reference = lambda x, bias, mask: np.logaddexp(0, x + bias) * ~mask"""
    x, bias, _ = Trial("mine", entry=entry).inputs
    assert np.isnan(x).any() and np.nanmax(x) > 1e30 and not len(outside(bias, -1, 1))


@pytest.mark.parametrize("shape", [(4099,), (78, 250)])
def test_hard_values_stay_finite_in_a_range_that_is_wider_than_the_dtype(shape):
    (x,) = Trial("mine", "float16", shape, entry=GENERAL % "(0, 1e6)").inputs
    assert not len(outside(x, 0, 65504))


@pytest.mark.parametrize("weight", ["Input(shape, 'bool')", "Input(shape[-1:], dtype, (0, 2))"])
def test_an_entrys_own_formula_passes_in_float32_whatever_its_other_input_is(weight):
    inputs = f"{{'x': Input(shape, dtype), 'y': Input(shape, dtype), 'w': {weight}}}"
    entry = f"elementwise = True\ninputs = lambda shape, dtype: {inputs}\nreference = lambda x, y, w: x + w * (y - x)"
    for seed in range(20):
        trial = Trial("mine", shape=(78, 250), entry=entry, seed=seed)
        assert trial.passes(lambda *inputs: trial.operator.reference(*(one.astype("f4") for one in inputs)))  # noqa: B023
