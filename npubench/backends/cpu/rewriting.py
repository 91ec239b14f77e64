"""Turns the words that a dialect adds to C++ into plain C++, in preprocessed text. Every line keeps its number."""

import re
from dataclasses import dataclass
from typing import Callable, Iterator, List, Mapping, Tuple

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
    """At the commas that are outside all brackets, a template's too."""
    cuts, angles = [-1], 0
    for token in outer_tokens(text, 0):
        angles += {"<": 1, ">": -1}.get(token[0], 0)
        if token[0] == "," and not angles:
            cuts.append(token.start())
    return [text[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(text)])]


def line_breaks(text: str) -> str:
    return "".join(re.findall(r"\n#.*\n|\n", text))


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


def launch(configure: str, text: str, opening: int, inside: int) -> Edit:
    """`k<<<a, b>>>(x)` becomes `configure("k", a lambda that calls k, a, b)(x)`."""
    start = _kernel_start(text, opening)
    closer = re.compile(r">\s*>\s*>\s*(?:#.*\s*)*\(")
    closing = next(filter(None, (closer.match(text, token.start()) for token in outer_tokens(text, inside))))
    end = end_of(text, closing.end() - 1, ")")
    arguments = split_at_commas(text[closing.end() : end - 1])
    # The arguments are evaluated once, and copied. A copy of 0 or NULL would not convert to a pointer.
    nulls = {i: one_line(each) for i, each in enumerate(arguments) if one_line(each) in ("0", "__null")}
    names = [f"npubench_{i}" for i in range(len(arguments) if nulls else 0)]
    parameters = ", ".join(f"const auto& {name}" for name in names) or "const auto&... npubench_all"
    passed = ", ".join(nulls.get(i, name) for i, name in enumerate(names)) or "npubench_all..."
    name = re.sub(r'[\\"]', "", one_line(text[start:opening]))
    kernel = f"[=]({parameters}) {{ {text[start:opening]}({passed}); }}"
    sizes = text[inside : closing.start()] + line_breaks(closing[0])
    return start, closing.end(), f'{configure}("{name}", {kernel}, {sizes})('
