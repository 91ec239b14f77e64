"""Compiles CUDA source for the CPU, against ops/cpu/: a program to time, and one that checks each load and store."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import List, Optional, Tuple

from npubench.backends import build_cache
from npubench.backends.build_cache import CachedBuild, Compiled, read_depfile
from npubench.backends.cpu import compile_errors, rewriting
from npubench.model.errors import SideError
from npubench.system import paths, processes
from npubench.system.watch import Watch

_TIMEOUT_S = 1800
_ENGINE = os.path.join(paths.OPS, "cpu", "cuda")
_HEADERS = os.path.join(_ENGINE, "include")
# Kernels cast pointers freely. Contraction would make the last bits depend on the processor.
_FLAGS = "-std=gnu++17 -w -pipe -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-pie -fno-threadsafe-statics"
_PREPROCESS = ["-E", "-x", "c++", "-DNPUBENCH_SEPARATE_MAIN", "-U_FORTIFY_SOURCE", "-I", _HEADERS, "-I", paths.OPS]
_PREPROCESS += ["-include", f"{_HEADERS}/cuda_runtime.h"]
# With DWARF 5, addr2line gives a header's line under the source's name.
_CHECKED = ["-O1", "-gdwarf-4", "-g1", "-fsanitize=thread,alignment,float-cast-overflow"]
_CHECKED += [f"-fno-builtin-mem{end}" for end in ("cpy", "move", "set")]
_LINK_CHECKED = ["-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"]


@dataclass(frozen=True)
class Built:
    program: str
    checker: Optional[str]
    dependencies: Tuple[str, ...]


@dataclass(frozen=True)
class _Compiler:
    command: Tuple[str, ...]
    watch: Watch

    def run(self, source: str, *arguments: str) -> None:
        command = [*self.command, *_FLAGS.split(), *arguments]
        outcome = processes.run(command, _TIMEOUT_S, self.watch, env={**os.environ, "LC_ALL": "C"})
        if outcome.code != 0:
            raise SideError(compile_errors.compile_error(source, outcome))

    def translate(self, source: str, unit: str) -> List[str]:
        """Writes the source as C++ to `unit`, and returns the files that this depends on."""
        # <math.h> brings in much of std::, which takes as long as all the rest. Only a source that uses std:: gets it.
        for lighter in (["-D_GLIBCXX_BITS_SPECFUN_H"], []):
            self.run(source, *_PREPROCESS, *lighter, "-MD", "-MF", f"{unit}.d", source, "-o", unit)
            text = Path(unit).read_text("latin-1")
            if not re.search(r"\bstd\b", text.rpartition('/cuda_runtime.h" 2')[2]):
                break
        Path(unit).write_text(rewriting.to_cxx(text), "latin-1")
        return [*read_depfile(f"{unit}.d", os.getcwd()), __file__, rewriting.__file__]

    def library(self, version: str, source: str) -> build_cache.Built:
        """A part that many programs link. From an archive, the linker takes only a main that they lack."""

        def compile_it(folder: str) -> Compiled:
            read = self.translate(source, f"{folder}/unit.ii")
            self.run(source, "-O2", "-c", f"{folder}/unit.ii", "-o", f"{folder}/unit.o")
            processes.run(["ar", "rcs", "unit.a", "unit.o"], _TIMEOUT_S, self.watch, cwd=folder)
            return Compiled({"unit.a": f"{folder}/unit.a"}, read)

        return CachedBuild(build_cache.default_store(), source, (self.command, version)).get(compile_it, self.watch)


def build(
    cxx: Tuple[str, ...], version: str, source: str, folder: str, checked: bool, watch: Watch, main: str
) -> Built:
    """`main` is a source that is compiled once, and linked where `source` has no main of its own."""
    compiler, shared = _Compiler(cxx, watch), [main, f"{_ENGINE}/engine.cpp"]
    unit, program, checker = (os.path.join(folder, name) for name in ("unit.ii", "program", "checker"))
    # gold links in a third of the time.
    link = ["-no-pie", *(["-fuse-ld=gold"] if shutil.which("ld.gold") else [])]

    def make(binary: str, flags: List[str], link_flags: List[str], parts: List[str]) -> List[str]:
        compiler.run(source, *flags, "-c", unit, "-o", f"{binary}.o")
        built = [libraries[part].result() for part in parts]
        compiler.run(source, *link, *link_flags, f"{binary}.o", *(one.file("unit.a") for one in built), "-o", binary)
        return [path for one in built for path in one.dependencies]

    with ThreadPoolExecutor() as pool:
        parts = [f"{_ENGINE}/checker.cpp", *shared] if checked else shared
        libraries = {part: pool.submit(compiler.library, version, part) for part in parts}
        read = compiler.translate(source, unit)
        beside = pool.submit(make, checker, _CHECKED, _LINK_CHECKED, parts) if checked else None
        read += make(program, ["-O2"], [], shared) + (beside.result() if beside else [])
    return Built(program, checker if checked else None, tuple(sorted(set(map(os.path.abspath, read)))))
