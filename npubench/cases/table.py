"""Reads `--cases FILE.csv`. The whole table is validated before anything runs."""

import difflib
import os
import re
from dataclasses import replace
from functools import partial
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple, TypeVar

from npubench.cases import cell_values, input_columns, task
from npubench.cases.attributes import find_attribute, require_attributes, split_settings, typed
from npubench.cases.case_request import case_requests
from npubench.cases.making import Notify, make_case
from npubench.cases.row_choice import Row
from npubench.cases.sheet import COLUMNS, Sheet, cells_of, column_of, read_sheet
from npubench.model.call import Attributes
from npubench.model.case import MAX_CASES, Case, InputChoice
from npubench.model.errors import UsageError
from npubench.model.operator import Operator, plain_name
from npubench.model.origin import OperatorOrigin
from npubench.model.request import Request
from npubench.model.shapes import Range
from npubench.operators.loader import Registry
from npubench.operators.task.proto import Proto, read_proto

# A column of notes is welcome. One of these would change the case, so it is used or refused.
_LIKELY_ATTRIBUTE = re.compile("alpha|beta|ax[ei]s|(keep)?dims?|eps(ilon)?|format|layout|scale|strides?|trans[ab]")
_MOST_ERRORS = 10
T = TypeVar("T")


class Task(NamedTuple):
    operator: Operator
    proto: Proto


def open_task(folder: str, registry: Registry) -> Task:
    """Adds its operator to the registry, in the place of any other of that name."""
    path = task.proto_path(folder)
    proto = read_proto(path)
    registry.add_task(proto.name, path)
    return Task(registry.find(proto.name), proto)


def read_case_table(
    path: str,
    of_task: Optional[Task],
    request: Request,
    registry: Registry,
    named: Sequence[Tuple[Operator, Optional[str]]],
    notify: Notify,
) -> List[Row]:
    """An empty cell takes the value of the flag, and a flag that is a list makes a sweep of that row."""
    variants = {operator.name: variant for operator, variant in named}
    times_us = task.published_times_us(path) if of_task and not request.set else {}
    only: Optional[Operator]
    if of_task:
        path, only = task.table_path(path), of_task.operator
        sheet = task.read_rows(path, of_task.proto)
    else:
        sheet = read_sheet(path, [column_of(name) for one, _ in named for name in (*one.attributes, *one.dimensions)])
        if "op" not in sheet.header and len(named) != 1:
            raise UsageError(f"{path} has no column `op`: add one, or name the operator, as in `run abs --cases FILE`")
        only = None if "op" in sheet.header else named[0][0]
    rows: List[_Row] = []
    chosen: List[Row] = []
    errors, count = [], 0
    named_in: Dict[str, int] = {}
    for number, cells in sheet.rows:
        try:
            row = _Row(cells_of(sheet.header, cells), registry, only)
            if row.name and named_in.setdefault(row.name, number) != number:
                raise UsageError(f"column casename: row {named_in[row.name]} has the name {row.name!r} too")
            own = list(row.cases(request, os.path.dirname(path), variants.get(row.operator.name), notify))
            if published_us := times_us.get(row.cells.get("caseid", "")):
                own = [replace(case, published_us=published_us) for case in own]
            if not named or row.operator.name in variants:
                chosen.append((row.name or own[0].name, own))
                count += len(own)
            rows.append(row)
        except UsageError as error:
            errors.append(f"{path}: row {number}, {error}")
        if len(errors) == _MOST_ERRORS:
            break
        if count > MAX_CASES:
            raise UsageError(f"{path} has more than the limit of {MAX_CASES:,} cases: split it")
    if errors or not rows:
        raise UsageError("\n".join(errors) or f"{path} has no case: add a row below the header")
    _account_for_columns(path, sheet, rows, notify)
    require_attributes(request.set, list(dict.fromkeys(row.operator for row in rows)))
    if not chosen:
        raise UsageError(f"{path} has no row for those operators: name others, or none")
    return chosen


def _account_for_columns(path: str, sheet: Sheet, rows: Sequence["_Row"], notify: Notify) -> None:
    operators = dict.fromkeys(row.operator for row in rows)
    attributes = {plain_name(name) for operator in operators for name in (*operator.attributes, *operator.dimensions)}
    used = {*COLUMNS, *attributes, *(title for row in rows for title in row.used)}
    missing = [column for column in (*COLUMNS, *sorted(attributes)) if column not in sheet.header]
    for title in filter(None, sheet.header):
        where = f"{path}: row {sheet.header_row}, column {title}"
        if title in used and sheet.header.count(title) > 1:
            raise UsageError(f"{where}: it stands twice; remove one")
        close = difflib.get_close_matches(title, missing, n=1, cutoff=0.75)
        if close and title not in (*used, "caseid"):
            raise UsageError(f"{where}: did you mean {close[0]}?")
    unused = {title: row for row in rows for title in row.cells if title not in (*row.used, "note", "caseid", "")}
    for title, row in unused.items():
        if title in attributes or _LIKELY_ATTRIBUTE.fullmatch(title) or title.endswith(input_columns.FACTS):
            raise UsageError(
                f"{path}: column {title}: {row.operator.name} has no such attribute or input; "
                "empty that cell, or call the column `note`"
            )
    if unused:
        notify(f"{path}: no operator has an attribute for these columns, so they are not used: {', '.join(unused)}")


class _Row:
    def __init__(self, cells: Dict[str, str], registry: Registry, operator: Optional[Operator]) -> None:
        self.cells = cells
        self.used: Set[str] = set()
        operator = self.read("op", registry.find, operator)
        if operator is None:
            raise UsageError("column op: it is empty; name an operator")
        self.operator = operator
        self.name = self.read("casename", str, "") or self.read("caseid", lambda text: f"{operator.name}-{text}", "")

    def read(self, column: str, parse: Callable[[str], T], default: T) -> T:
        if column not in self.cells:
            return default
        self.used.add(column)
        text = self.cells[column]
        try:
            return parse(text if column in ("inputs", "casename") else cell_values.plain_digits(text))
        except UsageError as error:
            raise UsageError(f"column {column}: {error}") from error

    def cases(self, request: Request, folder: str, variant: Optional[str], notify: Notify) -> Iterator[Case]:
        operator = self.operator
        shapes: Tuple[InputChoice, ...] = self.read("shape", input_columns.parse_shapes, ())
        dtypes: Tuple[Optional[str], ...] = self.read(
            "dtype", lambda text: input_columns.parse_dtypes(text, operator), ()
        )
        ranges: Tuple[Optional[Range], ...] = self.read("range", input_columns.parse_ranges, ())
        if operator.origin is OperatorOrigin.TASK:
            ranges = input_columns.for_every_input(ranges, len(shapes))
        size = input_columns.size_of(shapes) or self._dimensions()
        request = replace(
            request,
            dtype=input_columns.dtype_of(dtypes, operator) or request.dtype,
            inputs=self.read("inputs", lambda text: cell_values.parse_inputs(text, folder), request.inputs),
            range=ranges[0] if len(ranges) == 1 else request.range,
            rtol=self.read("rtol", cell_values.parse_tolerance, request.rtol),
            atol=self.read("atol", cell_values.parse_tolerance, request.atol),
            max_ulp=self.read("maxulp", cell_values.parse_whole, request.max_ulp),
        )
        seed: Optional[int] = self.read("seed", cell_values.parse_whole, None)
        variant, choices = self.read("variant", str, variant), input_columns.choices_of(shapes, dtypes, ranges)
        attributes = self._attributes() if self.cells.keys() - self.used else {}
        has_input_columns = any(title.endswith(input_columns.FACTS) for title in self.cells.keys() - self.used)
        for asked in case_requests(operator, request, variant, size, seed):
            if attributes or choices:
                asked = replace(asked, attributes=Attributes({**asked.attributes, **attributes}), tensors=choices)
            if has_input_columns:
                asked = input_columns.with_named_columns(operator, asked, self.read)
            try:
                case = make_case(operator, asked, notify)
            except UsageError as error:
                raise UsageError(f"column {'shape' if request.inputs == 'random' else 'inputs'}: {error}") from error
            yield replace(case, name=".".join(filter(None, (self.name, case.variant)))) if self.name else case

    def _dimensions(self) -> Tuple[int, ...]:
        names, usual = self.operator.dimensions, self.operator.shape
        if not any(column_of(name) in self.cells for name in names):
            return ()
        return tuple(self.read(column_of(name), cell_values.parse_whole, length) for name, length in zip(names, usual))

    def _attributes(self) -> Dict[str, Any]:
        def parse(text: str) -> Attributes:
            given = cell_values.literal(text) if text.startswith("{") else dict(split_settings(text.split(";")))
            if not isinstance(given, dict):
                raise UsageError('write the attributes as {"dim": 0}')
            return typed(self.operator, given)

        def parse_one(name: str, text: str) -> Attributes:
            return typed(self.operator, {name: text})

        attributes = dict(self.read("attrs", parse, Attributes()))
        for title in (title for title in self.cells if title not in COLUMNS and find_attribute(self.operator, title)):
            attributes.update(self.read(title, partial(parse_one, title), Attributes()))
        return attributes
