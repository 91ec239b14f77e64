"""The PTX instructions that run on the CPU, each as C++ on the functions of ops/cpu/cuda/include/device/ptx.h."""

import re
from dataclasses import dataclass
from typing import Callable, Collection, Dict, List, Mapping, Sequence


class UnknownPtx(Exception):
    pass


@dataclass(frozen=True)
class _Type:
    element: str  # a C++ integer type, or the format of a float
    width: int  # of an element, in bits
    is_float: bool = False
    lanes: int = 1

    @property
    def storage(self) -> str:
        return f"uint{self.width * self.lanes}_t" if self.is_float else self.element

    def value(self, bits: str, lane: int = 0) -> str:
        shifted = f"{bits} >> {lane * self.width}"
        return f"widen<{self.element}>({shifted})" if self.is_float else f"{self.element}({shifted})"

    def bits(self, value: str, rounding: str = "nearest") -> str:
        if self.is_float:
            return f"narrow<{self.element}>({value}, Rounding::{rounding})"
        return f"uint64_t({self.element}({value}))"


_FLOATS = {"f64": ("Float64", 64), "f32": ("Float32", 32), "f16": ("HalfFormat", 16), "bf16": ("BFloatFormat", 16)}
_PAIRED = {"f16": _FLOATS["f16"], "bf16": _FLOATS["bf16"], "e4m3": ("E4M3Format", 8), "e5m2": ("E5M2Format", 8)}
_TYPES = {
    **{f"{kind}{n}": _Type(f"{'' if kind == 's' else 'u'}int{n}_t", n) for kind in "bus" for n in (8, 16, 32, 64)},
    **{name: _Type(element, width, True) for name, (element, width) in _FLOATS.items()},
    **{f"{name}x2": _Type(element, width, True, 2) for name, (element, width) in _PAIRED.items()},
    "pred": _Type("bool", 1),
}
_ROUNDINGS = {"rn": "nearest", "rz": "zero", "rp": "up", "rm": "down"}
_TO_WHOLE = {"rni": "rint", "rzi": "trunc", "rpi": "ceil", "rmi": "floor"}
# In the order in which they apply to a result.
_LIMITS = {"relu": "relu({})", "sat": "unit({})", "satfinite": "finite<{element}>({})"}
_SCOPES = ("cta", "cluster", "gpu", "sys", "gl")
_ORDERS = ("relaxed", "acquire", "release", "acq_rel", "sc")
_MEMORY_WORDS = ("global", "shared", "shared::cta", "local", "const", "weak", "volatile", *_SCOPES, *_ORDERS)
_CACHE_HINT = re.compile(r"nc|c[agsv]|lu|w[bt]|L[12]::.*")

_FLOAT_FORMULAS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "fma": "multiply_add<{element}>({0}, {1}, {2})",
    "mad": "multiply_add<{element}>({0}, {1}, {2})",
    "neg": "-{0}",
    "abs": "::fabs({0})",
    "max": "larger({0}, {1})",
    "min": "-larger(-{0}, -{1})",
    "max.NaN": "larger_or_nan({0}, {1})",
    "min.NaN": "-larger_or_nan(-{0}, -{1})",
    "copysign": "::copysign({1}, {0})",
    "rcp": "1 / {0}",
    "sqrt": "::sqrt({0})",
    "rsqrt": "1 / ::sqrt({0})",
    "ex2": "::exp2({0})",
    "lg2": "::log2({0})",
    **{name: f"::{name}({{0}})" for name in ("sin", "cos", "tanh")},
}
_INTEGER_FORMULAS = {
    "add": "uint64_t({0}) + {1}",
    "sub": "uint64_t({0}) - {1}",
    "mul.lo": "uint64_t({0}) * {1}",
    "mul.hi": "__int128({0}) * {1} >> {width}",
    "mad.lo": "uint64_t({0}) * {1} + {2}",
    "neg": "-uint64_t({0})",
    "max": "({0} > {1} ? {0} : {1})",
    "min": "({0} < {1} ? {0} : {1})",
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "not": "{0} ^ {element}(-1)",
    "shl": "__uint128_t({0}) << ::min(unsigned({1}), 64u)",
    "shr": "__int128({0}) >> ::min(unsigned({1}), 64u)",
    "lop3": "logic({0}, {1}, {2}, {3})",
    "prmt": "permute({0}, {1}, {2})",
    "bfe": "bit_field({0}, {1}, {2})",
}
_COMPARISONS = {"eq": "{0} == {1}", "ne": "{0} < {1} || {0} > {1}", "lt": "{0} < {1}", "le": "{0} <= {1}"}
_COMPARISONS.update(gt="{0} > {1}", ge="{0} >= {1}")
_SHUFFLES = {"idx": "__shfl_sync", "up": "__shfl_up_sync", "down": "__shfl_down_sync", "bfly": "__shfl_xor_sync"}


class Instruction:
    def __init__(self, name: str, operands: Sequence[str], registers: Mapping[str, str]) -> None:
        self.name, self.operands, self._registers = name, operands, registers
        self.opcode, *words = name.split(".")
        self.types = [_TYPES[word] for word in words if word in _TYPES]
        self.modifiers = [word for word in words if word not in _TYPES]

    def allow_only(self, *allowed: Collection[str]) -> None:
        if not all(any(word in words for words in allowed) for word in self.modifiers):
            raise UnknownPtx(self.name)

    def choice(self, table: Mapping[str, str], otherwise: str = "") -> str:
        return next((table[word] for word in self.modifiers if word in table), otherwise)

    def bits(self, operand: str) -> str:
        if operand in self._registers:
            return self._registers[operand]
        if found := re.fullmatch(r"0[fFdD]([0-9a-fA-F]{8,16})", operand):
            return f"0x{found[1]}ull"
        if found := re.fullmatch(r"(-?(?:0[xX][0-9a-fA-F]+|\d+))U?", operand):
            return f"uint64_t({found[1]})"
        if re.fullmatch(r"-?\d+\.\d*", operand):
            return self.types[-1].bits(operand)
        raise UnknownPtx(f"{self.name} with {operand}")

    def value(self, operand: str, of_type: _Type, lane: int = 0) -> str:
        return self._flushed(of_type.value(self.bits(operand), lane), of_type)

    def result(self, value: str, of_type: _Type) -> str:
        for word, limit in _LIMITS.items():
            if word in self.modifiers and of_type.is_float:
                value = limit.format(value, element=of_type.element)
        return of_type.bits(self._flushed(value, of_type), self.choice(_ROUNDINGS, "nearest"))

    def _flushed(self, value: str, of_type: _Type) -> str:
        is_flushed = "ftz" in self.modifiers and of_type.is_float and (self.opcode != "cvt" or of_type.width == 32)
        return f"flushed<{of_type.element}>({value})" if is_flushed else value

    def assign(self, operand: str, bits: str) -> str:
        return "" if operand == "_" else f"{self.bits(operand)} = {bits};"

    def pointer(self, operand: str) -> str:
        found = re.fullmatch(r"\[\s*([^\s+]+)\s*(?:\+\s*(\S+)\s*)?\]", operand)
        if not found:
            raise UnknownPtx(f"{self.name} with {operand}")
        address = f"{self.bits(found[1])} + {self.bits(found[2] or '0')}"
        return f"from_shared({address})" if {"shared", "shared::cta"} & set(self.modifiers) else address

    @property
    def access_kind(self) -> str:
        if self.opcode not in ("ld", "ldu", "st") or set(_ORDERS) & set(self.modifiers):
            return "AccessKind::block_atomic" if "cta" in self.modifiers else "AccessKind::atomic"
        return "AccessKind::is_volatile" if "volatile" in self.modifiers else "AccessKind::plain"

    @property
    def fence_before(self) -> str:
        return f"fence({self.access_kind}); " if {"release", "acq_rel"} & set(self.modifiers) else ""


def _members(operand: str) -> List[str]:
    return [each.strip() for each in operand.strip("{}").split(",")]


def _packed(lanes: Sequence[str], width: int) -> str:
    return " | ".join(f"{lane} << {i * width}" for i, lane in enumerate(lanes))


def _arithmetic(it: Instruction) -> str:
    (of_type,) = it.types
    formulas = _FLOAT_FORMULAS if of_type.is_float else _INTEGER_FORMULAS
    variants = [word for word in it.modifiers if f"{it.opcode}.{word}" in formulas]
    it.allow_only(variants, ("rn", "approx", "full", "ftz", "relu", "sat") if of_type.is_float else ())
    formula = formulas[".".join([it.opcode, *variants])]

    def lane(number: int) -> str:
        values = [it.value(operand, of_type, number) for operand in it.operands[1:]]
        return it.result(formula.format(*values, element=of_type.element, width=of_type.width), of_type)

    return it.assign(it.operands[0], _packed([lane(number) for number in range(of_type.lanes)], of_type.width))


def _convert(it: Instruction) -> str:
    it.allow_only(_ROUNDINGS, _TO_WHOLE, _LIMITS, ("ftz",))
    to, source = it.types
    # Of two operands, the first goes to the upper half.
    values = [it.value(operand, source, lane) for operand in reversed(it.operands[1:]) for lane in range(source.lanes)]
    values = [f"::{whole}({value})" if (whole := it.choice(_TO_WHOLE)) else value for value in values]
    if to.is_float and not source.is_float:
        values = [f"to_odd_double({value})" if to.width < 64 else value for value in values]
    elif not to.is_float and (source.is_float or "sat" in it.modifiers):
        values = [f"clamped_to<{to.element}>({value})" for value in values]
    return it.assign(it.operands[0], _packed([it.result(value, to) for value in values], to.width))


def _move(it: Instruction) -> str:
    it.allow_only()
    (of_type,), (targets, sources) = it.types, map(_members, it.operands)
    width = max(of_type.width * of_type.lanes, 8)
    source_part, target_part = _TYPES[f"b{width // len(sources)}"], _TYPES[f"b{width // len(targets)}"]
    whole = _packed([source_part.bits(it.bits(source)) for source in sources], source_part.width)
    assignments = (it.assign(target, target_part.value("whole", i)) for i, target in enumerate(targets))
    return f"const uint64_t whole = {whole}; {' '.join(assignments)}"


def _load_or_store(it: Instruction) -> str:
    it.allow_only(_MEMORY_WORDS, ("v2", "v4", "v8"), list(filter(_CACHE_HINT.fullmatch, it.modifiers)))
    (of_type,) = it.types
    address, registers = it.operands[:2] if it.opcode == "st" else it.operands[1::-1]
    members = _members(registers)
    shape, place = f"<{of_type.storage}, {len(members)}>", f"{it.pointer(address)}, {it.access_kind}"
    if it.opcode == "st":
        values = ", ".join(f"{of_type.storage}({it.bits(member)})" for member in members)
        return f"{it.fence_before}store{shape}({place}, {{{{{values}}}}});"
    assignments = (it.assign(member, f"loaded.items[{i}]") for i, member in enumerate(members))
    return f"const auto loaded = load{shape}({place}); {' '.join(assignments)}"


def _atomic(it: Instruction) -> str:
    (of_type,) = it.types
    formulas = {**(_FLOAT_FORMULAS if of_type.is_float else _INTEGER_FORMULAS), "exch": "{1}"}
    operations: Dict[str, str] = {
        name: formulas[name] for name in ("add", "min", "max", "and", "or", "xor", "exch") if name in formulas
    }
    it.allow_only(_MEMORY_WORDS, operations, ("noftz",))
    *targets, address, operand = it.operands
    pairs = [(of_type.value("old", lane), it.value(operand, of_type, lane)) for lane in range(of_type.lanes)]
    new = _packed([of_type.bits(it.choice(operations).format(*pair)) for pair in pairs], of_type.width)
    update = f"[&](uint64_t old) {{ return {new}; }}"
    call = f"atomically(({of_type.storage}*)({it.pointer(address)}), {update}, {it.access_kind})"
    return it.fence_before + (it.assign(targets[0], call) if targets else f"{call};")


def _compare(it: Instruction) -> str:
    it.allow_only(_COMPARISONS)
    target, first, second = it.operands
    (of_type,) = it.types
    if of_type.lanes > 1:
        raise UnknownPtx(it.name)
    return it.assign(target, it.choice(_COMPARISONS).format(it.value(first, of_type), it.value(second, of_type)))


def _select(it: Instruction) -> str:
    target, if_true, if_false, condition = it.operands
    return it.assign(target, f"{it.bits(condition)} ? {it.bits(if_true)} : {it.bits(if_false)}")


def _convert_address(it: Instruction) -> str:
    it.allow_only(("to", "global", "shared", "shared::cta"))
    offset = "0" if "global" in it.modifiers else "shared_window"
    return it.assign(it.operands[0], f"{it.bits(it.operands[1])} {'-' if 'to' in it.modifiers else '+'} {offset}")


def _shuffle(it: Instruction) -> str:
    it.allow_only(("sync",), _SHUFFLES)
    value, lane, segments, mask = (f"unsigned({it.bits(operand)})" for operand in it.operands[1:])
    return it.assign(it.operands[0], f"::{it.choice(_SHUFFLES)}({mask}, {value}, {lane}, 32 - ({segments} >> 8))")


def _barrier(it: Instruction) -> str:
    it.allow_only(("sync", "cta", "aligned", "warp"))
    if "warp" in it.modifiers:
        return f"::__syncwarp({it.bits(it.operands[0])});"
    if len(it.operands) > 1:
        raise UnknownPtx(f"{it.name} for some of the threads")
    return "::__syncthreads();"


def _fence(it: Instruction) -> str:
    it.allow_only(_SCOPES, _ORDERS)
    return f"fence({it.access_kind});"


_OPCODES: Dict[str, Callable[[Instruction], str]] = {
    **{name.partition(".")[0]: _arithmetic for name in (*_FLOAT_FORMULAS, *_INTEGER_FORMULAS)},
    **dict.fromkeys(("ld", "ldu", "st"), _load_or_store),
    **dict.fromkeys(("atom", "red"), _atomic),
    **dict.fromkeys(("bar", "barrier"), _barrier),
    **dict.fromkeys(("fence", "membar"), _fence),
    # These change only the timing.
    **dict.fromkeys(("prefetch", "prefetchu", "griddepcontrol", "nanosleep"), lambda it: ""),
    "cvt": _convert,
    "cvta": _convert_address,
    "mov": _move,
    "setp": _compare,
    "selp": _select,
    "shfl": _shuffle,
    "trap": lambda it: "::__trap();",
}


def translate(instruction: Instruction) -> str:
    try:
        return _OPCODES[instruction.opcode](instruction)
    except (KeyError, IndexError, ValueError):  # another opcode, or other types or operands than it takes here
        raise UnknownPtx(instruction.name) from None
