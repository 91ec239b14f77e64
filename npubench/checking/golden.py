"""Holds a program's raw output to a golden file, by the rule for an operator that is not exact."""

import math
import os
from typing import Optional

from npubench.checking.bits import CHUNK, values_of
from npubench.checking.reference import Block
from npubench.checking.rule import ATOL, Rule
from npubench.checking.tensor_files import TensorFile
from npubench.checking.verdict import check_file, describe_failure


def check_against_golden(
    path: str, golden: TensorFile, rtol: Optional[float], atol: Optional[float], max_ulp: Optional[int]
) -> Optional[str]:
    """The reason why it fails, or None."""
    dtype, count = golden.dtype, math.prod(golden.shape)
    if not os.path.isfile(path):
        return f"it wrote no {path}: check --output"
    if os.path.getsize(path) != count * dtype.size_bytes:
        return f"its output has {os.path.getsize(path):,} bytes, and the golden file {count:,} values: check --dtype"
    rule = Rule(
        dtype, False, dtype.rtol if rtol is None else rtol, ATOL if atol is None else atol, max_ulp, may_flush=True
    )
    blocks = (Block(at, values_of(golden.read(at, min(CHUNK, count - at)), dtype)) for at in range(0, count, CHUNK))
    verdict = check_file(rule, blocks, path)
    return describe_failure(verdict, dtype) if verdict.failed else None
