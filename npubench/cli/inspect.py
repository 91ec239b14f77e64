"""`inspect`: figures and diagnoses from logs, traces and record folders that the user saved."""

import math
import os
import re
from argparse import Namespace
from pathlib import Path
from typing import Optional, Set

from npubench.cli import console
from npubench.model.errors import UsageError, explain
from npubench.model.operator import NAME, OperatorSpec
from npubench.operators.loader import Registry
from npubench.profiling import msprof
from npubench.profiling.diagnoses import DEFAULT_VENDOR, Context
from npubench.profiling.log import Log, read_log
from npubench.profiling.recordings import Recording, read_recording
from npubench.profiling.trace import read_trace
from npubench.reports.inspection import Facts, facts_lines, facts_of, facts_table
from npubench.reports.tables import render
from npubench.system.late import np
from npubench.system.paths import safe_file_name
from npubench.system.text_width import printable

_SAVED_AS = {
    "half": "float16",
    "float16": "float16",
    **dict.fromkeys(("float", "float32", "bfloat16", "bf16"), "float32"),
}
_TRACE_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_TABLE_HEADER = re.compile(rb'(?i)Task Duration ?\(us\)"? *[,;\t|]')


def main(arguments: Namespace) -> int:
    form, paths = arguments.format or "table", arguments.files
    if len(paths) > 1 and all(map(os.path.isdir, paths)) and not arguments.save_outputs:
        from npubench.cli.kernels import show_ranking  # late: it imports NumPy

        return show_ranking([read_recording(Path(path), arguments.settings) for path in paths], arguments)
    found = []
    saved: Set[str] = set()
    for path in paths:
        try:
            facts = _examine(path, arguments, saved)
        except (UsageError, OSError) as error:
            console.notice(f"error: {explain(error)}")
            continue
        found.append(facts)
        if form == "jsonl":
            console.emit_json_lines([facts])
        elif form == "table":
            lines = map(printable, facts_lines(facts, arguments.settings.clock_ghz))
            console.emit("\n".join(lines) + "\n", form, arguments.ascii)
    if form in ("csv", "markdown"):
        console.emit(render(facts_table(found), form), form)
    return 2 if len(found) < len(paths) else int(any(facts["reason"] for facts in found))


def _head(path: str) -> bytes:
    """Without the NUL bytes of UTF-16. A pipe can be read only once, so it counts as a log."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(4096).replace(b"\0", b"")


def _examine(path: str, arguments: Namespace, saved: Set[str]) -> Facts:
    settings, head, operator = arguments.settings, _head(path), None
    if os.path.isdir(path):
        recording = read_recording(Path(path), settings)
    elif head and (path.endswith(".json") or _TRACE_START.match(head)):
        recording = Recording(path, path, trace=read_trace(path, msprof.clock_ghz(settings)))
    elif head and (path.endswith(".csv") or _TABLE_HEADER.search(head)):
        recording = Recording(path, path, durations=tuple(msprof.read_table(path)))
    else:
        log = read_log(path)
        operator = _operator_of(log)
        repository = operator and operator.repository or "ops-math"
        context = Context(operator, settings.soc, log.vendor or DEFAULT_VENDOR, repository)
        main = log.main_program(operator)
        reasons = (log.diagnose(program, context) for program in (main, *log.programs))
        recording = Recording(path, path, main.verdict, next(filter(None, reasons), None), log=log)
    if recording.log and arguments.save_outputs:
        _save_dumps(recording.log, os.path.join(arguments.save_outputs, safe_file_name(Path(path).stem)), saved)
    return facts_of(recording, recording.log.main_program(operator) if recording.log else None)


def _operator_of(log: Log) -> Optional[OperatorSpec]:
    if not (log.operator and NAME.match(log.operator)):
        return None
    return Registry().get(log.operator) or OperatorSpec(log.operator)


def _save_dumps(log: Log, stem: str, saved: Set[str]) -> None:
    """A missing value becomes NaN, so integers with gaps are saved as float64. bfloat16 becomes float32."""
    for dump in log.dumps:
        name = re.sub("_t$", "", dump.dtype.lower())
        values = np.array([math.nan if value is None else value for value in dump.values])
        is_integer = re.fullmatch(r"u?int(8|16|32|64)", name) and values.dtype.kind in "iu"
        kind = name if is_integer else _SAVED_AS.get(name, "float64")
        path = next(p for n in range(len(saved) + 1) if (p := f"{stem}.desc{dump.desc}.{n}.npy") not in saved)
        saved.add(path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with np.errstate(all="ignore"):
            np.save(path, values.astype(kind).reshape(dump.shape))
        console.notice(f"saved {path}")
