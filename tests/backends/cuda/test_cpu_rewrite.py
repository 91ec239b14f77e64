"""Rewriting CUDA as C++: what is changed, what is left alone, and that every line keeps its number."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.backends.cuda.cpu.host_pass import with_host_bodies
from npubench.backends.cuda.cpu.rewrite import to_cxx


@pytest.mark.parametrize(
    "text",
    [
        'puts("k<<<1, 1>>>(x); __shared__ int a;");',
        'char c = \'"\'; puts(R"x(" k<<<1, 1>>>(x);\n)x");',
        "friend S& operator<<<T>(S&, A<B<C<T>>>(x));",
        "int my__shared__name, plasma;",
    ],
)
def test_text_that_only_looks_like_cuda_is_left_alone(text):
    assert to_cxx(text) == text


PIECES = [
    "k",
    "<<<",
    ">>>",
    "<",
    ">",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ";",
    "\n",
    "0",
    "::",
    '"',
    " __shared__ ",
    " asm ",
    " __global__ ",
    " __device__ ",
    " __launch_bounds__",
    " while ",
    " float a",
    "=",
]


@given(st.lists(st.sampled_from([*PIECES, "k<<<1,\n2>>>(", "extern ", '\n# 7 "a.cu"\n']), max_size=25).map("".join))
def test_rewriting_half_written_code_keeps_every_line(text):
    assert to_cxx(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("body", "unset"),
    [
        ("float a, b = 1, *c, d[2][N];", "a c d"),
        ("typename A<B, 2>::C a; ns::Pair<int, float> b, c(1); unsigned long long d;", "a b d"),
        ("alignas(16) T a[4]; decltype(x) b; const float* __restrict__ c;", "a b c"),
        ("int a = i < n, b; int c = x >> 1, d = f<A, B, C>(x), e;", "b e"),
        ("float a[2] = {0, 1}, b, c{1}, d[1]{{2}}; union { int i; float f; } e; { { int f; } }", "b e f"),
        ("if (x) { float a; } else x = 1, y; for (int i; i < n; ++i) {}", "a"),
        ("return x; goto end; delete p; x = y; a::b; *p; out << x; p->x; f(x); x * f(y);", ""),
        ("struct S { float a; void f() { int b; } }; union { int c; }; enum { D, E };", ""),
        ("static int a; __shared__ float b; extern int c; typedef float d; using ns::e;", ""),
    ],
)
def test_only_locals_with_no_first_value_are_filled(body, unset):
    assert re.findall(r"leave_unset\((\w+)\)", to_cxx(f"__device__ void f() {{ {body} }}")) == unset.split()
    assert "leave_unset" not in to_cxx(f"void on_host() {{ {body} }}")


@pytest.mark.parametrize(
    ("declaration", "names"),
    [
        ("__device__ float a, b[2] = {1, 2};", "a b"),
        ("static __constant__ __attribute__((aligned(16))) Table<int, sizeof(T)> a[N];", "a"),
        ("__device__ float (*a)(float) = f;", "a"),
        ("__device__ struct { int x; } a;", "a"),
        ("__device__ void f() { static __device__ int a; }", "a"),
        ("extern __device__ int a; __device__ int f(int); __device__ S::S() : x{1}, y(2) {}", ""),
        ("struct S { __device__ S& operator=(S) = default; __device__ bool operator<(S) const { return 1; } };", ""),
        ("auto f = [] __device__ (int) { return 1; };", ""),
    ],
)
def test_the_engine_learns_of_each_device_variable(declaration, names):
    text = to_cxx(declaration)
    assert re.findall(r'add_variable\("(\w+)"', text) == names.split()
    assert "__device__" not in text and "__constant__" not in text


WORDS = ["cvt", "ld", "st", "mov", "add", "atom", "setp", "shfl", "bar", ".f32", ".b32", ".f16x2", ".rn", ".v2", ".reg"]


@given(
    st.lists(st.sampled_from([*WORDS, " %0", " %1", " %9", ",", ";", "{", "}", "[", "]", " @p ", " 1.5"]), max_size=12)
)
def test_any_ptx_becomes_code_or_an_error_that_names_it(words):
    text = to_cxx(f'''asm("{"".join(words)}" : "=r"(a) : "r"(b));''')
    assert text.startswith(("do {", '::npubench_cpu::unsupported("inline PTX ('))


def test_only_host_functions_come_from_the_host_pass():
    text = '# 1 "a.cu"\nnamespace n { __global__ void k() { X; } struct S { int f() const { X; } }; }\nvoid g() { X; }'
    merged = with_host_bodies(text.replace("X", "device"), text.replace("X", "host"))
    assert re.findall("device|host", merged) == ["device", "host", "host"]
