"""One line of `doctor`."""

from dataclasses import dataclass
from enum import Enum
from typing import Optional


class Health(str, Enum):
    OK = "ok"
    MISSING = "missing"
    BROKEN = "BROKEN"


@dataclass(frozen=True)
class Checkup:
    subject: str
    health: Health
    detail: str
    fix: Optional[str] = None
