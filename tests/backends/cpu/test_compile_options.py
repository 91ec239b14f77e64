"""Folders and macros reach every compiler, and the cache sees each file that they bring."""

import pytest

from tests.backends.cpu.conftest import ENTRY, KERNEL
from tests.conftest import needs_nvcc

CUDA = '#include "harness.cuh"\n#include "step.h"\nUNARY(plus, x + STEP)\n'


@pytest.fixture
def configured(mine):
    (mine / "step.h").unlink()
    (mine / "my headers").mkdir()
    (mine / "my headers/step.h").write_text("#define STEP (FLAG * SECOND(PAIR))\n#define SECOND(x) (x)\n")
    (mine / "plus.cu").write_text(CUDA)
    (mine / "plus.py").write_text(f'{ENTRY}\nincludes = ["my headers"]\ndefines = {{"FLAG": None, "PAIR": "7, 1"}}\n')
    return mine


def test_an_entrys_folders_and_macros_reach_both_cpu_engines(bench, configured):
    record = bench.record("plus", "--cuda", "cpu")
    assert record["npu"]["status"] == record["cuda"]["status"] == "PASS"


@needs_nvcc
def test_they_reach_nvcc(bench, configured):
    assert "1 kernel(s) ready" in bench("build", "plus", "--cuda", "gpu", "--npu", "off").stderr


def test_they_reach_bisheng(bench, cann):
    bench("new", "own", "--ops-dir", "mine")
    mine = bench.folder / "mine"
    (mine / "inc;lude").mkdir()
    (mine / "inc;lude/wanted.h").write_text('static_assert(WANTED == 7, "");\n')
    (mine / "own.asc").write_text('#include "wanted.h"\n' + (mine / "own.asc").read_text())
    (mine / "own.py").write_text((mine / "own.py").read_text() + 'includes = "inc;lude"\ndefines = ["WANTED=7"]\n')
    words = ("own", "--ops-dir", "mine", "--cuda", "off")
    assert bench.record(*words)["npu"]["status"] == "PASS"
    (mine / "inc;lude/wanted.h").write_text("#error edited\n")
    assert "edited" in bench.record(*words, code=1)["npu"]["reason"]


def test_a_wrong_folder_or_macro_is_named(bench, mine):
    (mine / "plus.py").write_text(f'{ENTRY}\nincludes = ["none"]\n')
    assert "check `includes` in plus.py" in bench.record("plus", code=1)["npu"]["reason"]
    (mine / "plus.py").write_text(f'{ENTRY}\ndefines = ["-DSTEP=1"]\n')
    assert "'-DSTEP=1' is no macro" in bench.refusal("run", "plus")


def test_the_cpu_engine_checks_the_configuration_that_nvccs_variables_choose(bench, mine):
    (mine / "plus.cu").write_text(CUDA)
    (mine / "step.h").write_text("#ifndef STEP\n#define STEP 1\n#endif\n")
    words = ("plus", "--npu", "off", "--cuda", "cpu", "--results", "results.jsonl", "--resume")
    assert bench.record(*words)["cuda"]["status"] == "PASS"
    flags = "-O3 --define-macro OTHER=1,STEP=3 -Xptxas -v"
    assert bench.record(*words, NVCC_APPEND_FLAGS=flags, code=1)["cuda"]["failed"] == 1024


def test_a_header_above_a_linked_folder_is_watched(bench, mine):
    (mine / "plus.asc").write_text(KERNEL.replace('"step.h"', '"../step.h"'))
    (mine / "plus.cu").write_text(CUDA.replace('"step.h"', '"../step.h"'))
    (bench.folder / "links").mkdir()
    (bench.folder / "links/ops").symlink_to(mine)
    for step, status in ((1, "PASS"), (2, "FAIL")):
        (bench.folder / "step.h").write_text(f"#define STEP {step}\n")
        record = bench.record("plus", "--ops-dir", "links/ops", "--cuda", "cpu", code=None)
        assert record["npu"]["status"] == record["cuda"]["status"] == status
