"""Where an ACL program runs: on the simulator, on a card or in the CPU twin."""

from dataclasses import dataclass, replace
from typing import Optional

from npubench.backends import table
from npubench.backends.ascend.cann import Cann, chip_of
from npubench.backends.ascend.card import Card, find_card
from npubench.model.settings import Settings
from npubench.model.status import Measure


@dataclass(frozen=True)
class Target:
    kind: table.BackendKind
    title: str
    device: str
    settings: Settings  # on a card, `soc` is the card's own
    card: Optional[Card] = None

    @property
    def is_simulated(self) -> bool:
        return self.kind.measure is Measure.TICKS


def find_target(cann: Cann, settings: Settings, backend: str) -> Target:
    if backend == table.CARD.name:
        card = find_card(cann, settings)
        return Target(table.CARD, f"{card.name} (card {card.number})", card.name, replace(settings, soc=card.soc), card)
    cann.require_simulator(settings.soc)
    title = f"CANN SIM ({settings.soc.capitalize()} {chip_of(settings.soc)})"
    return Target(table.SIMULATOR, title, f"{settings.soc} simulator", settings)
