"""Chooses the figure by which recordings of programs are ranked."""

from dataclasses import replace
from enum import Enum
from typing import Callable, List, Optional, Sequence, Tuple

from npubench.model.kernel_figures import Model
from npubench.profiling.cost import CYCLES, KERNEL_TICKS, MODEL_CYCLES, MODEL_MARGIN, VECTOR_MODEL_MARGIN, Cost, Figure
from npubench.profiling.ranking import Entrant, Place, rank
from npubench.profiling.recordings import Recording

Reader = Callable[[Recording], Optional[float]]

_ONE_CALL = Figure("PUSHQ VF cycles", CYCLES)
_ALL_CALLS = Figure("PUSHQ VF cycles of all calls", CYCLES)
_MODEL_VF_CYCLES = replace(MODEL_CYCLES, name="the model's VF cycles", margin=VECTOR_MODEL_MARGIN)
_TRACE_SPAN = Figure("the cycles of one core's trace", CYCLES)


class Scope(str, Enum):
    """What of a program is ranked: the values of --rank."""

    AUTO = "auto"
    WHOLE = "ticks"
    VECTOR_FUNCTION = "vf"


def rank_recordings(recordings: Sequence[Recording], scope: Scope) -> Tuple[Figure, List[Place[Recording]]]:
    sound = [recording for recording in recordings if recording.is_sound]
    if any(recording.figures for recording in sound):
        figure, read = _model_figure([model for recording in sound if (model := recording.model)], scope)
    else:
        figure, read = _simulated_figure(sound, scope is Scope.VECTOR_FUNCTION)

    def entrant(recording: Recording) -> Entrant[Recording]:
        value = read(recording) if recording.is_sound else None
        return Entrant(recording, Cost(figure, value) if value else None, is_checked=recording.verdict is not None)

    return figure, rank([entrant(recording) for recording in recordings])


def _model_figure(models: Sequence[Model], scope: Scope) -> Tuple[Figure, Reader]:
    if scope is Scope.VECTOR_FUNCTION or (scope is Scope.AUTO and _differ_only_in_vector_work(models)):
        return _MODEL_VF_CYCLES, lambda recording: recording.model.vf_cycles if recording.model else None
    return MODEL_CYCLES, lambda recording: recording.model.cycles if recording.model else None


def _differ_only_in_vector_work(models: Sequence[Model]) -> bool:
    """As Huawei's studies of one vector function do. Their copies would hide the difference."""
    if len(models) < 2 or not all(model.vf_cycles for model in models):
        return False
    without_vector_work = [model.cycles * (1 - model.pipes.get("V", 0)) for model in models]
    return max(without_vector_work) - min(without_vector_work) <= MODEL_MARGIN * min(model.cycles for model in models)


def _simulated_figure(sound: Sequence[Recording], by_vector_function: bool) -> Tuple[Figure, Reader]:
    traces = [recording.trace for recording in sound if recording.trace]
    call_counts = {trace.vf_calls for trace in traces} - {0}
    if by_vector_function and len(call_counts) > 1:  # one call stands for a variant only if all make as many
        return _ALL_CALLS, lambda recording: recording.trace.vf_total_cycles if recording.trace else None
    if by_vector_function:
        return _ONE_CALL, lambda recording: recording.trace.vf_cycles if recording.trace else None
    if traces and not any(recording.kernel_ticks for recording in sound):  # msprof's folders have no log
        return _TRACE_SPAN, lambda recording: recording.trace.span_cycles if recording.trace else None
    return KERNEL_TICKS, lambda recording: recording.kernel_ticks
