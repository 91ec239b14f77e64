"""The record of one case. docs/records.md describes each field."""

from dataclasses import dataclass, field, replace
from typing import Dict, Optional, Tuple

from npubench.model.call import Call
from npubench.model.case import Case
from npubench.model.errors import Cancelled, SideSkipped, SideTimeout, reason_of
from npubench.model.kernel_figures import Model, Work
from npubench.model.status import Flag, Measure, Status
from npubench.model.verdict import Agreement, Check, Element

FORMAT = 1


@dataclass(frozen=True)
class Estimate:
    low_us: float
    bound: str  # launch, memory or vector
    range_only: bool  # no card was measured at this size
    high_us: Optional[float] = None  # None: "at least", because the operator's vector cost is unknown
    traffic_bytes: Optional[int] = None  # read and written


# Only SideResult is ever made of these parts, and their own methods would slow each start.
@dataclass(frozen=True, init=False, repr=False, eq=False)
class Outcome:
    backend: str
    status: Status
    reason: Optional[str] = None
    stage: Optional[str] = None  # the one that failed
    notes: Tuple[str, ...] = ()
    flags: Tuple[Flag, ...] = ()
    log: Optional[str] = None
    unreached: Dict[str, Tuple[int, ...]] = field(default_factory=dict)  # lines of each file, on a CPU engine


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Origin:
    """What ran, and where."""

    title: Optional[str] = None
    device: Optional[str] = None
    host: Optional[str] = None
    kernel: Optional[str] = None  # the file, folder or function that was launched; an edit does not change it
    kernel_digest: Optional[str] = None  # of its contents; an edit does
    install: Optional[str] = None  # the toolkit that built and ran it: its version, and for CANN its place and vendor
    fingerprint: Optional[str] = None  # of all that the result depends on
    entry_files: Tuple[str, ...] = ()  # those that the user's Python read, by their paths from the entry's folder


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Timing:
    measure: Optional[Measure] = None
    wall_s: Optional[float] = None
    program_s: Optional[float] = None  # the part of wall_s that build.sh or the binary ran
    time_us: Optional[float] = None
    latency_us: Optional[float] = None
    launches: Optional[int] = None
    spread: Optional[float] = None
    gb_per_s: Optional[float] = None
    copy_share: Optional[float] = None
    estimate: Optional[Estimate] = None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Simulation:
    ticks: Optional[int] = None
    kernel_ticks: Optional[int] = None
    sim_time_ms: Optional[float] = None
    clock_ghz: Optional[float] = None
    prints: Tuple[str, ...] = ()  # the first lines of device printf, and a line for each dump
    vf_cycles: Optional[int] = None  # PUSHQ VF cycles, under --trace
    pipes: Dict[str, float] = field(default_factory=dict)  # each pipe's busy share, likewise
    # These come from the CPU engine.
    work: Optional[Work] = None
    model: Optional[Model] = None
    no_basis: Optional[str] = None  # what the model cannot time, such as SIMT
    trace: Optional[str] = None  # the file with the model's timeline, under --trace


@dataclass(frozen=True)
class SideResult(Check, Simulation, Timing, Origin, Outcome):
    """One side of one case. Its fields lie flat, as in the results file."""

    def ended_by(self, error: BaseException, stage: str) -> "SideResult":
        if isinstance(error, Cancelled):
            return replace(self, status=Status.CANCELLED, reason="stopped by the user", stage=stage)
        if isinstance(error, SideSkipped):
            return replace(self, status=Status.SKIPPED, reason=str(error))
        status = Status.TIMEOUT if isinstance(error, SideTimeout) else Status.ERROR
        return replace(self, status=status, reason=reason_of(error), stage=stage)


@dataclass(frozen=True)
class Record:
    case: Case
    npu: SideResult
    cuda: SideResult
    agreement: Optional[Agreement] = None
    worst: Tuple[Element, ...] = ()
    environment: Dict[str, Optional[str]] = field(default_factory=dict)
    finished: Optional[float] = None  # seconds since 1970
    call: Optional[Call] = None

    def side(self, side: str) -> SideResult:
        return self.npu if side == "npu" else self.cuda

    @property
    def status(self) -> Status:
        return min(self.npu.status, self.cuda.status, key=list(Status).index)
