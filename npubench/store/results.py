"""Results files: one JSON line a case, each on disk when its case ends."""

import contextlib
import fcntl
import json
import os
from codecs import BOM_UTF8
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Dict, Iterable, Iterator, List, Optional, Tuple

from npubench.backends import table
from npubench.model import json_codec
from npubench.model.dtypes import DTYPES
from npubench.model.errors import UsageError, explain
from npubench.model.records import FORMAT, Record
from npubench.model.status import SIDES, Flag, Measure, Status
from npubench.system import paths
from npubench.system.paths import new_run_name

MAX_LINE_BYTES = 1 << 20
_LINES_THAT_TELL = 100
_START = b'{"format": '


def to_line(record: Record) -> str:
    return json.dumps({"format": FORMAT, **json_codec.encode(Record, record)}, allow_nan=False)


def from_json(data: Any, where: str) -> Record:
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise UsageError(f"{where} has format {version}, newer than this version's {FORMAT}: update npu-cuda-bench")
    try:
        if version != FORMAT:
            raise ValueError("it has no format number")
        record = json_codec.decode(Record, data)
        if record.case.dtype not in DTYPES:
            raise ValueError("its dtype is unknown")
    except ValueError as error:
        raise UsageError(f"{where} is not a record ({error}): give a file that `run` wrote") from error
    return _with_measures(record)


def _with_measures(record: Record) -> Record:
    """Early releases stored no measure."""
    for side in SIDES:
        result = record.side(side)
        measure = Measure.HOST_TIME if Flag.ON_CPU in result.flags else table.kind_of(side, result.backend).measure
        if measure and not result.measure:
            measured: Dict[str, Any] = {side: replace(result, measure=measure)}
            record = replace(record, **measured)
    return record


@dataclass(frozen=True)
class Results:
    records: Tuple[Record, ...]  # the newest of each case
    cut_lines: int  # records that a kill or a full disk left unfinished


def read_results(path: str, most_lines: Optional[int] = None) -> Results:
    records = []
    cut_lines = 0
    for number, line in enumerate(islice(_read_lines(path), most_lines), 1):
        if not line:
            continue
        try:
            data = json.loads(line.decode())
        except (ValueError, RecursionError):
            if len(line) >= MAX_LINE_BYTES or not _START.startswith(line[: len(_START)]):
                raise UsageError(f"{path}: line {number} is not a record: give a file that `run` wrote") from None
            cut_lines += 1
            continue
        records.append(from_json(data, f"{path}: line {number}"))
    return Results(newest_of_each(records), cut_lines)


def _read_lines(path: str) -> Iterator[bytes]:
    with open(path, "rb", buffering=MAX_LINE_BYTES) as file:
        while line := file.readline(MAX_LINE_BYTES):
            yield line.strip(b" \t\r\n\0" + BOM_UTF8)  # a power cut may leave NUL bytes, and an editor a mark


def newest_of_each(records: Iterable[Record]) -> Tuple[Record, ...]:
    newest: Dict[Any, Record] = {}
    for record in records:
        key = (record.case.name, record.case.work)
        newest[key] = _rerun(newest[key], record) if key in newest else record
    return tuple(newest.values())


def _rerun(old: Record, new: Record) -> Record:
    """A side that was cancelled or off in a rerun keeps its earlier result. So does one that was only estimated."""
    for side in SIDES:
        before, after = old.side(side), new.side(side)
        would_hide = after.status is Status.ESTIMATE and before.status.is_of_a_kernel
        if after.status is Status.CANCELLED or table.is_off(after) or would_hide:
            kept: Dict[str, Any] = {side: before}
            others: Dict[str, Any] = {other: None for other in SIDES if other != side}
            own = (replace(element, **others) for element in old.worst)
            worst = (*new.worst, *(element for element in own if getattr(element, side)))
            new = replace(new, worst=worst, environment={**old.environment, **new.environment}, **kept)
    return new


def saved_runs() -> List[str]:
    """The results files of earlier runs, newest first."""
    folder = paths.state("runs")
    found = {}
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        with contextlib.suppress(OSError):
            path = os.path.realpath(os.path.join(folder, name))
            status = os.stat(path)
            if status.st_size and name.endswith(".jsonl"):
                found[path] = status.st_mtime_ns
    return sorted(found, key=lambda path: found[path], reverse=True)


class ResultsFile:
    """Appends under a lock, so that two runs may share one file."""

    def __init__(self, chosen: Optional[str]) -> None:
        listed = None
        with contextlib.suppress(UsageError) if chosen else contextlib.nullcontext():
            listed = paths.state("runs", new_run_name() + ".jsonl")
        self.path = os.path.abspath(chosen) if chosen else str(listed)
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            raise UsageError(f"--results {chosen} is not a file: name a file, or use --format jsonl for a pipe")
        if os.path.exists(self.path):  # nothing is appended to a file of another kind
            read_results(self.path, _LINES_THAT_TELL)
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            open(self.path, "ab").close()
        except OSError as error:
            raise UsageError(f"cannot save results: {explain(error)} (--results FILE, or XDG_STATE_HOME)") from error
        if chosen and listed and os.path.realpath(self.path) not in saved_runs():
            # The link lets `compare` and the history find the file. It is safe without one.
            with contextlib.suppress(OSError):
                os.makedirs(os.path.dirname(listed), exist_ok=True)
                os.symlink(self.path, listed)
        self._chosen = chosen

    def append(self, record: Record) -> None:
        line = to_line(record).encode() + b"\n"
        with open(self.path, "a+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            size = os.fstat(file.fileno()).st_size
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
                line = b"\n" + line
            try:
                while line:
                    line = line[file.write(line) :]
                os.fdatasync(file.fileno())
            except OSError as error:
                file.truncate(size)
                raise OSError(error.errno, error.strerror, self.path) from error

    def close(self) -> None:
        """A default file that stayed empty is no run."""
        with contextlib.suppress(OSError):
            if not self._chosen and not os.path.getsize(self.path):
                os.remove(self.path)
