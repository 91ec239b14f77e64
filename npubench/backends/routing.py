"""Follows the table: which back end a side uses, and which module runs a kernel."""

from dataclasses import dataclass
from typing import Optional

from npubench.backends import table
from npubench.backends.ascend.cann import CHIPS
from npubench.backends.job import Kernel, Plan
from npubench.backends.table import BackendKind
from npubench.model.errors import SideSkipped
from npubench.model.settings import Settings
from npubench.operators.kernel_files import file_name


@dataclass(frozen=True)
class Destination:
    kind: BackendKind
    module: str


def choose(side: str, settings: Settings) -> Plan:
    if settings.is_auto(side):
        kind, why = table.automatic(side, settings)
    else:
        kind, why = table.kind_of(side, settings.choice(side)), f"--{side} {settings.choice(side)}"
    return plan_of(kind, settings, why)


def plan_of(kind: BackendKind, settings: Settings, why: str) -> Plan:
    part = f"{settings.soc.capitalize()} {CHIPS[settings.soc]}" if settings.soc in CHIPS else settings.soc
    return Plan(kind.name, kind.title.format(why=why, part=part, device=settings.device), why)


def find_destination(kind: BackendKind, kernel: Kernel, settings: Settings) -> Optional[Destination]:
    for route in kind.routes:
        if route.takes(kernel, settings):
            if route.other:
                return find_destination(route.other, kernel, settings)
            return Destination(kind, str(route.module))
    return None


def destination(kind: BackendKind, kernel: Kernel, settings: Settings) -> Destination:
    """Raises SideSkipped if the back end has no such kernel."""
    if found := find_destination(kind, kernel, settings):
        return found
    if not kind.kernel_ending:
        raise SideSkipped(f"the {kind.label} back end runs no variants")
    missing = f"there is no {file_name(kernel.operator.name, kernel.variant, kind.kernel_ending)}"
    if not kernel.variant and any(route.other is table.TORCH for route in kind.routes):
        missing += ", and its entry has no `pytorch` function"
    raise SideSkipped(missing)


def is_estimated(kind: BackendKind, kernel: Kernel, settings: Settings) -> bool:
    """Whether nothing would run."""
    found = find_destination(kind, kernel, settings)
    return found is not None and found.kind is table.ESTIMATE


def exceeded_limit(kind: BackendKind, elements: int, settings: Settings) -> Optional[table.SizeLimit]:
    limit = kind.size_limit
    return limit if limit and settings.is_auto(kind.side) and elements > limit.elements else None
