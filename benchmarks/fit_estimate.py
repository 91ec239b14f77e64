"""Fits the estimate's three constants, and measures its error on points that were left out of the fit.

    python3 -m benchmarks.fit_estimate TIMES.tsv [OTHER.tsv]

Each file has the columns op, dtype, elements, inputs and time_us. The second is only predicted.
"""

import csv
import statistics
import sys
from typing import List, NamedTuple, Sequence

import numpy as np

from npubench.backends.estimate import FITTED, Constants, model
from npubench.model.call import Call, Tensor
from npubench.model.operator import OperatorSpec
from npubench.operators.loader import Registry


class Point(NamedTuple):
    operator: OperatorSpec
    call: Call
    time_us: float


def elementwise_call(dtype: str, elements: int, inputs: int) -> Call:
    tensors = [Tensor(f"x{number}", dtype, (elements,)) for number in range(inputs + 1)]
    return Call(tuple(tensors[1:]), (tensors[0],))


def read_points(path: str) -> List[Point]:
    """Leaves out mish, which is bound by the vector unit. An operator that we lack gets the cost of exp."""
    known = Registry()
    with open(path) as file:
        rows = list(csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t"))
    return [
        Point(
            known.get(row["op"]) or known["exp"],
            elementwise_call(row["dtype"], int(row["elements"]), int(row["inputs"])),
            float(row["time_us"]),
        )
        for row in rows
        if row["op"] != "mish"
    ]


def errors(points: Sequence[Point], constants: Constants) -> List[float]:
    return [model(point.operator, point.call, constants)[0] / point.time_us - 1 for point in points]


def fit(points: Sequence[Point]) -> Constants:
    """Least squares of the relative error, by Gauss-Newton steps. The model is nearly linear in its constants."""
    values, nudge = np.ones(3), 1e-6
    for _ in range(5):
        here = np.array(errors(points, Constants(*values)))
        slopes = [(errors(points, Constants(*(values + step))) - here) / nudge for step in np.eye(3) * nudge]
        values = values - np.linalg.lstsq(np.transpose(slopes), here, rcond=None)[0]
    return Constants(*values.tolist())


def left_out_errors(points: Sequence[Point]) -> List[float]:
    return [abs(errors([point], fit([p for p in points if p is not point]))[0]) for point in points]


def main() -> None:
    points = read_points(sys.argv[1])
    print(fit(points))
    trials = {"each left out in turn": left_out_errors(points)}
    trials.update({path: [abs(error) for error in errors(read_points(path), FITTED)] for path in sys.argv[2:]})
    for name, found in trials.items():
        print(f"{name}: {len(found)} points, median {statistics.median(found):.1%}, worst {max(found):.1%}")


if __name__ == "__main__":
    main()
