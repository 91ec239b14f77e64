"""Reads an instruction trace, in Chrome's format, one event at a time."""

import json
import math
import re
import statistics
from array import array
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, DefaultDict, Dict, Iterator, List, Optional, TextIO, Tuple

from npubench.model.errors import UsageError
from npubench.profiling import model_timeline
from npubench.system.late import np

TIMELINE_BINS = 48
_READ_CHARACTERS = 1 << 20
_LONGEST_EVENT = 1 << 24
_LIST_START = re.compile(r'\A\s*\[|"traceEvents"\s*:\s*\[')
_CORE = re.compile(r"core\d+")
_GAP = re.compile(r"[\s,]*")


@dataclass(frozen=True)
class Pipe:
    name: str
    busy_cycles: int  # the union of its events, because instructions overlap
    busy_share: float
    longest: Tuple[str, int]  # its slowest instruction, and the cycles of that
    timeline: Tuple[float, ...]  # its busy share in each of TIMELINE_BINS stretches


@dataclass(frozen=True)
class Trace:
    producer: str
    events: int
    core: Optional[str]  # the slowest, where the file has several cores; all the figures are this core's
    clock_ghz: Optional[float]  # that turned its times into cycles
    span_cycles: int
    pipes: Tuple[Pipe, ...]  # busiest first
    vf_calls: int
    vf_cycles: Optional[int]  # of one steady call: the median
    vf_total_cycles: Optional[int]


def _events(file: TextIO) -> Iterator[Any]:
    text = file.read(_READ_CHARACTERS)
    while not (start := _LIST_START.search(text)):
        more = file.read(_READ_CHARACTERS)
        if not more:
            raise ValueError("it has no list of events")
        text = "." + text[-100:] + more
    position, decode = start.end(), json.JSONDecoder().raw_decode
    while True:
        position = _GAP.match(text, position).end()  # type: ignore[union-attr]
        if text.startswith("]", position):
            return
        try:
            event, position = decode(text, position)
        except json.JSONDecodeError:
            more = file.read(_READ_CHARACTERS)
            if not more or len(text) - position > _LONGEST_EVENT:
                raise ValueError("it is cut off or damaged") from None
            text, position = text[position:] + more, 0
        else:
            yield event


Track = Tuple[Any, Any, Any]  # pid, tid and cat: which of them names the pipe is known only at the end


def read_trace(path: str, msprof_clock_ghz: float) -> Trace:
    spans: DefaultDict[Track, array[float]] = defaultdict(lambda: array("d"))
    vector_calls: DefaultDict[Track, array[float]] = defaultdict(lambda: array("d"))
    names: Dict[Any, str] = {}
    longest: Dict[Track, Tuple[float, str]] = {}
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            for event in _events(file):
                if event.get("ph") == "X":  # msprof's waits are pairs of B and E, and no work
                    track = (event.get("pid"), event.get("tid"), event.get("cat"))
                    duration = float(event["dur"])
                    spans[track].extend((float(event["ts"]), duration))
                    if track not in longest or duration > longest[track][0]:
                        longest[track] = duration, str(event.get("name"))[:100]
                    if event.get("name") == "VF":
                        vector_calls[track].append(duration)
                elif event.get("name") == "process_name":
                    names[event.get("pid")] = str(event["args"]["name"])
        return _summarise(spans, vector_calls, longest, names, msprof_clock_ghz)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        detail = str(error) if type(error) is ValueError else f"an event is malformed ({error!r})"
        raise UsageError(f"{path} is no whole trace: {detail}; record it again") from error


def _summarise(
    spans: "Dict[Track, array[float]]",
    vector_calls: "Dict[Track, array[float]]",
    longest: Dict[Track, Tuple[float, str]],
    names: Dict[Any, str],
    msprof_clock_ghz: float,
) -> Trace:
    if not spans:
        raise ValueError("it has no timed events")
    pairs = {track: np.frombuffer(values).reshape(-1, 2) for track, values in spans.items()}
    if not all((abs(values) < 1e15).all() and values[:, 1].min() >= 0 for values in pairs.values()):
        raise ValueError("it has times that are negative, absurd or not numbers")
    core = None
    # Each producer has its own unit, whatever the file claims.
    if model_timeline.PROCESS in names.values():
        producer, cycles_per_unit = "the cycle model", float(model_timeline.CYCLES_PER_US)
        pipe_of = {track: str(track[2]) for track in spans if track[2] != model_timeline.WHOLE_KERNEL}
    elif any("_SLOT" in str(tid) for _, tid, _ in spans):
        producer, cycles_per_unit = "npusim", 1650.0
        pipe_of = {track: str(track[1]).partition("_SLOT")[0] for track in spans}
    elif all(_CORE.match(str(pid)) for pid, _, _ in spans):  # msprof's summary of all cores
        producer, cycles_per_unit = "msprof", 1000 * msprof_clock_ghz
        core = max(sorted({pid for pid, _, _ in spans}), key=lambda pid: _length(pairs, pid))
        pairs = {track: values for track, values in pairs.items() if track[0] == core}
        pipe_of = {track: str(track[1]) for track in pairs}
    elif all(cat and not (pairs[pid, tid, cat] % 1).any() for pid, tid, cat in spans):
        producer, cycles_per_unit = "cannsim", 1
        pipe_of = {track: str(track[2]) for track in spans}
    elif any(pid in names for pid, _, _ in spans):
        producer, cycles_per_unit = "msprof", 1000 * msprof_clock_ghz
        pipe_of = {track: names.get(track[0], str(track[0])) for track in spans}
    else:
        raise ValueError("its events name their pipes in none of the ways of npusim, cannsim and msprof")

    if not pipe_of:
        raise ValueError("it has no event of a pipe")
    first = min(values[:, 0].min() for values in pairs.values())
    last = max(values.sum(axis=1).max() for values in pairs.values())
    pipes = []
    for name in set(pipe_of.values()):
        own = np.concatenate([values for track, values in pairs.items() if pipe_of.get(track) == name])
        busy, timeline = _busy(own[:, 0], own.sum(axis=1), first, last)
        duration, instruction = max(event for track, event in longest.items() if pipe_of.get(track) == name)
        share = round(busy / ((last - first) or math.inf), 4)
        pipes.append(
            Pipe(name, round(busy * cycles_per_unit), share, (instruction, round(duration * cycles_per_unit)), timeline)
        )
    calls: List[float] = [
        duration * cycles_per_unit
        for track, durations in vector_calls.items()
        if "PUSHQ" in pipe_of.get(track, "")
        for duration in durations
    ]
    return Trace(
        producer,
        events=sum(map(len, pairs.values())),
        core=core,
        clock_ghz=None if cycles_per_unit == 1 else round(cycles_per_unit / 1000, 6),
        span_cycles=round((last - first) * cycles_per_unit),
        pipes=tuple(sorted(pipes, key=lambda pipe: (-pipe.busy_cycles, pipe.name))),
        vf_calls=len(calls),
        vf_cycles=round(statistics.median_low(calls)) if calls else None,
        vf_total_cycles=round(sum(calls)) if calls else None,
    )


def _length(pairs: Dict[Track, Any], pid: Any) -> float:
    own = [values for track, values in pairs.items() if track[0] == pid]
    return float(max(values.sum(axis=1).max() for values in own) - min(values[:, 0].min() for values in own))


def _busy(starts: Any, ends: Any, first: float, last: float) -> Tuple[float, Tuple[float, ...]]:
    order = np.argsort(starts, kind="stable")
    reach = np.maximum.accumulate(ends[order])
    # Each event adds only the part that lies beyond all earlier ones.
    begins = np.maximum(starts[order], np.concatenate(([first], reach[:-1])))
    added = np.cumsum(reach - begins)
    times = np.stack([begins, reach], axis=1).ravel()
    totals = np.stack([added - (reach - begins), added], axis=1).ravel()
    by_bin = np.diff(np.interp(np.linspace(first, last, TIMELINE_BINS + 1), times, totals))
    return float(added[-1]), tuple(np.round(by_bin * TIMELINE_BINS / ((last - first) or math.inf), 3).tolist())
