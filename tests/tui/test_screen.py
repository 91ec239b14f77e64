"""The screen, in a real pseudo-terminal."""

import os
import re
import shlex
import signal
import subprocess
import sys

import pytest

from tests.conftest import ROOT, wait_until
from tests.standin.installer import install_package
from tests.terminal import Terminal

RIGHT, LEFT, DOWN, UP = "\x1bOC", "\x1b[D", "\x1bOB", "\x1bOA"
ENTRY = """shape = (4099,)
aclnn = "aclnnAbs"
domain = (-1, 1)
def reference(x): return abs(x)
"""
KERNEL = """#include "npubench.h"
#include "count.h"
__global__ void kernel(const float* x, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < COUNT) out[i] = fabsf(x[i]);
}
void launch(const npubench::Call& call, npubench::Stream stream) {
  const int n = call["x"].size();
  kernel<<<(n + 255) / 256, 256, 0, stream>>>(call["x"].data<float>(), call["out"].data<float>(), n);
}
"""


@pytest.fixture
def screen(bench):
    terminals = []

    def start(*words, columns=80, rows=24, **env):
        # The emulator knows the linux console's sequences in full, and not all of xterm's.
        environment = {**bench.env, "TERM": "linux", **{name: str(value) for name, value in env.items()}}
        terminals.append(Terminal(bench.command(*words), bench.folder, environment, columns, rows))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()


def ran(cann):
    return [call.split()[1] for call in cann.calls()]


def test_both_panes_and_the_comparison_fit_80x24(screen, cann):
    terminal = screen("exp", "log")
    terminal.wait_for("Agreement    : 4,0", "1 of 2 run")
    for words in (
        "exp  float32  4099  random",
        "[exp] log",
        "CANN SIM (Ascend950 dav_3510)",
        "3,095 (kernel 3,064)",
        "(host time)",
        "1.86 µs at 1.65 GHz, modelled",
        "on the CPU",
        "x float32[4099] -> out float32[4099]",
        "Kernel : math/exp",
        "q quit",
    ):
        assert words in terminal.text
    assert terminal.text.count("Status : PASS") == 2
    terminal.resize(160, 50)
    terminal.wait_for("██████████  ██", "Agreement", "Total tick: 3095")
    terminal.press("q")
    assert terminal.wait_for_exit() == 0


def test_the_estimate_is_labelled_and_an_idle_screen_sends_nothing(screen):
    terminal = screen("exp", "--npu", "estimate")
    terminal.wait_for("Ascend950 estimate", "ESTIMATE, nothing ran", " to ", "Expected", "Status : PASS", "1 of 1 run")
    terminal.read(0.5)
    sent = len(terminal.raw)
    terminal.read(1)
    assert len(terminal.raw) == sent


def test_passing_over_starts_nothing_and_holding_r_starts_one_run(screen, cann):
    terminal = screen("--cuda", "off")
    terminal.wait_for(" 1 of ")
    terminal.press(RIGHT * 3 + "ll" + LEFT + "h")
    terminal.wait_for("[asin]", " 2 of ")
    assert ran(cann) == ["abs", "asin"]
    for _ in range(40):
        terminal.press("r")
        terminal.read(0.03)
    terminal.wait_for("3,064, as last run", gone=["Running"])
    assert ran(cann) == ["abs", "asin", "asin"]


def test_a_simulation_is_kept_the_next_one_queues_and_x_cancels(screen, cann, bench):
    terminal = screen("abs", "neg", "exp", STANDIN_SLEEP_S=4)
    terminal.wait_for("⏳ Running...", "simulate, expect about", "Status : PASS")
    terminal.press("l")
    terminal.wait_for("Queued behind", "abs-float32-4099", "Status : PASS")
    assert "Ticks" not in terminal.text
    terminal.press("l")
    terminal.wait_for("[exp]", "1 of 3 run", "simulate")
    wait_until(lambda: ran(cann) == ["abs", "exp"])  # the one on screen went first
    terminal.press("x")
    terminal.wait_for("CANCELLED")
    terminal.press("hh")
    terminal.wait_for("Before : PASS", " s ago", "Ticks  : 3,095", "(previous run)")
    terminal.press("\x1b")
    assert terminal.wait_for_exit() == 0
    bench.assert_nothing_left()


def test_dtype_size_inputs_search_and_help(screen):
    terminal = screen("--npu", "estimate", "--cuda", "off")
    for keys, words in (
        ("/tanh\r", "tanh  float32  4099  random"),
        ("d", "tanh  float16  4099"),
        ("+", "float16  16384"),
        ("--", "float16  1024"),
        ("i", "1024  edge"),
        ("i", "65536  all"),
        ("/add\r", "cannot cover add"),
        ("i/zz\r", "no operator is called zz"),
        ("?", "jump to an operator by name"),
        ("\x1b", "[Panes]"),
        ("", "add  float16  1024  random"),
        ("dd", "add  int"),
        ("/rms_norm\r", "Press d for another dtype"),
        ("d:3x50 epsilon = 0.5\r", "x float32[3x50], gamma float32[50]"),
        (":epsilom=1\r", "did you mean epsilon?"),
        (":3y\r", "cannot read size"),
        ("+", "32x32  random  epsilon=0.5"),
        (":\r", "epsilon=1e-06"),
    ):
        terminal.wait_for("CUDA")
        terminal.press(keys)
        terminal.wait_for(words)
    terminal.wait_for("ESTIMATE")


def test_the_views(screen, cann, bench):
    kernel_of(cann, "round").write_text("// fault: ties_away\n")
    install_package(cann.package, cann.checkout, ["round", "abs", "neg"])
    terminal = screen("round", "abs", "neg", "--inputs", "edge")
    terminal.wait_for("Status : FAIL", "1 of 3 run")
    terminal.press("\ta")
    terminal.wait_for("[Overview]", "3 of 3 run", "ticks")
    assert re.search(r">round +FAIL .* PASS", terminal.text) and re.search(r"neg +PASS +0 +3,0\d\d", terminal.text)
    terminal.press("\t")
    terminal.wait_for("[Values]", "WRONG, tie rounded the other way", "3f800000", "input 0.5")
    terminal.press("\t\ts")
    terminal.wait_for("[Scaling]", "1048576")
    terminal.press("\t")
    terminal.wait_for("[Log]", "Total tick: 30")
    terminal.press("\x1b[H")
    terminal.wait_for("$ bash build.sh --run_example round", "lines below")
    terminal.press("\t\t" + DOWN + DOWN + "\r")
    terminal.wait_for("[Panes]", "[neg]")
    terminal.press("e")
    terminal.wait_for("exported bench-")
    assert "round-float32-" in next(bench.folder.glob("bench-*.md")).read_text()


def test_the_change_is_shown_after_a_restart_and_from_a_baseline(screen, cann, bench):
    bench.env["NPUBENCH_CUDA"] = "off"
    bench("run", "exp", "--results", "base.jsonl", STANDIN_EXTRA_TICKS=3064)
    bench("run", "exp", STANDIN_EXTRA_TICKS=128)
    screen("exp").wait_for("3,064, 4% fewer than last run")
    screen("exp", "--baseline", "base.jsonl").wait_for("3,064, 50% fewer than the baseline")
    terminal = screen("exp", "--baseline", "missing.jsonl")
    assert terminal.wait_for_exit() == 2 and b"missing.jsonl" in terminal.raw


def kernel_of(cann, name):
    return cann.checkout / f"math/{name}/op_kernel/arch35/{name}.h"


def builds(cann):
    return [call for call in cann.calls() if call.startswith("--pkg")]


def test_a_save_in_the_checkout_is_stale_until_b_and_scaling_forgets_the_old_kernel(screen, cann, bench):
    install_package(cann.package, cann.checkout, ["abs", "neg"])
    bench("run", "abs", "--size", "777", "--cuda", "off")
    terminal = screen("abs", "--cuda", "off")
    terminal.wait_for("Status : PASS", "1 of 1 run")
    terminal.press("\t\t\t\t")
    terminal.wait_for("[Scaling]", " 777 ")
    terminal.press("\r")
    kernel_of(cann, "abs").write_text("// edited\n")
    terminal.wait_for("Status : STALE, press b")
    assert not builds(cann)
    terminal.press("b")
    terminal.wait_for("Status : PASS", "as last run")
    terminal.resize(160, 50)
    terminal.wait_for("NPU over the last edits", "now 3,064 ticks", "-1 3,064 ticks")
    assert len(builds(cann)) == 1 and "--ops=abs,neg" in builds(cann)[0]
    terminal.press("\t\t\t\t")
    terminal.wait_for("[Scaling]", " 4099 ")
    terminal.read(0.3)
    assert " 777 " not in terminal.text


def test_a_save_during_the_rebuild_ends_stale_and_a_failed_rebuild_shows_the_error(screen, cann):
    install_package(cann.package, cann.checkout, ["abs"])
    edit = f"echo '// saved meanwhile' > {kernel_of(cann, 'abs')}"
    terminal = screen("abs", "--cuda", "off", STANDIN_DURING_BUILD=edit)
    terminal.wait_for("Status : PASS")
    terminal.press("b")
    terminal.wait_for("Status : STALE")
    kernel_of(cann, "abs").write_text("#error expected a declaration\n")
    terminal.press("b")
    terminal.wait_for("Status : ERROR", "build failed")
    terminal.press("\x1b[Z")
    terminal.wait_for("[Log]", "error: expected a declaration")


@pytest.fixture
def mine(bench):
    folder = bench.folder / "mine"
    folder.mkdir()
    (folder / "own.py").write_text(ENTRY)
    (folder / "own.cu").write_text(KERNEL)
    (folder / "count.h").write_text("#define COUNT n\n")
    return folder


def save_by_rename(path, text):
    """As vim does: for a moment, the file is not there."""
    backup = path.rename(path.with_name(path.name + "~"))
    path.with_name("new").write_text(text)
    path.with_name("new").rename(path)
    backup.unlink()


def test_a_saved_cuda_kernel_does_not_wait_for_the_simulator(screen, cann, mine):
    terminal = screen("own", "--ops-dir", "mine", STANDIN_SLEEP_S=600)
    terminal.wait_for("Running", "Status : PASS")
    for count, status in (("n - 3", "FAIL"), ("n", "PASS")):
        save_by_rename(mine / "count.h", f"#define COUNT {count}\n")
        terminal.wait_for("Running", f"Status : {status}")
    assert len(cann.calls()) == 1


def test_a_save_reruns_only_its_side_and_shows_where_it_is_wrong(screen, cann, mine):
    (mine / "count.h").write_text("#error not yet\n")
    terminal = screen("own", "--ops-dir", "mine", columns=160, rows=50)
    terminal.wait_for("Status : PASS", "Status : ERROR", "not yet")
    save_by_rename(mine / "count.h", "#define COUNT n - 3\n")
    terminal.wait_for("Status : FAIL", "only the last 3", "CUDA wrong in out[4099]", "·▒", "Status : PASS")
    assert ran(cann) == ["own"]


def test_a_save_in_the_middle_of_a_build_ends_in_the_saved_kernels_result(screen, mine):
    terminal = screen("own", "--ops-dir", "mine", "--npu", "off")
    terminal.wait_for("Stage  : build")
    (mine / "count.h").write_text("#define COUNT 0\n")  # no finished build has named it yet
    terminal.wait_for("Status : FAIL", "never written")
    terminal.read(0.5)
    assert "Status : FAIL" in terminal.text


def test_a_broken_entry_waits_for_its_fix_and_a_save_ends_a_run_that_hangs(screen, cann, mine):
    (mine / "own.py").write_text("print('noise')\n" + ENTRY + "1 / 0\n")
    terminal = screen("own", "--ops-dir", "mine", "--cuda", "off")
    terminal.wait_for("ZeroDivisionError", "line 6")
    save_by_rename(mine / "own.py", ENTRY.replace("return abs(x)", "\n    while True: pass"))
    terminal.wait_for("Running")
    save_by_rename(mine / "own.py", ENTRY.replace("abs(x)", "-abs(x)"))
    terminal.wait_for("Status : FAIL")
    save_by_rename(mine / "own.py", ENTRY.replace("4099", "100"))
    terminal.wait_for("float32  100  random", "Status : PASS")
    save_by_rename(mine / "own.py", ENTRY + "while True: pass\n")
    terminal.wait_for("reading the entry")
    terminal.read(0.3)
    save_by_rename(mine / "own.py", ENTRY.replace("4099", "200"))
    terminal.wait_for("float32  200  random", "Status : PASS", seconds=40)  # an entry's own limit is 60 s
    terminal.press("q")
    assert terminal.wait_for_exit() == 0 and b"noise" not in terminal.raw


def test_the_first_frame_and_q_wait_for_no_entry(screen, mine):
    (mine / "own.py").write_text("import time\ntime.sleep(600)\n" + ENTRY)
    terminal = screen("own", "--ops-dir", "mine")
    terminal.wait_for("[own]", "reading the operators", seconds=30)
    terminal.press("q")
    assert terminal.wait_for_exit() == 0


def test_the_first_frame_needs_no_numpy_torch_or_history(bench):
    program = "import sys, npubench.cli.main, npubench.cli.screen; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert not {"numpy", "torch", "matplotlib", "npubench.store.history"}.intersection(loaded)


def test_a_variant_that_appears_can_be_stepped_to_and_is_ranked(screen, mine):
    terminal = screen("own", "--ops-dir", "mine", "--npu", "off", columns=160, rows=50)
    terminal.wait_for("Status : PASS")
    (mine / "own.short.cu").write_text(KERNEL.replace("i < COUNT", "i < 8"))
    terminal.wait_for("variant 1/2")
    terminal.press("v")
    terminal.wait_for("own.short", "variant 2/2", "Status : FAIL", "CUDA variants")
    assert re.search(r"- +\(default\) +PASS +CPU.*\n.*- +short +FAIL", terminal.text)
    terminal.press("v")
    terminal.wait_for("Status : PASS", "Kernel : own.cu")


def test_a_size_past_the_limit_goes_to_the_cpu_and_says_why(screen, cann):
    screen("abs", "--size", "3M", "--cuda", "off").wait_for("Ascend C source on CPU", "simulating takes 7 min")
    assert cann.calls() == []


def test_both_sides_may_run_behind_a_prefix(screen, cann, bench):
    terminal = screen("abs", "--npu-via", "env", "--cuda-via", "env", "--worker-command", shlex.join(bench.command()))
    terminal.wait_for("CANN SIM", "all 4,099 identical")
    terminal.press("\x1b[Z")
    terminal.wait_for("Total tick: 3095")


def test_a_case_table_gives_the_operator_list(screen):
    screen("--cases", ROOT / "examples/cases.csv", "--npu", "off").wait_for("[exp_default] exp_half", "PASS")


def test_tiny_sizes_during_a_run(screen, cann):
    terminal = screen("abs", STANDIN_SLEEP_S=2)
    terminal.wait_for("Running")
    terminal.resize(20, 5)
    terminal.wait_for("too small")
    terminal.resize(1, 1)
    terminal.press("\t\t\t\t\t\t")
    terminal.read(0.5)
    terminal.resize(80, 24)
    terminal.wait_for("Ticks  : 3,095", "q quit")


@pytest.mark.parametrize(
    "words, env",
    [
        ((), {"LANG": "C"}),
        ((), {"LC_ALL": "POSIX", "TERM": "vt100"}),
        (("--ascii",), {}),
        ((), {"LANG": "zh_CN.UTF-8"}),
    ],
)
def test_an_ascii_frame(screen, words, env):
    terminal = screen("abs", "--npu", "estimate", *words, **env)
    terminal.wait_for("| Status : PASS", "+--", " us")
    terminal.press("q")
    assert terminal.wait_for_exit() == 0 and terminal.raw.isascii()


def test_no_color(screen):
    for env, has_colour in (({}, True), ({"NO_COLOR": "1"}, False)):
        terminal = screen("abs", "--npu", "off", **env)
        terminal.wait_for("PASS")
        assert bool(re.search(rb"\[3[1-6]m", terminal.raw)) == has_colour


@pytest.mark.parametrize("term", ["dumb", "no-such-terminal", ""])
def test_a_terminal_without_a_cursor_gets_the_table(screen, term):
    terminal = screen("abs", "--npu", "off", TERM=term)
    assert terminal.wait_for_exit() == 0 and b"1 case: NPU 1 SKIPPED; CUDA 1 PASS" in terminal.raw


def test_garbage_in_a_log_and_chinese_in_a_path_are_harmless(screen, cann):
    terminal = screen("abs", STANDIN_FAULT="garbage")
    terminal.wait_for("1 of 1 run")
    terminal.press("\x1b[Z")
    terminal.wait_for("garbage")
    assert b"\x1b]0;" not in terminal.raw and b"\0" not in terminal.raw
    terminal = screen("abs", "--ops-math", "/没有/算子库")
    terminal.wait_for("/没有/算子库", "1 of 1 run")
    assert {terminal.screen.buffer[row][39].data for row in range(4, 10)} == {"│"}


def test_unknown_sequences_never_quit(screen):
    terminal = screen("abs", "neg", "--npu", "off")
    terminal.wait_for("PASS")
    for sequence in ("\x1b[1;5C", "\x1b[15~", "\x1bq", "\x1bOq", "\x1b[<0;1;1M", "\x1b\x1b[A", "\x1b[113;5u", "\x00中"):
        terminal.press(sequence)
        terminal.read(0.15)
    terminal.press(RIGHT)
    terminal.wait_for("[neg]")


@pytest.mark.parametrize("how", ["q", "\x03", signal.SIGTERM, signal.SIGHUP])
def test_stopping_leaves_a_sane_terminal_and_nothing_else(screen, cann, bench, how):
    terminal = screen("abs", STANDIN_FAULT="hang")
    terminal.wait_for("simulate")
    bench.wait_for_simulator(2)
    terminal.press(how) if isinstance(how, str) else terminal.process.send_signal(how)
    assert terminal.wait_for_exit() == (0 if how == "q" else 130)
    bench.assert_nothing_left()


def test_a_dead_terminal_ends_it(screen, cann, bench):
    terminal = screen("abs", STANDIN_FAULT="flood")
    terminal.wait_for("simulate")
    os.close(terminal.master)
    terminal.master = -1
    assert terminal.process.wait(30) == 130
    bench.assert_nothing_left()
