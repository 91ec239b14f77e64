"""Builds a .asc into a program, through CANN's own CMake package."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import List, Tuple

from npubench.backends.ascend.cann import Cann
from npubench.backends.build_cache import Built, CachedBuild, Compiled, linked_folders, read_depfile
from npubench.model.compile_options import CompileOptions
from npubench.model.errors import SideError, SideTimeout
from npubench.system import paths, processes
from npubench.system.progress import Progress

PROGRAM = "program"
_PROJECT = os.path.join(paths.OPS, "ascend", "asc")
_TIMEOUT_S = 1800
_VARIABLES = ("ASCFLAGS", "CXX", "CXXFLAGS", "LDFLAGS", "CPATH", "CPLUS_INCLUDE_PATH")
# The user's file is included, so that its path never passes through CMake or make, and the twin needs no edit of it.
_UNIT = """{defines}#ifdef ASCENDC_CPU_DEBUG
#include "kernel_operator.h"
#include "cpu_debug_launch.h"
#endif
#include "{source}"
"""
_ERROR = re.compile(r"^(.*?\b(?:error: |undefined (?:reference|symbol)|multiple definition|cannot find -l).*)", re.M)
_CMAKE_ERROR = re.compile(r"^CMake Error.*(?:\n  .*)*", re.M)
_USE = re.compile(r"^(/.*?:\d+):\d+: +(?:required from|note: in instantiation|note: in expansion)", re.M)
_ADVICE = {
    r"undefined.*[ `']launch\(": "define `void launch(const npubench::Call& call, npubench::Stream stream)`",
    r"(?:multiple definition of|duplicate symbol:) .?main\b": "remove your `main`: the program has its own",
    r"undefined (?:reference|symbol)": "if it is in a library of CANN, name that in the entry's `libraries`. "
    "Tiling code needs tiling_api, register and platform",
    r"cannot find -l|unable to find library": "check the entry's `libraries`",
    r"(?:unsupported|unknown) \w+:? .?--enable-simt": "pure SIMT needs CANN 9.0.1 or newer",
    r"--enable-simt": "remove `simt = True` from the entry: it is for pure SIMT only",
    r'provided by "ASC"|FindASC': "this CANN has no CMake package for Ascend C: install CANN 9.0 or newer",
}


@dataclass(frozen=True)
class Options:
    mode: str  # CMAKE_ASC_RUN_MODE: npu, sim or cpu
    architecture: str  # such as dav-3510
    simt: bool
    libraries: Tuple[str, ...]
    own: CompileOptions  # the entry's


def find_compiler(cann: Cann) -> str:
    """Looks where CANN's CMake package does."""
    path = cann.environment.get("PATH", os.defpath)
    if missing := " ".join(tool for tool in ("cmake", "make") if not shutil.which(tool, path=path)):
        raise SideError(f"a .asc is built with cmake and make: sudo apt install {missing}")
    folder = cann.home / f"{os.uname().machine}-linux" / "ccec_compiler" / "bin"
    compiler = shutil.which("bisheng", path=f"{path}:{folder}")
    if not compiler:
        raise SideError(f"this CANN has no Ascend C compiler ({folder}/bisheng is missing): install its toolkit")
    return compiler


def toolkit_folders(cann: Cann) -> Tuple[str, ...]:
    """Where the files of a build lie that are not the user's."""
    return str(cann.home), os.path.realpath(cann.home), os.path.dirname(_PROJECT)


class AscBuild:
    def __init__(self, cann: Cann, compiler: str, source: str, options: Options) -> None:
        if re.search(r'["\n\r]', source):
            raise SideError(f"C++ cannot include {source!r}: remove the quote or line break from its path")
        self._cann, self._source, self._options = cann, source, options
        status = os.stat(compiler)
        toolkit = (cann.title, str(cann.home), compiler, status.st_size, status.st_mtime_ns)
        variables = [cann.environment.get(name) for name in _VARIABLES]
        recipe = (toolkit, variables, repr(options), _UNIT, _PROJECT)
        self._cached = CachedBuild(paths.cache("asc"), source, recipe, (*options.own.includes, paths.OPS))

    def fingerprint(self) -> str:
        return self._cached.fingerprint()

    def get(self, progress: Progress) -> Built:
        return self._cached.get(lambda folder: self._compile(folder, progress), progress)

    def _compile(self, folder: str, progress: Progress) -> Compiled:
        progress.enter("build", os.path.basename(self._source))
        unit, options = Path(folder, "kernel.asc"), self._options
        unit.write_bytes(os.fsencode(_UNIT.format(source=self._source, defines=options.own.defines_as_source)))
        definitions = {
            "CMAKE_ASC_ARCHITECTURES": options.architecture,
            "CMAKE_ASC_RUN_MODE": options.mode,
            "KERNEL": unit,
            "SIMT": "ON" if options.simt else "OFF",
            "LIBRARIES": ";".join(options.libraries),
            "INCLUDES": ";".join(f"{folder}/{link}" for link in linked_folders(options.own.includes, folder)),
        }
        defined = [f"-D{name}={value}" for name, value in definitions.items()]
        self._cmake(["-G", "Unix Makefiles", "-S", _PROJECT, "-B", folder, *defined], folder, progress)
        self._cmake(["--build", folder, "--parallel", "2"], folder, progress)

        depfiles = Path(folder, "CMakeFiles", f"{PROGRAM}.dir").rglob("*.d")
        read = {path for depfile in depfiles for path in read_depfile(str(depfile), folder)} - {str(unit)}
        if os.path.realpath(self._source) not in map(os.path.realpath, read):
            raise SideError("bisheng did not list the kernel's headers, so an edit could be missed: see the log")
        return Compiled({PROGRAM: os.path.join(folder, PROGRAM)}, [*read, os.path.join(_PROJECT, "CMakeLists.txt")])

    def _cmake(self, arguments: List[str], folder: str, progress: Progress) -> None:
        printed = bytearray()
        environment = {**self._cann.environment, "LC_ALL": "C"}
        outcome = processes.run(
            ["cmake", *arguments], _TIMEOUT_S, processes.copying(progress, printed), folder, environment
        )
        if outcome.timed_out:
            raise SideTimeout(f"{self._source} was not built within {_TIMEOUT_S} s: see the log")
        if outcome.code != 0:
            cause = self._first_error(printed.decode(errors="replace")) or f"cmake {outcome.ending}; see the log"
            advice = next((f"; {fix}" for sign, fix in _ADVICE.items() if re.search(sign, cause)), "")
            raise SideError(f"{os.path.basename(self._source)} does not build: {cause[:400]}{advice}")

    def _first_error(self, text: str) -> str:
        error = _CMAKE_ERROR.search(text) or _ERROR.search(text)
        if not error:
            return ""
        cause = " ".join(error[0].split())
        # For an error in a header, the compiler also names the user's line that led there.
        foreign = toolkit_folders(self._cann)
        own = [place for place in _USE.findall(text) if not place.startswith((*foreign, "/usr/"))]
        return f"{own[0]}: {cause}" if own and cause.startswith(foreign) else cause
