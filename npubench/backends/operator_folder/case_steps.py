"""The steps of one case: bind it to the OpDef, ask the tiling, build the kernel for its key, and launch that."""

from dataclasses import replace
from typing import Iterator, List, Tuple

from npubench.backends.ascend import padding
from npubench.backends.ascend.cpu.build import PROGRAM
from npubench.backends.ascend.cpu.measuring import measure
from npubench.backends.cpu.compiler import Compiler
from npubench.backends.job import Job, Measurement
from npubench.backends.operator_folder.binding import Argument, Binding, bind
from npubench.backends.operator_folder.host import Host
from npubench.backends.operator_folder.kernel import build_kernel
from npubench.backends.operator_folder.kernel_text import Wanted
from npubench.backends.operator_folder.layout import Folder
from npubench.backends.operator_folder.tiling import Tiling, run_tiling
from npubench.model.call import Attributes, Call, Tensor
from npubench.model.errors import SideError, SideSkipped
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.system.progress import Progress

_COMPUTED_SHAPES = "computed shapes"  # kernel/launch.cpp knows these words


def run_case(
    folder: Folder, job: Job, result: SideResult, settings: Settings, compiler: Compiler, progress: Progress
) -> Measurement:
    """Completes `result`. What is known of the chip and the tiling is kept after an error too."""
    try:
        _check_call(folder, job)
        host = Host(folder, compiler, progress)
        definition = host.definition()
        chip = definition.chip_for(settings.soc)
        definition = definition.on(chip)
        if chip.name != settings.soc:
            note = f"its OpDef does not declare {settings.soc}, so it ran as on {chip.name}"
            result = replace(result, device=f"{chip.name} (CPU engine)", notes=(note,))

        binding = bind(definition, job.call)
        program = host.tiling_program(chip.name)
        progress.enter("tiling")
        tiling = run_tiling(host, program, definition, binding, job, chip.name)
        result = replace(result, notes=(*_notes(tiling, binding), *host.notes, *result.notes))

        source = folder.kernel_source(chip.name, (chip.kernel_file or definition.usual_name, definition.usual_name))
        parameters = (
            *(each.name for each in definition.parameters),
            *_after_the_tensors(binding),
            "workspace",
            "tiling",
        )
        wanted = Wanted(
            tiling.key, chip.kernel_function or definition.usual_name, parameters, tiling.fields, tiling.struct
        )
        built = build_kernel(folder, source, wanted, binding, compiler, chip.name, progress)
    except SideError as error:
        return Measurement(result.ended_by(error, progress.stage))
    variables = {**padding.allowed(chip.name), "NPUBENCH_AUTO_SYNC": str(int(folder.has_automatic_barriers(chip.name)))}
    launch = replace(job, call=_launch_call(job.call, binding, tiling))
    return measure(built.file(PROGRAM), launch, result, replace(settings, soc=chip.name), progress, variables)


def _check_call(folder: Folder, job: Job) -> None:
    if not job.call.outputs:
        raise SideError(f"{folder.path} has no entry: `new {job.operator.name}` writes one from its OpDef")
    if not any(tensor.elements for tensor in job.call.outputs):
        raise SideSkipped("every output is empty, and then CANN calls neither the tiling nor the kernel")


def _notes(tiling: Tiling, binding: Binding) -> Iterator[str]:
    yield f"tiling key {tiling.key}, {tiling.blocks:,} block{'' if tiling.blocks == 1 else 's'}"
    if binding.unused_attributes:
        yield f"the OpDef has no attribute {' or '.join(binding.unused_attributes)}, so the tiling did not get it"
    for position in tiling.undeclared_reads:
        parameter = binding.inputs[position].parameter
        if not parameter.is_on_host:
            yield f"the tiling reads the values of {parameter.name}, which CANN leaves on the device: add ValueDepend"


def _after_the_tensors(binding: Binding) -> Tuple[str, ...]:
    return (_COMPUTED_SHAPES,) if any(each.parameter.has_computed_shape for each in binding.outputs) else ()


def _user_workspace_bytes(tiling: Tiling) -> int:
    """CANN keeps the first part of a workspace for itself, and gives the kernel the rest."""
    return max(tiling.workspace_bytes - tiling.system_workspace_bytes, 0)


def _launch_call(call: Call, binding: Binding, tiling: Tiling) -> Call:
    """The kernel gets dense tensors, as after AutoContiguous."""

    def dense(tensors: Tuple[Tensor, ...]) -> Tuple[Tensor, ...]:
        return tuple(replace(tensor, strides=None) for tensor in tensors)

    def word(argument: Argument) -> str:
        if not argument.tensors:
            return ""
        return argument.tensors[0].parameter + ("." if argument.parameter.is_list else "")

    cleared: List[str] = []
    if tiling.needs_cleared_outputs:
        cleared = [tensor.name for each in binding.outputs if each.parameter.is_cleared for tensor in each.tensors]
    attributes = Attributes(
        arguments=(*map(word, binding.arguments), *_after_the_tensors(binding)),
        cleared=tuple(cleared),
        blocks=tiling.blocks,
        local_memory_bytes=tiling.local_memory_bytes,
        workspace_bytes=_user_workspace_bytes(tiling),
        tiling_data=tiling.data,
    )
    return Call(dense(call.inputs), dense(call.outputs), attributes, call.parameters)
