"""Ranks recordings of variants of one kernel."""

from dataclasses import dataclass
from typing import List, Optional, Sequence, Tuple

from npubench.profiling.recordings import Recording


@dataclass(frozen=True)
class Place:
    recording: Recording
    rank: Optional[int]  # None for one that failed, or has no figure
    change: Optional[float]  # of the ranked figure, against the first program


def race(recordings: Sequence[Recording]) -> Tuple[str, List[Place]]:
    """Ranks by the finest figure that all sound variants have. Returns its name, and the places in order."""
    sound = [recording for recording in recordings if recording.verdict in (None, "passed")]
    timed = [recording for recording in sound if recording.kernel_ticks or recording.trace]
    calls = {recording.trace.vf_calls if recording.trace else 0 for recording in timed}

    # One call stands for a variant only if all of them make as many.
    by_ticks, by_call = 0 in calls or not calls, len(calls) == 1
    name = "kernel ticks" if by_ticks else "PUSHQ VF cycles" if by_call else "PUSHQ VF cycles of all calls"

    def figure(recording: Recording) -> Optional[int]:
        trace = recording.trace
        if by_ticks or not trace:
            return recording.kernel_ticks if by_ticks else None
        return trace.vf_cycles if by_call else trace.vf_total_cycles

    ranked = sorted(filter(figure, sound), key=lambda r: (r.verdict is None, figure(r)))
    first = figure(recordings[0])
    places: List[Place] = []
    for recording in (*ranked, *(r for r in recordings if r not in ranked)):
        own = figure(recording)
        rank = len(places) + 1 if len(places) < len(ranked) else None
        places.append(Place(recording, rank, own / first - 1 if own and first else None))
    return name, places
