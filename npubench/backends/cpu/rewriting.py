"""Turns preprocessed CUDA into C++: launches, __shared__ declarations and inline PTX. Every line keeps its number."""

import re
from typing import Callable, Dict, Iterator, List, Tuple

_STRING = r'R"(?P<raw>[^\s(]*)\((?s:.*?)\)(?P=raw)"|"(?:\\.|[^"\\\n])*"|' + r"'(?:\\.[^'\n]*|[^'\\\n])'"
_MARKER = r"^#.*"
_FOUND = re.compile(rf"{_STRING}|{_MARKER}|operator\s*<<|(?P<word><<\s*<|\b(?:__shared__|asm|__asm__|__asm)\b)", re.M)
_TOKEN = re.compile(rf"{_STRING}|{_MARKER}|\w+|::|->|\S", re.M)
_ATTRIBUTE = re.compile(r"\b(?:__attribute__|alignas)\s*(?=\()|\b(?:static|extern)\b")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_Edit = Tuple[int, int, str]  # start, end, and what replaces that text


def to_cxx(text: str) -> str:
    """What cannot be read is left as it is, for the compiler to point at."""
    pieces, done = [], 0
    for found in _FOUND.finditer(text):
        if found["word"] and found.start() >= done:
            try:
                start, end, new = _REWRITERS.get(found["word"].strip("_"), _launch)(text, found.start(), found.end())
            except (StopIteration, IndexError):
                continue
            pieces += [text[done:start], new]
            done = end
    return "".join([*pieces, text[done:]])


def _outer_tokens(text: str, start: int) -> Iterator["re.Match[str]"]:
    """The tokens from `start` on, without what is inside brackets."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth -= token[0] in _CLOSERS.values()
        if depth <= 0 and token[0][0] != "#":
            yield token
        depth += token[0] in _CLOSERS


def _end_of(text: str, start: int, wanted: str) -> int:
    return next(token.end() for token in _outer_tokens(text, start) if token[0] == wanted)


def _split(text: str) -> List[str]:
    """At the commas that are outside all brackets, a template's too."""
    cuts, angles = [-1], 0
    for token in _outer_tokens(text, 0):
        angles += {"<": 1, ">": -1}.get(token[0], 0)
        if token[0] == "," and not angles:
            cuts.append(token.start())
    return [text[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(text)])]


def _line_breaks(text: str) -> str:
    return "".join(re.findall(r"\n#.*\n|\n", text))


def _one_line(text: str) -> str:
    return " ".join(re.sub(_MARKER, "", text, flags=re.M).split())


def _kernel_start(text: str, end: int) -> int:
    """Reads back over a name such as ns::table[i].kernel<float, (N > 2)>."""
    tokens = [token for token in _TOKEN.finditer(text, text.rfind(";", 0, end) + 1, end) if token[0][0] != "#"]
    while True:
        last = first = tokens.pop()
        opener = {">": "<", "]": "[", ")": "("}.get(last[0])
        depth, parentheses = int(bool(opener)), 0
        while depth:
            first = tokens.pop()
            if opener == "<":
                parentheses += {")": 1, "(": -1}.get(first[0], 0)
            depth += 0 if parentheses else (first[0] == last[0]) - (first[0] == opener)
        before = tokens[-1][0] if tokens else ""
        if before in ("::", ".", "->", "template"):
            while tokens and tokens[-1][0] in ("::", ".", "->", "template"):
                first = tokens.pop()
            before = tokens[-1][0] if tokens else ""
        elif not opener:
            return first.start()
        if not re.fullmatch(r"(?!(?:else|do|return)$)\w+|[>\]]", before):
            return first.start()


def _launch(text: str, opening: int, inside: int) -> _Edit:
    start = _kernel_start(text, opening)
    closer = re.compile(r">\s*>\s*>\s*(?:#.*\s*)*\(")
    closing = next(filter(None, (closer.match(text, token.start()) for token in _outer_tokens(text, inside))))
    end = _end_of(text, closing.end() - 1, ")")
    arguments = _split(text[closing.end() : end - 1])
    # The arguments are evaluated once, and copied. A copy of 0 or NULL would not convert to a pointer.
    nulls = {i: _one_line(each) for i, each in enumerate(arguments) if _one_line(each) in ("0", "__null")}
    names = [f"npubench_{i}" for i in range(len(arguments) if nulls else 0)]
    parameters = ", ".join(f"const auto& {name}" for name in names) or "const auto&... npubench_all"
    passed = ", ".join(nulls.get(i, name) for i, name in enumerate(names)) or "npubench_all..."
    name = re.sub(r'[\\"]', "", _one_line(text[start:opening]))
    kernel = f"[=]({parameters}) {{ {text[start:opening]}({passed}); }}"
    sizes = text[inside : closing.start()] + _line_breaks(closing[0])
    return start, closing.end(), f'::npubench_cpu::configure("{name}", {kernel}, {sizes})('


def _shared(text: str, word: int, after: int) -> _Edit:
    """`__shared__ float a[8];` becomes a type and a reference to the engine's memory, which is aligned for any type."""
    start = max(text.rfind(mark, 0, word) for mark in ";{}") + 1
    start += re.match(r"(?:\s*#.*)*\s*", text[start:word]).end()  # type: ignore[union-attr]
    end = _end_of(text, after, ";")
    declaration = _one_line(f"{text[start:word]} {text[after : end - 1]}")
    is_dynamic = re.search(r"\bextern\b", declaration)
    while found := _ATTRIBUTE.search(declaration):
        past = found.end() if found[0] in ("static", "extern") else _end_of(declaration, found.end(), ")")
        declaration = declaration[: found.start()] + declaration[past:]
    types, references = [], []
    for part in _split(declaration):
        name = [token for token in _outer_tokens(part, 0) if token[0].isidentifier()][-1]
        own = f"npubench_{name[0]}_type"
        types.append(part[: name.start()] + own + part[name.end() :])
        memory = "dynamic_shared_memory()" if is_dynamic else f'shared_variable("{name[0]}", sizeof({own}))'
        references.append(f"static {own}& {name[0]} = *({own}*)::npubench_cpu::{memory};")
    return start, end, f"typedef {','.join(types)}; {' '.join(references)}{_line_breaks(text[start:end])}"


def _assembly(text: str, word: int, after: int) -> _Edit:
    """PTX is an error only if it runs. The system's headers and the engine use the CPU's own assembly."""
    end = _end_of(text, after, ")")
    marker = text[text.rfind("\n# ", 0, word) + 1 : word].partition("\n")[0]
    if re.search(r'" (?:\d )?3(?: 4)?$|/core/context\.h"', marker) or re.match(
        r'[^(]*\(\s*""\s*[:)]', text[after:end]
    ):
        return word, end, text[word:end]
    return word, end, '::npubench_cpu::unsupported("inline PTX")' + _line_breaks(text[word:end])


_REWRITERS: Dict[str, Callable[[str, int, int], _Edit]] = {"shared": _shared, "asm": _assembly}
