"""Rebuilds a custom package with the documented commands, and installs it."""

import contextlib
import re
import signal
import stat
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from npubench.backends import table
from npubench.backends.ascend import sources
from npubench.backends.ascend.aclnn_lookup import find_repository
from npubench.backends.ascend.cann import Cann, find_cann
from npubench.backends.ascend.cann_environment import package_held
from npubench.backends.ascend.card import find_card
from npubench.backends.ascend.checkout import OPS_MATH, Checkout, MissingCheckout, find_checkout
from npubench.backends.ascend.launched import has_kernel_for
from npubench.backends.ascend.package import (
    CUSTOM_PATH,
    Package,
    custom_paths,
    find_package,
    installed_packages,
    vendors_folder,
)
from npubench.backends.ascend.provenance import find_folders
from npubench.backends.conditions import has_users_asc
from npubench.backends.job import Kernel
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings
from npubench.operators.kernel_files import listed_kernels
from npubench.profiling.diagnoses import DEFAULT_VENDOR, Context, build_line
from npubench.system import paths, processes
from npubench.system.progress import Progress
from npubench.system.text_width import without_escapes

BUILD_TIMEOUT_S = 12 * 3600
# A good build prints lines with "error" too, such as -Werror. The compiler's own line says the most.
_ERROR_LINES = (
    r".*:\d+: (?:fatal )?error: .*",
    r"CMake Error.*(?:\n.*)?",
    r"\[ERROR\].*",
    r".*\b(?:error|\w+Error): .*",
)
# From 9.1 the installer loads each library. This one belongs to graph mode, and is not on its path.
_HARMLESS_REFUSAL = re.compile(r"libes_\w+\.so.*Shared library validation failed", re.S)


@dataclass(frozen=True)
class Build:
    folders: Tuple[Path, ...]  # for --ops=
    is_experimental: bool  # then build.sh sees only experimental/, and otherwise only the rest
    left_out: Tuple[Path, ...]  # wanted or held, but of the other kind
    leaves_out_dependencies: bool  # their kernels: for gather, those of 14 folders

    def line(self, soc: str, vendor: str) -> str:
        switches = {"--experimental": self.is_experimental, "--no_force": self.leaves_out_dependencies}
        names = [folder.name for folder in self.folders]
        return build_line(soc, names, vendor, [switch for switch, is_on in switches.items() if is_on])


def _plan(checkout: Checkout, package: Optional[Package], operators: Sequence[OperatorSpec], soc: str) -> Build:
    wanted: List[Path] = []
    is_experimental = False
    for operator in operators:
        folders = find_folders(checkout, package, operator, soc)
        names = (folders.own, *folders.launched, *operator.folders)
        wanted += [folders.found[name] for name in names if name in folders.found]
        main = folders.found.get(folders.launched[0])
        is_experimental |= bool(main and checkout.is_experimental(main))
    folders_of: Dict[bool, List[Path]] = {True: [], False: []}
    for folder in dict.fromkeys([*wanted, *(_held(checkout, package, soc) if package else ())]):
        folders_of[checkout.is_experimental(folder)].append(folder)
    built, left_out = tuple(folders_of[is_experimental]), tuple(folders_of[not is_experimental])
    return Build(built, is_experimental, left_out, checkout.can_leave_out_dependencies)


def _held(checkout: Checkout, package: Package, soc: str) -> Iterator[Path]:
    """Installing replaces the package, so whatever it holds is built again."""
    kernels, leaves_out_dependencies = package.kernels(), checkout.can_leave_out_dependencies
    for name in package.held_folders(checkout):
        folder = sources.users_folder(checkout, package, name)
        # A dependency's sources are in the package even where its kernel was left out.
        if folder and not (leaves_out_dependencies and name not in kernels and has_kernel_for(folder, soc)):
            yield folder


def diagnosis_context(checkout: Checkout, package: Optional[Package], operator: OperatorSpec, soc: str) -> Context:
    vendor = package.vendor if package else DEFAULT_VENDOR

    def line() -> str:
        return _plan(checkout, package, [operator], soc).line(soc, vendor)

    return Context(operator, soc, vendor, checkout.repository.name, line, checkout.lacks_kernel(operator))


def rebuild(settings: Settings, operators: Sequence[OperatorSpec], progress: Progress) -> None:
    """Operators that no checkout has are passed over, unless there are no others."""
    cann = find_cann(settings)
    if settings.npu == table.CARD.name:
        settings = replace(settings, soc=find_card(cann, settings).soc)
    groups: Dict[Checkout, List[OperatorSpec]] = {}
    problems: List[SideError] = []
    for operator in operators:
        repository = find_repository(cann, settings, operator)
        variants = (variant for name, variant in listed_kernels(settings.ops_dir) if name == operator.name)
        with_asc = [variant for variant in variants if has_users_asc(Kernel(operator, variant), settings)]
        # A .asc needs no package, but an aclnn function may stand beside its variants.
        if "" in with_asc or (with_asc and not repository):
            continue
        try:
            checkout = find_checkout(settings, repository or OPS_MATH)
        except MissingCheckout as error:
            problems.append(error)
            continue
        if checkout.folder_of(operator):
            groups.setdefault(checkout, []).append(operator)
        else:
            name, folder = checkout.repository.name, operator.build_folders[0]
            problems.append(SideError(f"{name} has no folder {folder} in {checkout.path}: check --{name}"))
    if problems and not groups:
        raise problems[0]
    for checkout, group in groups.items():
        _rebuild_package(cann, checkout, settings, group, progress)


def _rebuild_package(
    cann: Cann, checkout: Checkout, settings: Settings, operators: Sequence[OperatorSpec], progress: Progress
) -> None:
    repository = checkout.repository
    vendors = [package.vendor for package in installed_packages(cann, repository)]
    package = None if settings.vendor and settings.vendor not in vendors else find_package(cann, settings, repository)
    vendor = package.vendor if package else settings.vendor or DEFAULT_VENDOR
    install_flags = _install_flags(cann, package)
    # The installer would take this variable for the place to install to.
    environment = {name: value for name, value in cann.environment.items() if name != CUSTOM_PATH}
    environment["PWD"] = str(checkout.path)

    def step(stage: str, command: Sequence[str], progress: Progress) -> processes.Outcome:
        progress.enter(stage, " ".join(command))
        progress.output(f"$ {' '.join(command)}\n".encode())
        return processes.run(command, BUILD_TIMEOUT_S, progress, cwd=str(checkout.path), env=environment, terminal=True)

    with checkout.in_use(progress):
        build = _plan(checkout, package, operators, settings.soc)
        if build.left_out:
            left_out = ", ".join(map(checkout.label, build.left_out))
            if not build.is_experimental:
                raise SideError(
                    f"this build would remove your kernel of {left_out} from the package, because build.sh cannot "
                    "mix experimental/ with the rest: pass --vendor NAME to build a second package"
                )
            progress.enter("note", f"an --experimental package cannot hold {left_out}: build those with --vendor NAME")
        parts = (part for folder in build.folders for part in sources.parts_of(checkout, folder))
        built_from, started_ns = {part: sources.contents(part) for part in dict.fromkeys(parts)}, time.time_ns()
        line = build.line(settings.soc, vendor)
        _require_success("build", step("build", line.split(), progress))
        built = checkout.path.glob(f"build_out/cann-{repository.name}-{vendor}[-_]linux*.run")
        installer = next((path for path in built if path.stat().st_mtime_ns >= started_ns - 2e9), None)
        if not installer:
            raise SideError(f"`{line}` left no new .run file in build_out: see its output")
        with package_held(cann, progress, to_install=True):
            progress.checkpoint()
            with _uninterrupted():  # half a package is worse than either whole one
                steady, command = Progress(progress.enter, progress.output), [str(installer), "--quiet", *install_flags]
                outcome = step("install", command, steady)
                if outcome.code != 0 and _HARMLESS_REFUSAL.search(outcome.text):
                    outcome = step("install", [*command, "--force"], steady)
                _require_success("install", outcome)
                installed = find_package(cann, replace(settings, vendor=vendor), repository)
                assert installed
                for part, contents in built_from.items():
                    sources.remember(installed, part, contents)


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _install_flags(cann: Cann, package: Optional[Package]) -> List[str]:
    if package and package.path.parent.name != "vendors":
        raise SideError(
            f"the installer cannot replace {package.path}, which is not in a vendors folder: install by hand"
        )
    usual = vendors_folder(cann).parent
    place = package.path.parent.parent if package else usual
    own_folders = [path for path in custom_paths(cann) if not (path / "op_api").exists()]
    for root in (place, *own_folders):
        if all(paths.is_writable(path) for path in (root, root / "vendors") if path == root or path.exists()):
            # Without the flag, the installer would take away other users' access.
            is_for_all = package and root == place and package.path.stat().st_mode & stat.S_IROTH
            flags = ["--install-for-all"] if is_for_all else []
            return flags if root == usual else [*flags, f"--install-path={root}"]
    raise SideError(f"{place} is read-only: make a folder of your own, set {CUSTOM_PATH} to it, and build again")


def _require_success(stage: str, outcome: processes.Outcome) -> None:
    if outcome.code != 0:
        found = (re.search(pattern, without_escapes(outcome.text)) for pattern in _ERROR_LINES)
        line = next((" ".join(match[0].split()) for match in found if match), outcome.last_line)
        raise SideError(f"the package's {stage} {outcome.ending}: {line[:400]}")
