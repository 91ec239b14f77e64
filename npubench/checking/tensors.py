"""The tensors of one case in its scratch folder: written once, checked a side at a time, compared."""

import os
import shutil
import threading
from dataclasses import replace
from typing import Callable, Dict, Optional, Tuple

import numpy as np

from npubench.checking.bits import CHUNK, hex_of, is_marker, is_nan, round_to, ulp_distance, values_of
from npubench.checking.inputs import open_source, write_inputs, written_source
from npubench.checking.reference import Block, reference_blocks
from npubench.checking.rule import rule_for
from npubench.checking.tensor_files import read_bits, save_npy
from npubench.checking.verdict import Verdict, check_file, describe_failure, outputs_at, whole
from npubench.model.case import Case, output_shape
from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError
from npubench.model.operator import Operator
from npubench.model.records import SideResult, Status
from npubench.model.verdict import SHOWN_OUTPUTS, Agreement, Element, Output

Checkpoint = Callable[[], None]  # raises when the user cancels


class Tensors:
    def __init__(self, case: Case, operator: Operator, folder: str) -> None:
        self._case, self._operator, self._folder = case, operator, folder
        self._dtype = DTYPES[case.dtype]
        self._output_shape = output_shape(operator, case.shape)
        self._output_count = int(np.prod(self._output_shape))
        self._inputs: Tuple[str, ...] = ()
        self._writing = threading.Lock()
        self._verdicts: Dict[str, Verdict] = {}
        self._worst: Tuple[int, Tuple[Element, ...]] = (0, ())  # with the number of sides that it covers

    def inputs(self, checkpoint: Checkpoint) -> Tuple[str, ...]:
        """The side that comes first writes them."""
        with self._writing:
            if not self._inputs:
                os.makedirs(self._folder, exist_ok=True)
                needed = (self._operator.arity * self._case.elements + self._output_count) * self._dtype.size_bytes
                if needed > shutil.disk_usage(self._folder).free:
                    raise SideError(
                        f"the tensors need {needed / 1e6:,.1f} MB of scratch space: "
                        "free some, point TMPDIR elsewhere, or pass a smaller --size"
                    )
                paths = tuple(os.path.join(self._folder, f"{name}.bin") for name in "xy"[: self._operator.arity])
                write_inputs(self._case, self._operator, paths, checkpoint)
                self._inputs = paths
        return self._inputs

    def output(self, side: str) -> str:
        return os.path.join(self._folder, f"{side}.bin")

    def expected(self, checkpoint: Checkpoint) -> Tuple[float, ...]:
        """The reference's first values, without any whole tensor."""
        case = self._case
        if self._operator.axis is None:
            case = replace(case, shape=(min(case.elements, SHOWN_OUTPUTS),))
        block = next(reference_blocks(case, self._operator, open_source(self._case, self._operator), checkpoint))
        return tuple(values_of(round_to(block.reference[:SHOWN_OUTPUTS], self._dtype), self._dtype).tolist())

    def check(self, side: str, result: SideResult, checkpoint: Checkpoint) -> SideResult:
        path, dtype = self.output(side), self._dtype
        found = os.path.getsize(path) if os.path.exists(path) else 0
        if found != self._output_count * dtype.size_bytes:
            raise SideError(
                f"the output has {found:,} bytes, not {self._output_count * dtype.size_bytes:,}: "
                "see the log, and check the free space in TMPDIR"
            )
        blocks = reference_blocks(self._case, self._operator, written_source(self._inputs, dtype), checkpoint)
        verdict = check_file(rule_for(self._case, self._operator, side), blocks, path)
        self._verdicts[side] = verdict
        return replace(
            result,
            status=Status.FAIL if verdict.failed else Status.PASS,
            reason=describe_failure(verdict, dtype) if verdict.failed else None,
            stage="check" if verdict.failed else None,
            checked=verdict.checked,
            failed=verdict.failed,
            flushed=verdict.flushed,
            max_ulp=verdict.max_ulp,
            differences=verdict.differences,
            outputs=tuple(values_of(read_bits(path, dtype, 0, SHOWN_OUTPUTS), dtype).tolist()),
        )

    def save(self, side: str, path: str) -> None:
        save_npy(path, self.output(side), self._dtype, self._output_shape)

    def worst(self) -> Tuple[Element, ...]:
        """The elements that either side got most wrong, with both sides' values."""
        verdicts, dtype = dict(self._verdicts), self._dtype
        covered, earlier = self._worst
        if covered == len(verdicts):
            return earlier
        findings = [finding for verdict in verdicts.values() for finding in verdict.findings]
        findings.sort(key=lambda finding: finding.severity, reverse=True)
        known = {(side, f.block.start): f.output for side, verdict in verdicts.items() for f in verdict.findings}
        elements = []
        for block in {finding.block.start: finding.block for finding in findings}.values():
            outputs = {side: known.get((side, block.start)) or self._output_at(side, block) for side in verdicts}
            inputs = tuple(float(values_of(bits, dtype)[0]) for bits in block.inputs)
            bits = hex_of(round_to(block.reference, dtype)[0], dtype)
            elements.append(Element(block.start, inputs, float(block.reference[0]), bits, **outputs))
        self._worst = len(verdicts), tuple(elements)
        return tuple(elements)

    def _output_at(self, side: str, block: Block) -> Output:
        got = read_bits(self.output(side), self._dtype, block.start, 1)
        return outputs_at(rule_for(self._case, self._operator, side), block, np.array([0]), got)[0]

    def agreement(self) -> Optional[Agreement]:
        if len(self._verdicts) < 2:
            return None
        identical, max_ulp, dtype = 0, 0.0, self._dtype
        for start in range(0, self._output_count, 8 * CHUNK):
            npu, cuda = (read_bits(self.output(side), dtype, start, 8 * CHUNK) for side in ("npu", "cuda"))
            unwritten = is_marker(npu, dtype) | is_marker(cuda, dtype)
            at = np.flatnonzero((npu != cuda) | unwritten)
            distance = np.where(unwritten[at], np.inf, ulp_distance(npu[at], cuda[at], dtype))
            both_nan = (distance == 0) & is_nan(npu[at], dtype)
            identical += len(npu) - len(at) + int(np.count_nonzero(both_nan))
            max_ulp = max(max_ulp, float(distance.max(initial=0)))
        return Agreement(identical, whole(max_ulp), self._output_count)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
