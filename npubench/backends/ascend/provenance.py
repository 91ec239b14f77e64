"""Whose kernel answers for an operator, and whether it is the one in the user's sources."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Dict, List, Optional, Tuple

from npubench.backends import table
from npubench.backends.ascend import sources
from npubench.backends.ascend.cann import Cann
from npubench.backends.ascend.checkout import Checkout
from npubench.backends.ascend.launched import dependencies, launched_folders
from npubench.backends.ascend.package import Package, announced_packages, find_package, registered_packages
from npubench.backends.job import Measurement
from npubench.model.digest import digest
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings
from npubench.model.status import Flag


@dataclass(frozen=True)
class Provenance:
    package: Optional[Package]  # the one to link against; None for CANN's own aclnn functions
    install: str  # CANN's version and place, and the vendor
    kernel_folder: str  # such as math/real_div
    is_built_in: bool  # no package has that kernel for this SoC
    stale: Optional[str]  # how the sources differ from it, and the fix
    notes: Tuple[str, ...]
    identity: str  # the digest of what runs
    fingerprint: str  # that, and of the sources that it is held against
    watched: Tuple[Path, ...]  # those sources: folders and files, which need not exist

    def applied_to(self, measurement: Measurement) -> Measurement:
        result = measurement.result
        described = replace(
            result,
            kernel=self.kernel_folder,
            kernel_digest=self.identity,
            install=self.install,
            notes=(*self.notes, *result.notes),
            flags=(Flag.BUILT_IN, *result.flags) if self.is_built_in else result.flags,
        )
        return replace(measurement, result=described, stale=self.stale, kernel_files=tuple(map(str, self.watched)))


@dataclass(frozen=True)
class Folders:
    """An operator's places in a checkout."""

    launched: Tuple[str, ...]  # the main kernel's name first
    own: str  # has the aclnn function
    found: Dict[str, Path]  # these, their helpers and their dependencies, as far as the checkout has them

    @property
    def kernel(self) -> str:
        return self.launched[0]

    @property
    def is_own_launched(self) -> bool:
        return self.own in self.launched


def find_folders(checkout: Checkout, package: Optional[Package], operator: OperatorSpec, soc: str) -> Folders:
    launched = launched_folders(checkout, operator, soc)
    own = checkout.folder_of(operator) or operator.build_folders[0]
    found: Dict[str, Path] = {}
    names = [own, *launched, *operator.folders]
    for name in names:  # it grows
        folder = None if name in found else sources.users_folder(checkout, package, name)
        if folder:
            found[name] = folder
            if name in launched or name != own:
                names += dependencies([folder])
    return Folders(tuple(launched), own, found)


Suppliers = Dict[str, Optional[Package]]  # by a folder's name: the package whose kernel the runtime takes


def provenance(cann: Cann, checkout: Checkout, settings: Settings, operator: OperatorSpec) -> Provenance:
    """For a run, take it inside `package_held`, so that no install can come between the two."""
    soc, package = settings.soc, find_package(cann, settings, checkout.repository)
    folders = find_folders(checkout, package, operator, soc)
    suppliers = _find_suppliers(cann, package, folders, soc)
    is_built_in = suppliers[folders.kernel] is None
    label = checkout.label(folders.found[folders.kernel]) if folders.kernel in folders.found else folders.kernel

    difference = _first_difference(checkout, package, folders, suppliers)
    if not difference and is_built_in and _is_kernel_edited(checkout, folders):
        difference = f"{label} is edited, but no package has its kernel for {soc}"
    notes = _unlaunched_edits(checkout, package, folders, operator, label)
    notes += _notes_on_suppliers(package, folders, suppliers, operator, soc)

    installed = [sources.contents(path) for path in _installed_files(package, suppliers, soc)]
    identity = digest(cann.version, soc, folders.kernel, not is_built_in, installed)
    watched = _watched_sources(checkout, folders)
    return Provenance(
        package=package,
        install=f"{cann.title}, {package.path.name}" if package else cann.title,
        kernel_folder=label,
        is_built_in=is_built_in,
        stale=f"{difference}: {_how_to_rebuild(settings, operator)}" if difference else None,
        notes=tuple(notes),
        identity=identity,
        fingerprint=digest(identity, bool(difference), [sources.contents(path) for path in watched]),
        watched=watched,
    )


def _find_suppliers(cann: Cann, package: Optional[Package], folders: Folders, soc: str) -> Suppliers:
    in_order = [package] if package else []
    in_order += [*announced_packages(cann), *registered_packages(cann)]
    suppliers: Suppliers = {}
    for name in (*folders.found, *folders.launched):
        suppliers[name] = next((asked for asked in in_order if asked.has_kernel(soc, name)), None)
    return suppliers


def _is_kernel_edited(checkout: Checkout, folders: Folders) -> bool:
    folder = folders.found.get(folders.kernel)
    return bool(folder and checkout.has_uncommitted_edits(folder / sources.KERNEL))


def _how_to_rebuild(settings: Settings, operator: OperatorSpec) -> str:
    backend = table.CARD if settings.npu == table.CARD.name else table.SIMULATOR
    return f"press b, or run `build --npu {backend.name} {operator.name}`"


def _notes_on_suppliers(
    package: Optional[Package], folders: Folders, suppliers: Suppliers, operator: OperatorSpec, soc: str
) -> List[str]:
    kernel, supplier = folders.kernel, suppliers[folders.kernel]
    if not supplier:
        return [f"the package has no {soc} kernel of {kernel}, so CANN's built-in kernel answered"] if package else []
    notes = []
    if supplier != package:
        notes.append(f"the kernel of {kernel} came from another package, {supplier.path}")
    if absent := [name for name in folders.launched if not suppliers[name]]:
        notes.append(f"some arguments may lead {operator.api} to built-in kernels: {', '.join(absent)}")
    return notes


def _installed_files(package: Optional[Package], suppliers: Suppliers, soc: str) -> List[Path]:
    files = package.host_libraries() if package else []
    for name, supplier in sorted(suppliers.items()):
        if supplier:
            files += supplier.binaries(soc, name)
            if copy := supplier.source_copy(name):
                files.append(copy)
    return files


def _watched_sources(checkout: Checkout, folders: Folders) -> Tuple[Path, ...]:
    """Also those of a folder's twin in experimental/, since an edit there may change which one counts."""
    twins = [twin for name in folders.found for twin in checkout.folders_named(name)]
    return tuple(dict.fromkeys(part for twin in twins for part in sources.parts_of(checkout, twin)))


def _first_difference(
    checkout: Checkout, package: Optional[Package], folders: Folders, suppliers: Suppliers
) -> Optional[str]:
    """Every part is looked at, because the first look at a part also remembers it."""
    compared = _compared(checkout, package, folders, suppliers)
    differences = [sources.difference(checkout, built, part) for part, built in compared]
    return next(filter(None, differences), None)


def _compared(
    checkout: Checkout, package: Optional[Package], folders: Folders, suppliers: Suppliers
) -> List[Tuple[Path, Package]]:
    """The parts of the sources that have a say in the result, each with the package that was built from it."""
    compared = []
    for name in sorted(folders.found, key=lambda name: name != folders.kernel):
        folder, built = folders.found[name], suppliers[name]
        parts = sources.parts_of(checkout, folder)
        if name == folders.own and not (folders.is_own_launched and built):  # only its aclnn function runs
            parts, built = sources.api_parts_of(checkout, folder), package
        elif not built and package and package.source_copy(name):  # shared kernel headers, with no kernel
            built = package
        if built:
            compared += [(part, built) for part in parts]
    return list(dict.fromkeys(compared))


def _unlaunched_edits(
    checkout: Checkout, package: Optional[Package], folders: Folders, operator: OperatorSpec, launched: str
) -> List[str]:
    idle = [twin for twin in checkout.folders_named(folders.kernel) if twin != folders.found.get(folders.kernel)]
    if not folders.is_own_launched:
        idle += checkout.folders_named(folders.own)
    return [
        f"the edit to {checkout.label(folder / sources.KERNEL)} has no effect here: {operator.api} launches {launched}"
        for folder in idle
        if _is_idle_kernel_edited(checkout, package, folders, folder)
    ]


def _is_idle_kernel_edited(checkout: Checkout, package: Optional[Package], folders: Folders, folder: Path) -> bool:
    part = folder / sources.KERNEL
    by_git = checkout.has_uncommitted_edits(part)
    if by_git or not package:
        return bool(by_git)
    if folder == folders.found.get(folder.name) and package.source_copy(folder.name):
        return bool(sources.difference(checkout, package, part))
    return by_git is None and sources.newest_ns(part) > package.installed_ns()
