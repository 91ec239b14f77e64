"""`inspect`: figures and diagnoses from logs, traces and record folders that the user saved."""

import math
import os
import re
from argparse import Namespace
from pathlib import Path
from typing import Optional, Set

from npubench.backends.ascend.package import DEFAULT_VENDOR
from npubench.cli import console
from npubench.model.errors import UsageError, explain
from npubench.model.operator import NAME, OperatorSpec
from npubench.operators.catalogue import OPERATORS
from npubench.profiling.diagnoses import Context
from npubench.profiling.log import Log, read_log
from npubench.reports.inspection import Facts, facts_lines, facts_of, facts_table
from npubench.reports.tables import render
from npubench.system.paths import safe_file_name
from npubench.system.text_width import printable


def main(arguments: Namespace) -> int:
    form, paths = arguments.format or "table", arguments.files
    if len(paths) > 1 and all(map(os.path.isdir, paths)) and not arguments.save_outputs:
        from npubench.cli.kernels import show_race
        from npubench.profiling.recordings import read_recording

        return show_race([read_recording(Path(path)) for path in paths], arguments)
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
            lines = map(printable, facts_lines(facts, arguments.settings.npu_clock_ghz))
            console.emit("\n".join(lines) + "\n", form, arguments.ascii)
    if form in ("csv", "markdown"):
        console.emit(render(facts_table(found), form), form)
    return 2 if len(found) < len(paths) else int(any(facts["reason"] for facts in found))


def _is_trace(path: str) -> bool:
    if not os.path.isfile(path):  # a pipe can be read only once
        return False
    with open(path, "rb") as file:
        return path.endswith(".json") or bool(re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', file.read(4096)))


def _examine(path: str, arguments: Namespace, saved: Set[str]) -> Facts:
    log: Optional[Log]
    if os.path.isdir(path):
        from npubench.profiling.recordings import read_recording

        recording = read_recording(Path(path))
        log = recording.log
        facts = facts_of(path, log, log.main_program(None) if log else None, recording.trace, recording.reason)
    elif _is_trace(path):
        from npubench.profiling.trace import read_trace

        return facts_of(path, None, None, read_trace(path), None)
    else:
        log = read_log(path)
        known = {operator.name: operator for operator in OPERATORS}
        name = log.operator if log.operator and NAME.match(log.operator) else None
        operator = (known.get(name) or OperatorSpec(name)) if name else None
        context = Context(operator, arguments.settings.soc, log.vendor or DEFAULT_VENDOR)
        main = log.main_program(operator)
        reasons = (log.diagnose(program, context) for program in (main, *log.programs))
        facts = facts_of(path, log, main, None, next(filter(None, reasons), None))
    if log and arguments.save_outputs:
        _save_dumps(log, os.path.join(arguments.save_outputs, safe_file_name(Path(path).stem)), saved)
    return facts


def _save_dumps(log: Log, stem: str, saved: Set[str]) -> None:
    """A missing value becomes NaN, so integers with gaps are saved as float64. bfloat16 becomes float32."""
    import numpy as np

    for dump in log.dumps:
        name = {"half": "float16", "float": "float32"}.get(dump.dtype.lower(), re.sub("_t$", "", dump.dtype.lower()))
        values = np.array([math.nan if value is None else value for value in dump.values])
        is_integer = re.fullmatch(r"u?int(8|16|32|64)", name) and values.dtype.kind in "iu"
        kind = (
            name
            if is_integer or name in ("float16", "float32")
            else "float32"
            if name in ("bfloat16", "bf16")
            else "float64"
        )
        path = next(p for n in range(len(saved) + 1) if (p := f"{stem}.desc{dump.desc}.{n}.npy") not in saved)
        saved.add(path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with np.errstate(all="ignore"):
            np.save(path, values.astype(kind).reshape(dump.shape))
        console.notice(f"saved {path}")
