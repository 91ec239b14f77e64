"""The custom operator package that the user built from ops-math and installed."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, List, Optional

from npubench.backends.ascend.cann import Cann
from npubench.backends.ascend.checkout import Checkout
from npubench.backends.job import digest
from npubench.model.errors import SideError
from npubench.model.operator import NAME
from npubench.model.settings import Settings
from npubench.operators.catalogue import OPERATORS

DEFAULT_VENDOR = "custom"
CUSTOM_PATH = "ASCEND_CUSTOM_OPP_PATH"
_LIBRARY = "op_api/lib/libcust_opapi.so"


@dataclass(frozen=True)
class Package:
    path: Path
    vendor: str

    def installed_ns(self) -> int:
        return (self.path / _LIBRARY).stat().st_mtime_ns

    def date_back_to(self, time_ns: int) -> None:
        os.utime(self.path / _LIBRARY, ns=(time_ns, time_ns))

    def fingerprint(self) -> str:
        files = []
        for folder, _, names in os.walk(self.path):
            for path in (os.path.join(folder, name) for name in names if name != "aclnnop"):
                status = os.lstat(path)
                files.append((path, status.st_size, status.st_mtime_ns))
        return digest(sorted(files))

    def api_stems(self) -> List[str]:
        headers = (path.stem[len("aclnn_") :] for path in self.path.glob("op_api/include/aclnn_*.h"))
        return sorted(stem for stem in headers if not stem.startswith("ops_math"))  # that one lists the others

    def held_folders(self, checkout: Checkout) -> List[str]:
        """The ops-math folders that it was built from, by its kernels and its headers."""
        kernels = self.path.glob("op_impl/ai_core/tbe/kernel/ascend*/*")
        held = {re.sub("_apt$", "", path.name) for path in kernels if path.is_dir()}
        known = {operator.api_stem: operator.build_folders[0] for operator in reversed(OPERATORS)}
        owners = {
            header.stem[len("aclnn_") :]: header.relative_to(checkout.path).parts[1]
            for pattern in ("*/*/op_api/aclnn_*.h", "*/*/op_host/op_api/aclnn_*.h")
            for header in checkout.path.glob(pattern)
        }
        held.update(owners.get(stem) or known.get(stem, stem) for stem in self.api_stems())
        return sorted(filter(NAME.match, held))


def vendors_folder(cann: Cann) -> Path:
    return cann.home / "opp" / "vendors"


def custom_paths(cann: Cann) -> List[Path]:
    return [Path(os.path.abspath(entry)) for entry in cann.environment.get(CUSTOM_PATH, "").split(":") if entry]


def installed_packages(cann: Cann) -> List[Package]:
    """Those of ASCEND_CUSTOM_OPP_PATH first, as build.sh has it from 9.1."""
    places = [*custom_paths(cann), *sorted(vendors_folder(cann).glob("*_math"))]
    packages = (Package(place, re.sub("_math$", "", place.name)) for place in places if (place / _LIBRARY).exists())
    return [package for package in packages if NAME.match(package.vendor.replace("-", "_"))]


def find_package(cann: Cann, settings: Settings) -> Optional[Package]:
    """None means that CANN's own operators run."""
    packages = installed_packages(cann)
    vendors = ", ".join(dict.fromkeys(package.vendor for package in packages))
    announced = [p for p in packages if p.path in custom_paths(cann) and p.path.name.endswith("_math")]
    named = [package for package in packages if package.vendor == (settings.vendor or DEFAULT_VENDOR)]
    if settings.vendor and not named:
        raise SideError(
            f"no package of the vendor {settings.vendor} is installed (installed: {vendors or 'none'}): "
            f"{build_line(settings.soc, [], settings.vendor)}, then run the .run file in build_out"
        )
    choices = named if settings.vendor else announced or named or packages
    if len(packages) > 1 and not (announced or named):
        raise SideError(f"packages of several vendors are installed ({vendors}): pick one with --vendor")
    return choices[0] if choices else None


def build_arguments(soc: str, folders: Iterable[str], vendor: str) -> List[str]:
    listed = ",".join(dict.fromkeys(folders))
    return [
        "bash",
        "build.sh",
        "--pkg",
        f"--soc={soc}",
        *([f"--ops={listed}"] if listed else []),
        f"--vendor_name={vendor}",
    ]


def build_line(soc: str, folders: Iterable[str], vendor: str) -> str:
    return " ".join(build_arguments(soc, folders, vendor))
