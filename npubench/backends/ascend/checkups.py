"""The NPU side's lines of `doctor`."""

import contextlib
import os
import re
import shutil
from typing import List

from npubench.backends import table
from npubench.backends.ascend.asc_build import find_compiler
from npubench.backends.ascend.cann import INSTALL_CANN, Cann, card_files, find_cann, locate_script
from npubench.backends.ascend.card import find_card
from npubench.backends.ascend.checkout import (
    OPS_MATH,
    REPOSITORIES,
    MissingCheckout,
    Repository,
    find_checkout,
    present_checkouts,
)
from npubench.backends.ascend.package import find_package
from npubench.backends.checkup import Checkup, Health
from npubench.model.errors import SideError
from npubench.model.settings import Settings
from npubench.profiling.diagnoses import INSTALL_OPS

# One simulator was seen using 1.4 cores, and one npusim 7 GB.
_CORES_A_JOB, _BYTES_A_JOB = 1.5, 7e9
_NEEDED_TOOLS = ("cmake", "make")
_OPTIONAL_TOOLS = {"gawk": "for release 9.0", "patch": "to build a package", "dos2unix": "to build a package"}


def checkups(settings: Settings) -> List[Checkup]:
    """Without CANN, nothing that depends on it gets a line."""
    try:
        cann = find_cann(settings)
    except SideError as error:
        if locate_script(settings):
            return [Checkup("CANN", Health.BROKEN, str(error))]
        use = f"for the card at {card_files()[0]}" if card_files() else "for Huawei's compiler and simulator"
        return [Checkup("CANN", Health.OPTIONAL, f"{use}: {INSTALL_CANN}")]
    lines = [Checkup("CANN", Health.OK, f"{cann.version or 'unknown version'} in {cann.home}")]
    lines += [_ops_package(cann), _simulator(cann, settings), _compiler(cann), _card(cann, settings)]
    present = present_checkouts(settings)
    for repository in REPOSITORIES.values():
        lines.append(_checkout(cann, settings, repository))
        if any(checkout.repository == repository for checkout in present):
            lines.append(_package(cann, settings, repository))
    return [*lines, *(_tool(cann, tool) for tool in (*_NEEDED_TOOLS, *_OPTIONAL_TOOLS)), _jobs()]


def _tool(cann: Cann, tool: str) -> Checkup:
    if path := shutil.which(tool, path=cann.environment.get("PATH")):
        return Checkup(tool, Health.OK, path)
    if tool in _OPTIONAL_TOOLS:
        return Checkup(tool, Health.OPTIONAL, f"{_OPTIONAL_TOOLS[tool]}: sudo apt install {tool}")
    return Checkup(tool, Health.MISSING, "not found", f"sudo apt install {tool}")


def _ops_package(cann: Cann) -> Checkup:
    if cann.has_ops_package:
        return Checkup("CANN operators", Health.OK, f"libraries in {cann.home / 'lib64'}")
    detail = "the toolkit has none: ops-nn and all built-in kernels need them"
    return Checkup("CANN operators", Health.MISSING, detail, INSTALL_OPS)


def _simulator(cann: Cann, settings: Settings) -> Checkup:
    try:
        return Checkup("simulator", Health.OK, f"libraries in {cann.require_simulator(settings.soc)}")
    except SideError as error:
        is_needed = settings.npu != table.CARD.name
        return Checkup("simulator", Health.BROKEN if is_needed else Health.MISSING, str(error))


def _compiler(cann: Cann) -> Checkup:
    try:
        return Checkup("bisheng", Health.OK, find_compiler(cann))
    except SideError as error:
        return Checkup("bisheng", Health.MISSING, str(error), INSTALL_CANN)


def _card(cann: Cann, settings: Settings) -> Checkup:
    try:
        card = find_card(cann, settings)
    except SideError as error:
        if card_files():
            return Checkup("Ascend card", Health.MISSING, str(error))
        return Checkup("Ascend card", Health.OPTIONAL, "for real times: borrow one by --npu card --npu-via 'ssh HOST'")
    return Checkup("Ascend card", Health.OK, f"{card.name} is device {card.number}, for --npu card")


def _checkout(cann: Cann, settings: Settings, repository: Repository) -> Checkup:
    version = cann.version
    try:
        checkout = find_checkout(settings, repository)
    except MissingCheckout:
        return Checkup(repository.name, Health.OPTIONAL, f"for its aclnn functions: {repository.clone_line(version)}")
    except SideError as error:
        return Checkup(repository.name, Health.BROKEN, str(error))
    release = checkout.release
    tag = re.match(r"v(\d+\.\d+)\.", release or "")
    differs = tag and version and not version.startswith(f"{tag[1]}.")
    fix = f"Huawei advises the tag that matches CANN: git checkout v{version}" if differs else None
    return Checkup(repository.name, Health.OK, f"{release or 'unknown release'} in {checkout.path}", fix)


def _package(cann: Cann, settings: Settings, repository: Repository) -> Checkup:
    subject = "custom package" if repository == OPS_MATH else f"{repository.name} package"
    try:
        package = find_package(cann, settings, repository)
    except SideError as error:
        return Checkup(subject, Health.BROKEN, str(error))
    fix = "run `build --npu simulator OP`, which builds and installs one"
    if not package:
        fallback = "CANN's built-in kernels would run" if cann.has_ops_package else "no aclnn function can run"
        return Checkup(subject, Health.MISSING, f"none, so {fallback}", fix)
    place, kernels = f"{package.vendor} in {package.path}", package.kernels(settings.soc)
    if not kernels:
        return Checkup(subject, Health.MISSING, f"{place} has no kernel for {settings.soc}", f"check --soc, or {fix}")
    return Checkup(subject, Health.OK, f"{place}, with {len(kernels)}: {' '.join(kernels)}")


def _jobs() -> Checkup:
    cores = max(len(os.sched_getaffinity(0)) - os.getloadavg()[0], 0)
    free_bytes = 0
    with contextlib.suppress(OSError), open("/proc/meminfo") as lines:
        free_bytes = sum(int(line.split()[1]) << 10 for line in lines if line.startswith("MemAvailable"))
    jobs = max(int(min(cores / _CORES_A_JOB, free_bytes / _BYTES_A_JOB)), 1)
    return Checkup(
        "parallel runs", Health.OK, f"--jobs {jobs} suits {cores:.1f} free cores and {free_bytes / 1e9:.0f} GB free"
    )
