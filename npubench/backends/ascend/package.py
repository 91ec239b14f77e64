"""The custom operator packages that the user built from ops-math or ops-nn and installed."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import List, Optional

from npubench.backends.ascend.cann import Cann
from npubench.backends.ascend.checkout import OPS_MATH, REPOSITORIES, Checkout, Repository, folder_above
from npubench.model.errors import SideError
from npubench.model.operator import NAME
from npubench.model.settings import Settings
from npubench.profiling.diagnoses import DEFAULT_VENDOR, build_line

CUSTOM_PATH = "ASCEND_CUSTOM_OPP_PATH"
_LIBRARY = "op_api/lib/libcust_opapi.so"
_KERNELS = "op_impl/ai_core/tbe"
_SUFFIX = re.compile("|".join(f"{repository.suffix}$" for repository in REPOSITORIES.values()))


@dataclass(frozen=True)
class Package:
    path: Path

    @property
    def vendor(self) -> str:
        return _SUFFIX.sub("", self.path.name)

    @property
    def library(self) -> Path:
        return self.path / _LIBRARY

    def installed_ns(self) -> int:
        return max((path.stat().st_mtime_ns for path in self.host_libraries()), default=0)

    def host_libraries(self) -> List[Path]:
        """The aclnn functions and the tiling."""
        found = (self.library, *sorted(self.path.glob(f"{_KERNELS}/op_tiling/lib/linux/*/*.so")))
        return [path for path in found if path.exists()]

    def has_kernel(self, soc: str, folder: str) -> bool:
        """By the file that opbase's kernel_mgr.cpp looks for. Without it, the runtime goes on to the next package."""
        return any((self.path / _KERNELS / f"kernel/config/{soc}/{folder}{end}.json").is_file() for end in ("", "_apt"))

    def binaries(self, soc: str, folder: str) -> List[Path]:
        return [self.path / _KERNELS / f"kernel/{soc}/{folder}{end}" for end in ("", "_apt")]

    def source_copy(self, folder: str) -> Optional[Path]:
        """Of the operator's op_kernel folder, as it was when the package was made."""
        return next(self.path.glob(f"{_KERNELS}/*_impl/ascendc/{folder}"), None)

    def library_copy(self, name: str) -> Optional[Path]:
        """Of a folder of another repository, such as atvoss."""
        return self.source_copy(f"common/{name}")

    def kernels(self, soc: str = "*") -> List[str]:
        names = {re.sub("_apt$", "", path.stem) for path in self.path.glob(f"{_KERNELS}/kernel/config/{soc}/*.json")}
        return sorted(names - {"binary_info_config", "relocatable_kernel_info_config"})

    def held_folders(self, checkout: Checkout) -> List[str]:
        """The folders of the checkout that it was built from, by its kernels, sources and headers."""
        held = {*self.kernels(), *(path.name for path in self.path.glob(f"{_KERNELS}/*_impl/ascendc/*"))}
        owners = {header.name: folder_above(header).name for header in reversed(checkout.headers())}
        for header in self.path.glob("op_api/include/aclnn_*.h"):
            held.add(owners.get(header.name, header.stem[len("aclnn_") :]))
        return sorted(name for name in held - {"common"} if NAME.match(name) and checkout.folders_named(name))


def vendors_folder(cann: Cann) -> Path:
    return cann.home / "opp" / "vendors"


def custom_paths(cann: Cann) -> List[Path]:
    return [Path(os.path.abspath(entry)) for entry in cann.environment.get(CUSTOM_PATH, "").split(":") if entry]


def announced_packages(cann: Cann) -> List[Package]:
    """Those that the environment points to, as it must after an install with --install-path."""
    # To the runtime, an entry is a package. To the installer, it is the folder above `vendors`.
    places = [place for entry in custom_paths(cann) for place in (entry, *_packages_in(entry / "vendors"))]
    for entry in cann.environment.get("LD_LIBRARY_PATH", "").split(":"):
        if entry.rstrip("/").endswith("/op_api/lib"):
            place = Path(os.path.abspath(entry)).parent.parent
            places += [] if place.parent.resolve() == vendors_folder(cann).resolve() else [place]
    return [Package(place) for place in dict.fromkeys(places) if _is_package(place)]


def registered_packages(cann: Cann) -> List[Package]:
    """Those of vendors/config.ini, in the order in which the runtime asks them for a kernel."""
    with contextlib.suppress(OSError):
        text = (vendors_folder(cann) / "config.ini").read_text(errors="replace")
        for listed in re.findall(r"(?m)^[^#=\n]*priority[^=\n]*=(.*)", text)[:1]:
            return [Package(vendors_folder(cann) / name.strip()) for name in listed.split(",") if name.strip()]
    return []


def _require_readable(folder: Path) -> None:
    """The installer gives `vendors` the mode 750, so root's packages are hidden from other users."""
    if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
        raise SideError(
            f"you may not read {folder}, so it is unknown whose kernels would run: have its owner install the "
            f"package again with --install-for-all, or set {CUSTOM_PATH} to a folder of your own and rebuild"
        )


def _packages_in(vendors: Path) -> List[Path]:
    _require_readable(vendors)
    return sorted(place for place in vendors.glob("*") if _SUFFIX.search(place.name))


def _is_package(place: Path) -> bool:
    _require_readable(place)
    return os.path.exists(place / _LIBRARY)


def installed_packages(cann: Cann, repository: Repository = OPS_MATH) -> List[Package]:
    """The announced ones first, as build.sh has it from 9.1."""
    others = tuple(other.suffix for other in REPOSITORIES.values() if other != repository)
    packages = [package for package in announced_packages(cann) if not package.path.name.endswith(others)]
    try:
        usual = (place for place in _packages_in(vendors_folder(cann)) if place.name.endswith(repository.suffix))
        packages += [Package(place) for place in usual if _is_package(place)]
    except SideError:
        if not (packages or custom_paths(cann)):
            raise
    return [package for package in dict.fromkeys(packages) if NAME.match(package.vendor.replace("-", "_"))]


def find_package(cann: Cann, settings: Settings, repository: Repository = OPS_MATH) -> Optional[Package]:
    """None means that CANN's own operators run."""
    packages = installed_packages(cann, repository)
    vendors = ", ".join(dict.fromkeys(package.vendor for package in packages))
    announced = [package for package in announced_packages(cann) if package.path.name.endswith(repository.suffix)]
    named = [package for package in packages if package.vendor == (settings.vendor or DEFAULT_VENDOR)]
    if settings.vendor and not named:
        raise SideError(
            f"no package of the vendor {settings.vendor} is installed (installed: {vendors or 'none'}): in "
            f"{repository.name}, {build_line(settings.soc, [], settings.vendor)}, then run the .run file in build_out"
        )
    if len(packages) > 1 and not (announced or named):
        raise SideError(f"packages of several vendors are installed ({vendors}): pick one with --vendor")
    choices = named if settings.vendor else announced or named or packages
    return choices[0] if choices else None
