"""The operators of ops-math that work element by element."""

import math
from typing import Any, Callable, Dict, Optional, Tuple

from npubench.model.dtypes import DTYPES, USUAL_DTYPES
from npubench.model.errors import UsageError
from npubench.model.input import Input
from npubench.model.shapes import Shape, format_shape
from npubench.system.late import np

Function = Callable[..., Any]
Maker = Callable[[Shape, str], Input]


def _span(low: float, high: float, formula: Optional[Function] = None) -> Maker:
    return lambda shape, dtype: Input(shape, dtype, (low, high), formula=formula if DTYPES[dtype].is_float else None)


def _geometric(given: Input, index: Any, noise: Function) -> Any:
    """Linear between powers of two, which needs no library function whose last bit might differ."""
    low, high = np.array(given.range, np.float64).view(np.int64)
    return (low + (noise(index) * float(high - low)).astype(np.int64)).view(np.float64)


def _away_from_zero(given: Input, index: Any, noise: Function) -> Any:
    """Both signs, over the ten powers of two below the range's end."""
    assert given.range
    signed = noise(index) - 0.5
    top = np.array(given.range[1], np.float64).view(np.int64)
    return np.copysign((top - (abs(signed) * (20 * 2.0**52)).astype(np.int64)).view(np.float64), signed)


def _each_eighth(change: Function, formula: Optional[Function] = None) -> Function:
    def values(given: Input, index: Any, noise: Function) -> Any:
        low, high = given.range or (0, 1)
        made = formula(given, index, noise) if formula else low + noise(index) * (high - low)
        eighth = slice((3 - int(index[0])) % 8, None, 8)
        made[eighth] = change(made[eighth])
        return made

    return values


def _base(shape: Shape, dtype: str) -> Input:
    if not DTYPES[dtype].is_float:
        return Input(shape, dtype, (-5, 5), is_plain=True)
    return Input(shape, dtype, (0.25, 4), formula=_each_eighth(lambda x: -x, _geometric))


def _exponent(shape: Shape, dtype: str) -> Input:
    if not DTYPES[dtype].is_float:
        return Input(shape, dtype, (0, 3), is_plain=True)
    return Input(shape, dtype, (-3, 3), formula=_each_eighth(lambda y: np.rint(y)))


def _broadcast(*shapes: Shape) -> Shape:
    rank = max(map(len, shapes))
    sizes = [set(column) - {1} for column in zip(*((1,) * (rank - len(shape)) + shape for shape in shapes))]
    if any(len(size) > 1 for size in sizes):
        raise UsageError(f"{' and '.join(map(format_shape, shapes))} do not broadcast: sizes must be equal, or 1")
    return tuple(max(size, default=1) for size in sizes)


def _entry(name: str, reference: Function, *makers: Maker, **fields: Any) -> Tuple[str, Dict[str, Any]]:
    return name, {
        "inputs": lambda shape, dtype: {tensor: make(shape, dtype) for tensor, make in zip("xy", makers)},
        "outputs": lambda *shapes: {"out": _broadcast(*shapes)},
        "reference": reference,
        "pytorch": lambda x, *others: getattr(x, name)(*others),
        "repository": "ops-math",
        "elementwise": True,
        **fields,
    }


def _float_output(x: Shape, y: Shape, dtype: str) -> Dict[str, Input]:
    return {"out": Input(_broadcast(x, y), dtype if DTYPES[dtype].is_float else "float32")}


def _each(function: Callable[[float], float], x: Any) -> Any:
    return np.fromiter(map(function, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


def _power(x: Any, y: Any) -> Any:
    """As in PyTorch, a negative power of an integer is 0, unless the integer is 1 or -1."""
    if "f" in (x.dtype.kind, y.dtype.kind):
        return np.power(x, y)
    return np.where(y < 0, np.power(x, y & 1) * (abs(x) == 1), np.power(x, np.maximum(y, 0)))


WIDE = _span(-100, 100)
WITH_TIES = _span(-100, 100, _each_eighth(lambda x: np.rint(2 * x) / 2))
WITH_ZEROS = _span(-2, 2, _each_eighth(lambda x: np.rint(x)))
NONZERO = _span(-64, 64, _away_from_zero)
POSITIVE = _span(1 / 64, 1000, _geometric)
UNIT = _span(-1, 1)
TURNS = _span(-10, 10)
HALF_PI = (math.pi / 2, math.pi, 1e4)
OVERFLOWS = (11.0859375, 11.09375, 88.5, 88.72283, 89.0, 89.4159, 90.0, -17.0, -87.5, -103.0)
TIES = (0.49999997, 3.5, 1023.5, 127.5, 8388607.5, 8388609.0)
COARSE = (1.25, 1.75, 3.99)  # some Ascend chips look these up in a short table
TAN_LIMIT = "Huawei's tan loses accuracy as |x| grows, and by design returns NaN from 1e7"
AXPY_LIMIT = "2x may overflow where 2x + y does not, unless the multiplication and the addition are fused"

# Those with an Ascend950 kernel, from each operator's *_def.cpp in ops-math. The others would go to the AI CPU.
INTEGERS = (*USUAL_DTYPES, "int32", "int64", "int8", "uint8")

# vector_cycles follow from the published rates of one Ascend950 core, in float32 elements a cycle:
# 128 for add, mul, compare and the like (but 64 stores), 32 for exp, ln, sqrt and div, 32 for truncate.
SIMPLE, SPECIAL = 1.0, 2.0
ROUNDING: Dict[str, Any] = {"exact": True, "edges": TIES, "vector_cycles": SPECIAL}
PLAIN: Dict[str, Any] = {"exact": True, "vector_cycles": SIMPLE}

ENTRIES = dict((
    _entry("abs", lambda x: abs(x), WIDE, **PLAIN),
    _entry("acos", lambda x: np.arccos(x), UNIT, first_release="9.1"),
    _entry("acosh", lambda x: np.arccosh(x), _span(1.01, 1000, _geometric), first_release="9.1"),
    _entry("asin", lambda x: np.arcsin(x), UNIT, first_release="9.1"),
    _entry("atan", lambda x: np.arctan(x), NONZERO, first_release="9.1"),
    _entry("ceil", lambda x: np.ceil(x), WITH_TIES, **ROUNDING),
    _entry("cos", lambda x: np.cos(x), TURNS, edges=HALF_PI),
    _entry("cosh", lambda x: np.cosh(x), TURNS, edges=OVERFLOWS, first_release="9.1"),
    _entry("erf", lambda x: _each(math.erf, x), _span(-3, 3), edges=(4.0, 6.0), first_release="9.1"),
    _entry("erfc", lambda x: _each(math.erfc, x), _span(-3, 2), edges=(4.0, 9.5, 10.1), first_release="9.2"),
    _entry("exp", lambda x: np.exp(x), _span(-4, 10), edges=OVERFLOWS, vector_cycles=SPECIAL,
           fixed_attributes={"base": -1.0, "scale": 1.0, "shift": 0.0}),  # with these, cann-bench's Exp is exp
    _entry("expm1", lambda x: np.expm1(x), _span(-4, 10), edges=OVERFLOWS, first_release="9.1"),
    _entry("floor", lambda x: np.floor(x), WITH_TIES, **ROUNDING),
    _entry("log", lambda x: np.log(x), POSITIVE, edges=(0.01,), vector_cycles=SPECIAL),
    _entry("log1p", lambda x: np.log1p(x), _span(-0.99, 10)),
    _entry("neg", lambda x: -x, WIDE, **PLAIN),
    _entry("reciprocal", lambda x: 1 / x, NONZERO, edges=COARSE, vector_cycles=SPECIAL),
    _entry("round", lambda x: np.rint(x), WITH_TIES, halves_are_ties=True, **ROUNDING),
    _entry("rsqrt", lambda x: 1 / np.sqrt(x), POSITIVE, edges=COARSE, vector_cycles=2 * SPECIAL),
    _entry("sign", lambda x: 1.0 * (x > 0) - (x < 0), WITH_ZEROS, zero_sign=False,
           exact=True, vector_cycles=2.5),  # two compares, two selects and a subtraction
    _entry("sin", lambda x: np.sin(x), TURNS, edges=HALF_PI),
    _entry("sinh", lambda x: np.sinh(x), TURNS, edges=OVERFLOWS, first_release="9.1"),
    _entry("sqrt", lambda x: np.sqrt(x), POSITIVE),  # its kernel refines the instruction's result
    _entry("tanh", lambda x: np.tanh(x), _span(-5, 5), edges=(0.6, 9.0, 45.0, 89.0)),
    _entry("trunc", lambda x: np.trunc(x), WITH_TIES, **ROUNDING),
    _entry("add", lambda x, y: x + y, WIDE, WIDE, dtypes=INTEGERS, aclnn_arguments=("x", "y", 1, "out"),
           folders=("add", "axpy"), **PLAIN),
    _entry("div", lambda x, y: x / y, _span(-100, 100), NONZERO, dtypes=(*USUAL_DTYPES, "int32"),
           outputs=_float_output, folders=("div", "real_div"), launches="real_div"),
    _entry("maximum", lambda x, y: np.maximum(x, y), WIDE, WIDE, dtypes=INTEGERS, zero_sign=False, **PLAIN),
    _entry("minimum", lambda x, y: np.minimum(x, y), WIDE, WIDE, dtypes=INTEGERS, zero_sign=False, **PLAIN),
    _entry("mul", lambda x, y: x * y, WIDE, WIDE, dtypes=(*INTEGERS, "int16"), **PLAIN),
    _entry("pow", _power, _base, _exponent, dtypes=(*USUAL_DTYPES, "int32", "int8", "uint8", "int16"),
           aclnn="aclnnPowTensorTensor"),
    _entry("sub", lambda x, y: x - y, WIDE, WIDE, dtypes=INTEGERS, aclnn_arguments=("x", "y", 1, "out"),
           folders=("sub", "axpy"), **PLAIN),
    _entry("tan", lambda x: np.tan(x), TURNS, edges=HALF_PI, input_limit=1e4, limit_reason=TAN_LIMIT,
           first_release="9.1"),
    _entry("asinh", lambda x: np.arcsinh(x), NONZERO, first_release="9.1"),
    _entry("atanh", lambda x: np.arctanh(x), _span(-0.99, 0.99), first_release="9.1"),
    _entry("log2", lambda x: np.log2(x), POSITIVE, folders=("log",), vector_cycles=SPECIAL + 0.5),
    _entry("log10", lambda x: np.log10(x), POSITIVE, folders=("log",), vector_cycles=SPECIAL + 0.5),
    _entry("exp2", lambda x: np.exp2(x), _span(-6, 14), edges=(16.0, 127.5, 128.0, -149.0),
           folders=("pow", "cast")),  # its bfloat16 goes through Cast
    _entry("square", lambda x: x * x, _span(-100, 100, _away_from_zero), edges=(256.0,), vector_cycles=SIMPLE),
    _entry("atan2", lambda x, y: np.arctan2(x, y), WIDE, WIDE, first_release="9.1"),
    _entry("axpy", lambda x, y: 2 * x + y, WIDE, WIDE, pytorch=lambda x, y: y.add(x, alpha=2), aclnn="aclnnAdd",
           aclnn_arguments=("y", "x", 2, "out"),  # aclnnAdd gives self + alpha * other
           folders=("add", "axpy"), launches="axpy", input_limit=2.0**126, limit_reason=AXPY_LIMIT,
           vector_cycles=SIMPLE),
))  # fmt: skip
