"""The accuracy rule, applied to any chosen elements of a block."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Optional

import numpy as np

from npubench.cases import Case
from npubench.checking.bits import Array, is_marker, is_nan, round_to, ulp_distance, values_of
from npubench.checking.reference import Block
from npubench.dtypes import DTYPES, DType
from npubench.operators import Operator

ATOL = 2.0**-16


class Kind(str, Enum):
    """How an element differs. The first that fits is its kind."""

    UNWRITTEN = "never written"
    FLUSHED = "subnormal flushed to zero"
    NAN_DROPPED = "NaN dropped"
    NAN_MADE = "unexpected NaN"
    INFINITY = "infinity misplaced"
    ZERO_SIGN = "sign of zero"
    TIE = "tie rounded the other way"
    WRONG = "wrong value"


KINDS = (None, *Kind)


@dataclass(frozen=True)
class Rule:
    dtype: DType
    exact: bool
    rtol: float
    atol: float
    max_ulp: Optional[int] = None
    zero_sign: bool = True
    halves_are_ties: bool = False
    may_flush: bool = False
    bounded_sum: bool = False  # the block's slack and one ULP replace the tolerances

    @property
    def safe_ulps(self) -> int:
        """So many steps from the rounded reference, a finite value surely passes; -1 if not even none."""
        if self.exact:
            return 0
        # A step is at most epsilon of the value, or one subnormal; rounding the reference adds half of one.
        steps = min(0.9 * self.rtol / self.dtype.epsilon, self.atol / self.dtype.min_subnormal)
        safe = math.floor(min(steps, 1 / self.dtype.epsilon / 16) - 0.5)
        return safe if self.max_ulp is None else min(safe, self.max_ulp)


def rule_for(case: Case, operator: Operator, side: str) -> Rule:
    dtype = DTYPES[case.dtype]
    exact = operator.exact and case.rtol is None and case.atol is None
    return Rule(
        dtype,
        exact,
        rtol=dtype.rtol if case.rtol is None else case.rtol,
        atol=ATOL if case.atol is None else case.atol,
        max_ulp=case.max_ulp,
        zero_sign=operator.zero_sign,
        halves_are_ties=operator.halves_are_ties,
        may_flush=side == "npu",
        bounded_sum=exact and operator.summed and case.inputs != "random",
    )


@dataclass(frozen=True)
class Judgement:
    ok: Array
    ulp: Array  # 0 for a result that passes as flushed
    kind: Array  # positions in KINDS


@np.errstate(all="ignore")
def judge(rule: Rule, block: Block, at: Array, got_bits: Array) -> Judgement:
    """Holds `got_bits`, the output at the positions `at` of the block, to the whole rule."""
    dtype, reference = rule.dtype, block.reference[at]
    slack = block.slack[at] if rule.bounded_sum and block.slack is not None else None
    want_bits = round_to(reference, dtype)
    got, want = values_of(got_bits, dtype), values_of(want_bits, dtype)
    ulp = ulp_distance(got_bits, want_bits, dtype)
    ok = _meets(rule, got_bits, reference, slack)
    unwritten = is_marker(got_bits, dtype)
    ulp[unwritten] = np.inf

    flushed = np.zeros(len(at), bool)
    doubt = np.flatnonzero((ulp > 0) & ~unwritten & (~ok | (got == 0)) | (~ok & (got == 0)))
    if len(doubt):
        plain = reference[doubt]
        without = block.flushed(at[doubt]) if block.flushed else plain
        changed = round_to(without, dtype) != want_bits[doubt]
        flushed[doubt] = changed & _meets(rule, got_bits[doubt], without, None if slack is None else slack[doubt])
        for value in (plain, without):
            is_subnormal = (abs(value) < dtype.min_normal) & (abs(value) > dtype.min_subnormal / 2)
            flushed[doubt] |= is_subnormal & (got[doubt] == 0)
    if rule.may_flush:
        ok |= flushed
        ulp[flushed] = 0

    tie = (got != want) & (abs(got - reference) == abs(want - reference))
    if rule.halves_are_ties:
        x = values_of(block.inputs[0][at], dtype)
        tie |= (abs(got - x) == 0.5) & (got != want)
    got_nan, want_nan = is_nan(got_bits, dtype), is_nan(want_bits, dtype)
    fits = {
        Kind.UNWRITTEN: unwritten,
        Kind.FLUSHED: flushed,
        Kind.NAN_DROPPED: want_nan & ~got_nan,
        Kind.NAN_MADE: got_nan & ~want_nan,
        Kind.INFINITY: ~ok & (np.isinf(got) | np.isinf(want)),
        Kind.ZERO_SIGN: (got == 0) & (want == 0) & (got_bits != want_bits) & rule.zero_sign,
        Kind.TIE: ~ok & tie,
        Kind.WRONG: ~ok,
    }
    return Judgement(ok, ulp, np.select(list(fits.values()), [KINDS.index(kind) for kind in fits]))


def _meets(rule: Rule, got_bits: Array, reference: Array, slack: Optional[Array]) -> Array:
    dtype = rule.dtype
    want_bits = round_to(reference, dtype)
    got, want = values_of(got_bits, dtype), values_of(want_bits, dtype)
    if rule.exact and slack is None:
        ok = got_bits == want_bits if rule.zero_sign else got == want
    else:
        size = abs(reference)
        if slack is None:
            allowed = rule.atol + rule.rtol * size
        else:
            one_ulp = np.ldexp(dtype.epsilon, np.frexp(np.maximum(size, dtype.min_normal))[1] - 1)
            allowed = slack + one_ulp
        close = abs(got - reference) <= allowed
        overflow = dtype.max_finite + 2.0**dtype.max_exponent * dtype.epsilon / 2
        borderline = np.isfinite(reference) & (
            abs(size - overflow) <= (rule.rtol * overflow if slack is None else allowed)
        )
        ok = np.where(
            np.isinf(got),
            (got == want) | (borderline & (np.sign(got) == np.sign(reference))),
            close & (np.isfinite(want) | borderline),
        )
    ok |= np.isnan(got) & np.isnan(want) & ~is_marker(got_bits, dtype)
    if rule.max_ulp is not None:
        ok &= ulp_distance(got_bits, want_bits, dtype) <= rule.max_ulp
    return ok
