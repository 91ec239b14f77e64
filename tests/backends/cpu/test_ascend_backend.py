"""--npu cpu: which kernel runs where, and how each way to fail is reported."""

import shlex
import signal
import subprocess
import sys

import pytest

from tests.backends.cpu.conftest import ENTRY, KERNEL, line_of
from tests.conftest import ROOT, bare_machine, script, wait_until
from tests.terminal import Terminal


@bare_machine
def test_auto_runs_a_kernel_where_there_is_one_and_estimates_the_rest(bench, built):
    del bench.env["NPUBENCH_NPU"]
    npu = bench.record("plus")["npu"]
    assert (npu["backend"], npu["status"], npu["checked"]) == ("cpu", "PASS", 1024)
    assert npu["title"].startswith("Ascend C source on CPU") and not npu.get("notes")
    assert "works, with --npu cpu" in bench("doctor").stdout
    (bench.folder / "mine/plus.asc").unlink()
    assert bench.record("plus", "--ops-dir", "mine")["npu"]["status"] == "ESTIMATE"
    assert bench.record("plus", "--ops-dir", "mine", "--npu", "cpu", code=None)["npu"]["status"] == "SKIPPED"


def test_with_cann_a_case_too_large_for_the_simulator_runs_on_the_cpu(bench, built, cann):
    npu = bench.record("plus", "--size", "3M")["npu"]
    assert (npu["backend"], npu["status"]) == ("cpu", "PASS") and "simulating takes" in npu["title"]


def test_built_in_kernels_share_a_build_and_say_whose_they_are(bench):
    for record in bench.records("abs", "sub", "softmax", "--npu", "cpu", "--cuda", "off"):
        assert record["npu"]["status"] == "PASS" and record["npu"]["kernel"].endswith(f"{record['case']['op']}.asc")
        assert record["npu"]["notes"][0].endswith("not Huawei's") and not record["npu"]["unreached"]


def test_each_way_to_end_has_its_status_and_its_line(bench, built):
    modes = ("unordered", "crash", "skip", "many_blocks", "prints")
    records = bench.records("plus", *(word for mode in modes for word in ("--set", f"mode={mode}")), code=1)
    unordered, crash, skip, many_blocks, prints = (record["npu"] for record in records)
    assert unordered["status"] == "FAIL"
    assert all(f"plus.asc:{line_of(mark)}" in unordered["reason"] for mark in ("the sum", "the store"))
    assert crash["status"] == "ERROR" and f"plus.asc:{line_of('the crash')}" in crash["reason"]
    assert (skip["status"], skip["reason"]) == ("SKIPPED", "not this one")
    assert many_blocks["status"] == prints["status"] == "PASS"
    assert "line 0 of many" in prints["prints"][0] and len(prints["prints"]) < 40


def test_an_endless_loop_is_a_timeout_with_its_line(bench, built):
    npu = bench.record("plus", "--set", "mode=loop", "--timeout", "0.5", code=1)["npu"]
    assert npu["status"] == "TIMEOUT" and f"plus.asc:{line_of('the loop')}" in npu["reason"]
    bench.assert_nothing_left()


def test_tails_a_remote_worker_and_python_all_run_it(bench, built):
    assert {record["npu"]["status"] for record in bench.records("plus", "--size", "tails")} == {"PASS"}
    far = bench.record("plus", "--npu-via", "env", "--worker-command", shlex.join(bench.command()))["npu"]
    assert (far["backend"], far["status"]) == ("cpu", "PASS")
    program = "import npubench; print(npubench.run('plus')[0].npu.status.value)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=bench.env, text=True) == "PASS\n"


def test_an_unknown_chip_is_refused(bench, built):
    assert "not for ascend310p" in bench.record("plus", "--soc", "ascend310p", code=1)["npu"]["reason"]


def test_a_saved_header_reruns_the_screen_and_ends_a_resumed_pass(bench, mine):
    results = ("--results", bench.folder / "results.jsonl", "--resume")
    first = bench.record("plus", *results)
    assert bench.record("plus", *results)["finished"] == first["finished"]
    terminal = Terminal(bench.command("plus"), bench.folder, {**bench.env, "TERM": "linux"})
    try:
        terminal.wait_for("PASS")
        (mine / "step.h").write_text("#define STEP 2\n")
        terminal.wait_for("FAIL")
    finally:
        terminal.close()
    assert bench.record("plus", *results, code=1)["npu"]["failed"] == 1024


def test_a_killed_build_harms_no_run_and_two_runs_share_one_build(bench, built, mine):
    # The cache knows a compiler by its command, and another one would build the engine again. So wrap its assembler.
    script(bench.folder / "bin/as", f'echo >> "{bench.folder}/calls"; [ -z "$HANG" ] || sleep 100; /usr/bin/as "$@"')
    bench.record("plus")  # the engine is built
    bench.env.update(COMPILER_PATH=str(bench.folder / "bin"), NPUBENCH_OPS_DIR=str(mine))
    killed = bench.start("run", "plus", HANG=1)
    wait_until((bench.folder / "calls").exists)
    killed.send_signal(signal.SIGKILL)
    killed.communicate()
    bench.assert_nothing_left()
    for run in [bench.start("run", "plus") for _ in range(2)]:
        assert "PASS" in run.communicate()[0] and run.returncode == 0
    assert (bench.folder / "calls").read_text() == "\n\n"


def test_a_file_in_utf_16_is_an_error_that_names_the_encoding(bench, mine):
    (mine / "plus.asc").write_text(KERNEL, "utf-16")
    npu = bench.record("plus", "--ops-dir", mine, code=1)["npu"]
    assert npu["status"] == "ERROR" and "UTF-16" in npu["reason"]


def test_a_file_as_windows_saves_it_in_an_odd_folder_keeps_its_lines(bench, mine):
    folder = mine.rename(bench.folder / '我的 $HOME\'s "ops" #1; 100%')
    source = KERNEL.replace("// the sum", "// the sum 求和 功能").replace("\n", "\r\n")
    (folder / "plus.v1.2-快.asc").write_bytes(source.encode("gbk"))
    (folder / "step.h").write_text("#define STEP 1\n", "utf-8-sig")
    (folder / "plus.asc").unlink()
    records = bench.records("plus", "--ops-dir", folder, "--set", "mode=right", "--set", "mode=unordered", code=1)
    assert [(record["case"]["variant"], record["npu"]["status"]) for record in records] == [
        ("v1.2-快", "PASS"),
        ("v1.2-快", "FAIL"),
    ]
    assert f"plus.v1.2-快.asc:{line_of('the store')}" in records[1]["npu"]["reason"]


ELSEWHERE = "with CANN, on the simulator or a card"
UNBUILT = {
    "text": ("this is not C++\n", "does not compile", "k.text.asc:1"),
    "typo": ("void f() {\n  lenght = 1;\n}\n", "does not compile", "k.typo.asc:2"),
    "name": ("void f() {\n  AscendC::NewCall(1);\n}\n", "engine does not have AscendC::NewCall", ELSEWHERE),
    "plain": ("using namespace AscendC;\nvoid f() { NewCall(1); }\n", "declare NewCall", ELSEWHERE),
    "acl": ("auto kind = ACL_MEMCPY_DEVICE_TO_HOST;\n", "k.acl.asc:1", 'add #include "acl/acl.h"'),
    "form": ("void f() { AscendC::Adds(1); }\n", "a form of Adds", "k.form.asc:1"),
    "matmul": ('#include "lib/matmul_intf.h"\n', "the Matmul class", ELSEWHERE),
    "tiling": ("matmul_tiling::MultiCoreMatmulTiling t;\n", "the tiling library", ELSEWHERE),
    "te": ("auto shape = AscendC::Te::MakeShape(1);\n", "the Tensor API", ELSEWHERE),
    "empty": ("", "has no `void launch"),
    "program": ("int main() {}\n", "a main of its own", "kernels"),
}


def test_a_source_that_does_not_build_is_blamed_only_for_its_own_errors(bench, mine):
    (mine / "k.py").write_text(ENTRY)
    for variant, (source, *_) in UNBUILT.items():
        (mine / f"k.{variant}.asc").write_text(source)
    results = {record["case"]["variant"]: record["npu"] for record in bench.records("k", code=1)}
    for variant, (_, *words) in UNBUILT.items():
        assert results[variant]["status"] == "ERROR"
        assert all(word in results[variant]["reason"] for word in words), results[variant]["reason"]
        assert ("does not compile" in results[variant]["reason"]) == (variant in ("text", "typo"))


PROGRAM = """#include <cstdlib>
#include "acl/acl.h"
#include "kernel_operator.h"
#include "answer.h"

__global__ __vector__ void answer(__gm__ int* out) {
  __ubuf__ int kept[8];
  kept[1] = ANSWER + OFFSET;
  *out = *(__ubuf__ int*)(uint32_t)(uint64_t)(kept + 1);
}

int main(int, char** arguments) {
  int *device, found;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc((void**)&device, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  answer<<<1, 0, nullptr>>>(device);
  aclrtSynchronizeDevice();
  aclrtMemcpy(&found, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  puts(found == atoi(arguments[1]) ? "test pass!" : "test failed");
}
"""


def test_kernels_runs_a_whole_program_with_its_folders_macros_and_arguments(bench, mine):
    (mine / "answer.h").write_text("#define ANSWER 40\n")
    (bench.folder / "whole.asc").write_text(PROGRAM)

    def verdict(argument, code):
        words = ("kernels", "whole.asc", "-I", "mine", "-DOFFSET=2", "--format", "csv", "--", argument)
        return bench(*words, code=code).stdout

    assert "passed" in verdict(42, 0) and "failed" in verdict(43, 1)


@pytest.mark.parametrize(
    "words, cause",
    [
        (("none.asc",), "none.asc is no file"),
        (("mine/plus.asc", "-I", "none"), "-I none is no folder"),
        (("mine/plus.asc", "/bin/true"), "one kind at a time"),
        (("/bin/true", "-D", "A=1"), "are for .asc sources"),
    ],
)
def test_kernels_refuses_what_it_cannot_build(bench, mine, words, cause):
    assert cause in bench.refusal("kernels", *words)
