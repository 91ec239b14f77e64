"""The NPU side's lines of `doctor`."""

import contextlib
import os
import shutil
from typing import List, Optional

from npubench.backends.ascend.cann import INSTALL_CANN, Cann, find_cann, locate_script
from npubench.backends.ascend.checkout import CLONE, Checkout, find_checkout, locate_checkout
from npubench.backends.ascend.package import DEFAULT_VENDOR, build_line, find_package
from npubench.backends.job import Checkup, Health
from npubench.model.errors import SideError
from npubench.model.settings import Settings

# One simulator was seen using 1.4 cores, and one npusim 7 GB.
_CORES_A_JOB, _BYTES_A_JOB = 1.5, 7e9


def checkups(settings: Settings) -> List[Checkup]:
    cann: Optional[Cann] = None
    checkout: Optional[Checkout] = None
    try:
        cann = find_cann(settings)
        lines = [Checkup("CANN", Health.OK, f"{cann.version or 'unknown version'} in {cann.home}")]
    except SideError as error:
        lines = [_absent("CANN", locate_script(settings), error, INSTALL_CANN)]
    lines.append(_simulator(cann, settings))
    try:
        checkout = find_checkout(settings)
        lines.append(Checkup("ops-math", Health.OK, f"{checkout.release or 'unknown release'} in {checkout.path}"))
    except SideError as error:
        lines.append(_absent("ops-math", settings.ops_math or locate_checkout(settings).exists(), error, CLONE))
    lines.append(_package(cann, settings))
    for tool in ("cmake", "make", "gawk"):
        path = shutil.which(tool, path=cann.environment.get("PATH") if cann else None)
        needless = tool == "gawk" and not (checkout and checkout.needs_gawk)
        detail = path or "not found" + (" (only ops-math 9.0 needs it)" if needless else "")
        lines.append(
            Checkup(tool, Health.OK if path else Health.MISSING, detail, None if path else f"sudo apt install {tool}")
        )
    return [*lines, _jobs()]


def _absent(subject: str, expected: object, error: SideError, fix: str) -> Checkup:
    return (
        Checkup(subject, Health.BROKEN, str(error)) if expected else Checkup(subject, Health.MISSING, "not found", fix)
    )


def _simulator(cann: Optional[Cann], settings: Settings) -> Checkup:
    if not cann:
        return Checkup("simulator", Health.MISSING, "its libraries come with CANN", INSTALL_CANN)
    try:
        return Checkup("simulator", Health.OK, f"libraries in {cann.require_simulator(settings.soc)}")
    except SideError as error:
        return Checkup("simulator", Health.BROKEN, str(error))


def _package(cann: Optional[Cann], settings: Settings) -> Checkup:
    subject = "custom package"
    try:
        package = find_package(cann, settings) if cann else None
    except SideError as error:
        return Checkup(subject, Health.BROKEN, str(error))
    if package:
        held = package.api_stems()
        return Checkup(subject, Health.OK, f"{package.vendor} in {package.path}, with {len(held)}: {' '.join(held)}")
    vendor = settings.vendor or DEFAULT_VENDOR
    fix = f"in ops-math: {build_line(settings.soc, ['abs'], vendor)} && build_out/cann-ops-math-{vendor}_linux-*.run"
    return Checkup(subject, Health.MISSING, "none, so CANN's built-in kernels would run" if cann else "not found", fix)


def _jobs() -> Checkup:
    cores = max(len(os.sched_getaffinity(0)) - os.getloadavg()[0], 0)
    free_bytes = 0
    with contextlib.suppress(OSError), open("/proc/meminfo") as lines:
        free_bytes = sum(int(line.split()[1]) << 10 for line in lines if line.startswith("MemAvailable"))
    jobs = max(int(min(cores / _CORES_A_JOB, free_bytes / _BYTES_A_JOB)), 1)
    return Checkup(
        "parallel runs", Health.OK, f"--jobs {jobs} suits {cores:.1f} free cores and {free_bytes / 1e9:.0f} GB free"
    )
