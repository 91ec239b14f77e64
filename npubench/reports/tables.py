"""A table of text, and its three plain forms. In each of them, a cell stays text."""

import csv
import io
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Iterator, List, Sequence, Union

from npubench.model.status import Status
from npubench.system import text_width

Cell = Union[str, int, float, None]
MOST_ROWS = 5000  # of a page or a comparison, which only a person reads
_MARKUP = re.compile(r"[\\`*|\[\]~$]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Good(str):
    """A cell that is green, where there is colour."""


class Bad(str):
    """A cell that is red, likewise."""


def status_cell(status: Status, text: str = "") -> str:
    return (Bad if status.is_bad else Good if status is Status.PASS else str)(text or status.value)


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    right: Sequence[str] = ()  # the columns that hold figures
    wraps: bool = False  # on a page, its cells may take several lines

    def without_empty_columns(self) -> "Table":
        kept = [
            i for i in range(len(self.header)) if not self.rows or any(row[i] not in ("", None) for row in self.rows)
        ]
        return self._with_columns(kept)

    def without_column(self, title: str) -> "Table":
        return self._with_columns([i for i, own in enumerate(self.header) if own != title])

    def _with_columns(self, kept: Sequence[int]) -> "Table":
        return Table([self.header[i] for i in kept], [[row[i] for i in kept] for row in self.rows], self.right)


def rows_left_out(total: int) -> List[str]:
    return [f"The first {MOST_ROWS:,} of {total:,} rows are shown: --format csv has all."] if total > MOST_ROWS else []


def _string(cell: Cell) -> str:
    return "" if cell is None else str(cell)


def text_of(cell: Cell) -> str:
    return text_width.printable(_string(cell))


def as_lines(table: Table) -> List[str]:
    def padded(column: Sequence[Cell]) -> Iterator[str]:
        texts = {cell: text_of(cell) for cell in set(map(_string, column))}  # a long table repeats most cells
        cells, is_right = max(map(text_width.width, texts.values())), column[0] in table.right
        fitted = {cell: text_width.pad(text, cells, is_right) for cell, text in texts.items()}
        return (fitted[_string(cell)] for cell in column)

    return ["  ".join(row).rstrip() for row in zip(*map(padded, zip(table.header, *table.rows)))]


def as_csv(table: Table) -> str:
    """With the byte order mark that makes Excel read UTF-8."""

    def inert(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        text = text_of(cell)
        return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text

    output = io.StringIO()
    # Every text is quoted, so a spreadsheet that splits at semicolons finds no formula after one either.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(table.header)
    writer.writerows(map(inert, row) for row in table.rows)
    return "\ufeff" + output.getvalue()


@lru_cache(maxsize=4096, typed=True)
def markdown_text(cell: Cell) -> str:
    text = _MARKUP.sub(r"\\\g<0>", text_of(cell))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_markdown(table: Table) -> List[str]:
    rule = ["---:" if title in table.right else "---" for title in table.header]
    header, *rows = ([markdown_text(cell) for cell in row] for row in (table.header, *table.rows))
    return [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]


def render(table: Table, form: str) -> str:
    if form == "csv":
        return as_csv(table)
    return "\n".join((as_markdown if form == "markdown" else as_lines)(table.without_empty_columns())) + "\n"
