"""What an entry says about the check. Each field here is a field of an entry."""

from dataclasses import dataclass
from typing import Optional, Tuple


@dataclass(frozen=True)
class Accuracy:
    exact: bool = False  # the result must equal the rounded reference
    rtol: Optional[float] = None
    atol: Optional[float] = None  # replaces the floor
    edges: Tuple[float, ...] = ()  # more edge values
    zero_sign: bool = True  # whether +0 and -0 differ
