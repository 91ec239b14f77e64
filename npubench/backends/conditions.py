"""The conditions of the routes in table.py: whether a route takes a kernel."""

import os

from npubench.backends.job import Kernel
from npubench.model.settings import Settings
from npubench.operators.folder_files import operator_folder
from npubench.operators.kernel_files import has_kernel, kernel_file
from npubench.system import paths


def is_no_variant(kernel: Kernel, settings: Settings) -> bool:
    return not kernel.variant


def is_npu_automatic(kernel: Kernel, settings: Settings) -> bool:
    return settings.is_auto("npu")


def has_asc(kernel: Kernel, settings: Settings) -> bool:
    return has_kernel(kernel.operator, kernel.variant, ".asc", settings.ops_dir)


def has_users_asc(kernel: Kernel, settings: Settings) -> bool:
    """With CANN, a built-in operator runs Huawei's kernel, and not our ops/NAME.asc."""
    operator = kernel.operator
    path = kernel_file(operator.name, kernel.variant, ".asc", settings.ops_dir) or ""
    is_built_in = os.path.dirname(path) == paths.OPS and not (operator.is_users_own or kernel.variant)
    return has_asc(kernel, settings) and not is_built_in


def has_operator_folder(kernel: Kernel, settings: Settings) -> bool:
    """The user's own NAME.asc comes before it."""
    is_there = not kernel.variant and operator_folder(kernel.operator.name, settings.ops_dir)
    return bool(is_there) and not has_users_asc(kernel, settings)


def has_cuda_program(kernel: Kernel, settings: Settings) -> bool:
    return any(has_kernel(kernel.operator, kernel.variant, ending, settings.ops_dir) for ending in (".cu", "_cuda"))


def has_pytorch(kernel: Kernel, settings: Settings) -> bool:
    return kernel.operator.has_pytorch and not kernel.variant
