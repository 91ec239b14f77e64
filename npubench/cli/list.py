"""`list`: the operators."""

from argparse import Namespace

from npubench.cli import console
from npubench.cli.selection import open_registry
from npubench.model.operator import Operator
from npubench.reports.tables import Table


def _row(operator: Operator) -> "list[str]":
    if not operator.arity:
        return [operator.name, "its own program", "not checked", "", ""]
    kind = "reduction" if operator.axis is not None else ("unary", "binary")[operator.arity - 1]
    spans = (f"{'±' * span.mirrored}[{span.low:g}, {span.high:g}]" for span in operator.domain)
    return [operator.name, kind, "exact" if operator.exact else "tolerance", operator.api, " ".join(spans)]


def main(arguments: Namespace) -> int:
    table = Table(
        ("op", "kind", "check", "aclnn", "inputs"), list(map(_row, open_registry(arguments.settings).values()))
    )
    console.emit_table(table, (dict(zip(table.header, row)) for row in table.rows), arguments)
    return 0
