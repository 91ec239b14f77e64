"""Puts files and lines in place of the code addresses that an engine prints.

An engine writes ` at <code 0xA,0xB>` for a call stack, innermost first. Each address lies inside its call.
"""

import contextlib
import os
import re
import shutil
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Dict, Iterable, List, Optional

from npubench.system import paths, processes
from npubench.system.progress import Progress

_STACK = re.compile(r" at <code ((?:0x[0-9a-f]+,?)*)>")
_NOT_THE_KERNELS = (os.path.join(paths.OPS, "cpu", ""), "/usr/include/", "/usr/lib/")
_ADDRESSES_IN_A_CALL = 20_000  # a command line has a limit


@dataclass(frozen=True)
class Line:
    path: str
    number: int

    def __str__(self) -> str:
        return f"{os.path.basename(self.path)}:{self.number}"


def last(label: str, binary: str, output: str) -> Optional[str]:
    """What follows the last `LABEL: ` in a program's output, with source lines."""
    found = re.findall(rf"^{label}: (.*)", output, re.M)
    return with_lines(binary, found[-1]) if found else None


def with_lines(binary: str, text: str) -> str:
    stacks = {stack: stack.split(",") for stack in _STACK.findall(text)}
    lines = lines_of(binary, (address for addresses in stacks.values() for address in addresses if address))
    calls = {stack: [line for each in addresses for line in lines.get(each, [])] for stack, addresses in stacks.items()}

    def place(stack: str, message: str) -> str:
        others = [calls[other] for other in _STACK.findall(message)]
        return _place(calls[stack], others) if len(stacks[stack]) > 1 else _place(calls[stack][:1], ())

    def translate(message: str) -> str:
        return _STACK.sub(lambda found: place(found[1], message), message)

    return "\n".join(map(translate, text.split("\n")))


def _place(calls: List[Line], in_the_same_message: Iterable[List[Line]]) -> str:
    """The innermost line, and its caller in the kernel: the one that tells it from the message's other place."""
    if not calls:
        return ""
    callers = list(takewhile(lambda line: not _launches(line), calls[1:]))
    for other in in_the_same_message:
        if other[:1] == calls[:1]:
            callers = [mine for mine, theirs in zip(callers, other[1:]) if mine != theirs] or callers
    caller = next((line for line in callers if line != calls[0]), None)
    return f" at {calls[0]} (called from {caller})" if caller else f" at {calls[0]}"


def _launches(line: Line) -> bool:
    with contextlib.suppress(OSError, IndexError):
        return b"<<<" in Path(line.path).read_bytes().splitlines()[line.number - 1]
    return False


def lines_of(binary: str, addresses: Iterable[str]) -> Dict[str, List[Line]]:
    """For each address its lines outside the engine and the system, innermost first. Inlining gives several."""
    wanted, found = list(dict.fromkeys(addresses)), {}
    if not shutil.which("addr2line"):
        return {}
    for first in range(0, len(wanted), _ADDRESSES_IN_A_CALL):
        some = wanted[first : first + _ADDRESSES_IN_A_CALL]
        output = bytearray()
        processes.run(["addr2line", "-a", "-i", "-e", binary, *some], 60, Progress(on_output=output.extend))
        for address, answer in zip(some, re.split(r"^0x[0-9a-f]+$", os.fsdecode(bytes(output)), flags=re.M)[1:]):
            places = re.findall(r"^(/.*):([1-9]\d*)", answer, re.M)
            lines = (Line(os.path.normpath(path), int(number)) for path, number in places)
            found[address] = [line for line in lines if not line.path.startswith(_NOT_THE_KERNELS)]
    return found
