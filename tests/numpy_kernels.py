"""Puts a NumPy function in a kernel's place, between the product's own inputs and its own check."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from npubench.checking.bits import round_to, storage, values_of
from npubench.checking.tensors import Tensors
from npubench.model.call import Attributes
from npubench.model.case import Case
from npubench.model.dtypes import DTYPES
from npubench.model.records import SideResult
from npubench.model.status import Status
from npubench.operators.edge_values import shape_for
from npubench.operators.loader import Registry
from npubench.system.progress import Progress

FLOATS = ("float32", "float16", "bfloat16")


class Bits:
    """What a kernel returns in place of values."""

    def __init__(self, bits):
        self.bits = bits


class Trial:
    def __init__(self, op, dtype="float32", shape=None, entry=None, given=None, timeout_s=None, **fields):
        """`entry` is the text of a user's, and `given` holds the inputs' values."""
        self._folder = tempfile.TemporaryDirectory()
        self.folder = Path(self._folder.name)
        if entry:
            (self.folder / f"{op}.py").write_text("import numpy as np\nfrom npubench import Input\n" + entry)
        registry = Registry(str(self.folder))
        operator = registry.find(op)
        if given:
            for number, values in enumerate(given):
                np.save(self.folder / f"{number}.npy", values)
            shape = shape or np.shape(given[0])
            fields["inputs"] = ",".join(str(self.folder / f"{number}.npy") for number in range(len(given)))
        elif fields.get("inputs") in ("edge", "all"):
            shape = shape_for(operator, dtype, shape, fields["inputs"])
        case = Case("case", op, dtype, shape or operator.shape, **fields)
        self.case = replace(case, attributes=Attributes(case.attributes))
        self.operator = registry.of_case(self.case)
        self.tensors = Tensors(self.case, self.operator, str(self.folder / "scratch"), timeout_s)

    @property
    def call(self):
        return self.tensors.call(Progress())

    def source(self, tensor):
        dtype = DTYPES[tensor.dtype]
        bits = np.fromfile(self.tensors.start_files(Progress())[tensor.name], storage(dtype))
        return values_of(bits, dtype).reshape(tensor.shape)

    @property
    def inputs(self):
        return [self.source(tensor) for tensor in self.call.inputs]

    def run(self, kernel, side="cuda", stray_writes=(), fault=None):
        """`kernel` is a function of the inputs, or the output itself. It gives a tuple for several outputs."""
        with np.errstate(all="ignore"):
            inputs = self.inputs
            results = kernel(*inputs) if callable(kernel) else kernel
        for tensor, values in zip(self.call.outputs, results if isinstance(results, tuple) else (results,)):
            dtype = DTYPES[tensor.dtype]
            bits = values.bits if isinstance(values, Bits) else round_to(np.ravel(values), dtype)
            np.asarray(bits, storage(dtype)).tofile(self.tensors.results(side)[tensor.name])
        return self.tensors.check(side, SideResult("test", Status.RAN), stray_writes, fault, Progress())

    def passes(self, kernel, side="cuda"):
        return self.run(kernel, side).status is Status.PASS


def passes(op, dtype, inputs, got, side="cuda", **fields):
    """Whether `got` is accepted as the result for one value of each input."""
    return Trial(op, dtype, given=[[value] for value in inputs], **fields).passes(
        got if isinstance(got, Bits) else [got], side
    )
