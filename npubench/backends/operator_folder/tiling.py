"""Asks a folder's tiling function about one case. ops/cpu/ascend/operator_folder/host/tile.cpp is the other end."""

from dataclasses import dataclass, replace
from typing import Dict, Iterator, Sequence, Tuple

from npubench.backends import manifest
from npubench.backends.job import Job
from npubench.backends.operator_folder.binding import Argument, Binding
from npubench.backends.operator_folder.definition import Definition
from npubench.backends.operator_folder.host import Host
from npubench.model.call import Attributes, Call, Tensor
from npubench.model.errors import SideError
from npubench.model.json_codec import decode
from npubench.model.operator import OperatorSpec
from npubench.system import scratch

_NO_KEY = 2**64 - 1  # what GET_TPL_TILING_KEY gives for arguments that are not declared
_MOST_BLOCKS = 65535


@dataclass(frozen=True)
class Field:
    """Of a struct that BEGIN_TILING_DATA_DEF declares."""

    owner: str
    type: str
    name: str
    count: int  # 0 if it is no array


@dataclass(frozen=True)
class Tiling:
    is_accepted: bool
    first_error: str
    key: int
    blocks: int
    data: str  # in hexadecimal
    workspace_bytes: int
    system_workspace_bytes: int  # the part of those that CANN keeps for itself
    local_memory_bytes: int
    needs_cleared_outputs: bool
    struct: str  # that it registered for its operator
    undeclared_reads: Tuple[int, ...] = ()  # inputs whose values it read, without InputsDataDependency
    fields: Tuple[Field, ...] = ()


def run_tiling(host: Host, program: str, definition: Definition, binding: Binding, job: Job, soc: str) -> Tiling:
    sources: Dict[str, str] = {}

    def numbered(role: str, arguments: Sequence[Argument]) -> Iterator[Tensor]:
        for position, argument in enumerate(arguments):
            for tensor in argument.tensors:
                name = f"{position} {role} {tensor.name}"
                sources[name] = job.input_files.get(tensor.name, "")
                yield replace(tensor, name=name, layout=argument.format)

    attributes = Attributes({"parameter counts": (len(binding.inputs), len(binding.outputs)), **binding.attributes})
    call = Call(tuple(numbered("input", binding.inputs)), tuple(numbered("output", binding.outputs)), attributes)
    with scratch.scratch_folder() as folder:
        variables = manifest.write_manifest(Job(OperatorSpec(definition.type), job.dtype, call, sources), folder)
        tiling = decode(Tiling, host.ask(program, "tile", soc, variables))
    if not tiling.is_accepted:
        raise SideError(f"the tiling refuses this case: {tiling.first_error or 'it logged no reason'}")
    if tiling.key == _NO_KEY:
        raise SideError(f"the tiling gives no valid key: {tiling.first_error or 'all of its bits are set'}")
    if not 0 < tiling.blocks <= _MOST_BLOCKS:
        raise SideError(f"the tiling asks for {tiling.blocks:,} blocks: give SetBlockDim from 1 to {_MOST_BLOCKS:,}")
    return tiling
