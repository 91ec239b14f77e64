"""The CUDA side's lines of `doctor`."""

from typing import Callable, List

from npubench.backends.checkup import Checkup, Health
from npubench.backends.cpu.compiler import INSTALL_CXX, find_cxx, locate_cxx
from npubench.backends.cuda import toolkit
from npubench.model.errors import SideError
from npubench.model.settings import Settings


def checkups(settings: Settings) -> List[Checkup]:
    def examine(subject: str, present: object, fix: str, describe: Callable[[], str]) -> Checkup:
        if not present:
            return Checkup(subject, Health.MISSING, "not found", fix)
        try:
            return Checkup(subject, Health.OK, describe())
        except SideError as error:
            return Checkup(subject, Health.BROKEN, str(error))

    def describe_nvcc() -> str:
        nvcc = toolkit.find_nvcc(settings, None)
        return f"{nvcc.version} at {nvcc.command[0]}"

    def describe_gpu() -> str:
        gpu = toolkit.find_gpu()
        return f"{gpu.name} ({gpu.architecture}), driver for CUDA {gpu.driver_cuda}"

    install_driver = "sudo apt install nvidia-driver (Ubuntu: sudo ubuntu-drivers install), or use --cuda-via"
    return [
        examine("C++ compiler", locate_cxx(), INSTALL_CXX, lambda: find_cxx().version),
        examine("nvcc", toolkit.locate_nvccs(settings), toolkit.INSTALL_NVCC, describe_nvcc),
        examine("driver and GPU", toolkit.has_driver(), install_driver, describe_gpu),
    ]
