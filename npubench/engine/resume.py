"""Decides which saved results are still valid."""

import os
from dataclasses import replace
from functools import lru_cache
from typing import Any, Dict, List, Mapping, Optional, Sequence, Tuple

from npubench import VERSION
from npubench.backends import routing, table
from npubench.backends.job import Kernel, Plan, Side
from npubench.model.case import Case
from npubench.model.digest import digest
from npubench.model.errors import SideError, UsageError
from npubench.model.operator import Operator
from npubench.model.records import Record, SideResult
from npubench.model.settings import Settings
from npubench.model.status import SIDES, Status
from npubench.operators.loader import Registry
from npubench.system import paths
from npubench.system.file_versions import content_of
from npubench.system.files_read import content_now
from npubench.system.progress import Progress


def case_digest(case: Case, operator: Operator) -> str:
    """All that a result depends on, but for the kernel and the user's Python."""
    files = [content_of(path) for path in case.input_files if operator.inputs]
    return digest(_own_digest(), case.work, case.rtol, case.atol, case.max_ulp, files, operator.case_file_digest)


def with_entry_files(fingerprint: str, contents: Mapping[str, str]) -> str:
    return digest(fingerprint, sorted(contents.items()))


def _fingerprint_now(saved: SideResult, operator: Operator, without_entry: str) -> str:
    """While the files that an entry read stay the same, it would read no others."""
    if not operator.python:
        return without_entry
    names = {os.path.basename(operator.entry_path), *saved.entry_files}
    contents = {name: content_now(operator.entry_folder, name) for name in names}
    return with_entry_files(without_entry, contents)


@lru_cache(maxsize=None)
def _own_digest() -> str:
    """An update of a clone may change the rule or the default inputs, and not the version."""
    folders = (os.walk(os.path.join(paths.PACKAGE, name)) for name in ("operators", "checking"))
    files = (os.path.join(top, name) for walk in folders for top, _, names in walk for name in names)
    return digest(VERSION, [content_of(path) for path in sorted(files) if path.endswith(".py")])


def still_valid(
    cases: Sequence[Case],
    saved: Sequence[Record],
    registry: Registry,
    sides: Mapping[str, Side],
    settings: Settings,
    save_outputs: Optional[str],
) -> List[Record]:
    by_case = {record.case: record for record in saved}
    # With the very case that was asked for, a later look-up need not compare all its fields.
    records = [replace(record, case=case) for case in cases if (record := by_case.get(case))]
    plans = {side: sides[side].plan(Progress()) for side in (SIDES if records else ())}
    in_use = [side for side, plan in plans.items() if plan.backend != table.OFF]
    operators = {record.case: registry.of_case(record.case) for record in records}
    if records:
        _refuse_to_hide(records, operators, plans["npu"], settings)
    kernels = {_identity(operator, case): Kernel(operator, case.variant) for case, operator in operators.items()}
    try:
        found = {side: dict(zip(kernels, sides[side].fingerprints([*kernels.values()], Progress()))) for side in in_use}
    except SideError:  # each case will report it
        return []

    def is_valid(record: Record) -> bool:
        case, operator = record.case, operators[record.case]
        inputs = case_digest(case, operator)
        return all(
            record.side(side).status.has_result
            and record.side(side).fingerprint
            == _fingerprint_now(record.side(side), operator, digest(inputs, found[side][_identity(operator, case)]))
            and not _lacks_output(record, side, save_outputs)
            for side in in_use
        )

    # Nobody has looked whether the result of a side that is now off is still valid, so it is not reported.
    off: Dict[str, Any] = {side: SideResult(table.OFF, Status.SKIPPED) for side in SIDES if side not in in_use}
    valid = list(filter(is_valid, records))
    return [replace(record, agreement=None, worst=(), **off) for record in valid] if off else valid


def _identity(operator: Operator, case: Case) -> Tuple[str, ...]:
    return operator.name, operator.aclnn, operator.launches, case.variant


def _lacks_output(record: Record, side: str, folder: Optional[str]) -> bool:
    is_wanted = bool(folder) and record.side(side).status.is_checked
    return is_wanted and not os.path.exists(paths.output_path(str(folder), record.case.name, side))


def _refuse_to_hide(
    records: Sequence[Record], operators: Mapping[Case, Operator], plan: Plan, settings: Settings
) -> None:
    """Neither an estimate nor `auto`'s choice of the CPU must take the place of another back end's result."""
    kind = table.kind_of("npu", plan.backend)

    def successor(record: Record) -> Optional[table.BackendKind]:
        found = routing.find_destination(kind, Kernel(operators[record.case], record.case.variant), settings)
        if not (found and record.npu.status.is_of_a_kernel) or found.kind is table.kind_of("npu", record.npu.backend):
            return None
        is_weaker = found.kind is table.ESTIMATE or (found.kind is table.NPU_CPU and settings.is_auto("npu"))
        return found.kind if is_weaker else None

    hidden = [(record.npu, other) for record in records if (other := successor(record))]
    if hidden:
        label, other_label = table.kind_of("npu", hidden[0][0].backend).label, hidden[0][1].label
        raise UsageError(
            f"the run has {len(hidden):,} result(s) of the {label}, and there is only the {other_label} to go on with "
            f"({plan.why}): bring that back end back, or pass --npu off, or leave out --resume"
        )
