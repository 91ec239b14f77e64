"""An operator folder's OpDef, as ops/cpu/ascend/operator_folder/host/describe.cpp writes it."""

import re
from dataclasses import dataclass, replace
from typing import Any, Tuple

from npubench.model.errors import SideError

SOCS = ("ascend950", "ascend910b", "ascend910_93")  # that the engine can be; an OpDef names them as --soc does


@dataclass(frozen=True)
class Parameter:
    """An input or an output. Its dtypes and formats are a row of a table, each of whose columns is one kernel."""

    name: str
    is_optional: bool = False
    is_list: bool = False
    dtypes: Tuple[str, ...] = ()  # such as DT_FLOAT16
    formats: Tuple[str, ...] = ()  # such as ND
    any_dtype: bool = False  # each of its dtypes goes with every column
    any_format: bool = False
    dtype_of: str = ""  # the input that it follows
    format_of: str = ""
    is_on_host: bool = False  # the tiling may read its values
    is_cleared: bool = False  # it starts as zeros, if the tiling asks for that
    has_computed_shape: bool = False

    def dtypes_in(self, column: int) -> Tuple[str, ...]:
        return self.dtypes if self.any_dtype else self.dtypes[column : column + 1]

    def formats_in(self, column: int) -> Tuple[str, ...]:
        return (self.formats if self.any_format else self.formats[column : column + 1]) or ("ND",)


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str  # bool, int, float, str, or "list of" one of the first three
    default: Any = None


@dataclass(frozen=True)
class Chip:
    name: str
    kernel_file: str = ""  # without .cpp
    kernel_function: str = ""
    inputs: Tuple[Parameter, ...] = ()  # that differ on this chip
    outputs: Tuple[Parameter, ...] = ()


@dataclass(frozen=True)
class Definition:
    type: str
    inputs: Tuple[Parameter, ...] = ()
    outputs: Tuple[Parameter, ...] = ()
    attributes: Tuple[Attribute, ...] = ()
    chips: Tuple[Chip, ...] = ()

    @property
    def parameters(self) -> Tuple[Parameter, ...]:
        return (*self.inputs, *self.outputs)

    @property
    def columns(self) -> range:
        return range(max((len(each.dtypes) for each in self.parameters if not each.any_dtype), default=0) or 1)

    @property
    def usual_name(self) -> str:
        """add_rms_norm for AddRmsNorm: the name of its kernel's file and function, unless the OpDef gives others."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", self.type).lower()

    def chip_for(self, soc: str) -> Chip:
        """That of --soc. CANN builds a folder only for the chips that it declares, so failing that, one of those."""
        declared = {chip.name: chip for chip in self.chips}
        for name in (soc, *SOCS):
            if name in declared:
                return declared[name]
        raise SideError(
            f"the OpDef of {self.type} declares only {', '.join(declared) or 'no chip'}, and the CPU engine can be "
            f'{", ".join(SOCS)}: add AICore().AddConfig("ascend950")'
        )

    def on(self, chip: Chip) -> "Definition":
        def changed(general: Tuple[Parameter, ...], own: Tuple[Parameter, ...]) -> Tuple[Parameter, ...]:
            return tuple({each.name: each for each in (*general, *own)}.values())

        return replace(self, inputs=changed(self.inputs, chip.inputs), outputs=changed(self.outputs, chip.outputs))
