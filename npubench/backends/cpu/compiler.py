"""Finds the host's C++ compiler, and names the processor."""

import contextlib
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from typing import Optional, Tuple

from npubench.model.errors import SideError
from npubench.system import processes

INSTALL_CXX = "sudo apt install g++"


@dataclass(frozen=True)
class Compiler:
    command: Tuple[str, ...]
    version: str
    homes: Tuple[str, ...] = ()  # where its own headers lie

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    @property
    def major_version(self) -> int:
        found = re.search(r"(\d+)\.\d+\.\d+", self.version)
        return int(found[1]) if found else 0


def locate_cxx() -> Optional[Tuple[str, ...]]:
    named = os.environ.get("CXX", "").strip()
    found = next(filter(None, map(shutil.which, ("g++", "c++", "clang++"))), None)
    return tuple(shlex.split(named)) if named else (found,) if found else None


def find_cxx() -> Compiler:
    command = locate_cxx()
    if not command:
        raise SideError(f"no C++ compiler is installed: {INSTALL_CXX}")
    return Compiler(command, version_text(command).partition("\n")[0])


def version_text(command: Tuple[str, ...]) -> str:
    outcome = processes.run([*command, "--version"], timeout_s=60)
    if outcome.code != 0:
        raise SideError(f"{command[0]} --version {outcome.ending} ({outcome.last_line}): reinstall it")
    return outcome.text


def processor_name() -> str:
    with contextlib.suppress(OSError), open("/proc/cpuinfo") as lines:
        for line in lines:
            if line.startswith("model name"):
                return "CPU: " + line.partition(":")[2].strip()
    return "CPU: " + os.uname().machine
