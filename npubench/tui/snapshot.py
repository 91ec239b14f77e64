"""All that the views may know, at one moment."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Mapping, Optional, Tuple

from npubench.engine.case_state import SideState
from npubench.model.call import Call
from npubench.model.case import Case
from npubench.model.records import SideResult
from npubench.model.status import SIDES
from npubench.model.verdict import Agreement, Element
from npubench.tui.state import ScreenState

if TYPE_CHECKING:  # it would slow the first frame
    from npubench.reports.variants import Ranking


@dataclass(frozen=True)
class Pane:
    """One side of one case."""

    title: str
    busy: Optional[SideState] = None  # a run that is queued or under way
    result: Optional[SideResult] = None
    age_s: Optional[float] = None  # set while the result is only the previous one
    is_outdated: bool = False  # a file was saved since its last run began
    is_cancelled: bool = False
    log: bytes = b""
    change: str = ""  # from the last run or the baseline, in words
    edits: Tuple[SideResult, ...] = ()  # a timed result of each of the kernel's last versions, newest first
    ranking: Optional["Ranking"] = None

    @property
    def current(self) -> Optional[SideResult]:
        return self.result if self.age_s is None else None


@dataclass(frozen=True)
class Row:
    """One operator of the overview, or one size of the scaling view."""

    label: str
    panes: Mapping[str, Pane]


@dataclass(frozen=True)
class Snapshot:
    labels: Tuple[str, ...]
    state: ScreenState = field(default_factory=ScreenState)
    case: Optional[Case] = None
    panes: Mapping[str, Pane] = field(default_factory=lambda: {side: Pane(side.upper()) for side in SIDES})
    call: Optional[Call] = None
    variants: Tuple[str, ...] = ()
    problem: Optional[str] = None  # why the choices make no case
    agreement: Optional[Agreement] = None
    worst: Tuple[Element, ...] = ()
    rows: Tuple[Row, ...] = ()
    first_row: int = 0  # of the overview, which for a long case table holds only those near the chosen one
    finished: int = 0
    now: float = 0.0  # time.monotonic()
