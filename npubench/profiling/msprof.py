"""The times that `msprof op` prints and tabulates, and the clock of its traces."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import List, Optional

from npubench.model.errors import UsageError
from npubench.model.settings import Settings
from npubench.system.decoding import encoding_of

PART = re.compile(r"(Ascend9(?:50(?:PR|DT)_\w{4}|10B\d))")
TIME_COLUMN = "Task Duration(us)"
_MOST_DURATIONS = 10_000
# The parts that are not at 1.65 GHz, from msopprof's sim_defs.h.
_CLOCKS_GHZ = {r"_95(9[12569]|A[12])": 1.8, "910B1": 1.85, "910B[23]": 1.8}
_CORE = re.compile(r"(core\d+\.\w+core\d+)[ \t]+(\d+\.?\d*)[ \t]+\d")
_TASK = re.compile(r"Op Name: *(\S{1,200})|Task Duration\(us\): *(\d+\.?\d*)")


@dataclass(frozen=True)
class Duration:
    name: str  # of a simulated core, or of an operator on a card
    time_us: float
    is_simulated: bool


def clock_ghz(settings: Settings, part: Optional[str] = None) -> float:
    """A clock that the user chose comes first, and then the part that --soc or a log names."""
    known = (ghz for name, ghz in _CLOCKS_GHZ.items() if re.search(name, f"{settings.soc} {part}", re.I))
    return settings.npu_clock_ghz or next(known, settings.clock_ghz)


class DurationParser:
    def __init__(self) -> None:
        self.found: List[Duration] = []
        self._operator = "the operator"

    def feed(self, text: str) -> None:
        self.found += [Duration(core, float(time_us), True) for core, time_us in _CORE.findall(text)]
        for name, time_us in _TASK.findall(text) if "Op Name" in text or TIME_COLUMN in text else ():
            self._operator = name or self._operator
            self.found += [Duration(self._operator, float(time_us), False)] if time_us else []
        del self.found[_MOST_DURATIONS:]


def read_table(path: str) -> List[Duration]:
    """OpBasicInfo.csv, or any other table of msprof with that column."""
    data = Path(path).read_bytes()
    text = data.decode(encoding_of(data), "replace").lstrip("\ufeff")
    header = re.search(r"(?im)^.*?([,;\t|]) *\"?Task Duration ?\(us\)", text)
    if not header:
        raise UsageError(f"{path} has no column {TIME_COLUMN}: name msprof's OpBasicInfo.csv")
    durations = []
    rows = csv.reader(io.StringIO(text[header.start() :], newline=None), delimiter=header[1], skipinitialspace=True)
    try:
        names = [name.replace(" ", "").strip().lower() for name in next(rows)]
        for cells in (dict(zip(names, map(str.strip, row))) for row in rows if "".join(row).strip()):
            time_us = float(cells["taskduration(us)"])
            if not 0 <= time_us < math.inf:
                raise ValueError(time_us)
            durations.append(Duration(cells["opname"], time_us, False))
    except (KeyError, ValueError, csv.Error) as error:
        number = text.count("\n", 0, header.start()) + rows.line_num
        raise UsageError(
            f"{path}, line {number}: it needs an Op Name, and a {TIME_COLUMN} such as 1.5: use msprof's own file"
        ) from error
    return durations
