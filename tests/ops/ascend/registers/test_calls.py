"""Reg:: and the C API give what NumPy does. Each function here mirrors the CASE of its name in right_cases.h."""

import numpy as np
import pytest

from tests.ops.ascend.programs import run

INPUT = np.random.default_rng(5).bytes(1024)
EXPECTED = {}


class Start:
    def __init__(self, dtype):
        self.input = np.frombuffer(INPUT, dtype)
        self.a, self.b, self.r = self.input.reshape(4, -1)[:3]
        lanes = np.arange(self.a.size)
        self.thirds, self.ten = lanes % 3 == 0, lanes < 10


def case(dtype):
    return lambda function: EXPECTED.setdefault(function.__name__, lambda: function(Start(dtype)))


def placed(size, where, values):
    result = np.zeros(size, values.dtype)
    result[where] = values
    return result


def register(values):
    return placed(256 // values.itemsize, slice(values.size), values)


def zipped(*parts):
    return np.stack(parts, axis=1).ravel()


@case(np.int32)
def zeroing_and_merging(s):
    merged = np.where(s.thirds, s.a + s.b, s.r)
    return merged, np.where(s.ten, 5, merged), (s.a - s.b) * s.thirds, np.maximum(s.a, 0) * s.ten


@case(np.int32)
def fused(s):
    first = s.a * s.b + s.r
    return first, first * s.a + s.b, s.a * s.b, (s.a.astype(np.int64) * s.b >> 32).astype(np.int32)


@case(np.uint32)
def carries(s):
    return s.a + s.b, s.a + s.a + (s.a + s.b < s.a), s.b - s.b - (s.a < s.b)


RAMP = np.arange(64, dtype=np.float32) - 20.5


@case(np.float32)
def floats(s):
    falling = np.arange(64, 0, -1, dtype=np.float32)
    return RAMP / falling, 2 * RAMP + falling, register(RAMP[:10] - 0.5), np.maximum(RAMP, RAMP / 4)


@case(np.float32)
def narrowing_casts(s):
    halves, whole = RAMP.astype(np.float16), np.floor(RAMP).astype(np.int32)
    even, odd = placed(128, np.s_[:20:2], halves[:10]), placed(128, np.s_[1::6], halves[::3])
    return even, odd, whole, placed(256, np.s_[3::4], whole.clip(0).astype(np.uint8))


@case(np.int8)
def widening_casts(s):
    nibbles = zipped(s.a[1::4] << 4 >> 4, s.a[1::4] >> 4).astype(np.int16)
    return (s.a * s.thirds)[1::2].astype(np.int16), s.a[3::4].astype(np.int32), nibbles, s.a[128:].astype(np.int16)


@case(np.int64)
def pairs_of_registers(s):
    total = placed(64, slice(50), s.input[:50] + (1 << 32))
    return total, total.astype(np.uint32), (s.input[:64] >> 32).astype(np.int32)


@case(np.int16)
def reductions(s):
    largest = np.int16([s.a[::3].max(), 3 * s.a[::3].argmax()])
    least = np.where(s.thirds, s.a, np.int16(32767)).reshape(8, -1).min(axis=1)
    return register(np.int32([s.a[::3].sum()])), register(largest), register(least)


@case(np.int16)
def compare_and_select(s):
    before = (np.cumsum(s.a >= 0) - (s.a >= 0)).astype(np.int16)
    return np.where((s.a < s.b) & s.thirds, s.a, s.b), register(s.a[s.a >= 0]), before, register(s.b[:1].repeat(10))


@case(np.uint16)
def interleaving(s):
    return zipped(s.a, s.b), s.input[:256:2], s.input[1:256:2]


@case(np.uint8)
def permute_and_count(s):
    bins = 1 + np.bincount(s.a[::3], minlength=256).cumsum()[128:]
    return s.a[s.b], bins.astype(np.uint16), placed(256, np.s_[128:], s.a[::2])


@case(np.uint8)
def masks(s):
    bits, index = np.unpackbits(s.input, bitorder="little"), np.arange(256)
    x, y, thirds = bits[:256], bits[256:512], index % 6 == 0
    in_fours = bits[:512].reshape(-1, 2, 4)
    results = [thirds, (index % 2 == 0) & (index < 20), (x ^ y) * thirds, np.where(thirds, x, y)]
    results += [placed(256, np.s_[128:], x[::2]), placed(256, np.s_[::2], x[:128])]
    results += [zipped(x.reshape(-1, 2), y.reshape(-1, 2)), in_fours[:, 0].ravel(), in_fours[:, 1].ravel()]
    results += [x[:128].repeat(2), bits[:512:2], bits[384:512].repeat(2), index < 140, x[::2]]
    return [np.packbits(result, bitorder="little") for result in results]


@case(np.uint16)
def spread_loads(s):
    return s.a[3:4].repeat(128), s.a[:64].repeat(2), s.input[:256:2], s.a[8:16].repeat(16)


@case(np.uint8)
def widening_loads(s):
    return s.a[:64].astype(np.uint32), np.tile(s.a[32:64], 8), s.input[:512:2], s.input[1:512:2]


@case(np.uint32)
def spread_stores(s):
    packed = (s.a * s.thirds).astype(np.uint16), (s.a * s.ten).astype(np.uint8)
    return zipped(s.a, s.b), *packed, placed(2, 1, s.b[0])


@case(np.int32)
def blocks(s):
    return register(s.input[np.r_[0:8, 24:32]]), zipped(s.a.reshape(8, 8), (s.b * s.thirds).reshape(8, 8))


@case(np.int32)
def stepping_addresses(s):
    return s.input.reshape(4, -1)[[0, 2, 1, 3]]


@case(np.int32)
def unaligned(s):
    return [placed(256, np.r_[5:84, 99:106], s.input[np.r_[3:82, 101:108]])]


@case(np.int32)
def squeezed_stores(s):
    return register(np.concatenate([s.a[::3], s.b[::3]])), np.full(10, 44 * 4, np.int32)


@case(np.uint32)
def gather_and_scatter(s):
    indices = np.arange(126, -1, -2)
    gathered_blocks = s.input.reshape(-1, 8)[23:15:-1]
    return s.input[indices] * s.thirds, placed(128, indices[:10], s.a[:10]), gathered_blocks


@case(np.int32)
def ordered_without_a_note(s):
    return [np.where(s.ten, s.a, ~s.a)]


@case(np.int32)
def c_api_arithmetic(s):
    shifted = register(s.a[:32] >> 15)
    shorts = placed(128, np.s_[1::2], shifted.clip(-32768, 32767).astype(np.int16))
    return np.where(s.a > 0, s.b, s.r), shifted, shorts, s.a.reshape(8, 8).max(axis=1)


@case(np.int32)
def c_api_address_registers(s):
    return s.input.reshape(4, -1)[[0, 2, 1, 3]]


@case(np.int16)
def c_api_unaligned(s):
    return placed(256, np.s_[7:207], s.input[1:201]), s.a[8:16].repeat(16)


@case(np.int16)
def c_api_padded_rows(s):
    with_value = [np.pad(s.a[first : first + 10], (2, 4), constant_values=7) for first in (1, 51)]
    with_first = [np.pad(s.a[first : first + 10], (0, 6), constant_values=s.a[first]) for first in (0, 20)]
    return *(placed(32, np.s_[:16], row) for row in with_value), *with_first, s.a[:32].reshape(4, 8)[:, :4], *with_value


@case(np.int16)
def c_api_loops_and_dimensions(s):
    transposed = np.pad(s.a[:12].reshape(4, 3).T, ((1, 0), (0, 1)), constant_values=9)
    return s.a.reshape(-1, 16)[[0, 4, 1, 5]], transposed


@case(np.int16)
def c_api_scalars(s):
    return [np.int16([61, 2, 3, 3, 61, 5, -3])]


@pytest.fixture(scope="module")
def outputs(cases_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("registers")
    (folder / "input").write_bytes(INPUT)
    result = run(cases_program, folder / "input", folder / "results")
    assert (result.outcome.code, result.notes) == (0, ()), result
    found = dict(line.split() for line in (folder / "results").read_text().splitlines())
    assert found.keys() == EXPECTED.keys()
    return found


@pytest.mark.parametrize("name", EXPECTED)
def test_the_calls_give_what_numpy_does(outputs, name):
    wanted = b"".join(part.tobytes() for part in EXPECTED[name]()).ljust(1024, b"\0")
    np.testing.assert_array_equal(list(bytes.fromhex(outputs[name])), list(wanted))
