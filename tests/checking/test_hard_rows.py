"""The rows on which real kernels broke, and the right kernels that they must not fail."""

import numpy as np
import pytest

from tests.numpy_kernels import FLOATS, Trial

F = np.float32
X = "{'x': Input(shape, dtype, (-8, 8))}"
SOFTMAX = "(lambda e: e / e.sum(-1, keepdims=True))(np.exp(x - x.max(-1, keepdims=True)))"
LAYER_NORM = "(x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)"


def trial(formula, inputs=X, names="x", shape=(32, 250), dtype="float32", more="", **fields):
    entry = f"inputs = lambda shape, dtype: {inputs}\nreference = lambda {names}: {formula}\n{more}"
    return Trial("mine", dtype, shape, entry, **fields)


def kinds(x):
    tests = {
        "zero": (x == 0).all(-1),
        "constant": (x == x[..., :1]).all(-1) & (x[..., 0] != 0),
        "up": x.min(-1) > 50,
        "down": x.max(-1) < -50,
        "masked": np.isneginf(x[..., 0]),
    }
    return " ".join(name for name, rows in tests.items() if rows.any())


@pytest.mark.parametrize(
    "formula, expected",
    [
        (SOFTMAX, "zero constant up down masked"),
        ("x.max(-1)", "zero constant up down masked"),
        ("x.sum(-1)", "zero constant up down"),  # -inf is not finite
        ("np.exp(x) / np.exp(x).sum(-1, keepdims=True)", "zero constant masked"),  # it overflows in float32 itself
        (LAYER_NORM, "zero"),  # rounding shows after a shift, and is magnified in a constant row
        (f"(lambda x: {LAYER_NORM})(x.astype('f8'))", "zero"),
        ("x / abs(x).max(-1, keepdims=True)", "constant up down"),
        ("x / np.where(x.any(-1), abs(x).max(-1), 1)[:, None]", "zero constant up down"),
        ("x.max(0)", "zero constant down masked"),  # a row that is shifted up would hide the others
        ("x.argsort(-1)", ""),  # ties
    ],
)
def test_a_row_is_kept_where_the_reference_is_finite_and_holds_in_float32(formula, expected):
    assert kinds(trial(formula).inputs[0]) == expected


def test_a_range_with_one_sign_keeps_its_sign_and_hard_inputs_false_keeps_all_out():
    assert kinds(trial(SOFTMAX, X.replace("-8, 8", "0.1, 0.9")).inputs[0]) == "constant"
    assert kinds(trial(SOFTMAX, X.replace("-8", "0")).inputs[0]) == "zero constant up"
    assert kinds(trial(SOFTMAX, more="hard_inputs = False").inputs[0]) == ""


def test_a_domain_is_not_left_by_a_shift():
    short = Trial("mine", shape=(32, 250), entry=f"domain = (-8, 8)\nreference = lambda x: {SOFTMAX}")
    assert kinds(short.inputs[0]) == "zero constant masked"


def test_few_rows_get_the_most_telling_and_any_rank_or_length_gets_them():
    assert kinds(trial(SOFTMAX, shape=(5, 100)).inputs[0]) == "zero down masked"
    assert kinds(trial(SOFTMAX, shape=(2, 7, 5000)).inputs[0]) == "zero constant up down masked"
    assert kinds(trial("x.max(0)", seed=1).inputs[0].T) == "zero constant up down masked"


def test_inputs_of_one_shape_share_their_rows():
    pair = "dict.fromkeys('xy', Input(shape, dtype))"
    x, y = trial("(x + y).max(-1)", pair, "x, y").inputs
    assert "zero" in kinds(x + y)


def test_a_failure_names_the_kind_of_row():
    def no_maximum(x):
        powers = np.exp(x.astype(F))
        return powers / powers.sum(-1, keepdims=True)

    result = trial(SOFTMAX).run(no_maximum)
    assert result.reason.endswith("row 15 of x is shifted by +100, row 16 of x is shifted by -100")
    assert "`hard_inputs = False`" in result.notes[0]
    guarded = trial("{'scale': np.maximum(abs(x).max(-1), 0.01)}")
    assert guarded.run(lambda x: abs(x).max(-1)).reason.endswith("row 13 of x is all zero")
    assert " of x " not in guarded.run(lambda x: 2 * abs(x).max(-1)).reason


def serial_sum(x):
    return x.astype(F).cumsum(-1, dtype=F)[..., -1:]


def layer_norm(x, in_one_pass):
    x, share = x.astype(F), F(1 / x.shape[-1])
    mean = serial_sum(x) * share
    variance = serial_sum(x * x) * share - mean * mean if in_one_pass else serial_sum((x - mean) ** 2) * share
    return (x - mean) / np.sqrt(variance + F(1e-5))


def log_sum_exp(x):
    x = x.astype(F)
    top = x.max(-1, keepdims=True)
    return top + np.log(serial_sum(np.exp2(x * F(np.log2(np.e)) - top * F(np.log2(np.e)))))


LOG_SUM_EXP = "np.logaddexp.reduce(x, -1, keepdims=True)"
RIGHT = [
    (SOFTMAX, lambda x: np.exp(x.astype(F) - log_sum_exp(x))),
    (f"x - {LOG_SUM_EXP}", lambda x: x.astype(F) - log_sum_exp(x)),
    (LAYER_NORM, lambda x: layer_norm(x, False)),
    (LAYER_NORM, lambda x: layer_norm(x, True)),
    ("x.sum(-1, keepdims=True)", serial_sum),
    ("x - x.mean(-1, keepdims=True)", lambda x: x.astype(F) - serial_sum(x) * F(1 / x.shape[-1])),
    (
        "x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6)",
        lambda x: x / np.sqrt(serial_sum(x * x) / x.shape[-1] + 1e-6),
    ),
    ("x @ np.cos(np.arange(x.shape[1] * 9.0).reshape(-1, 9)).astype('f4')", None),
]


@pytest.mark.parametrize("formula, kernel", RIGHT)
def test_right_float32_kernels_pass(formula, kernel):
    for seed, (dtype, shape) in enumerate(zip(FLOATS * 2, [(32, 250), (3, 1000), (20, 1024), (64, 96)])):
        own = trial(formula, shape=shape, dtype=dtype, seed=2 * seed)
        result = own.run(kernel or (lambda x: eval(formula, {"np": np, "x": x.astype(F)})))
        assert result.status == "PASS", result.reason
