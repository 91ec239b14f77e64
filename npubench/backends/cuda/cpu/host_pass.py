"""nvcc reads a source twice, and __CUDA_ARCH__ is not defined when it reads host code. The CPU engine compiles one
text, so that text takes the body of each host function from a second reading."""

import os
import re
from collections import Counter
from typing import Dict, Iterator, Set, Tuple

from npubench.backends.cpu import rewriting
from npubench.system import paths

_MARKER = re.compile(r'^# \d+ "((?:\\.|[^"\\])*)"(.*)\n', re.M)
_DEVICE_WORD = re.compile(r"\b__(?:global|device)__\b")


def own_text(text: str) -> str:
    """The text with spaces in place of the line markers, and of all that comes from our headers or the system's."""
    foreign: Set[str] = {found[1] for found in _MARKER.finditer(text) if found[2].startswith(" 1 3")}
    ours = os.fsencode(os.path.join(paths.OPS, "")).decode("latin-1")
    pieces, done, is_own = [], 0, False
    for found in _MARKER.finditer(text):
        pieces += [text[done : found.start()] if is_own else " " * (found.start() - done), " " * len(found[0])]
        done, is_own = found.end(), found[1] not in foreign and not found[1].startswith(ours)
    return "".join([*pieces, text[done:] if is_own else ""])


def with_host_bodies(for_device: str, for_host: str) -> str:
    host_bodies = {key: for_host[start:end] for key, start, end in _host_functions(for_host)}
    pieces, done = [], 0
    for key, start, end in _host_functions(for_device):
        pieces += [for_device[done:start], host_bodies.get(key, for_device[start:end])]
        done = end
    return "".join([*pieces, for_device[done:]])


def _host_functions(text: str) -> Iterator[Tuple[Tuple[str, int], int, int]]:
    """Each function with no device code in it: its head and how often that came before, and where its body lies."""
    own = own_text(text)
    seen: Dict[str, int] = Counter()
    head_start = body_start = depth = 0
    for token in rewriting.tokens(own, 0, len(own)):
        if depth:
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth and not _DEVICE_WORD.search(own, head_start, token.end()):
                head = rewriting.one_line(own[head_start:body_start])
                seen[head] += 1
                yield (head, seen[head]), body_start, token.end()
        elif token[0] == "{" and re.search(
            r"\)(?:\s*(?:const|noexcept|override))*\s*$", own[head_start : token.start()]
        ):
            body_start, depth = token.start(), 1
        if not depth and token[0] in "{};":
            head_start = token.end()
