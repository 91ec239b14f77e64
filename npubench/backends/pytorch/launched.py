"""What a worker answers. This process must be able to read it without importing PyTorch."""

from dataclasses import dataclass
from typing import Optional, Tuple

from npubench.backends.timing import Times
from npubench.model.errors import SideError
from npubench.model.verdict import StrayWrite


@dataclass(frozen=True)
class Launched:
    stray_writes: Tuple[StrayWrite, ...]
    times: Optional[Times]  # none after a fault, or if the function only gives a view of an input
    calls_s: float  # of the checked call and the timed ones
    fault: Optional[str] = None  # a later call gave other results
    is_timed_in_graph: bool = False


class NotCapturable(SideError):
    """The work cannot be put in a CUDA graph."""
