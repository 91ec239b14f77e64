"""Turns the words that a dialect adds to C++ into plain C++, in preprocessed text. Every line keeps its number."""

import re
from dataclasses import dataclass
from typing import Callable, Collection, Iterator, List, Mapping, Optional, Tuple

LAUNCH = r"<<\s*<"
Edit = Tuple[int, int, str]  # start, end, and what replaces that text
Rule = Callable[[str, int, int], Edit]  # gets the text, and the start and the end of the word that was found

_STRING = r'R"(?P<raw>[^\s(]*)\((?s:.*?)\)(?P=raw)"|"(?:\\.|[^"\\\n])*"|' + r"'(?:\\.[^'\n]*|[^'\\\n])'"
_MARKER = r"^#.*"
_TOKEN = re.compile(rf"{_STRING}|{_MARKER}|\w+|::|->|\S", re.M)
_SPECIFIER = re.compile(r"\b(?:__attribute__|alignas)\s*(?=\()|\b(?:static|extern)\b")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def rewrite(text: str, rules: Mapping[str, Rule]) -> str:
    """Applies each rule wherever its pattern stands outside a string.

    What a rule cannot read is left as it is, for the compiler to point at.
    """
    by_group = {f"rule{number}": rule for number, rule in enumerate(rules.values())}
    words = "|".join(f"(?P<{group}>{pattern})" for group, pattern in zip(by_group, rules))
    pieces, done = [], 0
    for found in re.finditer(rf"{_STRING}|{_MARKER}|operator\s*<<|{words}", text, re.M):
        if found.lastgroup in by_group and found.start() >= done:
            try:
                start, end, new = by_group[found.lastgroup](text, found.start(), found.end())
            except (StopIteration, IndexError):
                continue
            pieces += [text[done:start], new]
            done = end
    return "".join([*pieces, text[done:]])


def tokens(text: str, start: int, end: int) -> Iterator["re.Match[str]"]:
    return (token for token in _TOKEN.finditer(text, start, end) if token[0][0] != "#")


def outer_tokens(text: str, start: int) -> Iterator["re.Match[str]"]:
    """The tokens from `start` on, without what is inside brackets."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth -= token[0] in _CLOSERS.values()
        if depth <= 0 and token[0][0] != "#":
            yield token
        depth += token[0] in _CLOSERS


def end_of(text: str, start: int, wanted: str) -> int:
    return next(token.end() for token in outer_tokens(text, start) if token[0] == wanted)


def split_at_commas(text: str) -> List[str]:
    """At the commas that are outside all brackets, a template's too. A < that nothing closes is a comparison."""
    cuts: List[int] = []
    angles: List[int] = []  # for each open one, the number of cuts before it
    for token in outer_tokens(text, 0):
        around = text[token.start() - 1 : token.end() + 1]
        if token[0] == ",":
            cuts.append(token.start())
        elif token[0] == "<" and "<<" not in around and "<=" not in around:
            angles.append(len(cuts))
        elif token[0] == ">" and angles:
            del cuts[angles.pop() :]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(text)])]


def line_breaks(text: str) -> str:
    return "".join(re.findall(r"\n#.*\n|\n", text))


def without_line_breaks(text: str) -> str:
    return re.sub(r"\n#.*\n|\n", " ", text)


def one_line(text: str) -> str:
    return " ".join(re.sub(_MARKER, "", text, flags=re.M).split())


def statement_start(text: str, inside: int) -> int:
    start = max(text.rfind(mark, 0, inside) for mark in ";{}") + 1
    return inside - len(re.sub(r"\A(?:\s*#.*)*\s*", "", text[start:inside]))


@dataclass(frozen=True)
class Variables:
    """A declaration whose variables are to live in the engine's memory."""

    start: int
    end: int
    is_extern: bool
    typedef: str  # declares `type_name` of each variable
    names: Tuple[str, ...]


def type_name(variable: str) -> str:
    return f"npubench_{variable}_type"


def read_variables(text: str, word: int, after: int) -> Variables:
    """The declaration that holds a word such as __shared__. Alignments go: the engine's memory suits any type."""
    start, end = statement_start(text, word), end_of(text, after, ";")
    declaration = one_line(f"{text[start:word]} {text[after : end - 1]}")
    is_extern = bool(re.search(r"\bextern\b", declaration))
    while found := _SPECIFIER.search(declaration):
        past = found.end() if found[0] in ("static", "extern") else end_of(declaration, found.end(), ")")
        declaration = declaration[: found.start()] + declaration[past:]
    types, names = [], []
    for part in split_at_commas(declaration):
        name = [token for token in outer_tokens(part, 0) if token[0].isidentifier()][-1]
        types.append(part[: name.start()] + type_name(name[0]) + part[name.end() :])
        names.append(name[0])
    return Variables(start, end, is_extern, f"typedef {','.join(types)};", tuple(names))


def _kernel_start(text: str, end: int) -> int:
    """Reads back over a name such as ns::table[i].kernel<float, (N > 2)>."""
    unread = list(tokens(text, text.rfind(";", 0, end) + 1, end))
    while True:
        last = first = unread.pop()
        opener = {">": "<", "]": "[", ")": "("}.get(last[0])
        depth, parentheses = int(bool(opener)), 0
        while depth:
            first = unread.pop()
            if opener == "<":
                parentheses += {")": 1, "(": -1}.get(first[0], 0)
            depth += 0 if parentheses else (first[0] == last[0]) - (first[0] == opener)
        before = unread[-1][0] if unread else ""
        if before in ("::", ".", "->", "template"):
            while unread and unread[-1][0] in ("::", ".", "->", "template"):
                first = unread.pop()
            before = unread[-1][0] if unread else ""
        elif not opener:
            return first.start()
        if not re.fullmatch(r"(?!(?:else|do|return)$)\w+|[>\]]", before):
            return first.start()


def launch(
    configure: str, text: str, opening: int, inside: int, references: Optional[Mapping[str, Collection[int]]] = None
) -> Edit:
    """`k<<<a, b>>>(x)` becomes `configure("k", a lambda that calls k, a, b)(x)`.

    `references` has the parameters of each kernel that get the caller's object, through `address_of`, and not a copy.
    """
    start = _kernel_start(text, opening)
    closer = re.compile(r">\s*>\s*>\s*(?:#.*\s*)*\(")
    closing = next(filter(None, (closer.match(text, token.start()) for token in outer_tokens(text, inside))))
    end = end_of(text, closing.end() - 1, ")")
    kernel, arguments = text[start:opening], text[closing.end() : end - 1]
    by_reference = (references or {}).get(re.sub(r"\s*<.*", "", one_line(kernel)).rpartition("::")[2].strip(), ())
    copied: List[str] = []
    passed = [_passed(each, copied, i in by_reference) for i, each in enumerate(split_at_commas(arguments))]
    name = re.sub(r'[\\"]', "", one_line(kernel))
    sizes = text[inside : closing.start()] + line_breaks(closing[0])
    if all(each.startswith("npubench_") for each in passed) or not arguments.strip():
        call = f"[=](const auto&... npubench_all) {{ {kernel}(npubench_all...); }}"
        return start, closing.end(), f'{configure}("{name}", {call}, {sizes})('
    parameters = ", ".join(f"const auto& npubench_{i}" for i in range(len(copied)))
    call = f"[=]({parameters}) {{ {kernel}({', '.join(passed)}); }}"
    values = ", ".join(map(without_line_breaks, copied))
    return start, end, f'{configure}("{name}", {call}, {sizes})({values}{line_breaks(arguments)})'


def _passed(argument: str, copied: List[str], is_reference: bool = False) -> str:
    """What the lambda passes for an argument. The values that the launch must evaluate, once, are added to `copied`.

    A copy of 0 or NULL would not convert to a pointer, and a list in braces has no type to copy.
    """
    plain = one_line(argument)
    if plain in ("", "0", "__null"):
        return plain
    if designated := re.fullmatch(r"(\.\w+ ?=)(.*)", plain):
        return designated[1] + _passed(designated[2], copied)
    if plain.startswith("{") and plain.endswith("}"):
        items = (
            each if re.fullmatch(r" ?-?[\d.]\d*\.?\d*f? ?", each) else _passed(each, copied)
            for each in split_at_commas(plain[1:-1])
        )
        return f"{{{', '.join(items)}}}"
    copied.append(f"::npubench_cpu::address_of({argument})" if is_reference else argument)
    return f"{'*' if is_reference else ''}npubench_{len(copied) - 1}"
