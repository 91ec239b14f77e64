"""`new`: an entry and its two kernels to start from, or the entry of an operator folder."""

import contextlib
import os
import shlex
from argparse import Namespace
from pathlib import Path
from string import Template
from typing import List

from npubench.backends.cpu.compiler import find_cxx
from npubench.backends.operator_folder.entry_text import entry_text
from npubench.backends.operator_folder.host import Host
from npubench.backends.operator_folder.layout import Folder
from npubench.cli import console, operator_paths
from npubench.model.errors import SideError, UsageError
from npubench.model.operator import NAME
from npubench.operators.built_in import ENTRIES
from npubench.operators.folder_files import is_operator_folder, operator_folder
from npubench.system import paths
from npubench.system.progress import Progress

_TEMPLATES = {".py": "entry.py.template", ".cu": "kernel.cu.template", ".asc": "kernel.asc.template"}


def write_operator(name: str, folder: str) -> List[Path]:
    """Writes all the files or none, and replaces nothing."""
    if not NAME.match(name) or not name[0].isalpha():
        raise UsageError(f"{name!r} cannot name an operator: start with a letter, and use letters, digits and _")
    files = {template: Path(folder, name + ending) for ending, template in _TEMPLATES.items()}
    if taken := [str(path) for path in files.values() if os.path.lexists(path)]:
        raise UsageError(f"nothing was written, because this exists: {', '.join(taken)}; choose another name")
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder: pass another --ops-dir")

    os.makedirs(folder, exist_ok=True)
    with contextlib.ExitStack() as undo:
        for template, path in files.items():
            text = Path(__file__).with_name("templates").joinpath(template).read_text()
            with open(path, "x") as file:
                undo.callback(path.unlink)
                file.write(Template(text).substitute(name=name))
        undo.pop_all()
    return list(files.values())


def write_entry_of_folder(path: str, soc: str) -> List[Path]:
    entry = Path(f"{path}.py")
    if os.path.lexists(entry):
        raise UsageError(f"nothing was written, because this exists: {entry}")
    try:
        definition = Host(Folder(os.path.realpath(path)), find_cxx(), Progress()).definition()
        text = entry_text(definition.on(definition.chip_for(soc)))
    except SideError as error:
        raise UsageError(str(error)) from error
    with open(entry, "x") as file:
        file.write(text)
    return [entry]


def main(arguments: Namespace) -> int:
    name, folder = arguments.name, os.path.expanduser(arguments.settings.ops_dir or "my_ops")
    if not NAME.match(name) and is_operator_folder(name):
        (name,), parent = operator_paths.resolve([name], None)
        folder = parent or folder
    if NAME.match(name) and operator_folder(name, folder):
        files = write_entry_of_folder(os.path.join(folder, name), arguments.settings.soc)
    else:
        files = write_operator(name, folder)
    written = "".join(f"wrote {path}\n" for path in files)
    if name in ENTRIES:
        console.notice(f"with this --ops-dir, your {name} takes the place of the built-in one")
    program = "python3 bench.py" if paths.IS_CHECKOUT else "npu-cuda-bench"
    console.emit(f"{written}next: {program} run {name} --ops-dir {shlex.quote(folder)}\n")
    return 0
