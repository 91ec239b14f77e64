"""What passes between the scheduler and a side, on this machine or another."""

import threading
from dataclasses import dataclass, field
from enum import Enum
from typing import Callable, Dict, List, Optional, Protocol, Sequence, Tuple

from npubench.model.errors import Cancelled
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult
from npubench.model.shapes import Shape

COMPUTING_BACKENDS = ("simulator", "gpu", "cpu")  # these take our tensors


@dataclass(frozen=True)
class Job:
    """One side of one case. The paths are those of the machine that runs it."""

    operator: OperatorSpec
    dtype: str
    shape: Shape
    inputs: Tuple[str, ...] = ()
    output: str = ""
    also_build: Tuple[str, ...] = ()  # the rest of the sweep: one compiler run serves them all
    estimate_because: Optional[str] = None  # asks the simulator's side for the estimate instead


@dataclass(frozen=True)
class Measurement:
    result: SideResult
    has_output: bool = False  # the job's output file awaits the check
    environment: Dict[str, Optional[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """Which back end a side uses, and why."""

    backend: str
    title: str
    why: str = ""
    problem: Optional[str] = None  # it cannot run
    programs: Tuple[str, ...] = ()  # the operators that have a CUDA source or binary there


class Health(str, Enum):
    OK = "ok"
    MISSING = "missing"
    BROKEN = "BROKEN"


@dataclass(frozen=True)
class Checkup:
    """One line of `doctor`."""

    subject: str
    health: Health
    detail: str
    fix: Optional[str] = None


class Watch:
    """How work in progress reports to whoever waits for it, and learns that it should stop."""

    def __init__(
        self,
        on_stage: Callable[[str, str], None] = lambda stage, detail: None,
        on_output: Callable[[bytes], object] = lambda data: None,
        cancel: Optional[threading.Event] = None,
    ) -> None:
        self.stage = "setup"
        self.output = on_output
        self.cancel = cancel or threading.Event()
        self._on_stage = on_stage

    def enter(self, stage: str, detail: str = "") -> None:
        self.stage = stage
        self._on_stage(stage, detail)

    def checkpoint(self) -> None:
        if self.cancel.is_set():
            raise Cancelled


class Backend(Protocol):
    """One way to run a side. Each method may raise SideError."""

    title: str
    device: Optional[str]

    def environment(self) -> Dict[str, Optional[str]]: ...

    def fingerprint(self, operator: OperatorSpec) -> str:
        """Changes whenever the kernel that would run does."""

    def run(self, job: Job, watch: Watch) -> Measurement: ...


class Side(Protocol):
    """The NPU or the CUDA side, wherever it runs. Only `fingerprints` and `build` raise SideError."""

    def plan(self, watch: Watch) -> Plan: ...

    def forget(self) -> None:
        """Looks at the installation afresh next time."""

    def fingerprints(self, operators: Sequence[OperatorSpec], watch: Watch) -> Dict[str, str]: ...

    def run(self, job: Job, watch: Watch) -> Measurement: ...

    def build(self, operators: Sequence[OperatorSpec], watch: Watch) -> None: ...

    def checkups(self, watch: Watch) -> List[Checkup]: ...


def digest(*parts: object) -> str:
    import hashlib

    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
