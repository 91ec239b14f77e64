"""The counts and the cycle model in words, the same on the screen and in every report."""

from typing import List, Optional

from npubench.model.kernel_figures import Model, Work
from npubench.model.records import SideResult
from npubench.reports import figures

_EVEN = 0.9  # of the cores' balance


def _beside_tensors(moved: int, of_tensors: Optional[int]) -> str:
    return figures.size_bytes(moved) + (f" (tensors {figures.size_bytes(of_tensors)})" if of_tensors else "")


def bytes_in(work: Work) -> str:
    return _beside_tensors(work.gm_read_bytes, work.input_bytes)


def bytes_out(work: Work) -> str:
    return _beside_tensors(work.gm_written_bytes, work.output_bytes)


def operations(work: Work) -> str:
    return f"{work.copies:,} copies, {work.vector_instructions:,} vector instructions"


def cores(work: Work) -> str:
    balance = f", {work.balance:.0%} even" if work.balance < _EVEN else ""
    return f"{work.cores:,}{balance}; {figures.size_bytes(work.ub_bytes)} of UB"


def cycles(result: SideResult) -> str:
    """Or why there are none."""
    if result.model:
        return f"{result.model.cycles:,} cycles, {result.model.bound}-bound"
    return f"no cycles: it has no basis for {result.no_basis}" if result.no_basis else ""


def hints(model: Optional[Model]) -> List[str]:
    return [f"{hint.text} (model: {hint.cycles:,} cycles)" for hint in model.hints] if model else []


def sentences(result: SideResult) -> List[str]:
    """All of it, for a report."""
    work, model, found = result.work, result.model, []
    if work:
        found.append(f"bytes: in {bytes_in(work)}, out {bytes_out(work)}")
        found.append(f"work: {operations(work)}; cores: {cores(work)}")
    if model:
        found.append(f"model: {cycles(result)}; {model.vf_cycles:,} VF cycles; busy: {figures.pipes(model.pipes)}")
    elif result.no_basis:
        found.append(f"model: {cycles(result)}")
    return found + [f"hint: {hint}" for hint in hints(model)]
