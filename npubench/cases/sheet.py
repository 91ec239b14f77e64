"""A CSV file as spreadsheets save it and people type it: its header, and each row's cells."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from typing import Dict, Iterable, List, Tuple

from npubench.model.errors import UsageError
from npubench.system.decoding import encoding_of

MAX_BYTES = 16 << 20
COLUMNS = ("casename", "op", "shape", "dtype", "inputs", "seed", "rtol", "atol", "maxulp", "attrs", "range", "variant")
_END = "end of the file"
_OPENING = re.compile(r"[\[({]")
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


@lru_cache(maxsize=256)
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
    ended = f"{text}\n{_END}"  # a quote that is never closed takes this row in
    for wanted, fewest in (({"op"}, 1), ({*COLUMNS, *known}, 2), ({*COLUMNS, *known} - {"casename"}, 1)):
        for delimiter in ",;\t|":
            try:
                rows = list(csv.reader(io.StringIO(ended, newline=None), delimiter=delimiter, skipinitialspace=True))
            except csv.Error as error:
                raise UsageError(f"{path} is not a CSV file ({error}): save it as CSV") from error
            for index, row in enumerate(rows[:100]):
                header = [column_of(cell) for cell in row]
                if len(wanted.intersection(header)) >= fewest:
                    _require_closed_quotes(path, rows)
                    body = enumerate(rows[index + 1 : -1], index + 2)
                    return Sheet(index + 1, header, [(n, cells) for n, cells in body if _holds_a_case(header, cells)])
    raise UsageError(f"{path} has no column `op`: save it as CSV, with the header {','.join(COLUMNS[:4])}")


def _require_closed_quotes(path: str, rows: List[List[str]]) -> None:
    if rows[-1] != [_END]:
        raise UsageError(f"{path}: row {len(rows)}, column {len(rows[-1])}: its quote is never closed; add one")


def _holds_a_case(header: List[str], row: List[str]) -> bool:
    if not "".join(row).strip() or (row[0].startswith("#") and not any(row[1:])):
        return False
    return column_of(row[0]) != header[0] or list(map(column_of, row)) != header


def cells_of(header: List[str], row: List[str]) -> Dict[str, str]:
    cells = _joined(header, row) if _OPENING.search("".join(row)) else row
    for index, (title, cell) in enumerate(zip_longest(header, cells, fillvalue="")):
        # 1,024 and 0,001 without quotes arrive as two cells.
        is_cut_number = index and cell[:1] == "0" and cell[1:].isdigit() and cells[index - 1].strip().isdigit()
        if is_cut_number and "casename" not in header[index - 1 : index + 1]:
            raise UsageError(
                f"column {index}: {cells[index - 1]},{cell} is two cells; put quotes around a cell with a comma"
            )
        if not title and cell.strip() and any(header[:index]):
            raise UsageError(f"column {index + 1}: it has no header; name it, or put quotes around a cell with a comma")
    return {title: text for title, cell in zip(header, cells) if (text := cell.strip())}


def _joined(header: List[str], row: List[str]) -> List[str]:
    """Typed by hand, [78, 250] has no quotes around it, and the reader cuts it in two."""
    cells: List[str] = []
    for cell in row:
        last = cells[-1] if cells and header[len(cells) - 1 : len(cells)] not in (["note"], ["casename"]) else ""
        if _OPENING.match(last) and len(_OPENING.findall(last)) > sum(map(last.count, "])}")):
            cells[-1] += "," + cell
        else:
            cells.append(cell)
    return cells
