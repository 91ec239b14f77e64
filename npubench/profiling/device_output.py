"""What an Ascend C kernel prints: printf lines by block, and tensor dumps."""

import math
import re
from dataclasses import dataclass
from typing import List, Optional, Tuple, Union

from npubench.profiling.printed import NUMBER

MOST_PRINTS = 10_000
MOST_DUMPS = 1_000
MOST_DUMPED_VALUES = 1 << 20
_MOST_UNCLAIMED_LINES = 200

_STAMP = re.compile(r"(?:\[\d{4}-\d\d-\d\d [\d:]{8}\] ?)?(?:\[user\] ?)?")
_BLOCK = re.compile(r"\[(AI[VC]) Block (\d{1,9})(?:/\d+)?\] ?")
_HOST_LINE = re.compile(r"\[(?i:info|error|warn\w*|debug|DRVSTUB_LOG|Hardware)\]|Model RUN TIME")
_HEADER = re.compile(r"DumpTensor: *desc=(\d{1,20}),.*?data_type=(\w+), *position=(\w+)")
_SHAPE = re.compile(r"shape is \[((?:\d{1,9}[, ]*){1,8})\]")
_LIST_LINE = re.compile(r"[\[\]\s,\d.+\-einfatyEINFATY]+\Z")
_VALUE = re.compile(rf"{NUMBER}|-", re.I)

Value = Union[float, int, None]


@dataclass(frozen=True)
class Print:
    block: Optional[str]  # "AIV 0"; None inside a simd_vf function, which prints no prefix
    text: str


@dataclass(frozen=True)
class Dump:
    block: Optional[str]
    desc: int
    dtype: str
    position: str
    shape: Tuple[int, ...]
    values: Tuple[Value, ...]  # None where the dump has `-`


class _OpenDump:
    def __init__(self, header: "re.Match[str]", block: Optional[str]) -> None:
        self.block = block
        self.desc, self.dtype, self.position = int(header[1]), header[2], header[3]
        self.stated_shape: Tuple[int, ...] = ()
        self.values: List[Value] = []
        self.depth = 0
        self.lists_at_depth = [0] * 8

    def take(self, line: str, room: int) -> None:
        for bracket in re.findall(r"[\[\]]", line):
            if bracket == "[" and 0 <= self.depth < len(self.lists_at_depth):
                self.lists_at_depth[self.depth] += 1
            self.depth += 1 if bracket == "[" else -1
        for word in _VALUE.findall(line)[: max(room - len(self.values), 0)]:
            is_integer = "int" in self.dtype.lower() and word.lstrip("-").isdigit() and len(word) < 22
            self.values.append(None if word == "-" else int(word) if is_integer else float(word))

    def close(self) -> Dump:
        counts = [*filter(None, self.lists_at_depth), len(self.values)]
        nested = tuple(inner // outer for outer, inner in zip(counts, counts[1:]))
        # A dump that was cut off fills neither shape, and stays flat.
        shape = next((s for s in (self.stated_shape, nested) if s and math.prod(s) == len(self.values)), None)
        return Dump(self.block, self.desc, self.dtype, self.position, shape or (len(self.values),), tuple(self.values))


class DeviceOutput:
    def __init__(self) -> None:
        self.prints: List[Print] = []
        self.dumps: List[Dump] = []
        self.is_cut = False
        self._dump: Optional[_OpenDump] = None
        self._room = MOST_DUMPED_VALUES
        self._awaiting_text: List[str] = []  # prefixes that arrived without their text
        # Lines after a device line. Another device line shows that they were the device's too.
        self._unclaimed: Optional[List[Print]] = None

    def feed(self, text: str) -> None:
        wants_prints = len(self.prints) < MOST_PRINTS and (" Block " in text or "[simd_vf]" in text)
        wants_dumps = self._room > 0 and len(self.dumps) < MOST_DUMPS and "DumpTensor" in text
        if wants_prints or wants_dumps or self._dump or self._awaiting_text:
            for line in text.split("\n"):
                self._take(line[_STAMP.match(line).end() :].rstrip())  # type: ignore[union-attr]
        else:
            self._unclaimed = None
        self.is_cut = len(self.prints) >= MOST_PRINTS or len(self.dumps) >= MOST_DUMPS or self._room <= 0

    def _take(self, line: str) -> None:
        if not line:
            return
        if "DumpTensor" in line and (header := _HEADER.search(line)):
            self.close_dump()
            named = [" ".join(block) for block in _BLOCK.findall(line)] or self._awaiting_text[:1]
            self._awaiting_text = []
            if len(self.dumps) < MOST_DUMPS and self._room > 0:
                self._dump = _OpenDump(header, named[-1] if named else None)
        elif not (self._dump and self._continue_dump(self._dump, _BLOCK.sub("", line))):
            self._take_print(line)

    def _continue_dump(self, dump: _OpenDump, line: str) -> bool:
        if shape := _SHAPE.search(line):
            dump.stated_shape = tuple(map(int, re.findall(r"\d+", shape[1])))
        elif _LIST_LINE.match(line):
            dump.take(line, self._room)
            if dump.depth <= 0:
                self.close_dump()
        elif not _HOST_LINE.search(line):
            self.close_dump()
            return False
        return True

    def close_dump(self) -> None:
        if self._dump:
            self.dumps.append(self._dump.close())
            self._room -= len(self._dump.values)
            self._dump = None

    def _take_print(self, line: str) -> None:
        before, *rest = _BLOCK.split(line)
        claimed = []
        if _HOST_LINE.search(before):
            self._unclaimed = None if not rest else []
        elif before and self._awaiting_text:
            claimed.append(Print(self._awaiting_text.pop(0), before[:1000]))
        elif before.startswith("[simd_vf]"):
            claimed.append(Print(None, before[:1000]))
        elif before and self._unclaimed is not None and len(self._unclaimed) < _MOST_UNCLAIMED_LINES:
            self._unclaimed.append(Print(None, before[:1000]))
        for core, number, text in zip(rest[::3], rest[1::3], rest[2::3]):
            self._awaiting_text = [*self._awaiting_text[-_MOST_UNCLAIMED_LINES:], f"{core} {number}"]
            if text.strip():
                claimed.append(Print(self._awaiting_text.pop(), text.rstrip()[:1000]))
        if claimed:
            self.prints += [*(self._unclaimed or ()), *claimed][: MOST_PRINTS - len(self.prints)]
            self._unclaimed = []
