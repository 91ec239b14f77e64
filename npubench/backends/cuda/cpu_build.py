"""Compiles CUDA source for the CPU, against ops/cpu/: a program to run, and one that checks each load and store."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import List, Optional, Sequence, Tuple

from npubench.backends import build_cache
from npubench.backends.build_cache import Compiled
from npubench.backends.cpu.build import CHECKED_COPIES, ENGINES, LINES, Steps
from npubench.backends.cpu.compiler import Compiler
from npubench.backends.cuda import cpu_missing, cpu_rewrite, nvcc_variables
from npubench.model.compile_options import CompileOptions
from npubench.system import paths
from npubench.system.watch import Watch

_ENGINE = os.path.join(ENGINES, "cuda")
_HEADERS = os.path.join(_ENGINE, "include")
_PREPROCESS = ("-DNPUBENCH_SEPARATE_MAIN", "-I", _HEADERS, "-I", paths.OPS, "-include", f"{_HEADERS}/cuda_runtime.h")
_CHECKED = ("-O1", *LINES, "-fsanitize=thread,alignment,float-cast-overflow", *CHECKED_COPIES)


@dataclass(frozen=True)
class Built:
    program: str
    checker: Optional[str]
    dependencies: Tuple[str, ...]


def _translate(steps: Steps, source: str, unit: str, own_flags: Sequence[str] = ()) -> List[str]:
    # <math.h> brings in much of std::, which takes as long as all the rest. Only a source that uses std:: gets it.
    for lighter in (["-D_GLIBCXX_BITS_SPECFUN_H"], []):
        read = steps.translate(source, unit, [*own_flags, *_PREPROCESS, *lighter], cpu_rewrite.to_cxx)
        if not re.search(r"\bstd\b", Path(unit).read_text("latin-1").rpartition('/cuda_runtime.h" 2')[2]):
            break
    return [*read, __file__, cpu_rewrite.__file__]


def _library(steps: Steps, source: str) -> build_cache.Built:
    """A part in CUDA that many programs link."""

    def compile_it(folder: str) -> Compiled:
        read = _translate(steps, source, f"{folder}/unit.ii")
        steps.run(source, "-O2", "-c", f"{folder}/unit.ii", "-o", f"{folder}/unit.o")
        return steps.archive(folder, ["unit.o"], read)

    return steps.cached(source, "CUDA", compile_it)


def build(
    compiler: Compiler, source: str, options: CompileOptions, folder: str, checked: bool, watch: Watch, main: str
) -> Built:
    """`main` is a source that is compiled once, and linked where `source` has no main of its own."""
    steps, shared = Steps(compiler, cpu_missing.explain, watch), [main, f"{_ENGINE}/engine.cpp"]
    unit, program, checker = (os.path.join(folder, name) for name in ("unit.ii", "program", "checker"))

    def make(binary: str, flags: Sequence[str], parts: List[str]) -> List[str]:
        steps.run(source, *flags, "-c", unit, "-o", f"{binary}.o")
        if binary == checker:
            steps.hook_copies(f"{binary}.o")
        built = [*(libraries[part].result() for part in parts), *core.result()]
        return steps.link(source, [f"{binary}.o"], built, binary)

    with ThreadPoolExecutor() as pool:
        parts = [f"{_ENGINE}/checker.cpp", *shared] if checked else shared
        libraries = {part: pool.submit(_library, steps, part) for part in parts}
        core = pool.submit(steps.core)
        read = _translate(steps, source, unit, [*options.flags, *nvcc_variables.preprocessor_flags()])
        beside = pool.submit(make, checker, _CHECKED, parts) if checked else None
        read += make(program, ["-O2"], shared) + (beside.result() if beside else [])
    return Built(program, checker if checked else None, tuple(sorted(set(read))))
