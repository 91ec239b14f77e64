"""In a worker: the functions of a task's golden.py, and the fields of an entry that follow from them and the proto."""

import inspect
from typing import Any, Callable, Dict, Mapping, Optional

from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError
from npubench.model.input import Input
from npubench.operators.calls import invoke
from npubench.operators.task.proto import GOLDEN, Proto


class Golden:
    def __init__(self, proto: Proto, module: Mapping[str, Any]) -> None:
        if not callable(module.get(proto.name)):
            raise SideError(f"{GOLDEN} has no function {proto.name}, which the schema in proto.yaml names")
        self.proto, self._function = proto, module[proto.name]
        self._get_input: Optional[Callable[..., Any]] = module.get("get_input")
        # Where the golden rounds as a kernel would, the task may add a function that does not.
        self._oracle = module.get(f"{proto.name}_oracle", self._function)

    @property
    def changes_inputs(self) -> bool:
        return bool(self._get_input)

    def fields(self) -> Dict[str, Any]:
        proto, parameters = self.proto, inspect.signature(self._function).parameters.values()
        named = (one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD))
        defaults = {one.name: None if one.default is one.empty else one.default for one in named}
        return {
            "inputs": self._inputs,
            "pytorch": self._as_it_is,
            "attributes": {name: value for name, value in defaults.items() if name not in proto.inputs},
            "dtypes": proto.dtypes,
            # cann-bench leaves some indices unchecked because of ties. Here they are held to what they pick.
            "selects": {**dict.fromkeys(proto.uncompared, (proto.inputs[0], -1)), **proto.index_gather},
            "integer_atol": {name: atol for name, atol in proto.thresholds.items() if not DTYPES[name].is_float},
            # Of its thresholds for floats, which are means over a tensor, only zero can be held against an element.
            "exact": all(proto.thresholds.get(dtype) == 0 for dtype in proto.dtypes),
            "zero_sign": False,
        }

    def _inputs(self, shape: Any, dtype: str) -> Dict[str, Optional[Input]]:
        """Each row gives the shapes of the inputs that it has."""
        first, *others = self.proto.inputs
        return {first: Input(shape, dtype), **dict.fromkeys(others)}

    def _as_it_is(self, *tensors: Any, **attributes: Any) -> Dict[str, Any]:
        return self._named_results(self._function, tensors, attributes)

    def most_exact(self, *tensors: Any, **attributes: Any) -> Dict[str, Any]:
        return self._named_results(self._oracle, tensors, attributes)

    def _named_results(
        self, function: Callable[..., Any], tensors: Any, attributes: Mapping[str, Any]
    ) -> Dict[str, Any]:
        results = invoke(function, (), {**dict(zip(self.proto.inputs, tensors)), **attributes})
        is_several = len(self.proto.outputs) > 1 and isinstance(results, (tuple, list))
        return dict(zip(self.proto.outputs, results if is_several else [results]))

    def changed_inputs(self, tensors: Mapping[str, Any], attributes: Mapping[str, Any]) -> Dict[str, Any]:
        """`get_input` makes random tensors valid, as by sorting the corners of boxes."""
        assert self._get_input
        return dict(zip(self.proto.inputs, invoke(self._get_input, (), {**tensors, **attributes})))
