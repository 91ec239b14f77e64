"""Builds, runs and verifies every operator and dtype on a GPU, then times the kernels against their targets.

    python3 benchmarks/gpu_check.py [OPERATOR ...]

PyTorch and compute-sanitizer are used where they are installed. `--cuda cpu --elements 64K` rehearses
the script without a GPU; its figures then say nothing about one.
The exit code is 1 after a failed check, 2 if nothing can run, and 3 if only a target was missed.
"""

import argparse
import importlib.util
import json
import math
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from npubench.backends import build_cache, table
from npubench.backends.job import Job
from npubench.backends.local_side import LocalSide
from npubench.cases.flags import chosen_cases
from npubench.checking.tensors import Tensors
from npubench.engine.registry import open_registry
from npubench.model.dtypes import USUAL_DTYPES
from npubench.model.errors import FAILURES, SideError, reason_of
from npubench.model.records import SideResult
from npubench.model.request import Request
from npubench.model.settings import Settings
from npubench.model.shapes import Shape, as_matrix, format_shape, parse_shape
from npubench.model.status import Status
from npubench.store.results import from_json
from npubench.system import processes, scratch
from npubench.system.progress import Progress

ROOT = Path(__file__).resolve().parent.parent
MEMORY_BOUND = ["abs", "neg", "sign", "ceil", "floor", "round", "trunc", "square"]
MEMORY_BOUND += ["add", "sub", "mul", "maximum", "minimum", "axpy"]
REDUCTIONS = ["reduce_sum_ar", "reduce_sum_ra", "reduce_max_ar", "reduce_max_ra"]
NEURAL = ["softmax", "rms_norm", "gather", "mat_mul"]
# For float32, from the CUDA Programming Guide 13. The other elementwise operators are correctly rounded.
_BOUNDS = {
    1: "expm1 log log1p log2",
    2: "acos asin atan cos cosh erf exp exp2 log10 rsqrt sin tanh",
    3: "sinh asinh atanh atan2",
    4: "acosh erfc pow tan",
}
DOCUMENTED_ULP = {name: bound for bound, names in _BOUNDS.items() for name in names.split()}
# Kernels with a `launch` as users write it, and the stream that each uses.
LAUNCHES = {"abs.plain": "stream", "add.plain": "stream", "add.default_stream": "0"}
# What is compared, how the ratios are combined, and the least that is wanted.
TARGETS = (
    ("elementwise", "copy", min, 0.9),
    ("elementwise", "PyTorch", min, 0.98),
    ("elementwise", "PyTorch", statistics.geometric_mean, 1.0),
    ("elementwise", "one a thread", min, None),
    ("reductions", "copy", min, 0.8),
    ("reductions", "PyTorch", min, 1.0),
    ("other operators", "PyTorch", statistics.geometric_mean, None),
)
TIME_LIMIT_S = 285


def show(name: str, dtype: str, shape: Shape, text: str) -> None:
    print(f"{name:<20} {dtype:<9} {format_shape(shape):<15} {text}", flush=True)


class GpuCheck:
    def __init__(self, backend: str, elements: int, names: Sequence[str], uses_torch: bool, ops_dir: str) -> None:
        self.failures: List[str] = []
        self.ratios: Dict[Tuple[str, str], List[float]] = defaultdict(list)
        self.on_gpu = backend == table.GPU.name
        self._settings = Settings(npu="off", cuda=backend)
        self._registry = open_registry(self._settings)
        self._names = list(names) or [operator.name for operator in self._registry.values()]
        self._launches = [name for name in LAUNCHES if name.partition(".")[0] in self._names]
        self._elements, self._ops_dir, self._deadline = elements, ops_dir, time.monotonic() + TIME_LIMIT_S
        self._ours = LocalSide("cuda", replace(self._settings, ops_dir=ops_dir))
        self._torch = LocalSide("cuda", replace(self._settings, cuda=table.TORCH.name)) if uses_torch else None
        for name in self._launches:
            operator = name.partition(".")[0]
            lines = [f'#include "{operator}.cu"', f"#define OPERATOR op_{operator}", f"#define STREAM {LAUNCHES[name]}"]
            Path(ops_dir, f"{name}.cu").write_text("\n".join([*lines, '#include "../benchmarks/one_per_thread.cu"\n']))

    def build(self) -> None:
        plan = self._ours.plan(Progress())
        if plan.problem:
            raise SideError(plan.problem)
        print(plan.title if self.on_gpu else "CPU rehearsal, no GPU", flush=True)
        self._ours.build(list(map(self._registry.find, self._names)), Progress(lambda stage, detail: print(detail)))

    def _chosen(self, *names: str) -> List[str]:
        return [name for name in names if name in self._names]

    def verify(self, names: Sequence[str], *flags: str, is_ours: bool = True) -> None:
        """Through the command line, which checks every element."""
        if not names:
            return
        command = [sys.executable, str(ROOT / "bench.py"), "run", *names, "--npu", "off", "--cuda", self._settings.cuda]
        command += [*flags, "--format", "jsonl", "--results", scratch.new_scratch_path()]
        failed_before = len(self.failures)
        log = Path(scratch.new_scratch_path())
        with log.open("w") as errors, subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as run:
            for line in run.stdout or ():
                record = from_json(json.loads(line), "the output of run")
                case, result = record.case, record.cuda
                name = ".".join(filter(None, (case.op, case.variant)))
                text = f"{result.status.value} {result.reason or f'at most {result.max_ulp or 0:g} ULP'}"
                is_bounded = is_ours and case.dtype == "float32" and case.op not in REDUCTIONS + NEURAL
                bound = DOCUMENTED_ULP.get(case.op, 0) if is_bounded else math.inf
                text += f", CUDA's bound {bound}" if is_bounded else ""
                show(name, case.dtype, case.shape, "; ".join([text, *result.notes]))
                if (
                    result.status is not Status.PASS
                    or not result.time_us
                    or (self.on_gpu and (result.max_ulp or 0) > bound)
                ):
                    self.failures.append("; ".join([f"{case.name}: {text}", *result.notes]))
        if run.returncode and len(self.failures) == failed_before:
            self.failures.append(f"`{' '.join(command[2:])}` failed: {log.read_text()[-1000:].strip()}")

    def verify_all(self) -> None:
        dtypes = "--dtype", ",".join(USUAL_DTYPES)
        elementwise = [name for name in self._names if name not in REDUCTIONS + NEURAL]
        print("\nEvery operator and dtype")
        self.verify(elementwise, *dtypes, "--size", str(min(self._elements, 1 << 20) + 3))
        self.verify(self._chosen(*REDUCTIONS, *NEURAL), *dtypes)
        print("\nEdge inputs")
        self.verify(elementwise, "--inputs", "edge")
        print("\nA user's launch")
        self.verify(self._launches, *dtypes, "--ops-dir", self._ops_dir)
        print("\nLarge sizes")
        for name in self._chosen("add", "reduce_sum_ar", "reduce_sum_ra", *NEURAL):
            self.verify([name], "--dtype", "float16", "--size", ",".join(map(format_shape, self._shapes(name))))
        print("\n--cuda torch" + ("" if self._torch else ": not run"))
        if self._torch:
            self.verify(self._chosen("add", "reduce_sum_ar", *NEURAL), "--cuda", table.TORCH.name, is_ours=False)

    def sanitize(self) -> None:
        sanitizer = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
        if not (sanitizer and self.on_gpu):
            print("\ncompute-sanitizer: not run")
            return
        print()
        for name in self._chosen("add", "reduce_sum_ar", "reduce_sum_ra"):
            for tool, dtype, shape in (("memcheck", "float16", (2051, 67)), ("racecheck", "float32", (3, 70001))):
                command = [sanitizer, "--tool", tool, "--error-exitcode", "9"]
                command += [str(Path(build_cache.default_store()).parent / f"{name}_cuda"), "--dtype", dtype]
                outcome = processes.run(
                    [*command, "--rows", str(shape[0]), "--columns", str(shape[1]), "--timed", "0"], 30
                )
                if refusal := re.search("^=+ .*(not supported|Failed to initialize|Unable to).*", outcome.text, re.M):
                    print(f"compute-sanitizer: not run, since it says: {refusal[0].strip('= ')}")
                    return
                show(name, dtype, shape, f"{tool}: {outcome.last_line.strip('= ')}")
                if outcome.code != 0 or not re.search("SUMMARY: 0 ", outcome.text):
                    self.failures.append(f"{tool} on {name} {outcome.ending}: {outcome.text[-1000:]}")

    def _shapes(self, name: str) -> List[Shape]:
        count, side = self._elements, math.isqrt(self._elements)
        if name in REDUCTIONS:
            return [(count // 256, 256), (256, count // 256), as_matrix(count), (side - 1, side + 1)]
        if name in NEURAL:
            return [(side // 4,) * 3 if name == "mat_mul" else (side // 2,) * 2]
        return [(count,)]

    def _timed_cases(self) -> Iterator[Tuple[str, str, str, Shape]]:
        """A dtype at a time, so that every family is measured before the time runs out."""
        for dtype in ("float16", "float32", "bfloat16"):
            for family, names in (
                ("elementwise", MEMORY_BOUND),
                ("reductions", REDUCTIONS),
                ("other operators", NEURAL),
            ):
                for name in self._chosen(*names):
                    yield from ((family, name, dtype, shape) for shape in self._shapes(name))

    def time_all(self) -> None:
        print("\nSpeed. Each ratio is the other's time over ours")
        cases = list(self._timed_cases())
        for done, (family, name, dtype, shape) in enumerate(cases):
            if time.monotonic() > self._deadline:
                print(f"The time is up, and {len(cases) - done} cases were not timed: name fewer operators to see them")
                return
            try:
                show(name, dtype, shape, self._time(family, name, dtype, shape))
            except FAILURES as error:
                show(name, dtype, shape, f"ERROR {reason_of(error)}")
                self.failures.append(f"timing {name} in {dtype}: {reason_of(error)}")

    def _time(self, family: str, name: str, dtype: str, shape: Shape) -> str:
        """All get the same bytes and the same timing method. The values were checked before."""
        (case,) = chosen_cases(Request(self._settings, (name,), dtype, format_shape(shape)), self._registry)
        operator, progress = self._registry.of_case(case), Progress()
        tensors = Tensors(case, operator, scratch.new_scratch_path(), None)

        def measure(side: LocalSide, variant: str = "") -> SideResult:
            job = Job(
                operator, dtype, tensors.call(progress), tensors.start_files(progress), tensors.results("cuda"), variant
            )
            result = side.run(job, progress).result
            if not result.time_us:
                raise SideError(f"{result.title}: {result.reason or result.notes}")
            return result

        try:
            ours = measure(self._ours)
            peers = {"PyTorch": measure(self._torch)} if self._torch else {}
            if dtype == "float16" and f"{name}.plain" in self._launches:
                peers["one a thread"] = measure(self._ours, "plain")
        finally:
            tensors.remove()
        ratios: Dict[str, Optional[float]] = {"copy": ours.copy_share}
        ratios.update((peer, (result.time_us or 0) / (ours.time_us or 1)) for peer, result in peers.items())
        parts = [f"{ours.time_us:.1f} µs", *([f"{ours.gb_per_s:.0f} GB/s"] if ours.gb_per_s else [])]
        for peer, ratio in ratios.items():
            if ratio:
                self.ratios[family, peer].append(ratio)
                parts.append(f"{peer} {ratio:.3f}")
        return ", ".join([*parts, *(flag.value for flag in ours.flags)])


def show_targets(ratios: Dict[Tuple[str, str], List[float]]) -> bool:
    """Returns whether one was missed."""
    is_missed = False
    for family, peer, combine, target in TARGETS:
        found = ratios[family, peer]
        text = f"{combine(found):.3f}" if found else "not measured"
        if found and target:
            is_missed |= combine(found) < target
            text += f", target {target} {'met' if combine(found) >= target else 'MISSED'}"
        print(f"{family} against {peer}, {'worst' if combine is min else 'geometric mean'}: {text}")
    return is_missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--cuda", choices=(table.GPU.name, table.CUDA_CPU.name), default=table.GPU.name)
    parser.add_argument("--elements", default="64M")
    parser.add_argument("--no-torch", action="store_true")
    arguments, started = parser.parse_args(), time.monotonic()
    uses_torch = not arguments.no_torch and bool(importlib.util.find_spec("torch"))
    with scratch.scratch_folder() as ops_dir:
        try:
            elements = math.prod(parse_shape(arguments.elements))
            check = GpuCheck(arguments.cuda, elements, arguments.operators, uses_torch, ops_dir)
            check.build()
        except FAILURES as error:
            print(f"error: {reason_of(error)}", file=sys.stderr)
            return 2
        check.verify_all()
        check.sanitize()
        check.time_all()
    print()
    is_missed = check.on_gpu and show_targets(check.ratios)
    for failure in check.failures:
        print(f"FAIL {failure}")
    print(f"{len(check.failures)} failed checks, in {time.monotonic() - started:.0f} s")
    return 1 if check.failures else 3 if is_missed else 0


if __name__ == "__main__":
    sys.exit(main())
