"""The variables through which nvcc takes more flags. The CPU engine follows those that change the source's text."""

import os
import re
import shlex
from typing import List, Optional, Tuple

from npubench.model.errors import SideError

_WITH_FLAGS = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
_PREPROCESSOR_FLAGS = {
    "-D": "--define-macro",
    "-U": "--undefine-macro",
    "-I": "--include-path",
    "-isystem": "--system-include",
    "-include": "--pre-include",
}
_TAKE_PATHS = ("-I", "-isystem", "-include")


def values() -> List[Optional[str]]:
    return [os.environ.get(name) for name in (*_WITH_FLAGS, "NVCC_CCBIN")]


def preprocessor_flags() -> List[str]:
    """As g++ takes them."""
    try:
        words = shlex.split(" ".join(os.environ.get(name, "") for name in _WITH_FLAGS))
    except ValueError as error:
        raise SideError(f"{' or '.join(_WITH_FLAGS)} cannot be read ({error}): correct it") from error
    flags = []
    while words:
        flag, value = _flag_and_value(words.pop(0))
        if flag:
            items = re.split(r"(?<!\\),", value or "".join(words[:1]))  # nvcc reads a list
            words = words if value else words[1:]
            for item in (item.replace("\\,", ",") for item in items):
                flags += [flag, os.path.abspath(item) if flag in _TAKE_PATHS else item]
    return flags


def _flag_and_value(word: str) -> Tuple[Optional[str], str]:
    """The value is empty if it is the next word."""
    name, _, value = word.partition("=")
    for short, long in _PREPROCESSOR_FLAGS.items():
        if name in (short, long):
            return short, value
        if len(short) == 2 and word.startswith(short):
            return short, word[2:]
    return None, ""
