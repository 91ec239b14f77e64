"""The built-in operators: one entry each, beside one file in ops/."""

import math
from typing import Any, Callable, Dict

from npubench.model.operator import Operator, Span


class _LateNumpy:
    """NumPy, imported when a reference first runs. It would double the time to the first frame."""

    def __getattr__(self, name: str) -> Any:
        import numpy

        return getattr(numpy, name)


np = _LateNumpy()


def _entry(name: str, reference: Callable[..., Any], *domain: Span, **facts: Any) -> Operator:
    return Operator(name, arity=len(domain), reference=reference, domain=domain, **facts)


def _reduction(name: str, axis: int, summed: bool) -> Operator:
    return Operator(
        name,
        arity=1,
        axis=axis,
        summed=summed,
        aclnn="aclnnReduceSum" if summed else "aclnnAmax",
        folders=("reduce_sum" if summed else "reduce_max",),
        reference=lambda x, axis: x.sum(axis) if summed else x.max(axis),
        exact=True,
        zero_sign=False,
    )


def _each(function: Callable[[float], float], x: Any) -> Any:
    return np.fromiter(map(function, x.tolist()), np.float64, len(x))


def _halves(x: Any) -> Any:
    return (np.rint(2 * x) / 2,)


def _equal(x: Any, _: Any) -> Any:
    return x, x


def _integer_power(x: Any, y: Any) -> Any:
    return -x, np.rint(y)


WIDE = Span(-100, 100)
NONZERO = Span(1 / 16, 64, mirrored=True, geometric=True)
POSITIVE = Span(1 / 64, 1000, geometric=True)
UNIT = Span(-1, 1)
TURNS = Span(-10, 10)
HALF_PI = (math.pi / 2, math.pi, 1e4)
OVERFLOWS = (11.0859375, 11.09375, 88.5, 88.72283, 89.0, 89.4159, 90.0, -17.0, -87.5, -103.0)
TIES = (0.49999997, 3.5, 1023.5, 127.5, 8388607.5, 8388609.0)

# vector_cycles follow from the published rates of one Ascend950 core, in float32 elements a cycle:
# 128 for add, mul, compare and the like (but 64 stores), 32 for exp, ln, sqrt and div, 32 for truncate.
SIMPLE, SPECIAL = 1.0, 2.0
ROUNDING: Dict[str, Any] = {"exact": True, "plant": _halves, "edges": TIES, "vector_cycles": SPECIAL}
PLAIN: Dict[str, Any] = {"exact": True, "vector_cycles": SIMPLE}

OPERATORS = (
    _entry("abs", lambda x: abs(x), WIDE, **PLAIN),
    _entry("acos", lambda x: np.arccos(x), UNIT, first_release="9.1"),
    _entry("acosh", lambda x: np.arccosh(x), Span(1.01, 1000, geometric=True), first_release="9.1"),
    _entry("asin", lambda x: np.arcsin(x), UNIT, first_release="9.1"),
    _entry("atan", lambda x: np.arctan(x), NONZERO, first_release="9.1"),
    _entry("ceil", lambda x: np.ceil(x), WIDE, **ROUNDING),
    _entry("cos", lambda x: np.cos(x), TURNS, edges=HALF_PI),
    _entry("cosh", lambda x: np.cosh(x), TURNS, edges=OVERFLOWS, first_release="9.1"),
    _entry("erf", lambda x: _each(math.erf, x), Span(-3, 3), edges=(4.0, 6.0), first_release="9.1"),
    _entry("erfc", lambda x: _each(math.erfc, x), Span(-3, 2), edges=(4.0, 9.5, 10.1), first_release="9.2"),
    _entry("exp", lambda x: np.exp(x), Span(-4, 10), edges=OVERFLOWS, vector_cycles=SPECIAL),
    _entry("expm1", lambda x: np.expm1(x), Span(-4, 10), edges=OVERFLOWS, first_release="9.1"),
    _entry("floor", lambda x: np.floor(x), WIDE, **ROUNDING),
    _entry("log", lambda x: np.log(x), POSITIVE, edges=(0.01,), vector_cycles=SPECIAL),
    _entry("log1p", lambda x: np.log1p(x), Span(-0.99, 10)),
    _entry("neg", lambda x: -x, WIDE, **PLAIN),
    _entry("reciprocal", lambda x: 1 / x, NONZERO, edges=(1.25, 1.75, 3.99), vector_cycles=SPECIAL),
    _entry("round", lambda x: np.rint(x), WIDE, halves_are_ties=True, **ROUNDING),
    _entry("rsqrt", lambda x: 1 / np.sqrt(x), POSITIVE, edges=(1.25, 1.75, 3.99), vector_cycles=2 * SPECIAL),
    _entry("sign", lambda x: 1.0 * (x > 0) - (x < 0), Span(-2, 2), plant=_halves, zero_sign=False,
           exact=True, vector_cycles=2.5),  # two compares, two selects and a subtraction
    _entry("sin", lambda x: np.sin(x), TURNS, edges=HALF_PI),
    _entry("sinh", lambda x: np.sinh(x), TURNS, edges=OVERFLOWS, first_release="9.1"),
    _entry("sqrt", lambda x: np.sqrt(x), POSITIVE),  # its kernel refines the instruction's result
    _entry("tanh", lambda x: np.tanh(x), Span(-5, 5), edges=(0.6, 9.0, 45.0, 89.0)),
    _entry("trunc", lambda x: np.trunc(x), WIDE, **ROUNDING),
    _entry("add", lambda x, y: x + y, WIDE, WIDE, alpha=1.0, folders=("add", "axpy"), **PLAIN),
    _entry("div", lambda x, y: x / y, Span(1, 100, mirrored=True), NONZERO, folders=("div", "real_div")),
    _entry("maximum", lambda x, y: np.maximum(x, y), WIDE, WIDE, plant=_equal, zero_sign=False, **PLAIN),
    _entry("minimum", lambda x, y: np.minimum(x, y), WIDE, WIDE, plant=_equal, zero_sign=False, **PLAIN),
    _entry("mul", lambda x, y: x * y, WIDE, WIDE, **PLAIN),
    _entry("pow", lambda x, y: np.power(x, y), Span(0.25, 4, geometric=True), Span(-3, 3),
           plant=_integer_power, aclnn="aclnnPowTensorTensor"),
    _entry("sub", lambda x, y: x - y, WIDE, WIDE, alpha=1.0, folders=("sub", "axpy"), **PLAIN),
    _entry("tan", lambda x: np.tan(x), TURNS, edges=HALF_PI, first_release="9.1"),
    _entry("asinh", lambda x: np.arcsinh(x), NONZERO, first_release="9.1"),
    _entry("atanh", lambda x: np.arctanh(x), Span(-0.99, 0.99), first_release="9.1"),
    _entry("log2", lambda x: np.log2(x), POSITIVE, folders=("log",), vector_cycles=SPECIAL + 0.5),
    _entry("log10", lambda x: np.log10(x), POSITIVE, folders=("log",), vector_cycles=SPECIAL + 0.5),
    _entry("exp2", lambda x: np.exp2(x), Span(-6, 14), edges=(16.0, 127.5, 128.0, -149.0),
           folders=("pow", "cast")),  # its bfloat16 goes through Cast
    _entry("square", lambda x: x * x, Span(0.125, 100, mirrored=True), edges=(256.0,), vector_cycles=SIMPLE),
    _entry("atan2", lambda x, y: np.arctan2(x, y), WIDE, WIDE, first_release="9.1"),
    _entry("axpy", lambda x, y: 2 * x + y, WIDE, WIDE, aclnn="aclnnAdd", alpha=2.0, swapped=True,
           folders=("add", "axpy"), vector_cycles=SIMPLE),  # aclnnAdd gives self + alpha * other
    _reduction("reduce_sum_ar", axis=1, summed=True),
    _reduction("reduce_sum_ra", axis=0, summed=True),
    _reduction("reduce_max_ar", axis=1, summed=False),
    _reduction("reduce_max_ra", axis=0, summed=False),
)  # fmt: skip
