"""The accuracy rule, applied to any chosen elements of a block."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Optional

import numpy as np

from npubench.checking.bits import Array, is_marker, is_nan, round_to, ulp_distance, values_of
from npubench.checking.reference import Block
from npubench.model.case import Case
from npubench.model.dtypes import DTYPES, DType
from npubench.model.operator import Operator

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
    exact: bool  # the rounded reference passes, and other values only within tolerances that are not 0
    rtol: float
    atol: float
    max_ulp: Optional[int] = None
    zero_sign: bool = True
    halves_are_ties: bool = False
    may_flush: bool = False
    bounded_sum: bool = False  # the block's slack and one ULP are allowed too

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
    rtol, atol = (0.0, 0.0) if operator.exact else (dtype.rtol, ATOL)
    return Rule(
        dtype,
        operator.exact,
        rtol=rtol if case.rtol is None else case.rtol,
        atol=atol if case.atol is None else case.atol,
        max_ulp=case.max_ulp,
        zero_sign=operator.zero_sign,
        halves_are_ties=operator.halves_are_ties,
        may_flush=side == "npu",
        bounded_sum=operator.summed and case.inputs != "random",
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

    # A zero in place of a subnormal may be within the tolerance, and is still counted as flushed.
    doubt = np.flatnonzero(~unwritten & (~ok | ((got == 0) & (ulp > 0))))
    flushed = np.zeros(len(at), bool)
    if len(doubt):
        plain = reference[doubt]
        without = block.flushed(at[doubt]) if block.flushed else plain
        changed = round_to(without, dtype) != want_bits[doubt]
        flushed[doubt] = changed & _meets(rule, got_bits[doubt], without, None if slack is None else slack[doubt])
        for value in (plain, without):
            is_subnormal = (abs(value) < dtype.min_normal) & (abs(value) > dtype.min_subnormal / 2)
            # A flush may drop the sign, but cannot make one.
            flushed[doubt] |= is_subnormal & (got[doubt] == 0) & ((got_bits[doubt] == 0) | (value < 0))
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
    ok = np.isnan(got) & np.isnan(want) & ~is_marker(got_bits, dtype)
    if rule.exact:
        ok |= got_bits == want_bits if rule.zero_sign else got == want
    if rule.rtol or rule.atol or not rule.exact:
        ok |= _is_within(dtype, got, want, reference, rule.atol + rule.rtol * abs(reference))
    if slack is not None:
        one_ulp = np.ldexp(dtype.epsilon, np.frexp(np.maximum(abs(reference), dtype.min_normal))[1] - 1)
        ok |= _is_within(dtype, got, want, reference, slack + one_ulp)
    if rule.max_ulp is not None:
        ok &= ulp_distance(got_bits, want_bits, dtype) <= rule.max_ulp
    return ok


def _is_within(dtype: DType, got: Array, want: Array, reference: Array, allowed: Array) -> Array:
    overflow = dtype.max_finite + 2.0**dtype.max_exponent * dtype.epsilon / 2
    is_borderline = np.isfinite(reference) & (abs(abs(reference) - overflow) <= allowed)
    return np.where(
        np.isinf(got),
        (got == want) | (is_borderline & (np.sign(got) == np.sign(reference))),
        (abs(got - reference) <= allowed) & (np.isfinite(want) | is_borderline),
    )
