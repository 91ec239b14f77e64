"""A user's .asc on the stand-in simulator, CPU twin and card."""

import glob
import re
import shlex
import shutil
import signal

import pytest

from tests.conftest import wait_until
from tests.standin.packages import compile_library

ENTRY = """from npubench import Input
shape = (100,)
attributes = {"bug": "none"}
dtypes = ["float32"]
def inputs(shape, dtype): return {"x": Input(shape, dtype, range=(1, 2))}
def reference(x): return -x
"""
# One build serves many tests, because the attribute `bug` chooses what goes wrong.
KERNEL = """#include <signal.h>
#include <unistd.h>
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
#include "npubench.h"
#include "sign.h"

__global__ __vector__ void negate(float* x, float* out, int count, const char* bug) {
  auto has = [&](const char* name) { return !strcmp(bug, name) && AscendC::GetBlockIdx() == 1; };
  for (int i = 0; i < count; ++i) out[i] = SIGN x[i];
  if (has("overrun")) out[count + 4] = 0;
  if (has("input")) x[3] = 0.5f;
  if (has("crash")) *(volatile int*)nullptr = 0;
  if (has("killed")) raise(SIGKILL);
  if (has("misaligned")) AscendC::aligned(x + 1);
  if (has("logged")) printf("[ERROR][Core_1][kernel_simt_cpu.h:70][WarpOp][77] Warp operation timeout\\n");
  if (has("prints")) printf("count is %d\\n", count), AscendC::DumpTensor({x}, 7, 2);
  while (has("hang")) pause();
#ifdef ASCENDC_CPU_DEBUG
  if (!strncmp(bug, "Error", 5)) standin::npuchk(bug);
#endif
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  const char* bug = call.attribute<const char*>("bug");
  if (!strcmp(bug, "skip")) npubench::skip("not for this case");
  static int calls;
  if (!strcmp(bug, "no_launch") || (!strcmp(bug, "only_once") && calls++)) return;
  const char* name = strcmp(bug, "name") ? "x" : "y";
  if (!strcmp(bug, "refused")) negate<<<0, 0, stream>>>(nullptr, nullptr, 0, bug);
  const int blocks = strcmp(bug, "many_blocks") ? 2 : 64;
  negate<<<blocks, 0, stream>>>(call[name].data<float>(), call["out"].data<float>(), call["out"].size(), bug);
}
"""
PURE_SIMT = """#include "simt_api/asc_simt.h"
#include "npubench.h"
extern "C" float cann_sign();
__global__ void negate(float* x, float* out, float sign) { out[threadIdx.x] = sign * x[threadIdx.x]; }
void launch(const npubench::Call& call, npubench::Stream stream) {
  negate<<<dim3(1), dim3(100), 0, stream>>>(call["x"].data<float>(), call["out"].data<float>(), cann_sign());
}
"""
CARD = {"STANDIN_CARDS": "Ascend950PR_9579,Ascend910B3"}


class Operator:
    def __init__(self, bench, cann):
        self.bench, self.cann, self.folder = bench, cann, bench.folder / "my ops #1; $x"
        self.folder.mkdir()
        self.entry, self.kernel, self.header = (self.folder / name for name in ("negate.py", "negate.asc", "sign.h"))
        self.entry.write_text(ENTRY)
        self.kernel.write_text(KERNEL)
        self.header.write_text("#define SIGN -\n")
        self.words = ("negate", "--ops-dir", self.folder, "--cuda", "off")

    def run(self, *words, bug="none", **env):
        return self.bench.record(*self.words, "--set", f"bug={bug}", *words, code=None, **env)["npu"]

    def error(self, *words, **options):
        result = self.run(*words, **options)
        assert result["status"] == "ERROR", result
        return result["reason"]

    def builds(self):
        return [call for call in self.cann.calls() if call.startswith("bisheng")]


@pytest.fixture
def negate(bench, cann):
    shutil.rmtree(cann.checkout)
    shutil.rmtree(cann.package)
    return Operator(bench, cann)


def twin_files(result):
    """Those that the stand-in twin said it made, and that still exist."""
    with open(result["log"]) as log:
        (process,) = set(re.findall(r"memory in /tmp/tmpfile_\d+_(\d+)", log.read()))
    return glob.glob(f"/tmp/tmpfile_*_{process}")


def test_the_simulator_gives_ticks_prints_and_each_kind_of_verdict_from_one_build(negate):
    result = negate.run(bug="prints")
    assert (result["status"], result["backend"], result["kernel"]) == ("PASS", "simulator", str(negate.kernel))
    assert 3000 <= result["kernel_ticks"] < result["ticks"]
    assert result["prints"][0] == "[AIV 1] count is 100" and result["prints"][1].startswith("dump 7, float32 in UB")

    for bug, status, reason in [
        ("overrun", "FAIL", "20 bytes past the end of out"),
        ("input", "FAIL", "input x"),
        ("no_launch", "ERROR", "no kernel"),
        ("name", "ERROR", "launch asks for the tensor 'y', but the entry has only: x, out"),
        ("refused", "ERROR", "a launch was refused with error 107000 (Invalid numBlocks"),
        ("skip", "SKIPPED", "not for this case"),
        ("crash", "ERROR", "SIGSEGV"),
    ]:
        result = negate.run(bug=bug)
        assert result["status"] == status and reason in result["reason"], result
        assert result["kernel"] == str(negate.kernel)
    (build,) = negate.builds()
    assert "--npu-arch=dav-3510" in build and "-O3" in build


def test_an_edit_of_a_header_rebuilds_and_a_mere_save_does_not(negate):
    results = ("--results", negate.bench.folder / "results.jsonl", "--resume")
    first = negate.run(*results)
    negate.header.write_text(negate.header.read_text())
    assert negate.run(*results)["wall_s"] == first["wall_s"] and len(negate.builds()) == 1
    negate.header.write_text("#define SIGN +\n")
    edited = negate.run(*results)
    assert (first["status"], edited["status"]) == ("PASS", "FAIL")
    assert edited["kernel_digest"] != first["kernel_digest"]


def test_build_runs_a_kernel_that_needs_no_package_even_if_it_is_only_a_variant(negate):
    negate.kernel.rename(negate.folder / "negate.fast.asc")
    for backend in ("simulator", "twin"):
        assert "NPU   PASS" in negate.bench("build", *negate.words, "--npu", backend).stdout


def test_a_kernel_that_works_only_once_gets_no_pass_and_no_time_on_a_card(negate):
    result = negate.run("--npu", "card", bug="only_once", **CARD)
    assert (result["status"], result["time_us"]) == ("FAIL", None) and "set counters" in result["reason"]


def test_a_save_in_the_middle_of_a_build_gives_the_saved_kernels_result(negate):
    save = 'grep -q + "$HEADER" || echo "#define SIGN +" > "$HEADER"'
    assert negate.run(STANDIN_WHILE_COMPILING=save, HEADER=negate.header)["status"] == "FAIL"
    assert negate.run()["status"] == "FAIL" and len(negate.builds()) == 2


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("SIGN x[i]", "SIGN y[i]", r"negate\.asc:10:\d+: error: .*y"),
        ("aligned(x + 1)", "aligned(&negate), AscendC::Cast<float, dim3>({}, {}, {}, 0)", r"negate\.asc:15: .*error"),
        ("void launch(", "void start(", r"define `void launch\("),
    ],
)
def test_a_build_error_shows_the_users_own_line_or_the_fix(negate, old, new, said):
    negate.kernel.write_text(KERNEL.replace(old, new))
    assert re.search(said, negate.error())


def test_an_entry_asks_for_pure_simt_and_for_libraries(negate):
    compile_library(negate.cann.home / "lib64/libplatform.so", 'extern "C" float cann_sign() { return -1; }')
    negate.kernel.write_text(PURE_SIMT)
    negate.entry.write_text(ENTRY + "simt = True\n")
    assert "pure SIMT needs CANN 9.0.1" in negate.error(STANDIN_BISHENG="9.0.0")
    assert "name that in the entry's `libraries`" in negate.error()
    negate.entry.write_text(ENTRY + "simt = True\nlibraries = ['platform']\n")
    assert negate.run()["status"] == "PASS"
    twin = negate.run("--npu", "twin")
    assert twin["status"] == "SKIPPED" and "does not run pure SIMT" in twin["reason"]


def test_a_kernel_that_hangs_is_stopped_by_the_timeout_or_the_user(negate):
    bench = negate.bench
    assert negate.run("--timeout", 0.3, bug="hang")["status"] == "TIMEOUT"
    process = bench.start("run", *negate.words, "--set", "bug=hang")
    wait_until(lambda: "program" in bench.processes().values())
    process.send_signal(signal.SIGINT)
    process.communicate()
    bench.assert_nothing_left()


def test_the_twin_checks_values_and_no_failed_core_passes(negate):
    twin = ("--npu", "twin")
    result = negate.run(*twin, "--size", "3M", "--trace")
    assert (result["status"], result["backend"]) == ("PASS", "twin")
    assert not any(result.get(field) for field in ("time_us", "ticks", "kernel_ticks", "vf_cycles"))
    assert "only its checker npuchk" in result["notes"][0] and "needs --npu simulator" in result["notes"][1]
    assert negate.run(*twin, bug="overrun")["status"] == "FAIL"

    # In each of these, every value is right, and the twin's own exit code would be 0.
    assert "CORE_1 of the twin crashed with SIGSEGV" in negate.error(*twin, bug="crash")
    assert "a core of the twin was killed" in negate.error(*twin, bug="killed")
    assert "must be aligned to 32 bytes" in negate.error(*twin, bug="misaligned")
    assert "Warp operation timeout" in negate.error(*twin, bug="logged")

    hung = negate.run(*twin, "--timeout", 0.5, bug="hang")
    assert hung["status"] == "TIMEOUT" and not twin_files(hung)
    assert not list(negate.bench.folder.rglob("stub_reg.log"))
    negate.bench.assert_nothing_left()


def test_the_twins_checker_is_heard_and_finds_the_size_of_each_tensor(negate):
    raced, doubtful = (negate.run("--npu", "twin", bug=code) for code in ("ErrorSync2", "ErrorRead2"))
    assert (raced["status"], doubtful["status"]) == ("FAIL", "PASS")
    assert "lacks a barrier, or a set and a wait, in vadd at negate.asc:20 (ErrorSync2)" in raced["reason"]
    assert "npuchk suspects a read of memory that was never written" in " ".join(doubtful["notes"])
    with open(doubtful["log"]) as log:
        sizes = [int(size) for size in re.findall(r"an argument of (\d+) bytes", log.read())]
    assert len(sizes) == 2 and all(400 <= size <= 400 + 8192 for size in sizes)


def test_the_910bs_twin_refuses_many_blocks_and_runs_the_file_of_new(negate):
    (negate.cann.home / "tools/tikicpulib/lib/Ascend910B1").mkdir()
    twin = ("--npu", "twin", "--soc", "ascend910b")
    assert "takes at most 50 blocks" in negate.error(*twin, bug="many_blocks")
    negate.bench("new", "fresh", "--ops-dir", negate.folder)
    negate.bench("run", "fresh", "--ops-dir", negate.folder, *twin, "--cuda", "off", "--size", "200K")


def test_the_twin_runs_only_asc_files(negate):
    skipped = negate.bench.record("abs", "--npu", "twin", "--cuda", "off", code=1)["npu"]
    assert (skipped["status"], skipped["reason"]) == ("SKIPPED", "there is no abs.asc")


def test_a_borrowed_card_gives_measured_times_and_decides_the_architecture(negate):
    remote = ("--npu-via", "env", "--worker-command", shlex.join(negate.bench.command()))
    result = negate.run("--npu", "card", "--device", 1, *remote, **CARD)
    assert (result["status"], result["device"], result["launches"]) == ("PASS", "Ascend910B3", 100)
    assert result["time_us"] > 0 and result["latency_us"] > 0 and not result.get("kernel_ticks")
    assert "--npu-arch=dav-2201" in negate.builds()[0]


def test_a_trace_adds_figures_and_never_changes_the_ticks_or_the_verdict(negate):
    plain, traced = negate.run(), negate.run("--trace")
    assert traced["kernel_ticks"] == plain["kernel_ticks"] and traced["pipes"]["MTE2"] == 1
    (negate.cann.home / "bin/npusim").write_text("#!/bin/sh\necho No report backend succeeded; exit 1\n")
    broken = negate.run("--trace")
    assert broken["status"] == "PASS" and not broken.get("pipes") and "there is no trace" in broken["notes"][0]


@pytest.mark.parametrize(
    ("part", "words", "said"),
    [
        ("x86_64-linux/ccec_compiler", (), "no Ascend C compiler"),
        ("lib64/cmake", (), "no CMake package for Ascend C"),
        ("tools/tikicpulib", ("--npu", "twin"), "install CANN 9.1 or newer"),
        ("bin", ("--trace",), "neither npusim nor cannsim"),
    ],
)
def test_a_broken_install_is_an_error_that_names_the_fix(negate, part, words, said):
    shutil.rmtree(negate.cann.home / part)
    assert said in negate.error(*words)


def test_a_kernel_without_an_entry_is_never_run_unchecked(negate):
    negate.entry.unlink()
    result = negate.bench.record(*negate.words, code=1)["npu"]
    assert result["status"] == "ERROR" and "write negate.py" in result["reason"]
