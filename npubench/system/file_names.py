"""Names of the files that a run makes."""

import os
import re
import time

from npubench.backends.job import digest


def safe_file_name(name: str) -> str:
    """A case's name as one harmless file name. Two names never become the same one."""
    safe = re.sub(r"[^\w.=+,@ -]|^[.-]", "_", name).encode(errors="replace")[:150].decode(errors="ignore")
    return name if safe == name else f"{safe}-{digest(name)[:8]}"


def output_path(folder: str, case_name: str, side: str) -> str:
    return os.path.join(folder, f"{safe_file_name(case_name)}.{side}.npy")


def new_run_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
