"""The environment of one build.sh run.

ops-math's build.sh writes links into the CANN install, which fails if that is read-only and races if two runs
share it. Then the run gets a private ASCEND_HOME_PATH: links, with real folders only down to the places
that are written. Huawei advises against changing that variable, so a lone run on a plain install does not.
"""

import contextlib
import os
from pathlib import Path
from typing import Dict, Iterator, Optional

from npubench.backends import table
from npubench.backends.ascend.cann import Cann
from npubench.backends.ascend.checkout import OPS_MATH, Repository, is_shell_safe
from npubench.backends.ascend.package import CUSTOM_PATH, Package, announced_packages, vendors_folder
from npubench.model.settings import Settings
from npubench.system import locks, paths
from npubench.system.progress import Progress

_HEADERS = Path("op_api", "include")


@contextlib.contextmanager
def package_held(cann: Cann, progress: Progress, to_install: bool) -> Iterator[None]:
    """Runs share the package, and an install has it alone. All pass one gate, so new runs queue behind an install."""
    waiting_for = "simulations that use the package" if to_install else "a package that is being installed"
    gate, package = (locks.machine_wide(name, str(cann.home.resolve())) for name in ("gate", "package"))
    with contextlib.ExitStack() as stack:
        with locks.held(gate, progress, waiting_for):
            stack.enter_context(locks.held(package, progress, waiting_for, shared=not to_install))
        yield


@contextlib.contextmanager
def run_environment(
    cann: Cann,
    package: Optional[Package],
    settings: Settings,
    scratch: Path,
    repository: Repository,
) -> Iterator[Dict[str, str]]:
    """The caller has `package_held`."""
    environment = dict(cann.environment)
    is_simulated = settings.npu != table.CARD.name
    simulators = [cann.simulator_folder(settings.soc)] if is_simulated else []
    # From 9.1, build.sh takes its package from this list if it is set, and fails on an entry without headers.
    listed = [other.path for other in announced_packages(cann) if (other.path / _HEADERS).is_dir()]
    packages = list(dict.fromkeys([package.path, *listed])) if package else listed
    usual_place = vendors_folder(cann) / f"{package.vendor}{repository.suffix}" if package else None
    written = [*simulators, *(path / _HEADERS for path in packages)] if repository == OPS_MATH else []
    links = locks.machine_wide("links", str(cann.home.resolve()))

    with contextlib.ExitStack() as stack:
        in_place = (
            all(map(is_shell_safe, (cann.home, *packages)))
            and all(map(paths.is_writable, written))
            and (not package or package.path == usual_place)  # 9.0 looks nowhere else
            and (not written or (settings.jobs == 1 and stack.enter_context(locks.held(links, None))))
        )
        if not in_place:
            home = scratch / "home"
            _mirror(cann.home, home, simulators[0].relative_to(cann.home) if simulators else Path())
            environment["ASCEND_HOME_PATH"] = str(home)
            if usual_place:
                _mirror(cann.home, home, usual_place.parent.relative_to(cann.home))
                private = [home / usual_place.relative_to(cann.home)]
                private += [scratch / f"package{number}" for number in range(1, len(packages))]
                for source, copy in zip(packages, private):
                    _mirror(source, copy, _HEADERS)
                packages = private
        if packages:
            # --vendor_name picks only the library to link. The runtime takes kernels from this list, and then from
            # the vendors of config.ini, which an install with --install-path does not write.
            environment[CUSTOM_PATH] = ":".join(map(str, packages))
            libraries = [str(packages[0] / "op_api" / "lib"), environment.get("LD_LIBRARY_PATH")]
            environment["LD_LIBRARY_PATH"] = ":".join(filter(None, libraries))
        yield environment


def _mirror(source: Path, copy: Path, real: Path) -> None:
    """Makes `copy` look like `source`, with real folders down to `real` and links for the rest."""
    if copy.is_symlink():
        copy.unlink()
    if not copy.exists():
        copy.mkdir()
        for entry in os.scandir(source) if source.is_dir() else ():
            if not (entry.name == "aclnnop" and entry.is_symlink()):  # another run's passing link
                os.symlink(entry.path, copy / entry.name)
    if real.parts:
        _mirror(source / real.parts[0], copy / real.parts[0], Path(*real.parts[1:]))
