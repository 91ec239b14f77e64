"""Turns inline PTX into C++, with each register as 64 bits. What it lacks is an error only if it runs."""

import re
from typing import Dict, List

from npubench.backends.cpu import rewriting
from npubench.backends.cuda.cpu.ptx_instructions import Instruction, UnknownPtx, translate

_SPECIAL_REGISTERS = {
    "%laneid": "lane()",
    "%warpid": "thread_rank() / 32",
    "%lanemask_eq": "1u << lane()",
    "%lanemask_lt": "(1u << lane()) - 1",
    "%lanemask_le": "(2u << lane()) - 1",
    "%lanemask_gt": "~1u << lane()",
    "%lanemask_ge": "~0u << lane()",
    **{
        f"%{register}.{axis}": f"{variable}.{axis}"
        for register, variable in {
            "tid": "threadIdx",
            "ntid": "blockDim",
            "ctaid": "blockIdx",
            "nctaid": "gridDim",
        }.items()
        for axis in "xyz"
    },
}
# The kernel may have variables of these names, so each gets its namespace.
_ENGINE_NAME = re.compile(
    r"(?<![\w:.])(?:(?!(?:if|bool|u?int\d+_t|unsigned|__\w+)\b)\w+(?=\(|<\w|::)|\w+Format|Float\d+|shared_window)\b"
)
_OPERAND = re.compile(r'"([=+]?)&?\w+"\s*\((.*)\)\s*', re.S)
_INSTRUCTION = re.compile(r"(?:@(?P<negated>!?)(?P<guard>\S+)\s+)?(?P<name>[a-z][\w.:]*)\s*(?P<operands>.*)", re.S)


def to_cxx(inside: str) -> str:
    """`inside` is what stands between the statement's parentheses. The result is a statement without its semicolon."""
    try:
        return _translate(inside)
    except UnknownPtx as unknown:
        name = re.sub(r"[^\w.:%]", " ", str(unknown))[:80].strip()
        return f'::npubench_cpu::unsupported("inline PTX ({name})")'


def _sections(inside: str) -> List[str]:
    """The code, the outputs and the inputs."""
    sections, start = [], 0
    for token in rewriting.outer_tokens(inside, 0):
        if token[0] in (":", "::"):
            sections += [inside[start : token.start()], *[""] * (len(token[0]) - 1)]
            start = token.end()
    return [*sections, inside[start:], "", ""][:3]


def _translate(inside: str) -> str:
    strings, *lists = _sections(inside)
    code = "".join(token[0][1:-1] for token in rewriting.tokens(strings, 0, len(strings)))
    code = re.sub(r"//.*|/\*.*?\*/", "", code.replace("\\n", "\n").replace("\\t", " ").replace("%%", "%"))
    registers: Dict[str, str] = {name: f"uint64_t({value})" for name, value in _SPECIAL_REGISTERS.items()}
    before, after = [], []
    operands = [each for section in lists for each in rewriting.split_at_commas(section) if each.strip()]
    for number, operand in enumerate(operands):
        found = _OPERAND.fullmatch(operand.strip())
        if not found:
            raise UnknownPtx(operand)
        register = registers[f"%{number}"] = f"npubench_{number}"
        value = f"({found[2]})"
        if found[1]:
            before.append(f"auto&& {register}_target = {value};")
            after.append(f"assign({register}_target, {register});")
            value = f"{register}_target"
        first = "unset()" if found[1] == "=" else f"bits({value})"
        before.append(f"uint64_t {register} = ::npubench_cpu::ptx::{first};")
    statements = [_statement(each, registers) for each in _split_statements(code)]
    steps = _ENGINE_NAME.sub(r"::npubench_cpu::ptx::\g<0>", " ".join([*statements, *after]))
    return f"do {{ {' '.join(before)} {steps} }} while (false)"


def _split_statements(code: str) -> List[str]:
    """Without the braces of scopes. Those of a vector operand never start a statement."""
    return [statement for each in code.split(";") if (statement := each.lstrip("{} \n").rstrip())]


def _statement(text: str, registers: Dict[str, str]) -> str:
    if declared := re.fullmatch(r"\.reg\s*\.\w+\s+(.*)", text, re.S):
        names = [name.strip() for name in declared[1].split(",") if name.strip() not in registers]
        registers.update({name: f"npubench_{len(registers)}_{i}" for i, name in enumerate(names)})
        return " ".join(f"uint64_t {registers[name]} = unset();" for name in names)
    found = _INSTRUCTION.fullmatch(text)
    if not found:
        raise UnknownPtx(text)
    operands = [each.strip() for each in rewriting.split_at_commas(found["operands"]) if each.strip()]
    instruction = Instruction(found["name"], operands, registers)
    step = f"{{ {translate(instruction)} }}"
    return f"if ({found['negated']}{instruction.bits(found['guard'])}) {step}" if found["guard"] else step
