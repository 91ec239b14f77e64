"""Rebuilds the custom package with the documented commands, and installs it."""

import contextlib
import signal
import time
from dataclasses import replace
from typing import Dict, Iterator, Optional, Sequence

from npubench.backends.ascend.cann import Cann, find_cann
from npubench.backends.ascend.cann_environment import package_held
from npubench.backends.ascend.checkout import find_checkout
from npubench.backends.ascend.package import (
    CUSTOM_PATH,
    DEFAULT_VENDOR,
    Package,
    build_arguments,
    find_package,
    installed_packages,
    vendors_folder,
)
from npubench.backends.job import Watch
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings
from npubench.system import paths, processes

BUILD_TIMEOUT_S = 12 * 3600


def rebuild(settings: Settings, operators: Sequence[OperatorSpec], watch: Watch) -> None:
    cann, checkout = find_cann(settings), find_checkout(settings)
    is_new_vendor = settings.vendor and all(package.vendor != settings.vendor for package in installed_packages(cann))
    package = None if is_new_vendor else find_package(cann, settings)
    vendor = package.vendor if package else settings.vendor or DEFAULT_VENDOR
    install_flags = _install_flags(cann, package)
    wanted = [name for operator in operators for name in operator.build_folders if checkout.folders_named(name)]
    if not wanted:
        raise SideError(f"ops-math has no folder {operators[0].build_folders[0]} in {checkout.path}: check --ops-math")
    # The installer would take this variable for the place to install to.
    environment = {name: value for name, value in cann.environment.items() if name != CUSTOM_PATH}
    environment["PWD"] = str(checkout.path)

    with checkout.in_use(watch):
        # Installing replaces the package's library, so whatever it holds is built again.
        command = build_arguments(settings.soc, [*wanted, *(package.held_folders(checkout) if package else ())], vendor)
        started_ns = time.time_ns()
        _step("build", command, str(checkout.path), environment, watch)
        built = checkout.path.glob(f"build_out/cann-ops-math-{vendor}[-_]linux*.run")
        installer = next((path for path in built if path.stat().st_mtime_ns >= started_ns - 2e9), None)
        if not installer:
            raise SideError(f"`{' '.join(command)}` left no new .run file in build_out: see its output")
        with package_held(cann, watch, to_install=True):
            watch.checkpoint()
            with _uninterrupted():  # half a package is worse than either whole one
                steady = Watch(watch.enter, watch.output)
                _step("install", [str(installer), "--quiet", *install_flags], str(checkout.path), environment, steady)
            installed = find_package(cann, replace(settings, vendor=vendor))
            assert installed
            installed.date_back_to(started_ns)  # so that an edit made during the build counts as newer


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _install_flags(cann: Cann, package: Optional[Package]) -> Sequence[str]:
    usual = vendors_folder(cann).parent
    root = package.path.parent.parent if package else usual
    if package and package.path != root / "vendors" / f"{package.vendor}_math":
        raise SideError(
            f"the installer cannot replace {package.path}, which is not in a vendors folder: install by hand"
        )
    if not paths.is_writable(root):
        raise SideError(
            f"{root} is read-only: run the package's .run file with --install-path=DIR, "
            f"and set {CUSTOM_PATH} as it says"
        )
    return [] if root == usual else [f"--install-path={root}"]


def _step(stage: str, command: Sequence[str], folder: str, environment: Dict[str, str], watch: Watch) -> None:
    watch.enter(stage, " ".join(command))
    watch.output(f"$ {' '.join(command)}\n".encode())
    outcome = processes.run(command, BUILD_TIMEOUT_S, watch, cwd=folder, env=environment, terminal=True)
    if outcome.code != 0:
        errors = (line.strip() for line in outcome.text.splitlines() if "error" in line.lower())
        raise SideError(f"the package's {stage} {outcome.ending}: {next(errors, outcome.last_line)[:300]}")
