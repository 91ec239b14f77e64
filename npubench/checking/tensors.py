"""The tensors of one case in its scratch folder: written once, checked a side at a time, compared."""

import os
import shutil
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple, TypeVar

import numpy as np

from npubench.checking import bits
from npubench.checking.bits import CHUNK, Array, numbers, round_to, values_of
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.failure import Checked, with_failure
from npubench.checking.guards import describe_stray_write
from npubench.checking.inputs import Inputs
from npubench.checking.reference import Reference
from npubench.checking.rule import KINDS, Kind, Rule, rule_for
from npubench.checking.tensor_files import mapped, read_bits, save_npy
from npubench.checking.tolerance_used import tolerance_used
from npubench.checking.verdict import check, outputs_at
from npubench.model.call import Call, Tensor
from npubench.model.case import Case
from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError, UsageError
from npubench.model.operator import Operator
from npubench.model.records import SideResult
from npubench.model.status import Status
from npubench.model.verdict import SHOWN_OUTPUTS, Agreement, Element, StrayWrite
from npubench.operators.calls import make_call
from npubench.system import paths
from npubench.system.progress import Progress

T = TypeVar("T")
_MOST_FOR_AN_ESTIMATE = 1 << 22  # elements of a whole-array reference that is computed only to be shown


class Tensors:
    """Both sides' threads share it. Whichever comes first does the work that serves both."""

    def __init__(self, case: Case, operator: Operator, folder: str, timeout_s: Optional[float]) -> None:
        self._case, self._operator, self._folder, self._timeout_s = case, operator, folder, timeout_s
        self._lock = threading.RLock()
        self._done: Dict[str, Any] = {}
        self._checked: Dict[str, List[Checked]] = {}

    def _once(self, step: str, work: Callable[[], T]) -> T:
        """A failure is kept too, so that the other side does not wait for it again."""
        with self._lock:
            if step not in self._done:
                try:
                    self._done[step] = work()
                except (SideError, UsageError) as error:
                    self._done[step] = error
            if isinstance(self._done[step], Exception):
                raise self._done[step]
            return self._done[step]

    def _parts(self, progress: Progress) -> Tuple[EntryFunctions, Inputs, Reference]:
        def make() -> Tuple[EntryFunctions, Inputs, Reference]:
            entry = EntryFunctions(self._case, self._operator, self._timeout_s)
            inputs = Inputs(entry, self._folder, progress)
            return entry, inputs, Reference(entry, inputs, progress)

        return self._once("parts", make)

    def _inputs(self, progress: Progress) -> Inputs:
        _, inputs, reference = self._parts(progress)

        def write() -> Inputs:
            reference.refuse_if_too_large()
            os.makedirs(self._folder, exist_ok=True)
            outputs = () if reference.needs_inputs_for_outputs else reference.outputs
            needed = sum(tensor.size_bytes for tensor in (*inputs.tensors.values(), *outputs))
            if needed > shutil.disk_usage(self._folder).free:
                raise SideError(
                    f"the tensors need {needed / 1e6:,.1f} MB of scratch space: "
                    "free some, point TMPDIR elsewhere, or pass a smaller --size"
                )
            inputs.write(progress)
            return inputs

        return self._once("inputs", write)

    def _reference(self, progress: Progress) -> Reference:
        self._inputs(progress)
        reference = self._parts(progress)[2]
        self._once("reference", partial(reference.prepare, progress))
        return reference

    def call(self, progress: Progress) -> Call:
        def make() -> Call:
            entry, _, reference = self._parts(progress)
            outputs = (self._reference(progress) if reference.needs_inputs_for_outputs else reference).outputs
            return make_call(self._operator, self._case, entry.arguments, outputs)

        return self._once("call", make)

    def call_for_an_estimate(self, progress: Progress) -> Optional[Call]:
        """It computes no large reference. None if the outputs' shapes cannot be told without that."""
        entry, _, reference = self._parts(progress)
        with self._lock:
            is_known = "reference" in self._done or not reference.needs_inputs_for_outputs
            if is_known or self._case.elements <= _MOST_FOR_AN_ESTIMATE:
                return self.call(progress)
            outputs = reference.outputs_without_values(progress)
        return make_call(self._operator, self._case, entry.arguments, outputs) if outputs else None

    def start_files(self, progress: Progress) -> Dict[str, str]:
        """The file that each tensor starts with. An output without a marker starts as one that is wrong everywhere."""

        def write() -> Dict[str, str]:
            outputs, files = self.call(progress).outputs, dict(self._inputs(progress).paths)
            for tensor in outputs:
                dtype = DTYPES[tensor.dtype]
                if not (dtype.has_marker or tensor.name in files):
                    values = self._reference(progress).expected(tensor).values
                    files[tensor.name] = self._path("start", tensor)
                    with open(files[tensor.name], "wb") as file:
                        for start in range(0, tensor.elements, CHUNK):
                            progress.checkpoint()
                            right = round_to(values(slice(start, min(start + CHUNK, tensor.elements))), dtype)
                            file.write(bits.unlike(right, dtype).data)
            return files

        return self._once("start files", write)

    def _path(self, side: str, tensor: Tensor) -> str:
        return os.path.join(self._folder, f"{side}.{tensor.name}.bin")

    def results(self, side: str) -> Dict[str, str]:
        return {tensor.name: self._path(side, tensor) for tensor in self.call(Progress()).outputs}

    def notes(self, progress: Progress) -> List[str]:
        """About the inputs, for any result."""
        return self._parts(progress)[0].unused_ranges()

    def expected(self, progress: Progress) -> Tuple[float, ...]:
        """The reference's first values, if they are cheap."""
        if not self._operator.inputs:
            return ()
        reference = self._parts(progress)[2]
        if not reference.is_in_pieces and "reference" not in self._done:
            elements = self._case.elements if reference.needs_inputs_for_outputs else self.call(progress).elements
            if elements > _MOST_FOR_AN_ESTIMATE:
                return ()
        call = self.call(progress)
        if not reference.is_in_pieces:
            self._reference(progress)
        first, dtype = call.outputs[0], DTYPES[call.outputs[0].dtype]
        values = reference.expected(first).values(np.arange(min(first.elements, SHOWN_OUTPUTS)))
        return tuple(numbers(values_of(round_to(values, dtype), dtype)))

    def check(
        self,
        side: str,
        result: SideResult,
        stray_writes: Sequence[StrayWrite],
        fault: Optional[str],
        progress: Progress,
    ) -> SideResult:
        call = self.call(progress)
        faults = [*filter(None, [fault]), *(describe_stray_write(write, call) for write in stray_writes)]
        result = replace(result, inputs_digest=self._inputs(progress).digest)
        for tensor in call.outputs:
            found = os.path.getsize(self._path(side, tensor)) if os.path.exists(self._path(side, tensor)) else 0
            if found != tensor.size_bytes and faults:
                return replace(result, status=Status.FAIL, reason="; ".join(faults), stage="check")
            if found != tensor.size_bytes:
                raise SideError(
                    f"the output {tensor.name} has {found:,} bytes, not {tensor.size_bytes:,}: "
                    "see the log, and check the free space in TMPDIR"
                )
        outputs = [self._check_output(side, tensor, progress) for tensor in call.outputs]
        verdicts, first = [output.verdict for output in outputs], outputs[0]
        kinds = dict(zip(KINDS, np.sum([verdict.kinds for verdict in verdicts], 0).tolist()))
        shown = values_of(read_bits(first.path, first.rule.dtype, 0, SHOWN_OUTPUTS), first.rule.dtype)
        weakness = self._reference(progress).weakness
        notes = [f"it checks little: {weakness}"] if weakness else []
        notes += self._reference(progress).notes
        if other_answers := sum(output.other_answers for output in outputs):
            whose = "the reference's" if self._operator.reference else "PyTorch's"
            notes.append(f"{other_answers:,} element(s) have another answer than {whose}, which is right too")
        for name in (
            one.expected.tensor.name for one in outputs if one.rule.dtype.is_float8 and one.rule.allows_one_step
        ):
            notes.append(
                f"{name} may be one step off: to check its rounding, return it unrounded and set output_dtypes"
            )
        result = replace(
            result,
            status=Status.PASS,
            checked=sum(tensor.elements for tensor in call.outputs),
            failed=sum(verdict.failed for verdict in verdicts),
            flushed=kinds[Kind.FLUSHED] * first.rule.may_flush,
            max_ulp=max(verdict.max_ulp for verdict in verdicts),
            tolerance_used=max(_tolerance_used(output, progress) for output in outputs),
            differences={kind.value: count for kind, count in kinds.items() if kind and count},
            outputs=tuple(numbers(shown)),
            notes=(*result.notes, *notes),
            tolerance=str(first.rule),
            ulp_histogram=tuple(np.trim_zeros(np.sum([v.histogram for v in verdicts], 0), "b").tolist()),
        )
        if wrong := [output for output in outputs if output.verdict.failed]:
            result = self._described(result, wrong, call, progress)
        with self._lock:
            self._checked[side] = outputs
            self._done.pop("worst", None)
        if reasons := [*faults, *filter(None, [result.reason] if wrong else [])]:
            return replace(result, status=Status.FAIL, reason="; ".join(reasons), stage="check")
        return result

    def _check_output(self, side: str, tensor: Tensor, progress: Progress) -> Checked:
        case, accuracy, dtype = self._case, self._operator.accuracy, DTYPES[tensor.dtype]
        widening, reference, path = 1, self._reference(progress), self._path(side, tensor)
        if side == "npu" and accuracy.npu_widening:
            widening = self._parts(progress)[0].run(accuracy.npu_widening, [case.dtype], progress)
        rule = rule_for(
            accuracy, dtype, case.rtol, case.atol, case.max_ulp, side == "npu", widening, reference.is_rounded(tensor)
        )
        expected, read = reference.expected(tensor), _reader(path, rule, progress)
        verdict = check(rule, expected, read)
        if verdict.failed and (other := reference.closest(expected, partial(_whole, path, tensor))):
            again = check(rule, other, read)
            return Checked(rule, other, path, again, verdict.failed - again.failed)
        return Checked(rule, expected, path, verdict)

    def _described(self, result: SideResult, wrong: List[Checked], call: Call, progress: Progress) -> SideResult:
        read = _reader(wrong[0].path, wrong[0].rule, progress)
        result = with_failure(result, wrong, read, self._operator, self._inputs(progress).defaults)
        about = self._reference(progress).about_indices
        reasons = [
            result.reason,
            *(about(one.expected, partial(_whole, one.path, one.expected.tensor)) for one in wrong),
        ]
        views = [tensor.name for tensor in call.inputs if tensor.strides]
        notes = [f"{' and '.join(views)} has strides: check that the kernel follows stride(i)"] if views else []
        return replace(result, reason="; ".join(filter(None, reasons)), notes=(*result.notes, *notes))

    def save_outputs(self, side: str, folder: str) -> None:
        for number, tensor in enumerate(self.call(Progress()).outputs):
            path = paths.output_path(folder, self._case.name, f"{side}.{tensor.name}" if number else side)
            save_npy(path, self._path(side, tensor), tensor)

    def save_inputs(self, folder: str, progress: Progress) -> None:
        inputs = self._inputs(progress)
        for name, tensor in inputs.tensors.items():
            save_npy(paths.output_path(folder, self._case.name, name), inputs.paths[name], tensor)

    def worst(self) -> Tuple[Element, ...]:
        """The elements that either side got most wrong, with both sides' values."""
        return self._once("worst", self._worst)

    def _worst(self) -> Tuple[Element, ...]:
        elements = []
        for outputs in zip(*self._checked.values()):
            findings = sorted((finding for output in outputs for finding in output.verdict.findings), reverse=True)
            at = np.array(list(dict.fromkeys(-finding.earliness for finding in findings)))
            expected, tensor, dtype = outputs[0].expected, outputs[0].expected.tensor, outputs[0].rule.dtype
            sides = [outputs_at(o.rule, o.expected, at, mapped(o.path, tensor)[at]) for o in outputs]
            reference, inputs = expected.values(at), [numbers(values) for values in expected.inputs(at).values()]
            places = np.transpose(np.unravel_index(at, tensor.shape or (1,))).tolist()
            hexes = [bits.hex_of(right, dtype) for right in round_to(reference, dtype)]
            for row, (index, value) in enumerate(zip(at.tolist(), numbers(reference))):
                own = {side: column[row] for side, column in zip(self._checked, sides)}
                facts = (index, tuple(values[row] for values in inputs), value, hexes[row])
                elements.append(Element(*facts, own.get("npu"), own.get("cuda"), tensor.name, tuple(places[row])))
        return tuple(sorted(elements, key=lambda element: all(one.ok for one in (element.npu, element.cuda) if one)))

    def agreement(self) -> Optional[Agreement]:
        if len(self._checked) < 2:
            return None
        identical, total, max_ulp = 0, 0, 0.0
        for pair in zip(*self._checked.values()):
            dtype = pair[0].rule.dtype
            for start in range(0, pair[0].expected.tensor.elements, 8 * CHUNK):
                one, other = (read_bits(output.path, dtype, start, 8 * CHUNK) for output in pair)
                unwritten = ((one == dtype.marker) | (other == dtype.marker)) & dtype.has_marker
                at = np.flatnonzero((one != other) | unwritten)
                distance = np.where(unwritten[at], np.inf, bits.ulp_distance(one[at], other[at], dtype))
                both_nan = (distance == 0) & bits.is_nan(one[at], dtype)
                identical += len(one) - len(at) + int(np.count_nonzero(both_nan))
                total, max_ulp = total + len(one), max(max_ulp, float(distance.max(initial=0)))
        return Agreement(identical, bits.whole(max_ulp), total)

    def forget(self, side: str) -> None:
        """So that the side can run again, and its old results cannot pass for new ones."""
        with self._lock:
            self._checked.pop(side, None)
            self._done.pop("worst", None)
            for path in Path(self._folder).glob(f"{side}.*.bin"):
                path.unlink()

    def remove(self) -> None:
        self._done.clear()
        self._checked.clear()
        shutil.rmtree(self._folder, ignore_errors=True)


def _tolerance_used(output: Checked, progress: Progress) -> float:
    return tolerance_used(output.rule, output.expected, _reader(output.path, output.rule, progress), output.verdict)


def _whole(path: str, tensor: Tensor) -> Array:
    return values_of(mapped(path, tensor), DTYPES[tensor.dtype])


def _reader(path: str, rule: Rule, progress: Progress) -> Callable[[int, int], Array]:
    def read(start: int, count: int) -> Array:
        progress.checkpoint()
        return read_bits(path, rule.dtype, start, count)

    return read
