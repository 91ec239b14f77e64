"""Puts files and lines in place of the code addresses that an engine prints.

An engine writes ` at <code 0xA,0xB>` for a call stack, innermost first. Each address lies inside its call.
"""

import os
import re
import shutil
from dataclasses import dataclass
from typing import Dict, Iterable, List, Optional

from npubench.system import paths, processes
from npubench.system.watch import Watch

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
        return _place(calls[stack], [calls[other] for other in _STACK.findall(message)])

    def translate(message: str) -> str:
        return _STACK.sub(lambda found: place(found[1], message), message)

    return "\n".join(map(translate, text.split("\n")))


def _place(calls: List[Line], in_the_same_message: List[List[Line]]) -> str:
    """The innermost line. A caller is named too where it tells two places of one message apart."""
    if not calls:
        return ""
    for other in in_the_same_message:
        if other[:1] == calls[:1]:
            caller = next((mine for mine, theirs in zip(calls, other) if mine != theirs), None)
            if caller:
                return f" at {calls[0]} (called from {caller})"
    return f" at {calls[0]}"


def lines_of(binary: str, addresses: Iterable[str]) -> Dict[str, List[Line]]:
    """For each address its lines outside the engine and the system, innermost first. Inlining gives several."""
    wanted, found = list(dict.fromkeys(addresses)), {}
    if not shutil.which("addr2line"):
        return {}
    for first in range(0, len(wanted), _ADDRESSES_IN_A_CALL):
        some = wanted[first : first + _ADDRESSES_IN_A_CALL]
        output = bytearray()
        processes.run(["addr2line", "-a", "-i", "-e", binary, *some], 60, Watch(on_output=output.extend))
        for address, answer in zip(some, re.split(r"^0x[0-9a-f]+$", os.fsdecode(bytes(output)), flags=re.M)[1:]):
            places = re.findall(r"^(/.*):([1-9]\d*)", answer, re.M)
            lines = (Line(os.path.normpath(path), int(number)) for path, number in places)
            found[address] = [line for line in lines if not line.path.startswith(_NOT_THE_KERNELS)]
    return found
