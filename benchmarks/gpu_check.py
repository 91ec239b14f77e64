"""Builds, runs and verifies every operator and dtype on a GPU, then times the kernels against their targets.

    python3 benchmarks/gpu_check.py

PyTorch and compute-sanitizer are used where they are installed. `--cuda cpu --elements 64K` rehearses
the script without a GPU; its figures then say nothing about one. Exits 1 on a failed check or a missed target.
"""

import argparse
import math
import os
import shutil
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, List, Optional, Sequence, Tuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.torch_peer import torch_time_us
from npubench.backends.cuda import toolkit
from npubench.backends.cuda.backends import harness_arguments
from npubench.backends.cuda.build import Builder, find_program
from npubench.backends.cuda.output import OutputParser
from npubench.backends.job import Job, Watch
from npubench.checking.tensors import Tensors
from npubench.model.case import CaseOptions, make_case
from npubench.model.dtypes import DTYPES, FLOAT16, FLOAT32, DType
from npubench.model.errors import SideError
from npubench.model.operator import Operator
from npubench.model.records import SideResult, Status
from npubench.model.settings import Settings
from npubench.model.shapes import Shape, as_matrix, format_shape, parse_shape
from npubench.operators.catalogue import OPERATORS
from npubench.reports.tables import Cell, Table, render
from npubench.system import locks, paths, processes

MEMORY_BOUND: Tuple[str, ...] = ("abs", "neg", "sign", "ceil", "floor", "round", "trunc", "square")
MEMORY_BOUND += ("add", "sub", "mul", "maximum", "minimum", "axpy")
# For float32, from the CUDA Programming Guide 13. Every other operator is correctly rounded.
_BOUNDS = {
    1: "expm1 log log1p log2",
    2: "acos asin atan cos cosh erf exp exp2 log10 rsqrt sin tanh",
    3: "sinh asinh atanh atan2",
    4: "acosh erfc pow tan",
}
DOCUMENTED_ULP = {name: bound for bound, names in _BOUNDS.items() for name in names.split()}


class GpuCheck:
    def __init__(self, backend: str, elements: int) -> None:
        self.gpu = toolkit.find_gpu() if backend == "gpu" else None
        self.compiler = toolkit.find_nvcc(Settings().on_this_machine(), self.gpu) if self.gpu else toolkit.find_cxx()
        self.failures: List[str] = []
        self._backend, self._elements = backend, elements
        programs, builder = [find_program(operator.name, None) for operator in OPERATORS], Builder(self.compiler)
        self._binaries = {program.name: builder.binary(program, programs, Watch()) for program in programs}

    def _run(self, command: Sequence[str]) -> SideResult:
        parser = OutputParser()
        outcome = processes.run(command, 240, Watch(on_output=parser.feed))
        if outcome.code != 0:
            raise SideError(f"{' '.join(command)} {outcome.ending}: {outcome.last_line}")
        return parser.fill(SideResult(self._backend, Status.RAN))

    def verify(
        self, operator: Operator, dtype: DType, shape: Optional[Shape], inputs: str, under: Sequence[str] = ()
    ) -> float:
        """Checks every element, and returns the largest ULP error."""
        case = make_case(operator, dtype, shape, CaseOptions(inputs))
        with processes.scratch_folder() as folder:
            tensors = Tensors(case, operator, folder)
            job = Job(operator, dtype.name, case.shape, tensors.inputs(lambda: None), tensors.output("cuda"))
            try:
                ran = self._run([*under, self._binaries[operator.name], *harness_arguments(job), "--timed", "0"])
                result = tensors.check("cuda", ran, lambda: None)
            except SideError as error:
                result = SideResult(self._backend, Status.ERROR, str(error), max_ulp=math.inf)
        if result.status is not Status.PASS:
            self.failures.append(f"{case.name}: {result.reason}")
        return result.max_ulp or 0

    def accuracy(self) -> Table:
        def row(operator: Operator) -> List[Cell]:
            shape = (min(self._elements, 1 << 20) + 3,)
            errors = [
                max(self.verify(operator, d, shape, "random"), self.verify(operator, d, None, "edge"))
                for d in DTYPES.values()
            ]
            bound = DOCUMENTED_ULP.get(operator.name, 0)
            if self.gpu and errors[0] > bound:
                self.failures.append(f"{operator.name} is {errors[0]} ULP off, past CUDA's bound of {bound}")
            return [operator.name, *errors, bound]

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            header = ("Largest ULP error", *DTYPES, "CUDA's bound")
            return Table(header, list(pool.map(row, OPERATORS)), right=header[1:])

    def _shapes(self, operator: Operator) -> List[Shape]:
        if operator.axis is None:
            return [(self._elements,)]
        side = math.isqrt(self._elements)
        return [
            (self._elements // 256, 256),
            (256, self._elements // 256),
            as_matrix(self._elements),
            (side - 1, side + 1),
        ]

    def verify_large_and_sanitized(self) -> str:
        sanitizer = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
        jobs: List[Tuple[Operator, DType, Shape, str, Sequence[str]]] = []
        for operator in (o for o in OPERATORS if o.name in ("add", "reduce_sum_ar", "reduce_sum_ra")):
            jobs += [(operator, d, shape, "random", ()) for shape in self._shapes(operator) for d in (FLOAT32, FLOAT16)]
            for tool in ("memcheck", "racecheck") if sanitizer and self.gpu else ():
                under = [str(sanitizer), "--tool", tool, "--error-exitcode", "9"]
                jobs += [
                    (operator, FLOAT16, (2051, 67), "random", under),
                    (operator, FLOAT32, (3, 70001), "random", under),
                ]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda job: self.verify(*job), jobs))
        return "compute-sanitizer: " + ("memcheck and racecheck ran" if sanitizer and self.gpu else "not run")

    def _time(self, binary: str, name: str, dtype: DType, shape: Shape) -> SideResult:
        rows = shape[0] if len(shape) == 2 else 1
        return self._run(
            [binary, "--op", name, "--dtype", dtype.name, "--rows", str(rows), "--columns", str(shape[-1])]
        )

    def _torch_time_us(self, operator: Operator, dtype: DType, shape: Shape) -> Optional[float]:
        try:
            return torch_time_us(operator.name, dtype.name, shape)
        except RuntimeError as error:
            self.failures.append(f"PyTorch could not time {operator.name} in {dtype.name}: {error}")
            return None

    def _build_plain(self) -> str:
        source = Path(processes.new_scratch_path() + ".cu")
        lines = [f'#include "{name}.cu"' for name in MEMORY_BOUND] + ['#include "../benchmarks/one_per_thread.cu"']
        source.write_text("\n".join(lines + [f"PLAIN({name})" for name in MEMORY_BOUND]) + "\n")
        binary = str(source.with_suffix(""))
        self._run([*self.compiler.command, f"-I{paths.OPS}", str(source), "-o", binary])
        return binary

    def speed(self) -> Tuple[Table, List[str]]:
        plain = self._build_plain()
        rows: List[List[Cell]] = []
        ratios: Dict[Tuple[str, bool], List[float]] = {}
        for operator in (o for o in OPERATORS if o.name in MEMORY_BOUND or o.axis is not None):
            for dtype, shape in ((dtype, shape) for dtype in DTYPES.values() for shape in self._shapes(operator)):
                ours = self._time(self._binaries[operator.name], operator.name, dtype, shape)
                time_us = ours.time_us or math.nan
                torch_us = self._torch_time_us(operator, dtype, shape) if self.gpu else None
                has_plain = dtype is FLOAT16 and operator.axis is None
                plain_us = self._time(plain, f"plain_{operator.name}", dtype, shape).time_us if has_plain else None
                found = {
                    "copy": ours.copy_share,
                    "torch": torch_us and torch_us / time_us,
                    "plain": plain_us and plain_us / time_us,
                }
                for peer, ratio in found.items():
                    ratios.setdefault((peer, operator.axis is not None), []).extend([ratio] if ratio else [])
                figures = [ratio and round(ratio, 3) for ratio in found.values()]
                rows.append(
                    [
                        operator.name,
                        dtype.name,
                        format_shape(shape),
                        round(time_us, 1),
                        ours.gb_per_s and round(ours.gb_per_s),
                        *figures,
                    ]
                )
        header = ("Speed", "dtype", "shape", "µs", "GB/s", "x copy", "x PyTorch", "x one a thread")
        return Table(header, rows, right=header[3:]), _targets(ratios) if self.gpu else []


def _targets(ratios: Dict[Tuple[str, bool], List[float]]) -> List[str]:
    targets = (
        ("elementwise against a copy, worst", ratios["copy", False], min, 0.9),
        ("elementwise against PyTorch, worst", ratios["torch", False], min, 0.98),
        ("elementwise against PyTorch, geometric mean", ratios["torch", False], statistics.geometric_mean, 1.0),
        ("float16 against one element a thread, worst", ratios["plain", False], min, 2.0),
        ("reductions against a copy, worst", ratios["copy", True], min, 0.8),
        ("reductions against PyTorch, worst", ratios["torch", True], min, 1.0),
    )
    return [
        f"{name}: "
        + (
            f"{combine(found):.3f}, target {target} {'met' if combine(found) >= target else 'MISSED'}"
            if found
            else "not measured"
        )
        for name, found, combine, target in targets
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cuda", choices=("gpu", "cpu"), default="gpu")
    parser.add_argument("--elements", default="64M")
    arguments, started = parser.parse_args(), time.monotonic()
    try:
        check = GpuCheck(arguments.cuda, math.prod(parse_shape(arguments.elements)))
        print(f"{check.gpu.name if check.gpu else 'CPU rehearsal, no GPU'}, {check.compiler.version}\n", flush=True)
        with locks.held(locks.machine_wide(check.gpu.uuid if check.gpu else "rehearsal"), Watch()):
            print(render(check.accuracy(), "table"), flush=True)
            print(check.verify_large_and_sanitized(), end="\n\n", flush=True)
            table, targets = check.speed()
    except SideError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(render(table, "table"), *targets, *(f"FAIL {failure}" for failure in check.failures), sep="\n")
    print(f"{len(check.failures)} failed checks, in {time.monotonic() - started:.0f} s")
    return int(bool(check.failures) or any("MISSED" in line for line in targets))


if __name__ == "__main__":
    sys.exit(main())
