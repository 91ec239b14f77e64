"""The vector unit's arithmetic, against NumPy, ml_dtypes and Python's exact numbers."""

import math
import operator
import subprocess
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from tests.ops.ascend.programs import build
from tests.ops.ascend.registers.conftest import HERE

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FLOATS = {"half": np.float16, "bfloat16_t": ml_dtypes.bfloat16, "float": np.float32}
INTEGERS = {f"{sign}int{bits}_t": np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)}
FP8 = {"fp8_e4m3fn_t": ml_dtypes.float8_e4m3fn, "fp8_e5m2_t": ml_dtypes.float8_e5m2}
DTYPES = {**FLOATS, **INTEGERS, **FP8, "hifloat8_t": np.uint8, "fp8_e8m0_t": np.uint8, "double": np.float64}
ROUNDINGS = ("nearest_even", "nearest_away", "down", "up", "toward_zero", "to_odd", "hybrid")
# Values of CTRL.
PLAIN, SATURATING, EACH_CAST_DECIDES = 1 << 60 | 1 << 48, 1 << 60, 0
SATURATING_INTEGERS, WRAPPING_CASTS, KEEPING_NAN = PLAIN | 1 << 53, PLAIN | 1 << 59, SATURATING | 1 << 50


class Engine:
    def __init__(self, process):
        self.process = process

    def ask(self, name, to, source, count, operands, result_bytes, mode=0, control=PLAIN):
        data = [np.asarray(operand).tobytes() for operand in operands]
        sizes = [*map(len, data), 0, 0][:3]
        words = (name, to, source, count, mode, control, *sizes, result_bytes)
        self.process.stdin.write(" ".join(map(str, words)).encode() + b";" + b"".join(data))
        self.process.stdin.flush()
        return self.process.stdout.read(result_bytes)

    def compute(self, name, dtype, *operands, **options):
        first = operands[0]
        return np.frombuffer(self.ask(name, dtype, dtype, first.size, operands, first.nbytes, **options), first.dtype)

    def convert(self, to, source, values, rounding="nearest_even", own_mode=0, control=PLAIN):
        size, mode = values.size * np.dtype(DTYPES[to]).itemsize, ROUNDINGS.index(rounding) + 8 * own_mode
        return np.frombuffer(self.ask("convert", to, source, values.size, [values], size, mode, control), DTYPES[to])

    def reduce(self, name, dtype, values, *is_active):
        answer = self.ask(name, dtype, dtype, values.size, [values, *is_active], 16)
        return np.frombuffer(answer, values.dtype)[0], int.from_bytes(answer[8:], "little")


@pytest.fixture(scope="module")
def engine():
    with subprocess.Popen([build(HERE / "instructions.asc")], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Engine(process)


def any_bits(dtype, seed, count=1003):
    """Random bits, which cover every exponent, with the special values and some of one size at random places."""
    random = np.random.default_rng(seed)
    values = np.frombuffer(random.bytes(count * np.dtype(DTYPES[dtype]).itemsize), DTYPES[dtype]).copy()
    if dtype in FLOATS:
        largest = float(ml_dtypes.finfo(values.dtype).max)
        usual = [0.0, -0.0, 1, -1, 0.5, 1.5, 2.5, -2.5, math.inf, -math.inf, math.nan, largest, -largest] * 15
        usual += list(random.normal(0, 30, 300))
    else:
        usual = [0, 1, 2, 7, np.iinfo(values.dtype).min, np.iinfo(values.dtype).max] * 30
    values[: len(usual)] = np.array(usual, values.dtype)
    return random.permutation(values)


def assert_same(found, wanted):
    """Also in the sign of zero."""
    found, wanted = np.asarray(found).astype(np.float64), np.asarray(wanted).astype(np.float64)
    np.testing.assert_array_equal(found, wanted)
    np.testing.assert_array_equal(np.signbit(found) & (found == 0), np.signbit(wanted) & (wanted == 0))


def flushed(values):
    wide = values.astype(np.float64)
    return np.where(abs(wide) < float(ml_dtypes.finfo(values.dtype).tiny), np.copysign(0, wide), wide)


EXACT = {
    "abs": lambda a, b: abs(a),
    "neg": lambda a, b: -a,
    "relu": lambda a, b: np.where(a <= 0, 0, a),
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "sqrt": lambda a, b: np.sqrt(a),
    "reciprocal": lambda a, b: 1 / a,
    "abs_sub": lambda a, b: abs(a - b),
    "leaky_relu": lambda a, b: np.where(np.signbit(a), a * b, a),
    "max": lambda a, b: np.where((a == 0) & (b == 0), a + b, np.maximum(a, b)),
    "min": lambda a, b: np.where((a == 0) & (b == 0), -(-a - b), np.minimum(a, b)),
}


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_arithmetic_is_correctly_rounded(engine, dtype):
    a, b = any_bits(dtype, 1), any_bits(dtype, 2)
    for name, reference in EXACT.items():
        for second in (b, b[7:8]):
            wanted = reference(a.astype(np.float32), second.astype(np.float32)).astype(a.dtype)
            assert_same(engine.compute(name, dtype, a, second, mode=1), wanted)


@pytest.mark.parametrize("dtype", ["half", "float"])
@pytest.mark.parametrize("name", ["exp", "ln", "log2", "log10", "rsqrt"])
def test_functions_are_within_one_ulp(engine, dtype, name):
    a = any_bits(dtype, 3)
    reference = {"ln": np.log, "rsqrt": lambda x: 1 / np.sqrt(x)}.get(name) or getattr(np, name)
    wanted, found = reference(a.astype(np.float64)).astype(a.dtype), engine.compute(name, dtype, a, mode=1)
    finite = np.isfinite(wanted)
    assert_same(found[~finite], wanted[~finite])
    np.testing.assert_array_max_ulp(found[finite], wanted[finite], 1)


@pytest.mark.parametrize("dtype", ["half", "float"])
def test_division_and_functions_flush_subnormals_by_default(engine, dtype):
    a, b = any_bits(dtype, 4), any_bits(dtype, 5)
    assert_same(engine.compute("div", dtype, a, b), flushed((flushed(a) / flushed(b)).astype(a.dtype)))
    tiny = np.array([np.finfo(a.dtype).tiny / 4], a.dtype)
    assert [engine.compute(name, dtype, tiny)[0] for name in ("sqrt", "ln", "abs")] == [0, -math.inf, tiny[0]]
    assert engine.compute("exp", dtype, np.log(tiny))[0] == 0


@pytest.mark.parametrize("dtype", FLOATS)
def test_multiply_add_rounds_once(engine, dtype):
    step = float(ml_dtypes.finfo(FLOATS[dtype]).eps)
    a, b, c = (np.array([value], FLOATS[dtype]) for value in (1 + step, 1 - step, -1))
    assert float(engine.compute("multiply_add", dtype, a, b, c)[0]) == -(step**2)


def test_only_half_saturates_in_arithmetic(engine):
    a, b = any_bits("half", 6), any_bits("half", 7)
    assert_same(engine.compute("mul", "half", a, b, control=SATURATING), np.nan_to_num(a * b))
    for dtype in ("bfloat16_t", "float"):
        a = any_bits(dtype, 8)
        assert_same(engine.compute("add", dtype, a, a, control=SATURATING), a + a)


@pytest.mark.parametrize("name", ["add", "sub", "mul", "div"])
def test_complex_arithmetic(engine, name):
    a, b = np.random.default_rng(0).normal(size=(2, 140)).astype(np.float32).view(np.complex64)
    np.testing.assert_allclose(engine.compute(name, "complex64", a, b), EXACT[name](a, b), rtol=1e-6)


def wrapped(value, dtype):
    limits = np.iinfo(dtype)
    return (value - int(limits.min)) % 2**limits.bits + int(limits.min)


def clamped(value, dtype):
    return min(max(value, int(np.iinfo(dtype).min)), int(np.iinfo(dtype).max))


ON_INTEGERS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: int(Fraction(a, b)) if b else -1,
    "max": max,
    "min": min,
    "abs": lambda a, b: abs(a),
    "neg": lambda a, b: -a,
    "relu": lambda a, b: max(a, 0),
    "bit_and": operator.and_,
    "bit_or": operator.or_,
    "bit_xor": operator.xor,
    "bit_not": lambda a, b: ~a,
}


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_wrap_unless_ctrl_saturates_them(engine, dtype):
    a, b = any_bits(dtype, 9), any_bits(dtype, 10)
    for name, reference in ON_INTEGERS.items():
        exact = list(map(reference, a.tolist(), b.tolist()))
        assert engine.compute(name, dtype, a, b).tolist() == [wrapped(value, a.dtype) for value in exact], name
        if name in ("add", "sub", "mul") and a.itemsize < 8:
            found = engine.compute(name, dtype, a, b, control=SATURATING_INTEGERS)
            assert found.tolist() == [clamped(value, a.dtype) for value in exact], name
    amounts = (np.arange(a.size) % 70).astype(a.dtype)
    for name, shift in (("shift_left", operator.lshift), ("shift_right", operator.rshift)):
        wanted = [wrapped(value, a.dtype) for value in map(shift, a.tolist(), amounts.tolist())]
        assert engine.compute(name, dtype, a, amounts).tolist() == wanted


@pytest.mark.parametrize("dtype", [*FLOATS, *INTEGERS])
def test_comparisons(engine, dtype):
    a, b = any_bits(dtype, 11), any_bits(dtype, 12)
    for mode, name in enumerate(("lt", "gt", "eq", "le", "ge", "ne")):
        found = engine.ask("compare", dtype, dtype, a.size, [a, b], a.size, mode)
        assert found == getattr(operator, name)(a, b).tobytes()


def rounded(exact, below, above, below_is_odd, rounding):
    """One of the two neighbours of an exact number."""
    toward, away = (below, above) if exact > 0 else (above, below)
    even, odd = (above, below) if below_is_odd else (below, above)
    if exact == below:
        return below
    if rounding.startswith("nearest") and exact - below != above - exact:
        return below if exact - below < above - exact else above
    return dict(zip(ROUNDINGS, (even, away, below, above, toward, odd)))[rounding]


def to_whole(value, rounding):
    below = math.floor(value)
    return rounded(Fraction(value), below, below + 1, below % 2, rounding)


def to_float(value, dtype, rounding):
    if value == 0 or not math.isfinite(value):
        return value
    facts, exact = ml_dtypes.finfo(dtype), Fraction(value)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    step = Fraction(2) ** (max(exponent, int(facts.minexp)) - int(facts.nmant))
    result = math.copysign(to_whole(exact / step, rounding) * step, value)
    if abs(result) <= float(facts.max):
        return result
    grows = rounding.startswith("nearest") or rounding == ("up" if value > 0 else "down")
    return math.copysign(math.inf if grows else float(facts.max), value)


@pytest.mark.parametrize("rounding", ROUNDINGS[:-1])
def test_casts_to_floats_round_once(engine, rounding):
    pairs = [("half", "float"), ("bfloat16_t", "float"), ("half", "bfloat16_t"), ("bfloat16_t", "half")]
    for to, source in [*pairs, ("float", "int32_t"), ("float", "int64_t"), ("half", "int16_t"), ("float", "half")]:
        values = any_bits(source, 13)
        exact = values.astype(np.float64).tolist() if source in FLOATS else values.tolist()
        assert_same(engine.convert(to, source, values, rounding), [to_float(x, FLOATS[to], rounding) for x in exact])


@pytest.mark.parametrize("rounding", ROUNDINGS[:5])
def test_casts_to_integers_saturate_unless_ctrl_wraps_them(engine, rounding):
    for to, source in [("int8_t", "half"), ("uint8_t", "half"), ("int32_t", "float"), ("int64_t", "float")]:
        values, dtype = any_bits(source, 14), INTEGERS[to]
        for control, limit in ((PLAIN, clamped), (WRAPPING_CASTS, wrapped)):
            wanted = [
                limit(to_whole(x, rounding), dtype) if math.isfinite(x) else 0 if x != x else clamped(x, dtype)
                for x in values.tolist()
            ]
            assert engine.convert(to, source, values, rounding, control=control).tolist() == wanted
    values = any_bits("float", 15)
    wanted = [math.copysign(to_whole(x, rounding), x) if math.isfinite(x) else x for x in values.tolist()]
    assert_same(engine.convert("float", "float", values, rounding), wanted)


@pytest.mark.parametrize("source", INTEGERS)
def test_casts_between_integers(engine, source):
    values = any_bits(source, 16)
    for to, dtype in INTEGERS.items():
        assert engine.convert(to, source, values).tolist() == [clamped(x, dtype) for x in values.tolist()]
        limit = wrapped if dtype.itemsize <= values.itemsize else clamped
        found = engine.convert(to, source, values, control=WRAPPING_CASTS)
        assert found.tolist() == [limit(x, dtype) for x in values.tolist()]


def test_a_casts_own_saturation_counts_only_while_bit_60_is_clear(engine):
    def cast(own_mode, control):
        return engine.convert("half", "float", np.float32([1e6, math.nan]), own_mode=own_mode, control=control)

    off, on = 1, 2
    assert_same(cast(on, PLAIN), [math.inf, math.nan])
    assert_same(cast(off, SATURATING), [65504, 0])
    assert_same(cast(on, EACH_CAST_DECIDES), [65504, 0])
    assert_same(cast(off, EACH_CAST_DECIDES), [math.inf, math.nan])


@pytest.mark.parametrize("dtype", FP8)
def test_fp8(engine, dtype):
    every = np.arange(256, dtype=np.uint8).view(FP8[dtype])
    assert_same(engine.convert("float", dtype, every), every)
    values = np.arange(65536, dtype=np.uint16).view(np.float16).astype(np.float32)
    assert_same(engine.convert(dtype, "float", values), values.astype(FP8[dtype]))
    largest = float(ml_dtypes.finfo(FP8[dtype]).max)
    beyond = np.float32([1e6, -math.inf, math.nan])
    assert_same(engine.convert(dtype, "float", beyond, control=SATURATING), [largest, -largest, 0])
    assert_same(engine.convert(dtype, "float", beyond, control=KEEPING_NAN), [largest, -largest, math.nan])


def test_types_of_four_bits_lie_in_pairs_with_the_first_one_low(engine):
    values = np.linspace(-9, 9, 290).astype(ml_dtypes.bfloat16)
    for name, dtype in (("fp4x2_e2m1_t", ml_dtypes.float4_e2m1fn), ("int4b_t", ml_dtypes.int4)):
        wide = values.astype(np.float32)
        wanted = (np.clip(np.rint(wide), -8, 7) if name == "int4b_t" else np.clip(wide, -6, 6)).astype(dtype)
        codes = wanted.view(np.uint8) & 15
        packed = codes[::2] | codes[1::2] << 4
        assert engine.ask("convert", name, "bfloat16_t", values.size, [values], packed.size) == packed.tobytes()
        back = engine.ask("convert", "bfloat16_t", name, values.size, [packed], values.nbytes)
        assert_same(np.frombuffer(back, values.dtype), wanted.astype(np.float32))


def test_hifloat8_rounds_to_the_nearest_of_its_values(engine):
    codes = np.arange(256, dtype=np.uint8)
    values = engine.convert("float", "hifloat8_t", codes)
    assert_same(values[[0, 1, 8, 0x2E, 0x6E, 0x6F, 0x80, 0x88]], [0, 2**-22, 1, 14, 2**15, math.inf, math.nan, -1])
    assert engine.convert("hifloat8_t", "float", values, "nearest_away").tolist() == codes.tolist()
    ladder = np.unique(values[np.isfinite(values) & (values >= 0)])
    middles = (ladder[1:] + ladder[:-1]) / 2
    for tried, wanted in ((middles, ladder[1:]), (np.nextafter(middles, np.float32(0)), ladder[:-1])):
        assert_same(values[engine.convert("hifloat8_t", "float", tried, "nearest_away")], wanted)


@pytest.mark.parametrize("dtype", ["half", "float"])
@pytest.mark.parametrize("count", [1, 2, 7, 64, 128, 129, 1000])
def test_a_sum_is_a_binary_tree(engine, dtype, count):
    random = np.random.default_rng(count)
    values, is_active = random.normal(0, 10, count).astype(FLOATS[dtype]), random.random(count) < 0.7
    level = np.zeros(1024, values.dtype)
    level[:count] = np.where(is_active, values, 0)
    while level.size > 1:
        level = level[::2] + level[1::2]
    assert engine.reduce("reduce_sum", dtype, values, is_active)[0] == level[0]


@pytest.mark.parametrize("dtype", ["half", "float", "int16_t", "uint32_t", "int64_t"])
def test_an_extreme_comes_with_its_first_active_lane(engine, dtype):
    values = any_bits(dtype, 17)
    is_active = (values == values) & (np.arange(values.size) % 3 > 0)
    for name, find in (("reduce_max", np.argmax), ("reduce_min", np.argmin)):
        lane = np.flatnonzero(is_active)[find(values[is_active])]
        assert engine.reduce(name, dtype, values, is_active) == (values[lane], lane)
        assert engine.reduce(name, dtype, values)[1] == find(values)  # a NaN wins, in NumPy too
