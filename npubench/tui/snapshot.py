"""All that the views may know, at one moment."""

from dataclasses import dataclass
from typing import Mapping, Optional, Tuple

from npubench.engine.progress import SideProgress
from npubench.model.case import Case
from npubench.model.records import SideResult
from npubench.model.verdict import Agreement, Element


@dataclass(frozen=True)
class Pane:
    """One side of one case."""

    title: str
    busy: Optional[SideProgress] = None  # a run that is queued or under way
    result: Optional[SideResult] = None
    age_s: Optional[float] = None  # set while the result is only the previous one
    change: str = ""  # from the last run or the baseline, in words
    is_cancelled: bool = False
    log: bytes = b""


@dataclass(frozen=True)
class Row:
    """One operator of the overview, or one size of the scaling view."""

    label: str
    panes: Mapping[str, Pane]


@dataclass(frozen=True)
class Snapshot:
    labels: Tuple[str, ...]
    selected: int
    case: Optional[Case]
    panes: Mapping[str, Pane]
    problem: Optional[str] = None  # why the choices make no case
    agreement: Optional[Agreement] = None
    worst: Tuple[Element, ...] = ()
    rows: Tuple[Row, ...] = ()
    first_row: int = 0  # of the overview, which for a long case table holds only those near the chosen one
    finished: int = 0
    view: str = "Panes"
    scroll: int = 0
    search: Optional[str] = None
    message: str = ""
    now: float = 0.0  # time.monotonic()
