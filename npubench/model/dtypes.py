"""The three floating-point formats, and the names that people call them."""

from dataclasses import dataclass
from typing import Tuple

from npubench.model.errors import UsageError


@dataclass(frozen=True)
class DType:
    name: str
    aliases: Tuple[str, ...]
    size_bytes: int
    fraction_bits: int
    max_exponent: int
    rtol: float
    marker: int  # a signalling NaN, which no arithmetic produces
    acl_code: int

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
    def epsilon(self) -> float:
        return 2.0**-self.fraction_bits

    @property
    def min_normal(self) -> float:
        return 2.0 ** (1 - self.max_exponent)

    @property
    def min_subnormal(self) -> float:
        return self.min_normal * self.epsilon

    @property
    def max_finite(self) -> float:
        return (2 - self.epsilon) * 2.0**self.max_exponent


FLOAT32 = DType("float32", ("fp32", "f32", "float", "single"), 4, 23, 127, 2**-13, 0x7FA5C3D2, 0)
FLOAT16 = DType("float16", ("fp16", "f16", "half"), 2, 10, 15, 2**-9, 0x7D5A, 1)
BFLOAT16 = DType("bfloat16", ("bf16", "bfloat"), 2, 7, 127, 2**-6, 0x7FA5, 27)
DTYPES = {dtype.name: dtype for dtype in (FLOAT32, FLOAT16, BFLOAT16)}


def parse_dtype(text: str) -> DType:
    """Accepts the usual spellings, also as torch.float16 or DT_BF16."""
    name = text.strip().lower()
    for prefix in ("torch.", "numpy.", "np.", "dt_", "acl_"):
        name = name[len(prefix) :] if name.startswith(prefix) else name
    for dtype in DTYPES.values():
        if name == dtype.name or name in dtype.aliases:
            return dtype
    raise UsageError(f"unknown dtype {text!r}: use float32, float16 or bfloat16")
