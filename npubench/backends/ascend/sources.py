"""Holds the sources in a checkout against an installed package, by content wherever that can be known.

A package has a copy of each op_kernel folder, and of the libraries that kernels include. Of the host code it has none,
so we remember the digest of what a package was built from, or first seen with. Without both, the files' times decide.
"""

import contextlib
import os
import re
from pathlib import Path
from typing import Dict, List, Optional

from npubench.backends.ascend.checkout import Checkout
from npubench.backends.ascend.libraries import library_parts
from npubench.backends.ascend.package import Package
from npubench.model.digest import digest
from npubench.system import paths
from npubench.system.file_versions import MISSING, content_of

KERNEL = "op_kernel"
_API_PARTS = ("op_api", "op_host/op_api")
_PARTS = (KERNEL, *_API_PARTS, "op_host", "op_kernel_aicpu", "CMakeLists.txt")
_NO_SOURCE = re.compile(r"[.#]|(tests|docs|examples|__pycache__)\Z|.*(~|\.(md|orig|bak|tmp))\Z")


def _files(top: Path) -> List[str]:
    found = [str(top)] if top.is_file() else []
    for folder, subfolders, names in os.walk(top, followlinks=True):
        subfolders[:] = [name for name in subfolders if not _NO_SOURCE.match(name)]
        found += [os.path.join(folder, name) for name in names if not _NO_SOURCE.match(name)]
    return sorted(found)


def contents(top: Path) -> Dict[str, str]:
    """The digest of each file in a folder, by its path in there."""
    found = {path[len(str(top)) + 1 :]: content_of(path) for path in _files(top)}
    return {name: content for name, content in found.items() if content != MISSING}  # an editor is saving it


def newest_ns(top: Path) -> int:
    newest = 0
    for path in _files(top):
        with contextlib.suppress(FileNotFoundError):
            newest = max(newest, os.stat(path).st_mtime_ns)
    return newest


def parts_of(checkout: Checkout, folder: Path) -> List[Path]:
    return [*(folder / name for name in _PARTS), *_shared_parts(checkout, folder), *library_parts(checkout)]


def api_parts_of(checkout: Checkout, folder: Path) -> List[Path]:
    """Those that its aclnn function is made from."""
    return [*(folder / name for name in _API_PARTS), *_shared_parts(checkout, folder)]


def _shared_parts(checkout: Checkout, folder: Path) -> List[Path]:
    """The code that all operators share, and that of the folder's category."""
    return [checkout.path / "common", folder.parent / "common"]


def _note_of(package: Package, part: Path) -> Path:
    return Path(paths.state("packages", digest(str(package.path.resolve())), digest(str(part.resolve()))))


def remember(package: Package, part: Path, built_from: Dict[str, str]) -> None:
    """It holds until the package is installed again."""
    note = _note_of(package, part)
    with contextlib.suppress(OSError):  # then the files' times decide
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{package.installed_ns()} {digest(built_from)}\n")


def _remembered(package: Package, part: Path) -> Optional[str]:
    with contextlib.suppress(OSError):
        match = re.fullmatch(rf"{package.installed_ns()} (\w+)\n", _note_of(package, part).read_text(errors="replace"))
        return match[1] if match else None
    return None


def _copy_of(checkout: Checkout, package: Package, part: Path) -> Optional[Path]:
    if library := library_parts(checkout).get(part):
        return package.library_copy(library)
    return package.source_copy(part.parent.name) if part.name == KERNEL else None


def difference(checkout: Checkout, package: Package, part: Path) -> Optional[str]:
    """How a part of the sources differs from the package, in words, or None."""
    own, remembered = contents(part), _remembered(package, part)
    copy = _copy_of(checkout, package, part)
    if copy:
        packaged = contents(copy)
        changed = sorted(name for name in {*own, *packaged} if own.get(name) != packaged.get(name))
        if changed:
            return f"{checkout.label(part / changed[0])} differs from the package's copy"
    # The copy is taken at the end of a build, so it has an edit that came too late for the compiler.
    if remembered:
        return None if remembered == digest(own) else f"{checkout.label(part)} has changed since the package was built"
    if not copy and newest_ns(part) > package.installed_ns():
        return f"{checkout.label(part)} is newer than the package, which has no copy of it to compare"
    if own:
        remember(package, part, own)
    return None


def users_folder(checkout: Checkout, package: Optional[Package], name: str) -> Optional[Path]:
    """Of the folders with this name, such as math/exp and experimental/math/exp, the one that the user works on."""
    twins = checkout.folders_named(name)
    if len(twins) < 2:
        return next(iter(twins), None)
    copy = package.source_copy(name) if package else None
    installed_ns = package.installed_ns() if package and copy else 0
    for twin in filter(checkout.is_experimental, twins):
        if newest_ns(twin) > installed_ns:
            is_edited = checkout.has_uncommitted_edits(twin)
            if is_edited or (is_edited is None and newest_ns(twins[0]) <= installed_ns):
                return twin
    if not (package and copy):
        return twins[0]
    packaged = contents(copy)

    def likeness(twin: Path) -> "tuple[bool, bool, bool, float, int]":
        own, changed_ns = contents(twin / KERNEL), newest_ns(twin / KERNEL)
        same_names = len(own.keys() & packaged.keys()) / max(len({*own, *packaged}), 1)
        was_built = bool(_remembered(package, twin / KERNEL))
        return was_built, own == packaged, changed_ns > installed_ns, same_names, changed_ns

    return max(twins, key=likeness)
