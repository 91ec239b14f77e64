"""From one of Huawei's case files to an operator and its cases, with no code for any one operator."""

import math
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence, Tuple

from npubench.cases.atk.arguments import Argument, arguments_of, load
from npubench.cases.atk.binding import CUBE_MATH_TYPE, Binding, bind, pytorch_function
from npubench.cases.cell_values import parse_seeds
from npubench.cases.row_choice import chosen_rows
from npubench.model.call import Attributes
from npubench.model.case import MAX_CASES, Case
from npubench.model.digest import digest
from npubench.model.dtypes import DTYPES, FLOAT16, FLOAT32
from npubench.model.errors import UsageError
from npubench.model.input import Input
from npubench.model.operator import Operator
from npubench.model.origin import CaseOrigin, OperatorOrigin
from npubench.model.request import Request
from npubench.model.settings import Settings
from npubench.model.shapes import MOST_WHOLE
from npubench.operators import aclnn_header
from npubench.operators.calls import flattened
from npubench.operators.loader import Registry
from npubench.operators.pytorch.schemas import schema_file
from npubench.system.file_versions import content_of

_RANDOM = "it is a random operator, so no result can be checked"
_BY_ACL_CODE = {dtype.acl_code: dtype.name for dtype in DTYPES.values()}


@dataclass(frozen=True)
class _Read:
    case: Case
    tensors: Dict[str, Any]
    scalar_dtypes: Dict[str, str]
    binding: Optional[Binding] = None
    is_unbound: bool = False


class CaseFile:
    """Raises UsageError if no case in it can be bound."""

    def __init__(self, path: str) -> None:
        described = load(path)
        names = {str(case.get("aclnn_name") or function_of(path)) for case in described}
        names = {name if name.startswith("aclnn") else "aclnn" + name for name in names}
        if len(names) > 1:
            raise UsageError(f"it has cases of {len(names)} aclnn functions: give each a file of its own")
        self.operator = Operator(
            names.pop(), origin=OperatorOrigin.CASE_FILE, has_pytorch=True, case_file_digest=content_of(path)
        )
        self._declared = _declaration(path, self.operator.name)
        self.cases = [self._read(case, number) for number, case in enumerate(described)]
        unbound = [read.case.skipped for read in self.cases if read.is_unbound]
        if unbound and not any(read.binding for read in self.cases):
            raise UsageError(f"{unbound[0]}. An entry with `aclnn` and `pytorch` would run it: see docs/pytorch.md")

    def _read(self, described: Dict[str, Any], number: int) -> _Read:
        aclnn, label = self.operator.name, str(described.get("name"))
        # Its own id and inputs, so that an edit of the other cases leaves this one as it is.
        own_id = described["id"] if type(described.get("id")) is int else number
        source = digest(own_id, label, described["inputs"])
        case = Case(f"{aclnn}-{own_id}", aclnn, FLOAT32.name, (1,), source=source, origin=CaseOrigin.CASE_FILE)
        is_unbound = False
        try:
            arguments = arguments_of(described, own_id)
            case = _sized(case, arguments)
            if any(re.match("seed", argument.name) for argument in arguments):
                raise UsageError(_RANDOM)
            is_unbound = True
            function = pytorch_function(label, aclnn, described.get("api_type", "function") != "function")
            binding = bind(function, tuple((argument.name, argument.type) for argument in arguments), self._declared)
        except UsageError as error:
            return _Read(replace(case, skipped=str(error)), {}, {}, is_unbound=is_unbound)
        named = {name: argument for name, argument in zip(binding.names, arguments) if name}
        tensors = {name: argument.value for name, argument in named.items() if argument.type.startswith("Tensor")}
        attributes = Attributes({name: argument.value for name, argument in named.items() if name not in tensors})
        if type(attributes.get("dtype")) is int:
            attributes["dtype"] = _BY_ACL_CODE.get(attributes["dtype"], attributes["dtype"])
        case = replace(case, attributes=attributes)
        case = replace(case, skipped=_why_not(case, binding, {**attributes, **tensors}))
        return _Read(case, tensors, {name: x.dtype for name, x in named.items() if x.dtype}, binding)


def _sized(case: Case, arguments: Sequence[Argument]) -> Case:
    """It takes the shape of its largest tensor, and the dtype of its first one that is no mask."""
    members = flattened({str(place): argument.value for place, argument in enumerate(arguments)})
    tensors = [member for _, member in members if isinstance(member, Input)]
    dtypes = [tensor.dtype for tensor in tensors] or [x.dtype for x in arguments if x.dtype] or [case.dtype]
    shape = max((tensor.shape for tensor in tensors), key=math.prod, default=())
    return replace(case, dtype=min(dtypes, key=lambda dtype: dtype == "bool"), shape=shape or (1,))


def _why_not(case: Case, binding: Binding, values: Dict[str, Any]) -> Optional[str]:
    needed = (parameter.name for parameter in binding.schema.parameters if not parameter.takes_none)
    missing = [name for name in needed if name in values and values[name] is None]
    elements = sum(math.prod(member.shape) for _, member in flattened(values) if isinstance(member, Input))
    reasons = {
        _RANDOM: binding.schema.is_random,
        f"it leaves out {', '.join(missing)}, which PyTorch needs": bool(missing),
        f"the dtype with ACL's number {values.get('dtype')} is not supported": type(values.get("dtype")) is int,
        f"its inputs have {elements:,} elements, past the limit of 256M (2^28)": elements > MOST_WHOLE,
        "its output mask leaves out a result": False in values.get("output_mask", ()),
        "with sorted=false, the results may come in any order": values.get("sorted") is False,
        f"its {CUBE_MATH_TYPE} lets the NPU round the inputs": values.get(CUBE_MATH_TYPE)
        and case.dtype != FLOAT16.name,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _declaration(path: str, aclnn: str) -> Optional[Tuple[aclnn_header.Parameter, ...]]:
    """From the header in the operator's own folder. Without one, the NPU side checks the call by itself."""
    for folder in list(Path(path).resolve().parents)[3:4]:
        for header in sorted((*folder.glob("op_api/aclnn_*.h"), *folder.glob("op_host/op_api/aclnn_*.h"))):
            if declared := aclnn_header.declarations(header.read_text(errors="replace")).get(aclnn):
                return declared
    return None


def function_of(path: str) -> str:
    return Path(path).stem.replace("atk_", "", 1)


def read_case_file(
    path: str, request: Request, registry: Registry, sample: Optional[int], row_names: Sequence[str] = ()
) -> List[Case]:
    """Adds the file's operator to the registry. A `sample` of None takes every case."""
    schema_file()
    try:
        file = CaseFile(path)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
    operator = replace(file.operator, aclnn=file.operator.name)
    by_source = {read.case.source: read for read in file.cases}
    registry.add(replace(operator, for_case=lambda case: _operator_of(operator, by_source[case.source])))
    cases, seeds = [read.case for read in by_source.values()], parse_seeds(request.seed)
    cases = chosen_rows(path, [(case.name, [case]) for case in cases], row_names, sample)
    if len(cases) * len(seeds) > MAX_CASES:
        raise UsageError(f"that run is past the limit of {MAX_CASES:,} cases: pass fewer seeds, or --sample N")
    held = partial(replace, rtol=request.rtol, atol=request.atol, max_ulp=request.max_ulp)
    return [
        held(case, seed=seed, name=f"{case.name}-seed{seed}" if len(seeds) > 1 else case.name)
        for case in cases
        for seed in seeds
    ]


def _operator_of(operator: Operator, read: _Read) -> Operator:
    operator = replace(operator, inputs=lambda *size_and_dtype: read.tensors, scalar_dtypes=read.scalar_dtypes)
    if not read.binding:
        return operator
    return replace(operator, aclnn_arguments=read.binding.aclnn_arguments, pytorch_binding=read.binding.schema.name)


def case_files(settings: Settings) -> Dict[str, str]:
    """Those of the checkouts, by name. Where two have one name, the one outside experimental/ is taken."""
    settings = settings.on_this_machine()
    found: Dict[str, str] = {}
    # ops-nn also has one file in test/st/, and one in tests/ itself.
    for place in ("*/*/test*/st/*", "*/*/tests/aclnn*", "experimental/*/*/tests/st/*"):
        for checkout in (settings.ops_math or "~/workspace/ops-math", settings.ops_nn or "~/workspace/ops-nn"):
            for path in sorted(Path(checkout).expanduser().glob(f"{place}/atk_*.json")):
                found.setdefault(function_of(str(path)), str(path))
    return found
