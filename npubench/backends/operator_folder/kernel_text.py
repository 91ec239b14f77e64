"""Does to a kernel's preprocessed text what CANN's build does: picks one instance of its entry, and launches that."""

import itertools
import re
from dataclasses import dataclass
from typing import List, Optional, Sequence, Tuple

from npubench.backends.cpu.rewriting import end_of, line_breaks, one_line, outer_tokens, statement_start
from npubench.backends.operator_folder import template_key
from npubench.backends.operator_folder.template_key import Instance
from npubench.backends.operator_folder.tiling import Field
from npubench.model.errors import SideError
from npubench.model.operator import plain_name

_ENTRY = "npubench_entry"  # its own name may be one of the C library's, as abs is
_DEFAULT_STRUCT = "NPUBENCH_DEFAULT_TILING"
_END_OF_PRELUDE = "NPUBENCH_TILING_STRUCTS"
_HEAD = re.compile(r"\b__global__\b[^;{]*?\bvoid\b[^;{]*?\b(?!__attribute__\b|__mix__\b)(\w+)\s*(?=\()")
# The launch counts as a part of our header, so that messages give only lines of the user's.
_LAUNCH_HEADER = re.compile(r'^# 1 ".*/kernel/launch\.h"', re.M)
# The cube and vector cores of one block, by the number of the kernel's type and by the end of its name.
_CORES = (
    (0, "AIV_ONLY", "0, 1"),
    (1, "AIC_ONLY", "1, 0"),
    (4, "MIX_AIV_1_0", "0, 1"),
    (5, "MIX_AIC_1_0", "1, 0"),
    (6, "MIX_AIC_1_1", "1, 1"),
    (7, "MIX_AIC_1_2", "1, 2"),
)


@dataclass(frozen=True)
class Wanted:
    """All that shapes the text, and so a part of a build's recipe."""

    key: int
    function: str  # decides where the source has several kernels
    parameters: Tuple[str, ...]  # that the kernel must take
    fields: Tuple[Field, ...]  # of the structs that the tiling declares
    struct: str  # the default among those


def with_launch(wanted: Wanted, text: str) -> str:
    text, declarations = _without_calls("ASCENDC_TPL_ARGS_DECL", text)
    text, selections = _without_calls("ASCENDC_TPL_SEL", text)
    text, kernel_types = _without_calls("KERNEL_TASK_TYPE", text)
    instance = Instance(())
    if declarations:
        instance = template_key.unpack(wanted.key, declarations[0], next(iter(selections), None))
    text = _with_tiling_structs(text, wanted, instance)
    text, is_template = _with_entry_renamed(text, wanted, instance, _cores(instance, kernel_types, wanted.key))
    values = (
        f"::npubench_folder::TypeOf<{each.value}>" if each.is_type else str(each.value) for each in instance.arguments
    )
    entry = f"{_ENTRY}<{', '.join(values)}>" if is_template else _ENTRY
    arguments = ", ".join(f"arguments[{index}]" for index in range(len(wanted.parameters)))
    return (
        f"{text}\n{_LAUNCH_HEADER.findall(text)[0]}\n"
        "void npubench_folder::launch_kernel(uint32_t blocks, uint32_t ub_bytes, void* stream, uint8_t** arguments) {\n"
        f"  {entry}<<<blocks, ub_bytes, stream>>>({arguments});\n"
        "}\n"
    )


def _without_calls(name: str, text: str) -> Tuple[str, List[str]]:
    calls = []
    while found := re.search(rf"{name}(?<!\w{name})\s*(?=\()", text):
        end = end_of(text, found.end(), ")")
        calls.append(one_line(text[found.start() : end]))
        text = text[: found.start()] + line_breaks(text[found.start() : end]) + text[end:]
    return text, calls


def _inside(call: str) -> str:
    return call[call.index("(") + 1 : -1].strip()


def _with_tiling_structs(text: str, wanted: Wanted, instance: Instance) -> str:
    """A kernel that registers no struct of its own gets those that the tiling declares."""
    text, registrations = _without_calls("REGISTER_TILING_DEFAULT", text)
    default = instance.tiling_struct or (_inside(registrations[0]) if registrations else wanted.struct)
    if not default and _DEFAULT_STRUCT in text:
        raise SideError(
            "the kernel uses GET_TILING_DATA, and no struct is registered for it: add REGISTER_TILING_DEFAULT to "
            "the kernel, or REGISTER_TILING_DATA_CLASS to the tiling"
        )
    structs = "" if registrations else _structs_text(wanted.fields)
    return text.replace(_END_OF_PRELUDE, structs, 1).replace(_DEFAULT_STRUCT, default)


def _structs_text(fields: Sequence[Field]) -> str:
    def declaration(field: Field) -> str:
        return f"{field.type} {field.name}" + (f"[{field.count}];" if field.count else ";")

    structs = itertools.groupby(fields, key=lambda field: field.owner)
    return " ".join(f"struct alignas(8) {name} {{ {' '.join(map(declaration, own))} }};" for name, own in structs)


def _cores(instance: Instance, kernel_types: List[str], key: int) -> Optional[str]:
    """None leaves it to KERNEL_TASK_TYPE_DEFAULT."""
    for_the_key = [_inside(call) for call in kernel_types if re.match(rf"{key}[uUlL]*\s*,", _inside(call))]
    for number, name, cores in _CORES:
        if number == instance.kernel_type or any(words.endswith(name) for words in for_the_key):
            return cores
    return None


def _with_entry_renamed(text: str, wanted: Wanted, instance: Instance, cores: Optional[str]) -> Tuple[str, bool]:
    """Also returns whether the entry is a template."""
    heads = list(_HEAD.finditer(text))
    names = list(dict.fromkeys(head[1] for head in heads))
    names = [name for name in names if plain_name(name) == plain_name(wanted.function)] or names
    if len(names) != 1:
        found = f"it has {', '.join(names)}" if names else "it has no __global__ function"
        raise SideError(f"the kernel's source must define the kernel {wanted.function}, but {found}")
    heads = [head for head in heads if head[1] == names[0]]
    _check_parameters(text, heads[0].end(), names[0], wanted.parameters)
    starts = (text[statement_start(text, head.start()) : head.start()] for head in heads)
    are_templates = [bool(re.search(r"\btemplate\s*<", start)) for start in starts]
    if all(are_templates) and not instance.arguments:
        raise SideError(f"the kernel {names[0]} is a template: include the header that has its ASCENDC_TPL_ARGS_DECL")
    is_template = any(are_templates) and bool(instance.arguments)
    for head in reversed(heads):
        kind = f"__mix__({cores}) " if cores else ""
        text = f"{text[: head.start()]}{kind}{text[head.start() : head.start(1)]}{_ENTRY}{text[head.end(1) :]}"
    # Some sources also launch it themselves, in a function that CANN's framework never calls.
    own_launch = rf"\b{names[0]}\s*(?:<[^;<]*>\s*)?<<<[^;]*"
    return re.sub(own_launch, lambda found: line_breaks(found[0]), text), is_template


def _check_parameters(text: str, opening: int, name: str, wanted: Sequence[str]) -> None:
    inside = text[opening + 1 : end_of(text, opening, ")") - 1]
    count = 1 + sum(token[0] == "," for token in outer_tokens(inside, 0))
    if count != len(wanted):
        raise SideError(
            f"the kernel {name} takes {count} arguments, and by its OpDef it gets these: {', '.join(wanted)}"
        )
