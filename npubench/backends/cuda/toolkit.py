"""Finds the GPU and nvcc."""

import glob
import json
import os
import re
import shutil
import sys
from dataclasses import dataclass
from typing import List, Optional

from npubench.backends.cpu.compiler import Compiler, version_text
from npubench.backends.cuda import driver
from npubench.model.errors import SideError
from npubench.model.settings import Settings
from npubench.system import processes

INSTALL_NVCC = 'pip install ".[cuda]" in the checkout, or install the CUDA toolkit and pass --nvcc FILE'
# Kernels from PyTorch extensions call std::max and take __device__ lambdas, which need the last two.
_NVCC_FLAGS = ("-O2", "-std=c++17", "--expt-relaxed-constexpr", "--expt-extended-lambda")
_CAPABILITY_WITHOUT_A_GPU = 90  # as the CPU engine claims
_NO_DEVICE = (100, 101)  # CUDA_ERROR_NO_DEVICE, CUDA_ERROR_INVALID_DEVICE
_STUB_LIBRARY = 34


@dataclass(frozen=True)
class Gpu:
    name: str
    uuid: str
    architecture: str
    driver_cuda: str  # the newest CUDA that the driver supports


class Nvcc(Compiler):
    """Its command holds its flags."""


def has_driver() -> bool:
    """Any part of one counts: half a driver is an error to report, not a reason to use the CPU."""
    return driver.can_load() or os.path.exists("/dev/nvidiactl") or bool(shutil.which("nvidia-smi"))


def find_gpu() -> Gpu:
    if not has_driver():
        raise SideError("no NVIDIA driver is installed, so there is no GPU: install one, or pass --cuda cpu")
    if not driver.can_load():
        raise SideError(
            "the NVIDIA driver has no libcuda.so.1: reinstall it, give the container --gpus all, or pass --cuda cpu"
        )
    outcome = processes.run([sys.executable, "-I", "-S", driver.__file__], timeout_s=60)
    line = re.search(f"^{driver.ANSWER}(.*)", outcome.text, re.M)
    answer = json.loads(line[1]) if line else {"error": f"its query {outcome.ending}"}
    if answer.get("error") in _NO_DEVICE:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        cause = "the driver sees no GPU" if visible is None else f"CUDA_VISIBLE_DEVICES={visible!r} leaves no GPU"
        raise SideError(f"{cause}: see nvidia-smi -L, or pass --cuda cpu")
    if answer.get("error") == _STUB_LIBRARY:
        raise SideError(
            "libcuda.so.1 is the toolkit's stub, not a driver: take the stubs folder off LD_LIBRARY_PATH, "
            "or pass --cuda cpu"
        )
    if "error" in answer:
        raise SideError(
            f"the NVIDIA driver does not start (error: {answer['error']}): see nvidia-smi, "
            "reboot if it was just updated, or pass --cuda cpu"
        )
    return Gpu(**answer)


def locate_nvccs(settings: Settings) -> List[str]:
    if settings.nvcc:
        return [os.path.abspath(shutil.which(settings.nvcc) or os.path.expanduser(settings.nvcc))]
    homes = [os.environ[name] for name in ("CUDA_HOME", "CUDA_PATH") if os.environ.get(name)]
    # The pip extra comes first: whoever installed it into this environment means to use it.
    wheels = [path for folder in sys.path for path in glob.glob(f"{glob.escape(folder or '.')}/nvidia/cu*/bin/nvcc")]
    candidates = [*wheels, *(f"{home}/bin/nvcc" for home in homes), "nvcc", "/usr/local/cuda/bin/nvcc"]
    return [os.path.abspath(path) for path in map(shutil.which, candidates) if path]


def find_nvcc(settings: Settings, gpu: Optional[Gpu]) -> Nvcc:
    """The first one that knows the GPU, and whose code the driver can run."""
    errors = []
    for path in locate_nvccs(settings):
        try:
            return _nvcc_at(path, gpu)
        except SideError as error:
            errors.append(error)
    raise errors[0] if errors else SideError(f"nvcc is not installed: {INSTALL_NVCC}")


def _nvcc_at(path: str, gpu: Optional[Gpu]) -> Nvcc:
    release = re.search(r"V(\d+)\.[\d.]+", version_text((path,)))
    if not release:
        raise SideError(f"{path} does not say its version, so it is no nvcc: {INSTALL_NVCC}")
    # Within one major version, an older driver still runs the machine code that -arch asks for.
    if gpu and int(release[1]) > int(gpu.driver_cuda.split(".")[0]):
        raise SideError(
            f"the NVIDIA driver (CUDA {gpu.driver_cuda}) is older than the toolkit (nvcc "
            f"{release[0][1:]}): update the driver, or pass an older --nvcc"
        )
    known = re.findall(r"compute_(\d+)", processes.run([path, "--list-gpu-arch"], 60).text) if gpu else []
    if gpu and known and gpu.architecture[3:] not in known:  # before 11.1, nvcc gives no list
        age = "an older" if int(gpu.architecture[3:]) < min(map(int, known)) else "a newer"
        raise SideError(
            f"nvcc {release[0][1:]} does not know this GPU's architecture, {gpu.architecture}: pass {age} --nvcc"
        )
    flags = [*_NVCC_FLAGS, *_architecture_flags(gpu, int(release[1]))]
    homes = tuple(os.path.dirname(os.path.dirname(file)) for file in (path, os.path.realpath(path)))
    libraries = os.path.join(homes[0], "lib")
    if os.path.exists(os.path.join(libraries, "libcudart_static.a")):  # the pip layout, which has no lib64
        flags.append(f"-L{libraries}")
    return Nvcc((path, *flags), f"nvcc {release[0][1:]}", homes)


def _architecture_flags(gpu: Optional[Gpu], nvcc_major: int) -> List[str]:
    """From 9.0, instructions such as wgmma need the target with an `a`, which came with CUDA 12."""
    capability = int(gpu.architecture[3:]) if gpu else _CAPABILITY_WITHOUT_A_GPU
    if capability >= 90 and nvcc_major >= 12:
        # -arch=sm_90a would also make PTX for plain compute_90, which has no such instructions.
        return [f"-gencode=arch=compute_{capability}a,code=sm_{capability}a"]
    return [f"-arch={gpu.architecture}"] if gpu else []
