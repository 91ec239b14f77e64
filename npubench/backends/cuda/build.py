"""Builds .cu files. Stale built-in operators are compiled together, since each compiler run pays for the headers."""

import contextlib
import os
import re
from pathlib import Path
from typing import Iterable, List, Union

from npubench.backends import build_cache, shared_builds
from npubench.backends.build_cache import Built, CachedBuild, Compiled, linked_folders, read_depfile
from npubench.backends.cuda import nvcc_messages, nvcc_variables
from npubench.backends.cuda.cpu import build as cpu_build
from npubench.backends.cuda.cpu.toolkit import CpuCompiler
from npubench.backends.cuda.toolkit import Nvcc
from npubench.model.compile_options import CompileOptions
from npubench.model.errors import SideError
from npubench.system import paths, processes
from npubench.system.progress import Progress

# The names of a build's files. It has one of the first two.
PROGRAM, OWN_MAIN, CHECKER = "program", "program_with_own_main", "checker"
BUILD_TIMEOUT_S = 1800
_MAIN = os.path.join(paths.OPS, "cuda", "main.cu")
_MAIN_MARK = b"NPUBENCH_UNTIMED"  # only our main holds it, and the linker leaves that out where there is another
_MACRO = re.compile(rb"^(?:UNARY|BINARY|REDUCE_ROWS|REDUCE_COLUMNS)\(", re.M)
_NO_OPTIONS = CompileOptions()


def _is_built_in(source: str) -> bool:
    return os.path.dirname(source) == paths.OPS


def _can_share(source: str) -> bool:
    return shared_builds.is_plain_built_in(source) and bool(_MACRO.search(Path(source).read_bytes()))


def _joined_source(sources: List[str]) -> str:
    return "".join(f'#include "{os.path.basename(source)}"\n' for source in sources)


class Builder:
    def __init__(self, compiler: Union[Nvcc, CpuCompiler]) -> None:
        self._compiler = compiler
        self._store = build_cache.default_store()
        self.links = os.path.dirname(self._store)

    def cached(self, source: str, options: CompileOptions = _NO_OPTIONS) -> CachedBuild:
        recipe = (self._compiler, nvcc_variables.values(), options)
        return CachedBuild(self._store, source, recipe, (*options.includes, paths.OPS))

    def get(self, source: str, options: CompileOptions, others: Iterable[str], progress: Progress) -> Built:
        """If the source must be built, those of `others` that are stale and can come along do."""

        def compile_it(folder: str) -> Compiled:
            progress.enter("build", f"{os.path.basename(source)} with {self._compiler.version}")
            return self._compile(source, options, folder, progress)

        cached = self.cached(source, options)
        built = cached.current()
        if not built and options == _NO_OPTIONS and _can_share(source):
            shared_builds.build_stale(
                [self.cached(path) for path in {source, *others} if _can_share(path)],
                _joined_source,
                lambda unit, folder: self._compile(unit, _NO_OPTIONS, folder, progress),
                progress,
            )
        built = built or cached.get(compile_it, progress)
        if _is_built_in(source):
            self._link(source, built)
        return built

    def _compile(self, source: str, options: CompileOptions, folder: str, progress: Progress) -> Compiled:
        if isinstance(self._compiler, Nvcc):
            main = self.cached(_MAIN).get(
                lambda scratch: self._nvcc(_MAIN, _NO_OPTIONS, scratch, progress, "-lib"), progress
            )
            os.symlink(main.file(PROGRAM), f"{folder}/main.a")
            made = self._nvcc(source, options, folder, progress, "main.a")
            program, checker, read = made.files[PROGRAM], None, [*made.dependencies, *main.dependencies]
        else:
            cpu = cpu_build.build(self._compiler, source, options, folder, progress, _MAIN)
            program, checker, read = cpu.program, cpu.checker, list(cpu.dependencies)
        name = PROGRAM if _MAIN_MARK in Path(program).read_bytes() else OWN_MAIN
        return Compiled({name: program, **({CHECKER: checker} if checker else {})}, read)

    def _nvcc(self, source: str, options: CompileOptions, folder: str, progress: Progress, argument: str) -> Compiled:
        # nvcc hands paths to a shell, so it gets relative ones through links with plain names.
        if re.search(r"[^\w.+-]", os.path.basename(source)):
            raise SideError(f"nvcc cannot take the name of {source}: use only letters, digits and . + - _")
        Path(folder, "defines.h").write_text(options.defines_as_source, "utf-8")
        os.symlink(paths.OPS, f"{folder}/ops")
        os.symlink(os.path.dirname(source), f"{folder}/src")
        command = [*self._compiler.command, "-DNPUBENCH_SEPARATE_MAIN", "-include", "defines.h"]
        command += [f"-I{link}" for link in (*linked_folders(options.includes, folder), "ops")]
        command += ["-MD", "-MF", "made.d", f"src/{os.path.basename(source)}", argument, "-o", "made"]
        output = bytearray()
        listener = processes.copying(progress, output)
        outcome = processes.run(command, BUILD_TIMEOUT_S, listener, cwd=folder, env={**os.environ, "LC_ALL": "C"})
        printed = output.decode(errors="replace")
        if outcome.code != 0:
            reason = nvcc_messages.explain_failure(source, printed)
            raise SideError(reason or f"{source} does not compile: nvcc {outcome.ending} ({outcome.last_line})")
        for warning in nvcc_messages.warnings(source, printed):
            progress.enter("build", warning)
        read = [path for path in read_depfile(f"{folder}/made.d", folder) if path != f"{folder}/defines.h"]
        return Compiled({PROGRAM: f"{folder}/made"}, read)

    def _link(self, source: str, built: Built) -> None:
        """Points ops/<op>_cuda at the binary. The user's own folders are never written to."""
        link = os.path.join(self.links, f"{Path(source).stem}_cuda")
        target = os.path.relpath(built.file(PROGRAM if built.has(PROGRAM) else OWN_MAIN), self.links)
        if os.path.islink(link) and os.readlink(link) == target:
            return
        with contextlib.suppress(FileNotFoundError):
            os.remove(link)
        with contextlib.suppress(FileExistsError):  # another run has just made it
            os.symlink(target, link)
