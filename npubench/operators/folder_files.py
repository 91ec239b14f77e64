"""Where operator folders lie: NAME/ in --ops-dir, with op_host/ and op_kernel/ as in ops-math."""

import os
from typing import List, Optional

from npubench.model.operator import NAME

FOLDER_PARTS = ("op_host", "op_kernel")


def is_operator_folder(path: str) -> bool:
    return all(os.path.isdir(os.path.join(path, part)) for part in FOLDER_PARTS)


def operator_folder(name: str, ops_dir: Optional[str]) -> Optional[str]:
    """Its absolute path. It may be a link."""
    path = os.path.abspath(os.path.join(os.path.expanduser(ops_dir), name)) if ops_dir else None
    return path if path and is_operator_folder(path) else None


def operator_folder_names(ops_dir: Optional[str]) -> List[str]:
    if not ops_dir or not os.path.isdir(os.path.expanduser(ops_dir)):
        return []
    names = filter(NAME.match, os.listdir(os.path.expanduser(ops_dir)))
    return sorted(name for name in names if operator_folder(name, ops_dir))
