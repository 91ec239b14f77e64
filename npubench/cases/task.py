"""The rows of a task folder of cann-bench, and the times that it publishes for them."""

import json
import math
import os
from dataclasses import replace
from typing import Any, Dict, List

from npubench.cases.sheet import Sheet, column_of, read_sheet
from npubench.model.errors import UsageError
from npubench.operators.task.proto import GOLDEN, PROTO, Proto, read_yaml

_COLUMNS = ("case_id", "input_shape", "dtype", "attrs", "value_range")


def proto_path(folder: str) -> str:
    """Raises UsageError."""
    for name in (PROTO, GOLDEN):
        if not os.path.isfile(os.path.join(folder, name)):
            raise UsageError(
                f"{folder} has no {name}: give --cases a file, or one task of cann-bench such as level1/exp"
            )
    return os.path.join(os.path.realpath(folder), PROTO)


def table_path(folder: str) -> str:
    """cann-bench runs the YAML file. The CSV file repeats it."""
    in_yaml = os.path.join(folder, "cases.yaml")
    return in_yaml if os.path.isfile(in_yaml) else os.path.join(folder, "cases.csv")


def read_rows(path: str, proto: Proto) -> Sheet:
    """As a case table of this one operator."""
    if path.endswith(".csv"):
        sheet = read_sheet(path, ())
        return replace(sheet, header=["note" if title == "op" else title for title in sheet.header])
    described = read_yaml(path)
    rows = described.get("cases") if isinstance(described, dict) else None
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise UsageError(f"{path} must hold `cases`, a list of rows: see docs/tasks.md")
    return Sheet(0, list(map(column_of, _COLUMNS)), [(n, _cells(row, proto)) for n, row in enumerate(rows, 1)])


def _cells(row: Dict[str, Any], proto: Proto) -> List[str]:
    attributes = row.get("attrs")
    if isinstance(attributes, dict):  # some rows name the inputs that they leave out here
        row = {**row, "attrs": {name: value for name, value in attributes.items() if name not in proto.inputs}}
    if isinstance(row.get("dtype"), list):  # a list of tensors has its members' dtypes, which are all one
        row = {**row, "dtype": [item[0] if item and isinstance(item, list) else item for item in row["dtype"]]}
    if isinstance(row.get("value_range"), list):  # likewise
        row = {**row, "value_range": [item[0] if _is_nested(item) else item for item in row["value_range"]]}
    return ["" if row.get(column) is None else json.dumps(row[column], default=str) for column in _COLUMNS]


def _is_nested(item: Any) -> bool:
    return isinstance(item, list) and bool(item) and isinstance(item[0], list)


def published_times_us(folder: str) -> Dict[str, float]:
    """By each row's id, for an Ascend 950PR. Only measured ones: the others are ten times a bound, and at least 10."""
    level, name = os.path.split(os.path.realpath(folder))
    try:
        with open(os.path.join(os.path.dirname(level), "metadata", "950pr.json"), "rb") as file:
            rows = json.load(file)[os.path.basename(level)][name]
        times = {number: (float(row["baseline_perf_us"]), float(row["t_hw_us"])) for number, row in rows.items()}
    except (OSError, ValueError, TypeError, LookupError, AttributeError):  # it is no task of cann-bench's own tree
        return {}
    return {
        number: time_us
        for number, (time_us, bound_us) in times.items()
        if time_us > 0 and not math.isclose(time_us, max(10 * bound_us, 10))
    }
