"""The scratch folder in which the user's build.sh runs our example, so that the checkout is only read."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Tuple

from npubench.backends.ascend.checkout import Checkout
from npubench.model.operator import OperatorSpec
from npubench.operators.aclnn_header import Parameter, declarations
from npubench.system import paths

_EMPTY_PROJECT = "cmake_minimum_required(VERSION 3.16)\nproject(overlay NONE)\n"
_LINKED = ("build.sh", "scripts", "install_deps.sh")  # ops-nn's build.sh reads the last one
_HEADER = re.compile(r"aclnn\w*\.h\Z", re.A)


@dataclass(frozen=True)
class Declaration:
    header: Path
    parameters: Tuple[Parameter, ...]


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


def write_project(folder: Path, checkout: Checkout, name: str, source: str, header: Path) -> Path:
    """Returns the example's file. It includes its headers through links, because build.sh takes no -I."""
    examples = folder / "math" / name / "examples"  # real folders: build.sh enters no link
    examples.mkdir(parents=True)
    (examples / "ops").symlink_to(paths.OPS)
    (examples / "header").symlink_to(header.parent)
    (folder / "CMakeLists.txt").write_text(_EMPTY_PROJECT)
    for linked in _LINKED:
        (folder / linked).symlink_to(checkout.path / linked)
    example = examples / f"test_aclnn_{name}.cpp"
    example.write_text(source)
    return example
