"""The CUDA side's lines of `doctor`."""

from typing import Callable, List

from npubench.backends.checkup import Checkup, Health
from npubench.backends.cpu.compiler import INSTALL_CXX, find_cxx, locate_cxx
from npubench.backends.cuda import toolkit
from npubench.model.errors import SideError
from npubench.model.settings import Settings

_NO_CXX = Checkup("C++ compiler", Health.MISSING, "not found, so no kernel can run on the CPU", INSTALL_CXX)
_NO_NVCC = Checkup("nvcc", Health.OPTIONAL, f"for a GPU: {toolkit.INSTALL_NVCC}")
_NO_GPU = Checkup("driver and GPU", Health.OPTIONAL, "for CUDA's times: install NVIDIA's driver, or use --cuda-via")


def checkups(settings: Settings) -> List[Checkup]:
    def examine(absent: Checkup, is_present: object, describe: Callable[[], str]) -> Checkup:
        if not is_present:
            return absent
        try:
            return Checkup(absent.subject, Health.OK, describe())
        except SideError as error:
            return Checkup(absent.subject, Health.BROKEN, str(error))

    def describe_nvcc() -> str:
        nvcc = toolkit.find_nvcc(settings, None)
        return f"{nvcc.version} at {nvcc.command[0]}"

    def describe_gpu() -> str:
        gpu = toolkit.find_gpu()
        return f"{gpu.name} ({gpu.architecture}), driver for CUDA {gpu.driver_cuda}"

    return [
        examine(_NO_CXX, locate_cxx(), lambda: find_cxx().version),
        examine(_NO_NVCC, toolkit.locate_nvccs(settings), describe_nvcc),
        examine(_NO_GPU, toolkit.has_driver(), describe_gpu),
    ]
