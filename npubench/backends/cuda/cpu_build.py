"""Compiles CUDA source for the CPU, against ops/cpu/: a program to time, and one that checks each load and store."""

import glob
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import List, Optional, Sequence, Tuple

from npubench.backends.cuda import cpu_faults, cpu_rewrite
from npubench.model.digest import digest
from npubench.model.errors import SideError
from npubench.system import locks, paths, processes
from npubench.system.watch import Watch

_TIMEOUT_S = 1800
_HEADERS = os.path.join(paths.OPS, "cpu")
# Kernels cast pointers freely, and their integers wrap. Contraction would make the last bits depend on the processor.
_FLAGS = "-std=gnu++17 -w -pipe -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-pie -fno-threadsafe-statics"
# C++17's special math functions would double the time that <math.h> takes.
_PREPROCESS = ["-E", "-x", "c++", "-D_GLIBCXX_BITS_SPECFUN_H", "-U_FORTIFY_SOURCE", "-I", _HEADERS, "-I", paths.OPS]
_TIMED = ["-O2"]
_CHECKED = "-O1 -g1 -fsanitize=thread,alignment -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset".split()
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
            raise SideError(cpu_faults.compile_error(source, outcome))

    def translate(self, source: str, unit: str, *flags: str) -> List[str]:
        """Writes the source as C++ to `unit`, and returns the files that the compiler read for it."""
        self.run(source, *_PREPROCESS, *flags, "-include", os.path.join(_HEADERS, "cuda_runtime.h"), source, "-o", unit)
        text = Path(unit).read_text("latin-1")
        Path(unit).write_text(cpu_rewrite.to_cxx(text), "latin-1")
        names = re.findall(r'^# 1 "((?!<|/usr/include/|/usr/lib/).*)" 1', text, re.M)
        return [
            source,
            *(os.fsdecode(name.encode("latin-1").decode("unicode_escape").encode("latin-1")) for name in names),
        ]


def build(
    cxx: Tuple[str, ...],
    version: str,
    source: str,
    folder: str,
    checked: bool,
    watch: Watch,
    separate_main: Optional[str],
) -> Built:
    """`separate_main` is a source that is compiled once, and linked where `source` has no main of its own."""
    compiler = _Compiler(cxx, watch)
    unit, program, checker = (os.path.join(folder, name) for name in ("unit.ii", "program", "checker"))
    ours = sorted([*glob.glob(f"{glob.escape(_HEADERS)}/**/*.*", recursive=True), __file__, cpu_rewrite.__file__])
    read = compiler.translate(source, unit, *(["-DNPUBENCH_SEPARATE_MAIN"] if separate_main else []))
    engine, engine_read = _engine(compiler, version, ours, separate_main, folder)

    def make(binary: str, flags: Sequence[str], *linked: str) -> None:
        compiler.run(source, *flags, "-c", unit, "-o", f"{binary}.o")
        main = [f"{engine}/main.a"] if separate_main else []
        compiler.run(source, "-no-pie", f"{binary}.o", *linked, f"{engine}/engine.o", *main, "-o", binary)

    with ThreadPoolExecutor(1) as pool:
        beside = pool.submit(make, checker, _CHECKED, f"{engine}/checker.o", *_LINK_CHECKED) if checked else None
        make(program, _TIMED)
        if beside:
            beside.result()
    dependencies = sorted(set(map(os.path.abspath, [*read, *engine_read, *ours])))
    return Built(program, checker if checked else None, tuple(dependencies))


def _engine(
    compiler: _Compiler, version: str, ours: List[str], main: Optional[str], folder: str
) -> Tuple[str, List[str]]:
    """The folder of the objects that every program links, and the files that its main was made from."""
    read = compiler.translate(main, f"{folder}/main.ii", "-DNPUBENCH_SEPARATE_MAIN") if main else []
    key = digest(compiler.command, version, os.uname().machine, [Path(path).read_bytes() for path in ours + read])
    in_checkout = paths.IS_CHECKOUT and paths.is_writable(paths.OPS)
    engine = os.path.join(paths.OPS if in_checkout else paths.cache("ops"), ".build", f"cpu-engine-{key}")
    os.makedirs(engine, exist_ok=True)

    def compile_part(part: str) -> None:
        included = [word for path in ours if path.startswith(f"{_HEADERS}/{part}/") for word in ("-include", path)]
        source = [f"{folder}/main.ii"] if part == "main" else [*_PREPROCESS[1:], *included, os.devnull]
        compiler.run(part, "-O2", "-c", *source, "-o", f"{engine}/{part}.o")

    with locks.held(f"{engine}/lock", compiler.watch, "another build"):
        if not os.path.exists(f"{engine}/done"):
            with ThreadPoolExecutor() as pool:
                list(pool.map(compile_part, ["engine", "checker", *(["main"] if main else [])]))
            if main:
                processes.run(["ar", "rcs", f"{engine}/main.a", f"{engine}/main.o"], _TIMEOUT_S, compiler.watch)
            Path(engine, "done").touch()
    return engine, read
