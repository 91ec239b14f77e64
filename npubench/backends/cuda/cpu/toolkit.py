"""What the CPU engine takes from an installed CUDA toolkit: its version, and its libcu++."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import List, Optional

from npubench.backends.cpu.compiler import Compiler, find_cxx
from npubench.backends.cuda.toolkit import locate_nvccs
from npubench.model.settings import Settings


@dataclass(frozen=True)
class CpuCompiler(Compiler):
    cuda_version: Optional[int] = None  # as in CUDART_VERSION
    libcudacxx: Optional[str] = None  # the folder that holds cuda/ and nv/

    def toolkit_flags(self, folder: str) -> List[str]:
        """Through links in `folder`, since the toolkit's other headers lie beside libcu++ and must not be found."""
        flags = []
        if self.cuda_version:
            major, minor = divmod(self.cuda_version // 10, 100)
            flags += [f"-DNPUBENCH_CUDA_MAJOR={major}", f"-DNPUBENCH_CUDA_MINOR={minor}"]
        if self.libcudacxx:
            os.mkdir(f"{folder}/toolkit")
            for name in ("cuda", "nv"):
                os.symlink(f"{self.libcudacxx}/{name}", f"{folder}/toolkit/{name}")
            flags += ["-DNPUBENCH_HAS_LIBCUDACXX", "-isystem", f"{folder}/toolkit"]
        return flags


def find_cpu_compiler(settings: Settings) -> CpuCompiler:
    cxx = find_cxx()
    for nvcc in locate_nvccs(settings):
        headers = Path(nvcc).resolve().parent.parent.joinpath("include").resolve()
        if not (headers / "cuda_runtime_api.h").is_file():
            continue
        version = re.search(rb"#define CUDART_VERSION +(\d+)", (headers / "cuda_runtime_api.h").read_bytes())
        library = next((str(each) for each in (headers / "cccl", headers) if (each / "cuda/std").is_dir()), None)
        return CpuCompiler(cxx.command, cxx.version, (str(headers),), int(version[1]) if version else None, library)
    return CpuCompiler(cxx.command, cxx.version)
