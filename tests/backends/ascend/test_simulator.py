"""Our real example program, compiled and run against the stand-in CANN."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.conftest import script, tree
from tests.standin.cann import stock_example
from tests.standin.installer import KERNELS, add_operator


def npu(bench, *words, **options):
    return bench.record(*words, "--cuda", "off", **options)["npu"]


def npu_results(bench, *words, **options):
    return [record["npu"] for record in bench.records(*words, "--cuda", "off", **options)]


def test_every_operator_passes_in_parallel_and_nothing_is_written(bench, cann):
    before = tree(cann.home.parent / "ops-nn"), tree(cann.checkout), tree(cann.home)
    results = npu_results(bench, "--jobs", "4")
    assert [result["status"] for result in results] == ["PASS"] * 49
    assert (tree(cann.home.parent / "ops-nn"), tree(cann.checkout), tree(cann.home)) == before
    bench.assert_nothing_left()


def test_half_precision_integers_and_broadcasting_arrive_as_they_are(bench, cann):
    (bench.folder / "cases.csv").write_text(
        'operator,input_shape,dtype\nadd,"[[4,1,5],[3,1]]","[""int64"",""int64""]"\n'
        'add,"[[7],[7]]","[""int8"",""int8""]"\nadd,"[[33,1],[1,9]]","[""bfloat16"",""bfloat16""]"\n'
        'rms_norm,"[[3,40],[40]]","[""float16"",""float16""]"\n'
    )
    assert [(r["status"], r["checked"]) for r in npu_results(bench, "--cases", "cases.csv")] == [
        ("PASS", 60),
        ("PASS", 7),
        ("PASS", 297),
        ("PASS", 123),
    ]


def test_the_documented_command_gives_ticks_and_a_kept_log(bench, cann):
    record = bench.record("exp", "--save-outputs", "out", ASCEND_WORK_PATH="/crashes/9.2", NPUBENCH_CARD=3)
    result = record["npu"]
    assert cann.calls() == ["--run_example exp eager cust --vendor_name=custom --simulator --soc=ascend950"]
    assert (result["ticks"], result["kernel_ticks"], result["sim_time_ms"]) == (3095, 3064, 9400.5)
    assert result["time_us"] == pytest.approx(3064 / 1650, abs=1e-3)
    assert (result["reason"], result["notes"], result["flags"]) == (None, [], [])
    assert "Failed to load custom_math" in Path(result["log"]).read_text()
    assert (record["environment"]["cann"], record["environment"]["vendor"]) == ("9.1.0", "custom")
    outputs = [np.load(bench.folder / f"out/exp-float32-4099.{side}.npy") for side in ("npu", "cuda")]
    assert record["agreement"]["identical"] == np.count_nonzero(outputs[0].view("u4") == outputs[1].view("u4"))


def with_faults(bench, cann, faults, *words, **options):
    """One run, in which each operator's installed kernel has its own fault."""
    for name, fault in faults.items():
        (cann.package / KERNELS / f"kernel/ascend950/{name}_apt/kernel.o").write_text(f"fault: {fault}")
    return npu_results(bench, *faults, *words, **options)


FAULTY_KERNELS = {
    "abs": ("writes_nothing", "FAIL", "4,099 of 4,099 wrong"),
    "neg": ("missing_tail", "FAIL", "3 of 4,099 wrong"),
    "sin": ("silent_copy", "FAIL", "never written"),
    "cos": ("overrun", "FAIL", "wrote 40 bytes past the end of out"),
    "log": ("underrun", "FAIL", "wrote 8 bytes before the start of out"),
    "tan": ("changes_input", "FAIL", "changed its input x, in element 2"),
    "erf": ("workspace_overrun", "FAIL", "wrote 32 bytes past the end of workspace"),
    "atan": ("adds_to_workspace", "FAIL", "1 of 4,099 wrong"),
    "ceil": ("failed_copy", "ERROR", "copy between host and device failed"),
    "sign": ("crash", "ERROR", "SIGSEGV"),
    "sqrt": ("no_launch", "ERROR", "no kernel ran"),
    "tanh": ("kernel_fault", "ERROR", "fault inside the kernel"),
    "sinh": ("161001", "ERROR", "wrong SoC"),
}


def test_a_faulty_kernel_never_passes(bench, cann):
    results = with_faults(bench, cann, {name: row[0] for name, row in FAULTY_KERNELS.items()}, code=1)
    assert [result["status"] for result in results] == [status for _, status, _ in FAULTY_KERNELS.values()]
    for result, (_, _, words) in zip(results, FAULTY_KERNELS.values()):
        assert words in result["reason"]


@pytest.mark.parametrize(
    "fault, words",
    [
        ("early_crash", "ASCEND_WORK_PATH"),
        ("561103", "bash build.sh --pkg --soc=ascend950 --ops=exp,"),
        ("500000", "libraries were not loaded"),
    ],
)
def test_a_failure_before_the_launch_names_its_fix(bench, cann, fault, words):
    result = npu(bench, "exp", code=1, STANDIN_FAULT=fault)
    assert result["status"] == "ERROR" and words in result["reason"]


@pytest.mark.parametrize("fault", ["hang", "flood"])
def test_a_timeout_leaves_no_grandchild(bench, cann, fault):
    result = npu(bench, "exp", "--timeout", "2", code=1, STANDIN_FAULT=fault)
    assert result["status"] == "TIMEOUT" and os.path.getsize(result["log"]) < 17 << 20
    bench.assert_nothing_left()


def test_a_complete_output_is_kept_with_a_note(bench, cann):
    faults = {"abs": "teardown_crash", "neg": "teardown_hang", "exp": "no_blocks"}
    results = with_faults(bench, cann, faults, "--timeout", 3000)
    assert [result["status"] for result in results] == ["PASS"] * 3
    crashed, hung, untimed = (result["notes"][0] for result in results)
    assert "crashed" in crashed and "hung" in hung and "no block lines" in untimed
    bench.assert_nothing_left()


def test_what_the_kernel_prints_is_kept(bench, cann):
    lines = npu(bench, "exp", STANDIN_FAULT="prints")["prints"]
    assert lines == ["[AIV 0] tile 3", "dump 4, float16 in UB, shape 2: 1.5 -"]


def test_edge_inputs_group_the_differences_by_kind(bench, cann):
    faults = {"round": "ties_away", "maximum": "drops_nan", "mul": "flush"}
    results = with_faults(bench, cann, faults, "--inputs", "edge", code=1)
    assert [(result["status"], list(result["differences"]), bool(result["flushed"])) for result in results] == [
        ("FAIL", ["tie rounded the other way"], False),
        ("FAIL", ["NaN dropped"], False),
        ("PASS", ["subnormal flushed to zero"], True),
    ]


def test_a_read_only_install_in_an_odd_place_is_left_alone(bench, cann):
    home, checkout = bench.folder / "昇腾 toolkit", bench.folder / "算子 ops math"
    cann.home.rename(home)
    cann.checkout.rename(checkout)
    for folder in filter(Path.is_dir, home.rglob("*")):
        folder.chmod(0o555)
    before = tree(home), tree(checkout)
    places = ("--cann-env", home / "set_env.sh", "--ops-math", checkout)
    assert [result["status"] for result in npu_results(bench, "abs", "softmax", *places)] == ["PASS", "PASS"]
    assert "whose path has a space" in npu(bench, "abs", "--npu", "stock", *places, code=1)["reason"]
    assert (tree(home), tree(checkout)) == before


@pytest.mark.parametrize(
    "damage, words",
    [
        (lambda cann: shutil.rmtree(cann.home / "x86_64-linux/simulator"), "has no ascend950 simulator"),
        (lambda cann: (cann.checkout / "build.sh").unlink(), "ops-math has no build.sh"),
        (lambda cann: (cann.home / "set_env.sh").write_text("exit 1"), "does not set ASCEND_HOME_PATH"),
        (lambda cann: (cann.home / "set_env.sh").unlink(), "pass --cann-env"),
    ],
)
def test_a_broken_install_is_an_error_and_no_estimate(bench, cann, damage, words):
    damage(cann)
    result = npu(bench, "abs", code=1)
    assert (result["backend"], result["status"]) == ("simulator", "ERROR") and words in result["reason"]
    assert words in bench("doctor", code=1).stdout


def test_success_without_any_run_is_an_error(bench, cann):
    script(cann.checkout / "build.sh", "echo 'run test_aclnn_abs, execute samples success'")
    assert "computed nothing" in npu(bench, "abs", code=1)["reason"]


def test_jobs_run_at_once_and_give_the_same_records(bench, cann):
    def essentials(records):
        return {
            r["case"]["name"]: [r["npu"][k] for k in ("status", "ticks", "outputs", "fingerprint")] for r in records
        }

    words = ("abs", "exp", "softmax", "--cuda", "off")
    assert essentials(bench.records(*words, "--jobs", 3)) == essentials(bench.records(*words))
    process = bench.start("run", *words, "--jobs", 3, STANDIN_SLEEP_S=600)
    bench.wait_for_simulator(3)
    process.terminate()
    process.communicate()
    bench.assert_nothing_left()


def test_a_size_that_the_simulator_cannot_finish_needs_asking_for(bench, cann):
    (bench.folder / "own.py").write_text("domain = (-1, 1)\naclnn = 'aclnnAbs'\nreference = abs\n")  # with no .asc
    refusal = bench.refusal("run", "own", "--ops-dir", ".", "--size", "1K,64M")
    assert "about 2 h" in refusal and "--npu simulator" in refusal and "--npu estimate" in refusal
    assert cann.calls() == []
    asked = bench("run", "abs", "--size", "3M", "--npu", "simulator", "--cuda", "off")
    assert "expect to wait about 7 min" in asked.stderr and "1 on the simulator" in asked.stdout


def test_ops_nn_runs_through_its_own_script_and_keeps_its_block_lines(bench, cann):
    result = npu(bench, "softmax", STANDIN_FAULT="prints")
    assert cann.calls() == ["--run_example softmax eager cust --vendor_name=custom --simulator --soc=ascend950"]
    assert (result["status"], result["kernel_ticks"], result["kernel"]) == ("PASS", 3304, "activation/softmax_v2")
    assert "Model Start Time" in Path(result["log"]).read_text()
    assert "Segmentation fault" in npu(bench, "softmax", code=1, STANDIN_FAULT="crash")["reason"]
    (cann.home / "lib64/libopapi_math.so").unlink()
    assert "ops-nn needs CANN's ops package" in npu(bench, "softmax", code=1)["reason"]


def test_without_ops_nn_its_operators_are_skipped_unless_they_are_named(bench, cann):
    del bench.env["NPUBENCH_OPS_NN"]
    sweep = {r["case"]["op"]: r["npu"] for r in bench.records("--dtype", "int32", "--cuda", "off")}
    assert {sweep[name]["status"] for name in ("add", "sub", "mul", "maximum")} == {"PASS"}
    assert sweep["gather"]["status"] == "SKIPPED" and "git clone" in sweep["gather"]["reason"]
    named = npu(bench, "softmax", code=1)
    assert named["status"] == "ERROR" and "--ops-nn DIR" in named["reason"]


def add_stock_examples(folder, **programs):
    (folder / "examples/arch35").mkdir(parents=True)
    for name, lines in programs.items():
        (folder / f"examples/arch35/test_aclnn_{name}.cpp").write_text(stock_example(*lines))


def test_stock_examples_are_kept_apart_and_never_pass(bench, cann):
    add_stock_examples(
        cann.checkout / "math/log",
        inplace_log=["inplaceResult[0] is: 9.0", "Total tick: 900"],
        log=[
            "aclnnLog result[0] is: -1.500000",
            "aclnnLog result[1] is: -nan",
            "aclnnLog result[2] is: -inf",
            "Total tick: 3000",
        ],
        log2=["input[0] is: 8.0, result[0] is: 3.0", "Total tick: 4000"],
    )
    copies = [bench.start("run", "log", "--npu", "stock", "--cuda", "off") for _ in range(2)]
    assert ["NPU 1 RAN" in copy.communicate()[0] for copy in copies] == [True, True]
    log, log2, neg = npu_results(bench, "log", "log2", "neg", "--npu", "stock", code=1)
    assert (log["status"], log["ticks"], log["outputs"]) == ("RAN", 3000, [-1.5, "nan", "-inf"])
    assert log["max_ulp"] is None and "stock examples" in log["title"]
    assert log2["outputs"] == [3.0] and "no example for neg" in neg["reason"]


def test_a_stock_example_that_fails_and_returns_zero_is_an_error(bench, cann):
    failure = ["aclnnAbsGetWorkspaceSize failed. ERROR: 561103", "Total tick: 8"]
    add_stock_examples(cann.checkout / "math/abs", abs=failure)
    assert "561103" in npu(bench, "abs", "--npu", "stock", code=1)["reason"]


def test_stock_runs_any_operator_of_a_checkout(bench, cann):
    ops_nn = cann.home.parent / "ops-nn"
    folders = cann.checkout / "conversion/flip", cann.checkout / "experimental/math/mine", ops_nn / "activation/gelu"
    for number, folder in enumerate(folders, 1):
        add_operator(folder)
        add_stock_examples(folder, **{folder.name: [f"result[0] is: {number}", "Total tick: 3000"]})
    *ran, mistyped, bare = npu_results(bench, "flip", "mine", "gelu", "flipp", "softmax", "--npu", "stock", code=1)
    assert [(result["status"], result["outputs"]) for result in ran] == [("RAN", [1]), ("RAN", [2]), ("RAN", [3])]
    assert mistyped["status"] == "ERROR" and "did you mean flip?" in mistyped["reason"]
    assert bare["status"] == "ERROR" and "needs one in examples/arch35" in bare["reason"]


def test_a_program_without_an_entry_is_set_beside_its_stock_example(bench, cann):
    script(bench.folder / "mine/gelu_cuda", "echo 'result[0] = 1'; echo CUDA_TIME_US=2")
    add_stock_examples(cann.checkout / "math/gelu", gelu=["result[0] is: 0.841345", "Total tick: 3000"])
    result = npu(bench, "gelu", "--ops-dir", "mine", code=1)  # nothing was checked
    assert (result["backend"], result["status"], result["outputs"]) == ("stock", "RAN", [0.841345])
