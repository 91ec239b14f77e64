"""Turns preprocessed CUDA into C++: launches, __shared__ declarations and inline PTX."""

import re
from functools import partial
from typing import Dict

from npubench.backends.cpu import rewriting
from npubench.backends.cpu.rewriting import Edit, Rule, end_of, line_breaks


def to_cxx(text: str) -> str:
    rules: Dict[str, Rule] = {
        rewriting.LAUNCH: partial(rewriting.launch, "::npubench_cpu::configure"),
        r"\b__shared__\b": _shared,
        r"\b(?:asm|__asm__|__asm)\b": _assembly,
    }
    return rewriting.rewrite(text, rules)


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
    """PTX is an error only if it runs. The system's headers and the engine use the CPU's own assembly."""
    end = end_of(text, after, ")")
    marker = text[text.rfind("\n# ", 0, word) + 1 : word].partition("\n")[0]
    if re.search(r'" (?:\d )?3(?: 4)?$|/core/context\.h"', marker) or re.match(r'[^(]*\(\s*""\s*[:)]', text[after:end]):
        return word, end, text[word:end]
    return word, end, '::npubench_cpu::unsupported("inline PTX")' + line_breaks(text[word:end])
