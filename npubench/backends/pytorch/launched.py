"""What a worker answers. This process must be able to read it without importing PyTorch."""

from dataclasses import dataclass
from typing import Dict, Optional, Tuple

from npubench.model.errors import SideError
from npubench.model.verdict import Trespass

Figures = Dict[str, float]  # by the names that our CUDA programs print


@dataclass(frozen=True)
class Launched:
    trespasses: Tuple[Trespass, ...]
    figures: Figures  # none after a trespass or a fault, or if the function only gives a view of an input
    calls_s: float  # of the checked call and the timed ones
    fault: Optional[str] = None  # a later call gave other results


class NotCapturable(SideError):
    """The work cannot be put in a CUDA graph."""
