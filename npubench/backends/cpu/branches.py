"""Finds the lines of a user's kernels that never ran, on either CPU engine.

Each condition that guards code of interest is wrapped in a call of ops/cpu/core/branches.h, with a label that names
the lines behind it. A condition that is never evaluated says nothing, so unused templates make no noise.
"""

import bisect
import contextlib
import json
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Set, Tuple

from npubench.backends.cpu.compiler import Compiler
from npubench.backends.cpu.rewriting import end_of, one_line, outer_tokens, tokens
from npubench.model.unreached import Lines
from npubench.system import paths

FLAGS = ("-include", os.path.join(paths.OPS, "cpu", "core", "branches.h"))
_RECORD = "branches"
_LINE_MARKER = re.compile(r'^# (\d+) "(.*)"((?: \d)*)\n', re.M)
_CHOOSES_A_TYPE = re.compile(r"(?i)d(?:ata)?_?type|is_?same|sizeof\s*\([^()]*\)\s*[=!]=|[=!]=\s*sizeof")
_DECLARES = re.compile(r"[;{]|(?<![=!<>])=(?!=)")
_ONLY_LEAVES = re.compile(r"(?:(?:return\b[^;]*|continue|break|goto \w+)?\s*;)?")
_LEAVES_AT_ITS_END = re.compile(r"(?:^|[;}])\s*(?:return\b[^;]*|continue|break)\s*;$")
_REPORTS = re.compile(r"(?i)\bthrow\b|(?:assert\w*|trap|\bfail|\bskip|printf|abort|\bexit|log[ew]|unreachable)\s*\(")
_LAUNCHES = re.compile(r"<<\s*<|(?i:launch)\w*\s*[(<]")
_LONGEST_ERROR_PATH = 5  # lines

Span = Tuple[int, int]


def with_probes(text: str, compiler: Compiler) -> str:
    """`text` is preprocessed, with FLAGS. Every line keeps its number."""
    if compiler.major_version < 9:
        return text
    source, insertions = _Source(text), []
    for keyword in source.users_keywords():
        with contextlib.suppress(StopIteration, RecursionError):  # the compiler will say what is wrong
            insertions += _probe(source, keyword)
    pieces, done = [], 0
    for position, inserted in sorted(insertions):
        pieces += [text[done:position], inserted]
        done = position
    return "".join([*pieces, text[done:]])


def variables(folder: str) -> Dict[str, str]:
    """For the program's environment."""
    return {"NPUBENCH_BRANCHES": os.path.join(folder, _RECORD)}


def unreached(folder: str) -> Lines:
    record = Path(folder, _RECORD)
    rows = [row.split(" ", 3) for row in record.read_text().splitlines()] if record.exists() else []
    if any(len(row) != 4 for row in rows):  # the record is incomplete
        return {}
    values = {(label, value == "1") for _, _, value, label in rows}
    lines: Dict[str, Set[int]] = {}
    for in_kernel, is_constant, value, label in rows:
        missed = value != "1"
        if is_constant == "1" or (label, missed) in values:
            continue
        path, _, *behind = json.loads(bytes.fromhex(label))
        if behind[missed]:
            first, last, launches = behind[missed]
            if in_kernel == "1" or launches:  # of the host's code, only a launch that was left out matters
                lines.setdefault(path, set()).update(range(first, last + 1))
    return {path: tuple(sorted(numbers)) for path, numbers in sorted(lines.items())}


@dataclass(frozen=True)
class _Marker:
    start: int  # of the text that follows it
    line: int
    path: str
    is_users: bool


class _Source:
    """Preprocessed text, whose markers tell the file and the line of each position."""

    def __init__(self, text: str) -> None:
        self.text, self._markers = text, []
        path_of = lru_cache(maxsize=None)(_path_of)
        for found in _LINE_MARKER.finditer(text):
            path = path_of(found[2])
            is_users = "3" not in found[3] and path.startswith("/") and not path.startswith(paths.OPS + os.sep)
            self._markers.append(_Marker(found.end(), int(found[1]), path, is_users))
        self._starts = [marker.start for marker in self._markers]
        self._lines_of = lru_cache(maxsize=None)(_lines_of)

    def place(self, position: int) -> Tuple[str, int]:
        marker = self._markers[bisect.bisect_right(self._starts, position) - 1]
        return marker.path, marker.line + self.text.count("\n", marker.start, position)

    def users_keywords(self) -> Iterator["re.Match[str]"]:
        """Each if, for and while that stands in the user's own text, and not in a macro such as assert."""
        for marker, end in zip(self._markers, [*self._starts[1:], len(self.text)]):
            for token in tokens(self.text, marker.start, end) if marker.is_users else ():
                if token[0] in ("if", "for", "while"):
                    path, line = self.place(token.start())
                    if re.search(rf"\b{token[0]}\b", "".join(self._lines_of(path)[line - 1 : line])):
                        yield token

    def first_token(self, position: int) -> "re.Match[str]":
        return next(outer_tokens(self.text, position))

    def statement_end(self, start: int) -> int:
        first = self.first_token(start)
        if first[0] == "{":
            return end_of(self.text, start, "}")
        if first[0] == "do":
            return end_of(self.text, self.statement_end(first.end()), ";")
        if first[0] not in ("if", "for", "while", "switch"):
            return end_of(self.text, start, ";")
        end = self.statement_end(end_of(self.text, first.end(), ")"))
        following = self.first_token(end)
        return self.statement_end(following.end()) if first[0] == "if" and following[0] == "else" else end

    def statement(self, start: int) -> Span:
        """Without its braces."""
        first, end = self.first_token(start), self.statement_end(start)
        return (first.end(), end - 1) if first[0] == "{" else (first.start(), end)

    def code(self, span: Span) -> str:
        return one_line(self.text[span[0] : span[1]])


def _path_of(quoted: str) -> str:
    return os.fsdecode(quoted.encode("latin-1").decode("unicode_escape").encode("latin-1"))


def _lines_of(path: str) -> List[str]:
    with contextlib.suppress(OSError):
        return [line.decode("latin-1") for line in Path(path).read_bytes().splitlines()]
    return []


def _probe(source: _Source, keyword: "re.Match[str]") -> List[Tuple[int, str]]:
    """What to insert, and where."""
    opening = source.first_token(keyword.end())
    if opening[0] != "(":  # if constexpr
        return []
    closed = end_of(source.text, opening.start(), ")")
    start, end = opening.end(), closed - 1
    if keyword[0] == "for":
        cuts = [start + token.start() for token in outer_tokens(source.text[start:end], 0) if token[0] == ";"]
        if len(cuts) != 2:
            return []
        start, end = cuts[0] + 1, cuts[1]
    condition = source.code((start, end))
    if not condition or _DECLARES.search(condition) or _CHOOSES_A_TYPE.search(condition):
        return []
    path, line = source.place(keyword.start())
    if_false = _behind_false(source, keyword, closed) if keyword[0] == "if" else None
    behind = [span and _of_interest(source, span, path) for span in (if_false, source.statement(closed))]
    if not any(behind):
        return []
    label = json.dumps([path, line, *behind]).encode().hex()
    call = f'::npubench_cpu::branch("{label}", __builtin_constant_p(({condition}) ? 1 : 0), ('
    return [(start, call), (end, ") ? true : false)")]


def _behind_false(source: _Source, keyword: "re.Match[str]", closed: int) -> Optional[Span]:
    """The else, or the rest of the block after a body that leaves it."""
    following = source.first_token(source.statement_end(closed))
    if following[0] == "else":
        return source.statement(following.end())
    stands_in_a_block = source.code((max(keyword.start() - 300, 0), keyword.start())).endswith((";", "{", "}"))
    if not (stands_in_a_block and _LEAVES_AT_ITS_END.search(source.code(source.statement(closed)))):
        return None
    end = following.start()
    while source.first_token(end)[0] not in ("}", "case", "default"):
        end = source.statement_end(end)
    return following.start(), end


def _of_interest(source: _Source, span: Span, path: str) -> Optional[Tuple[int, int, bool]]:
    """The first and the last line, and whether they launch a kernel. None for a mere guard or an error path."""
    code, inside = source.code(span), list(tokens(source.text, *span))
    launches = bool(_LAUNCHES.search(code))
    if not inside or (_ONLY_LEAVES.fullmatch(code) and not launches):
        return None
    (first_path, first), (last_path, last) = source.place(inside[0].start()), source.place(inside[-1].start())
    is_error_path = _REPORTS.search(code) and last - first < _LONGEST_ERROR_PATH
    return None if is_error_path or not path == first_path == last_path else (first, last, launches)
