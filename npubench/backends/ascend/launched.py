"""Which kernels an aclnn function launches. Its own folder need not hold them: aclnnDiv launches real_div."""

import re
from pathlib import Path
from typing import Dict, Iterable, List, Set

from npubench.backends.ascend.checkout import Checkout, api_files
from npubench.model.operator import OperatorSpec, plain_name

# Nearly every function may call these, to bring its arguments into shape.
_PREPARATION = ("cast", "contiguous", "view_copy", "reshape", "transpose", "broadcast_to", "fill")
_DEFINITION = re.compile(r"(?ms)^\w[^\n;(){}]*?\b(\w+)\s*\([^;{}]*\{(.*?)^\}")


def launched_folders(checkout: Checkout, operator: OperatorSpec, soc: str) -> List[str]:
    """The main kernel's folder first, and then those that other arguments may lead to."""
    own = checkout.folder_of(operator) or operator.build_folders[0]
    if operator.launches or operator.folders:
        return [operator.launches or own]
    folder = next(iter(checkout.folders_named(own)), None)
    if not folder:
        return [own]
    called = _called_wrappers(folder, operator.api)
    names = {path.name for category in checkout.categories for path in category.iterdir()}
    names = {name for name in names if not name.startswith("complex")}  # no case has such a dtype
    others = [name for name in names - {own, *_PREPARATION} if plain_name(name) in called]
    others = [name for name in others if any(has_kernel_for(path, soc) for path in checkout.folders_named(name))]
    others.sort(key=lambda name: (not _is_related(name, own), len(name), name))
    if not others:
        return [own]
    if has_kernel_for(folder, soc):
        # Without a wrapper of its own name, the folder's kernel is launched in some way that cannot be read here.
        wrappers = {plain_name(path.stem) for path in api_files(folder, "*.h")}
        is_passed_over = plain_name(own) in wrappers and not any(name.startswith(plain_name(own)) for name in called)
    else:
        is_passed_over = _is_related(others[0], own) or not any(folder.glob("op_kernel*"))
    return others if is_passed_over else [own, *others]


def _called_wrappers(folder: Path, function: str) -> Set[str]:
    """The l0op functions that it reaches through the functions of its own file. Each launches one kernel."""
    start = f"{function}GetWorkspaceSize"
    sources = (path.read_text(errors="replace") for path in api_files(folder, "aclnn_*.cpp"))
    bodies: Dict[str, str] = {}
    for name, body in _DEFINITION.findall(next((text for text in sources if re.search(rf"\b{start}\b", text)), "")):
        bodies[name] = bodies.get(name, "") + body
    reached, waiting = "", [start]
    while waiting:
        body = bodies.pop(waiting.pop(), "")
        reached += body
        waiting += re.findall(r"(?<!l0op::)\b(\w+)\s*\(", body)
    return {plain_name(name) for name in re.findall(r"l0op::(\w+?)(?:Op)?\s*\(", reached)}


def _is_related(name: str, other: str) -> bool:
    return plain_name(name) in plain_name(other) or plain_name(other) in plain_name(name)


def has_kernel_for(folder: Path, soc: str) -> bool:
    """As check_op_supported in the repositories' CMake code."""
    definitions = (path.read_text(errors="replace") for path in folder.glob("op_host/*_def.cpp"))
    return (folder / "op_kernel").is_dir() and any(f'"{soc}"' in text for text in definitions)


def dependencies(folders: Iterable[Path]) -> List[str]:
    """The folders that the build adds by itself, because these kernels include their files."""
    lists = (path for folder in folders for path in (folder / "CMakeLists.txt", folder / "op_host/CMakeLists.txt"))
    text = "".join(path.read_text(errors="replace") for path in lists if path.is_file())
    return " ".join(re.findall(r"\bDEPENDENCIES((?:\s+[a-z0-9_]+\b)+)", text)).split()
