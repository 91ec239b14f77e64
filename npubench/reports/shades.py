"""A pipe's busy shares over time, as one line of text."""

from typing import Sequence

_SHADES = " ░▒▓█"


def shaded(shares: Sequence[float], cells: int) -> str:
    """Stretches are merged or repeated to fill the cells. Any work at all shows."""

    def shade(cell: int) -> str:
        first = cell * len(shares) // cells
        own = shares[first : max((cell + 1) * len(shares) // cells, first + 1)]
        share = sum(own) / max(len(own), 1)
        return _SHADES[min(1 + int(share * 3.5), 4)] if share > 0 else _SHADES[0]

    return "".join(map(shade, range(cells)))
