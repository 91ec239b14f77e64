"""The references against mpmath, rounding against ml_dtypes, and the rule against a plain restatement of it."""

import math
from dataclasses import replace
from fractions import Fraction

import ml_dtypes
import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.checking.bits import CHUNK, round_to, storage, values_of
from npubench.checking.inputs import open_source
from npubench.checking.reference import Block, reference_blocks
from npubench.checking.rule import ATOL, Rule, judge, rule_for
from npubench.checking.verdict import check
from npubench.model.case import CaseOptions, make_case
from npubench.model.dtypes import BFLOAT16, DTYPES, FLOAT16, FLOAT32
from npubench.operators.catalogue import OPERATORS

BY_NAME = {operator.name: operator for operator in OPERATORS}
ELEMENTWISE = [operator for operator in OPERATORS if operator.axis is None]
dtypes = st.sampled_from(list(DTYPES.values()))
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


def tensors(operator, dtype, shape=None, **options):
    case = make_case(operator, dtype, shape, CaseOptions(**options))
    source = open_source(case, operator)
    blocks = list(reference_blocks(case, operator, source, lambda: None))
    inputs = [values_of(bits, dtype) for bits in source(0, case.elements)]
    return case, inputs, np.concatenate([block.reference for block in blocks]), blocks


def passes(rule, got, reference, **block):
    got_bits = (
        round_to(np.array([got], float), rule.dtype) if isinstance(got, float) else np.array([got], storage(rule.dtype))
    )
    return check(rule, [(Block(0, np.array([reference]), **block), got_bits)]).failed == 0


@pytest.mark.parametrize("operator", ELEMENTWISE, ids=lambda operator: operator.name)
def test_the_reference_agrees_with_mpmath(operator):
    _, inputs, reference, _ = tensors(operator, FLOAT32, (200,))
    function = EXACTLY.get(operator.name) or getattr(mpmath, operator.name)
    with mpmath.workprec(200):
        exact = [float(function(*map(mpmath.mpf, operands))) for operands in zip(*(x.tolist() for x in inputs))]
    np.testing.assert_allclose(reference, exact, rtol=1e-14)


@pytest.mark.parametrize(
    "op, dtype, inputs, expected",
    [
        *(
            ("round", FLOAT32, [x], y)
            for x, y in ((0.5, 0.0), (-0.5, -0.0), (2.5, 2.0), (0.49999997, 0.0), (8388609, 8388609))
        ),
        ("add", BFLOAT16, [1, 2**-8], 1.0),
        *((op, FLOAT32, pair, math.nan) for op in ("maximum", "minimum") for pair in ([math.nan, 1], [1, math.nan])),
        ("abs", FLOAT32, [-0.0], 0.0),
        ("sign", FLOAT32, [math.nan], 0.0),
        ("sign", FLOAT32, [1e-40], 1.0),
        ("ceil", FLOAT32, [1e-40], 1.0),
        ("pow", FLOAT32, [-2, 2], 4.0),
        ("pow", FLOAT32, [-2, 3], -8.0),
        ("rsqrt", FLOAT32, [-0.0], -math.inf),
    ],
)
def test_edge_inputs_hold_the_known_traps(op, dtype, inputs, expected):
    _, operands, reference, _ = tensors(BY_NAME[op], dtype, inputs="edge")
    wanted = round_to(np.array(inputs, float), dtype)
    (at,) = np.flatnonzero(np.all([round_to(x, dtype) == bits for x, bits in zip(operands, wanted)], axis=0))
    assert round_to(reference, dtype)[at] == round_to(np.array([float(expected)]), dtype)[0]


@pytest.mark.parametrize("dtype", DTYPES.values(), ids=DTYPES)
def test_default_inputs_are_tame_and_far_from_the_absolute_tolerance(dtype):
    for operator in ELEMENTWISE:
        _, inputs, reference, _ = tensors(operator, dtype)
        assert np.abs(inputs).max() <= 1000 and np.abs(reference).max() < dtype.max_finite, operator.name
        assert np.mean(abs(reference) > 100 * ATOL) > 0.95, operator.name
    assert np.mean(tensors(BY_NAME["round"], dtype)[1][0] % 1 == 0.5) > 0.03


@given(st.sampled_from(OPERATORS), st.integers(0, 5000), st.integers(1, 99), st.integers(0, 2**63))
def test_any_stretch_of_the_inputs_is_the_same_by_itself(operator, start, count, seed):
    case = make_case(operator, FLOAT32, (78, 250), CaseOptions(seed=seed))
    whole, part = open_source(case, operator)(0, 5100), open_source(case, operator)(start, count)
    assert all(np.array_equal(a[start : start + count], b) for a, b in zip(whole, part))
    assert not np.array_equal(whole[0], open_source(replace(case, seed=seed + 1), operator)(0, 5100)[0])


@pytest.mark.parametrize("shape", [(78, 250), (1, 1), (3, 70001), (70001, 3), (300, 333)])
@pytest.mark.parametrize("operator", [o for o in OPERATORS if o.axis is not None], ids=lambda operator: operator.name)
def test_reductions_have_exact_references_and_telling_inputs(operator, shape):
    _, (x,), reference, _ = tensors(operator, BFLOAT16, shape)
    lines = x.reshape(shape) if operator.axis == 1 else x.reshape(shape).T
    assert np.array_equal(reference, lines.sum(1) if operator.summed else lines.max(1))
    if operator.summed:
        assert (x != 0).all() and (x == np.rint(x)).all() and abs(x).max() < 70 and abs(reference).max() < 256
        assert (lines.cumsum(1)[:, :-1] != reference[:, None]).all()  # any dropped tail shows
    elif len(lines) > 1:
        assert lines[0].argmax() == lines.shape[1] - 1 and lines[1].argmax() == 0 and (lines[1] < 0).all()


def test_a_users_sum_gets_the_bound_of_its_terms(tmp_path):
    x = np.random.default_rng(1).normal(size=(2, 1000)).astype(np.float32)
    np.save(tmp_path / "x.npy", x)
    operator = BY_NAME["reduce_sum_ar"]
    case, _, reference, (block,) = tensors(operator, FLOAT32, inputs=str(tmp_path / "x.npy"))
    bound = 1000 * 2**-24 * abs(x.astype(float)).sum(1)
    rule = rule_for(case, operator, "cuda")
    assert [check(rule, [(block, round_to(reference + k * bound, FLOAT32))]).failed for k in (0.99, -0.99, 1.01)] == [
        0,
        0,
        2,
    ]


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


@st.composite
def rules(draw):
    dtype = draw(dtypes)
    rtol = draw(st.sampled_from([dtype.rtol, 0.0, dtype.epsilon, 0.5]))
    atol, max_ulp = draw(st.sampled_from([ATOL, 0.0])), draw(st.sampled_from([None, 0, 3]))
    return Rule(
        dtype, draw(st.booleans()), rtol, atol, max_ulp, zero_sign=draw(st.booleans()), may_flush=draw(st.booleans())
    )


@given(rules(), st.integers(0, 2**32), st.sampled_from([1, 2, 5, 600, 3000]), st.sampled_from([0.01, 1]))
def test_the_quick_path_never_differs_from_the_whole_rule(rule, seed, spread, share):
    dtype, chance = rule.dtype, np.random.default_rng(seed)
    near = np.array([0, dtype.sign_bit, dtype.infinity_bits, dtype.infinity_bits + dtype.sign_bit, dtype.marker])
    bits = np.where(
        chance.random(900) < 0.2, chance.choice(near, 900) + chance.integers(-2, 3, 900), chance.integers(0, 2**32, 900)
    )
    with np.errstate(all="ignore"):
        reference = values_of(bits.astype(storage(dtype)), dtype) * (1 + dtype.epsilon * chance.uniform(-1, 1, 900))
    steps = chance.integers(-spread, spread + 1, 900) * (chance.random(900) < share)
    got = (round_to(reference, dtype) + steps).astype(storage(dtype))
    whole = judge(rule, Block(0, reference), np.arange(900), got)
    verdict = check(rule, [(Block(at, reference[at : at + 100]), got[at : at + 100]) for at in range(0, 900, 100)])
    assert (verdict.checked, verdict.failed, verdict.max_ulp) == (900, np.count_nonzero(~whole.ok), whole.ulp.max())


@given(dtypes, st.floats(-6e4, 6e4), st.floats(-3, 3))
def test_the_tolerance_is_the_documented_formula(dtype, reference, tolerances):
    got = values_of(round_to(np.array([reference + tolerances * (ATOL + dtype.rtol * abs(reference))]), dtype), dtype)[
        0
    ]
    excess = abs(Fraction(got) - Fraction(reference)) - Fraction(ATOL) - Fraction(dtype.rtol) * abs(Fraction(reference))
    if abs(excess) > 1e-18:
        assert passes(Rule(dtype, False, dtype.rtol, ATOL), float(got), reference) == (excess < 0)


def test_special_values():
    close, exact = Rule(FLOAT16, False, FLOAT16.rtol, ATOL), Rule(FLOAT16, True, 0, 0)
    assert passes(exact, 0xFE01, math.nan) and not passes(close, 0.0, math.nan) and not passes(close, math.nan, 0.0)
    assert not any(passes(close, FLOAT16.marker | extra, math.nan) for extra in (0, 0x8000, 0x200))
    assert (
        not passes(exact, 0.0, -0.0) and passes(replace(exact, zero_sign=False), 0.0, -0.0) and passes(close, 0.0, -0.0)
    )
    assert passes(close, math.inf, 65500.0) and passes(close, 65504.0, 65530.0) and passes(close, math.inf, 1e9)
    assert not any(
        passes(close, *pair)
        for pair in ((math.inf, 65000.0), (65504.0, 66000.0), (-math.inf, 65530.0), (65504.0, math.inf))
    )
    assert not passes(exact, math.inf, 65504.0)


def test_only_the_npu_may_flush_and_only_subnormals():
    cuda = Rule(FLOAT32, True, 0, 0)
    npu = replace(cuda, may_flush=True)
    assert passes(npu, 0.0, 1e-40) and not passes(cuda, 0.0, 1e-40) and not passes(npu, 0.0, 2e-38)
    assert passes(npu, -0.0, -1e-40) and passes(npu, 0.0, -1e-40) and not passes(npu, -0.0, 1e-40)
    ceil_of_zero = {"flushed": lambda at: np.zeros(len(at))}
    assert passes(npu, 0.0, 1.0, **ceil_of_zero) and not passes(npu, 2.0, 1.0, **ceil_of_zero)


def test_a_tolerance_allows_an_exact_operator_only_what_it_says():
    def rule(**tolerances):
        return rule_for(make_case(BY_NAME["add"], FLOAT32, None, CaseOptions(**tolerances)), BY_NAME["add"], "cuda")

    assert passes(rule(atol=0.0), 0.1, 0.1) and not passes(rule(atol=0.0), 0.1000001, 0.1)
    assert passes(rule(rtol=1e-3), 0.10001, 0.1) and not passes(rule(rtol=1e-3), 1e-6, 0.0)


def test_one_wrong_element_is_found_in_any_chunk():
    operator = BY_NAME["tanh"]
    case, _, reference, blocks = tensors(operator, FLOAT16, (5 * CHUNK + 3,))
    for at in (0, CHUNK - 1, CHUNK, len(reference) - 1):
        got = round_to(reference, FLOAT16)
        got[at] += 9
        verdict = check(rule_for(case, operator, "npu"), [(b, got[b.start : b.start + CHUNK]) for b in blocks])
        assert (verdict.failed, verdict.max_ulp, verdict.findings[0].block.start) == (1, 9, at)
