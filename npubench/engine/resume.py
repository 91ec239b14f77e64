"""Decides which saved results still stand."""

import hashlib
import os
from dataclasses import replace
from functools import lru_cache
from typing import Any, Dict, List, Mapping, Optional, Sequence

from npubench import VERSION
from npubench.backends.job import Side
from npubench.model.case import Case, input_files
from npubench.model.digest import digest
from npubench.model.errors import SideError
from npubench.model.operator import Operator
from npubench.model.records import SIDES, Record, SideResult, Status
from npubench.operators.loader import Registry
from npubench.system.paths import output_path
from npubench.system.watch import Watch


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
    cases: Sequence[Case],
    saved: Sequence[Record],
    registry: Registry,
    sides: Mapping[str, Side],
    save_outputs: Optional[str],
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

    def stands(record: Record, side: str) -> bool:
        result, operator = record.side(side), registry[record.case.op]
        fingerprint = digest(case_digest(record.case, operator), kernels[side][operator.name])
        lacks_output = bool(save_outputs) and not os.path.exists(output_path(str(save_outputs), record.case.name, side))
        return (
            result.status.has_result
            and result.fingerprint == fingerprint
            and not (lacks_output and result.status.is_checked)
        )

    # Nobody has looked whether the result of a side that is now off still stands, so it is not reported.
    off: Dict[str, Any] = {side: SideResult("off", Status.SKIPPED) for side in SIDES if side not in kernels}
    standing = [record for record in records if all(stands(record, side) for side in kernels)]
    return [replace(record, agreement=None, worst=(), **off) for record in standing] if off else standing
