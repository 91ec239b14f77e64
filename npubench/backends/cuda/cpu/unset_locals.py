"""Finds the local variables of device code that get no first value. On the CPU they would often hold zero."""

import re
from typing import List

from npubench.backends.cpu import rewriting

_TYPE_START = re.compile(r"(?:\w+ )*(?:struct|class|union|enum)\b")
_BEFORE_BLOCK = (")", ";", "}", ":", "else", "do", "try", "mutable")
# A statement that starts with one of these, or holds one, declares no plain local variable.
_OTHER_WORDS = {
    *("return", "goto", "break", "continue", "else", "do", "case", "default", "throw", "delete", "new", "asm"),
    *("typedef", "using", "namespace", "operator", "static", "extern", "constexpr", "struct", "class", "enum"),
    *("__shared__", "__device__", "__constant__", "__managed__"),
}
_ATTRIBUTE = re.compile(r"\b(?:__attribute__|alignas|decltype) \( \)|^union (?:\w+ )?\{ \}")
_NAME = r"[A-Za-z_]\w*"
_DECLARATOR = rf"(?:\* |const |volatile |__restrict__ )*(?P<name>{_NAME})(?: \[ \])*(?P<value> [=({{].*)?"
_FIRST = re.compile(rf"(?:(?::: )?{_NAME} (?:< (?!<).* > )?(?::: (?=\w))?)+?(?<!:: ){_DECLARATOR}")
_NEXT = re.compile(_DECLARATOR)


def mark_unset(body: str) -> str:
    """`float sum;` is followed by a call that fills `sum`. The body starts after its opening brace."""
    pieces, done, start, previous = [], 0, 0, "{"
    is_block = [True]  # for each open bracket: it holds statements, and not arguments, values or members
    in_type = [False]
    for token in rewriting.tokens(body, 0, len(body)):
        word, starts_statement = token[0], False
        if word in "([{":
            is_type = word == "{" and bool(_TYPE_START.match(rewriting.one_line(body[start : token.start()])))
            in_type.append(in_type[-1] or is_type)
            follows_block_word = previous in _BEFORE_BLOCK or (previous == "{" and is_block[-1])
            starts_statement = word == "{" and follows_block_word and not in_type[-1]
            is_block.append(starts_statement)
        elif word in ")]}" and len(is_block) > 1:
            starts_statement = is_block.pop()
            in_type.pop()
        elif word == ";" and is_block[-1]:
            calls = "".join(f" ::npubench_cpu::leave_unset({name});" for name in _unset(body[start : token.start()]))
            pieces += [body[done : token.end()], calls]
            done, starts_statement = token.end(), True
        start, previous = token.end() if starts_statement else start, word
    return "".join([*pieces, body[done:]])


def _unset(statement: str) -> List[str]:
    outlines = [
        [token[0] for token in rewriting.outer_tokens(part, 0)] for part in rewriting.split_at_commas(statement)
    ]
    if any(_OTHER_WORDS.intersection(words) for words in outlines):
        return []
    first, *others = (_ATTRIBUTE.sub(_in_place_of, " ".join(words)) for words in outlines)
    declared = _FIRST.fullmatch(" ".join(first.split()))
    if not declared or "=" in first.partition(declared["name"])[0]:
        return []
    declarators = [declared, *map(_NEXT.fullmatch, others)]
    return [found["name"] for found in declarators if found and not found["value"]] if all(declarators) else []


def _in_place_of(attribute: "re.Match[str]") -> str:
    return "Type" if attribute[0].startswith(("decltype", "union")) else ""
