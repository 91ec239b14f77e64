"""A CSV file as spreadsheets save it and people type it: its header, and each row's cells."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from itertools import zip_longest
from typing import Dict, Iterable, List, Tuple

from npubench.model.errors import UsageError
from npubench.system.decoding import encoding_of

MAX_BYTES = 16 << 20
COLUMNS = ("casename", "op", "shape", "dtype", "inputs", "seed", "rtol", "atol", "maxulp", "attrs", "range", "variant")
_SYNONYMS = {
    synonym: column
    for column, synonyms in {
        "casename": "name case",
        "op": "operator",
        "shape": "size shapes inputshape inputshapes",
        "inputs": "input",
        "dtype": "datatype type dtypes inputdtype inputdtypes",
        "attrs": "attr attributes set",
        "range": "ranges valuerange valueranges rangevalues datarange inputrange",
        "note": "notes comment comments remark remarks description 备注",
    }.items()
    for synonym in synonyms.split()
}


@dataclass(frozen=True)
class Sheet:
    header_row: int
    header: List[str]  # as `column_of` gives them
    rows: List[Tuple[int, List[str]]]  # each with its number in the file


def column_of(title: str) -> str:
    word = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title).lower())
    return _SYNONYMS.get(word, word)


def read_sheet(path: str, known: Iterable[str]) -> Sheet:
    """The header is the first row with a cell `op`, or else with other known ones. It settles the delimiter."""
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is past the limit of {MAX_BYTES >> 20} MB for a case table: split it")
    text = data.decode(encoding_of(data), "replace").lstrip("\ufeff")
    for wanted, fewest in (({"op"}, 1), ({*COLUMNS, *known}, 2), ({*COLUMNS, *known} - {"casename"}, 1)):
        for delimiter in ",;\t|":
            try:
                rows = list(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True))
            except csv.Error as error:
                raise UsageError(f"{path} is not a CSV file ({error}): save it as CSV") from error
            for index, row in enumerate(rows[:100]):
                header = [column_of(cell) for cell in row]
                if len(wanted.intersection(header)) >= fewest:
                    _require_closed_quotes(path, text, rows)
                    body = enumerate(rows[index + 1 :], index + 2)
                    return Sheet(index + 1, header, [(n, cells) for n, cells in body if _holds_a_case(header, cells)])
    raise UsageError(f"{path} has no column `op`: save it as CSV, with the header {','.join(COLUMNS[:4])}")


def _require_closed_quotes(path: str, text: str, rows: List[List[str]]) -> None:
    last = rows[-1][-1] if rows[-1] else ""
    if "\n" in last.strip() and not text.rstrip().endswith('"'):
        raise UsageError(f"{path}: row {len(rows)}, column {len(rows[-1])}: its quote is never closed; add one")


def _holds_a_case(header: List[str], row: List[str]) -> bool:
    is_comment = bool(row) and row[0].startswith("#") and not any(row[1:])
    is_header = len(row) == len(header) and all(map(str.__eq__, map(column_of, row), header))
    return any(cell.strip() for cell in row) and not is_comment and not is_header


def cells_of(header: List[str], row: List[str]) -> Dict[str, str]:
    cells: List[str] = []
    for cell in row:
        # Typed by hand, [78, 250] has no quotes around it, and the reader cuts it in two.
        if cells and header[len(cells) - 1 : len(cells)] != ["note"] and _has_open_bracket(cells[-1]):
            cells[-1] += "," + cell
        else:
            cells.append(cell)
    for index, (title, before, cell) in enumerate(zip_longest(header, ["", *cells], cells, fillvalue="")):
        # 1,024 and 0,001 without quotes arrive as two cells.
        is_cut_number = before.strip().isdigit() and re.fullmatch(r"0\d+", cell) and title != "casename"
        if is_cut_number and header[index - 1 : index] != ["casename"]:
            raise UsageError(f"column {index}: {before},{cell} is two cells; put quotes around a cell with a comma")
        if cell.strip() and not title and any(header[:index]):
            raise UsageError(f"column {index + 1}: it has no header; name it, or put quotes around a cell with a comma")
    return {title: cell.strip() for title, cell in zip(header, cells) if cell.strip()}


def _has_open_bracket(cell: str) -> bool:
    return cell.startswith(tuple("[({")) and sum(map(cell.count, "[({")) > sum(map(cell.count, "])}"))
