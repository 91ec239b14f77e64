"""The default and the edge inputs. Any stretch can be made by itself, and is the same on every machine."""

import math
import zlib
from functools import lru_cache
from typing import List

import numpy as np

from npubench.checking.bits import Array, round_to, values_of
from npubench.model.case import Case
from npubench.model.dtypes import DType
from npubench.model.operator import Operator, Span


def _hashed(index: Array, seed: int, stream: int) -> Array:
    """32 random bits for each index, by two rounds of multiply and fold."""
    key = zlib.crc32(f"{seed} {stream}".encode())
    bits = index * np.uint32(0x9E3779B1) + np.uint32(key)
    for multiplier in (0x85EBCA6B, 0xC2B2AE35):  # MurmurHash3's
        bits ^= bits >> 16
        bits *= np.uint32(multiplier)
        bits ^= np.uint32(key)
    return bits ^ bits >> 16


def _within(span: Span, bits: Array) -> Array:
    share = (bits >> 1).view(np.int32) * 2.0**-31
    if span.geometric:
        # Linear between powers of two, which needs no library function whose last bit might differ.
        low, high = np.array([span.low, span.high], np.float64).view(np.int64)
        values = (low + (share * float(high - low)).astype(np.int64)).view(np.float64)
    else:
        values = span.low + share * (span.high - span.low)
    return values * (1 - 2 * (bits & 1).view(np.int32)) if span.mirrored else values


def random_values(case: Case, operator: Operator, start: int, count: int) -> List[Array]:
    index = np.arange(start, start + count, dtype=np.uint32)
    if operator.axis is not None:
        rows, columns = np.divmod(index, np.uint32(case.shape[1]))
        line, place = (rows, columns) if operator.axis == 1 else (columns, rows)
        make = _terms if operator.summed else _contenders
        return [make(line, place, case.shape[operator.axis], case.seed)]
    operands = [_within(span, _hashed(index, case.seed, i)) for i, span in enumerate(operator.domain)]
    if operator.plant:
        eighth = slice((3 - start) % 8, None, 8)
        for operand, planted in zip(operands, operator.plant(*(values[eighth] for values in operands))):
            operand[eighth] = planted
    return operands


def _terms(line: Array, place: Array, length: int, seed: int) -> Array:
    """Small non-zero integers whose sum stays small however many there are.

    Each is the step between two levels, so a line's sum is its last level less its first: exact in
    every dtype and order. Those two lie beyond all others, so a dropped head or tail changes the sum,
    and the levels climb slowly, so a long stretch dropped from the middle does too.
    """

    def level(at: Array) -> Array:
        bits = _hashed(line * np.uint32(length + 1) + at, seed, 0)
        odd = (at & 1).view(np.int32)  # neighbours differ in parity, so no step is zero
        pick = (((bits >> 16) * (17 - odd).view(np.uint32)) >> 16).view(np.int32)
        climb = 2 * (at // np.uint32(length // 64 + 1)).view(np.int32)
        return climb + np.where(at == 0, -17 - pick, np.where(at == length, 17 + pick, 2 * pick - 16 + odd))

    sign = 1 - 2 * (_hashed(line, seed, 1) & 1).view(np.int32)
    return (sign * (level(place + np.uint32(1)) - level(place))).astype(np.float64)


def _contenders(line: Array, place: Array, length: int, seed: int) -> Array:
    """Each line's maximum is last, first or anywhere, in turn; every second line is all negative."""
    values = _within(Span(-64, -16), _hashed(line * np.uint32(length) + place, seed, 0))
    own = _hashed(line, seed, 1)
    turn = (line + np.uint32(seed % 3)) % 3
    winner = np.where(turn == 0, length - 1, np.where(turn == 1, 0, own % np.uint32(length)))
    return np.where(place == winner, -1.0 - (own >> 29), values) + 40.0 * (line % 2 == 0)


@lru_cache(maxsize=None)
def edge_bits(operator: Operator, dtype: DType) -> Array:
    """Values on which ports go wrong, each with both signs. Binary operators get every pair."""
    half_ulp = dtype.epsilon / 2  # 1 + half_ulp and 1 + 3 half_ulp are ties of add
    values = [0.0, 1.0, 0.5, 1.5, 2.0, 2.5, 3.0, 1 - half_ulp, 1 + dtype.epsilon, half_ulp, 3 * half_ulp]
    values += [0.5 - half_ulp / 2, 1 / dtype.epsilon + 1, 1e-40, 1e-4, math.sqrt(dtype.max_finite)]
    values += [dtype.min_subnormal, dtype.min_normal - dtype.min_subnormal, dtype.min_normal]
    values += [dtype.max_finite, math.inf, *operator.edges]
    values += [end for span in operator.domain for end in (span.low, span.high)]
    signed = [sign * value for value in values for sign in (1, -1)] + [math.nan]
    return np.array(list(dict.fromkeys(round_to(np.array(signed), dtype).tolist())), f"<u{dtype.size_bytes}")


def edge_values(case: Case, operator: Operator, dtype: DType, start: int, count: int) -> List[Array]:
    edges = values_of(edge_bits(operator, dtype), dtype)
    index = np.arange(start, start + count)
    if operator.axis is not None:  # each line is one pair, so no order of adding is better than another
        pair, second = np.divmod(index, 2) if operator.axis == 1 else np.divmod(index, case.shape[1])[::-1]
        return [edges[np.where(second, pair, pair // len(edges)) % len(edges)]]
    if operator.arity == 1:
        return [edges[index % len(edges)]]
    return [edges[index // len(edges) % len(edges)], edges[index % len(edges)]]
