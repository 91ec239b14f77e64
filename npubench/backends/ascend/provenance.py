"""Whose kernel answers for an operator, and whether it is the one in the user's sources."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Dict, List, Optional, Sequence, Tuple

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
        return replace(measurement, result=described, stale=self.stale, sources=tuple(map(str, self.watched)))


@dataclass(frozen=True)
class Folders:
    """An operator's places in a checkout."""

    launched: Tuple[str, ...]  # the main kernel's name first
    own: str  # has the aclnn function
    found: Dict[str, Path]  # these, their helpers and their dependencies, as far as the checkout has them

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
            names += dependencies([folder]) if name in launched or name != own else []
    return Folders(tuple(launched), own, found)


def provenance(cann: Cann, checkout: Checkout, settings: Settings, operator: OperatorSpec) -> Provenance:
    """For a run, take it inside `package_held`, so that no install can come between the two."""
    soc, package = settings.soc, find_package(cann, settings, checkout.repository)
    folders = find_folders(checkout, package, operator, soc)
    asked = [*filter(None, [package]), *announced_packages(cann), *registered_packages(cann)]
    givers = {
        name: next((p for p in asked if p.has_kernel(soc, name)), None) for name in {*folders.found, *folders.launched}
    }
    kernel, giver = folders.launched[0], givers[folders.launched[0]]
    main = folders.found.get(kernel)
    label = checkout.label(main) if main else kernel

    compared = _compared(checkout, package, folders, givers)
    differences = (sources.difference(checkout, owner, part) for part, owner in compared)
    difference = next(filter(None, list(differences)), None)
    if main and not giver and not difference and checkout.has_uncommitted_edits(main / sources.KERNEL):
        difference = f"{label} is edited, but no package has its kernel for {soc}"

    notes = _unlaunched_edits(checkout, package, folders, operator, label)
    if package and not giver:
        notes.append(f"the package has no {soc} kernel of {kernel}, so CANN's built-in kernel answered")
    if giver and giver != package:
        notes.append(f"the kernel of {kernel} came from another package, {giver.path}")
    absent = [name for name in folders.launched[1:] if not givers[name]]
    if giver and absent:
        notes.append(f"some arguments may lead {operator.api} to built-in kernels: {', '.join(absent)}")
    backend = table.CARD if settings.npu == table.CARD.name else table.SIMULATOR
    stale = difference and f"{difference}: press b, or run `build --npu {backend.name} {operator.name}`"

    installed = [*package.host_libraries()] if package else []
    for name, owner in sorted(givers.items()):
        installed += filter(None, [*owner.binaries(soc, name), owner.source_copy(name)]) if owner else ()
    identity = digest(cann.version, soc, kernel, bool(giver), [sources.contents(path) for path in installed])
    twins = [twin for name in folders.found for twin in checkout.folders_named(name)]
    watched = [part for twin in twins for part in sources.parts_of(checkout, twin)]
    watched = list(dict.fromkeys(watched))
    fingerprint = digest(identity, bool(stale), [sources.contents(path) for path in watched])
    install = f"{cann.title}, {package.path.name}" if package else cann.title
    return Provenance(package, install, label, not giver, stale, tuple(notes), identity, fingerprint, tuple(watched))


def _compared(
    checkout: Checkout, package: Optional[Package], folders: Folders, givers: Dict[str, Optional[Package]]
) -> Sequence[Tuple[Path, Package]]:
    """The parts of the sources that have a say in the result, each with the package that was built from it."""
    compared = []
    for name in sorted(folders.found, key=lambda name: name != folders.launched[0]):
        folder, parts = folders.found[name], sources.parts_of(checkout, folders.found[name])
        # A folder of shared kernel headers has a copy in the package, and no kernel.
        owner = givers[name] or (package if package and (name == folders.own or package.source_copy(name)) else None)
        if name == folders.own and not (folders.is_own_launched and givers[name]):
            parts, owner = sources.parts_of(checkout, folder, sources.API_PARTS), package
        compared += [(part, owner) for part in parts if owner]
    return list(dict.fromkeys(compared))


def _unlaunched_edits(
    checkout: Checkout, package: Optional[Package], folders: Folders, operator: OperatorSpec, launched: str
) -> List[str]:
    kernel = folders.launched[0]
    idle = [twin for twin in checkout.folders_named(kernel) if twin != folders.found.get(kernel)]
    idle += [] if folders.is_own_launched else checkout.folders_named(folders.own)
    notes = []
    for folder in idle:
        part = folder / sources.KERNEL
        is_edited = checkout.has_uncommitted_edits(part)
        if package and not is_edited:
            was_built = folder == folders.found.get(folder.name) and package.source_copy(folder.name)
            is_newer = is_edited is None and sources.newest_ns(part) > package.installed_ns()
            is_edited = bool(sources.difference(checkout, package, part)) if was_built else is_newer
        if is_edited:
            notes.append(f"the edit to {checkout.label(part)} has no effect here: {operator.api} launches {launched}")
    return notes
