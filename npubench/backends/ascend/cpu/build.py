"""Compiles Ascend C source for the CPU, against ops/cpu/ascend: one program, which also checks each load and store."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Iterable, List, Optional, Sequence

from npubench.backends import build_cache, shared_builds
from npubench.backends.ascend.cann import CHIPS
from npubench.backends.ascend.cpu import bare_templates, joined_source, missing, overloads, rewrite, simt
from npubench.backends.build_cache import Built, CachedBuild, Compiled
from npubench.backends.cpu import branches
from npubench.backends.cpu.build import CHECKED_COPIES, ENGINE_FLAGS, ENGINES, LINES, Rewrite, Steps, sources_in
from npubench.backends.cpu.compile_errors import Explain
from npubench.backends.cpu.compiler import Compiler
from npubench.model.compile_options import CompileOptions
from npubench.model.errors import SideError
from npubench.system import paths
from npubench.system.progress import Progress

PROGRAM = "program"  # the name of a build's file
HEADERS = os.path.join(ENGINES, "ascend", "include")
_CHIPS = ("dav_3510", "dav_2201")
_API = os.path.join(HEADERS, "ascend_c.h")
_ENGINE_FOLDERS = ("ascend/engine", "ascend/checker", "ascend/model", "ascend")
_MAIN_MARK = b"NPUBENCH_CARD"  # only our main holds it, and the linker leaves that out where there is another
# The engine does the arithmetic, so optimising a kernel would only slow its build. Kernels cast pointers to 32 bits.
_KERNEL_FLAGS = ("-O0", *LINES, "-fno-omit-frame-pointer", "-fpermissive", "-fsanitize=thread", *CHECKED_COPIES)


def _architecture_of(soc: str) -> str:
    """The value of __NPU_ARCH__."""
    if CHIPS.get(soc) not in _CHIPS:
        known = ", ".join(name for name, chip in CHIPS.items() if chip in _CHIPS)
        raise SideError(f"the CPU engine stands for {known}, not for {soc}: change --soc, or install CANN")
    return CHIPS[soc].partition("_")[2]


def has_own_main(built: Built) -> bool:
    return _MAIN_MARK not in Path(built.file(PROGRAM)).read_bytes()


class Builder:
    def __init__(
        self,
        compiler: Compiler,
        soc: str,
        explain: Explain = missing.explain,
        header: Optional[str] = None,
        probes: bool = True,
    ) -> None:
        """`header` is included after the API's, and ahead of each source. `probes` find the lines that never ran."""
        self._compiler, self._explain, self._probes = compiler, explain, probes
        self._after_the_api = (*branches.FLAGS, *(("-include", header) if header else ()))
        # A local variable that was never written must not happen to be zero.
        filled = ["-ftrivial-auto-var-init=pattern"] if compiler.major_version >= 12 else []
        self._flags = (*_KERNEL_FLAGS, *filled, f"-D__NPU_ARCH__={_architecture_of(soc)}")

    def steps(self, progress: Progress) -> Steps:
        return Steps(self._compiler, self._explain, progress)

    def cached(self, source: str, options: CompileOptions, more_recipe: object = None) -> CachedBuild:
        recipe = (self._compiler, self._flags, self._probes, options, more_recipe, sources_in("core", *_ENGINE_FOLDERS))
        return CachedBuild(build_cache.default_store(), source, recipe, (*options.includes, HEADERS, paths.OPS))

    def get(self, source: str, options: CompileOptions, progress: Progress) -> Built:
        """The program of a source with `launch`, or with a main of its own."""

        def compile_it(folder: str) -> Compiled:
            progress.enter("build", f"{os.path.basename(source)} with {self._compiler.version}")
            return self.compile_program([source], options, folder, progress)

        return self.cached(source, options).get(compile_it, progress)

    def build_ahead(self, sources: Iterable[str], progress: Progress) -> None:
        """Builds those that are built in and stale, in a few runs of the compiler."""
        options = CompileOptions()

        def compile_unit(unit: str, folder: str) -> Compiled:
            made = self.compile_program([unit], options, folder, progress)
            return Compiled(made.files, [*made.dependencies, joined_source.__file__])

        shared_builds.build_stale(
            [self.cached(source, options) for source in sources if shared_builds.is_plain_built_in(source)],
            joined_source.join,
            compile_unit,
            progress,
        )

    def compile_program(
        self,
        sources: Sequence[str],
        options: CompileOptions,
        folder: str,
        progress: Progress,
        more: Sequence[Built] = (),
        to_cxx: Rewrite = rewrite.to_cxx,
    ) -> Compiled:
        """`more` are libraries to link before the engine."""
        objects = [os.path.join(folder, f"unit{number}.o") for number in range(len(sources))]
        program, read = os.path.join(folder, PROGRAM), []
        with ThreadPoolExecutor(1) as pool:
            engine = pool.submit(self.engine, progress)
            for source, output in zip(sources, objects):
                read += self.compile_object(source, options, output, progress, to_cxx)
            read += self.steps(progress).link(sources[0], objects, [*more, *engine.result()], program)
        return Compiled({PROGRAM: program}, sorted(set(read)))

    def engine(self, progress: Progress) -> List[Built]:
        steps = self.steps(progress)
        return [steps.library(sources_in(*_ENGINE_FOLDERS), (*ENGINE_FLAGS, "-I", HEADERS)), *steps.core()]

    def compile_object(
        self, source: str, options: CompileOptions, output: str, progress: Progress, to_cxx: Rewrite = rewrite.to_cxx
    ) -> List[str]:
        """Returns the files that the object depends on."""
        steps, unit = self.steps(progress), f"{output}.ii"
        flags = [*self._flags, "-I", HEADERS, "-I", paths.OPS]
        api = steps.precompiled(_API, flags)
        prelude = replace(api, flags=(*api.flags, *self._after_the_api))
        unit_flags = list(self._flags)

        def rewritten(text: str) -> str:
            unit_flags.extend(simt.flags_for(text))
            return to_cxx(branches.with_probes(text, self._compiler) if self._probes else text)

        read = steps.translate(source, unit, [*options.flags, *flags], rewritten, prelude)
        bare_templates.compile_unit(steps, source, unit, *unit_flags, "-o", output)
        rewriters = (rewrite, overloads, simt, branches, bare_templates)
        return [*read, __file__, *(str(module.__file__) for module in rewriters)]
