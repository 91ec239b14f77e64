"""Chooses the figure by which recordings of programs are ranked."""

from typing import Callable, List, Optional, Sequence, Tuple

from npubench.profiling.cost import CYCLES, KERNEL_TICKS, Cost, Figure
from npubench.profiling.ranking import Entrant, Place, rank
from npubench.profiling.recordings import Recording

Reader = Callable[[Recording], Optional[float]]

_ONE_CALL = Figure("PUSHQ VF cycles", CYCLES)
_ALL_CALLS = Figure("PUSHQ VF cycles of all calls", CYCLES)
_TRACE_SPAN = Figure("the cycles of one core's trace", CYCLES)


def rank_recordings(recordings: Sequence[Recording], by_vector_function: bool) -> Tuple[Figure, List[Place[Recording]]]:
    figure, read = _figure([recording for recording in recordings if recording.is_sound], by_vector_function)

    def entrant(recording: Recording) -> Entrant[Recording]:
        value = read(recording) if recording.is_sound else None
        return Entrant(recording, Cost(figure, value) if value else None, is_checked=recording.verdict is not None)

    return figure, rank([entrant(recording) for recording in recordings])


def _figure(sound: Sequence[Recording], by_vector_function: bool) -> Tuple[Figure, Reader]:
    traces = [recording.trace for recording in sound if recording.trace]
    call_counts = {trace.vf_calls for trace in traces} - {0}
    if by_vector_function and len(call_counts) > 1:  # one call stands for a variant only if all make as many
        return _ALL_CALLS, lambda recording: recording.trace.vf_total_cycles if recording.trace else None
    if by_vector_function:
        return _ONE_CALL, lambda recording: recording.trace.vf_cycles if recording.trace else None
    if traces and not any(recording.kernel_ticks for recording in sound):  # msprof's folders have no log
        return _TRACE_SPAN, lambda recording: recording.trace.span_cycles if recording.trace else None
    return KERNEL_TICKS, lambda recording: recording.kernel_ticks
