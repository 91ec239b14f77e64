"""Checks a whole output, and keeps the counts and the worst elements."""

from dataclasses import dataclass, replace
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

import numpy as np

from npubench.checking.bits import CHUNK, Array, hex_of, magnitude, numbers, round_to, values_of, whole
from npubench.checking.reference import Expected
from npubench.checking.rule import KINDS, Judgement, Kind, Rule, judge
from npubench.model.verdict import Output

KEPT, KEPT_OF_A_PASS = 12, 2
_FEW = 0.02  # of the elements
_NEAR = 64  # times the floor
Read = Callable[[int, int], Array]  # from a first element and a count to that stretch of the output, as bits
_NOTHING = Judgement(np.zeros(0, bool), np.zeros(0), np.zeros(0, int))


class Finding(NamedTuple):
    """Sorts by how wrong it is."""

    is_wrong: bool
    has_kind: bool
    ulp: float
    earliness: int  # its flat position, negated: of two that are equally wrong, the earlier one wins


class Stretch(NamedTuple):
    where: slice
    steps: Array  # ULPs from the rounded reference, of the elements that their bits prove right; 0 for the others
    at: Array  # those others, counted from the stretch's start
    judged: Judgement


@dataclass(frozen=True)
class Verdict:
    failed: int
    max_ulp: float
    kinds: Array  # counts, in the order of KINDS
    histogram: Array
    findings: Tuple[Finding, ...]  # worst first, and one of each kind of difference


def scan(rule: Rule, expected: Expected, read: Read) -> Iterator[Stretch]:
    """Every element is either proved right by its bits, or goes through the whole rule."""
    dtype, safe = rule.dtype, rule.safe_ulps
    # A small distance proves nothing next to zero, infinity or NaN, so it counts only between these two magnitudes.
    lowest = 2 if safe == 1 else 1 << dtype.fraction_bits
    highest = dtype.infinity_bits - safe - 1
    for start in range(0, expected.tensor.elements, CHUNK):
        where = slice(start, min(start + CHUNK, expected.tensor.elements))
        reference, got = expected.values(where), read(start, where.stop - start)
        want = round_to(reference, dtype)
        steps = np.maximum(got, want) - np.minimum(got, want)
        doubtful = steps > safe
        if safe:
            sizes = magnitude(want, dtype)
            doubtful |= ((sizes < lowest) | (sizes > highest)) & (steps > 0)
        at = np.flatnonzero(doubtful)
        steps[at] = 0
        yield Stretch(
            where, steps, at, judge(rule, expected, start + at, reference[at], got[at]) if len(at) else _NOTHING
        )


def check(rule: Rule, expected: Expected, read: Read) -> Verdict:
    failed, max_ulp, kinds, histogram = 0, 0.0, np.zeros(len(KINDS), int), np.zeros(66, int)
    worst: List[Finding] = []
    examples: Dict[int, Finding] = {}
    for where, steps, at, judged in scan(rule, expected, read):
        furthest, remaining = int(steps.max()), len(steps) - len(at)
        for power in range(furthest.bit_length()):
            beyond = int(np.count_nonzero(steps >= 1 << power))
            histogram[power] += remaining - beyond
            remaining = beyond
        histogram[furthest.bit_length()] += remaining
        if (furthest > max_ulp or not worst) and (furthest or not len(at)):
            worst.append(Finding(False, False, furthest, -where.start - int(steps.argmax())))
        max_ulp = max(max_ulp, furthest)
        if not len(at):
            continue
        failed += len(at) - int(np.count_nonzero(judged.ok))
        max_ulp = max(max_ulp, float(judged.ulp.max()))
        histogram += np.bincount(np.frexp(judged.ulp[judged.ulp < np.inf])[1], minlength=len(histogram))
        kinds += np.bincount(judged.kind, minlength=len(KINDS))
        severity = np.log2(1 + np.minimum(judged.ulp, 2.0**65)) + 100 * (judged.kind > 0) + 200 * ~judged.ok
        firsts = [int((judged.kind == kind).argmax()) for kind in np.flatnonzero(kinds[1:]) + 1 if kind not in examples]
        for one in (*firsts, *np.argsort(-severity, kind="stable")[:KEPT].tolist()):
            finding = Finding(not judged.ok[one], judged.kind[one] > 0, judged.ulp[one], -where.start - int(at[one]))
            examples.setdefault(int(judged.kind[one]), finding)
            worst.append(finding)
        worst = sorted(set(worst), reverse=True)[:KEPT]
    shown = sorted({*worst, *(finding for kind, finding in examples.items() if kind)}, reverse=True)
    return Verdict(failed, whole(max_ulp), kinds, histogram, tuple(shown if failed else shown[:KEPT_OF_A_PASS]))


def outputs_at(rule: Rule, expected: Expected, at: Array, got: Array) -> List[Output]:
    judged = judge(rule, expected, at, expected.values(at), got)
    kinds = [KINDS[kind] for kind in judged.kind]
    columns = zip(numbers(values_of(got, rule.dtype)), got, judged.ulp.tolist(), judged.ok.tolist(), kinds)
    return [
        Output(value, hex_of(bits, rule.dtype), whole(ulp), ok, kind.value if kind else None)
        for value, bits, ulp, ok, kind in columns
    ]


def near_miss_advice(rule: Rule, expected: Expected, read: Read, verdict: Verdict) -> Optional[str]:
    """For a few misses that float32 itself may cause in a formula that we know nothing about."""
    if verdict.failed > _FEW * expected.tensor.elements:
        return None
    if rule.dtype.is_float:
        is_near = (
            not rule.exact and rule.atol is None and not check(replace(rule, widening=_NEAR), expected, read).failed
        )
        suspect = "the type of each sum"
    else:
        has_floats = any(values.dtype.kind == "f" for values in expected.inputs(np.arange(1)).values())
        is_near, suspect = has_floats and verdict.max_ulp == 1, "the rule for ties"
    advice = f'these few are near misses: check {suspect}. If that is right, see "Near misses" in docs/accuracy.md'
    return advice if is_near else None


def describe_failure(rule: Rule, expected: Expected, read: Read, verdict: Verdict, pattern: Optional[str]) -> str:
    def text(value: float) -> str:
        return str(value) if isinstance(value, int) else f"{value:.{17 if rule.dtype.size_bytes == 8 else 9}g}"

    at, tensor = np.array([-verdict.findings[0].earliness]), expected.tensor
    (output,) = outputs_at(rule, expected, at, read(int(at[0]), 1))
    inputs = ", ".join(text(numbers(values)[0]) for values in expected.inputs(at).values())
    (want,) = numbers(values_of(round_to(expected.values(at), rule.dtype), rule.dtype))
    got = "nothing" if output.kind == Kind.UNWRITTEN else text(output.value)
    unit = "ULP" if rule.dtype.is_float else "off"
    detail = f"{output.ulp:,} {unit}" if output.kind == Kind.WRONG else output.kind
    coordinates = ", ".join(map(str, np.unravel_index(at[0], tensor.shape or (1,))))
    place = f"{tensor.name}[{coordinates}]" if len(tensor.shape) > 1 else f"index {coordinates} of {tensor.name}"
    worst = f"worst at {place}: {f'input {inputs}, ' if inputs else ''}got {got}, expected {text(want)} ({detail})"
    return "; ".join(filter(None, (f"{verdict.failed:,} of {tensor.elements:,} wrong", worst, pattern)))
