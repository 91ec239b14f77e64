"""Preprocesses a CUDA source against the CPU engine's headers."""

import os
import re
from pathlib import Path
from typing import List, Sequence, Tuple

from npubench.backends.cpu.build import ENGINES, Steps
from npubench.backends.cuda.cpu import host_pass, rewrite
from npubench.system import paths

_HEADERS = os.path.join(ENGINES, "cuda", "include")
_FLAGS = ("-E", "-x", "c++", "-DNPUBENCH_SEPARATE_MAIN", "-I", _HEADERS, "-I", paths.OPS)
_PRELUDE = ("-include", f"{_HEADERS}/device/casts.h", "-include", f"{_HEADERS}/cuda_runtime.h")
# <math.h> brings in much of std::, which takes as long as all the rest.
_WITHOUT_STD = "-D_GLIBCXX_BITS_SPECFUN_H"


def preprocess(steps: Steps, source: str, unit: str, own_flags: Sequence[str] = ()) -> Tuple[str, List[str]]:
    """The text, and the files that were read. `unit` is a file to use for it."""

    def read_with(*flags: str) -> Tuple[str, List[str]]:
        read = steps.run_listing(source, unit, *own_flags, *_FLAGS, *_PRELUDE, *flags)
        return Path(unit).read_bytes().decode("latin-1"), read

    # The first reading shows which of the slow headers the source needs.
    flags = [_WITHOUT_STD]
    text, read = read_with(*flags)
    cuda = rewrite.after_prelude(text)
    uses_libcudacxx = "-DNPUBENCH_HAS_LIBCUDACXX" in own_flags and re.search(r"(?<![\w:])(?:::)?cuda::", cuda)
    if uses_libcudacxx or re.search(r"\bstd\b", cuda):
        flags = ["-include", f"{_HEADERS}/libcudacxx.h"] if uses_libcudacxx else []
        text, read = read_with(*flags)
    own_files = (path for path in read if not path.startswith((os.path.join(paths.OPS, ""), "/usr/include/")))
    if any(b"__CUDA_ARCH__" in Path(path).read_bytes() for path in own_files):
        for_host, read_for_host = read_with(*flags, "-DNPUBENCH_HOST_PASS")
        text, read = host_pass.with_host_bodies(text, for_host), read + read_for_host
    return text, read
