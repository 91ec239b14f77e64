"""Joins built-in .asc files into one source, whose `launch` chooses by the operator's name."""

import re
from pathlib import Path
from typing import List

_LAUNCH = """void launch(const npubench::Call& call, npubench::Stream stream) {
  const struct { const char* name; decltype(launch)* run; } kernels[] = {KERNELS}, *kernel = kernels;
  while (strcmp(kernel->name, call.operator_name())) ++kernel;
  kernel->run(call, stream);
}
"""


def join(sources: List[str]) -> str:
    """Each file gets a namespace. Its headers come first, so that they stay outside it."""
    files = [Path(source) for source in sources]
    includes = (line for file in files for line in re.findall(r"^#include .*", file.read_text("utf-8"), re.M))
    lines = list(dict.fromkeys(includes))
    for file in files:
        lines += [f"namespace built_in_{file.stem} {{", f'#include "{file.name}"', "}"]
    kernels = ", ".join(f'{{"{file.stem}", built_in_{file.stem}::launch}}' for file in files)
    return "\n".join([*lines, _LAUNCH.replace("KERNELS", kernels)])
