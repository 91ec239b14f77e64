"""The rewriters of preprocessed Ascend C change only what they must, and move no line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.backends.ascend.cpu.rewrite import to_cxx
from npubench.backends.cpu.branches import with_probes
from npubench.backends.cpu.compiler import Compiler


@pytest.mark.parametrize(
    "text",
    [
        "void f(__ubuf__ T*);",
        "void f(__ubuf__ T*) const {}",
        "void f(__ubuf__ T a[], __ubuf__ T& b);",
        "__ubuf__ T* pointers[4];",
        "__ubuf__ T* f();",
        "typedef __ubuf__ T U; using V = __cbuf__ T;",
        "n = sizeof(__ubuf__ T*) * 2;",
        "f((__ubuf__ T*&)p, (__ubuf__ T**)q, reinterpret_cast<__ubuf__ T*&>(p));",
    ],
)
def test_a_memory_word_that_only_qualifies_a_type_is_dropped(text):
    assert to_cxx(text) == text.replace("__ubuf__", "").replace("__cbuf__", "")


def test_strings_are_left_alone():
    text = 'puts("__global__ k<<<1>>>(); __ubuf__ int a;");'
    assert to_cxx(text) == text


@pytest.mark.parametrize(
    "head, body, cores",
    [
        ("__global__ __vector__", "", "0, 1"),
        ("__cube__ __global__", "", "1, 0"),
        ("template <int N>\n__global__ __mix__(1,\n2)", "", "1, 2"),
        ('extern "C" __global__', "npubench_kernel_type(1, f(2));", "1, f(2)"),
        ("__cube__ void other(); __global__", "", "0, 1"),
    ],
)
def test_a_kernel_says_which_cores_it_runs_on(head, body, cores):
    assert f"describe_kernel({cores})" in to_cxx(f"{head} void k(int a = int{{}}) {{ {body} }}")


PIECES = [*'()[]{}<>*&,;=x0"\n', "::", '\n# 7 "a.asc"\n', "k<<<1,\n2>>>(", "reinterpret_cast<", "p.InitBuffer("]
PIECES += [f" {word} " for word in ("__ubuf__", "__cc__", "__global__", "__mix__", "__vector__", "extern", "alignas")]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_rewriting_half_written_code_keeps_every_line(text):
    assert to_cxx(text).count("\n") == text.count("\n")


STATEMENTS = [*"(){};;x\n", "if (x)", "if", "else", "do", "while (x)", "for (;x;)", "return;"]


@given(st.lists(st.sampled_from(STATEMENTS), max_size=20).map(" ".join))
def test_probing_half_written_code_keeps_every_line(tmp_path_factory, text):
    source = tmp_path_factory.getbasetemp() / "half_written.asc"
    source.write_text(text)
    probed = with_probes(f'# 1 "{source}"\n{text}', Compiler(("g++",), "g++ 12.2.0"))
    assert probed.count("\n") == text.count("\n") + 1
