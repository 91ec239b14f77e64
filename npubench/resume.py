"""Decides which saved results still stand."""

import hashlib
import os
from functools import lru_cache
from typing import Dict, List, Mapping, Sequence

from npubench import VERSION
from npubench.cases import Case, input_files
from npubench.errors import SideError
from npubench.jobs import Side, Watch, digest
from npubench.operators import Operator
from npubench.records import SIDES, Record
from npubench.registry import Registry


def case_digest(case: Case, operator: Operator) -> str:
    """All that a result depends on, but for the kernel."""
    files = [_file_digest(path, os.stat(path).st_ctime_ns) for path in input_files(case.inputs) if operator.arity]
    return digest(VERSION, case.work, case.rtol, case.atol, case.max_ulp, files, operator.source_digest)


@lru_cache(maxsize=None)
def _file_digest(path: str, changed_ns: int) -> str:
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        while data := file.read(1 << 20):
            hashed.update(data)
    return hashed.hexdigest()


def still_standing(
    cases: Sequence[Case], saved: Sequence[Record], registry: Registry, sides: Mapping[str, Side]
) -> List[Record]:
    by_case = {record.case: record for record in saved}
    records = [by_case[case] for case in cases if case in by_case]
    operators = [registry[name] for name in dict.fromkeys(record.case.op for record in records)]
    kernels: Dict[str, Dict[str, str]] = {}
    for side in SIDES if records else ():
        if sides[side].plan(Watch()).backend != "off":
            try:
                kernels[side] = sides[side].fingerprints(operators, Watch())
            except SideError:  # each case will report it
                return []

    def stands(record: Record) -> bool:
        case = case_digest(record.case, registry[record.case.op])
        return all(record.side(side).status.has_result for side in SIDES) and all(
            record.side(side).fingerprint == digest(case, kernel[record.case.op]) for side, kernel in kernels.items()
        )

    return list(filter(stands, records))
