"""One line of `doctor`."""

from dataclasses import dataclass
from enum import Enum
from typing import Optional


class Health(str, Enum):
    OK = "ok"
    OPTIONAL = "optional"  # a toolkit that is absent. Its detail says what it is for, and how to get it
    MISSING = "missing"  # a part of something that is in use
    BROKEN = "BROKEN"


@dataclass(frozen=True)
class Checkup:
    subject: str
    health: Health
    detail: str
    fix: Optional[str] = None
