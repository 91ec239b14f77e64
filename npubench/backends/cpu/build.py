"""The steps that build a kernel's source for the CPU: preprocess, rewrite, compile, and link with an engine."""

import codecs
import glob
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, List, Optional, Sequence, Tuple

from npubench.backends import build_cache
from npubench.backends.build_cache import Built, CachedBuild, Compiled, read_depfile
from npubench.backends.cpu import compile_errors, rewriting
from npubench.backends.cpu.compiler import Compiler
from npubench.model.errors import SideError
from npubench.system import paths, processes
from npubench.system.progress import Progress

ENGINES = os.path.join(paths.OPS, "cpu")
ARCHIVE = "unit.a"  # the name of a library's file
# With DWARF 5, addr2line gives a header's line under the source's name.
LINES = ("-gdwarf-4", "-g1")
# With -fsanitize=thread, the compiler calls the engine at each load and store. These make it see memcpy's too.
CHECKED_COPIES = tuple(f"-fno-builtin-mem{end}" for end in ("cpy", "move", "set"))
# The engines read the call stack from frame pointers.
ENGINE_FLAGS = ("-O2", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls")

_TIMEOUT_S = 1800
# Kernels cast pointers freely. Contraction would make the last bits depend on the processor.
_FLAGS = ["-std=gnu++17", "-w", "-pipe", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno", "-fno-pie"]
_FLAGS += ["-fno-threadsafe-statics", "-U_FORTIFY_SOURCE", "-fmax-errors=10"]
_PROCESSORS = len(os.sched_getaffinity(0))
_compiling_engine = threading.Semaphore(_PROCESSORS)


def sources_in(*folders: str) -> List[str]:
    """The .cpp files in these folders of ops/cpu."""
    patterns = (os.path.join(glob.escape(ENGINES), folder, "*.cpp") for folder in folders)
    return sorted(path for pattern in patterns for path in glob.glob(pattern))


@dataclass(frozen=True)
class Prelude:
    """A header that comes before a source's own text."""

    flags: Tuple[str, ...] = ()
    dependencies: Tuple[str, ...] = ()
    folder: Optional[str] = None  # in the cache


_NO_PRELUDE = Prelude()
Rewrite = Callable[[str], str]  # from preprocessed text to C++


@dataclass(frozen=True)
class Steps:
    compiler: Compiler
    explain: compile_errors.Explain
    progress: Progress

    def run(self, source: str, *arguments: str) -> None:
        """Runs the compiler. An error is said to be `source`'s."""
        command = [*self.compiler.command, *_FLAGS, *arguments]
        printed = bytearray()
        outcome = processes.run(
            command, _TIMEOUT_S, processes.copying(self.progress, printed), env={**os.environ, "LC_ALL": "C"}
        )
        if outcome.code != 0:
            raise SideError(compile_errors.describe(source, printed.decode(errors="replace"), outcome, self.explain))

    def run_listing(self, source: str, output: str, *arguments: str) -> List[str]:
        """Runs the compiler on the source, and returns the files that it read."""
        if os.path.isfile(source) and Path(source).read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise SideError(f"{source} is saved as UTF-16, which the compiler cannot read: save it as UTF-8")
        self.run(source, *arguments, "-MD", "-MF", f"{output}.d", source, "-o", output)
        return read_depfile(f"{output}.d", os.getcwd())

    def precompiled(self, header: str, flags: Sequence[str]) -> Prelude:
        """Only g++ can use a precompiled header in text that was preprocessed before.

        Where a user's macro changes the header, g++ reads its text by itself.
        """

        def compile_it(folder: str) -> Compiled:
            self.progress.enter("build", f"the CPU engine, once: {os.path.basename(header)}")
            stub = os.path.join(folder, "prelude.h")
            Path(stub).write_text(f"#include <{os.path.basename(header)}>\n")
            read = self.run_listing(stub, f"{stub}.gch", *flags, "-I", os.path.dirname(header), "-x", "c++-header")
            return Compiled({"prelude.h": stub, "prelude.h.gch": f"{stub}.gch"}, list(set(read) - {stub}))

        if self.compiler.is_clang:
            return Prelude(("-include", header))
        built = self.cached(header, tuple(flags), compile_it)
        including = ("-fpch-preprocess", "-include", built.file("prelude.h"), "-I", os.path.dirname(header))
        return Prelude(including, built.dependencies, built.folder)

    def translate(
        self, source: str, unit: str, flags: Sequence[str], to_cxx: Rewrite, prelude: Prelude = _NO_PRELUDE
    ) -> List[str]:
        """Writes the source as preprocessed C++ to `unit`, and returns the files that this depends on."""
        read = self.run_listing(source, unit, "-E", "-x", "c++", *flags, *prelude.flags)
        read = [*(path for path in read if os.path.dirname(path) != prelude.folder), *prelude.dependencies]
        Path(unit).write_bytes(to_cxx(Path(unit).read_bytes().decode("latin-1")).encode("latin-1"))
        return [*read, __file__, rewriting.__file__]

    def cached(self, source: str, recipe: object, compile_it: build_cache.Compile) -> Built:
        recipe = (self.compiler, _FLAGS, recipe)
        return CachedBuild(build_cache.default_store(), source, recipe).get(compile_it, self.progress)

    def _run_tool(self, *command: str, folder: str) -> None:
        outcome = processes.run(list(command), _TIMEOUT_S, self.progress, cwd=folder)
        if outcome.code != 0:
            raise SideError(f"{command[0]} {outcome.ending} ({outcome.last_line}): check the free space and binutils")

    def hook_copies(self, object_file: str) -> None:
        """Does what core/hooked_copies.h does, for a unit that was not preprocessed for the checker alone."""
        names = (f"--redefine-sym=mem{end}=__tsan_mem{end}" for end in ("cpy", "move", "set"))
        self._run_tool("objcopy", *names, object_file, folder=os.path.dirname(object_file))

    def archive(self, folder: str, objects: Sequence[str], read: Sequence[str]) -> Compiled:
        """From an archive the linker takes only what a program lacks, such as a main."""
        self._run_tool("ar", "qcs", ARCHIVE, *objects, folder=folder)
        return Compiled({ARCHIVE: os.path.join(folder, ARCHIVE)}, read)

    def library(self, sources: Sequence[str], flags: Sequence[str] = ENGINE_FLAGS) -> Built:
        """An archive of plain C++ files. Each is compiled once, and again only when something that it reads changes."""

        def compile_one(source: str) -> Built:
            def compile_it(folder: str) -> Compiled:
                with _compiling_engine:
                    self.progress.enter(
                        "build", f"the CPU engine, once: part {sources.index(source) + 1} of {len(sources)}"
                    )
                    read = self.run_listing(source, f"{folder}/unit.o", *flags, "-c")
                return Compiled({"unit.o": f"{folder}/unit.o"}, read)

            return self.cached(source, tuple(flags), compile_it)

        def compile_all(folder: str) -> Compiled:
            with ThreadPoolExecutor(_PROCESSORS) as pool:
                units = list(pool.map(compile_one, sources))
            read = [path for unit in units for path in unit.dependencies]
            return self.archive(folder, [unit.file("unit.o") for unit in units], read)

        return self.cached(sources[0], (ARCHIVE, tuple(sources), tuple(flags)), compile_all)

    def core(self) -> List[Built]:
        """The library that both engines are built on."""
        sources = sources_in("core")
        return [self.library(sources)] if sources else []

    def link(
        self, source: str, objects: Sequence[str], libraries: Sequence[Built], program: str, flags: Sequence[str] = ()
    ) -> List[str]:
        """Returns the files that the libraries depend on."""
        linker = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []  # it takes a third of the time
        archives = ["-Wl,--start-group", *(library.file(ARCHIVE) for library in libraries), "-Wl,--end-group"]
        self.run(source, "-no-pie", *linker, *flags, *objects, *archives, "-o", program)
        return [path for library in libraries for path in library.dependencies]
