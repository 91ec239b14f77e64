import pytest

ENTRY = """from npubench import Input

shape = (1024,)
dtypes = ["float32"]
attributes = {"mode": "right"}


def inputs(shape, dtype):
    return {"x": Input(shape, dtype, range=(-4, 4))}


def reference(x):
    return x + 1
"""
# The attribute `mode` chooses a way to go wrong, so that one build serves many tests.
KERNEL = """#include "kernel_operator.h"
#include "npubench.h"
#include "step.h"
using namespace AscendC;

__global__ __vector__ void plus_one(__gm__ float* x, __gm__ float* out, uint32_t total, char mode) {
  GlobalTensor<float> from, to;
  from.SetGlobalBuffer(x, total);
  to.SetGlobalBuffer(out, total);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 1024 * sizeof(float));
  LocalTensor<float> tile = buffer.Get<float>();
  for (uint32_t start = GetBlockIdx() * 1024; start < total; start += GetBlockNum() * 1024) {
    const uint32_t count = total - start < 1024 ? total - start : 1024;
    DataCopyPad(tile, from[start], DataCopyExtParams{1, count * 4, 0, 0, 0}, DataCopyPadExtParams<float>{});
    PipeBarrier<PIPE_ALL>();
    Adds(tile, tile, float(STEP), count);  // the sum
    mode == 'u' ? void() : PipeBarrier<PIPE_ALL>();
    DataCopyPad(to[start], tile, DataCopyExtParams{1, count * 4, 0, 0, 0});  // the store
    PipeBarrier<PIPE_ALL>();
  }
  while (mode == 'l') continue;  // the loop
  for (int i = 0; mode == 'p' && i < 30000; ++i) printf("ERROR: line %d of many\\n", i);
  mode == 'c' ? void(total / GetBlockIdx() ? *x = 0 : 0) : void();  // the crash
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  const char mode = *call.attribute<const char*>("mode");
  if (mode == 's') npubench::skip("not this one");
  plus_one<<<mode == 'm' ? 65535 : 1, nullptr, stream>>>(call["x"].data<float>(), call["out"].data<float>(),
                                                         call["x"].size(), mode);
}
"""


def line_of(mark, text=KERNEL):
    return text[: text.index(mark)].count("\n") + 1


def write_plus_one(folder):
    folder.mkdir(exist_ok=True)
    (folder / "plus.py").write_text(ENTRY)
    (folder / "plus.asc").write_text(KERNEL)
    (folder / "step.h").write_text("#define STEP 1\n")
    return folder


@pytest.fixture
def mine(bench):
    """A folder for a test to edit. `bench` uses it, with the Ascend engine alone."""
    bench.env.update(NPUBENCH_OPS_DIR=str(bench.folder / "mine"), NPUBENCH_NPU="cpu", NPUBENCH_CUDA="off")
    return write_plus_one(bench.folder / "mine")


@pytest.fixture
def built(bench, mine, build_once):
    """The same operator in a folder that no test edits, so it is built once."""
    folder = build_once("plus_one", write_plus_one)
    bench.env["NPUBENCH_OPS_DIR"] = str(folder)
    return folder
