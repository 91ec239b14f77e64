"""Four operators of ops-nn. Inputs and attributes are named as in cann-bench, and for mat_mul as in ops-tensor."""

from functools import partial
from typing import Any, Dict, Optional, Tuple

from npubench.model.dtypes import USUAL_DTYPES
from npubench.model.errors import UsageError
from npubench.model.input import Input
from npubench.model.shapes import Shape, format_shape
from npubench.operators.built_in import lines
from npubench.operators.built_in.reductions import SUM_FLOOR
from npubench.system.late import np

_KEEP_DTYPE, _USE_HF32 = 0, 3  # values of cubeMathType
_HF32_WIDENING = 32  # HF32 keeps 10 fraction bits, so float32's 2^-13 becomes 2^-8


def _axis(shape: Shape, dim: int) -> int:
    if not isinstance(dim, int) or not -len(shape) <= dim < len(shape):
        raise UsageError(f"dim must be from {-len(shape)} to {len(shape) - 1} for {format_shape(shape)}, not {dim}")
    return dim % len(shape)


def _weight_layout(format: str) -> str:
    layouts = "".join(str(format).upper().split()).strip("()")
    if layouts not in ("ND,ND", "ND,NZ"):
        raise UsageError(f"format must be (ND,ND) or (ND,NZ), not {format}")
    return layouts[-2:]


def _mat_mul_inputs(shape: Shape, dtype: str, bias: int, transA: bool, transB: bool, format: str) -> Dict[str, Any]:
    m, k, n = shape
    if bias not in (0, n):
        raise UsageError(f"bias must be 0 or n, which is {n}, not {bias}")
    return {
        "a": Input((k, m) if transA else (m, k), dtype, (-1, 1)),
        "b": Input((n, k) if transB else (k, n), dtype, (-1, 1), layout=_weight_layout(format)),
        "c": Input((n,), dtype, (-4, 4)) if bias else None,
    }


def _mat_mul_outputs(a: Shape, b: Shape, c: Optional[Shape], transA: bool, transB: bool) -> Dict[str, Shape]:
    left, right = a[::-1] if transA else a, b[::-1] if transB else b
    if len(left) != 2 or len(right) != 2 or left[1] != right[0] or c not in (None, right[1:]):
        raise UsageError(f"{format_shape(left)} times {format_shape(right)}: give m x k, k x n, and a bias of n")
    return {"out": (left[0], right[1])}


def _mat_mul(a: Any, b: Any, c: Any, transA: bool, transB: bool) -> Any:
    product = (a.T if transA else a) @ (b.T if transB else b)
    return product if c is None else product + c


def _mat_mul_floor(a: Any, b: Any, c: Any, transA: bool, transB: bool) -> Any:
    return SUM_FLOOR * np.sqrt(_mat_mul(a * a, b * b, None if c is None else c * c, transA, transB))


def _mat_mul_pytorch(a: Any, b: Any, c: Any, transA: bool, transB: bool) -> Any:
    left, right = a.T if transA else a, b.T if transB else b
    return left @ right if c is None else c.addmm(left, right)


def _mat_mul_function(bias: int, format: str) -> str:
    return ("aclnnAddmm" if bias else "aclnnMatmul") + ("WeightNz" if _weight_layout(format) == "NZ" else "")


def _mat_mul_arguments(bias: int, transA: bool, transB: bool, hf32: bool) -> Tuple[Any, ...]:
    factors = ("a.T" if transA else "a", "b.T" if transB else "b")
    return (*(("c", *factors, 1, 1) if bias else factors), "out", _USE_HF32 if hf32 else _KEEP_DTYPE)


def _softmax(x: Any, dim: int) -> Any:
    powers = x - x.max(dim, keepdims=True)
    np.exp(powers, out=powers)
    powers /= powers.sum(dim, keepdims=True)
    return powers


def _softmax_floor(x: Any, dim: int) -> Any:
    """What four float32 ULPs of an element and of its line's maximum would move the result."""
    return np.minimum(_softmax(x, dim) * 2.0**-21 * (abs(x) + abs(x.max(dim, keepdims=True))), 2.0**-16)


def _rms_norm_outputs(x: Shape, gamma: Shape) -> Dict[str, Shape]:
    if x[-len(gamma) :] != gamma:
        raise UsageError(f"gamma is {format_shape(gamma)}: give it the last dimensions of x, {format_shape(x)}")
    return {"y": x, "rstd": x[: -len(gamma)] + (1,) * len(gamma)}


def _rms_norm(x: Any, gamma: Any, epsilon: float) -> Dict[str, Any]:
    rstd = 1 / np.sqrt((x * x).mean(tuple(range(-gamma.ndim, 0)), keepdims=True) + epsilon)
    return {"y": x * rstd * gamma, "rstd": rstd}


def _rms_norm_pytorch(x: Any, gamma: Any, epsilon: float) -> Dict[str, Any]:
    rstd = (x.float().square().mean(tuple(range(-gamma.ndim, 0)), keepdim=True) + epsilon).rsqrt()
    return {"y": (x * rstd * gamma).to(x.dtype), "rstd": rstd}


def _gather_inputs(shape: Shape, dtype: str, dim: int) -> Dict[str, Input]:
    """The index is shorter than x along `dim`, so a kernel that confuses their shapes fails."""
    axis = _axis(shape, dim)
    length = shape[axis]
    shorter = (*shape[:axis], length - length // 4, *shape[axis + 1 :])
    index = Input(shorter, "int64", (0, length - 1), lambda chance, shape: chance.integers(length, size=shape))
    return {"x": Input(shape, dtype, (-100, 100)), "index": index}


def _gather_outputs(x: Shape, index: Shape, dim: int) -> Dict[str, Shape]:
    axis = _axis(x, dim)
    if len(index) != len(x) or any(index[other] > x[other] for other in range(len(x)) if other != axis):
        raise UsageError(f"index is {format_shape(index)}: but for dim, it must fit in x, {format_shape(x)}")
    return {"out": index}


def _gather(x: Any, index: Any, dim: int) -> Any:
    if index.dtype.kind not in "iu" or index.min() < 0 or index.max() >= x.shape[dim]:
        raise UsageError(f"index must hold integers from 0 to {x.shape[dim] - 1}: give it that range")
    used = tuple(slice(None if axis == dim % x.ndim else size) for axis, size in enumerate(index.shape))
    return np.take_along_axis(x[used], index, dim)


_MAT_MUL = {
    "shape": (78, 250, 66),
    "dimensions": ("m", "k", "n"),
    "attributes": {"bias": 0, "transA": False, "transB": False, "hf32": False, "format": "(ND,ND)"},
    "inputs": _mat_mul_inputs,
    "outputs": _mat_mul_outputs,
    "reference": _mat_mul,
    "atol": _mat_mul_floor,
    "npu_widening": lambda dtype, hf32: _HF32_WIDENING if hf32 and dtype == "float32" else 1,
    "zero_sign": False,
    "pytorch": _mat_mul_pytorch,
    "aclnn": _mat_mul_function,
    "aclnn_arguments": _mat_mul_arguments,
    "folders": ("mat_mul_v3",),
}
_SOFTMAX = {
    "shape": (78, 250),
    "attributes": {"dim": -1},
    "inputs": lambda shape, dtype, dim: {
        "x": Input(shape, dtype, (-5, 5), formula=partial(lines.logits, _axis(shape, dim)))
    },
    "outputs": lambda x: {"out": x},
    "reference": _softmax,
    "atol": _softmax_floor,
    "pytorch": lambda x, dim: x.softmax(dim),
    "aclnn_arguments": ("x", "dim", "out"),
    "folders": ("softmax_v2",),
}
_RMS_NORM = {
    "shape": (78, 250),
    "attributes": {"epsilon": 1e-6},
    "inputs": lambda shape, dtype: {
        "x": Input(shape, dtype, (-4, 4), formula=lines.activations),
        "gamma": Input(shape[-1:], dtype, (-2, 2)),
    },
    "outputs": _rms_norm_outputs,
    "output_dtypes": {"rstd": "float32"},
    "reference": _rms_norm,
    "atol": 0.0,  # nothing cancels in a sum of squares
    "pytorch": _rms_norm_pytorch,
    "aclnn_arguments": ("x", "gamma", "epsilon", "y", "rstd"),
}
_GATHER = {
    "shape": (78, 250),
    "attributes": {"dim": 0},
    "dtypes": (*USUAL_DTYPES, "int32", "int64", "int8", "uint8", "int16"),
    "inputs": _gather_inputs,
    "outputs": _gather_outputs,
    "reference": _gather,
    "exact": True,
    "hard_inputs": True,
    "pytorch": lambda x, index, dim: x.gather(dim, index.long()),
    "aclnn_arguments": ("x", "dim", "index", "out"),
    "folders": ("gather_elements_v2", "gather_elements"),
    "launches": "gather_elements",  # gather_elements_v2 holds aclnnGather, but has no Ascend950 kernel
}
ENTRIES: Dict[str, Dict[str, Any]] = {
    name: {"repository": "ops-nn", **fields}
    for name, fields in (("mat_mul", _MAT_MUL), ("softmax", _SOFTMAX), ("rms_norm", _RMS_NORM), ("gather", _GATHER))
}
