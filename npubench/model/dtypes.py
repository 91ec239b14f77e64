"""The types of a tensor's elements, and the names that people call them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Tuple

from npubench.model.errors import UsageError


@dataclass(frozen=True)
class DType:
    name: str
    aliases: Tuple[str, ...]
    size_bytes: int
    acl_code: int
    marker: int  # the bits that an output starts with; for a float a signalling NaN, which no arithmetic produces
    fraction_bits: int = 0  # this and all below are for floats only
    max_exponent: int = 0
    rtol: float = 0.0
    has_infinity: bool = True  # float8_e4m3fn has none, and uses its largest exponent for numbers

    @property
    def is_float(self) -> bool:
        return bool(self.fraction_bits)

    @property
    def is_float8(self) -> bool:
        return self.is_float and self.size_bytes == 1

    @property
    def has_marker(self) -> bool:
        """Whether some bits can be no result. Other outputs start as values that are wrong at each element."""
        return self.name == "bool" or (self.is_float and self.has_infinity)

    @property
    def integer_range(self) -> Tuple[int, int]:
        if self.name.startswith("int"):
            return -self.sign_bit, self.sign_bit - 1
        return 0, 1 if self.name == "bool" else 2 * self.sign_bit - 1

    @property
    def sign_bit(self) -> int:
        return 1 << (8 * self.size_bytes - 1)

    @property
    def quiet_bit(self) -> int:
        return 1 << (self.fraction_bits - 1)

    @property
    def infinity_bits(self) -> int:
        return self.sign_bit - (1 << self.fraction_bits)

    @property
    def nan_bits(self) -> int:
        """Of the canonical NaN."""
        return self.infinity_bits | self.quiet_bit if self.has_infinity else self.sign_bit - 1

    @property
    def epsilon(self) -> float:
        return 2.0**-self.fraction_bits

    @property
    def min_normal(self) -> float:
        bias = self.max_exponent if self.has_infinity else self.max_exponent - 1
        return 2.0 ** (1 - bias)

    @property
    def min_subnormal(self) -> float:
        return self.min_normal * self.epsilon

    @property
    def max_finite(self) -> float:
        steps_below_two = 1 if self.has_infinity else 2  # the last step is its NaN
        return (2 - steps_below_two * self.epsilon) * 2.0**self.max_exponent


FLOAT32 = DType("float32", ("fp32", "f32", "float", "single"), 4, 0, 0x7FA5C3D2, 23, 127, 2**-13)
FLOAT16 = DType("float16", ("fp16", "f16", "half"), 2, 1, 0x7D5A, 10, 15, 2**-9)
BFLOAT16 = DType("bfloat16", ("bf16", "bfloat"), 2, 27, 0x7FA5, 7, 127, 2**-6)
FLOAT64 = DType("float64", ("fp64", "f64", "double"), 8, 11, 0x7FF5C3D2A5C3D2A5, 52, 1023, 2**-30)
# Their rtol is that of bfloat16, through which a kernel may well pass its values. rule.py adds their own rounding.
FLOAT8_E4M3FN = DType("float8_e4m3fn", ("e4m3", "fp8_e4m3", "fp8_e4m3fn"), 1, 36, 0xFF, 3, 8, 2**-6, has_infinity=False)
FLOAT8_E5M2 = DType("float8_e5m2", ("e5m2", "fp8_e5m2"), 1, 35, 0x7D, 2, 15, 2**-6)
BOOL = DType("bool", ("boolean",), 1, 12, 0xA5)
UINT8 = DType("uint8", ("u8",), 1, 4, 0xA5)
INT8 = DType("int8", ("i8",), 1, 2, 0xA5)
INT16 = DType("int16", ("i16", "short"), 2, 6, 0xA5C3)
INT32 = DType("int32", ("i32", "int"), 4, 3, 0xA5C3D2A5)
INT64 = DType("int64", ("i64", "long"), 8, 9, 0xA5C3D2A5C3D2A5C3)
_FLOATS = (FLOAT32, FLOAT16, BFLOAT16, FLOAT64, FLOAT8_E4M3FN, FLOAT8_E5M2)
DTYPES = {dtype.name: dtype for dtype in (*_FLOATS, BOOL, UINT8, INT8, INT16, INT32, INT64)}
USUAL_DTYPES = (FLOAT32.name, FLOAT16.name, BFLOAT16.name)  # those of an entry that names none


@lru_cache(maxsize=256)
def parse_dtype(text: str) -> DType:
    """Accepts the usual spellings, also as torch.float16 or DT_BF16."""
    name = text.strip().lower()
    for prefix in ("torch.", "numpy.", "np.", "dt_", "acl_"):
        name = name[len(prefix) :] if name.startswith(prefix) else name
    for dtype in DTYPES.values():
        if name == dtype.name or name in dtype.aliases:
            return dtype
    raise UsageError(f"unknown dtype {text!r}: use {', '.join(DTYPES)}")
