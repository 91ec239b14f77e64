"""`list`: the operators, and with --all the checkouts' case files."""

from argparse import Namespace
from typing import List

from npubench.cli import console
from npubench.engine.registry import open_registry
from npubench.model.case import Case
from npubench.model.input import Input
from npubench.model.operator import Operator
from npubench.operators.calls import arguments_of, flattened
from npubench.reports.tables import Table

_HEADER = ("op", "kind", "check", "aclnn", "inputs", "problem")
_ELEMENTWISE_KINDS = {1: "unary", 2: "binary"}


def _row(operator: Operator) -> List[str]:
    if operator.problem:
        return [operator.name, "broken entry", "", "", "", operator.problem]
    if not operator.inputs:
        return [operator.name, "its own program", "not checked", "", "", ""]
    inputs = dict(flattened(arguments_of(operator, Case("", operator.name, operator.dtypes[0], operator.shape))))
    is_elementwise = operator.accuracy.elementwise or operator.is_short
    kind = _ELEMENTWISE_KINDS.get(len(inputs), "general") if is_elementwise else "general"
    check = "exact" if operator.accuracy.exact else "tolerance"
    return [operator.name, kind, check, operator.api, " ".join(map(_described, inputs, inputs.values())), ""]


def _described(name: str, given: Input) -> str:
    return f"{name}[{given.range[0]:g}, {given.range[1]:g}]" if given.range else name


def main(arguments: Namespace) -> int:
    rows = list(map(_row, open_registry(arguments.settings).values()))
    if arguments.all:
        from npubench.cases.atk.survey import survey  # late: few listings need it

        files = survey(arguments.settings, lambda name: console.status_line(f"reading {name}, this time only"))
        for name, file in files.items():
            check = "not checked" if file.problem else "PyTorch"
            cases = "" if file.problem else f"{file.runnable} of {file.cases} cases"
            rows.append([name, "case file", check, file.aclnn, cases, file.problem])
        if not files:
            console.notice("no checkout with case files was found: pass --ops-math DIR or --ops-nn DIR")
    console.emit_table(Table(_HEADER, rows), (dict(zip(_HEADER, row)) for row in rows), arguments)
    return 0
