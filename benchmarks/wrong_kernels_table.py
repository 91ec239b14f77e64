"""Wrong kernels of the kinds in public bug reports, and right ones that are written another way.

Each is the body of one CUDA thread. wrong_kernels.py supplies what they use: the inputs X, Y and Z and the outputs
OUT and OUT2, which read and write any dtype as float; and the loops EACH, ROWS and CELLS.
"""

from typing import NamedTuple, Optional


class Kernel(NamedTuple):
    op: str
    body: str
    dtype: str = "float32"  # of a wrong one; a right one runs in all three
    size: Optional[str] = None


def each(op: str, expression: str, dtype: str = "float32") -> Kernel:
    return Kernel(op, f"EACH({expression})", dtype)


def total(step: str, start: str = "0", terms: str = "FOR(c, C)") -> str:
    return f"ROWS {{ float s = {start}, lost = 0; {terms} {{ float x = X[r * C + c]; {step}; }} OUT.set(r, s); }}"


def product(step: str = "s += a * b", terms: str = "FOR(k, C)") -> str:
    factors = "float a = X[r * C + k], b = Y[k * W + c]"
    return f"CELLS {{ float s = 0; {terms} {{ {factors}; {step}; }} OUT.set(r * W + c, s); }}"


def softmax(
    largest: str = "m = max_nan(m, x)", start: str = "-INFINITY", add: str = "s += e", end: str = "e / s"
) -> str:
    return (
        f"ROWS {{ float m = {start}, s = 0; FOR(c, C) {{ float x = X[r * C + c]; {largest}; }}"
        f" FOR(c, C) {{ float e = expf(X[r * C + c] - m); {add}; }}"
        f" FOR(c, C) {{ float e = expf(X[r * C + c] - m); OUT.set(r * C + c, {end}); }} }}"
    )


def rms_norm(square: str = "x * x", rstd: str = "1 / sqrtf(s / C + 1e-6f)", stored: str = "q") -> str:
    return (
        f"ROWS {{ float s = 0; FOR(c, C) {{ float x = X[r * C + c]; s += {square}; }} float q = {rstd};"
        f" OUT2.set(r, {stored}); FOR(c, C) OUT.set(r * C + c, X[r * C + c] * q * Y[c]); }}"
    )


def layer_norm(variance: str = "v / C", epsilon: str = "1e-5f") -> str:
    return (
        "ROWS { float m = 0, v = 0, q = 0; FOR(c, C) m += X[r * C + c]; m /= C;"
        " FOR(c, C) { float x = X[r * C + c]; v += (x - m) * (x - m); q += x * x; }"
        f" FOR(c, C) OUT.set(r * C + c, (X[r * C + c] - m) / sqrtf({variance} + {epsilon}) * Y[c] + Z[c]); }}"
    )


def gather(value: str = "X[at * C + i % C]", index: str = "((const int64_t*)Y.data)[i]") -> str:
    return f"FOR(i, OUT.size) {{ int64_t at = {index}; OUT.set(i, {value}); }}"


def integers(expression: str) -> str:
    return f"FOR(i, N) {{ int x = ((int*)X.data)[i], y = ((int*)Y.data)[i]; ((int*)OUT.data)[i] = {expression}; }}"


def any_of(terms: str) -> str:
    return f"ROWS {{ bool s = false; {terms} s |= ((bool*)X.data)[r * C + c]; OUT.set(r, s); }}"


def online_softmax(start: str) -> str:
    return softmax("float n = max_nan(m, x); s = s * expf(m - n) + expf(x - n); m = n", start, add="")


def row_scaled(divisor: str) -> str:
    largest = "float m = 0; FOR(c, C) m = fmaxf(m, fabsf(X[r * C + c]))"
    return f"ROWS {{ {largest}; FOR(c, C) OUT.set(r * C + c, X[r * C + c] / {divisor}); }}"


def _entry(inputs: str, reference: str, fields: str) -> str:
    head = "import numpy as np\nfrom npubench import Input"
    return f"{head}\n{fields}\ninputs = lambda shape, dtype: {inputs}\nreference = {reference}\n"


_X, _MATRIX = "{'x': Input(shape, dtype, (-4, 4))}", "shape = (78, 250)"
_POWERS = "np.exp(x - x.max(-1, keepdims=True))"
_COUNTS = "dict.fromkeys('xy', Input(shape, dtype, (-10**9, 10**9)))"
USERS_ENTRIES = {
    "row_max": _entry(_X, "lambda x: x.max(-1)", _MATRIX),
    "row_softmax": _entry(_X, f"lambda x: {_POWERS} / {_POWERS}.sum(-1, keepdims=True)", _MATRIX),
    "row_scaled": _entry(_X, "lambda x: x / np.maximum(abs(x).max(-1, keepdims=True), 1e-12)", _MATRIX),
    "row_min": _entry(_X, "lambda x: x.min(-1)", _MATRIX),
    "abs_max": _entry(_X, "lambda x: abs(x).max(keepdims=True)", "shape = (10007,)"),
    "at_least": _entry(_COUNTS, "lambda x, y: (x >= y).astype('int32')", "dtypes = ['int32']"),
    "row_any": _entry("{'x': Input(shape, 'bool')}", "lambda x: x.any(-1) * 1.0", _MATRIX),
    "where": _entry(
        "{'x': Input(shape, dtype), 'y': Input(shape, dtype), 'mask': Input(shape, 'bool')}",
        "lambda x, y, mask: np.where(mask, x, y)",
        "exact = elementwise = True",
    ),
    "gelu": """
import math
import numpy as np
domain = (-6, 6)
def reference(x):
    return 0.5 * x * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))
""",
    "sigmoid": """
import numpy as np
domain = (-8, 8)
def reference(x):
    return 1 / (1 + np.exp(-x))
""",
    "softplus": """
import numpy as np
domain = (-8, 8)
def reference(x):
    return np.logaddexp(0, x)
""",
    "tiny_exp": """
import numpy as np
domain = (-30, -12)
def reference(x):
    return np.exp(x)
""",
    "my_softmax": """
import numpy as np
shape = (78, 250)
domain = (-6, 6)
def reference(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)
""",
    "layer_norm": """
import numpy as np
from npubench import Input
shape = (78, 1000)
def inputs(shape, dtype):
    row = shape[-1:]
    return {"x": Input(shape, dtype, (-4, 4)), "gamma": Input(row, dtype, (0.5, 2)), "beta": Input(row, dtype)}
def reference(x, gamma, beta):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * gamma + beta
""",
}

MAXIMUM = "s = max_nan(s, x)"
GELU = "0.5f * x * (1 + erff(x * 0.70710678f))"
WRONG = {
    "cancellation": (
        each("expm1", "expf(x) - 1"),
        each("expm1", "expf(x) - 1", "bfloat16"),
        each("log1p", "logf(1 + x)"),
        each("sinh", "fabsf(x) < 1 ? 0.5f * (expf(x) - expf(-x)) : sinhf(x)"),
        each("tanh", "1 - 2 / (expf(2 * x) + 1)"),
        each("atanh", "0.5f * logf((1 + x) / (1 - x))"),
        each("asinh", "fabsf(x) < 1e9f ? copysignf(logf(fabsf(x) + sqrtf(x * x + 1)), x) : asinhf(x)"),
        each("erfc", "1 - erff(x)"),
        each("erf", "1 - erfcf(x)"),
        each("asin", "1.57079633f - acosf(x)"),
    ),
    "overflow in an intermediate": (
        each("tanh", "(expf(2 * x) - 1) / (expf(2 * x) + 1)", "float16"),
        each("cosh", "0.5f * (expf(x) + expf(-x))"),
        each("cosh", "0.5f * (expf(x) + expf(-x))", "bfloat16"),
        each("acosh", "logf(x + sqrtf(x * x - 1))"),
        each("abs", "sqrtf(x * x)"),
        each("maximum", "0.5f * (x + y + fabsf(x - y))"),
        each("rsqrt", "sqrtf(x) / x"),
        each("sigmoid", "expf(x) / (1 + expf(x))"),
        each("softplus", "log1pf(expf(x))"),
        Kernel("softmax", softmax(largest="", start="0")),
        Kernel("softmax", softmax(largest="if (c < 128) m = max_nan(m, x)")),
        Kernel("rms_norm", rms_norm(square="half(x * x)"), "float16"),
    ),
    "a lost NaN, infinity or sign of zero": (
        each("sqrt", "x * rsqrtf(x)"),
        each("sqrt", "sqrtf(fabsf(x))"),
        each("maximum", "fmaxf(x, y)"),
        each("minimum", "x < y ? x : y", "float16"),
        each("maximum", "x > y || y != y ? (y != y ? y : x) : y", "bfloat16"),
        each("abs", "x < 0 ? -x : x"),
        each("neg", "0 - x"),
        each("ceil", "0 - floorf(0 - x)"),
        each("mul", "x == 0 || y == 0 ? 0 : x * y"),
        each("pow", "expf(y * logf(x))"),
        each("pow", "y == 0 ? x * 0 + 1 : powf(x, y)"),
        each("atan2", "y == 0 && x == 0 ? 0 : atan2f(x, y)"),
        each("sign", "copysignf(1, x)"),
        Kernel("reduce_max_ar", total("s = fmaxf(s, x)", "-INFINITY")),
        Kernel("softmax", online_softmax("-INFINITY")),
        Kernel("where", "EACH(((bool*)Z.data)[i] * x + !((bool*)Z.data)[i] * y)"),
    ),
    "an added epsilon or clamp": (
        each("log", "logf(x + 1e-12f)"),
        each("log2", "log2f(x < 1e-30f && x > 0 ? 1e-30f : x)"),
        each("rsqrt", "rsqrtf(x + 1e-12f)", "float16"),
        each("div", "x / (y + 1e-20f)"),
        each("reciprocal", "1 / (x + 1e-12f)"),
        each("exp", "expf(x > 88 ? 88 : x)"),
        each("exp", "x < -80 ? 0 : expf(x)"),
        each("acos", "acosf(x > 1 ? 1 : x < -1 ? -1 : x)"),
        each("tanh", "fabsf(x) > 4 ? copysignf(1, x) : tanhf(x)"),
        each("square", "x * x > 65504 ? 65504 : x * x", "float16"),
        each("floor", "fabsf(x) < 1.17549435e-38f ? x * 0 : floorf(x)"),
        Kernel("softmax", softmax(end="e / (s + 1e-3f)")),
        Kernel("rms_norm", rms_norm(rstd="1 / (sqrtf(s / C) + 1e-6f)")),
        Kernel("rms_norm", rms_norm(rstd="1 / sqrtf(s / C + 1e-5f)"), "bfloat16"),
        Kernel("layer_norm", layer_norm(epsilon="1e-6f")),
    ),
    "a narrower type": (
        each("sqrt", "half(sqrtf(x))"),
        each("sin", "half(sinf(x))"),
        each("exp", "expf(half(x))"),
        each("neg", "-half(x)", "bfloat16"),
        each("trunc", "x != x ? x : copysignf((int)fmaxf(fminf(x, 2e9f), -2e9f), x)"),
        each("add", "__uint_as_float(__float_as_uint(x + y) & 0xffff0000)", "bfloat16"),
        Kernel("add", integers("(int)(int64_t)((float)x + (float)y)"), "int32"),
        Kernel("maximum", integers("(int)((unsigned)x - y) > 0 ? x : y"), "int32"),
        Kernel("at_least", integers("(float)x >= (float)y"), "int32"),
        Kernel("reduce_max_ar", total("s = max_nan(s, half(x))", "-INFINITY")),
        Kernel("mat_mul", product("s += half(a) * half(b)")),
        Kernel("gather", gather("half(X[at * C + i % C])"), "bfloat16"),
        Kernel("gather", gather(index="(uint8_t)((const int64_t*)Y.data)[i]"), size="1000x20"),
        Kernel("rms_norm", rms_norm(stored="half(q)"), "float16"),
        each("gelu", f"half({GELU})"),
    ),
    "poor range reduction, rounding or approximation": (
        each("sin", "sinf(fmodf(x, 6.28318531f))"),
        each("cos", "cosf(x - 6.28318531f * rintf(x * 0.159154943f))", "float16"),
        each("cos", "sinf(x + 1.57079633f)"),
        each("tan", "tanf(fmodf(x, 3.14159265f))"),
        each("round", "roundf(x)"),
        each("round", "copysignf(floorf(x + 0.5f), x)", "float16"),
        each("round", "copysignf((fabsf(x) + 8388608.0f) - 8388608.0f, x)"),
        each("exp2", "expf(x * 0.6931f)"),
        each("log10", "logf(x) * 0.434f"),
        each("gelu", "0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)))"),
    ),
    "a narrow or wrongly started accumulator": (
        Kernel("reduce_sum_ar", total("s = half(s + x)"), "float16"),
        Kernel("reduce_sum_ar", total("s = half(s + x)"), "float16", "1x8192"),
        Kernel("reduce_sum_ar", total("s = bfloat(s + x)"), "bfloat16"),
        Kernel("reduce_sum_ar", total("s += x", "1e-6f")),
        Kernel("reduce_sum_ar", total("s += rintf(x)")),
        Kernel("reduce_sum_ar", total("s += x", "OUT[r]")),
        Kernel("reduce_max_ar", total(MAXIMUM, "0"), size="1x1M"),
        Kernel("reduce_max_ar", total(MAXIMUM, "-65504"), "float16"),
        Kernel("reduce_max_ar", total(MAXIMUM, "-3.40282347e38f")),
        Kernel("row_max", total("s = fmaxf(s, x)", "OUT[r]")),
        Kernel("row_min", total("s = fminf(s, x)", "OUT[r]"), "float16"),
        Kernel("mat_mul", product("s = half(s + a * b)"), "float16"),
        Kernel("mat_mul", product("s = bfloat(s + a * b)"), "bfloat16"),
        Kernel("softmax", softmax(start="0")),
        Kernel("softmax", softmax(add="s = half(s + e)"), "float16"),
        Kernel("my_softmax", softmax(add="s = bfloat(s + e)"), "bfloat16"),
    ),
    "elements left out or mixed up": (
        Kernel("exp", "FOR(i, N / 8 * 8) OUT.set(i, expf(X[i]))"),
        Kernel("sub", "EACH(y - x)"),
        Kernel("axpy", "EACH(x + 2 * y)"),
        each("tiny_exp", "0"),
        Kernel("reduce_sum_ar", "ROWS OUT.set(r, 0)", size="4x262144"),
        Kernel("reduce_sum_ar", total("s += x", terms="FOR(c, C - 1)"), "bfloat16", "1x1M"),
        Kernel("reduce_sum_ar", total("s += c / 1024 == 300 ? 0 : x"), size="1x1M"),
        Kernel("reduce_sum_ra", "FOR(c, C) { float s = 0; FOR(r, R / 4 * 4) s += X[r * C + c]; OUT.set(c, s); }"),
        Kernel("reduce_max_ar", total("s = x"), size="1x1M"),
        Kernel("reduce_max_ar", total(MAXIMUM, "-INFINITY", "FOR(c, C - 1)")),
        Kernel("abs_max", total("s = fmaxf(s, fabsf(x))", terms="FOR(c, C / 8 * 8)"), "bfloat16"),
        Kernel("at_least", integers("x > y"), "int32"),
        Kernel("row_any", any_of("FOR(c, C / 8 * 8)")),
        Kernel("mat_mul", product(terms="FOR(k, C / 8 * 8)"), "bfloat16"),
        Kernel("softmax", softmax(add="if (c < C / 8 * 8) s += e"), "bfloat16"),
        Kernel("my_softmax", "FOR(i, N) OUT.set(i, 0)", size="4x262144"),
        Kernel("rms_norm", rms_norm(rstd="1 / sqrtf(s / 256 + 1e-6f)"), "bfloat16"),
        Kernel("layer_norm", layer_norm(variance="v / (C - 1)")),
        Kernel("gather", gather("X[at * C + (i + 1) % C]")),
    ),
    "memory that is not its own": (
        Kernel("add", "EACH(x + y); for (int64_t i = N; i % 4; ++i) OUT.set(i, 0)"),
        Kernel("add", "EACH(x + y); for (int64_t i = N; i % 16; ++i) OUT.set(i, 0)", "float16"),
        Kernel("abs", "EACH(fabsf(x)); OUT.set(-1, 0)"),
        Kernel("exp", "EACH(expf(x)); FOR(i, N) X.set(i, OUT[i])"),
    ),
    "a row of a user's operator that is zero, shifted or masked": (
        Kernel("row_softmax", softmax(largest="", start="0")),
        Kernel("row_softmax", softmax(start="0")),
        Kernel("row_softmax", online_softmax("-INFINITY")),
        Kernel("row_max", total("s = fmaxf(s, x)", "-50")),
        Kernel("row_scaled", row_scaled("m")),
    ),
}

RIGHT = (
    Kernel("row_softmax", softmax()),
    Kernel("row_softmax", online_softmax("-3.40282347e38f")),
    Kernel("row_scaled", row_scaled("fmaxf(m, 1e-12f)")),
    each("exp", "exp2f(x * 1.44269504f)"),
    each("exp2", "expf(x * 0.693147181f)"),
    each("exp", "(float)exp((double)x)"),
    each("log2", "logf(x) * 1.44269504f"),
    each("log10", "log2f(x) * 0.301029996f"),
    each("log1p", "1 + x == 1 || x == INFINITY ? x : logf(1 + x) * (x / ((1 + x) - 1))"),
    each("expm1", "fabsf(x) < 0.03f ? x + x * x * (0.5f + x / 6) : expf(x) - 1"),
    each("tanh", "copysignf(-expm1f(-2 * fabsf(x)) / (2 + expm1f(-2 * fabsf(x))), x)"),
    each("cosh", "0.5f * expf(fabsf(x) / 2) * expf(fabsf(x) / 2) + 0.5f * expf(-fabsf(x))"),
    each("sinh", "fabsf(x) < 1 ? 0.5f * (expm1f(x) - expm1f(-x)) : 2 * sinhf(x / 2) * coshf(x / 2)"),
    each("atanh", "0.5f * (log1pf(x) - log1pf(-x))"),
    each("acos", "atan2f(sqrtf(1 - x * x), x)"),
    each("asin", "atan2f(x, sqrtf((1 - x) * (1 + x)))"),
    each("tan", "sinf(x) / cosf(x)"),
    each("rsqrt", "1 / sqrtf(x)"),
    each("reciprocal", "(float)(1.0 / x)"),
    each("square", "powf(x, 2)"),
    each("sub", "x + -y"),
    each("ceil", "-floorf(-x)"),
    each("maximum", "x != x || y != y ? x + y : fmaxf(x, y)"),
    each("axpy", "2 * x + y"),
    Kernel("reduce_sum_ar", total("s += x")),
    Kernel("reduce_sum_ar", total("s += x"), size="4x262144"),
    Kernel("reduce_sum_ar", total("s += x", terms="for (int64_t c = C; c--;)"), size="1x1M"),
    Kernel("reduce_sum_ar", total("float t = x - lost, next = s + t; lost = next - s - t; s = next")),
    Kernel("reduce_max_ar", total(MAXIMUM, "X[r * C]")),
    Kernel("mat_mul", product()),
    Kernel("mat_mul", product("s = fmaf(a, b, s)", "for (int64_t k = C; k--;)"), size="8x8192x8"),
    Kernel("softmax", softmax(end="e * (1 / s)")),
    Kernel("softmax", softmax(end="expf(X[r * C + c] - (m + logf(s)))")),
    Kernel("softmax", online_softmax("-3.40282347e38f")),
    Kernel("rms_norm", rms_norm(square="x * x / C", rstd="rsqrtf(s + 1e-6f)")),
    Kernel("gather", gather(index="(int)((const int64_t*)Y.data)[i]")),
    each("gelu", GELU),
    each("gelu", "x * (1 + erff(x / sqrtf(2))) / 2"),
    each("sigmoid", "0.5f + 0.5f * tanhf(x / 2)"),
    each("softplus", "x > 20 ? x : logf(1 + expf(x))"),
    Kernel("my_softmax", softmax(largest="", start="0")),
    Kernel("row_min", total("s = fminf(s, x)", "INFINITY")),
    Kernel("abs_max", total("s = fmaxf(s, fabsf(x))")),
    Kernel("row_any", any_of("FOR(c, C)")),
    Kernel("where", "EACH(((bool*)Z.data)[i] ? x : y)"),
    Kernel("layer_norm", layer_norm()),
    Kernel("layer_norm", layer_norm(variance="q / C - m * m")),
)
