"""The headers of CANN, opbase and the two repositories that an operator folder may include.

host.h and kernel.h in ops/cpu/ascend/operator_folder hold all that we have of them, so these files are empty.
"""

import os
import re
from pathlib import Path
from typing import Optional, Sequence

from npubench.backends import build_cache
from npubench.backends.ascend.cpu import missing
from npubench.backends.cpu.build import ENGINES
from npubench.backends.cpu.compile_errors import CompileError
from npubench.model.digest import digest

SOURCES = os.path.join(ENGINES, "ascend", "operator_folder")

_OF_BOTH = (
    "ascendc/host_api/tiling/template_argument.h",
    "graph/c_types.h",
    "kernel_tiling/kernel_tiling.h",
    "securec.h",
)
_MATH = (
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cos",
    "cosh",
    "erf",
    "log",
    "sign",
    "sin",
    "sinh",
    "tan",
    "tanh",
)
OF_THE_KERNEL = (
    *_OF_BOTH,
    *(f"{library}/math/{name}.h" for library in ("adv_api", "lib") for name in _MATH),
    "adv_api/pad/broadcast.h",
    "basic_api/kernel_operator_list_tensor_intf.h",
    "kernel_operator_intf.h",
    "op_kernel/math_util.h",
    "op_kernel/platform_util.h",
)
OF_THE_HOST = (
    *_OF_BOTH,
    "error_util.h",
    "exe_graph/runtime/infer_datatype_context.h",
    "exe_graph/runtime/infer_shape_context.h",
    "exe_graph/runtime/runtime_attrs.h",
    "exe_graph/runtime/shape.h",
    "exe_graph/runtime/storage_shape.h",
    "exe_graph/runtime/tensor.h",
    "exe_graph/runtime/tiling_context.h",
    "exe_graph/runtime/tiling_parse_context.h",
    "graph/tensor.h",
    "graph/types.h",
    "graph/utils/type_utils.h",
    "lib/math/cos_tiling.h",
    "lib/math/sin_tiling.h",
    "log/log.h",
    "op_common/log/log.h",
    "op_common/op_host/util/math_util.h",
    "op_common/op_host/util/platform_util.h",
    "op_host/math_tiling_templates_registry.h",
    "op_host/tiling_base.h",
    "op_host/tiling_base_class.h",
    "op_host/tiling_base_util.h",
    "op_host/tiling_templates_registry.h",
    "op_host/tiling_util.h",
    "op_host/util/fp16.h",
    "op_host/util/math_util.h",
    "op_host/util/platform_util.h",
    "platform/platform_info.h",
    "platform/platform_infos_def.h",
    "register/op_def.h",
    "register/op_def_registry.h",
    "register/op_impl_registry.h",
    "register/tilingdata_base.h",
    "tiling/broadcast/broadcast_tiling.h",
    "tiling/math/log_tiling.h",
    "tiling/tiling_api.h",
    "util/bfloat16.h",
    "util/fp16.h",
    "util/math_util.h",
    "util/platform_util.h",
)
_OF_OPBASE = r"(?:op_common/)?(?:atvoss|op_kernel|op_host/util|util)/"


def folder_of(names: Sequence[str]) -> str:
    """A folder in the build cache that has an empty file for each name."""
    folder = os.path.join(build_cache.default_store(), f"empty-headers-{digest(*names)}")
    for path in (Path(folder, name) for name in names):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    return folder


def explain(error: CompileError) -> Optional[str]:
    header = re.match(rf"fatal error: ({_OF_OPBASE}\S+): No such file", error.cause)
    if header:
        part = "the ATVOSS templates" if "atvoss/" in header[1] else "sources"
        return (
            f"this folder needs {part} of another repository, opbase, which the CPU engine does not have: "
            f"{missing.WHERE_IT_RUNS} ({error.place} includes {header[1]})"
        )
    if "npubench_entry" in error.cause and error.place.startswith(SOURCES):
        return "the kernel does not take what it is given: the arguments of ASCENDC_TPL_ARGS_DECL, and only GM_ADDR"
    return missing.explain(error)
