"""Immutable snapshots of cases under way, for the screen and the progress line."""

from dataclasses import dataclass
from typing import Optional, Tuple

from npubench.model.case import Case
from npubench.model.records import Record, SideResult
from npubench.model.verdict import Element


@dataclass(frozen=True)
class SideState:
    result: Optional[SideResult] = None
    title: Optional[str] = None
    stage: Optional[str] = None  # None while it is queued
    detail: str = ""  # of the stage; while queued, what it waits behind
    started: float = 0.0  # time.monotonic()
    is_rerun: bool = False  # it runs for the second time, while the other side goes on
    log: bytes = b""
    kernel_files: Tuple[str, ...] = ()  # the user's files that the kernel was made from


@dataclass(frozen=True)
class CaseState:
    case: Case
    npu: SideState = SideState()
    cuda: SideState = SideState()
    worst: Tuple[Element, ...] = ()
    record: Optional[Record] = None  # once both sides have ended
    trouble: Optional[str] = None  # it could not be saved
    entry_files: Tuple[str, ...] = ()  # the paths that the user's Python has read so far

    def side(self, side: str) -> SideState:
        return self.npu if side == "npu" else self.cuda
