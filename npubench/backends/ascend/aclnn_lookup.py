"""Finds an aclnn function: the repository that it belongs to, and its declaration in the installed headers."""

import contextlib
import mmap
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Tuple

from npubench.backends.ascend.cann import Cann
from npubench.backends.ascend.checkout import REPOSITORIES, Repository, present_checkouts
from npubench.backends.ascend.package import installed_packages
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings
from npubench.operators.aclnn_header import Parameter, declarations

_HEADER = re.compile(r"aclnn\w*\.h\Z", re.A)


@dataclass(frozen=True)
class Declaration:
    header: Path
    parameters: Tuple[Parameter, ...]


def find_repository(cann: Cann, settings: Settings, operator: OperatorSpec) -> Optional[Repository]:
    """The one that the operator names, or else the one whose checkout or installed library has its function."""
    if operator.repository:
        return REPOSITORIES[operator.repository]
    for checkout in present_checkouts(settings):
        if checkout.folder_of(operator):
            return checkout.repository
    for repository in REPOSITORIES.values():
        own = [package.library for package in installed_packages(cann, repository)]
        if any(_defines(path, operator) for path in (*own, cann.home / f"lib64/libopapi{repository.suffix}.so")):
            return repository
    return None


def _defines(library: Path, operator: OperatorSpec) -> bool:
    symbol = f"{operator.api}GetWorkspaceSize".encode()
    with contextlib.suppress(OSError, ValueError), open(library, "rb") as file:
        return mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ).find(symbol) >= 0
    return False


def find_declaration(folder: Path, operator: OperatorSpec) -> Optional[Declaration]:
    """A third of the headers are not named after their function, so all may be read, the likely ones first."""
    likely = "aclnn_" + operator.api_stem.replace("inplace_", "").partition("_")[0]
    names = filter(_HEADER.match, os.listdir(folder)) if folder.is_dir() else ()
    for name in sorted(names, key=lambda name: (not name.startswith(likely), name)):
        text = (folder / name).read_bytes()
        found = declarations(text.decode(errors="replace")) if operator.api.encode() + b"GetW" in text else {}
        if operator.api in found:
            return Declaration(folder / name, found[operator.api])
    return None
