"""The operators or table rows on the operator list, and the case that each one stands for."""

from dataclasses import dataclass, replace
from typing import List, Optional

from npubench.cases.case_request import CaseRequest, case_requests
from npubench.cases.flags import chosen_cases, named_words
from npubench.cases.making import make_case
from npubench.model.call import Call
from npubench.model.case import Case
from npubench.model.errors import reason_of
from npubench.model.operator import Operator
from npubench.model.origin import CaseOrigin
from npubench.model.request import Request
from npubench.operators.calls import arguments_of, make_call
from npubench.operators.loader import Registry
from npubench.tui.background_task import Answers
from npubench.tui.choices import Choices

_WAIT_S = 0.01  # for an answer that is nearly always there by then, so that the screen does not flicker


@dataclass(frozen=True)
class Item:
    label: str
    op: str
    variant: Optional[str] = None  # if one was named
    row: Optional[Case] = None  # of a table or a case file. Otherwise the flags and the entry give the case


@dataclass(frozen=True)
class Settled:
    """An item with the user's choices, by its entry as that is now."""

    operator: Operator
    asked: Optional[CaseRequest] = None  # before the entry had its say on the dtype and the size
    case: Optional[Case] = None
    call: Optional[Call] = None  # without the outputs, which only a run finds
    problem: Optional[str] = None  # why there is no case


class OperatorList:
    """Making it runs the users' entries, so that is for a background thread."""

    def __init__(self, request: Request, registry: Registry) -> None:
        self._request, self._registry = request, registry
        self.answers: Answers[Settled] = Answers()
        self.items = self._items()
        self.operators = {item.op: registry[item.op] for item in self.items}

    def _items(self) -> List[Item]:
        """A broken entry keeps its place, because the user may be about to fix it."""
        request, registry = self._request, self._registry
        words = named_words(request)
        names = {word: word.partition(".")[0] for word in words}
        broken = (
            [] if request.cases else [w for w, name in names.items() if name in registry and registry[name].problem]
        )
        sound = tuple(word for word in words if word not in broken)
        cases = chosen_cases(replace(request, operators=sound), registry) if sound or not broken else []
        rows = [Item(case.name, case.op, row=case) for case in cases if case.origin is not CaseOrigin.FLAGS]
        first = {case.op: case.variant for case in reversed(cases) if case.origin is CaseOrigin.FLAGS}
        operators = [Item(op, op, first[op] or None) for op in dict.fromkeys(c.op for c in cases) if op in first]
        return [*(Item(names[word], names[word], word.partition(".")[2] or None) for word in broken), *operators, *rows]

    def settled(self, item: Item, choices: Choices, is_shown: bool = False) -> Optional[Settled]:
        """None while it is being worked out: a user's entry may take its time."""
        return self.answers.get((item, choices), lambda: self.settle(item, choices), _WAIT_S if is_shown else 0.0)

    def settle(self, item: Item, choices: Choices) -> Settled:
        if self.operators[item.op].origin.runs_users_python:
            self._registry.refresh()  # it may have been saved again while it was read
        operator = self.operators[item.op] = self._registry[item.op]
        if operator.problem:
            return Settled(operator, problem=f"{operator.problem}. It runs when you save the fix.")
        asked = None
        try:
            variant = item.variant if item.variant in operator.variants else None
            given = CaseRequest.of(item.row) if item.row else next(case_requests(operator, self._request, variant))
            asked = given if given.origin is CaseOrigin.CASE_FILE else choices.applied(given, operator)
            case = item.row if item.row and asked == given else make_case(operator, asked)
            if item.row and case.work == item.row.work:
                case = item.row
            own = self._registry.of_case(case)
            return Settled(operator, asked, case, make_call(own, case, arguments_of(own, case), ()))
        except Exception as error:  # whatever an entry gives, the screen stays
            advice = "Press d for another dtype, i for other inputs, or : for another size."
            return Settled(operator, asked, problem=f"{reason_of(error)}. {advice}")

    def take_in_edits(self) -> None:
        self._registry.refresh()
        self.answers.forget()
