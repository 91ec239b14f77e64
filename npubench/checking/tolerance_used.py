"""How much of the tolerance an output uses. Unlike ULP, that does not soar where a sum nearly cancels."""

import numpy as np

from npubench.checking.bits import values_of
from npubench.checking.reference import Expected
from npubench.checking.rule import Rule, judge
from npubench.checking.verdict import Read, Verdict

_MEASURED = 1 << 15  # elements from the start. Their floors would cost too much for a whole large tensor


@np.errstate(all="ignore")
def tolerance_used(rule: Rule, expected: Expected, read: Read, verdict: Verdict) -> float:
    """The largest share among the first elements and those that are furthest off. Above 1, an element is wrong."""
    always_right_ulp = 0 if rule.exact or rule.max_ulp == 0 else 1
    if not verdict.failed and verdict.max_ulp <= always_right_ulp:
        return 0.0
    first = min(expected.tensor.elements, _MEASURED)
    furthest = [-finding.earliness for finding in verdict.findings]
    at = np.array([*range(first), *furthest])
    got = np.concatenate([read(0, first), *(read(index, 1) for index in furthest)])
    reference = expected.values(at)
    judged = judge(rule, expected, at, reference, got)

    is_off = (judged.ulp > always_right_ulp) | ~judged.ok
    if not is_off.any():
        return 0.0
    reference = reference[is_off].astype(np.float64)
    floor = rule.widening * expected.floor(at[is_off]) if rule.atol is None else rule.atol
    shares = abs(values_of(got[is_off], rule.dtype) - reference) / (floor + rule.rtol * abs(reference))
    if rule.max_ulp:
        shares = np.maximum(shares, judged.ulp[is_off] / rule.max_ulp)
    # The rule has the last word, for NaN, infinity and the sign of zero.
    shares = np.where(judged.ok[is_off], np.fmin(shares, 1), np.where(shares > 1, shares, np.inf))
    return float(f"{shares.max():.3g}")
