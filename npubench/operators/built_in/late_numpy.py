"""NumPy, imported when a reference first runs. It would double the time to the first frame."""

from typing import Any


class _LateNumpy:
    def __getattr__(self, name: str) -> Any:
        import numpy

        return getattr(numpy, name)


np = _LateNumpy()
