"""Reads the output of build.sh, the simulator or npusim as it streams, in bounded memory."""

import codecs
import math
import re
from dataclasses import dataclass
from typing import Dict, List, Mapping, Optional, Tuple

from npubench.model.operator import OperatorSpec
from npubench.model.verdict import SHOWN_OUTPUTS
from npubench.profiling import diagnoses
from npubench.profiling.device_output import DeviceOutput, Dump, Print
from npubench.profiling.diagnoses import Context, Sign
from npubench.profiling.msprof import PART, Duration, DurationParser
from npubench.profiling.printed import NUMBER
from npubench.profiling.verdicts import Verdict, verdict_in, worst
from npubench.system.decoding import encoding_of
from npubench.system.text_width import without_escapes

MOST_LISTED = 100_000  # launches or outputs; the sum of ticks counts every launch
MOST_CLOCKS = 1_000
MOST_PROGRAMS = 1_000
KEPT_PRINTS, _KEPT_DUMPS = 20, 10
_LONGEST_LINE = 1 << 22
_IDLE_TICKS = 100  # a run without a kernel gives 8, and the smallest launch about 1,800

_PROGRAM = re.compile(r"Start (?:compile and run examples file: *|to run example,op_name:\w+ example_name:)(\S{0,500})")
_OPERATOR = re.compile(r"Start to run examples?, ?(?:op_)?name:(\w{1,100})")
_VENDOR = re.compile(r"pkg_mode:cust vendor_name:([\w-]{1,100})")
_TICKS = re.compile(r"Total tick: *(\d{1,18})")
_SIM_TIME = re.compile(rf"Model RUN TIME: *((?i:{NUMBER})) *ms")
_SPAN = re.compile(r"\[ *(\d{1,18})\] *\[(block_start|block_end|TASK_BEGIN|TASK_DONE) *\]")
_RESULT = re.compile(rf"esult(\w{{0,20}})\[(\d{{1,9}})\] *(?:is *:|=|:) *((?i:{NUMBER}))(?![\dx])")
_CLOCK = re.compile(r"ycles? *[:=] *(\d{1,18})")


@dataclass(frozen=True)
class Program:
    """One run of the simulator. One build.sh command may make several."""

    name: Optional[str]
    ticks: Optional[int]
    kernel_ticks: Optional[int]
    sim_time_ms: Optional[float]
    launches: int
    launch_ticks: Tuple[int, ...]
    outputs: Tuple[float, ...]
    verdict: Optional[Verdict]  # the program's own
    started: bool
    signs: Mapping[Sign, str]

    @property
    def ran_no_kernel(self) -> bool:
        return self.ticks is not None and self.ticks < _IDLE_TICKS and not self.launches


@dataclass(frozen=True)
class Log:
    programs: Tuple[Program, ...]
    operator: Optional[str]
    vendor: Optional[str]
    last_line: str
    clocks: Tuple[Tuple[str, int], ...]
    prints: Tuple[Print, ...]
    dumps: Tuple[Dump, ...]
    durations: Tuple[Duration, ...]
    part: Optional[str]  # such as Ascend950PR_9589
    is_cut: bool  # more was printed than is kept

    def main_program(self, operator: Optional[OperatorSpec]) -> Program:
        """The one named for the operator, else the first that does not work in place."""
        wanted = [operator.api_stem, operator.name] if operator else []
        named = {(program.name or "").lower(): program for program in reversed(self.programs)}
        plain = [program for program in self.programs if "inplace" not in (program.name or "")]
        return next((named[name] for name in wanted if name in named), (plain or self.programs)[0])

    def device_lines(self) -> Tuple[str, ...]:
        """The first lines that the kernels printed, and a line for each of their first dumps."""
        lines = [f"[{line.block}] {line.text}" if line.block else line.text for line in self.prints[:KEPT_PRINTS]]
        for dump in self.dumps[:_KEPT_DUMPS]:
            first = " ".join("-" if value is None else f"{value:g}" for value in dump.values[:SHOWN_OUTPUTS])
            shape = "x".join(map(str, dump.shape))
            lines.append(f"dump {dump.desc}, {dump.dtype} in {dump.position}, shape {shape}: {first}")
        left_out = len(self.prints) + len(self.dumps) - len(lines)
        return (*lines, f"and at least {left_out:,} more in the log") if left_out else tuple(lines)

    def diagnose(self, program: Program, context: Context) -> Optional[str]:
        if program.signs:
            return diagnoses.diagnose(program.signs, context)
        if _VENDOR.search(self.last_line):
            return diagnoses.phrase(diagnoses.SILENT_EXIT, context)
        if "Segmentation fault" in self.last_line and not program.started:
            return diagnoses.EARLY_CRASH
        if "Segmentation fault" in self.last_line and program.ticks is None:
            return diagnoses.CRASH
        if program.ran_no_kernel:
            return diagnoses.phrase(diagnoses.NO_KERNEL, context, str(program.ticks))
        if program.sim_time_ms is not None and program.ticks is None:
            return diagnoses.KILLED
        return diagnoses.ALL_ZEROS if len(program.outputs) > 1 and not any(program.outputs) else None


class _Launches:
    """A launch runs from its first start until nothing is open. Ends come out of order, and may repeat."""

    def __init__(self) -> None:
        self.ticks: List[int] = []
        self.count = self.total = 0
        self._open = self._first = self._last = 0

    def start(self, tick: int) -> None:
        if not self._open:
            self._first = self._last = tick
        self._open += 1

    def end(self, tick: int) -> None:
        if not self._open:
            return
        self._open -= 1
        self._last = max(self._last, tick)
        if not self._open:
            self.count += 1
            self.total += self._last - self._first
            if self.count <= MOST_LISTED:
                self.ticks.append(self._last - self._first)


class _ProgramParser:
    def __init__(self, name: Optional[str]) -> None:
        self.name = name
        self.ticks: Optional[int] = None
        self._sim_time_ms: Optional[float] = None
        self._blocks, self._tasks = _Launches(), _Launches()
        self._outputs: List[float] = []
        self._series: Optional[str] = None
        self._next_index: float = 0
        self._verdict: Optional[Verdict] = None
        self._started = False
        self.signs: Dict[Sign, str] = {}

    def feed(self, text: str) -> None:
        for match in _TICKS.finditer(text):
            self.ticks = int(match[1])
        for match in _SIM_TIME.finditer(text):
            self._sim_time_ms = float(match[1])
        if "[block_" in text or "[TASK_" in text:
            steps = {
                "block_start": self._blocks.start,
                "block_end": self._blocks.end,
                "TASK_BEGIN": self._tasks.start,
                "TASK_DONE": self._tasks.end,
            }
            for tick, word in _SPAN.findall(text):
                steps[word](int(tick))
        if self._next_index < math.inf:
            self._take_results(text)
        self._verdict = worst((self._verdict, verdict_in(text)))
        self._started = self._started or "Model Start Time" in text
        diagnoses.find_signs(text, self.signs)

    def _take_results(self, text: str) -> None:
        """Keeps the first series: an example may go on to print its in-place results."""
        for match in _RESULT.finditer(text):
            series = re.split(r"\W", text[max(match.start() - 30, 0) : match.start()])[-1] + match[1]
            self._series = self._series or series
            if series != self._series:
                continue
            if int(match[2]) < self._next_index or len(self._outputs) == MOST_LISTED:
                self._next_index = math.inf
                return
            self._outputs.append(float(match[3]))
            self._next_index = int(match[2]) + 1

    def finish(self) -> Program:
        launches = self._blocks if self._blocks.count else self._tasks
        return Program(
            name=self.name,
            ticks=self.ticks,
            kernel_ticks=launches.total if launches.count else None,
            sim_time_ms=self._sim_time_ms,
            launches=launches.count,
            launch_ticks=tuple(launches.ticks),
            outputs=tuple(self._outputs),
            verdict=self._verdict,
            started=self._started or bool(launches.count or self._outputs) or self.ticks is not None,
            signs=self.signs,
        )


class LogParser:
    def __init__(self, encoding: str = "utf-8") -> None:
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")
        self._rest = self._last_line = ""
        self._programs = [_ProgramParser(None)]
        self._first: Dict[re.Pattern[str], Optional[str]] = dict.fromkeys((_OPERATOR, _VENDOR, PART))
        self._durations = DurationParser()
        self._clocks: List[Tuple[str, int]] = []
        self._device = DeviceOutput()

    @property
    def has_total(self) -> bool:
        return self._programs[-1].ticks is not None

    def feed(self, data: bytes) -> None:
        text = self._rest + self._decoder.decode(data).replace("\r", "\n").replace("\xa0", " ")
        end = text.rfind("\n") + 1
        if len(text) - end > _LONGEST_LINE:
            end = len(text) - 1000  # what is held back keeps a last short message whole
        self._rest = text[end:]
        if end:
            self._take(without_escapes(text[:end]))

    def _take(self, text: str) -> None:
        self._last_line = text.rstrip()[-300:].rpartition("\n")[2] or self._last_line
        for pattern, found in self._first.items():
            if not found and (match := pattern.search(text)):
                self._first[pattern] = match[1]
        first, *rest = _PROGRAM.split(text)
        self._programs[-1].feed(first)
        for path, part in zip(rest[::2], rest[1::2]):
            name = re.sub(r".*test_aclnn_|\.cpp$", "", path)
            if self._programs[-1].name is None:
                self._programs[-1].name = name
            elif len(self._programs) < MOST_PROGRAMS:
                self._programs.append(_ProgramParser(name))
            self._programs[-1].feed(part)
        if len(self._clocks) < MOST_CLOCKS:
            self._take_clocks(text)
        self._device.feed(text)
        self._durations.feed(text)

    def _take_clocks(self, text: str) -> None:
        for match in _CLOCK.finditer(text):
            words = text[max(match.start() - 200, 0) : match.start() - 1].rpartition("\n")[2]
            # npusim's own `cycle: 248` never changes, and is no kernel time.
            if "sim time:" not in words and len(self._clocks) < MOST_CLOCKS:
                self._clocks.append((words.rpartition("] ")[2].strip(), int(match[1])))

    def finish(self) -> Log:
        self._take(without_escapes(self._rest + self._decoder.decode(b"", final=True)) + "\n")
        self._device.close_dump()
        device, programs = self._device, tuple(program.finish() for program in self._programs)
        is_cut = device.is_cut or any(max(p.launches, len(p.outputs)) >= MOST_LISTED for p in programs)
        return Log(
            programs,
            self._first[_OPERATOR],
            self._first[_VENDOR],
            self._last_line,
            tuple(self._clocks),
            tuple(device.prints),
            tuple(device.dumps),
            tuple(self._durations.found),
            self._first[PART],
            is_cut,
        )


def read_log(path: str) -> Log:
    with open(path, "rb") as file:
        data = file.read(1 << 20)
        # Whole lines, so that no character is cut in two; UTF-16 has NUL bytes, and is cut anywhere even.
        sample = data if b"\0" in data[:200] else data[: data.rfind(b"\n") + 1] or data
        parser = LogParser(encoding_of(sample))
        while data:
            parser.feed(data)
            data = file.read(1 << 18)
    return parser.finish()
