"""Builds ops/. Stale operators are compiled together, and each gets a name that holds its sources' digest.

A binary never changes once it has its name, so a run can never meet a half-built or stale one.
"""

import contextlib
import glob
import hashlib
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Dict, Iterable, List, Optional

from npubench.backends.cuda.toolkit import Compiler
from npubench.backends.job import Watch, digest
from npubench.model.errors import SideError
from npubench.operators.loader import operator_folders
from npubench.system import locks, paths, processes

BUILD_TIMEOUT_S = 1800
_FEWEST_IN_A_UNIT = 8  # each compiler run pays for the CUDA headers again
_INCLUDE = re.compile(rb'^\s*#\s*include\s*"([^"\n\0]+)"', re.M)
_HARNESS = os.path.join(paths.OPS, "harness.cuh")


@dataclass(frozen=True)
class Program:
    name: str
    path: str  # its .cu file, or the user's binary if it has none
    digest: str
    uses_harness: bool

    @property
    def is_source(self) -> bool:
        return self.path.endswith(".cu")


def find_program(name: str, ops_dir: Optional[str]) -> Program:
    for folder in operator_folders(ops_dir):
        source, binary = (os.path.join(folder, name + ending) for ending in (".cu", "_cuda"))
        if os.path.isfile(source):
            files = _with_includes(source, {})
            return Program(name, source, digest(list(files.values())), _HARNESS in files)
        if os.path.isfile(binary):
            status = os.stat(binary)
            return Program(name, binary, digest(status.st_size, status.st_mtime_ns), False)
    raise SideError(f"there is no {name}.cu or {name}_cuda: put one in --ops-dir")


def _with_includes(path: str, files: Dict[str, str]) -> Dict[str, str]:
    """The digest of a file, and of each that it includes by a quoted name."""
    with open(path, "rb") as file:
        text = file.read()
    files[path] = hashlib.sha256(text).hexdigest()
    for name in map(os.fsdecode, _INCLUDE.findall(text)):
        candidates = (os.path.normpath(os.path.join(base, name)) for base in (os.path.dirname(path), paths.OPS))
        found = next(filter(os.path.isfile, candidates), None)
        if found and found not in files:
            _with_includes(found, files)
    return files


class Builder:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        in_checkout = paths.IS_CHECKOUT and paths.is_writable(paths.OPS)
        self.links = paths.OPS if in_checkout else paths.cache("ops")
        self._store = os.path.join(self.links, ".build", digest(compiler, os.uname().machine))

    def binary(self, program: Program, others: Iterable[Program], watch: Watch) -> str:
        """The program's binary. If it must be built, those of `others` that are stale come along."""
        if not program.is_source:
            return program.path
        if not os.path.exists(self._stored(program)):
            os.makedirs(self._store, exist_ok=True)
            with locks.held(os.path.join(self._store, "lock"), watch, "another build"):
                self._build(program, others, watch)
        self._link(program)
        return self._stored(program)

    def _stem(self, program: Program) -> str:
        # Two checkouts or --ops-dir folders may share the cache, each with an operator of this name.
        return os.path.join(self._store, f"{program.name}-{digest(program.path)[:6]}-")

    def _stored(self, program: Program) -> str:
        return self._stem(program) + program.digest

    def _build(self, program: Program, others: Iterable[Program], watch: Watch) -> None:
        if os.path.exists(self._stored(program)):
            return
        stale = {other.name: other for other in (program, *others) if not os.path.exists(self._stored(other))}
        # Users' files are compiled alone: their names may clash, and one's error is not another's.
        together = [p for p in stale.values() if p.uses_harness and os.path.dirname(p.path) == paths.OPS]
        if program in together and len(together) > 1:
            watch.enter("build", f"{len(together)} operators with {self._compiler.version}")
            count = max(min(len(os.sched_getaffinity(0)), len(together) // _FEWEST_IN_A_UNIT), 1)
            with contextlib.suppress(SideError), ThreadPoolExecutor(count) as pool:
                list(pool.map(lambda unit: self._compile(unit, watch), [together[i::count] for i in range(count)]))
        if not os.path.exists(self._stored(program)):
            watch.enter("build", f"{program.name} with {self._compiler.version}")
            self._compile([program], watch)

    def _compile(self, programs: List[Program], watch: Watch) -> None:
        with processes.scratch_folder() as folder:
            source, binary = programs[0].path, os.path.join(folder, "unit")
            if len(programs) > 1:
                source = os.path.join(folder, "unit.cu")
                with open(source, "w") as file:
                    file.writelines(f'#include "{program.name}.cu"\n' for program in programs)
            # nvcc hands paths to a shell, so it gets relative ones through links with plain names.
            os.symlink(paths.OPS, os.path.join(folder, "ops"))
            os.symlink(os.path.dirname(source), os.path.join(folder, "src"))
            command = [*self._compiler.command, "-Iops", f"src/{os.path.basename(source)}", "-o", "unit"]
            outcome = processes.run(command, BUILD_TIMEOUT_S, watch, cwd=folder)
            if outcome.code != 0:
                raise SideError(self._explain(programs[0], outcome))
            staged = self._stem(programs[0]) + "new"
            with contextlib.suppress(FileNotFoundError):  # a killed build may have left it linked to a binary
                os.remove(staged)
            shutil.copy(binary, staged)
        for program in programs:
            # One that was edited meanwhile is left stale, rather than stored under the wrong digest.
            if find_program(program.name, os.path.dirname(program.path)).digest == program.digest:
                for older in glob.glob(glob.escape(self._stem(program)) + "?" * len(program.digest)):
                    os.remove(older)
                os.link(staged, self._stored(program))
            elif len(programs) == 1:
                raise SideError(f"{program.path} changed while it was being built: run again")
        os.remove(staged)

    def _explain(self, program: Program, outcome: processes.Outcome) -> str:
        lines = (line.strip() for line in outcome.text.splitlines() if re.search("error|fatal|undefined", line))
        first = next(lines, f"it {outcome.ending}")[:300]
        if "Unsupported gpu architecture" in outcome.text:
            return f"{self._compiler.version} does not know this GPU's architecture ({first}): pass another --nvcc"
        if "No space left" in outcome.text:
            return "the disk filled up during the build: free some space, or point TMPDIR elsewhere"
        return f"{program.path} does not compile: {first}"

    def _link(self, program: Program) -> None:
        """Points ops/<op>_cuda at the binary. The user's own folders are never written to."""
        link = os.path.join(self.links, f"{program.name}_cuda")
        target = os.path.relpath(self._stored(program), self.links)
        if os.path.dirname(program.path) != paths.OPS or (os.path.islink(link) and os.readlink(link) == target):
            return
        with contextlib.suppress(FileNotFoundError):
            os.remove(link)
        with contextlib.suppress(FileExistsError):  # another run has just made it
            os.symlink(target, link)
