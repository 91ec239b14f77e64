"""The core serves both CPU engines, so it knows neither."""

import shutil
import subprocess

from tests.conftest import ROOT


def test_the_core_compiles_with_no_dialect_beside_it(tmp_path):
    core = shutil.copytree(ROOT / "ops/cpu/core", tmp_path / "core")
    includes = "".join(f'#include "{path.name}"\n' for path in sorted(core.iterdir()))
    on_access = "inline void on_access(const void*, unsigned long, bool, const void*) {}\n"  # an engine's own
    (tmp_path / "all.cpp").write_text(on_access + includes)
    command = ["g++", "-std=gnu++17", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I", core, tmp_path / "all.cpp"]
    subprocess.run(command, check=True)
