"""What the user has chosen and typed, and where they are looking. Results are not here, but on the board."""

from dataclasses import dataclass
from enum import Enum
from typing import List, Optional

from npubench.tui.choices import Choices

_MOST_TYPED = 200


class View(Enum):
    PANES = "Panes"
    OVERVIEW = "Overview"
    VALUES = "Values"
    PIPES = "Pipes"
    SCALING = "Scaling"
    LOG = "Log"
    HELP = "Help"


TABS: List[View] = [view for view in View if view is not View.HELP]


class Question(Enum):
    """What the foot line asks for. The value is its key."""

    NAME = "/"
    CASE = ":"


@dataclass
class ScreenState:
    """Only the main thread uses it. The views get a copy."""

    selected: int = 0  # in the list of operators
    choices: Choices = Choices()
    view: View = View.PANES
    scroll: int = 0
    scroll_limit: int = 0  # of the last drawing
    question: Optional[Question] = None
    typed: str = ""
    message: str = ""  # until the next key
    is_over: bool = False
    view_behind_help: View = View.PANES
    selected_before_question: int = 0

    @property
    def is_browsing(self) -> bool:
        """Then resting on an operator does not run it."""
        return self.view is View.OVERVIEW or self.question is Question.NAME

    def choose(self, selected: int, choices: Choices) -> bool:
        """Returns whether that changes anything."""
        if (selected, choices) == (self.selected, self.choices):
            return False
        self.selected, self.choices, self.scroll = selected, choices, 0
        return True

    def show(self, view: View) -> None:
        if view is View.HELP:
            self.view_behind_help = self.view
        self.view, self.scroll = view, 0

    def show_next(self, step: int) -> None:
        current = self.view_behind_help if self.view is View.HELP else self.view
        self.show(TABS[(TABS.index(current) + step) % len(TABS)])

    def scroll_by(self, rows: int) -> None:
        """A log is scrolled from its end."""
        scroll = self.scroll - rows if self.view is View.LOG else self.scroll + rows
        self.scroll = max(min(scroll, self.scroll_limit), 0)

    def ask(self, question: Question) -> None:
        self.question, self.typed, self.selected_before_question = question, "", self.selected

    def type_key(self, key: str) -> None:
        if key in ("enter", "escape"):
            self.question = None
        elif key == "backspace":
            self.typed = self.typed[:-1]
        elif len(key) == 1:
            self.typed = (self.typed + key)[:_MOST_TYPED]
