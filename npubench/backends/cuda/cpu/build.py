"""Compiles CUDA source for the CPU, against ops/cpu/: a program to run, and one that checks each load and store."""

import glob
import os
import re
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import List, Optional, Sequence, Tuple

from npubench.backends import build_cache
from npubench.backends.build_cache import Compiled
from npubench.backends.cpu import branches, rewriting
from npubench.backends.cpu.build import CHECKED_COPIES, ENGINES, LINES, Steps
from npubench.backends.cpu.compiler import Compiler
from npubench.backends.cuda import nvcc_variables
from npubench.backends.cuda.cpu import host_pass, missing, rewrite
from npubench.backends.cuda.cpu.preprocess import preprocess
from npubench.backends.cuda.cpu.toolkit import CpuCompiler
from npubench.model.compile_options import CompileOptions
from npubench.system.progress import Progress

_ENGINE = os.path.join(ENGINES, "cuda")
_CHECKED = ("-O1", *LINES, "-fsanitize=thread,alignment,object-size,shift-exponent", *CHECKED_COPIES)
# ops/cpu/cuda/engine/casts.cpp says how g++ comes to clamp a cast as a GPU does. That needs each conversion to be
# a scalar one and to stay behind its check, so the passes that move code are off.
_CAST_HANDLER = b"__ubsan_handle_float_cast_overflow"
_MOVING_PASSES = (
    "code-hoisting tree-pre tree-sink tree-loop-im tree-vectorize gcse move-loop-invariants cse-follow-jumps"
)
_CASTS_IN_PLACE = tuple(f"-fno-{name}" for name in _MOVING_PASSES.split())
_OWN_MODULES = glob.glob(os.path.join(glob.escape(os.path.dirname(__file__)), "*.py"))
_REWRITERS = (*_OWN_MODULES, rewriting.__file__, branches.__file__)


@dataclass(frozen=True)
class Built:
    program: str
    checker: Optional[str]
    dependencies: Tuple[str, ...]


def _filling_locals(compiler: Compiler) -> List[str]:
    """For the unset variables that the rewriter does not fill, such as the members of a class."""
    if compiler.major_version < 12:
        return []
    return ["-ftrivial-auto-var-init=pattern", *([] if compiler.is_clang else ["-fno-lifetime-dse"])]


def _telling_every_access(compiler: Compiler) -> List[str]:
    """The checker needs to know a volatile access, and a load that is followed by a store."""
    if compiler.major_version < 11:
        return []
    if compiler.is_clang:
        return ["-mllvm", "-tsan-distinguish-volatile", "-mllvm", "-tsan-instrument-read-before-write"]
    return ["--param=tsan-distinguish-volatile=1"]


def _compile(steps: Steps, source: str, text: str, output: str, flags: Sequence[str]) -> None:
    Path(f"{output}.ii").write_bytes(rewrite.to_cxx(text).encode("latin-1"))
    steps.run(source, *flags, "-c", f"{output}.ii", "-o", output)


def _compile_kernels(steps: Steps, source: str, text: str, output: str, flags: Sequence[str], in_place: bool) -> None:
    """Keeping casts in place slows a kernel. Without `in_place`, that is done only if there turn out to be any."""
    flags = [*flags, *_filling_locals(steps.compiler)]
    if steps.compiler.is_clang:
        _compile(steps, source, text, output, [*flags, "-fno-strict-float-cast-overflow"])
        return
    flags.append("-fsanitize=float-cast-overflow")
    if not in_place:
        _compile(steps, source, text, output, flags)
    if in_place or _CAST_HANDLER in Path(output).read_bytes():
        _compile(steps, source, text, output, [*flags, *_CASTS_IN_PLACE])


def _has_own_launch(text: str) -> bool:
    """The kernels of the short forms and of the built-in operators are ours, and need no checker."""
    return bool(re.search(r"\blaunch\b", host_pass.own_text(text)))


def _library(steps: Steps, source: str) -> build_cache.Built:
    """A part in CUDA that many programs link."""

    def compile_it(folder: str) -> Compiled:
        text, read = preprocess(steps, source, f"{folder}/unit.ii")
        _compile(steps, source, text, f"{folder}/unit.o", ["-O2"])
        return steps.archive(folder, ["unit.o"], [*read, *_REWRITERS])

    return steps.cached(source, "CUDA", compile_it)


def build(
    compiler: CpuCompiler, source: str, options: CompileOptions, folder: str, progress: Progress, main: str
) -> Built:
    """`main` is a source that is compiled once, and linked where `source` has no main of its own."""
    steps = Steps(Compiler(compiler.command, compiler.version), missing.explain, progress)
    unit, program, checker = (os.path.join(folder, name) for name in ("unit.ii", "program", "checker"))

    def make(binary: str, text: str, flags: Sequence[str], *own_parts: "Future[build_cache.Built]") -> List[str]:
        _compile_kernels(steps, source, text, f"{binary}.o", flags, in_place=binary == checker)
        if binary == checker:
            steps.hook_copies(f"{binary}.o")
        built = [*(part.result() for part in (*own_parts, *parts)), *core.result()]
        return steps.link(source, [f"{binary}.o"], built, binary)

    with ThreadPoolExecutor() as pool:
        parts = [pool.submit(_library, steps, main), pool.submit(steps.library, [f"{_ENGINE}/engine.cpp"], ["-O2"])]
        core = pool.submit(steps.core)
        flags = [*options.flags, *nvcc_variables.preprocessor_flags(), *compiler.toolkit_flags(folder)]
        (text, read), beside = preprocess(steps, source, unit, [*branches.FLAGS, *flags]), None
        if _has_own_launch(text):
            hooks = pool.submit(steps.library, [f"{_ENGINE}/checker.cpp"], ["-O2"])
            probed = branches.with_probes(text, compiler)
            beside = pool.submit(make, checker, probed, [*_CHECKED, *_telling_every_access(compiler)], hooks)
        read += make(program, text, ["-O2"]) + (beside.result() if beside else [])
    files = {os.path.realpath(path) if path.startswith(f"{folder}/toolkit/") else path for path in read}
    return Built(program, checker if beside else None, tuple(sorted({*files, *_REWRITERS})))
