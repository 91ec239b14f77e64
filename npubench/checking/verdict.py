"""Checks a whole output, and keeps the counts and the worst elements."""

from collections import Counter
from dataclasses import dataclass
from typing import Dict, Iterable, List, Optional, Tuple

import numpy as np

from npubench.checking.bits import Array, hex_of, magnitude, round_to, values_of
from npubench.checking.reference import Block
from npubench.checking.rule import KINDS, Kind, Rule, judge
from npubench.checking.tensor_files import read_bits
from npubench.model.dtypes import DType
from npubench.model.verdict import Output

KEPT = 12


@dataclass(frozen=True)
class Finding:
    """One element, as a block of its own, so that the other side's value can be judged there too."""

    block: Block
    output: Output

    @property
    def severity(self) -> Tuple[bool, bool, float, int]:
        return not self.output.ok, bool(self.output.kind), self.output.ulp, -self.block.start


@dataclass(frozen=True)
class Verdict:
    checked: int
    failed: int
    flushed: int
    max_ulp: float
    differences: Dict[str, int]
    findings: Tuple[Finding, ...]  # worst first, and one of each kind of difference


def check_file(rule: Rule, blocks: Iterable[Block], path: str) -> Verdict:
    return check(rule, ((b, read_bits(path, rule.dtype, b.start, len(b.reference))) for b in blocks))


def check(rule: Rule, pairs: Iterable[Tuple[Block, Array]]) -> Verdict:
    """Every element is either proved right by its bits, or goes through the whole rule."""
    checked = failed = 0
    max_ulp = 0.0
    counts: Counter[int] = Counter()
    worst: List[Finding] = []
    examples: Dict[int, Finding] = {}
    for block, got in pairs:
        checked += len(got)
        # An element that is no further off than the kept ones can change neither them nor max_ulp.
        kept_ulp = min(finding.output.ulp for finding in worst) if len(worst) == KEPT else -1
        at = _doubtful(rule, block, got, kept_ulp)
        if not len(at):
            continue
        judged = judge(rule, block, at, got[at])
        failed += len(at) - int(np.count_nonzero(judged.ok))
        max_ulp = max(max_ulp, float(judged.ulp.max()))
        for kind in (np.flatnonzero(np.bincount(judged.kind)[1:]) + 1).tolist():
            of_kind = np.flatnonzero(judged.kind == kind)
            counts[kind] += len(of_kind)
            if kind not in examples:
                examples[kind] = _findings(rule, block, got, at[of_kind[:1]])[0]
        severity = np.minimum(judged.ulp, 2.0**33) + 2.0**34 * (judged.kind > 0) + 2.0**35 * ~judged.ok
        worst += _findings(rule, block, got, at[np.argsort(-severity, kind="stable")[:KEPT]])
        worst = sorted(worst, key=lambda finding: finding.severity, reverse=True)[:KEPT]
    shown = {finding.block.start: finding for finding in (*worst, *examples.values())}
    return Verdict(
        checked,
        failed,
        counts[KINDS.index(Kind.FLUSHED)] if rule.may_flush else 0,
        whole(max_ulp),
        {list(Kind)[kind - 1].value: count for kind, count in sorted(counts.items())},
        tuple(sorted(shown.values(), key=lambda finding: finding.severity, reverse=True)),
    )


def _doubtful(rule: Rule, block: Block, got: Array, kept_ulp: float) -> Array:
    dtype = rule.dtype
    if rule.safe_ulps < 0:
        return np.arange(len(got))
    want = round_to(block.reference, dtype)
    distance = np.maximum(got, want) - np.minimum(got, want)
    doubtful = distance > int(min(rule.safe_ulps, max(kept_ulp, 0)))
    if rule.safe_ulps:  # next to zero, infinity and NaN, a small distance proves nothing
        got_size = magnitude(got, dtype)
        special = (got_size == 0) | (np.maximum(got_size, magnitude(want, dtype)) >= dtype.infinity_bits)
        doubtful |= special & (distance > 0)
    doubtful[:KEPT] |= kept_ulp < 0
    return np.flatnonzero(doubtful)


def whole(ulp: float) -> float:
    return int(ulp) if ulp < np.inf else np.inf


def outputs_at(rule: Rule, block: Block, at: Array, got: Array) -> List[Output]:
    judged = judge(rule, block, at, got)
    kinds = [KINDS[kind] for kind in judged.kind]
    columns = zip(values_of(got, rule.dtype).tolist(), got, judged.ulp.tolist(), judged.ok.tolist(), kinds)
    return [
        Output(value, hex_of(bits, rule.dtype), whole(ulp), ok, kind.value if kind else None)
        for value, bits, ulp, ok, kind in columns
    ]


def _findings(rule: Rule, block: Block, got: Array, at: Array) -> List[Finding]:
    flushed = block.flushed(at) if block.flushed else None

    def alone(order: int) -> Block:
        one = at[order : order + 1]
        slack: Optional[Array] = None if block.slack is None else block.slack[one]
        own_flushed = None if flushed is None else flushed[order : order + 1].take
        return Block(
            block.start + int(one[0]), block.reference[one], [x[one] for x in block.inputs], own_flushed, slack
        )

    return [Finding(alone(order), output) for order, output in enumerate(outputs_at(rule, block, at, got[at]))]


def describe_failure(verdict: Verdict, dtype: DType) -> str:
    worst = verdict.findings[0]
    output = worst.output
    inputs = ", ".join(f"{values_of(bits, dtype)[0]:.9g}" for bits in worst.block.inputs)
    expected = values_of(round_to(worst.block.reference, dtype), dtype)[0]
    got = "nothing" if output.kind == Kind.UNWRITTEN else f"{output.value:.9g}"
    detail = f"{output.ulp:,} ULP" if output.kind == Kind.WRONG else output.kind
    return (
        f"{verdict.failed:,} of {verdict.checked:,} wrong; worst at index {worst.block.start}: "
        f"{f'input {inputs}, ' if inputs else ''}got {got}, expected {expected:.9g} ({detail})"
    )
