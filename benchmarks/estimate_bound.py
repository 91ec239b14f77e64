"""Holds the estimate's "at least" against the times of a real card.

    python3 -m benchmarks.estimate_bound CANN_BENCH

The argument is a clone of hicann/cann-bench. Its case tables and published times are only read.
"""

import json
import sys
from pathlib import Path

from npubench.backends.estimate import model
from npubench.cases.flags import chosen_cases
from npubench.checking.tensors import Tensors
from npubench.model.request import Request
from npubench.operators.loader import Registry
from npubench.system.progress import Progress
from npubench.system.scratch import new_scratch_path


def main() -> None:
    tasks, registry = Path(sys.argv[1], "tasks"), Registry()
    times = json.loads((tasks / "metadata/950pr.json").read_text(encoding="utf-8"))["level2"]
    for op in ("softmax", "rms_norm", "gather", "maximum"):
        ratios = []
        for case in chosen_cases(Request(cases=str(tasks / "level2" / op / "cases.csv")), registry):
            operator = registry.of_case(case)
            estimate = model(operator, Tensors(case, operator, new_scratch_path(), None).call(Progress()))[1]
            ratios.append(times[op][case.name.partition("-")[2]]["baseline_perf_us"] / estimate.low_us)
        print(f"{op}: {len(ratios)} times, from {min(ratios):.2f} to {max(ratios):.1f} times the bound")


if __name__ == "__main__":
    main()
