"""bisheng lets a host function and an __aicore__ function have one signature. For C++, the latter gets another name."""

import re
from functools import partial
from typing import Set

from npubench.backends.cpu import rewriting
from npubench.backends.cpu.rewriting import Edit, end_of, outer_tokens, statement_start

_MARK = "__npubench_aicore__"  # what __aicore__ expands to
_DEFINITION = re.compile(rf"^[\w ]*{_MARK}[\w\s]*?\b(?P<name>\w+)\s*(?P<parameters>\([^(){{}};]*\))\s*{{", re.M)


def told_apart(text: str) -> str:
    """Also removes each __aicore__."""
    if _MARK in text and (names := _overloaded_names(text)):
        rename = partial(_renamed_in_function, re.compile(rf"(?<![\w.])(?<!->)(?<!\w::)(?:{'|'.join(names)})(?=\s*\()"))
        text = rewriting.rewrite(text, {rf"\b(?:{_MARK}|__global__)\b": rename})
    return text.replace(_MARK, "")


def _is_outside_all_braces(text: str, position: int) -> bool:
    return text.count("{", 0, position) == text.count("}", 0, position)


def _has_host_twin(text: str, name: str, parameters: str) -> bool:
    for twin in re.finditer(rf"{re.escape(name + parameters)}\s*{{", text):
        head = text[statement_start(text, twin.start()) : twin.start()]
        if _MARK not in head and head[-1:].isspace() and _is_outside_all_braces(text, twin.start()):
            return True
    return False


def _overloaded_names(text: str) -> Set[str]:
    return {
        found["name"]
        for found in _DEFINITION.finditer(text, max(text.rfind("\n", 0, text.find(_MARK)), 0))
        if _has_host_twin(text, found["name"], found["parameters"]) and _is_outside_all_braces(text, found.start())
    }


def _renamed_in_function(calls: "re.Pattern[str]", text: str, word: int, after: int) -> Edit:
    opening = next(token for token in outer_tokens(text, after) if token[0] in "{;")
    end = opening.end() if opening[0] == ";" else end_of(text, opening.start(), "}")
    return word, end, calls.sub(r"\g<0>_on_aicore", text[word:end])
