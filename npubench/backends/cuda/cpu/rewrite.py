"""Turns preprocessed CUDA into C++: execution spaces, launches, __shared__ declarations and inline PTX."""

import re
from functools import partial
from typing import Dict

from npubench.backends.cpu import rewriting
from npubench.backends.cpu.rewriting import Edit, Rule, end_of, line_breaks
from npubench.backends.cuda.cpu import ptx
from npubench.backends.cuda.cpu.spaces import WORDS, Spaces

_END_OF_PRELUDE = re.compile(r'/cuda/include/device/waits\.h".*\n(?:.*\n)*?# \d+ .*/cuda_runtime\.h" 2.*\n')


def after_prelude(text: str) -> str:
    """The text after cuda_runtime.h, which every source gets first, and which is plain C++."""
    found = _END_OF_PRELUDE.search(text)
    return text[found.end() if found else 0 :]


def to_cxx(text: str) -> str:
    cuda = after_prelude(text)
    spaces = Spaces(launches_from_pointers="cudaLaunchKernel" in cuda)
    without_spaces = rewriting.rewrite(cuda, {WORDS: spaces.rewrite})
    rules: Dict[str, Rule] = {
        rewriting.LAUNCH: partial(rewriting.launch, "::npubench_cpu::configure", references=spaces.references),
        r"\b__shared__\b": _shared,
        r"\b(?:asm|__asm__|__asm)\b": _assembly,
    }
    return text[: len(text) - len(cuda)] + rewriting.rewrite(without_spaces, rules)


def _shared(text: str, word: int, after: int) -> Edit:
    """`__shared__ float a[8];` becomes a type and a reference to the engine's memory."""
    variables = rewriting.read_variables(text, word, after)
    statements = [variables.typedef]
    for name in variables.names:
        own = rewriting.type_name(name)
        memory = "dynamic_shared_memory()" if variables.is_extern else f'shared_variable("{name}", sizeof({own}))'
        statements.append(f"static {own}& {name} = *({own}*)::npubench_cpu::{memory};")
    return variables.start, variables.end, " ".join(statements) + line_breaks(text[variables.start : variables.end])


def _assembly(text: str, word: int, after: int) -> Edit:
    """The system's headers use the CPU's own assembly, and an empty statement only holds back the compiler."""
    end = end_of(text, after, ")")
    marker = text[text.rfind("\n# ", 0, word) + 1 : word].partition("\n")[0]
    if re.search(r'" (?:\d )?3(?: 4)?$', marker) or re.match(r'[^(]*\(\s*""\s*(?::\s*:\s*:|\))', text[after:end]):
        return word, end, text[word:end]
    inside = text[text.index("(", after) + 1 : end - 1]
    return word, end, ptx.to_cxx(rewriting.without_line_breaks(inside)) + line_breaks(text[word:end])
