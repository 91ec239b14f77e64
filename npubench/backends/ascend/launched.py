"""Which kernels an aclnn function launches. Its own folder need not hold them: aclnnDiv launches real_div."""

import re
from pathlib import Path
from typing import Iterable, List

from npubench.backends.ascend.checkout import Checkout, api_files
from npubench.model.operator import OperatorSpec

# Nearly every function may call these, to bring its arguments into shape.
_PREPARATION = ("cast", "contiguous", "view_copy", "reshape", "transpose", "broadcast_to", "fill")


def launched_folders(checkout: Checkout, operator: OperatorSpec, soc: str) -> List[str]:
    """The main kernel's folder first, and then those that other arguments may lead to."""
    own = checkout.folder_of(operator) or operator.build_folders[0]
    if operator.launches or operator.folders:
        return [operator.launches or own]
    folder = next(iter(checkout.folders_named(own)), None)
    if not folder:
        return [own]
    sources = (path.read_text(errors="replace") for path in api_files(folder, "aclnn_*.cpp"))
    source = next((text for text in sources if f"{operator.api}GetWorkspaceSize" in text), "")
    called = {_plain(name) for name in re.findall(r"l0op::(\w+?)(?:Op)?\s*\(", source)}
    names = {path.name for category in checkout.categories for path in category.iterdir()}
    others = sorted(name for name in names - {own, *_PREPARATION} if _plain(name) in called)
    others = [name for name in others if any(has_kernel_for(path, soc) for path in checkout.folders_named(name))]
    others.sort(key=lambda name: _plain(own) not in _plain(name) and _plain(name) not in _plain(own))
    # Without a wrapper of its own name, the folder's kernel is launched in some way that cannot be read here.
    wrappers = {_plain(path.stem) for path in api_files(folder, "*.h")}
    is_passed_over = _plain(own) in wrappers and not any(name.startswith(_plain(own)) for name in called)
    return others if others and (is_passed_over or not has_kernel_for(folder, soc)) else [own, *others]


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def has_kernel_for(folder: Path, soc: str) -> bool:
    """As check_op_supported in the repositories' CMake code."""
    definitions = (path.read_text(errors="replace") for path in folder.glob("op_host/*_def.cpp"))
    return (folder / "op_kernel").is_dir() and any(f'"{soc}"' in text for text in definitions)


def dependencies(folders: Iterable[Path]) -> List[str]:
    """The folders that the build adds by itself, because these kernels include their files."""
    lists = (path for folder in folders for path in (folder / "CMakeLists.txt", folder / "op_host/CMakeLists.txt"))
    text = "".join(path.read_text(errors="replace") for path in lists if path.is_file())
    return " ".join(re.findall(r"\bDEPENDENCIES((?:\s+[a-z0-9_]+\b)+)", text)).split()
