"""Reads `--cases FILE.csv`, as spreadsheets save it. The whole table is validated before anything runs."""

import csv
import io
import math
import os
import re
import unicodedata
from dataclasses import replace
from itertools import zip_longest
from typing import Callable, Dict, List, Optional, Sequence, Tuple, TypeVar

from npubench.model.case import GENERATED_INPUTS, MAX_CASES, Case, CaseOptions, make_case, with_unique_names
from npubench.model.dtypes import DType, parse_dtype
from npubench.model.errors import UsageError
from npubench.model.shapes import Shape, parse_shape, whole_number
from npubench.operators.loader import Registry, find_operator
from npubench.system.decoding import encoding_of

MAX_BYTES = 16 << 20
COLUMNS = ("casename", "op", "shape", "dtype", "inputs", "seed", "rtol", "atol", "maxulp")
_SYNONYMS = {
    "name": "casename",
    "case": "casename",
    "operator": "op",
    "size": "shape",
    "inputshape": "shape",
    "input": "inputs",
    "datatype": "dtype",
    "type": "dtype",
}
_MOST_ERRORS = 10
T = TypeVar("T")


def read_case_table(
    path: str, registry: Registry, dtypes: Sequence[DType], shapes: Sequence[Optional[Shape]], flags: CaseOptions
) -> List[Case]:
    """An empty cell takes the value of the flag, and a flag that is a list makes a sweep of that row."""
    header, rows = _split(path)
    cases: List[Case] = []
    errors = []
    named_in: Dict[str, int] = {}
    for number, row in rows:
        try:
            cells = _cells(header, row)
            name = cells.get("casename", "")
            if name and named_in.setdefault(name, number) != number:
                raise UsageError(f"column casename: row {named_in[name]} has the name {name!r} too")
            cases += _cases_of_row(cells, os.path.dirname(path), registry, dtypes, shapes, flags)
        except UsageError as error:
            errors.append(f"{path}: row {number}, {error}")
        if len(errors) == _MOST_ERRORS:
            break
        if len(cases) > MAX_CASES:
            raise UsageError(f"{path} has more than the limit of {MAX_CASES:,} cases: split it")
    if errors or not cases:
        raise UsageError("\n".join(errors) or f"{path} has no case: add a row below the header")
    return with_unique_names(cases)


def _column(title: str) -> str:
    word = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title).lower())
    return _SYNONYMS.get(word, word)


def _split(path: str) -> Tuple[List[str], List[Tuple[int, List[str]]]]:
    """The header is the first row with a cell `op`, and it settles the delimiter."""
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is past the limit of {MAX_BYTES >> 20} MB for a case table: split it")
    text = data.decode(encoding_of(data), "replace").lstrip("\ufeff")
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise UsageError(f"{path} is not a CSV file ({error}): save it as CSV") from error
        for index, row in enumerate(rows[:100]):
            header = [_column(cell) for cell in row]
            if "op" in header:
                _check_header(path, index + 1, header)
                last = rows[-1][-1] if rows[-1] else ""
                if "\n" in last.strip() and not text.rstrip().endswith('"'):
                    raise UsageError(
                        f"{path}: row {len(rows)}, column {len(rows[-1])}: its quote is never closed; add one"
                    )
                body = enumerate(rows[index + 1 :], index + 2)
                return header, [(n, cells) for n, cells in body if _holds_a_case(header, cells)]
    raise UsageError(f"{path} has no column `op`: save it as CSV, with the header {','.join(COLUMNS[:4])}")


def _check_header(path: str, number: int, header: List[str]) -> None:
    import difflib

    for title in filter(None, header):
        if title in COLUMNS and header.count(title) > 1:
            raise UsageError(f"{path}: row {number}, column {title}: it stands twice; remove one")
        # A column of notes is welcome, but a misspelt one would silently run other cases.
        missing = [column for column in COLUMNS if column not in header]
        close = difflib.get_close_matches(title, missing, n=1, cutoff=0.75)
        if title not in COLUMNS and close:
            raise UsageError(f"{path}: row {number}, column {title}: did you mean {close[0]}?")


def _holds_a_case(header: List[str], row: List[str]) -> bool:
    is_comment = bool(row) and row[0].startswith("#") and not any(row[1:])
    return any(cell.strip() for cell in row) and not is_comment and [_column(c) for c in row] != header


def _cells(header: List[str], row: List[str]) -> Dict[str, str]:
    cells: List[str] = []
    for cell in row:
        # Typed by hand, [78, 250] has no quotes around it, and the reader cuts it in two.
        if cells and header[len(cells) - 1 : len(cells)] == ["shape"] and re.match(r"[\[(][^\])]*$", cells[-1]):
            cells[-1] += "," + cell
        else:
            cells.append(cell)
    for index, (title, before, cell) in enumerate(zip_longest(header, ["", *cells], cells, fillvalue="")):
        # 1,024 and 0,001 without quotes arrive as two cells.
        is_cut_number = before.strip().isdigit() and re.fullmatch(r"0\d+", cell) and title != "casename"
        if is_cut_number and header[index - 1 : index] != ["casename"]:
            raise UsageError(f"column {index}: {before},{cell} is two cells; put quotes around a cell with a comma")
        if cell.strip() and not title and "op" in header[:index]:
            raise UsageError(f"column {index + 1}: it has no header; name it, or put quotes around a cell with a comma")
    return {title: cell.strip() for title, cell in zip(header, cells) if cell.strip()}


def _cases_of_row(
    cells: Dict[str, str],
    folder: str,
    registry: Registry,
    dtypes: Sequence[DType],
    shapes: Sequence[Optional[Shape]],
    flags: CaseOptions,
) -> List[Case]:
    def read(column: str, parse: Callable[[str], T], default: T) -> T:
        if column not in cells:
            return default
        try:
            # NFKC turns the full-width digits and commas of a Chinese keyboard into plain ones.
            return parse(cells[column] if column == "inputs" else unicodedata.normalize("NFKC", cells[column]))
        except UsageError as error:
            raise UsageError(f"column {column}: {error}") from error

    operator = read("op", lambda text: find_operator(registry, text), None)
    if operator is None:
        raise UsageError("column op: it is empty; name an operator")
    shapes = read("shape", lambda text: [parse_shape(text)], shapes)
    dtypes = read("dtype", lambda text: [parse_dtype(text)], dtypes)
    options = replace(
        flags,
        inputs=read("inputs", lambda text: _inputs(text, folder), flags.inputs),
        seed=read("seed", _whole, flags.seed),
        rtol=read("rtol", _tolerance, flags.rtol),
        atol=read("atol", _tolerance, flags.atol),
        max_ulp=read("maxulp", _whole, flags.max_ulp),
    )
    try:
        cases = [make_case(operator, dtype, shape, options) for dtype in dtypes for shape in shapes]
    except UsageError as error:
        raise UsageError(f"column {'shape' if options.inputs == 'random' else 'inputs'}: {error}") from error
    return [replace(case, name=cells.get("casename", case.name)) for case in cases]


def _inputs(text: str, folder: str) -> str:
    """Files are looked for beside the table."""
    if text.lower() in GENERATED_INPUTS:
        return text.lower()
    return ",".join(os.path.join(folder, os.path.expanduser(part.strip())) for part in re.split("[,;]", text))


def _whole(text: str) -> int:
    number = whole_number(text.replace(" ", "_") if " " in text else re.sub(r",(?=\d{3})", "_", text))
    if number is None or number < 0:
        raise UsageError(f"{text!r} is not a whole number from 0: give one")
    return number


def _tolerance(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise UsageError(f"{text!r} is ambiguous: write {text.replace(',', '.')} or {text.replace(',', '')}")
    try:
        value = float(text.replace(",", ".").replace("−", "-").rstrip("% ")) / (100 if "%" in text else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise UsageError(f"{text!r} is no tolerance: give a number from 0, such as 0.001 or 1e-3")
    return value
