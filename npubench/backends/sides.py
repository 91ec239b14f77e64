"""Opens each side where the settings put it: here, or through its remote command."""

from typing import Dict

from npubench.backends.job import Side
from npubench.backends.local_side import LocalSide
from npubench.model.settings import Settings
from npubench.model.status import SIDES
from npubench.system.late import late

_RemoteSide = late("backends.remote.client", "RemoteSide")


def open_sides(settings: Settings) -> Dict[str, Side]:
    return {side: _RemoteSide(side, settings) if settings.via(side) else LocalSide(side, settings) for side in SIDES}
