"""The settings that say where and how the sides run. Each is a flag with an NPUBENCH_* variable."""

import os
from dataclasses import dataclass, replace
from typing import Optional

# Left unset, these come from the variables of the machine that runs the side.
_OF_THE_MACHINE = ("ops_math", "ops_nn", "cann_env", "vendor", "nvcc", "ops_dir")


def variable_of(name: str) -> str:
    return "NPUBENCH_" + name.upper()


@dataclass(frozen=True)
class Settings:
    npu: str = "auto"
    cuda: str = "auto"
    ops_math: Optional[str] = None
    ops_nn: Optional[str] = None
    cann_env: Optional[str] = None
    vendor: Optional[str] = None
    soc: str = "ascend950"
    npu_clock_ghz: Optional[float] = None
    installed: bool = False  # accept the installed package, also where the sources differ from it
    device: int = 0  # the Ascend card
    trace: bool = False  # run .asc kernels under npusim
    nvcc: Optional[str] = None
    ops_dir: Optional[str] = None
    timeout: Optional[float] = None
    jobs: int = 1
    npu_via: Optional[str] = None
    cuda_via: Optional[str] = None
    worker_command: str = "npu-cuda-bench"

    @property
    def clock_ghz(self) -> float:
        return self.npu_clock_ghz or 1.65  # that of most 950 parts

    def choice(self, side: str) -> str:
        return self.npu if side == "npu" else self.cuda

    def is_off(self, side: str) -> bool:
        return self.choice(side) == "off"

    def is_auto(self, side: str) -> bool:
        return self.choice(side) == "auto"

    def via(self, side: str) -> Optional[str]:
        return None if self.is_off(side) else self.npu_via if side == "npu" else self.cuda_via

    def on_this_machine(self) -> "Settings":
        settings = self
        for name in _OF_THE_MACHINE:
            value = getattr(self, name) or os.environ.get(variable_of(name)) or None
            settings = replace(settings, **{name: value})  # type: ignore[arg-type]
        return settings
