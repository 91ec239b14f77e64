"""Ranks recordings of variants of one kernel."""

from dataclasses import dataclass
from typing import List, Optional, Sequence, Tuple

from npubench.profiling.recordings import Recording


@dataclass(frozen=True)
class Place:
    recording: Recording
    rank: Optional[int]  # None for one that failed, or has no figure
    change: Optional[float]  # of the ranked figure, against the first program


def rank(recordings: Sequence[Recording], by_vector_function: bool) -> Tuple[str, List[Place]]:
    """Returns the name of the figure, and the places in order."""
    sound = [recording for recording in recordings if recording.is_sound]
    calls = {recording.trace.vf_calls for recording in sound if recording.trace} - {0}
    if by_vector_function and len(calls) > 1:  # one call stands for a variant only if all of them make as many
        name, field = "PUSHQ VF cycles of all calls", "vf_total_cycles"
    elif by_vector_function:
        name, field = "PUSHQ VF cycles", "vf_cycles"
    elif any(recording.kernel_ticks for recording in sound) or not any(recording.trace for recording in sound):
        name, field = "kernel ticks", None
    else:  # msprof's folders have no log
        name, field = "the cycles of one core's trace", "span_cycles"

    def figure(recording: Recording) -> Optional[int]:
        return getattr(recording.trace, field, None) if field else recording.kernel_ticks

    ranked = sorted(filter(figure, sound), key=lambda r: (r.verdict is None, figure(r)))
    first = figure(recordings[0]) if recordings[0].is_sound else None
    places: List[Place] = []
    for number, recording in enumerate(ranked, 1):
        own = figure(recording)
        places.append(Place(recording, number, own / first - 1 if own and first else None))
    return name, [*places, *(Place(r, None, None) for r in recordings if r not in ranked)]
