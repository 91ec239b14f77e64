"""The table of a case's worst elements, which shows which side is wrong."""

from typing import List, Optional, Sequence

from npubench.model.records import Record
from npubench.model.verdict import Element
from npubench.reports import figures
from npubench.reports.tables import Bad, Cell, Table


def elements_table(elements: Sequence[Element], npu_label: str, cuda_label: str) -> Table:
    """For each element a row of the reference, and one of each side, so that all of it fits 80 columns."""
    if npu_label == cuda_label:
        npu_label, cuda_label = f"NPU on {npu_label}", f"CUDA on {cuda_label}"
    rows: List[List[Cell]] = []
    for element in elements:
        digits = 17 if len(element.bits) > 8 else 9
        inputs = ", ".join(figures.number(value, digits - 1) for value in element.inputs)
        reference = figures.number(element.reference, digits)
        place = f"{element.tensor}[{','.join(map(str, element.coordinates or (element.index,)))}]"
        rows.append([place, "reference", reference, element.bits, "", inputs and f"input {inputs}"])
        for label, output in ((npu_label, element.npu), (cuda_label, element.cuda)):
            if output:
                kind = f", {output.kind}" if output.kind else ""
                verdict = f"ok{kind}" if output.ok else Bad(f"WRONG{kind}")
                value = figures.number(output.value, digits)
                rows.append(["", label, value, output.bits, figures.ulp(output.ulp), verdict])
    return Table(("Element", "From", "Value", "Bits", "ULP", ""), rows, right=("Value", "ULP"))


def wrong_elements(record: Record, most: Optional[int] = None) -> Optional[Table]:
    wrong = [element for element in record.worst if any(one and not one.ok for one in (element.npu, element.cuda))]
    labels = figures.backend_label("npu", record.npu), figures.backend_label("cuda", record.cuda)
    return elements_table(wrong[:most], *labels) if wrong else None
