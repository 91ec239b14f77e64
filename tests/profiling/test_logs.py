"""`inspect` on logs, and the parser behind it."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.model.operator import OperatorSpec
from npubench.profiling.diagnoses import FAULTS, Context
from npubench.profiling.log import LogParser
from npubench.profiling.trace import read_trace
from tests.conftest import SHARED

LOG = """[2026-01-01 10:00:00] Start to run examples, name:mul mode:eager
[2026-01-01 10:00:00] [ERROR] Failed to load custom_math library `libcust_opsproto_rt2.0.so` via dlopen.
[2026-01-01 10:00:00] Error detail: libes_math.so: cannot open shared object file: No such file or directory
[2026-01-01 10:00:00] --- 第一个测试用例 ---
[2026-01-01 10:00:01] [info] [0000000015] [block_start]           : AIV, task_id=0, core_id=0, block_id=0
[2026-01-01 10:00:01] [info] [0000000020] [block_start] : AIV, task_id=0, core_id=1, block_id=1
[2026-01-01 10:00:09] [info] [0000002000] [block_end]   : AIV, task_id=0, core_id=1, block_id=1
[2026-01-01 10:00:09] [info] [0000003015] [block_end]             : AIV, task_id=0, core_id=0, block_id=0
[2026-01-01 10:00:09] [info] [0000003020] [block_start]           : AIV, task_id=0, core_id=0, block_id=0
[2026-01-01 10:00:14] [info] [0000004820] [block_end]             : AIV, task_id=0, core_id=0, block_id=0
[2026-01-01 10:00:14] mul input[0] is: 9.000000, result[0] is: -1.500000
[2026-01-01 10:00:14] mul input[1] is: 9.000000, result[1] is: -inf
[2026-01-01 10:00:14] inplaceResult[0] is: 7.000000
[2026-01-01 10:00:14] Model RUN TIME: 1.4e+04 ms
[2026-01-01 10:00:14] [INFO] Total tick: 4830
"""
FIGURES = {
    "ticks": 4830,
    "kernel_ticks": 4800,
    "sim_time_ms": 14000,
    "launch_ticks": [3000, 1800],
    "outputs": [-1.5, "-inf"],
    "reason": None,
}
SAVED_FORMS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "colour": lambda text: text.replace("] ", "] \x1b[1;32m").replace(": ", ":\x1b[0m ").encode(),
    "gbk": lambda text: text.encode("gbk", "replace"),
    "utf-16": lambda text: text.encode("utf-16"),
}


def parse(*pieces):
    parser = LogParser()
    for piece in pieces:
        parser.feed(piece.encode() if isinstance(piece, str) else piece)
    return parser.finish()


def test_a_log_reads_the_same_however_it_was_saved(bench):
    for name, save in SAVED_FORMS.items():
        (bench.folder / name).write_bytes(save(LOG))
    found = bench.jsonl("inspect", *SAVED_FORMS)
    assert [{key: facts[key] for key in FIGURES} for facts in found] == [FIGURES] * len(SAVED_FORMS)
    assert "4,800 (2.91 µs at 1.65 GHz, modelled)" in bench("inspect", "gbk").stdout
    assert ",4830,4800," in bench("inspect", "plain", "--format", "csv").stdout


def test_a_long_log_keeps_its_encoding_although_its_sample_ends_inside_a_character(bench):
    for encoding in ("utf-8", "gbk"):
        (bench.folder / encoding).write_bytes(
            ("\n" + "第一个测试用例已经开始运行了。\n" * 40_000 + "求和 cycle: 7\n").encode(encoding)
        )
    assert [facts["clocks"] for facts in bench.jsonl("inspect", "utf-8", "gbk")] == [
        [{"label": "求和", "cycles": 7}]
    ] * 2


def span(*events):
    return "".join(f"[info] [{tick:010}] [block_{word}] : AIV, task_id=0\n" for word, tick in events)


def test_a_launch_lasts_until_its_latest_end_in_whatever_order_the_ends_come():
    first = [("start", 10), ("start", 12), ("start", 14), ("end", 500), ("end", 900), ("end", 700)]
    repeated_end, second, unfinished = [("end", 950)], [("start", 300), ("end", 340)], [("start", 2000)]
    (program,) = parse(span(*first, *repeated_end, *second, *unfinished)).programs
    assert (program.launch_ticks, program.launches, program.kernel_ticks) == ((890, 40), 2, 930)


def test_blocks_are_finer_than_tasks_and_either_is_enough():
    tasks = "[info] [5] [TASK_BEGIN] x\n{}[info] [105] [TASK_DONE] x\n[info] [300] [TASK_DONE] x\n"
    assert parse(tasks.format("")).programs[0].launch_ticks == (100,)
    assert parse(tasks.format(span(("start", 20), ("end", 50)))).programs[0].launch_ticks == (30,)
    assert parse("nothing").programs[0].kernel_ticks is None


@pytest.mark.parametrize(
    "start",
    [
        "Start compile and run examples file: ../a/test_aclnn_{}.cpp",
        "Start to run example,op_name:log example_name:{} mode:eager.",
    ],
)
def test_the_programs_of_one_command_are_kept_apart(start):
    names = ["inplace_log", "log10", "log", "log2", "log"]
    log = parse(
        "".join(f"{start.format(name)}\nresult[0] is: {n}\nTotal tick: {n}000\n" for n, name in enumerate(names, 1))
    )
    assert [(p.name, p.ticks, p.outputs) for p in log.programs] == [
        (name, n * 1000, (n,)) for n, name in enumerate(names, 1)
    ]
    chosen = [
        OperatorSpec("log"),
        OperatorSpec("log", aclnn="aclnnLog2"),
        OperatorSpec("log2", aclnn="aclnnLn"),
        OperatorSpec("other"),
        None,
    ]
    assert [log.main_program(operator).ticks for operator in chosen] == [3000, 4000, 4000, 2000, 2000]


def test_only_the_first_series_of_results_is_kept():
    lines = ["a result[0] is: 1", "inplaceResult[0] is: 7", "result[1] is: 0x1f", "result[1] is: 2", "result[4] is: 3"]
    assert parse("\n".join([*lines, "result[4] is: 9", "result[5] is: 9"])).programs[0].outputs == (1, 2, 3)


@given(st.lists(st.integers(0, len(LOG.encode()))))
def test_it_does_not_matter_where_the_stream_is_cut(cuts):
    data, cuts = LOG.encode(), [0, *sorted(cuts), None]
    assert parse(*(data[a:b] for a, b in zip(cuts, cuts[1:]))) == parse(data)


@given(
    st.lists(st.floats(), min_size=1, max_size=9),
    st.sampled_from(["%f", "%e", "%.3g"]),
    st.sampled_from(
        ["result[{}] is: {}", "mean result[{}] is: {}", "resultData[{}] = {}", "inplaceResult[{}] is: {} (x)"]
    ),
)
def test_results_in_any_spelling(values, number, line):
    log = parse("".join(line.format(i, number % value) + "\n" for i, value in enumerate(values)))
    np.testing.assert_array_equal(log.programs[0].outputs, [float(number % value) for value in values])


FRAGMENTS = [
    *LOG.split(),
    "\n",
    "\n",
    "[",
    "]",
    "-",
    "1e999",
    "\x00",
    "[AIV Block 0/8] ",
    "[simd_vf]",
    "shape is [2, 0]",
    "cycle : 5",
    "DumpTensor: desc=1, addr=0, data_type=int8, position=UB\n",
    "[[1,-],",
    "[TASK_DONE]",
    "Model RUN TIME: nan ms",
    "{0}",
    "errorStr: {x} ",
    "EZ1001: {said}",
    "error 507035",
    "error 161002",
    "core0.veccore0 1. 2",
    "unparsed param: ",
    "Start compile and run examples file: ",
]


@given(st.lists(st.sampled_from(FRAGMENTS)), st.binary())
def test_no_text_breaks_the_log_parser(fragments, noise):
    log = parse("".join(fragments), noise)
    assert all(math.prod(dump.shape) == len(dump.values) for dump in log.dumps)
    assert all(isinstance(log.diagnose(program, Context()) or "", str) for program in log.programs)


KNOWN_FAILURES = [
    ("unparsed param: --vendor_name=x", "right after cust"),
    ("pkg_mode:cust vendor_name:custom", "missing or the CANN install is read-only"),
    ("x.cpp:(.text+0x1): undefined reference to `aclnnErfcGetWorkspaceSize'", "needs ops-math 9.2"),
    ("x.cpp:1:10: fatal error: aclnnop/aclnn_erfc.h: No such file or directory", "--ops=erfc"),
    ("ERROR: erfc does not have eager examples", "--npu simulator"),
    ("[ERROR] Simulator lib path not found: /x", "no simulator folder /x"),
    ("/usr/bin/ld: cannot find -lruntime_camodel: No such file or directory", "libruntime_camodel.so"),
    ("./test: error while loading shared libraries: libascendcl.so: cannot open", "set_env.sh"),
    ("build.sh: line 1: gawk: command not found", "apt install gawk"),
    *(
        (f"aclnnErfcGetWorkspaceSize failed. ERROR: {code}", "--pkg --soc=ascend950")
        for code in (561103, 561003, 561112)
    ),
    ("aclnnErfcGetWorkspaceSize failed. ERROR: 161001", "match --soc"),
    ("aclInit failed. ERROR: 500000", "LD_LIBRARY_PATH"),
    ("build.sh: line 9: 77 Segmentation fault (core dumped) ./test", "unset ASCEND_WORK_PATH"),
    ("result[0] is: 0.000000\nresult[1] is: 0.000000", "through the host"),
    ("copy result from device to host failed. ERROR: 507899", "copy between host and device"),
    ('File "Ascend910_9599_ESL.py", line 3\nIndentationError: unexpected indent', "correct the indentation"),
    ("libx.so: undefined symbol: aic_reg_read", "--simulator still works"),
    ("[ERROR] No report backend succeeded.", "pip install plotly"),
    ("Model RUN TIME: 64 ms\nTotal tick: 8", "no kernel ran"),
    ("Model RUN TIME: 64 ms", "killed"),
    ("Model Start Time: 1\nbuild.sh: line 9: 77 Segmentation fault ./test", "crashed while the simulator ran"),
    ("[ERROR] pem_lsu.cc:1 map invalid ldst addr.", "a fault inside the kernel, which used an invalid address"),
    ("[ERROR] pem_lsu.cc:1 map unrecognize ldst addr.", "a fault inside the kernel, which used an invalid address"),
    ("[error] [core3.veccore1] [su_ccu_mpu_err_t0] (PC: 0x1)", "a fault inside the kernel, on core3.veccore1"),
    ("[ERROR] /x/dav_3510/lib/libnpu_drv_camodel.so not found.", "lacks the simulator's libnpu_drv_camodel.so"),
    ("/usr/bin/ld: cannot find -lopapi_math", "Ascend-cann-<soc>-ops"),
    ("[ERROR] Shared library validation failed. To skip this", "--force"),
    ("CMake Error at cmake/func.cmake:959 (message):", "CMake stopped"),
    ("op_kernel/erfc_dag.h:3:9: error: no member named 'Erfx'", "does not compile: erfc_dag.h:3:9: error: no member"),
    ("pkg_mode:cust vendor_name:acme\nerror 561103", "--vendor_name=acme"),
    ("[sample] step 2 FAILED", "own check failed"),
    ("RuntimeError: call aclnnErfc failed, error code is 561103", "error 561103: a kernel of erfc"),
    ("aclnnErfcGetWorkspaceSize failed with aclnnStatus=161001.", "error 161001, a null pointer"),
    ("CompareResult golden.bin failed output is 1", "own check failed"),
    ("[FAIL] aclnnErfc gave 561112", "error 561112"),
    ("错误码：561002", "error 561002: the tiling function failed"),
    ("aclrtMalloc(&p, n) -> 207001", "error 207001: the device is out of memory"),
    ("[ERROR] RUNTIME(99,a.out): sync, runtime result = 507034", "error 507034: the kernel did not end in time"),
    ("aclrtFoo failed: 145000 (main.cpp:3)", "aclrtFoo failed: 145000: see the log"),
    ("Init acl failed. ERROR: 500000", "LD_LIBRARY_PATH"),
    (
        "ret=161002\nEZ1001[PID: 7] 2026-01-01-00:00:00.000.000 AclNN_Parameter_Error(EZ1001):  self is {int}",
        "check the dtypes and shapes against its page in the checkout's docs; CANN says: self is {int}",
    ),
    (
        "sync failed: 507015\nan exception of aicore error, core id is 12, x\nerrorStr: MTE out of range.[FUNC:f]",
        "error 507015: a fault inside the kernel on AI core 12 (MTE out of range)",
    ),
    ("there is an exception of aivec error, core id is 3,", "a fault inside the kernel on vector core 3"),
]


def test_each_known_failure_gives_its_fix(bench):
    for number, (line, _) in enumerate(KNOWN_FAILURES):
        (bench.folder / str(number)).write_text(
            f"Start to run examples, name:erfc mode:eager\n{line}\n", encoding="utf-8"
        )
    found = bench.jsonl("inspect", *range(len(KNOWN_FAILURES)), code=1)
    assert len(found) == len(KNOWN_FAILURES)
    for facts, (line, words) in zip(found, KNOWN_FAILURES):
        assert words in facts["reason"], line


@pytest.mark.parametrize("line", ["invalid ldst addr", "[core0.veccore0] [x_err_t0]", "error 507035", "errorStr: bad"])
def test_a_fault_in_the_kernel_is_one_even_beside_a_result(line):
    (program,) = parse(f"{line}\nresult[0] is: 1\nTotal tick: 3000\n").programs
    assert any(fault in program.signs for fault in FAULTS)


@pytest.mark.parametrize(
    "line",
    [
        "[INFO] acl Total tick: 507035",
        "[error] [0000507035] [block_end]",
        "aclnnAbs result[0] is: 561103",
        "max error 161002.5",
        "error count: 161001",
        "[FAIL] unsupported_dtype Workspace Error 561103",
        "[ERROR] RUNTIME(507015,a.out) harmless",
        "aclrtMalloc size=207001",
        "error 1507035 or 5070351",
        "error in the line before\n507035\nerror in the line after",
    ],
)
def test_a_number_that_only_looks_like_an_error_code_is_none(line):
    assert not parse(line).programs[0].signs


@pytest.mark.parametrize(
    "passed, failed",
    [
        ("test pass!", "test failed!"),
        ("test pass", "test fail! wrong count: 3"),
        ("z[9]=3 -> PASSED", "z[9]=3 -> FAILED"),
        ("[Success] Case accuracy is verification passed.", "[Failed] Case accuracy is verification failed!"),
        ("[Success] Case accuracy verification passed.", "[Failed] Output and Golden have different lengths!"),
        ("[PASS] NPU results are consistent with CPU.", "[FAIL] NPU results differ from CPU."),
        ("[name] step 0 PASSED", "[name] step 0 FAILED"),
        ("PASSED", "FAILED"),
        ("PASS: 3, FAIL: 0", "PASS: 0, FAIL: 3"),
        ("Validation passed", "Validation failed"),
        ("CompareResult golden.bin success!", "CompareResult golden.bin failed output is 1, golden is 2"),
        ("GeLU completed successfully!", "GeLU failed!"),
        ("Status: SUCCESS", "Status: FAILURE"),
    ],
)
def test_each_verdict_of_the_samples_is_read_and_a_failure_wins(passed, failed):
    texts = [
        [passed],
        [failed],
        [passed, failed],
        [failed, passed],
        [passed, "GRAPH_FAILED"],
        ["Simulation SUCCESS BYPASS"],
    ]
    verdicts = [parse(*(f"{line}\n" for line in lines)).programs[0].verdict for lines in texts]
    assert verdicts == ["passed", "failed", "failed", "failed", "passed", None]


def test_a_dump_names_its_block():
    dump = "DumpTensor: desc=1, addr=0, data_type=int8, position=UB\n[1]\n"
    log = parse(f"[AIC Block 5] {dump}[AIV Block 6/8] \n{dump}{dump}")
    assert ([dump.block for dump in log.dumps], log.prints) == (["AIC 5", "AIV 6", None], ())


def test_device_prints_dumps_clocks_and_verdicts(bench):
    (bench.folder / "k.log").write_text(
        "host: starting\n[AIV Block 0/2] first\ninside a vf\n[AIV Block 1/2] \nlate text\n"
        "DumpTensor: desc=1, addr=0x0, data_type=int32, position=GM, dump_size=4\n[1, -2,\n 3, 4]\n"
        "DumpTensor: desc=2, addr=0x0, data_type=float16, position=UB, dump_size=3\n[[0.5,-1.5],\n[nan,-]]\n"
        "[Hardware] parallel simulation finish. sim time: 2s, cycle: 248\n"
        "gather execute cycle : 77\nsum -> PASSED\nhost: done\n"
    )
    (facts,) = bench.jsonl("inspect", "k.log", "--save-outputs", "out")
    assert [tuple(line.values()) for line in facts["prints"]] == [
        ("AIV 0", "first"),
        (None, "inside a vf"),
        ("AIV 1", "late text"),
    ]
    assert (facts["clocks"], facts["verdict"]) == ([{"label": "gather execute", "cycles": 77}], "passed")
    integers, halves = (np.load(bench.folder / f"out/k.desc{desc}.0.npy") for desc in (1, 2))
    assert (integers.dtype, integers.tolist(), halves.dtype) == (np.int32, [1, -2, 3, 4], np.float16)
    np.testing.assert_array_equal(halves, [[0.5, -1.5], [np.nan, np.nan]])


DUMP = "DumpTensor: desc=1, addr=0, data_type={}, position=UB\n"


def test_dumps_take_their_shape_from_their_brackets_or_from_the_stated_one():
    lines = [
        DUMP.format("int64") + "[[[1,2,3],\n[INFO] the host's\n[AIV Block 0/1] [4,5,-9007199254740993]]]\n[7]",
        DUMP.format("float") + "shape is [3, 2], data is\n[1,2,3,4,5,6]",
        DUMP.format("float") + "shape is [4, 2]\n[[1,2],[3,",
        "[AIV Block 0/1] cuts it off",
        DUMP.format("int8") + "[[[[[[[[[[1.5]]]]]]]]]]",
    ]
    text = "\n".join(lines) + "\n"
    log = parse(*text.splitlines(keepends=True))
    assert [(dump.position, dump.shape) for dump in log.dumps[:3]] == [("UB", (1, 2, 3)), ("UB", (3, 2)), ("UB", (3,))]
    assert (log.dumps[0].values[-1], log.dumps[3].values) == (-9007199254740993, (1.5,))
    assert isinstance(log.dumps[1].values[0], float) and log.prints[0].text == "cuts it off" and not log.is_cut


def test_device_lines_are_told_from_the_hosts():
    text = (
        "[2026-01-01 10:00:00] [AIV Block 0/3]  a [AIV Block 1/3] b[AIV Block 2/3] c[AIC Block 0/1] d  \n"
        "the host's\n[INFO] so is this\nand this\n[simd_vf] e\n"
        "[INFO] x [AIV Block 0/3] \n[AIV Block 1/3] \nf\ng\n"
    )
    expected = [("AIV 0", " a"), ("AIV 1", "b"), ("AIV 2", "c"), ("AIC 0", "d"), (None, "[simd_vf] e")]
    for log in (parse(text), parse(*text.splitlines(keepends=True))):
        assert [(line.block, line.text) for line in log.prints] == [*expected, ("AIV 0", "f"), ("AIV 1", "g")]


def test_what_is_kept_of_a_log_has_limits():
    prints, dumps = parse("[AIV Block 0/1] x\n" * 10_001), parse((DUMP.format("int8") + "[1]\n") * 1_001)
    assert (len(prints.prints), prints.is_cut, len(dumps.dumps), dumps.is_cut) == (10_000, True, 1_000, True)
    large = parse((DUMP.format("float") + "[" + "1," * 530_000 + "]\n") * 2 + DUMP.format("float") + "[1]\n")
    assert ([len(dump.values) for dump in large.dumps], large.is_cut) == ([530_000, 518_576], True)
    assert len(parse("cycle: 1\n" * 1_001).clocks) == 1_000
    assert len(parse("Start compile and run examples file: a\n" * 1_001).programs) == 1_000


def test_a_line_ends_at_a_carriage_return_and_may_have_no_break_spaces():
    log = parse("50%\r[user] sum cycles:\xa07\rTotal\xa0tick:\xa03000")
    assert (log.clocks, log.programs[0].ticks, log.last_line) == ((("sum", 7),), 3000, "Total tick: 3000")


def test_the_total_is_seen_as_soon_as_its_line_is_whole():
    parser = LogParser()
    parser.feed(b"first\nTotal tick: 30")
    assert not parser.has_total
    parser.feed(b"00\nand\nTotal tick: 4000\nthe rest")
    assert parser.has_total


@pytest.mark.parametrize("before", ["Model Start Time: 1\n", "result[0] is: 1\n", span(("start", 1), ("end", 9))])
def test_a_crash_is_early_only_if_nothing_ran(before):
    log = parse(before + "Segmentation fault")
    assert "while the simulator ran" in log.diagnose(log.programs[0], Context())


def test_a_fix_has_the_whole_command():
    def reason(text, *context, **more):
        log = parse(text)
        return log.diagnose(log.programs[0], Context(*context, **more))

    missing, div = "561103 is the error", OperatorSpec("div", folders=("div", "real_div"))
    assert reason(missing, None, "ascend910b", "acme").endswith(
        "`bash build.sh --pkg --soc=ascend910b --vendor_name=acme` and install its .run file"
    )
    assert "a kernel of the operator or of a helper operator is missing for ascend950" in reason(missing)
    assert reason(missing, div).endswith(
        "--ops=div,real_div --vendor_name=custom` and install its .run file "
        "(`build --npu simulator div`, or b on the screen, does both)"
    )
    erfc = OperatorSpec("erfc", first_release="9.2")
    assert "9.2" not in reason(missing, erfc, "ascend910b") + reason("error 161001", erfc)
    assert "9.2 or newer, then in ops-math, run `own`" in reason(
        missing, erfc, build_line=lambda: "own", release_lacks_kernel=True
    )
    assert "(Total tick: 8)" in reason("Total tick: 8") and reason("result[0] is: 0") is None
    assert "error 561002" in reason("error 561002, then error 161002")


def test_an_endless_line_and_a_flood_of_launches_take_little_memory(bench):
    with open(bench.folder / "huge.log", "w") as file:
        file.writelines(["[info] [1] [block_start]\n[info] [4] [block_end]\n"] * 300_000 + ["x" * 2**20] * 250)
        file.write("Total tick: 12345")
    measure = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2].ru_maxrss)"
    command = [sys.executable, "-c", measure, *bench.command("inspect", "huge.log", "--format", "jsonl")]
    facts, peak_kb = map(json.loads, subprocess.check_output(command, cwd=bench.folder, env=bench.env).splitlines())
    (bench.folder / "huge.log").unlink()
    assert (facts["ticks"], facts["kernel_ticks"], facts["cut"]) == (12345, 900_000, True) and peak_kb < 200_000


def test_unreadable_files_are_named_and_the_rest_is_read(bench):
    (bench.folder / "good").write_text(LOG)
    (bench.folder / "empty").touch()
    run = bench("inspect", "gone", "empty", "good", code=2)
    assert "gone: No such file" in run.stderr and "no simulator figure" in run.stdout and "4,830" in run.stdout


PUBLISHED = {
    "mul_37_launches": {"ticks": 147902, "sim_time_ms": 506193, "launches": 37, "kernel_ticks": 147664},
    "add_harmless_error": {
        "ticks": 193709,
        "sim_time_ms": 541174,
        "launch_ticks": [2448, 2549, 2936, 3038, 3059, 3473, 3483, 1822],
    },
    "mul_results": {"outputs": [0, 1, 2, 6, 8, 10, 18, 21], "ticks": None},
    "floor_561103": {"reason": "561103", "outputs": []},
    "add_161001": {"reason": "161001"},
    "missing_header": {"reason": "not in the installed package"},
    "910b_all_zero": {"ticks": 1795, "sim_time_ms": 191.842, "kernel_ticks": None, "reason": "check failed"},
    "killed_no_tick": {"sim_time_ms": 59774.2, "ticks": None, "reason": "killed"},
    "no_kernel": {"ticks": 8, "sim_time_ms": 64.1957, "reason": "no kernel ran"},
    "two_cores": {"launch_ticks": [4388]},
    "kernel_fault": {"reason": "fault inside the kernel"},
    "npusim_task_span": {"launch_ticks": [3593], "clocks": []},
    "npusim_console": {"ticks": None, "verdict": "passed"},
    "npusim_no_plotly": {"reason": "plotly"},
    "printf": {},
    "dump": {},
    "clock": {"clocks": [{"label": "simt_gather execute", "cycles": 22289}], "verdict": "passed"},
}


@pytest.mark.skipif(not (SHARED / "logs").is_dir(), reason="the published logs are not beside the checkout")
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_the_published_logs(bench, form):
    for name in PUBLISHED:
        (bench.folder / name).write_bytes(SAVED_FORMS[form]((SHARED / f"logs/{name}.log").read_text(encoding="utf-8")))
    found = {facts["file"]: facts for facts in bench.jsonl("inspect", *PUBLISHED, code=1)}
    for name, expected in PUBLISHED.items():
        figures = {key: value for key, value in expected.items() if key != "reason"}
        assert {key: found[name][key] for key in figures} == figures, name
        assert expected["reason"] in found[name]["reason"] if "reason" in expected else found[name]["reason"] is None, (
            name
        )
    launches, (dump,) = found["mul_37_launches"]["launch_ticks"], found["dump"]["dumps"]
    assert (launches[:3], launches[17]) == ([3519, 3481, 3673], 19527)
    assert [bool(line["block"]) for line in found["printf"]["prints"]] == [True, True, False, False, False, False, True]
    assert (dump["desc"], dump["dtype"], dump["position"], dump["shape"]) == (4, "float16", "UB", [9, 8])
    assert (dump["values"][0], dump["values"][63:65]) == (2.048828, [0.786133, None])
    trace = read_trace(str(SHARED / "logs/msprof_trace.json"), 1.8)
    assert (trace.events, trace.pipes[0].name, trace.pipes[0].longest) == (3, "SCALAR", ("DC_PRELOAD_XN_IMM", 407))
