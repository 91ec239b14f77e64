"""Which files of an operator folder make its definition, its tiling and its kernel on one chip."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, List, Optional, Tuple

from npubench.backends.includes import with_included
from npubench.model.compile_options import CompileOptions
from npubench.model.errors import SideError

# Subfolders that hold one family's sources, where CMakeLists.txt does not name them.
_USUAL_SUBFOLDERS = {
    "ascend950": ("arch35", "ascend950"),
    "ascend910b": ("arch22", "arch32", "ascend910b"),
    "ascend910_93": ("arch22", "arch32", "ascend910_93"),
}
_NO_TILING = re.compile(r"infer_?(shape|data_?type)|^aclnn_|_def\.cpp$")


def read_source(path: str) -> str:
    """Only the ASCII in it matters, and Latin-1 reads any bytes."""
    return Path(path).read_bytes().decode("latin-1")


@dataclass(frozen=True)
class Folder:
    path: str  # with links resolved, since its sources include files of the checkout around it
    options: CompileOptions = CompileOptions()  # of its entry

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    def _find(self, pattern: str) -> List[str]:
        found = glob.glob(os.path.join(glob.escape(self.path), pattern), recursive=True)
        return sorted(filter(os.path.isfile, found))

    def definition_sources(self) -> List[str]:
        """A small project has its OpDef and its tiling in one file."""
        sources = [path for path in self._find("op_host/*.cpp") if re.search(r"\bOP_ADD\s*\(", read_source(path))]
        if not sources:
            raise SideError(f"{self.path} has no OpDef: a .cpp file in op_host must define one, and call OP_ADD")
        return sources

    def tiling_sources(self, chip: str) -> List[str]:
        subfolders = self._named_subfolders(chip) or _USUAL_SUBFOLDERS[chip]
        patterns = ["op_host/*.cpp", *(f"op_host/{glob.escape(name)}/*.cpp" for name in subfolders)]
        sources = (path for pattern in patterns for path in self._find(pattern))
        tilings = [path for path in sources if not _NO_TILING.search(os.path.basename(path))]
        if not tilings and (others := self._find("op_host/arch*/*tiling*.cpp")):
            raise SideError(f"{self.path} has no tiling for {chip}, only {os.path.relpath(others[0], self.path)}")
        return tilings or self.definition_sources()

    def kernel_source(self, chip: str, stems: Tuple[str, ...]) -> str:
        """`stems` are the names that the OpDef suggests, best first."""
        named = self._kernel_option(chip, "KERNEL_SRC")
        names = [named] if named else []
        for stem in (*stems, self.name):
            names += [f"{stem}.cpp", *(f"{subfolder}/{stem}.cpp" for subfolder in _USUAL_SUBFOLDERS[chip])]
        for name in names:
            if os.path.isfile(path := os.path.join(self.path, "op_kernel", name)):
                return path
        raise SideError(f"{self.path} has no kernel for {chip}: there is no op_kernel/{names[0]}")

    def has_automatic_barriers(self, chip: str) -> bool:
        return (self._kernel_option(chip, "AUTO_SYNC") or "").lower() != "false"

    def _cmake_files(self) -> List[str]:
        return [
            *self._find("CMakeLists.txt"),
            *self._find("op_host/CMakeLists.txt"),
            *self._find("op_kernel/CMakeLists.txt"),
        ]

    def _cmake_calls(self, command: str) -> List[List[str]]:
        """The words of each call."""
        text = re.sub(r"#.*", "", "\n".join(map(read_source, self._cmake_files())))
        return [words.replace('"', " ").split() for words in re.findall(rf"\b{command}\s*\(([^)]*)\)", text)]

    def _named_subfolders(self, chip: str) -> List[str]:
        lists: Dict[str, List[str]] = {words[0]: words[1:] for words in self._cmake_calls("set") if words}
        pairs = zip(lists.get("SUPPORT_COMPUTE_UNIT", ()), lists.get("SUPPORT_TILING_DIR", ()))
        return [subfolder for its_chip, subfolder in pairs if its_chip == chip]

    def _kernel_option(self, chip: str, option: str) -> Optional[str]:
        for words in self._cmake_calls("add_kernel_sources"):
            if option in words[:-1] and (chip in words or "COMPUTE_UNITS" not in words):
                return words[words.index(option) + 1]
        return None

    def include_folders(self) -> Tuple[str, ...]:
        """Its entry's, its own, its neighbours', and those of the checkout that it lies in."""
        own = (f"{self.path}/op_host", f"{self.path}/op_kernel", self.path, os.path.dirname(self.path))
        folders = (*self.options.includes, *own)
        for parent in Path(self.path).parents:
            if (parent / "common/inc").is_dir() and (parent / "build.sh").is_file():
                return (*folders, str(parent), str(parent / "common/inc"))
        return folders

    def files(self) -> Tuple[str, ...]:
        """All that a result can depend on, for any chip and key."""
        own = (self._find(f"{part}/**/*.{end}") for part in ("op_host", "op_kernel") for end in ("cpp", "h", "hpp"))
        sources = [path for paths in own for path in paths if "/op_api/" not in path[len(self.path) :]]
        return tuple(sorted({*with_included(sources, self.include_folders()), *self._cmake_files()}))
