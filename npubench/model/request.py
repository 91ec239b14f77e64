"""What a run is asked to do: the flags of `run`, whoever gives them."""

from dataclasses import dataclass
from typing import Optional, Tuple

from npubench.model.settings import Settings
from npubench.model.shapes import Range


@dataclass(frozen=True)
class Request:
    settings: Settings = Settings()
    operators: Tuple[str, ...] = ()
    dtype: Optional[str] = None  # this and the next three are lists, as they are typed
    size: Optional[str] = None
    seed: str = "0"
    inputs: str = "random"
    set: Tuple[str, ...] = ()  # each is NAME=VALUE
    range: Optional[Range] = None
    cases: Optional[str] = None
    sample: Optional[str] = None  # a number, or "all"
    rtol: Optional[float] = None
    atol: Optional[float] = None
    max_ulp: Optional[int] = None
    results: Optional[str] = None
    resume: bool = False
    baseline: Optional[str] = None
    save_outputs: Optional[str] = None
    save_inputs: Optional[str] = None
    command: str = ""  # for the records
