"""Holds a program's raw output to a golden file, by the rule for a user's operator."""

import os
from functools import partial
from typing import Optional

import numpy as np

from npubench.checking.bits import Array, values_of
from npubench.checking.inputs import Where
from npubench.checking.pattern import find_pattern
from npubench.checking.reference import Expected, typical_floor
from npubench.checking.rule import rule_for
from npubench.checking.tensor_files import TensorFile, read_bits
from npubench.checking.verdict import check, describe_failure, scan
from npubench.model.accuracy import Accuracy
from npubench.model.call import Tensor


def check_against_golden(
    path: str, golden: TensorFile, rtol: Optional[float], atol: Optional[float], max_ulp: Optional[int]
) -> Optional[str]:
    """The reason why it fails, or None."""
    dtype, count = golden.dtype, golden.elements
    if not os.path.isfile(path):
        return f"it wrote no {path}: check --output"
    if os.path.getsize(path) != count * dtype.size_bytes:
        return f"its output has {os.path.getsize(path):,} bytes, and the golden file {count:,} values: check --dtype"

    def values(where: Where) -> Array:
        if isinstance(where, slice):
            return values_of(golden.read(where.start, where.stop - where.start), dtype)
        return values(slice(where.min(), where.max() + 1))[where - where.min()]

    spread = [values(slice(start, min(start + 64, count))) for start in range(0, count, max(count // 64, 64))]
    floor = typical_floor(np.concatenate(spread), dtype)
    expected = Expected(Tensor("output", dtype.name, (count,)), values, lambda at: floor, values)
    rule, read = rule_for(Accuracy(), dtype, rtol, atol, max_ulp, may_flush=True), partial(read_bits, path, dtype)
    verdict = check(rule, expected, read)
    if not verdict.failed:
        return None
    return describe_failure(rule, expected, read, verdict, find_pattern(expected, scan(rule, expected, read)).sentence)
