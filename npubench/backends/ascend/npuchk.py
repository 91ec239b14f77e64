"""Reads the findings of npuchk, the checker that runs with CANN's CPU twin and writes only to files.

The format and the codes are those of asc-tools: npuchk/ascendc_npuchk_report.py and docs/02_npu_check.md.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from npubench.backends.cpu.source_lines import lines_of

_MEANINGS = {
    "ErrorRead1": "a read of memory that is not allocated, or was freed",
    "ErrorRead2": "a read of memory that was never written",
    "ErrorRead3": "a read outside its buffer",
    "ErrorRead4": "a read from an address that is no multiple of 32",
    "ErrorWrite1": "a write to memory that is not allocated, or was freed",
    "ErrorWrite2": "a write outside its buffer",
    "ErrorWrite3": "a write over data that nothing has read",
    "ErrorWrite4": "a write to an address that is no multiple of 32",
    "ErrorSync1": "a write that lacks a barrier, or a set and a wait",
    "ErrorSync2": "a read that lacks a barrier, or a set and a wait",
    "ErrorSync3": "a set without a wait, or a wait without a set",
    "ErrorSync4": "an event that is set twice, or awaited twice",
    "ErrorLeak": "a tensor that is never freed",
    "ErrorFree": "a tensor that is freed twice",
    "ErrorBuffer0": "a tensor whose buffer had no InitBuffer",
    "ErrorBuffer1": "a tensor in a queue of another position than its own",
    "ErrorBuffer2": "a tensor that is used in the wrong state of its queue",
    "ErrorBuffer3": "a tensor whose memory is not valid",
    "ErrorBuffer4": "a pool that had no InitBufPool",
}
_SUSPICIONS = ("ErrorRead2", "ErrorWrite3")
_CODE = re.compile(r"\[(Error\w*)\]")
_FRAME = re.compile(r"  +(?P<file>.*)\(\+(?P<offset>0x[0-9a-f]+)\)")
_INSTRUCTION = re.compile(r"### (\w+)")


@dataclass
class Finding:
    code: str
    line: str  # of the log
    instruction: str
    offsets: List[str] = field(default_factory=list)  # of its backtrace in the program, innermost first


def read_findings(folder: str) -> List[Finding]:
    """The first of each code, from the logs of all cores that ran in that folder."""
    first: Dict[str, Finding] = {}
    for log in sorted(Path(folder).glob("npuchk/*_npuchk.log")):
        for finding in _findings_in(log):
            first.setdefault(finding.code, finding)
    return list(first.values())


def _findings_in(log: Path) -> Iterator[Finding]:
    """A backtrace follows the findings of one instruction."""
    instruction = ""
    current: List[Finding] = []
    with open(log, errors="replace") as lines:
        for line in lines:
            if code := _CODE.search(line):
                current.append(Finding(code[1], line.strip(), instruction))
            elif frame := _FRAME.match(line):
                for finding in current if ".so" not in Path(frame["file"]).name else ():
                    finding.offsets.append(frame["offset"])
            elif started := _INSTRUCTION.match(line):
                yield from current
                instruction, current = started[1], []
    yield from current


def verdict(findings: Sequence[Finding], program: str, sources: Sequence[str]) -> Tuple[Optional[str], List[str]]:
    """The fault, and the notes. What npuchk only suspects is a note."""
    faults, notes = [], []
    for finding in findings:
        what = _MEANINGS.get(finding.code, finding.line[:200]) + _place(finding, program, sources)
        if finding.code in _SUSPICIONS:
            notes.append(f"npuchk suspects {what} ({finding.code})")
        else:
            faults.append(f"{what} ({finding.code})")
    return f"npuchk found {'; and '.join(faults)}" if faults else None, notes


def _place(finding: Finding, program: str, sources: Sequence[str]) -> str:
    calls = [hex(int(offset, 16) - 1) for offset in finding.offsets]  # a backtrace holds where each call returns to
    lines = lines_of(program, calls)
    own = [line for call in calls for line in lines.get(call, ()) if line.path in sources]
    instruction = f", in {finding.instruction}" if finding.instruction else ""
    return f"{instruction} at {own[0]}" if own else instruction
