"""Gives a user's whole program a folder of its own to run in.

Huawei's samples run gen_data.py and keep their tensors in the current folder, or beside their own executable.
In a copy, variants that run at once do not meet, and the user's files stay as they are.
"""

import contextlib
import os
import re
import shutil
from pathlib import Path
from typing import Iterator, Sequence

from npubench.system.scratch import scratch_folder

_LARGEST_COPY = 1 << 25  # bytes
_RESULTS = re.compile(r"output\Z|(npusim|cannsim)_")  # of earlier runs


@contextlib.contextmanager
def private_copy(program: Path, home: Path, arguments: Sequence[str], output: str, kept: Path) -> Iterator[Path]:
    """Yields a copy of the program among copies of the neighbours of `home`, which is the program or its source.

    What it writes to ./output and to the path `output` is moved to `kept`.
    """
    with scratch_folder() as private:
        app = _lay_out(Path(private), program, home, arguments, output)
        yield app
        for name in ("output", output):
            if (app.parent / name).exists():
                (kept / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(str(app.parent / name), kept / name)


def _lay_out(private: Path, program: Path, home: Path, arguments: Sequence[str], output: str) -> Path:
    own, written = private / (home.parent.name or "root"), Path(os.path.normpath(output)).parts[0]
    for name in ("output", Path(output).parent):
        (own / name).mkdir(parents=True, exist_ok=True)
    for entry in home.parent.parent.glob("*"):  # for paths such as ../scripts and $ORIGIN/../lib
        if entry.name != own.name:
            (private / entry.name).symlink_to(entry)
    here = Path.cwd()
    named = {word.rpartition("=")[2].partition("/")[0] for word in arguments}
    from_here = [path for path in here.glob("*") if path.name in {"scripts", *named} or path.suffix == ".py"]
    for entry in (here / "input", *home.parent.glob("*"), *from_here):
        copy = own / entry.name
        if not os.path.exists(entry) or copy.exists() or entry.name == written or _RESULTS.match(entry.name):
            continue
        if entry.name in ("input", "scripts") and entry.is_dir():
            shutil.copytree(entry, copy, copy_function=_copy_if_small, ignore_dangling_symlinks=True)
        else:
            _copy_if_small(str(entry), str(copy))
    for golden in (*home.parent.glob("output/golden*"), *here.glob("output/golden*")):  # gen_data.py puts it there
        if golden.is_file() and own / "output" / golden.name != own / output:
            shutil.copyfile(golden, own / "output" / golden.name)
    # npusim puts the program's path in a shell command, so it gets a harmless name.
    return Path(shutil.copy(program, own / (re.sub(r"\W", "_", home.name) + ".app")))


def _copy_if_small(source: str, copy: str) -> None:
    """Folders and other programs are linked too."""
    if os.path.isfile(source) and os.access(source, os.R_OK) and os.path.getsize(source) <= _LARGEST_COPY:
        with open(source, "rb") as file:
            if file.read(4) != b"\x7fELF":
                shutil.copy(source, copy)
                return
    os.symlink(os.path.abspath(source), copy)
