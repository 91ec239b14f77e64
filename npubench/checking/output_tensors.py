"""The names, shapes and dtypes of a case's outputs."""

from dataclasses import replace
from typing import List, Mapping, Tuple

from npubench.checking import selections
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.output_shapes import Outline
from npubench.model.call import Tensor
from npubench.model.dtypes import DTYPES, FLOAT32
from npubench.model.origin import OperatorOrigin
from npubench.system.progress import Progress


def declared_outputs(entry: EntryFunctions, progress: Progress) -> Tuple[Tensor, ...]:
    """By the entry's `outputs` function, which gives a shape or an Input for each."""
    assert entry.operator.outputs
    shapes = list(entry.nested({name: tensor.shape for name, tensor in entry.tensors.items()}).values())
    declared = entry.run(entry.operator.outputs, shapes, progress, dtype=entry.case.dtype)
    outputs = []
    try:
        for name, given in declared.items():
            dtype = getattr(given, "dtype", entry.operator.output_dtypes.get(name, entry.case.dtype))
            outputs.append(Tensor(name, DTYPES[dtype].name, tuple(map(int, getattr(given, "shape", given)))))
    except (AttributeError, TypeError, ValueError, KeyError) as error:
        raise entry.error('`outputs` must return a dict of tuples, such as {"out": (78, 250)}') from error
    return _settled(entry, outputs)


def returned_outputs(entry: EntryFunctions, outline: Outline, own_dtypes: Mapping[str, str]) -> Tuple[Tensor, ...]:
    """By what the reference returns. A float has the case's dtype, unless the entry or `own_dtypes` names another."""
    named = {**own_dtypes, **entry.operator.output_dtypes}
    of_floats = entry.case.dtype if DTYPES[entry.case.dtype].is_float else FLOAT32.name
    outputs = []
    for name, (shape, returned) in outline.items():
        usual = of_floats if returned in DTYPES and DTYPES[returned].is_float else returned
        of_its_list = named.get(name.partition(".")[0], usual)
        dtype = named.get(name, of_its_list)
        if dtype not in DTYPES:
            raise entry.error(f"the reference returned {dtype} for {name}: give another in output_dtypes")
        outputs.append(Tensor(name, dtype, shape))
    return _settled(entry, outputs)


def _settled(entry: EntryFunctions, outputs: List[Tensor]) -> Tuple[Tensor, ...]:
    """Checked against the entry's other fields. An output that is computed in place is its input."""
    operator, inputs = entry.operator, entry.tensors
    names = {name for tensor in outputs for name in (tensor.name, tensor.parameter)}
    if unknown := operator.output_dtypes.keys() - names:
        raise entry.error(f"output_dtypes names {min(unknown)}, which is no output: use {outputs[0].parameter}")
    if operator.api.startswith("aclnnInplace") and [tensor.name for tensor in outputs] == ["out"]:
        outputs = [replace(outputs[0], name=next(iter(inputs)))]
    for tensor in outputs:
        if tensor.name in inputs and tensor.shape != inputs[tensor.name].shape:
            raise entry.error(f"{tensor.name} is computed in place, so it must keep its shape: rename the output")
    for selection in entry.selections:
        problem = selections.misfit(selection, inputs, outputs)
        if problem and operator.origin is not OperatorOrigin.TASK:  # a task's may be a guess
            raise entry.error(f"`selects` {problem}")
    return tuple(inputs.get(tensor.name, tensor) for tensor in outputs)
