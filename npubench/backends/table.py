"""The back ends, and what each can do. Other code asks this table, and never compares names."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, List, Optional

from npubench.model.status import Flag

if TYPE_CHECKING:  # it would slow --help
    from npubench.model.records import SideResult

_ACLNN, _ASC = "backends.ascend.simulator", "backends.ascend.asc_backend"
_CUDA, _PYTORCH = "backends.cuda.backends", "backends.pytorch.backend"


@dataclass(frozen=True)
class BackendKind:
    name: str  # the value of --npu or --cuda, and of a result's `backend`
    side: str  # empty if both have it
    label: str  # in tables
    module: Optional[str] = None  # has `open_backend`
    kernel_ending: Optional[str] = None  # an operator's file with this ending goes to `kernel_module` instead
    kernel_module: Optional[str] = None
    place: Optional[str] = None  # where it checks our tensors, as in "3 on a GPU"; None if it takes none
    is_simulated: bool = False  # it takes minutes, and gives ticks
    has_package: bool = False  # its aclnn kernels come from a package that can be rebuilt
    is_card: bool = False  # it measures on a real Ascend card
    is_gpu: bool = False  # nvcc builds for it
    is_cpu: bool = False  # it runs on the host, so its time says nothing about a device

    @property
    def takes_tensors(self) -> bool:
        return self.place is not None


SIMULATOR = BackendKind(
    "simulator", "npu", "simulator", _ACLNN, ".asc", _ASC, "on the simulator", is_simulated=True, has_package=True
)
STOCK = BackendKind("stock", "npu", "stock examples", _ACLNN, is_simulated=True, has_package=True)
TWIN = BackendKind("twin", "npu", "CPU twin", None, ".asc", _ASC, "on the CPU twin", is_cpu=True)
CARD = BackendKind("card", "npu", "card", _ACLNN, ".asc", _ASC, "on a card", has_package=True, is_card=True)
ESTIMATE = BackendKind("estimate", "npu", "estimate", "backends.estimate")
GPU = BackendKind("gpu", "cuda", "GPU", _CUDA, place="on a GPU", is_gpu=True)
CPU = BackendKind("cpu", "cuda", "CPU", _CUDA, place="on the CPU back end", is_cpu=True)
TORCH = BackendKind("torch", "cuda", "PyTorch", _PYTORCH, place="with PyTorch")
OFF = BackendKind("off", "", "off")
KINDS = {kind.name: kind for kind in (SIMULATOR, STOCK, TWIN, CARD, ESTIMATE, GPU, CPU, TORCH, OFF)}


def kind_of(name: str) -> BackendKind:
    """A results file may also name `auto`, or a back end of a later version."""
    return KINDS.get(name) or BackendKind(name, "", name)


def choices(side: str) -> List[str]:
    return ["auto", *(kind.name for kind in KINDS.values() if kind.side in (side, ""))]


def is_off(result: "SideResult") -> bool:
    return kind_of(result.backend) is OFF


def ran_on_cpu(result: "SideResult") -> bool:
    return kind_of(result.backend).is_cpu or Flag.ON_CPU in result.flags
