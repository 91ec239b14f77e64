"""CANN's CPU mode, the twin: whether it is there, and what its log says."""

import re
from typing import Optional, Sequence

from npubench.backends import table
from npubench.backends.ascend.cann import Cann, chip_of
from npubench.backends.ascend.target import Target
from npubench.model.errors import SideError
from npubench.model.settings import Settings

LIMITS = "the twin has no time. It runs each core in order, so only its checker npuchk can see missing synchronisation"
NO_PURE_SIMT = "CANN's CPU twin does not run pure SIMT kernels: use --npu simulator"
# As in asc-devkit's CMakeASCInformation.cmake.
_MODELS = {"dav_3510": "Ascend950PR_9599", "dav_2201": "Ascend910B1", "dav_2002": "Ascend310P1"}
# A failed check of an API's arguments, which need not stop the core (asc-tools, kernel_log.h and kern_fwk.h).
_FAILED_CHECK = re.compile(r"^(?:\[ERROR\](?:\[[^\n]*?\]){2,4}\[\d+\]|\[NPUCHECK ERROR\]:) (.+)", re.M)
# Where there is one, the cause comes before that line (kernel_check_params.h).
_CAUSE = re.compile(r"^\[ERROR\](\w.+)", re.M)
_TOO_MANY_BLOCKS = re.compile(r"^The input numBlocks (\d+) exceed max core num", re.M)  # stub_base.cpp
# Each core is a process, so lines of the others may come between these two.
_CRASHED_CORE = re.compile(r"^\[ERROR\]\[(\w+)\]\[pid \d+\] error happened", re.M)
_SIGNAL = re.compile(r"^(SIG\w+) Signal \((.*)\) catched", re.M)


def twin_target(cann: Cann, settings: Settings) -> Target:
    model = _MODELS.get(chip_of(settings.soc))
    if not model:
        raise SideError(f"CANN has no CPU twin for --soc {settings.soc}: use --npu simulator")
    folder = cann.home / "tools" / "tikicpulib" / "lib" / model
    if not folder.is_dir():
        raise SideError(f"this CANN has no {settings.soc} CPU twin ({folder} is missing): install CANN 9.1 or newer")
    return Target(table.TWIN, f"CANN CPU twin ({settings.soc.capitalize()})", f"{settings.soc} CPU twin", settings)


def fault_in(text: str, sources: Sequence[str]) -> Optional[str]:
    """What went wrong in a core, with the innermost of the user's lines in its backtrace."""
    check, core, signal = _FAILED_CHECK.search(text), _CRASHED_CORE.search(text), _SIGNAL.search(text)
    frame = re.search(rf" at ((?:{'|'.join(map(re.escape, sources))}):\d+)", text)
    place = f" at {frame[1]}" if frame else ""
    if blocks := _TOO_MANY_BLOCKS.search(text):
        return (
            f"the 910B's twin takes at most 50 blocks of a vector kernel and 25 of another, not {blocks[1]}: "
            "launch fewer under #ifdef ASCENDC_CPU_DEBUG, or use --npu simulator"
        )
    if check:
        cause = _CAUSE.search(text, 0, check.start()) or check
        return f"the twin found an error{place}: {cause[1].strip()[:300]}"
    if core and signal:
        return f"{core[1]} of the twin crashed with {signal[1]} ({signal[2]}){place}: see the backtrace in the log"
    return None
