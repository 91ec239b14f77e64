"""The accuracy rule, applied to any chosen elements of an output."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Optional

import numpy as np

from npubench.checking.bits import Array, is_nan, is_unwritten, round_to, ulp_distance, values_of
from npubench.checking.reference import Expected
from npubench.model.accuracy import Accuracy
from npubench.model.dtypes import BOOL, DType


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
    atol: Optional[float]  # None: each element has its own floor
    max_ulp: Optional[int] = None
    zero_sign: bool = True
    halves_are_ties: bool = False
    may_flush: bool = False
    widening: float = 1  # of the floor
    # A step of float8 is up to a quarter of the value. So it must be rounded rightly, if the reference can tell.
    allows_one_step: bool = True

    @property
    def has_tolerance(self) -> bool:
        return not self.exact or bool(self.rtol) or self.atol != 0

    @property
    def safe_ulps(self) -> int:
        """So many steps from a rounded reference that is normal and far from overflow, a value surely passes."""
        if self.exact or self.dtype.is_float8:
            return 0
        # A step is at most epsilon of the value; rounding the reference adds half of one.
        safe = max(math.floor(min(0.9 * self.rtol, 1 / 16) / self.dtype.epsilon - 0.5), 1)
        return safe if self.max_ulp is None else min(safe, self.max_ulp)

    def __str__(self) -> str:
        floor = "each element's floor" if self.atol is None else f"atol {self.atol:.3g}"
        text = f"rtol {self.rtol:.3g}, {floor}" if self.has_tolerance else "exact"
        return text if self.max_ulp is None else f"{text}, at most {self.max_ulp} ULP"


def rule_for(
    accuracy: Accuracy,
    dtype: DType,
    rtol: Optional[float] = None,
    atol: Optional[float] = None,
    max_ulp: Optional[int] = None,
    may_flush: bool = False,
    widening: float = 1,
    is_reference_rounded: bool = False,
) -> Rule:
    """The case's tolerances win over the entry's. No relative one applies to integers, and none at all to bool."""
    exact = accuracy.exact or not dtype.is_float
    if rtol is None:
        rtol = (0.0 if exact else dtype.rtol * widening) if accuracy.rtol is None else accuracy.rtol
    if atol is None and not dtype.is_float:
        atol = dict(accuracy.integer_atol).get(dtype.name)
    if atol is None and not callable(accuracy.atol):
        atol = accuracy.atol
    if dtype is BOOL or (exact and atol is None and not callable(accuracy.atol)):
        atol = 0.0
    rtol *= dtype.is_float
    return Rule(
        dtype,
        exact,
        rtol,
        atol,
        max_ulp,
        zero_sign=accuracy.zero_sign,
        halves_are_ties=accuracy.halves_are_ties,
        may_flush=may_flush and not dtype.is_float8,
        widening=widening,
        allows_one_step=is_reference_rounded or not dtype.is_float8,
    )


@dataclass(frozen=True)
class Judgement:
    ok: Array
    ulp: Array  # 0 for a result that passes as flushed
    kind: Array  # positions in KINDS


@np.errstate(all="ignore")
def judge(rule: Rule, expected: Expected, at: Array, reference: Array, got_bits: Array) -> Judgement:
    """Holds the output at the positions `at` to the whole rule. Floors are worked out only where they matter."""
    dtype = rule.dtype
    want_bits = round_to(reference, dtype)
    if dtype.is_float8:
        got_bits = np.where(_overflows_the_other_way(rule, got_bits, reference), want_bits, got_bits)
    got, want = values_of(got_bits, dtype), values_of(want_bits, dtype)
    ulp = ulp_distance(got_bits, want_bits, dtype)
    unwritten = is_unwritten(got_bits, want_bits, dtype)
    ulp[unwritten] = np.inf
    ok = _meets(rule, got_bits, reference, rule.atol or 0.0) & ~unwritten
    flushed = _is_flushed_result(dtype, got_bits, reference) & (ulp > 0)
    doubt = np.flatnonzero(~ok & ~unwritten)
    if len(doubt):
        floor = rule.widening * expected.floor(at[doubt]) if rule.atol is None else rule.atol
        ok[doubt] = _meets(rule, got_bits[doubt], reference[doubt], floor)
        floor, doubt = np.broadcast_to(floor, doubt.shape)[~ok[doubt]], doubt[~ok[doubt]]
    if len(doubt):
        without = expected.flushed(at[doubt])
        changed = round_to(without, dtype) != want_bits[doubt]
        is_right = _meets(rule, got_bits[doubt], without, floor) | _is_flushed_result(dtype, got_bits[doubt], without)
        flushed[doubt] |= changed & is_right
    if rule.may_flush:
        ok |= flushed
        ulp[flushed] = 0

    fits = {Kind.UNWRITTEN: unwritten, Kind.FLUSHED: flushed}
    if dtype.is_float:
        tie = (got != want) & (abs(got - reference) == abs(want - reference))
        if rule.halves_are_ties:
            tie |= (abs(got - next(iter(expected.inputs(at).values()), want)) == 0.5) & (got != want)
        fits[Kind.NAN_DROPPED], fits[Kind.NAN_MADE] = np.isnan(want) & ~np.isnan(got), np.isnan(got) & ~np.isnan(want)
        fits[Kind.INFINITY] = ~ok & (np.isinf(got) | np.isinf(want))
        fits[Kind.ZERO_SIGN] = (got == 0) & (want == 0) & (got_bits != want_bits) & rule.zero_sign
        fits[Kind.TIE] = ~ok & tie
    fits[Kind.WRONG] = ~ok
    return Judgement(ok, ulp, np.select(list(fits.values()), [KINDS.index(kind) for kind in fits]))


def _overflows_the_other_way(rule: Rule, got_bits: Array, reference: Array) -> Array:
    """Past the end of float8, a cast may saturate, or give infinity, or NaN where the dtype has no infinity."""
    dtype, got = rule.dtype, values_of(got_bits, rule.dtype)
    overflows = abs(reference) * (1 + rule.rtol) >= _overflow_threshold(dtype)
    return overflows & (got == np.sign(reference) * dtype.max_finite if dtype.has_infinity else np.isnan(got))


def _overflow_threshold(dtype: DType) -> float:
    return dtype.max_finite + 2.0**dtype.max_exponent * dtype.epsilon / 2


def _is_flushed_result(dtype: DType, got_bits: Array, reference: Array) -> Array:
    """A zero in place of a subnormal. A flush may drop the sign, but cannot make one."""
    if not dtype.is_float:
        return np.zeros(len(got_bits), bool)
    is_subnormal = (abs(reference) < dtype.min_normal) & (abs(reference) > dtype.min_subnormal / 2)
    return is_subnormal & ((got_bits == 0) | ((got_bits == dtype.sign_bit) & (reference < 0)))


def _meets(rule: Rule, got_bits: Array, reference: Array, floor: Array) -> Array:
    dtype = rule.dtype
    want_bits = round_to(reference, dtype)
    ulp = ulp_distance(got_bits, want_bits, dtype)
    if not dtype.is_float:
        ok = ulp <= floor
    else:
        got, want = values_of(got_bits, dtype), values_of(want_bits, dtype)
        ok = is_nan(got_bits, dtype) & is_nan(want_bits, dtype)
        if rule.exact:
            ok |= got_bits == want_bits if rule.zero_sign else got == want
        elif rule.allows_one_step:
            ok |= (ulp <= 1) & np.isfinite(got) & np.isfinite(want)
        else:
            allowed = floor + rule.rtol * abs(reference)
            lowest, highest = (values_of(round_to(reference + side * allowed, dtype), dtype) for side in (-1, 1))
            ok |= (got == want) | ((lowest <= got) & (got <= highest))
        if rule.has_tolerance:
            has_room = np.greater(floor, 0) | bool(rule.rtol or not rule.exact)  # or the sign of zero would not count
            ok |= _is_within(dtype, got, want, reference, floor + rule.rtol * abs(reference)) & has_room
    return ok if rule.max_ulp is None else ok & (ulp <= rule.max_ulp)


def _is_within(dtype: DType, got: Array, want: Array, reference: Array, allowed: Array) -> Array:
    is_borderline = np.isfinite(reference) & (abs(abs(reference) - _overflow_threshold(dtype)) <= allowed)
    return np.where(
        np.isinf(got),
        (got == want) | (is_borderline & (np.sign(got) == np.sign(reference))),
        (abs(got - reference) <= allowed) & (np.isfinite(want) | is_borderline),
    )
