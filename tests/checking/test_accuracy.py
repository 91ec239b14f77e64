"""The references against mpmath, rounding against ml_dtypes, and the rule by its documented figures."""

import math

import ml_dtypes
import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.checking.bits import round_to, storage, values_of
from npubench.checking.reference import Expected
from npubench.checking.rule import Rule, judge
from npubench.checking.verdict import check
from npubench.model.call import Tensor
from npubench.model.case import InputChoice
from npubench.model.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64
from npubench.model.status import Status
from npubench.operators.built_in.elementwise import ENTRIES as ELEMENTWISE
from tests.numpy_kernels import FLOATS, Bits, Trial, passes

dtypes = st.sampled_from([FLOAT32, FLOAT16, BFLOAT16])
EXACTLY = {
    "abs": abs,
    "neg": lambda x: -x,
    "reciprocal": lambda x: 1 / x,
    "round": mpmath.nint,
    "rsqrt": lambda x: 1 / mpmath.sqrt(x),
    "trunc": lambda x: mpmath.sign(x) * mpmath.floor(abs(x)),
    "log2": lambda x: mpmath.log(x, 2),
    "exp2": lambda x: 2**x,
    "square": lambda x: x * x,
    "add": lambda x, y: x + y,
    "sub": lambda x, y: x - y,
    "mul": lambda x, y: x * y,
    "div": lambda x, y: x / y,
    "pow": mpmath.power,
    "maximum": max,
    "minimum": min,
    "axpy": lambda x, y: 2 * x + y,
}


def steps_off(value, dtype, steps):
    return Bits([int(round_to(np.array([value], float), dtype)[0]) + steps])


@pytest.mark.parametrize("op", ELEMENTWISE)
def test_the_reference_agrees_with_mpmath(op):
    trial = Trial(op, shape=(40,))
    function = EXACTLY.get(op) or getattr(mpmath, op)
    with mpmath.workprec(200):
        exact = [float(function(*map(mpmath.mpf, row))) for row in zip(*(x.tolist() for x in trial.inputs))]
    np.testing.assert_allclose(trial.operator.reference(*trial.inputs), exact, rtol=1e-14)
    assert trial.run(exact).max_ulp == 0


@pytest.mark.parametrize(
    "op, dtype, inputs, right, wrong",
    [
        ("round", "float32", [0.5], 0.0, 1.0),
        ("round", "float32", [-0.5], -0.0, 0.0),
        ("round", "float32", [2.5], 2.0, 3.0),
        ("round", "float32", [0.49999997], 0.0, 1.0),
        ("round", "float32", [8388609.0], 8388609.0, 8388610.0),
        ("add", "bfloat16", [1, 2**-8], 1.0, 1 + 2**-7),
        ("maximum", "float32", [math.nan, 1], math.nan, 1.0),
        ("minimum", "float32", [1, math.nan], math.nan, 1.0),
        ("abs", "float32", [-0.0], 0.0, -0.0),
        ("sign", "float32", [math.nan], 0.0, math.nan),
        ("sign", "float32", [1e-40], 1.0, 0.0),
        ("ceil", "float32", [1e-40], 1.0, 0.0),
        ("pow", "float32", [-2, 3], -8.0, 8.0),
        ("rsqrt", "float32", [-0.0], -math.inf, math.inf),
        ("exp", "float32", [math.inf], math.inf, 3.4028234e38),
        ("add", "int8", [127, 1], -128, 127),
        ("sub", "uint8", [0, 1], 255, 0),
        ("add", "int64", [2**62, 1], 2**62 + 1, 2**62),
        ("div", "int32", [7, 2], 3.5, 3.0),
        ("pow", "int32", [2, -1], 0, 1),
        ("pow", "int32", [-1, -3], -1, 0),
        ("pow", "int32", [-1, -2], 1, -1),
    ],
)
def test_known_traps(op, dtype, inputs, right, wrong):
    assert passes(op, dtype, inputs, right) and not passes(op, dtype, inputs, wrong)


def test_bfloat16_agrees_with_ml_dtypes():
    every = np.arange(1 << 16, dtype=np.uint16)
    with np.errstate(all="ignore"):
        assert np.array_equal(values_of(every, BFLOAT16), every.view(ml_dtypes.bfloat16).astype(float), equal_nan=True)
        singles = (every.astype(np.uint32)[:, None] << 16 | np.array([0, 1, 0x7FFF, 0x8000, 0x8001], np.uint32)).ravel()
        singles = singles.view(np.float32)[~np.isnan(singles.view(np.float32))]
        assert np.array_equal(
            round_to(singles.astype(float), BFLOAT16), singles.astype(ml_dtypes.bfloat16).view(np.uint16)
        )


@given(dtypes, st.integers(0, 2**31), st.sampled_from([-1e-13, 0, 1e-13]), st.booleans())
def test_rounding_happens_once_with_ties_to_even(dtype, bits, nudge, negative):
    bits %= dtype.infinity_bits - 1
    below, above = values_of(np.array([bits, bits + 1], storage(dtype)), dtype)
    value = (below + above) / 2 * (1 + nudge)
    expected = bits + (nudge > 0 or (nudge == 0 and bits % 2))
    assert round_to(np.array([-value if negative else value]), dtype)[0] == expected + negative * dtype.sign_bit


@pytest.mark.parametrize("dtype, rtol", [("float32", 2**-13), ("float16", 2**-9), ("bfloat16", 2**-6)])
def test_the_relative_tolerance(dtype, rtol):
    """sqrt(4) is 2, and the steps below 2 are half as wide as those above."""
    step = {"float32": 2**-23, "float16": 2**-10, "bfloat16": 2**-7}[dtype]
    beyond = 8 if dtype == "float32" else 1  # past the floor, which is two float32 steps above 2
    assert passes("sqrt", dtype, [4], 2 - 2 * rtol) and passes("sqrt", dtype, [4], 2 + 2 * rtol)
    assert not passes("sqrt", dtype, [4], 2 - 2 * rtol - beyond * step)
    assert not passes("sqrt", dtype, [4], 2 + 2 * rtol + beyond * 2 * step)


def test_float64_has_a_tolerance_of_its_own():
    entry = "dtypes = ['float64']\ndomain = (1, 2)\nreference = lambda x: x"
    assert passes("mine", "float64", [1.0], 1 + 2**-30 + 2**-33, entry=entry)
    assert not passes("mine", "float64", [1.0], 1 + 2**-30 + 2**-32, entry=entry)


@pytest.mark.parametrize(
    "op", ["abs", "neg", "sign", "ceil", "floor", "round", "trunc", "maximum", "minimum", "add", "sub", "mul"]
)
def test_exact_operators_allow_no_step(op):
    trial = Trial(op, shape=(1,), range=(3, 3))
    (right,) = trial.operator.reference(*trial.inputs)
    assert trial.passes([right]) and not trial.passes(steps_off(right, FLOAT32, 1))


def test_the_floor_of_a_function_is_what_four_ulps_of_its_inputs_move_it():
    assert passes("log", "float32", [1], 4 * 2**-23) and not passes("log", "float32", [1], 4.01 * 2**-23)
    pi = float(np.float32(math.pi))
    assert passes("sin", "float32", [pi], math.sin(pi) + 3.99 * 2**-22)
    assert not passes("sin", "float32", [pi], math.sin(pi) + 4.01 * 2**-22)
    assert passes("axpy", "float32", [1, -2], 16 * 2**-23) and not passes("axpy", "float32", [1, -2], 17 * 2**-23)
    assert not passes("expm1", "float32", [2**-24], 2**-23) and not passes("log1p", "float32", [2**-24], 0.0)
    assert not passes("sqrt", "float32", [0], 1e-30)


def test_the_floor_of_a_function_is_never_above_2_to_the_minus_16():
    assert passes("acos", "float32", [1], 2**-16) and not passes("acos", "float32", [1], 1.01 * 2**-16)


def test_one_step_always_passes_but_never_onto_infinity():
    tight = {"rtol": 0.0, "atol": 0.0}
    assert [passes("exp", "float16", [1], steps_off(math.e, FLOAT16, k), **tight) for k in range(-2, 3)] == [
        *(False, True, True, True, False)
    ]
    assert not passes("exp", "float16", [1], steps_off(math.e, FLOAT16, 1), max_ulp=0)
    assert not passes("div", "float16", [65504, 1], math.inf, **tight)
    assert not passes("div", "float16", [65504, 0.5], 65504.0)


def test_max_ulp_only_narrows():
    assert [passes("exp", "float32", [1], steps_off(math.e, FLOAT32, k), max_ulp=3) for k in (3, 4)] == [True, False]
    assert not passes("exp", "float32", [1], steps_off(math.e, FLOAT32, 5000), max_ulp=9000)


def test_atol_replaces_the_floor():
    assert passes("expm1", "float32", [0], 0.25, atol=0.25) and not passes("expm1", "float32", [0], 0.26, atol=0.25)
    assert not passes("log", "float32", [1], 2**-23, atol=0.0)


def test_a_tolerance_allows_an_exact_operator_only_what_it_says():
    assert not passes("add", "float32", [1, 1], 2 + 2**-22, atol=0.0)
    assert passes("add", "float32", [1, 1], 2.001, rtol=1e-3) and not passes("add", "float32", [1, -1], 1e-9, rtol=1e-3)
    assert passes("add", "float32", [1, 1], 2.5, atol=0.5) and not passes("add", "float32", [1, 1], 2.5001, atol=0.5)
    assert passes("add", "int32", [1, 1], 3, atol=1.0) and not passes("add", "int32", [1, 1], 4, atol=1.0)
    assert not passes("add", "int32", [1000, 1], 1000, rtol=0.5)


def test_the_floor_of_a_sum_is_2_to_the_minus_13_of_the_root_sum_of_squares():
    trial = Trial("reduce_sum_ar", given=[[[1.0, -1.0] * 8]])
    assert trial.passes([4 * 2**-13]) and not trial.passes([4.01 * 2**-13])
    trial = Trial("reduce_sum_ra", given=[np.resize([1.0, 1, -1, -1], (1 << 18, 2))])
    assert trial.passes([2**-4, -(2**-4)]) and trial.run([2**-4, 1.01 * 2**-4]).failed == 1


def test_a_serial_float32_sum_passes_and_a_narrow_or_missing_one_fails():
    terms = np.random.default_rng(1).normal(size=(4, 262144))
    for trial in (Trial("reduce_sum_ar", given=[terms]), Trial("reduce_sum_ar", shape=terms.shape)):
        assert trial.passes(lambda x: x.astype(np.float32).cumsum(1)[:, -1]) and not trial.passes(np.zeros(4))
    assert not Trial("reduce_sum_ar", "float16", (1, 250)).passes(lambda x: x.astype(np.float16).cumsum(1)[:, -1])


def test_hf32_widens_the_rule_32_times_for_float32_on_the_npu_only():
    def trial(dtype="float32", **attributes):
        return Trial(
            "mat_mul", dtype, (1, 4, 2), given=[np.ones((1, 4)), [[1.0, 1], [-1, 1]] * 2], attributes=attributes
        )

    assert trial().passes([2 * 2**-13, 4], "npu") and not trial().passes([2.01 * 2**-13, 4], "npu")
    assert trial(hf32=True).passes([2 * 2**-8, 4 + 6 * 2**-8], "npu")
    assert trial(hf32=True).run([2.01 * 2**-8, 4 + 6.01 * 2**-8], "npu").failed == 2
    assert not trial(hf32=True).passes([2.01 * 2**-13, 4], "cuda")
    assert not trial("float16", hf32=True).passes([2.01 * 2**-13, 4], "npu")


def test_the_floor_of_a_users_operator_is_2_to_the_minus_16_of_a_typical_result():
    def accepts(values, got, **fields):
        return Trial("mine", entry="domain = (0, 1)\nreference = lambda x: x", given=[[0, *values]], **fields).passes(
            [got, *values]
        )

    for values, typical in (
        ([1e-20] * 9, 1e-20),
        ([4.0, 16.0, -32.0, 64.0, 1e9, math.inf, math.nan, 0, 0, 0], 32),  # the median
        ([1e-9] * 5 + [0.25] * 2 + [9], 0.25),  # the upper quartile, where results are small
        ([1e-9] * 5 + [50] * 3, 1),
    ):
        assert accepts(values, 0.99 * typical * 2**-16) and not accepts(values, 1.01 * typical * 2**-16)
    assert not accepts([0.0], 1e-30)
    huge = Trial("mine", "bfloat16", entry="domain = (0, 1)\nreference = lambda x: x * 1e9", inputs="all")
    assert huge.run(lambda x: np.where(x == 0, 2**-15, x * 1e9)).failed == 2


def test_an_entry_sets_its_own_tolerances_and_the_flags_win():
    entry = "domain = (0, 1)\nreference = lambda x: x\nrtol = 0.25\natol = "
    for atol in ("0.5", "lambda x: x / 4"):
        assert passes("mine", "float32", [2], 3.0, entry=entry + atol)
        assert not passes("mine", "float32", [2], 3.001, entry=entry + atol)
        assert not passes("mine", "float32", [2], 2.501, entry=entry + atol, atol=0.0)
        assert not passes("mine", "float32", [2], 2.501, entry=entry + atol, rtol=0.0)


def test_the_record_names_the_tolerance():
    def tolerance(op, **fields):
        return Trial(op, shape=(1,), **fields).run([0.0]).tolerance

    assert tolerance("exp") == "rtol 0.000122, each element's floor" and tolerance("add") == "exact"
    assert tolerance("add", atol=0.5, max_ulp=2) == "rtol 0, atol 0.5, at most 2 ULP"


def test_special_values():
    assert passes("neg", "float16", [math.nan], Bits([0xFE01])) and not passes("sin", "float16", [0], math.nan)
    assert not any(passes("sin", "float16", [math.nan], Bits([0x7D5A | extra])) for extra in (0, 0x8000))
    assert passes("log", "float16", [-2.67578125], Bits([0xFF5A]))  # PyTorch's NaN on some processors
    assert passes("maximum", "float16", [-0.0, -0.0], 0.0) and not passes("mul", "float16", [-1, 0], 0.0)
    lost_sign = Trial("sin", given=[[-0.0]]).run([0.0])
    assert (lost_sign.status, lost_sign.differences) == (Status.PASS, {"sign of zero": 1})
    assert not Trial("maximum", given=[[-0.0], [-0.0]]).run([0.0]).differences


def test_within_rtol_of_overflow_finite_and_infinite_results_both_pass():
    assert passes("axpy", "float16", [32704, 0], math.inf) and passes("axpy", "float16", [32752, 32], 65504.0)
    assert not passes("axpy", "float16", [32688, 0], math.inf) and not passes("axpy", "float16", [32752, 160], 65504.0)
    assert not passes("axpy", "float16", [32752, 0], -math.inf) and not passes("add", "float16", [65504, 0], math.inf)


def test_the_overflow_threshold_is_half_a_step_past_the_largest_value():
    for atol, is_borderline in ((16.0, True), (15.9, False)):
        assert passes("axpy", "float16", [32752, 0], math.inf, rtol=0.0, atol=atol) == is_borderline


def test_only_the_npu_may_flush_and_only_subnormals():
    assert passes("abs", "float32", [1e-40], 0.0, "npu") and not passes("abs", "float32", [1e-40], 0.0, "cuda")
    assert not passes("abs", "float32", [2**-126], 0.0, "npu") and not passes("abs", "float32", [1e-40], -0.0, "npu")
    assert passes("mul", "float32", [1e-20, -1e-20], -0.0, "npu") and passes(
        "mul", "float32", [1e-20, -1e-20], 0.0, "npu"
    )
    assert not passes("mul", "float32", [1e-30, -1e-30], 0.0, "npu")  # no subnormal, so the sign is simply lost
    assert passes("ceil", "float32", [1e-40], 0.0, "npu") and not passes("ceil", "float32", [1e-40], 2.0, "npu")
    assert passes("log", "float32", [1e-40], -math.inf, "npu") and not passes("log", "float32", [1e-40], -math.inf)
    flushed = Trial("reduce_max_ar", given=[[[1e-40, -1], [1, 2]]]).run([0.0, 2], "npu")
    assert (flushed.status, flushed.flushed, flushed.max_ulp) == (Status.PASS, 1, 0)
    assert Trial("abs", given=[[1e-40]]).run([0.0]).flushed == 0
    whole = Trial("mine", entry="domain = (0, 1)\nreference = lambda x: x > 0", given=[[1e-40, 1]])
    assert whole.passes([0, 1], "npu") and not whole.passes([0, 1], "cuda") and not whole.passes([0, 0], "npu")


@st.composite
def rules(draw):
    dtype = draw(st.sampled_from([FLOAT32, FLOAT16, BFLOAT16, FLOAT64]))
    rtol = draw(st.sampled_from([dtype.rtol, 0.0, dtype.epsilon, 3 * dtype.epsilon, 0.5]))
    atol, max_ulp = draw(st.sampled_from([2**-16, 0.0])), draw(st.sampled_from([None, 0, 3]))
    flags = {"zero_sign": draw(st.booleans()), "may_flush": draw(st.booleans())}
    return Rule(dtype, draw(st.booleans()), rtol, atol, max_ulp, **flags)


@given(rules(), st.integers(0, 2**32), st.sampled_from([1, 2, 5, 600, 3000]), st.sampled_from([0.01, 1]))
def test_the_quick_path_never_differs_from_the_whole_rule(rule, seed, spread, share):
    dtype, chance, bits = rule.dtype, np.random.default_rng(seed), storage(rule.dtype)
    near = np.array([0, dtype.sign_bit, dtype.infinity_bits, 1 << dtype.fraction_bits, dtype.marker], bits)
    close = chance.choice(near, 900) + chance.integers(-3, 4, 900).astype(bits)
    anywhere = chance.integers(0, 2 * dtype.sign_bit, 900, np.uint64).astype(bits)
    with np.errstate(all="ignore"):
        reference = values_of(np.where(chance.random(900) < 0.3, close, anywhere), dtype)
        reference *= 1 + dtype.epsilon * chance.uniform(-1, 1, 900)
    steps = chance.integers(-spread, spread + 1, 900) * (chance.random(900) < share)
    got = round_to(reference, dtype) + steps.astype(bits)
    expected = Expected(Tensor("out", dtype.name, (900,)), reference.__getitem__, np.zeros_like, reference.take)
    whole = judge(rule, expected, np.arange(900), reference, got)
    verdict = check(rule, expected, lambda start, count: got[start : start + count])
    assert (verdict.failed, verdict.max_ulp) == (np.count_nonzero(~whole.ok), whole.ulp.max())
    assert verdict.kinds[1:].tolist() == np.bincount(whole.kind, minlength=9)[1:].tolist()


@pytest.mark.parametrize("at", [0, 32767, 32768, 163842])
def test_one_wrong_element_is_found_anywhere_in_a_long_tensor(at):
    trial = Trial("tanh", "float16", (163843,))
    got = round_to(np.tanh(*trial.inputs), FLOAT16)
    got[at] += 9
    result = trial.run(Bits(got))
    assert (result.checked, result.failed, result.max_ulp, trial.tensors.worst()[0].index) == (163843, 1, 9, at)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "int64"])
def test_an_integer_output_starts_wrong_everywhere(dtype):
    trial = Trial("add", dtype, (40000,), atol=50.0)
    result = trial.run(trial.source(trial.call.outputs[0]))
    assert (result.failed, result.differences) == (40000, {"never written": 40000})


def test_a_bool_must_be_0_or_1():
    trial = Trial("mine", entry="domain = (0, 1)\nreference = lambda x: x > 0", given=[[1.0, 1, 1, 0]], atol=9.0)
    assert trial.call.outputs[0].dtype == "bool"
    assert trial.run(Bits([1, 2, 0xA5, 0])).differences == {"never written": 1, "wrong value": 1}


@pytest.mark.parametrize("shapes", [((5, 1, 7), (3, 1)), ((7,), (9000, 7)), ((4, 5), ())])
def test_binary_operators_broadcast(shapes):
    trial = Trial("sub", shape=shapes[0], tensors=tuple(map(InputChoice, shapes)))
    assert trial.call.outputs[0].shape == np.broadcast_shapes(*shapes)
    assert trial.passes(np.subtract) and not trial.passes(np.add)


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_operators_of_ops_nn_agree_with_pytorch(dtype):
    torch = pytest.importorskip("torch")
    functions = torch.nn.functional

    def agrees(op, function, shape=None, **attributes):
        trial = Trial(op, dtype, shape, attributes=attributes)
        results = function(*map(torch.from_numpy, trial.inputs))
        return trial.passes(tuple(x.numpy() for x in results) if isinstance(results, tuple) else results.numpy())

    assert agrees("mat_mul", torch.matmul) and agrees("gather", lambda x, index: x.gather(0, index))
    assert agrees("mat_mul", lambda a, b, c: torch.addmm(c, a.T, b.T), (3, 4, 5), bias=5, transA=True, transB=True)
    assert agrees("gather", lambda x, index: x.gather(-2, index), (3, 9, 5), dim=-2)
    assert agrees("softmax", lambda x: x.softmax(-1)) and agrees("softmax", lambda x: x.softmax(1), (9, 5, 7), dim=1)
    assert agrees(
        "rms_norm",
        lambda x, gamma: (functions.rms_norm(x, gamma.shape, gamma, 0.5), (x.square().mean(-1) + 0.5).rsqrt()),
        epsilon=0.5,
    )
