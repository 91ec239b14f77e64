"""A real Ascend card: what it is, its lock, and the environment of a run on it."""

import contextlib
import re
import sys
from dataclasses import dataclass
from typing import Dict, Iterator, Mapping

from npubench.backends.ascend.cann import CHIPS, Cann
from npubench.model.errors import SideError
from npubench.model.settings import Settings
from npubench.system import locks, processes
from npubench.system.progress import Progress

# It runs in a child, which has CANN's library path and may crash.
_PROBE = """
import ctypes, os, sys
acl = ctypes.CDLL("libascendcl.so", ctypes.RTLD_GLOBAL)
acl.aclrtGetSocName.restype = ctypes.c_char_p
for function, argument in (("aclInit", None), ("aclrtSetDevice", int(sys.argv[1]))):
    status = getattr(acl, function)(argument)
    if status:
        sys.exit("%s gave %d" % (function, status))
print("SOC_NAME=" + acl.aclrtGetSocName().decode(), flush=True)
acl.aclrtResetDevice(int(sys.argv[1]))
acl.aclFinalize()
"""
# Otherwise ops-math's build.sh turns on logs that distort the timing.
_QUIET = {"ASCEND_SLOG_PRINT_TO_STDOUT": "0", "ASCEND_GLOBAL_LOG_LEVEL": "3"}


@dataclass(frozen=True)
class Card:
    number: int
    name: str  # such as Ascend950PR_9579

    @property
    def soc(self) -> str:
        """As --soc spells it."""
        name = self.name.lower().replace("ascend910_95", "ascend950")  # the 950's earlier name
        if name == "ascend910b":  # a first-generation 910. The A2 parts have a digit after the B
            return "ascend910"
        return max(filter(name.startswith, CHIPS), key=len, default=name)

    @contextlib.contextmanager
    def held(self, environment: Mapping[str, str], progress: Progress) -> Iterator[Dict[str, str]]:
        """Waits until no other run measures on it, and yields the environment for ours."""
        visible = re.findall(r"\d+", environment.get("ASCEND_RT_VISIBLE_DEVICES", ""))
        physical = visible[self.number] if self.number < len(visible) else str(self.number)
        with locks.held(locks.machine_wide("ascend card", physical), progress, f"another run on card {self.number}"):
            yield {**_without_simulator(environment), **_QUIET, "NPUBENCH_CARD": str(self.number)}


def _without_simulator(environment: Mapping[str, str]) -> Dict[str, str]:
    """build.sh leaves a libruntime.so in the simulator's folder, which would take the place of the card's."""
    folders = environment.get("LD_LIBRARY_PATH", "").split(":")
    kept = (folder for folder in folders if folder and not re.search(r"/simulator(/[^/]+/lib)?/*$", folder))
    return {**environment, "LD_LIBRARY_PATH": ":".join(kept)}


def find_card(cann: Cann, settings: Settings) -> Card:
    command = [sys.executable, "-I", "-S", "-c", _PROBE, str(settings.device)]
    outcome = processes.run(command, timeout_s=120, env={**_without_simulator(cann.environment), **_QUIET})
    named = re.search(r"SOC_NAME=([\w-]+)", outcome.text)
    if not named:
        raise SideError(
            f"Ascend card {settings.device} cannot be used ({outcome.last_line or 'the probe ' + outcome.ending}): "
            "check `npu-smi info` and --device, or borrow a card with --npu-via 'ssh HOST'"
        )
    return Card(settings.device, named[1])
