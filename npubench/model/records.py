"""The record of one case. docs/records.md describes each field."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Dict, Optional, Tuple

from npubench.model.case import Case

FORMAT = 1
SIDES = ("npu", "cuda")
SHOWN_OUTPUTS = 8


class Status(str, Enum):
    """Worst first."""

    FAIL = "FAIL"
    ERROR = "ERROR"
    TIMEOUT = "TIMEOUT"
    CANCELLED = "CANCELLED"
    RAN = "RAN"
    PASS = "PASS"
    ESTIMATE = "ESTIMATE"
    SKIPPED = "SKIPPED"

    @property
    def is_bad(self) -> bool:
        return self in (Status.FAIL, Status.ERROR, Status.TIMEOUT)

    @property
    def is_checked(self) -> bool:
        return self in (Status.PASS, Status.FAIL)

    @property
    def is_timed(self) -> bool:
        """A wrong kernel's time is nothing to compare with."""
        return self in (Status.PASS, Status.RAN)

    @property
    def has_result(self) -> bool:
        return self not in (Status.ERROR, Status.TIMEOUT, Status.CANCELLED)


class Flag(str, Enum):
    """What a reader must know about a figure. Every table shows these."""

    BUILT_IN = "built-in kernels"
    OLD_KERNEL = "old kernel"
    LAUNCH_BOUND = "launch-bound"
    IN_CACHE = "in cache"
    NOISY = "noisy"


@dataclass(frozen=True)
class Estimate:
    low_us: float
    bound: str  # launch, memory or vector
    range_only: bool  # no card was measured at this size
    high_us: Optional[float] = None  # None: "at least", because the operator's vector cost is unknown


@dataclass(frozen=True)
class SideResult:
    backend: str
    status: Status
    reason: Optional[str] = None
    stage: Optional[str] = None  # the one that failed
    notes: Tuple[str, ...] = ()
    flags: Tuple[Flag, ...] = ()
    title: Optional[str] = None
    device: Optional[str] = None
    host: Optional[str] = None
    wall_s: Optional[float] = None
    program_s: Optional[float] = None  # the part of wall_s that build.sh or the binary ran
    time_us: Optional[float] = None
    # NPU
    ticks: Optional[int] = None
    kernel_ticks: Optional[int] = None
    sim_time_ms: Optional[float] = None
    clock_ghz: Optional[float] = None
    estimate: Optional[Estimate] = None
    expected: Tuple[float, ...] = ()  # the reference's first values, where nothing ran
    # CUDA
    latency_us: Optional[float] = None
    launches: Optional[int] = None
    spread: Optional[float] = None
    gb_per_s: Optional[float] = None
    copy_share: Optional[float] = None
    # The check
    checked: Optional[int] = None
    failed: Optional[int] = None
    flushed: Optional[int] = None
    max_ulp: Optional[float] = None
    differences: Dict[str, int] = field(default_factory=dict)
    outputs: Tuple[float, ...] = ()
    fingerprint: Optional[str] = None
    log: Optional[str] = None


@dataclass(frozen=True)
class Agreement:
    identical: int
    max_ulp: float
    total: Optional[int] = None


@dataclass(frozen=True)
class Output:
    """One side's value of one element."""

    value: float
    bits: str
    ulp: float
    ok: bool
    kind: Optional[str] = None


@dataclass(frozen=True)
class Element:
    index: int
    inputs: Tuple[float, ...]
    reference: float
    bits: str  # of the reference, rounded to the dtype
    npu: Optional[Output] = None
    cuda: Optional[Output] = None


@dataclass(frozen=True)
class Record:
    case: Case
    npu: SideResult
    cuda: SideResult
    agreement: Optional[Agreement] = None
    worst: Tuple[Element, ...] = ()
    environment: Dict[str, Optional[str]] = field(default_factory=dict)
    finished: Optional[float] = None  # seconds since 1970

    def side(self, side: str) -> SideResult:
        return self.npu if side == "npu" else self.cuda

    @property
    def status(self) -> Status:
        return min(self.npu.status, self.cuda.status, key=list(Status).index)
