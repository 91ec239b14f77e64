"""What the project knows about one operator. Built-in entries, users' entries and case files all become these."""

import os
import re
from dataclasses import dataclass, field
from typing import Any, Callable, Dict, List, Mapping, Optional, Protocol, Tuple

from npubench.model.accuracy import Accuracy
from npubench.model.call import Attributes
from npubench.model.case import Case
from npubench.model.dtypes import USUAL_DTYPES
from npubench.model.errors import UsageError
from npubench.model.origin import OperatorOrigin
from npubench.model.shapes import Shape

# build.sh passes an operator's name through `eval`, and the aclnn name goes into C++ source.
NAME = re.compile(r"[A-Za-z0-9_]+\Z")
DEFAULT_SHAPE = (4099,)  # uses several NPU cores, and leaves a tail in every dtype


def plain_name(name: str) -> str:
    """Names of operators and attributes match whatever their case and underscores."""
    return name.lower().replace("_", "")


class UsersPython(Protocol):
    """One version of a user's entry, in child processes. `function` is MODULE:NAME, and `progress` a Progress."""

    timeout_s: float  # for loading it, and for its functions that get no tensors

    def contents(self) -> Dict[str, str]:
        """A digest of each file that it has read so far, by the file's path from the entry's folder."""

    def paths(self) -> List[str]: ...

    def has_changed(self) -> bool: ...

    def run(self, function: str, arguments: Tuple[Any, ...], what: str, timeout_s: float, progress: Any) -> Any: ...

    def run_with_pytorch(self, function: str, arguments: Tuple[Any, ...], timeout_s: float, progress: Any) -> Any: ...


@dataclass(frozen=True, eq=False)
class OperatorSpec:
    """The facts that a side needs. They are plain data, so they can travel to another machine."""

    name: str
    aclnn: str = ""  # if the entry names none, `api` guesses
    # A tuple with an item for each parameter of the function, or a mapping from some parameters' names to items.
    # An item is the name of a tensor or an attribute, NAME.T for a matrix's transposed view, NAME.dtype,
    # or a constant that is no text.
    aclnn_arguments: Any = None
    scalar_dtypes: Dict[str, str] = field(default_factory=dict)  # of attributes that become an aclScalar
    repository: str = ""  # ops-math or ops-nn; if empty, whichever has the operator
    folders: Tuple[str, ...] = ()  # of that repository, for --ops=; the first holds the examples
    launches: str = ""  # the folder whose kernel is launched, if that is not the first
    first_release: str = "9.0"  # of the repository, with an Ascend950 kernel
    vector_cycles: Optional[float] = None  # a core's, for 64 float32 elements; None if there is no model
    simt: bool = False  # its .asc is pure SIMT
    libraries: Tuple[str, ...] = ()  # that its .asc links
    origin: OperatorOrigin = OperatorOrigin.PROGRAM
    includes: Tuple[str, ...] = ()  # folders of headers, relative to --ops-dir
    defines: Tuple[str, ...] = ()  # NAME or NAME=VALUE
    entry_path: str = ""  # of the user's Python, on the machine where the run began
    is_users_own: bool = False  # its entry is the user's, so a built-in kernel of its name is not its kernel
    has_pytorch: bool = False
    pytorch_binding: Any = None  # a case file's PyTorch call, as JSON values

    def __post_init__(self) -> None:
        for word in (self.name, self.api, *self.folders, *self.libraries, self.launches or self.name):
            if not NAME.match(word):
                raise UsageError(f"{word!r} cannot name an operator: use letters, digits and underscores")

    @property
    def api(self) -> str:
        return self.aclnn or "aclnn" + "".join(word.capitalize() for word in self.name.split("_"))

    @property
    def api_stem(self) -> str:
        """pow_tensor_tensor for aclnnPowTensorTensor: it names the stock example."""
        return re.sub(r"(?<!^)([A-Z])", r"_\1", self.api[len("aclnn") :]).lower()

    @property
    def entry_folder(self) -> str:
        return os.path.dirname(self.entry_path)

    @property
    def build_folders(self) -> Tuple[str, ...]:
        return self.folders or (self.name,)


@dataclass(frozen=True, eq=False)
class Operator(OperatorSpec):
    """`calls.invoke` calls its functions, with tensors by position and those attributes that they name."""

    shape: Shape = DEFAULT_SHAPE
    dimensions: Tuple[str, ...] = ()  # names that fix the size's rank; a table's columns may set them
    attributes: Attributes = field(default_factory=Attributes)
    fixed_attributes: Attributes = field(
        default_factory=Attributes
    )  # that case tables name, and that it takes only with these values
    dtypes: Tuple[str, ...] = USUAL_DTYPES
    output_dtypes: Mapping[str, str] = field(default_factory=dict)
    # From the size and the dtype to a mapping of names to an Input, a list of them, or None.
    # A program that brings its own inputs has none.
    inputs: Optional[Callable[..., Any]] = None
    # From the inputs' shapes to a mapping of the outputs' names to shapes. Without it, the reference tells.
    outputs: Optional[Callable[..., Any]] = None
    reference: Optional[Callable[..., Any]] = None  # if None, `pytorch` is the reference
    pytorch: Optional[Callable[..., Any]] = None
    accuracy: Accuracy = Accuracy()
    is_short: bool = False  # its entry has `domain` in place of `inputs`
    for_case: Optional[Callable[[Case], "Operator"]] = None  # where the facts differ from case to case
    variants: Tuple[str, ...] = ("",)  # of its kernels; the empty one is NAME.asc or NAME.cu
    python: Optional[UsersPython] = None  # runs the functions of a user's entry
    case_file_digest: str = ""
    problem: Optional[str] = None  # its entry is broken
