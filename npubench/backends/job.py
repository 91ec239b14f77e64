"""What passes between the engine and a side, on this machine or another."""

from dataclasses import dataclass, field
from typing import Dict, List, Optional, Protocol, Sequence, Tuple

from npubench.backends.checkup import Checkup
from npubench.model.call import Call
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult
from npubench.model.verdict import StrayWrite
from npubench.system.progress import Progress


@dataclass(frozen=True)
class Kernel:
    """One of an operator's kernels."""

    operator: OperatorSpec
    variant: str = ""  # NAME.VARIANT.cu or .asc


@dataclass(frozen=True)
class Job:
    """One side of one case. The paths are those of the machine that runs it."""

    operator: OperatorSpec
    dtype: str  # the case's
    call: Call = Call()  # has no tensor for a program that brings its own inputs
    # The file that a tensor starts with, by its name: every input, and each output for which a marker might be
    # the right value. Other outputs start filled with their dtype's marker.
    input_files: Dict[str, str] = field(default_factory=dict)
    results: Dict[str, str] = field(default_factory=dict)  # where each output is written
    variant: str = ""
    is_named: bool = True  # the user asked for this operator, so a missing repository is an ERROR and not SKIPPED
    also_build: Tuple[str, ...] = ()  # the rest of the sweep: one compiler run serves them all


@dataclass(frozen=True)
class Measurement:
    result: SideResult  # RAN if it ran; the engine makes that PASS, FAIL or STALE
    has_output: bool = False  # the job's result files await the check, and the guards were looked at
    stray_writes: Tuple[StrayWrite, ...] = ()  # any of them is a FAIL
    fault: Optional[str] = None  # a bug that the back end saw by itself, such as a missing barrier: a FAIL too
    stale: Optional[str] = None  # how the sources differ from the package that answered: STALE, unless --installed
    kernel_files: Tuple[str, ...] = ()  # the user's files that the kernel was made from, for the screen to watch
    # What a `pytorch` function read, as UsersPython.contents gives it.
    entry_files: Dict[str, str] = field(default_factory=dict)
    environment: Dict[str, Optional[str]] = field(default_factory=dict)
    trace: Optional[str] = None  # the text of a Chrome trace, to keep beside the log


@dataclass(frozen=True)
class Plan:
    """Which back end a side uses, and why."""

    backend: str
    title: str
    why: str = ""
    problem: Optional[str] = None  # its usual route cannot run
    programs: Tuple[str, ...] = ()  # the operators that have a CUDA source or binary there


class Backend(Protocol):
    """One way to run a side. Its module has `open_backend(settings, plan)`. All may raise SideError.

    It is opened at its first job, and is shared by threads. It fills in its results' `Origin`, but for
    `host`. Their `fingerprint` is that of the kernel which ran, whatever was edited meanwhile.
    """

    title: str
    device: Optional[str]

    def environment(self) -> Dict[str, Optional[str]]: ...

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        """What a run would give now. It changes whenever the kernel does."""

    def run(self, job: Job, progress: Progress) -> Measurement: ...


class Side(Protocol):
    """The NPU or the CUDA side, wherever it runs. Only `fingerprints` and `build` raise SideError."""

    def plan(self, progress: Progress) -> Plan: ...

    def forget(self) -> None:
        """Looks at the installation afresh next time."""

    def fingerprints(self, kernels: Sequence[Kernel], progress: Progress) -> List[str]:
        """An empty one for a kernel that cannot run."""

    def run(self, job: Job, progress: Progress) -> Measurement: ...

    def build(self, operators: Sequence[OperatorSpec], progress: Progress) -> None: ...

    def checkups(self, progress: Progress) -> List[Checkup]: ...
