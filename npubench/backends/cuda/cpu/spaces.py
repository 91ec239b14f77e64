"""Replaces __global__, __device__ and their kin with what the CPU engine needs to know of each declaration."""

import re
from dataclasses import dataclass, field
from typing import Dict, List, Optional, Set

from npubench.backends.cpu import rewriting
from npubench.backends.cpu.rewriting import Edit, Rule, end_of, one_line, outer_tokens
from npubench.backends.cuda.cpu import unset_locals

WORDS = r"\b__(?:global|device|constant|managed|launch_bounds)__\b"
_ENGINE = "::npubench_cpu"
_IDLE_BODY = re.compile(r"\s*(?:\{\s*)?(?:__threadfence\w*\(\)\s*|continue\s*)?[;}]")  # also the end of a do loop
_HEAP_CALL = r"(?<![\w.:>])(?<!void )(?:malloc|free)(?=\([^,;]*;)"
_TAKE_PARENTHESES = ("__attribute__", "__launch_bounds__", "alignas", "decltype", "noexcept", "__typeof__")


@dataclass
class _Declaration:
    """From one of the words to the end of a variable, of a prototype, or of a function's body."""

    end: int = 0
    name: str = ""
    parameters: Optional[str] = None  # None for a variable
    body: Optional[int] = None  # where its { stands


def _read(text: str, start: int) -> _Declaration:
    found, angles, previous = _Declaration(), 0, ""
    is_initialiser = has_member_initialisers = False
    for token in outer_tokens(text, start):
        word, has_parameters = token[0], found.parameters is not None
        if word in (";", ")", "}") and not (word != ";" and previous == {")": "(", "}": "{"}[word]):
            found.end = token.end()
            return found
        if word == "{" and has_parameters and not (has_member_initialisers and previous not in (")", "}", ".")):
            found.body, found.end = token.start(), end_of(text, token.start(), "}")
            return found
        if has_parameters or is_initialiser:
            has_member_initialisers |= word == ":"
        elif word == "operator":
            found.parameters = ""
        elif word in "<>":
            angles += 1 if word == "<" else -1
        elif word == "=" and not angles:
            is_initialiser = True
        elif word == "(" and not angles and previous not in _TAKE_PARENTHESES:
            inside = text[token.end() : end_of(text, token.start(), ")") - 1]
            if not inside.lstrip().startswith("*"):
                found.parameters = inside
            else:  # a pointer to a function
                is_initialiser = True
        elif word == "{" and previous == "__device__":  # a lambda with no parameters
            found.parameters, found.body, found.end = "", token.start(), end_of(text, token.start(), "}")
            return found
        elif word.isidentifier() and not angles and word not in _TAKE_PARENTHESES:
            found.name = word
        previous = word
    raise StopIteration


def _without_words(text: str) -> str:
    def drop(text: str, word: int, after: int) -> Edit:
        end = end_of(text, after, ")") if text[word:after] == "__launch_bounds__" else after
        return word, end, rewriting.line_breaks(text[word:end])

    return rewriting.rewrite(text, {WORDS: drop})


def _heap_call(text: str, word: int, after: int) -> Edit:
    return word, after, f"{_ENGINE}::device_{text[word:after]}"


def _polling_loop(text: str, word: int, inside: int) -> Edit:
    """A loop that does nothing but test its condition may wait for another thread, which must then get its turn."""
    end = end_of(text, inside - 1, ")")
    condition = text[inside : end - 1]
    if not _IDLE_BODY.match(text, end) or re.match(r"\s*(?:(?:0|false)\s*$|\w+[\s*&]+\w+\s*=[^=])", condition):
        return word, inside, text[word:inside]
    return word, end, f"while (({condition}) && {_ENGINE}::keep_polling())"


def _variable_names(declaration: str) -> List[str]:
    names = []
    for part in rewriting.split_at_commas(declaration):
        declarator = _without_value(part)
        pointer = re.search(r"\(\s*\*\s*(?:const\b)?\s*(\w+)", declarator)
        identifiers = [token[0] for token in outer_tokens(declarator, 0) if token[0].isidentifier()]
        names.append(pointer[1] if pointer else [word for word in identifiers if word not in _TAKE_PARENTHESES][-1])
    return names


@dataclass
class Spaces:
    launches_from_pointers: bool  # the source uses cudaLaunchKernel, which needs each kernel's parameter types
    references: Dict[str, Set[int]] = field(default_factory=dict)  # for each kernel, its parameters that are references
    _bounds: Dict[str, str] = field(default_factory=dict)  # from prototypes
    _variable_count: int = 0

    def rewrite(self, text: str, word: int, after: int) -> Edit:
        found = _read(text, word)
        whole = text[word : found.end]
        if found.parameters is None:
            before = one_line(text[rewriting.statement_start(text, word) : word])
            return word, found.end, _without_words(whole) + self._registration(f"{before} {one_line(whole)}")
        head = text[word : found.end if found.body is None else found.body + 1]
        prologue = self._prologue(head, found.name, found.parameters) if re.search(r"\b__global__\b", head) else ""
        if found.body is None:
            return word, found.end, _without_words(head)
        rules: Dict[str, Rule] = {WORDS: self._in_body, _HEAP_CALL: _heap_call}
        if not re.search(r"\bconstexpr\b", text[rewriting.statement_start(text, word) : found.body]):
            rules[r"\bwhile\s*\("] = _polling_loop
        body = rewriting.rewrite(unset_locals.mark_unset(text[found.body + 1 : found.end]), rules)
        return word, found.end, _without_words(head) + prologue + body

    def _in_body(self, text: str, word: int, after: int) -> Edit:
        is_variable = _read(text, word).parameters is None
        return self.rewrite(text, word, after) if is_variable else (word, after, "")

    def _prologue(self, head: str, name: str, parameters: str) -> str:
        if bounds := re.search(r"\b__launch_bounds__\s*\(", head):
            self._bounds[name] = one_line(head[bounds.end() : end_of(head, bounds.end() - 1, ")") - 1])
        is_prototype = not head.endswith("{")
        most_threads = self._bounds.get(name, "") if is_prototype else self._bounds.pop(name, "")
        types = [_without_value(one_line(each)) for each in rewriting.split_at_commas(parameters)]
        references = {i for i, each in enumerate(types) if re.search(r"&\s*\w*\s*$", each)}
        self.references[name] = self.references.get(name, references) & references
        launcher = f"{_ENGINE}::FromPointers<void({', '.join(types)})>::launch" if self.launches_from_pointers else "0"
        kernel = f'{{"{name}", {_ENGINE}::launch_bound({most_threads}), {launcher}}}'
        return f" static {_ENGINE}::Kernel npubench_kernel = {kernel}; if (only_asked(npubench_kernel)) return;"

    def _registration(self, declaration: str) -> str:
        if not declaration.endswith(";") or re.search(
            r"\b(?:__shared__|typedef|using)\b|\bextern\b[^={]*$", declaration
        ):
            return ""
        space = next((one for one in ("managed", "constant") if f"__{one}__" in declaration), "device")
        if declaration.startswith("template"):
            arguments = ["nullptr, nullptr, 0"]
        else:
            arguments = [f'"{name}", &{name}, sizeof({name})' for name in _variable_names(declaration[:-1])]
        self._variable_count += 1
        calls = " && ".join(f"{_ENGINE}::add_variable({each}, {_ENGINE}::Space::{space})" for each in arguments)
        return f" static const bool npubench_variables_{self._variable_count} = {calls};"


def _without_value(declaration: str) -> str:
    equals = (token.start() for token in outer_tokens(declaration, 0) if token[0] == "=")
    return declaration[: next(equals, len(declaration))]
