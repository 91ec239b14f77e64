"""The table of a case's worst elements, which shows which side is wrong."""

from typing import Sequence

from npubench.model.verdict import Element
from npubench.reports import figures
from npubench.reports.tables import Table


def elements_table(elements: Sequence[Element], npu_label: str, cuda_label: str) -> Table:
    """For each element a row of the reference, and one of each side, so that all of it fits 80 columns."""
    rows = []
    for element in elements:
        inputs = ", ".join(f"{value:.8g}" for value in element.inputs)
        rows.append(
            [
                str(element.index),
                "reference",
                f"{element.reference:.9g}",
                element.bits,
                "",
                inputs and f"input {inputs}",
            ]
        )
        for label, output in ((npu_label, element.npu), (cuda_label, element.cuda)):
            if output:
                verdict = ", ".join(filter(None, ["ok" if output.ok else "WRONG", output.kind]))
                rows.append(["", label, f"{output.value:.9g}", output.bits, figures.ulp(output.ulp), verdict])
    return Table(("Index", "From", "Value", "Bits", "ULP", ""), rows, right=("Index", "Value", "ULP"))
