"""Where an operator's kernels lie: in --ops-dir, or in ops/."""

import os
from typing import List, Optional, Tuple

from npubench.model.compile_options import CompileOptions
from npubench.model.errors import SideError
from npubench.model.operator import NAME, OperatorSpec
from npubench.model.origin import OperatorOrigin
from npubench.system import paths

KERNEL_ENDINGS = (".asc", ".cu")


def operator_folders(ops_dir: Optional[str]) -> List[str]:
    """The first one that has a file wins."""
    return [os.path.abspath(os.path.expanduser(ops_dir)), paths.OPS] if ops_dir else [paths.OPS]


def file_name(name: str, variant: str, ending: str) -> str:
    return f"{name}.{variant}{ending}" if variant else name + ending


def kernel_file(name: str, variant: str, ending: str, ops_dir: Optional[str]) -> Optional[str]:
    places = (os.path.join(folder, file_name(name, variant, ending)) for folder in operator_folders(ops_dir))
    return next(filter(os.path.isfile, places), None)


def has_kernel(operator: OperatorSpec, variant: str, ending: str, ops_dir: Optional[str]) -> bool:
    path = kernel_file(operator.name, variant, ending, ops_dir)
    if operator.origin is OperatorOrigin.TASK and not ops_dir:  # ops/exp.cu is not the task exp
        return False
    return bool(path) and not (operator.is_users_own and os.path.dirname(str(path)) != operator_folders(ops_dir)[0])


def compile_options(operator: OperatorSpec, ops_dir: Optional[str]) -> CompileOptions:
    """The entry's `includes` and `defines`. Its folders are relative to --ops-dir, on another machine too."""
    folders = tuple(os.path.join(operator_folders(ops_dir)[0], os.path.expanduser(name)) for name in operator.includes)
    for folder in folders:
        if not os.path.isdir(folder):
            raise SideError(f"{folder} is no folder on {os.uname().nodename}: check `includes` in {operator.name}.py")
    return CompileOptions(folders, operator.defines)


def listed_kernels(ops_dir: Optional[str]) -> List[Tuple[str, str]]:
    """The operator and the variant of each kernel and binary. Links to the project's own builds do not count."""
    stems = set()
    for folder in filter(os.path.isdir, operator_folders(ops_dir)):
        for entry in os.scandir(folder):
            if entry.name.endswith(KERNEL_ENDINGS):
                stems.add(entry.name.rpartition(".")[0])
            elif entry.name.endswith("_cuda") and not (folder == paths.OPS and entry.is_symlink()):
                stems.add(entry.name[: -len("_cuda")])
    pairs = (stem.partition(".")[::2] for stem in sorted(stems))
    return [(name, variant) for name, variant in pairs if NAME.match(name) and variant.isprintable()]


def program_names(ops_dir: Optional[str]) -> List[str]:
    return list(dict.fromkeys(name for name, _ in listed_kernels(ops_dir)))
