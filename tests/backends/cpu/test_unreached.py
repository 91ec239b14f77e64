"""A PASS names the lines that no thread reached, on both CPU engines."""

import re

from tests.backends.cpu.conftest import ENTRY, line_of

# The same text is a kernel for both sides. Each line with NEVER is not reached where the size is a multiple of 4.
SOURCE = """#include <assert.h>
#include "npubench.h"
#ifdef __NPU_ARCH__
#include "kernel_operator.h"
#define KERNEL __global__ __vector__
#define ONE_THREAD 1, 0, stream
#else
#define KERNEL __global__
#define ONE_THREAD 1, 1, 0, stream
#endif

constexpr int log2_of(int n) {
  int bits = 0;
  while (n > 1) n /= 2, ++bits;
  return bits;
}

template <class T, bool kTwice>
KERNEL void plus_one(const T* x, T* out, int total) {
  static_assert(log2_of(8) == 3, "");
  assert(total > 0);
  if (total < 0) return;
  if (total > 1 << 30) {
    printf("too large");
    return;
  }
  if (kTwice) out[0] = x[0];
  if (sizeof(T) == 2) out[0] = x[0];
  if constexpr (sizeof(T) == 8) {
    if (total > 1) out[0] = x[0];
  }
  int i = 0;
  for (; i + 4 <= total; i += 4)
    for (int j = i; j < i + 4; ++j) out[j] = x[j] + 1;
  for (; i < total; ++i) {
    const T value = x[i];  // NEVER: the tail
    out[i] = value + 1;    // NEVER
  }
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  int total = call["x"].size(), limit = total;
  if (limit > 1 << 30) limit = 1 << 30;
  if (call["x"].dtype() == npubench::DType::float64)
    plus_one<double, false><<<ONE_THREAD>>>(call["x"].data<double>(), call["out"].data<double>(), total);
  else if (total % 4 == 0)
    plus_one<float, false><<<ONE_THREAD>>>(call["x"].data<float>(), call["out"].data<float>(), total);
  else
    plus_one<float, true><<<ONE_THREAD>>>(call["x"].data<float>(), call["out"].data<float>(), total);  // NEVER: other
}
"""


def test_a_pass_names_the_lines_that_never_ran_and_a_size_that_reaches_them(bench, mine):
    (mine / "k.py").write_text(ENTRY)
    for ending in (".asc", ".cu"):
        (mine / f"k{ending}").write_text(SOURCE)
    bench.env["NPUBENCH_CUDA"] = "cpu"
    record = bench.record("k")
    tail, other = line_of("NEVER: the tail", SOURCE), line_of("NEVER: other", SOURCE)
    for side, name in (("npu", "k.asc"), ("cuda", "k.cu")):
        assert record[side]["status"] == "PASS"
        assert record[side]["unreached"] == {str(mine / name): [tail, tail + 1, other]}
        (note,) = (note for note in record[side]["notes"] if "no thread reached" in note)
        assert f"{name}:{tail}-{tail + 1}, {name}:{other}," in note
    sizes = re.search(r"try --size (\S+)", note)[1]
    assert sizes.startswith("1025,")
    assert "no thread reached" in bench("run", "k", "--size", "4,8,12,16,20").stdout
    assert "no thread reached" not in bench("run", "k", "--size", "4,8,12,16,1025").stdout
    (mine / "k.py").write_text(f"{ENTRY}\n_right = reference\nreference = lambda x: _right(x) + x.size % 4\n")
    assert "no thread reached" not in bench("run", "k", "--size", "4,8,12,16,1025", code=1).stdout  # a FAIL reached it
