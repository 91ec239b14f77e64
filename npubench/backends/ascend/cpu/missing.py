"""The parts of Ascend C that the CPU engine lacks, known by what the compiler says about them.

We have no list of all that CANN declares. So a message says what the engine lacks, and never that the kernel is wrong.
"""

import re
from pathlib import Path
from typing import Optional

from npubench.backends.cpu.build import ENGINES
from npubench.backends.cpu.compile_errors import CompileError

WHERE_IT_RUNS = "run this kernel with CANN, on the simulator or a card, here or with --npu-via"
_LEFT_TO_CANN = {
    "the Matmul class": r"\bmatmul_intf\b|(?:^|/)matmul/matmul\w*\.h$|\b(?:Matmul(?:Impl|Type|Config)?|matmul)$"
    r"|\bREGIST_MATMUL_OBJ",
    "the tiling library": r"\btiling_api\.h$|\bmatmul_tiling\b|\bTCubeTiling$|\bGet\w+TmpSize$|\w+TilingFunc$",
    "the Tensor API": r"\btensor_api/|\bTe(?:::|$)",
    "PyTorch's bindings": r"^(?:torch|torch_npu|ATen|pybind11)/",
    "communication between cards": r"(?i)\bhccl|\bshmem|\bhcomm",
    "AI CPU kernels": r"aicpu",
}
_HEADER = re.compile(r"fatal error: '?([^\s:']+)(?::|' file not found)")
_HEADER_OF_CANN = re.compile(
    r"(?:acl|aclnn|adv_api|basic_api|c_api|simt_api|utils|lib|register|graph|kernel_tiling|tiling/platform)/"
    r"|kernel_(?:operator|basic|vec|cube|utils)\w*\.h$"
)
# How g++ and clang say that they do not know a name.
_UNKNOWN_NAMES = (
    r"'(?P<name>\w+)' is not a member of '(?P<scope>[^']+)'",
    r"'(?P<name>\w+)' in (?:namespace )?'(?:class |struct )?(?P<scope>[^']+)'.* does not name",
    r"'(?:const )?(?:class |struct )?(?P<scope>[^']+)'.* has no (?:non-static data )?member named '(?P<name>\w+)'",
    r"'(?P<name>\w+)' has not been declared in '(?P<scope>[^']+)'",
    r"no (?:member|type|template) named '(?P<name>\w+)' in (?:namespace )?'(?P<scope>[^']+)'",
    r"'(?P<name>[\w:]+)' (?:was not declared|has not been declared|does not name a|is not a namespace-name)",
    r"(?:no arguments to|undeclared identifier|unknown type name|no template named) '(?P<name>\w+)'",
    r"undefined reference to [`'](?P<name>(?:acl|AscendC::|npubench_cpu::)[\w:]+)",
)
_NAME_OF_CANN = re.compile(r"AscendC\b|platform_ascendc\b|npubench_cpu\b|asc_|acl[a-zA-Z]|ACL_|__[a-z]")
_HEADERS_OF_THE_HOST = ("acl/acl.h", "acl/acl_prof.h", "tiling/platform/platform_ascendc.h")  # not included by us
_STARTS_WITH_A_MACRO = re.compile(r"\s*\d+ \|\s*([A-Z]+(?:_[A-Z0-9]+)+)\(")
_NO_SUCH_FORM = re.compile(r"no matching (?:member )?function for call to '(?:[\w:]+<[^(]*>::|\w+::)*(\w+)")


def explain(error: CompileError) -> Optional[str]:
    if re.search(r"undefined reference to [`']launch\(", error.cause):
        return "the kernel's file has no `void launch(const npubench::Call& call, npubench::Stream stream)`: define it"
    if header := _HEADER.search(error.cause):
        return _named_part(header[1], error) or (
            _may_lack(f"the header {header[1]}", error) if _HEADER_OF_CANN.match(header[1]) else None
        )
    if name := _unknown_name(error.cause):
        return _named_part(name, error) or _explain_name(name, error)
    form = _NO_SUCH_FORM.search(error.cause)
    if form and ENGINES in error.details:  # the candidates are ours
        return _may_lack(f"a form of {form[1]} that takes these arguments", error)
    macro = _STARTS_WITH_A_MACRO.match(error.details)
    if macro and re.match(r"error: (?:expected|.* is not a type)", error.cause):  # how an unknown macro looks
        return f"the CPU engine cannot build {error}. If {macro[1]} is a macro of Ascend C, {WHERE_IT_RUNS}"
    return None


def _unknown_name(cause: str) -> Optional[str]:
    for pattern in _UNKNOWN_NAMES:
        if found := re.search(pattern, cause):
            scope = found.groupdict().get("scope") or ""
            return "::".join(filter(None, (scope.partition("<")[0], found["name"])))
    return None


def _named_part(name: str, error: CompileError) -> Optional[str]:
    for part, pattern in _LEFT_TO_CANN.items():
        if re.search(pattern, name):
            return f"the CPU engine does not have {part} ({name} at {error.place}): {WHERE_IT_RUNS}"
    return None


def _explain_name(name: str, error: CompileError) -> Optional[str]:
    if _NAME_OF_CANN.match(name):
        return _forgotten_header(name, error) or _may_lack(name, error)
    # With `using namespace AscendC`, any type, constant or function may be CANN's. A variable is not.
    is_called = re.search(rf"\b{re.escape(name)}\s*\(", error.details)
    if "::" in name or not (name[0].isupper() or name.endswith("_t") or is_called):
        return None
    return (
        f"neither the kernel's files nor the CPU engine declare {name} ({error.place}{_suggestion(error)}). "
        f"If it is part of Ascend C, {WHERE_IT_RUNS}"
    )


def _forgotten_header(name: str, error: CompileError) -> Optional[str]:
    if "undefined reference" in error.cause:
        return None
    for header in _HEADERS_OF_THE_HOST:
        code = re.sub(r"//.*", "", Path(ENGINES, "ascend", "include", header).read_text(encoding="utf-8"))
        if re.search(rf"\b{re.escape(name)}\b", code):
            return f'{name} is not declared at {error.place}: add #include "{header}"'
    return None


def _may_lack(what: str, error: CompileError) -> str:
    where = f"{error.place}{_suggestion(error)}"
    return f"the CPU engine does not have {what} ({where}). If Ascend C has it, {WHERE_IT_RUNS}"


def _suggestion(error: CompileError) -> str:
    close = re.search(r"did you mean '([^']+)'", error.cause)
    return f"; a close name is {close[1]}" if close else ""
