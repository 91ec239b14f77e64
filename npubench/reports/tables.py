"""A table of text, and its three plain forms. In each of them, a cell stays text."""

import csv
import io
import re
from dataclasses import dataclass
from typing import List, Sequence, Union

from npubench.system import text_width

Cell = Union[str, int, float, None]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    right: Sequence[str] = ()  # the columns that hold figures

    def without_empty_columns(self) -> "Table":
        kept = [
            i for i in range(len(self.header)) if not self.rows or any(row[i] not in ("", None) for row in self.rows)
        ]
        return Table([self.header[i] for i in kept], [[row[i] for i in kept] for row in self.rows], self.right)


def text_of(cell: Cell) -> str:
    return "" if cell is None else text_width.printable(str(cell))


def as_lines(table: Table) -> List[str]:
    rows = [[text_of(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(text_width.width, column)) for column in zip(*rows)]
    rights = [title in table.right for title in table.header]
    return ["  ".join(map(text_width.pad, row, widths, rights)).rstrip() for row in rows]


def as_csv(table: Table) -> str:
    """With the byte order mark that makes Excel read UTF-8."""

    def inert(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        text = text_of(cell)
        return "'" + text if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text

    output = io.StringIO()
    # Every text is quoted, so a spreadsheet that splits at semicolons finds no formula after one either.
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [table.header, *([inert(c) for c in row] for row in table.rows)]
    )
    return "\ufeff" + output.getvalue()


def markdown_text(cell: Cell) -> str:
    text = re.sub(r"[\\`*|\[\]~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text_of(cell))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_markdown(table: Table) -> List[str]:
    rule = ["---:" if title in table.right else "---" for title in table.header]
    header, *rows = ([markdown_text(cell) for cell in row] for row in (table.header, *table.rows))
    return [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]


def render(table: Table, form: str) -> str:
    if form == "csv":
        return as_csv(table)
    return "\n".join((as_markdown if form == "markdown" else as_lines)(table.without_empty_columns())) + "\n"
