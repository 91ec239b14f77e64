"""An operator may be named by the path of one of its files, or of its folder. That gives its name and --ops-dir."""

import os
from pathlib import Path
from typing import List, Optional, Sequence, Tuple

from npubench.model.errors import UsageError
from npubench.model.operator import NAME
from npubench.operators.folder_files import is_operator_folder
from npubench.operators.kernel_files import KERNEL_ENDINGS
from npubench.system import paths

_ENDINGS = (*KERNEL_ENDINGS, ".py")


def resolve(words: Sequence[str], ops_dir: Optional[str]) -> Tuple[List[str], Optional[str]]:
    """The words with names in place of paths, and the one folder that the paths and --ops-dir agree on."""
    names: List[str] = []
    for word in (part for whole in words for part in ([whole] if os.path.exists(whole) else whole.split(","))):
        if not _is_path(word, ops_dir):
            names.append(word)
            continue
        folder, name = _locate(Path(os.path.expanduser(word)))
        names += [name] if name else []
        if os.path.samefile(folder, paths.OPS):
            continue
        if ops_dir and os.path.realpath(os.path.expanduser(ops_dir)) != os.path.realpath(folder):
            raise UsageError(f"{word} does not lie in {ops_dir}: one run takes its operators from one folder")
        ops_dir = ops_dir or str(folder)
    return names, ops_dir


def _is_path(word: str, ops_dir: Optional[str]) -> bool:
    """A plain name is a folder only if it can be nothing else: `abs` in ops-math's math/ is the built-in operator."""
    if "/" in word or word in (".", "..") or word.endswith(_ENDINGS):
        return True
    if ops_dir or not os.path.isdir(word):
        return False
    from npubench.operators.built_in import ENTRIES  # late: few runs get here

    return word not in ENTRIES


def _locate(path: Path) -> Tuple[Path, Optional[str]]:
    """The folder of operators, and the name. A folder of several operators gives no name."""
    if not path.exists():
        raise UsageError(f"{path} does not exist: check the path, or give an operator's name")
    whole = path.resolve() if ".." in path.parts else path.absolute()  # a link to a folder keeps its own name
    for folder in (whole, *whole.parents):
        is_beside_its_parts = folder == whole.parent and path.suffix in KERNEL_ENDINGS
        if is_operator_folder(str(folder)) and not is_beside_its_parts:
            return folder.parent, folder.name
    if path.is_dir():
        return path, None
    if path.suffix in _ENDINGS and NAME.match(path.name.partition(".")[0]):
        return path.parent, path.stem
    if path.name.endswith("_cuda"):
        return path.parent, path.name[: -len("_cuda")]
    raise UsageError(f"{path} names no operator: give its NAME.py, NAME.cu or NAME.asc, or its folder")
