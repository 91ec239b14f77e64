"""What passes between a user's Python and this program: plain values, arrays, and a stand-in for each function.

No object of the user's own classes passes, since reading one here would import the user's modules.
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Callable, Dict, Optional, Sequence, Tuple

from npubench.model.errors import SideError
from npubench.model.input import Input
from npubench.model.operator import UsersPython

if TYPE_CHECKING:
    from npubench.system.progress import Progress

Trail = Tuple[Any, ...]  # the keys, places and fields that lead to a value inside another


class WrongParameters(SideError):
    """A function of the entry does not take what it was called with."""


@dataclass(frozen=True)
class Address:
    """Where a function is. Any worker can find it by this, also one that started later."""

    field: str  # of the entry
    call: Optional[Tuple[Tuple[Any, ...], Dict[str, Any]]] = None  # if it lies in what that field returned for these
    trail: Trail = ()

    @property
    def label(self) -> str:
        if self.trail:
            return f"`{self.trail[-1]}` of {self.trail[0]}"
        return f"the {self.field}" if self.field in ("reference", "atol") else f"`{self.field}`"


@dataclass(frozen=True, eq=False)
class EntryFunction:
    """Calling it runs the user's function in a worker. Raises SideError, whatever that does."""

    address: Address
    parameters: Tuple[str, ...]
    python: Optional[UsersPython] = field(default=None, repr=False)

    def __call__(self, *positional: Any, **named: Any) -> Any:
        return self.call(positional, named, None, None)

    def call(
        self,
        positional: Sequence[Any],
        named: Dict[str, Any],
        timeout_s: Optional[float],
        progress: Optional["Progress"],
    ) -> Any:
        assert self.python
        arguments = (self.address, tuple(positional), named)
        timeout_s = timeout_s or self.python.timeout_s
        return self.python.run(
            "npubench.operators.entry_child:call", arguments, self.address.label, timeout_s, progress
        )

    def __reduce__(self) -> Any:
        return EntryFunction, (self.address, self.parameters)


@dataclass(frozen=True, repr=False)
class Foreign:
    """Any other object, as its text. That is enough for a dtype, and for an error message."""

    text: str

    def __repr__(self) -> str:
        return self.text


def with_each_leaf(value: Any, change: Callable[[Any, Trail], Any], trail: Trail = ()) -> Any:
    """A copy of the dicts, lists, tuples and Inputs in `value`, with all else changed."""
    if isinstance(value, dict):
        return {change(key, trail): with_each_leaf(item, change, (*trail, key)) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = [with_each_leaf(item, change, (*trail, place)) for place, item in enumerate(value)]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, Input):
        return replace(Input((), ""), **with_each_leaf(vars(value), change, trail))
    return change(value, trail)
