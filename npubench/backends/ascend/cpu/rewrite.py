"""Turns preprocessed Ascend C into C++: launches, kinds of kernels, and the words that name a core's memories."""

import re
from functools import partial
from typing import Dict, Optional

from npubench.backends.ascend.cpu import overloads
from npubench.backends.cpu import rewriting
from npubench.backends.cpu.rewriting import Edit, Rule, end_of, line_breaks, one_line, outer_tokens, statement_start

_ENGINE = "::npubench_cpu::ascend"
_SPACES = {
    "__ubuf__": "ub",
    "__cbuf__": "l1",
    "__ca__": "l0a",
    "__cb__": "l0b",
    "__cc__": "l0c",
    "__biasbuf__": "bias",
    "__fbuf__": "fixpipe",
}
_MEMORY = rf"\b(?:{'|'.join(_SPACES)})\b"
_CORES = {"__vector__": "0, 1", "__cube__": "1, 0"}  # the cube and vector cores of one block
_LOOK_BACK = 200  # characters: enough for the qualifiers before a memory word
_BEFORE_A_CAST = re.compile(r"(?:^|[^\w\s]|\b(?:return|else|do))\s*\([\w\s:]*\Z")
_BEFORE_A_NAMED_CAST = re.compile(r"\breinterpret_cast\s*<(?=[\w\s:]*\Z)")
_BEFORE_A_NAMESPACE = re.compile(r'(?:\bnamespace\b[\w\s:]*|\bextern\s*"C"\s*)\Z')
_OPERAND = re.compile(r"\s*(?:#.*\s*)*(?!(?:const|noexcept|override|__attribute__)\b|->)[\w(&*+\-~:]")
_LOOP = re.compile(r"\bfor\s*\([\w\s:]*?(?P<counter>\w+)\s*=(?P<first>[^;,]+)")
_ATTRIBUTE = re.compile(r"\b(?:__attribute__|alignas|decltype)\s*(?=\()")


def to_cxx(text: str) -> str:
    # The first pass reads words that the second removes.
    first_pass: Dict[str, Rule] = {
        rewriting.LAUNCH: partial(rewriting.launch, f"{_ENGINE}::configure"),
        r"\b__global__\b": _kernel,
        r"\b__simd_vf__\b": _vector_function,
        r"\basc_(?:update_addr|create_iter)_reg_b(?:8|16|32)\s*\(": _address_register,
        r"(?:\.|->)\s*(?:template\s+)?InitBuffer\s*\(": _name_the_buffer,
    }
    text = overloads.told_apart(text)
    if "__launch_bounds__" in text:
        text = rewriting.rewrite(text, {r"\b__launch_bounds__\b": _launch_bounds})
    text = rewriting.rewrite(text, first_pass)
    return rewriting.rewrite(text, {_MEMORY: _memory, r"\b__(?:vector|cube)__\b": _drop, r"\b__mix__\b": _drop_call})


def _drop(text: str, word: int, after: int) -> Edit:
    return word, after, ""


def _drop_call(text: str, word: int, after: int) -> Edit:
    end = end_of(text, after, ")")
    return word, end, line_breaks(text[word:end])


def _arguments_of(name: str, text: str) -> Optional[str]:
    found = re.search(rf"\b{name}\s*(?=\()", text)
    return one_line(text[found.end() + 1 : end_of(text, found.end(), ")") - 1]) if found else None


def _kernel(text: str, word: int, after: int) -> Edit:
    """The engine calls a kernel once before a launch, to ask which cores it runs on."""
    opening = next(token for token in outer_tokens(text, after) if token[0] in "{;")
    if opening[0] == ";":
        return word, after, ""
    head = text[statement_start(text, word) : opening.start()]
    body = text[opening.start() : end_of(text, opening.start(), "}")]
    cores = (
        _arguments_of("__mix__", head)
        or next((cores for kind, cores in _CORES.items() if re.search(rf"\b{kind}\b", head)), None)
        or _arguments_of("npubench_kernel_type", body)
        or _CORES["__vector__"]
    )
    return word, opening.end(), f"{text[after : opening.end()]} if ({_ENGINE}::describe_kernel({cores})) return;"


def _launch_bounds(text: str, word: int, after: int) -> Edit:
    end = end_of(text, after, ")")
    opening = next(token for token in outer_tokens(text, end) if token[0] in "{;")
    if opening[0] == ";":
        return _drop_call(text, word, after)
    head = line_breaks(text[word:end]) + text[end : opening.end()]
    return word, opening.end(), f"{head} {_ENGINE}::limit_threads{one_line(text[after:end])};"


def _vector_function(text: str, word: int, after: int) -> Edit:
    """A kernel may call such a function as it calls any other, so the function tells the engine when it runs."""
    opening = next(token for token in outer_tokens(text, after) if token[0] in "{;")
    if opening[0] == ";":
        return word, after, ""
    return word, opening.end(), f"{text[after : opening.end()]} const {_ENGINE}::FunctionScope npubench_scope;"


def _address_register(text: str, word: int, after: int) -> Edit:
    """The hardware multiplies its strides by the turns of the loops around it. Here their counters give those."""
    counters = []
    for loop in _LOOP.finditer(text, max(text.rfind("__simd_vf__", 0, word), 0), word):
        body = end_of(text, loop.start(), ")")
        if next(token for token in outer_tokens(text, body) if token[0] in "};").end() > word:
            counters.append(f"int64_t({loop['counter']} - ({one_line(loop['first'])}))")
    if not counters:
        return word, after, text[word:after]
    return (
        word,
        after,
        f"{_ENGINE}::offset_in_loops({{{', '.join(reversed(counters))}}}, {line_breaks(text[word:after])}",
    )


def _name_the_buffer(text: str, word: int, inside: int) -> Edit:
    """So that a fault can say "a buffer of out_queue"."""
    first, *others = rewriting.split_at_commas(text[inside : end_of(text, inside - 1, ")") - 1])
    name = re.sub(r"^this ?-> ?", "", one_line(first))
    if not others or re.search(r'[{"\\]', name):
        return inside, inside, ""
    return inside, inside + len(first), f'({_ENGINE}::name_next_buffer("{name}"), {first})'


def _memory(text: str, word: int, after: int) -> Edit:
    space = f"{_ENGINE}::Space::{_SPACES[text[word:after]]}"
    edit = _cast(text, word, after, space) or _named_cast(text, word, after, space)
    return edit or _variables(text, word, after, space) or (word, after, "")


def _is_pointer(type_name: str) -> bool:
    """True for T* and T (*)[N], but not for T** or T*&, which point at a pointer."""
    return bool(re.search(r"(?:^|[\w>)])\s*(?:\*(?:\s*(?:const|__restrict_*))*|\(\s*\*\s*\)\s*\[.*\])$", type_name))


def _cast(text: str, word: int, after: int, space: str) -> Optional[Edit]:
    """In `(__ubuf__ T*)x`, x may be an integer: an address in that memory."""
    if not _BEFORE_A_CAST.search(text[max(word - _LOOK_BACK, 0) : word]):
        return None
    end = end_of(text, after, ")")
    if not (_is_pointer(one_line(text[after : end - 1])) and _OPERAND.match(text, end)):
        return None
    return word, end, f"{re.sub(_MEMORY, '', text[after:end])}({_ENGINE}::LocalAddress<{space}>)"


def _named_cast(text: str, word: int, after: int, space: str) -> Optional[Edit]:
    cast = _BEFORE_A_NAMED_CAST.search(text, max(word - _LOOK_BACK, 0), word)
    if not cast:
        return None
    angles = 1
    for token in outer_tokens(text, after):
        angles += {"<": 1, ">": -1}.get(token[0], 0)
        if not angles or token[0] == ";":
            break
    if angles or not _is_pointer(one_line(text[after : token.start()])):
        return None
    return cast.start(), after, f"{_ENGINE}::local_cast<{space}, {line_breaks(cast[0])}{text[cast.end() : word]}"


def _without_attributes(text: str) -> str:
    while found := _ATTRIBUTE.search(text):
        text = text[: found.start()] + text[end_of(text, found.end(), ")") :]
    return text


def _declares_variables(text: str, word: int, after: int) -> bool:
    """Not a pointer or a reference, which lives on the stack, and not a parameter, a function or a type."""
    before = _without_attributes(one_line(text[statement_start(text, word) : word]))
    if not re.fullmatch(r"[\w\s:]*", before) or re.search(r"\b(?:typedef|using)\b", before):
        return False
    end = next(token for token in outer_tokens(text, after) if token[0] in ("*", "&", "=", "{", ";"))
    rest = _without_attributes(one_line(text[after : end.start()]))
    return end[0] == ";" and not any(token[0] == "(" for token in outer_tokens(rest, 0))


def _is_in_a_function(text: str, position: int) -> bool:
    depth = 0
    for brace in re.finditer("[{}]", text[:position][::-1]):
        depth += 1 if brace[0] == "}" else -1
        if depth < 0:
            opening = position - brace.end()
            return not _BEFORE_A_NAMESPACE.search(text[max(opening - _LOOK_BACK, 0) : opening])
    return False


def _variables(text: str, word: int, after: int, space: str) -> Optional[Edit]:
    """`__ubuf__ float a[8];` becomes a type and a reference. It is not static, since each core has its own memory."""
    if not _declares_variables(text, word, after):
        return None
    variables = rewriting.read_variables(text, word, after)
    statements = [variables.typedef]
    for name in variables.names:
        own = rewriting.type_name(name)
        if variables.is_extern and _is_in_a_function(text, word):  # as a real array, it also suits a template's T*
            statements.append(f"{own}& {name} = *({own}*){_ENGINE}::dynamic_memory();")
        elif variables.is_extern:
            statements.append(f"const {_ENGINE}::DynamicArray<::std::remove_extent_t<{own}>> {name}{{}};")
        else:  # the lambda's type tells one declaration from another
            memory = f'{_ENGINE}::static_array({space}, "{name}", sizeof({own}), [] {{}})'
            statements.append(f"{own}& {name} = *({own}*){memory};")
    return variables.start, variables.end, " ".join(statements) + line_breaks(text[variables.start : variables.end])
