"""Builds the sources of a folder's op_host into a program, and runs that. Each source is compiled on its own."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Mapping, Sequence, Tuple

from npubench.backends import build_cache
from npubench.backends.ascend.cpu import running
from npubench.backends.ascend.cpu.build import HEADERS, PROGRAM
from npubench.backends.build_cache import Built, Compiled
from npubench.backends.cpu.build import LINES, Prelude, Steps, sources_in
from npubench.backends.cpu.compiler import Compiler
from npubench.backends.operator_folder import headers
from npubench.backends.operator_folder.definition import SOCS, Definition
from npubench.backends.operator_folder.layout import Folder
from npubench.model.compile_options import CompileOptions
from npubench.model.errors import SideError, SideTimeout
from npubench.model.json_codec import decode
from npubench.model.operator import plain_name
from npubench.system import scratch
from npubench.system.progress import Progress

_ALL_NAMES = os.path.join(headers.SOURCES, "host.h")
_DEFINITIONS = "definitions.json"
_TIMEOUT_S = 20
# A function that infers shapes uses calls that we only declare, and is never called.
_LINK_FLAGS = ("-Wl,--gc-sections",)


class Host:
    def __init__(self, folder: Folder, compiler: Compiler, progress: Progress) -> None:
        self._folder, self._progress = folder, progress
        self.notes: Tuple[str, ...] = ()  # of the last program that it asked
        self._steps = Steps(compiler, headers.explain, progress)
        # A local variable that was never written must not happen to be zero.
        filled = ["-ftrivial-auto-var-init=pattern"] if compiler.major_version >= 12 else []
        self._flags = ("-O0", *LINES, "-ffunction-sections", *filled, "-I", HEADERS)

    def definition(self) -> Definition:
        sources = self._folder.definition_sources()

        def compile_it(folder: str) -> Compiled:
            # The tiling function that an OpDef names may lie in another source.
            program = self._link(sources, folder, "-Wl,--unresolved-symbols=ignore-all")
            answer = self.ask(program.files[PROGRAM], "describe", SOCS[0], {})
            Path(folder, _DEFINITIONS).write_text(json.dumps(answer))
            return Compiled({_DEFINITIONS: os.path.join(folder, _DEFINITIONS)}, program.dependencies)

        built = self._cached(sources, _DEFINITIONS, compile_it)
        found = [decode(Definition, each) for each in json.loads(Path(built.file(_DEFINITIONS)).read_text())]
        if not found:
            raise SideError(f"{sources[0]} does not reach its OP_ADD: check the #if around it")
        return next((each for each in found if plain_name(each.type) == plain_name(self._folder.name)), found[0])

    def tiling_program(self, chip: str) -> str:
        sources = sorted({*self._folder.tiling_sources(chip), *self._folder.definition_sources()})
        return self._cached(sources, PROGRAM, lambda folder: self._link(sources, folder)).file(PROGRAM)

    def ask(self, program: str, command: str, soc: str, variables: Mapping[str, str]) -> Any:
        with scratch.scratch_folder() as folder:
            answer = Path(folder, "answer")
            run = running.run([program, command, str(answer)], soc, _TIMEOUT_S, self._progress, variables, cwd=folder)
            self.notes = run.notes
            if run.outcome.timed_out:
                raise SideTimeout(f"the code in op_host did not end within {_TIMEOUT_S} s: look for an endless loop")
            if run.outcome.code != 0 or not answer.exists():
                raise SideError(run.error or f"the code in op_host {run.outcome.ending}: {run.outcome.last_line}")
            return json.loads(answer.read_text(encoding="utf-8", errors="replace"))

    def _options(self) -> CompileOptions:
        return CompileOptions(self._folder.include_folders(), self._folder.options.defines)

    def _cached(self, sources: Sequence[str], product: str, compile_it: build_cache.Compile) -> Built:
        recipe = (product, tuple(sources), self._flags, self._options(), headers.OF_THE_HOST)
        return self._steps.cached(sources[0], recipe, compile_it)

    def _link(self, sources: Sequence[str], folder: str, *flags: str) -> Compiled:
        precompiled = self._steps.precompiled(_ALL_NAMES, self._flags)
        with ThreadPoolExecutor(2) as pool:
            libraries = pool.submit(self._libraries)
            objects = list(pool.map(lambda source: self._object(source, precompiled), sources))
        program, files = os.path.join(folder, PROGRAM), [each.file("unit.o") for each in objects]
        read = self._steps.link(sources[-1], files, libraries.result(), program, (*_LINK_FLAGS, *flags))
        return Compiled({PROGRAM: program}, sorted({*read, *(path for each in objects for path in each.dependencies)}))

    def _libraries(self) -> Sequence[Built]:
        own = sources_in("ascend/operator_folder/host")
        return [self._steps.library(own, self._flags), *self._steps.core()]

    def _object(self, source: str, precompiled: Prelude) -> Built:
        def compile_it(folder: str) -> Compiled:
            self._progress.enter(
                "build", f"{os.path.relpath(source, self._folder.path)} with {self._steps.compiler.version}"
            )
            empty_headers = headers.folder_of(headers.OF_THE_HOST)
            flags = (*self._flags, "-I", empty_headers, *self._options().flags, *precompiled.flags)
            read = self._steps.run_listing(source, f"{folder}/unit.o", *flags, "-c")
            own = (os.path.normpath(path) for path in read if os.path.dirname(path) != precompiled.folder)
            return Compiled({"unit.o": f"{folder}/unit.o"}, [*own, *precompiled.dependencies])

        return self._cached([source], "unit.o", compile_it)
