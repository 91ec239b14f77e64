"""What the check costs, against numpy.isclose on whole arrays."""

import tracemalloc
from typing import Any, Callable

import numpy as np

from benchmarks.world import Stopwatch, World, show, show_ratio
from npubench.checking.bits import round_to, values_of
from npubench.checking.reference import Expected
from npubench.checking.rule import rule_for
from npubench.checking.verdict import check
from npubench.model.accuracy import Accuracy
from npubench.model.call import Tensor
from npubench.model.dtypes import DTYPES, USUAL_DTYPES, DType


def _failures(reference: Any, got: Any, dtype: DType) -> Callable[[], int]:
    expected = Expected(Tensor("out", dtype.name, got.shape), reference.__getitem__, np.zeros_like, reference.take)
    return lambda: check(rule_for(Accuracy(), dtype), expected, lambda at, count: got[at : at + count]).failed


def checking(world: World) -> None:
    chance = np.random.default_rng(5)
    reference = np.exp(chance.uniform(-4, 9, 1 << 24))
    for dtype in map(DTYPES.__getitem__, USUAL_DTYPES):
        # As a GPU leaves it: a third of float32 values off by an ULP or two, and few 16-bit ones.
        got = round_to(reference * (1 + chance.normal(0, 5e-8, len(reference))), dtype)
        wide, failures, times = values_of(got, dtype), _failures(reference, got, dtype), []
        for _ in range(5):
            with Stopwatch() as ours:
                failed = failures()
            with Stopwatch() as plain:
                assert np.isclose(wide, reference, dtype.rtol, 2**-16).all() and not failed
            times.append((ours.seconds, plain.seconds))
        show_ratio(f"the whole rule on 2^24 {dtype.name} / numpy.isclose", *np.median(times, axis=0))
    tracemalloc.start()
    failures()
    show("its memory beyond the tensors", f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
    tracemalloc.stop()
