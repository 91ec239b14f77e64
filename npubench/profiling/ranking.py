"""The one ranker, for the variants of an operator and for the programs of `kernels`."""

from dataclasses import dataclass
from typing import Generic, List, Optional, Sequence, TypeVar

from npubench.profiling.cost import Cost, are_too_close

T = TypeVar("T")


@dataclass(frozen=True)
class Entrant(Generic[T]):
    subject: T
    cost: Optional[Cost]  # None if it failed, or has no figure. All costs of a ranking are of one figure
    is_checked: bool = True  # one that is not comes after all that are


@dataclass(frozen=True)
class Place(Generic[T]):
    subject: T
    cost: Optional[Cost] = None
    rank: Optional[int] = None  # one more than the number of those that are clearly ahead
    too_close_to: Optional[T] = None  # the one before it, if the figure cannot tell them apart


def rank(entrants: Sequence[Entrant[T]]) -> List[Place[T]]:
    """The best first. Those with no cost come last, and get no rank."""
    with_cost = [(entrant, entrant.cost) for entrant in entrants if entrant.cost]
    with_cost.sort(key=lambda pair: (not pair[0].is_checked, pair[1].value))
    places = []
    for position, (entrant, cost) in enumerate(with_cost):
        close = [
            other.subject
            for other, others_cost in with_cost[:position]
            if other.is_checked == entrant.is_checked and are_too_close(cost, others_cost)
        ]
        places.append(Place(entrant.subject, cost, 1 + position - len(close), close[-1] if close else None))
    return [*places, *(Place(entrant.subject) for entrant in entrants if not entrant.cost)]
