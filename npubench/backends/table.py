"""The back ends. A row holds all that other code needs to know about one, so adding one touches nothing else."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Callable, List, Optional, Tuple

from npubench.backends.ascend import simulator_time
from npubench.model.settings import Settings
from npubench.model.status import Measure
from npubench.system.late import late

if TYPE_CHECKING:  # they would slow --help
    from npubench.backends.job import Kernel
    from npubench.model.records import SideResult


@dataclass(frozen=True)
class Route:
    """Where some of a back end's kernels go: to a module of its own, or to another back end."""

    takes: Callable[["Kernel", Settings], bool]
    module: Optional[str] = None  # has `open_backend`
    other: Optional["BackendKind"] = None


@dataclass(frozen=True)
class SizeLimit:
    """Under `auto`, a case with more elements goes to the other back end."""

    elements: int
    other: "BackendKind"


@dataclass(frozen=True)
class BackendKind:
    side: str
    name: str  # the value of --npu or --cuda, and of a result's `backend`
    label: str  # in tables
    title: str  # of its pane, until it is open and if it cannot be. It may hold {why}, {part} and {device}
    measure: Optional[Measure] = None  # of its results, unless they name another
    routes: Tuple[Route, ...] = ()  # the first that takes a kernel wins; the last module gives the side's title
    kernel_ending: Optional[str] = None  # of the users' kernels that it builds
    place: Optional[str] = None  # where it checks our tensors, as in "3 on a GPU"; None if it takes none
    has_package: bool = False  # its aclnn kernels come from a package that can be rebuilt
    expected_wait_s: Optional[Callable[[int], float]] = None  # by a case's elements, if that is worth announcing
    size_limit: Optional[SizeLimit] = None

    @property
    def takes_tensors(self) -> bool:
        return self.place is not None

    @property
    def usual_module(self) -> str:
        return [route.module for route in self.routes if route.module][-1]


def _if(condition: str) -> Callable[["Kernel", Settings], bool]:
    return late("backends.conditions", condition)


_USERS_ASC = Route(_if("has_users_asc"), "backends.ascend.asc_backend")
_ACLNN = Route(_if("is_no_variant"), "backends.ascend.simulator")

ESTIMATE = BackendKind(
    "npu",
    "estimate",
    label="estimate",
    title="Ascend950 estimate",
    measure=Measure.ESTIMATE,
    routes=(Route(_if("is_no_variant"), "backends.estimate"),),
)
NPU_CPU = BackendKind(
    "npu",
    "cpu",
    label="CPU",
    title="Ascend C source on CPU ({why})",
    measure=Measure.MODEL,
    routes=(
        Route(_if("has_operator_folder"), "backends.operator_folder.backend"),
        Route(_if("has_asc"), "backends.ascend.cpu.backend"),
        Route(_if("is_npu_automatic"), other=ESTIMATE),
    ),
    kernel_ending=".asc",
    place="on the Ascend CPU engine",
)
SIMULATOR = BackendKind(
    "npu",
    "simulator",
    label="simulator",
    title="CANN SIM ({part})",
    measure=Measure.TICKS,
    routes=(_USERS_ASC, _ACLNN),
    kernel_ending=".asc",
    place="on the simulator",
    has_package=True,
    expected_wait_s=simulator_time.expected_wait_s,
    size_limit=SizeLimit(simulator_time.LARGEST_UNASKED, NPU_CPU),
)
STOCK = BackendKind(
    "npu",
    "stock",
    label="stock examples",
    title="CANN SIM ({part}), stock examples",
    measure=Measure.TICKS,
    routes=(_ACLNN,),
    has_package=True,
)
TWIN = BackendKind(
    "npu",
    "twin",
    label="CPU twin",
    title="CANN CPU twin ({part})",
    routes=(_USERS_ASC,),
    kernel_ending=".asc",
    place="on the CPU twin",
)
CARD = BackendKind(
    "npu",
    "card",
    label="card",
    title="Ascend card {device}",
    measure=Measure.DEVICE_TIME,
    routes=(_USERS_ASC, _ACLNN),
    kernel_ending=".asc",
    place="on a card",
    has_package=True,
)

TORCH = BackendKind(
    "cuda",
    "torch",
    label="PyTorch",
    title="CUDA (PyTorch)",
    measure=Measure.DEVICE_TIME,
    routes=(Route(_if("is_no_variant"), "backends.pytorch.backend"),),
    place="with PyTorch",
)
_CUDA_ROUTES = (Route(_if("has_cuda_program"), "backends.cuda.backends"), Route(_if("has_pytorch"), other=TORCH))
GPU = BackendKind(
    "cuda",
    "gpu",
    label="GPU",
    title="CUDA (GPU)",
    measure=Measure.DEVICE_TIME,
    routes=_CUDA_ROUTES,
    kernel_ending=".cu",
    place="on a GPU",
)
CUDA_CPU = BackendKind(
    "cuda",
    "cpu",
    label="CPU",
    title="CUDA source on CPU ({why})",
    measure=Measure.HOST_TIME,
    routes=_CUDA_ROUTES,
    kernel_ending=".cu",
    place="on the CPU back end",
)

KINDS = [NPU_CPU, SIMULATOR, STOCK, TWIN, CARD, ESTIMATE, GPU, CUDA_CPU, TORCH]
OFF = "off"  # in place of a back end's name, on either side


def automatic(side: str, settings: Settings) -> Tuple[BackendKind, str]:
    """What `auto` gives on this machine, and why."""
    if side == "cuda":
        has_driver = late("backends.cuda.toolkit", "has_driver")()
        return (GPU, "an NVIDIA driver is installed") if has_driver else (CUDA_CPU, "no GPU found")
    has_cann = late("backends.ascend.cann", "locate_script")(settings)
    return (SIMULATOR, "CANN is installed") if has_cann else (NPU_CPU, "no CANN found")


def kind_of(side: str, name: str) -> BackendKind:
    """A results file may also name `auto`, `off`, or a back end of a later version."""
    for kind in KINDS:
        if (kind.side, kind.name) == (side, name):
            return kind
    return BackendKind(side, name, label=name, title=name)


def choices(side: str) -> List[str]:
    return ["auto", *(kind.name for kind in KINDS if kind.side == side), OFF]


def is_off(result: "SideResult") -> bool:
    return result.backend == OFF
