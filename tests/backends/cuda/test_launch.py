"""A user's own `launch` on the CPU: what it is given, what it may not touch, and when it is built again."""

import os
import time
from pathlib import Path

import pytest

from npubench.backends.build_cache import CachedBuild, Compiled, read_depfile
from npubench.model.errors import SideError
from npubench.system.progress import Progress
from tests.conftest import script

ENTRY = """
from npubench import Input
shape = (250,)
attributes = {"mode": "right", "scale": 2.0, "steps": (1, -2, 3), "twice": True, "reach": 5, "nothing": None}
def inputs(shape, dtype):
    return {"values": Input(shape, dtype, range=(1, 2)), "counts": Input(shape, "int16", range=(-9, 9))}
def reference(values, counts, scale, steps, twice):
    return {"scaled": values * scale * (2 if twice else 1), "moved": counts + counts.dtype.type(sum(steps))}
"""
KERNEL = r"""
#include <string>
#include <vector>
#include "npubench.h"

__global__ void work(const float* values, const short* counts, float* scaled, short* moved, int n, float by, int add) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) scaled[i] = values[i] * by, moved[i] = counts[i] + add;
}

__global__ void poke(float* at) { at[threadIdx.x] = 7; }
__global__ void raise_to(float* at, const float* unset) { *at = fmaxf(*at, *unset); }
__global__ void lower_to(float* at, const float* unset) { *at = fminf(*at, *unset); }

void launch(const npubench::Call& call, npubench::Stream stream) {
  const std::string mode = call.attribute<std::string>("mode");
  float *values = call["values"].data<float>(), *scaled = call["scaled"].data<float>();
  const int n = call["values"].shape(-1), reach = call.attribute<int>("reach");
  int by = call.has_attribute("nothing") + call.has("bias");
  for (int step : call.attribute<std::vector<int>>("steps")) by += step;
  const float scale = call.attribute<float>("scale") * (call.attribute<bool>("twice") ? 2 : 1);
  short *counts = call["counts"].data<short>(), *moved = call.output(1).data<short>();
  work<<<(n + 63) / 64, 64, 0, stream>>>(values, counts, scaled, moved, n - (mode == "tail"), scale, by);
  static int launches;
  if (mode == "past") poke<<<1, reach>>>(scaled + n);
  if (mode == "before") poke<<<1, 1>>>(scaled - reach);
  if (mode == "far") poke<<<1, 1>>>(scaled + (1 << 20));
  if (mode == "input") poke<<<1, 1>>>(values + reach);
  if (mode == "workspace") poke<<<1, 5>>>((float*)call.workspace(16));
  if (mode == "later" && ++launches == 3) abort();
  if (mode == "stateful" && ++launches > 1) poke<<<1, 1>>>(scaled + 9);
  if (mode == "unset") raise_to<<<1, 1>>>(scaled + 3, (float*)call.workspace(4));
  if (float* own; mode == "fresh" && !cudaMalloc(&own, 4)) lower_to<<<1, 1>>>(scaled + 4, own);
  if (mode == "name") call["value"];
  if (mode == "width") call["counts"].data<float>();
  if (mode == "axis") call["counts"].shape(1);
  if (mode == "attribute") call.attribute<int>("scales");
  if (mode == "list") call.attribute<int>("steps");
  if (mode == "skip") npubench::skip("no %s here", "tails");
  if (mode == "exit") exit(0);
}
"""


@pytest.fixture
def probe(bench, build_once):
    def make(folder):
        (folder / "probe.py").write_text(ENTRY)
        (folder / "probe.cu").write_text(KERNEL)

    folder = build_once("probe", make)

    def run(*cases, code=1):
        columns = list(dict.fromkeys(name for case in cases for name in case))
        rows = [["probe", *(str(case.get(name, "")) for name in columns)] for case in cases]
        (bench.folder / "cases.csv").write_text("\n".join(map(",".join, [["op", *columns], *rows])))
        records = bench.records("--cases", "cases.csv", "--ops-dir", folder, "--npu", "off", code=code)
        return [record["cuda"] for record in records]

    return run


def test_tensors_and_attributes_of_every_kind_arrive(probe):
    results = probe({"mode": "'it\\s $HOME; 中'"}, {"scale": -0.125, "twice": "false"}, code=0)
    assert [(result["status"], result["checked"], Path(result["kernel"]).name) for result in results] == [
        ("PASS", 500, "probe.cu")
    ] * 2
    assert all(result["time_us"] > 0 for result in results)


def test_a_write_outside_the_outputs_fails_and_says_where(probe):
    expected = {
        "past": "20 bytes past the end of scaled",
        "before": "20 bytes before the start of scaled",
        "input": "values",
        "workspace": "4 bytes past the end of",
        "later": "a later launch failed",
        "stateful": "at index 9 of scaled, and the second gave 7",
        "unset": "at index 3 of scaled, and the second gave 1.3",
        "fresh": "at index 4 of scaled, and the third gave -2.6",
    }
    for result, words in zip(probe(*({"mode": mode} for mode in expected)), expected.values()):
        assert result["status"] == "FAIL" and words in result["reason"], result["reason"]


def test_an_element_that_no_call_writes_is_reported_only_as_never_written(probe):
    (result,) = probe({"mode": "tail"})
    assert result["reason"].startswith("1 of 250 wrong") and "second" not in result["reason"]


def test_a_store_far_beyond_the_guards_is_a_fail_with_its_line(probe):
    (result,) = probe({"mode": "far"})
    assert result["status"] == "FAIL" and "past the end of scaled at probe.cu:11" in result["reason"]


def test_a_slip_in_launch_is_an_error_that_names_it(probe):
    expected = [
        ({"mode": "name"}, "the tensor 'value', but the entry has only: values, counts, scaled, moved"),
        ({"mode": "width"}, "a T of 4 bytes, but counts is int16"),
        ({"mode": "axis"}, "shape(1) of counts, whose rank is 1"),
        ({"mode": "attribute"}, "the attribute 'scales', but the entry has only: "),
        ({"mode": "list"}, "steps is a list"),
        ({"reach": 2**40}, "cannot hold it"),
        ({"mode": "exit"}, "before its outputs and guards were checked"),
    ]
    *results, skipped = probe(*(case for case, _ in expected), {"mode": "skip"})
    for result, (_, words) in zip(results, expected):
        assert result["status"] == "ERROR" and words in result["reason"], result["reason"]
    assert (skipped["status"], skipped["reason"]) == ("SKIPPED", "no tails here")


@pytest.fixture
def mine(bench):
    folder = bench.folder / "my $(ops) #1"
    folder.mkdir()
    (folder / "twice.py").write_text("domain = (1, 2)\ndef reference(first): return 2 * first\n")
    bench.env.update(NPUBENCH_OPS_DIR=str(folder), NPUBENCH_NPU="off")
    return folder


def test_variants_and_a_compile_error_with_the_users_line(bench, mine):
    (mine / "twice.sum.cu").write_text('#include "harness.cuh"\nUNARY(twice, x + x)\n')
    (mine / "twice.slip.cu").write_text('#include "npubench.h"\n\nint slip = missing;\n')
    results = {record["case"]["variant"]: record["cuda"] for record in bench.records("twice", code=1)}
    assert (results["sum"]["status"], Path(results["sum"]["kernel"]).name) == ("PASS", "twice.sum.cu")
    assert results["slip"]["status"] == "ERROR" and f"{mine}/twice.slip.cu:3" in results["slip"]["reason"]
    assert len(list(mine.iterdir())) == 3


def test_a_program_of_its_own_needs_a_gpu(bench, mine):
    script(mine / "own_cuda", "echo CUDA_TIME_US=1")
    (mine / "twice.cu").write_text('#include <stdio.h>\nint main() { puts("CUDA_TIME_US=1"); }\n')
    for record in bench.records("own", "twice", code=1):
        assert record["cuda"]["status"] == "ERROR" and "no GPU is in use" in record["cuda"]["reason"]


def test_a_header_behind_a_bom_a_macro_and_cpath_is_followed_by_builds_and_resume(bench, mine):
    library = bench.folder / "library"
    library.mkdir()
    (library / "factor.h").write_text("#define FACTOR 2\n")
    (mine / "name.h").write_text('#define HEADER "factor.h"\n')
    source = '\ufeff#include "name.h"\n#include HEADER\n#include "harness.cuh"\nUNARY(twice, FACTOR * x)\n'
    (mine / "twice.cu").write_text(source, encoding="utf-8")

    def resumed():
        bench("run", "twice", "--results", "results.jsonl", "--resume", code=None, CPATH=library)
        return [line.count('"FAIL"') > 0 for line in (bench.folder / "results.jsonl").read_text().splitlines()]

    assert resumed() == resumed() == [False]
    (library / "factor.h").write_text("#define FACTOR 3\n")
    assert resumed() == [False, True]
    (mine / "factor.h").write_text("#define FACTOR 2\n")  # found before the one on CPATH
    assert resumed() == [False, True, False]


class Copier:
    """A compiler whose program is its header's text."""

    def __init__(self, folder):
        self.source, self.header, self.runs, self.meanwhile = folder / "a.cu", folder / "lib/sub/a.h", 0, lambda: None
        self.header.parent.mkdir(parents=True)
        self.source.write_text("source")
        self.header.write_text("one")
        time.sleep(0.03)
        self.build = CachedBuild(str(folder / "store"), str(self.source), "recipe", [str(folder / "lib")])

    def compile(self, scratch):
        self.runs += 1
        with open(f"{scratch}/program", "w") as file:
            file.write(self.header.read_text())
        self.meanwhile()
        return Compiled({"program": file.name}, [str(self.header)])

    def program(self):
        with open(self.build.get(self.compile, Progress()).file("program")) as file:
            return file.read()


def test_content_decides_and_not_the_time(tmp_path):
    copier = Copier(tmp_path)
    assert copier.program() == "one"
    fingerprint, status = copier.build.fingerprint(), copier.header.stat()
    copier.header.write_text("one")
    (tmp_path / "notes.txt").touch()
    assert (copier.program(), copier.runs, copier.build.fingerprint()) == ("one", 1, fingerprint)
    copier.header.write_text("two")
    os.utime(copier.header, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert copier.build.fingerprint() != fingerprint and copier.program() == "two"


def test_a_save_in_the_middle_of_a_build_is_built_too(tmp_path):
    copier = Copier(tmp_path)
    copier.meanwhile = lambda: copier.runs == 1 and copier.header.write_text("saved")
    assert (copier.program(), copier.runs) == ("saved", 2)
    copier.meanwhile = lambda: copier.header.write_text("x" * copier.runs)
    copier.meanwhile()
    with pytest.raises(SideError, match="changed during each of 3 builds"):
        copier.program()


def test_a_new_header_in_a_folder_that_is_searched_first_makes_it_stale(tmp_path):
    (tmp_path / "sub").mkdir()
    copier = Copier(tmp_path)
    copier.program()
    (tmp_path / "sub/a.h").touch()
    assert copier.build.current() is None


@pytest.mark.parametrize("damaged", ["index.json", "program"])
def test_a_damaged_cache_is_built_again(tmp_path, damaged):
    copier = Copier(tmp_path)
    copier.program()
    path = next((tmp_path / "store").rglob(damaged))
    path.write_text("{") if damaged == "index.json" else path.unlink()
    assert (copier.program(), copier.runs) == ("one", 2)


def test_a_depfile_keeps_odd_names(tmp_path):
    (tmp_path / "src").symlink_to("/my ops")
    (tmp_path / "a.d").write_text("a.o : src/a.cu \\\n /x/b\\ c.h /x/$$d\\#.h \\\n near.h /x/e:f.h\n\n/x/g.h:\n")
    found = read_depfile(str(tmp_path / "a.d"), str(tmp_path))
    assert found == ["/my ops/a.cu", "/x/b c.h", "/x/$d#.h", f"{tmp_path}/near.h", "/x/e:f.h"]
