"""What the Ascend C engine says about a kernel's speed: exact counts, and a model of its cycles."""

from dataclasses import dataclass, field
from typing import Dict, Optional, Tuple


@dataclass(frozen=True)
class Work:
    """Over all cores, for one call of `launch`."""

    gm_read_bytes: int
    gm_written_bytes: int
    copies: int
    vector_instructions: int
    ub_bytes: int  # of the core that uses most
    cores: int
    balance: float = 1.0  # the mean of the cores' bytes, as a share of the most
    input_bytes: Optional[int] = None  # of the tensors, where those are known
    output_bytes: Optional[int] = None


@dataclass(frozen=True)
class Hint:
    cycles: int  # that the model says it costs
    text: str


@dataclass(frozen=True)
class Model:
    """Of the busiest core. Nothing here was measured."""

    cycles: int  # from its first instruction to its last
    vf_cycles: int  # of its vector work. A function that is repeated on the same bytes counts once
    bound: str  # memory, vector, scalar or latency
    pipes: Dict[str, float] = field(default_factory=dict)  # each pipe's busy share
    hints: Tuple[Hint, ...] = ()
    timeline: Dict[str, Tuple[int, ...]] = field(default_factory=dict)  # each pipe's busy percent in equal stretches


@dataclass(frozen=True)
class KernelFigures:
    work: Work
    model: Optional[Model] = None
    no_basis: Optional[str] = None  # what the model cannot time, such as SIMT
