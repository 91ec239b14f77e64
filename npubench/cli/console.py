"""Standard output for results, and standard error for everything else."""

import contextlib
import json
import locale
import os
import sys
from argparse import Namespace
from typing import Any, Iterable

from npubench.reports.tables import Table, render
from npubench.system import text_width

_CLEAR_LINE = "\r\x1b[K"


def is_unicode() -> bool:
    """Python turns the C locale into C.UTF-8 by itself, which says nothing about the terminal."""
    is_coerced = sys.flags.utf8_mode and os.environ.get("LC_CTYPE", "").startswith("C.")
    return locale.nl_langinfo(locale.CODESET) == "UTF-8" and (
        not is_coerced or "utf" in os.environ.get("LANG", "").lower()
    )


def has_symbols(ascii_only: bool) -> bool:
    """Consoles for Chinese, Japanese and Korean often draw box characters two cells wide."""
    language = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
    return is_unicode() and not ascii_only and not language.startswith(("zh_", "ja_", "ko_"))


def shows_progress() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM", "dumb") != "dumb"


def emit(text: str, form: str = "table", ascii_only: bool = False) -> None:
    """A table is in the terminal's encoding. The other formats are files, and always UTF-8."""
    encoding = sys.stdout.encoding if form == "table" else "utf-8"
    if form == "table" and not has_symbols(ascii_only):
        text = text_width.plain_symbols(text)
    if shows_progress():
        sys.stderr.write(_CLEAR_LINE)
    sys.stdout.buffer.write(text.encode(encoding, "replace"))
    sys.stdout.buffer.flush()


def emit_json_lines(objects: Iterable[Any]) -> None:
    emit("".join(json.dumps(item, allow_nan=False) + "\n" for item in objects), "jsonl")


def emit_table(table: Table, json_lines: Iterable[Any], arguments: Namespace) -> None:
    """In the form that --format asks for."""
    form = arguments.format or "table"
    if form == "jsonl":
        emit_json_lines(json_lines)
    else:
        emit(render(table, form), form, arguments.ascii)


def notice(text: str) -> None:
    """A closed standard error must not cost a run."""
    with contextlib.suppress(OSError):
        lines = "\n".join(map(text_width.printable, text.split("\n")))
        print(_CLEAR_LINE + lines if shows_progress() else lines, file=sys.stderr, flush=True)


def status_line(text: str) -> None:
    """Rewritten in place, and only on a terminal."""
    if shows_progress():
        with contextlib.suppress(OSError):
            columns = os.get_terminal_size(2).columns or 80
            print(
                _CLEAR_LINE + text_width.to_ascii(text_width.clip(text_width.printable(text), columns - 1)),
                end="",
                file=sys.stderr,
                flush=True,
            )
