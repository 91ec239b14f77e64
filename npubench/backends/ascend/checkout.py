"""The user's ops-math checkout."""

import contextlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, List, Mapping, Optional

from npubench.backends.job import Watch
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings
from npubench.system import locks, paths, processes

CLONE = "git clone https://gitcode.com/cann/ops-math.git ~/workspace/ops-math, or pass --ops-math DIR"
_SHELL_SAFE = re.compile(r"[^\s*?\[\]]*\Z")  # build.sh leaves its paths unquoted


def is_shell_safe(path: "str | Path") -> bool:
    return bool(_SHELL_SAFE.match(str(path)))


@dataclass(frozen=True)
class Checkout:
    path: Path
    release: Optional[str]
    needs_gawk: bool

    def missing_tools(self, environment: Mapping[str, str]) -> List[str]:
        tools = ["g++", "cmake", "make", *(["gawk"] if self.needs_gawk else [])]
        return [tool for tool in tools if not shutil.which(tool, path=environment.get("PATH"))]

    def folders_named(self, name: str) -> List[Path]:
        return [
            path for path in self.path.glob(f"*/{name}") if path.is_dir() and not path.parent.name.startswith("build")
        ]

    def lacks_kernel(self, operator: OperatorSpec) -> bool:
        """For an operator whose Ascend950 kernel came after 9.0: whether this release is too old."""
        kernels = (
            path / "op_kernel" / "arch35" for name in operator.build_folders for path in self.folders_named(name)
        )
        return operator.first_release != "9.0" and not any(map(Path.is_dir, kernels))

    def newest_source_ns(self, operator: OperatorSpec, with_examples: bool = False) -> int:
        """Of the operator's folders, and of the code that all operators share."""
        newest, skipped = 0, ("tests", "docs") if with_examples else ("tests", "docs", "examples")
        own = [path for name in operator.build_folders for path in self.folders_named(name)]
        for top in (*own, self.path / "common"):
            for folder, subfolders, files in os.walk(top):
                subfolders[:] = [name for name in subfolders if name not in skipped]
                for name in files:
                    if not name.startswith(".") and not name.endswith((".md", "~")):
                        with contextlib.suppress(FileNotFoundError):
                            newest = max(newest, os.stat(os.path.join(folder, name)).st_mtime_ns)
        return newest

    @contextlib.contextmanager
    def in_use(self, watch: Watch) -> Iterator[None]:
        """For running build.sh in the checkout itself, which two runs cannot do at once."""
        if not is_shell_safe(self.path):
            raise SideError(
                f"build.sh cannot run in {self.path}, whose path has a space or wildcard: "
                "move the checkout, or pass --ops-math a link to it with a plain name"
            )
        if not paths.is_writable(self.path):
            raise SideError(f"build.sh must write to {self.path}, which is read-only: copy it, and pass --ops-math")
        (self.path / "build").mkdir(exist_ok=True)
        with locks.held(str(self.path / "build" / ".npu-cuda-bench.lock"), watch, "another run in the checkout"):
            yield


def locate_checkout(settings: Settings) -> Path:
    return Path(os.path.abspath(os.path.expanduser(settings.ops_math or "~/workspace/ops-math")))


def find_checkout(settings: Settings) -> Checkout:
    path = locate_checkout(settings)
    if not (path / "build.sh").is_file():
        raise SideError(f"ops-math has no build.sh in {path}: {CLONE}")
    return Checkout(path, _release(path), b"gawk" in (path / "build.sh").read_bytes())


def _release(path: Path) -> Optional[str]:
    if (path / ".git").exists() and shutil.which("git"):
        outcome = processes.run(["git", "describe", "--tags", "--always"], timeout_s=10, cwd=str(path))
        if outcome.code == 0:
            return outcome.last_line
    # Second best, because it lags: the tag v9.1.0 says 9.0.0 here.
    with contextlib.suppress(OSError):
        stated = re.search(r'VERSION "([^"]+)"', (path / "version.cmake").read_text(errors="replace"))
        return f"{stated[1]} (by version.cmake)" if stated else None
    return None
