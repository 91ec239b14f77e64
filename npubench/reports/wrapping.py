"""Wraps a message to the terminal."""

import re
import textwrap
from typing import List

from npubench.reports.tables import text_of

INDENT = " " * 6  # of the lines after the first
_KEPT_SPACE = "\0"  # printable text has none of its own
_NARROWEST = 40


def wrapped(text: str, width: int, lead: str = "") -> List[str]:
    """Never breaks inside a path or a `command`, which a user may copy."""
    text = re.sub("`[^`]*`", lambda command: command[0].replace(" ", _KEPT_SPACE), text_of(text))
    wrapper = textwrap.TextWrapper(max(width, _NARROWEST), lead, INDENT, break_long_words=False, break_on_hyphens=False)
    return [line.replace(_KEPT_SPACE, " ") for line in wrapper.wrap(text)]
