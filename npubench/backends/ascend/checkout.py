"""The user's checkouts of ops-math and ops-nn."""

import contextlib
import functools
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, Iterator, List, Mapping, Optional

from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings
from npubench.system import locks, paths, processes
from npubench.system.progress import Progress

EXPERIMENTAL = "experimental"
_SHELL_SAFE = re.compile(r"[^\s*?\[\]]*\Z")  # build.sh leaves its paths unquoted
_NO_OPERATORS = re.compile(r"build|\.|(third_party|scripts|tests|docs|cmake|common|experimental)\Z")


@dataclass(frozen=True)
class Repository:
    name: str  # and of its flag
    suffix: str  # of its package's folder, after the vendor's name

    def clone_line(self, cann_version: Optional[str] = None) -> str:
        tag = f"v{cann_version}" if cann_version else "TAG_OF_YOUR_CANN"
        clone = f"git clone -b {tag} https://gitcode.com/cann/{self.name}.git ~/workspace/{self.name}"
        return f"{clone}, or pass --{self.name} DIR"


OPS_MATH, OPS_NN = Repository("ops-math", "_math"), Repository("ops-nn", "_nn")
REPOSITORIES = {repository.name: repository for repository in (OPS_MATH, OPS_NN)}


class MissingCheckout(SideError):
    """The repository was neither named nor cloned to the usual place, so nothing is broken."""


def is_shell_safe(path: "str | Path") -> bool:
    return bool(_SHELL_SAFE.match(str(path)))


@dataclass(frozen=True)
class Checkout:
    repository: Repository
    path: Path

    @property
    def release(self) -> Optional[str]:
        described = self._git("describe", "--tags", "--always")
        if described:
            return described
        # Second best, because it lags: the tag v9.1.0 says 9.0.0 here.
        with contextlib.suppress(OSError):
            stated = re.search(r'VERSION "([^"]+)"', (self.path / "version.cmake").read_text(errors="replace"))
            return f"{stated[1]} (by version.cmake)" if stated else None
        return None

    def missing_tools(self, environment: Mapping[str, str]) -> List[str]:
        tools = ["g++", "cmake", "make", *(["gawk"] if b"gawk" in (self.path / "build.sh").read_bytes() else [])]
        return [tool for tool in tools if not shutil.which(tool, path=environment.get("PATH"))]

    @property
    def can_leave_out_dependencies(self) -> bool:
        """Their kernels then come from CANN's ops package, which only ops-nn is sure to have."""
        return self.repository == OPS_NN and b"no_force" in (self.path / "build.sh").read_bytes()

    @property
    def categories(self) -> List[Path]:
        """The folders that hold operators, such as math and then experimental/math."""
        found = [*sorted(self.path.glob("*")), *sorted(self.path.glob(f"{EXPERIMENTAL}/*"))]
        return [path for path in found if not _NO_OPERATORS.match(path.name) and path.is_dir()]

    def folders_named(self, name: str) -> List[Path]:
        return [category / name for category in self.categories if (category / name).is_dir()]

    def is_experimental(self, folder: Path) -> bool:
        return folder.relative_to(self.path).parts[0] == EXPERIMENTAL

    def label(self, path: Path) -> str:
        return str(path.relative_to(self.path))

    def folder_of(self, operator: OperatorSpec) -> Optional[str]:
        """The name of the folder that has the operator's aclnn function, or None if it is not here."""
        if operator.folders:
            return operator.folders[0] if self.folders_named(operator.folders[0]) else None
        stem = operator.api_stem
        if any(api_files(folder, f"aclnn_{stem}.h") for folder in self.folders_named(stem)):
            return stem
        guesses = (declared_functions(self).get(operator.api), stem, operator.name)
        return next((name for name in guesses if name and self.folders_named(name)), None)

    def headers(self) -> List[Path]:
        folders = (folder for category in self.categories for folder in sorted(category.iterdir()))
        return [header for folder in folders for header in api_files(folder, "aclnn_*.h")]

    def lacks_kernel(self, operator: OperatorSpec) -> bool:
        """For an operator whose Ascend950 kernel came after 9.0: whether this release is too old."""
        kernels = (
            path / "op_kernel" / "arch35" for name in operator.build_folders for path in self.folders_named(name)
        )
        return operator.first_release != "9.0" and not any(map(Path.is_dir, kernels))

    def has_uncommitted_edits(self, folder: Path) -> Optional[bool]:
        """None if git cannot tell."""
        changes = self._git("status", "--porcelain", "--", self.label(folder))
        return None if changes is None else bool(changes)

    def _git(self, *words: str) -> Optional[str]:
        if not ((self.path / ".git").exists() and shutil.which("git")):
            return None
        outcome = processes.run(["git", "--no-optional-locks", *words], timeout_s=10, cwd=str(self.path))
        return outcome.last_line if outcome.code == 0 else None

    @contextlib.contextmanager
    def in_use(self, progress: Progress) -> Iterator[None]:
        """For running build.sh in the checkout itself, which two runs cannot do at once."""
        flag = f"--{self.repository.name}"
        if not is_shell_safe(self.path):
            raise SideError(
                f"build.sh cannot run in {self.path}, whose path has a space or wildcard: "
                f"move the checkout, or pass {flag} a link to it with a plain name"
            )
        if not paths.is_writable(self.path):
            raise SideError(f"build.sh must write to {self.path}, which is read-only: copy it, and pass {flag}")
        (self.path / "build").mkdir(exist_ok=True)
        with locks.held(str(self.path / "build" / ".npu-cuda-bench.lock"), progress, "another run in the checkout"):
            yield


@functools.lru_cache(maxsize=None)
def declared_functions(checkout: Checkout) -> Dict[str, str]:
    """Each aclnn function whose header the build does not generate, and the name of its folder."""
    return {
        function.decode(): folder_above(header).name
        for header in reversed(checkout.headers())
        for function in re.findall(rb"\b(aclnn\w+)GetWorkspaceSize\s*\(", header.read_bytes())
    }


def api_files(folder: Path, pattern: str) -> List[Path]:
    return sorted(path for place in ("op_api", "op_host/op_api") for path in (folder / place).glob(pattern))


def folder_above(api_file: Path) -> Path:
    return api_file.parents[2 if api_file.parents[1].name == "op_host" else 1]


def find_checkout(settings: Settings, repository: Repository = OPS_MATH) -> Checkout:
    named = {OPS_MATH: settings.ops_math, OPS_NN: settings.ops_nn}[repository]
    path = Path(os.path.abspath(os.path.expanduser(named or f"~/workspace/{repository.name}")))
    if not (path / "build.sh").is_file():
        kind = SideError if named or path.exists() else MissingCheckout
        raise kind(f"{repository.name} has no build.sh in {path}: {repository.clone_line()}")
    return Checkout(repository, path)


def present_checkouts(settings: Settings) -> List[Checkout]:
    found = []
    for repository in REPOSITORIES.values():
        with contextlib.suppress(SideError):
            found.append(find_checkout(settings, repository))
    return found
