"""Our real example program, compiled and run against the stand-in CANN."""

import os
import re
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from tests.conftest import script, tree
from tests.standin.cann import stock_example
from tests.standin.packages import install_package


def npu(bench, *words, **options):
    return bench.record(*words, "--cuda", "off", **options)["npu"]


def test_every_operator_passes_in_parallel_and_nothing_is_written(bench, cann):
    before = tree(cann.checkout), tree(cann.home)
    records = bench.records("--dtype", "float32,float16,bfloat16", "--jobs", "4")
    assert len(records) == 135 and (tree(cann.checkout), tree(cann.home)) == before
    for record in records:
        assert (record["npu"]["status"], record["cuda"]["status"]) == ("PASS", "PASS"), record["case"]
        assert record["agreement"]["max_ulp"] <= 4 and record["agreement"]["identical"] > 0
    bench.assert_nothing_left()


def test_the_documented_command_gives_ticks_and_a_kept_log(bench, cann):
    record = bench.record("exp", "--save-outputs", "out", ASCEND_WORK_PATH="/crashes/9.2")
    result = record["npu"]
    assert cann.calls() == ["--run_example exp eager cust --vendor_name=custom --simulator --soc=ascend950"]
    assert (result["ticks"], result["kernel_ticks"], result["sim_time_ms"]) == (3095, 3064, 9400.5)
    assert result["time_us"] == pytest.approx(3064 / 1650, abs=1e-3)
    assert (result["reason"], result["notes"], result["flags"]) == (None, [], [])
    assert "Failed to load custom_math" in Path(result["log"]).read_text()
    assert (record["environment"]["cann"], record["environment"]["vendor"]) == ("9.1.0", "custom")
    outputs = [np.load(bench.folder / f"out/exp-float32-4099.{side}.npy") for side in ("npu", "cuda")]
    assert record["agreement"]["identical"] == np.count_nonzero(outputs[0] == outputs[1])


@pytest.mark.parametrize(
    "fault, status, words",
    [
        ("writes_nothing", "FAIL", "4,099 of 4,099 wrong"),
        ("zeros", "FAIL", "4,099 of 4,099 wrong"),
        ("one_wrong", "FAIL", "1 of 4,099 wrong; worst at index 2049"),
        ("missing_tail", "FAIL", "3 of 4,099 wrong; worst at index 4096"),
        ("through_half", "FAIL", "wrong"),
        ("silent_copy", "FAIL", "never written"),
        ("failed_copy", "ERROR", "copy between host and device failed"),
        ("crash", "ERROR", "SIGSEGV"),
        ("early_crash", "ERROR", "ASCEND_WORK_PATH"),
        ("no_launch", "ERROR", "no kernel ran"),
        ("kernel_fault", "ERROR", "fault inside the kernel"),
        ("561103", "ERROR", "bash build.sh --pkg --soc=ascend950 --ops=exp,"),
        ("161001", "ERROR", "wrong SoC"),
        ("500000", "ERROR", "libraries were not loaded"),
    ],
)
def test_a_faulty_run_never_passes(bench, cann, fault, status, words):
    result = npu(bench, "exp", code=1, STANDIN_FAULT=fault)
    assert result["status"] == status and words in result["reason"]


def test_huaweis_tolerance_passes_what_went_through_float16(bench, cann):
    loose = ("exp", "--rtol", 2**-10)
    assert npu(bench, *loose, STANDIN_FAULT="through_half")["max_ulp"] > 1000
    assert npu(bench, *loose, "--max-ulp", 1000, code=1, STANDIN_FAULT="through_half")["status"] == "FAIL"


@pytest.mark.parametrize("fault", ["hang", "flood"])
def test_a_timeout_leaves_no_grandchild(bench, cann, fault):
    result = npu(bench, "exp", "--timeout", "4", code=1, STANDIN_FAULT=fault)
    assert result["status"] == "TIMEOUT" and os.path.getsize(result["log"]) < 17 << 20
    bench.assert_nothing_left()


@pytest.mark.parametrize(
    "fault, note", [("teardown_crash", "crashed"), ("teardown_hang", "hung"), ("no_blocks", "no block lines")]
)
def test_a_complete_output_is_kept_with_a_note(bench, cann, fault, note):
    result = npu(bench, "exp", "--timeout", "3000", STANDIN_FAULT=fault)
    assert result["status"] == "PASS" and note in result["notes"][0]
    bench.assert_nothing_left()


@pytest.mark.parametrize(
    "op, fault, status, kind",
    [
        ("round", "ties_away", "FAIL", "tie rounded the other way"),
        ("maximum", "drops_nan", "FAIL", "NaN dropped"),
        ("log", "flush", "PASS", "subnormal flushed to zero"),
        ("mul", "flush", "PASS", "subnormal flushed to zero"),
        ("reduce_sum_ar", "flush", "PASS", "subnormal flushed to zero"),
    ],
)
def test_edge_inputs_group_the_differences_by_kind(bench, cann, op, fault, status, kind):
    record = bench.record(op, "--inputs", "edge", code=None, STANDIN_FAULT=fault)
    assert (record["npu"]["status"], list(record["npu"]["differences"])) == (status, [kind])
    assert bool(record["npu"]["flushed"]) == (status == "PASS")
    element = next(element for element in record["worst"] if element["npu"]["kind"] == kind)
    assert element["cuda"]["ok"] and element["npu"]["bits"] != element["cuda"]["bits"]


def test_a_reduction_that_drops_its_last_term_fails(bench, cann):
    names = [f"reduce_{kind}_{axis}" for kind in ("sum", "max") for axis in ("ar", "ra")]
    options = {"code": 1, "STANDIN_FAULT": "drops_last"}
    records = bench.records(*names, "--size", "78x250,2x70000,70000x2", "--dtype", "bf16", "--cuda", "off", **options)
    assert [record["npu"]["status"] for record in records] == ["FAIL"] * 12


def test_a_read_only_install_in_an_odd_place_is_left_alone(bench, cann):
    home, checkout = bench.folder / "昇腾 toolkit", bench.folder / "算子 ops math"
    cann.home.rename(home)
    cann.checkout.rename(checkout)
    for folder in filter(Path.is_dir, home.rglob("*")):
        folder.chmod(0o555)
    before = tree(home), tree(checkout)
    places = ("--cann-env", home / "set_env.sh", "--ops-math", checkout)
    assert npu(bench, "abs", *places)["status"] == "PASS"
    assert "whose path has a space" in npu(bench, "abs", "--npu", "stock", *places, code=1)["reason"]
    assert (tree(home), tree(checkout)) == before


def test_without_a_package_the_built_in_kernels_run_and_say_so(bench, cann):
    shutil.rmtree(cann.package)
    assert "simulator, built-in kernels" in bench("run", "abs", "--cuda", "off").stdout
    assert cann.calls() == ["--run_example abs eager --simulator --soc=ascend950"]
    assert "no package of the vendor custom" in npu(bench, "abs", "--vendor", "custom", code=1)["reason"]


def test_another_vendor_is_found_or_chosen(bench, cann):
    cann.package.rename(cann.package.with_name("acme_math"))
    assert bench.record("abs")["environment"]["vendor"] == "acme"
    shutil.copytree(cann.package.with_name("acme_math"), cann.package.with_name("zeta_math"))
    assert "pick one with --vendor" in npu(bench, "abs", code=1)["reason"]
    chosen = npu(bench, "abs", "--vendor", "zeta")
    assert chosen["status"] == "PASS" and "--vendor_name=zeta" in cann.calls()[-1]
    assert re.search("kernels come first from: [^:]*/zeta_math", Path(chosen["log"]).read_text())


def test_a_package_on_the_custom_path_wins_and_is_not_written_to(bench, cann):
    elsewhere = bench.folder / "own/vendors/custom_math"
    install_package(elsewhere, ["neg"])
    before = tree(elsewhere)
    records = bench.records("neg", "abs", "--cuda", "off", code=1, ASCEND_CUSTOM_OPP_PATH=f"/gone:{elsewhere}:")
    assert [record["npu"]["status"] for record in records] == ["PASS", "ERROR"] and tree(elsewhere) == before


def test_a_missing_operator_gives_the_line_that_keeps_the_others(bench, cann):
    install_package(cann.package, ["abs"])
    line = "`bash build.sh --pkg --soc=ascend950 --ops=div,real_div,abs --vendor_name=custom`"
    assert line in npu(bench, "div", code=1)["reason"]
    assert "this ops-math release has no Ascend950 kernel for erfc" in npu(bench, "erfc", code=1)["reason"]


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

    words = ("abs", "neg", "exp", "add", "--cuda", "off")
    assert essentials(bench.records(*words, "--jobs", 4)) == essentials(bench.records(*words))
    process = bench.start("run", *words, "--jobs", 4, STANDIN_SLEEP_S=600)
    bench.wait_for_simulator(4)
    process.terminate()
    process.communicate()
    bench.assert_nothing_left()


def test_a_size_that_the_simulator_cannot_finish_needs_asking_for(bench, cann):
    refusal = bench.refusal("run", "abs", "--size", "1K,64M")
    assert "about 2 h" in refusal and "--npu simulator" in refusal and "--npu estimate" in refusal
    assert cann.calls() == []
    asked = bench("run", "abs", "--size", "3M", "--npu", "simulator", "--cuda", "off")
    assert "expect to wait about 7 min" in asked.stderr and "1 on the simulator" in asked.stdout


def add_stock_examples(cann, op, **programs):
    examples = cann.checkout / "math" / op / "examples"
    examples.mkdir(parents=True)
    for name, lines in programs.items():
        (examples / f"test_aclnn_{name}.cpp").write_text(stock_example(*lines))


def test_stock_examples_are_kept_apart_and_never_pass(bench, cann):
    add_stock_examples(
        cann,
        "log",
        inplace_log=["inplaceResult[0] is: 9.0", "Total tick: 900"],
        log=[
            "aclnnLog result[0] is: -1.500000",
            "aclnnLog result[1] is: -nan",
            "aclnnLog result[2] is: -inf",
            "Total tick: 3000",
        ],
        log2=["input[0] is: 8.0, result[0] is: 3.0", "Total tick: 4000"],
    )
    copies = [bench.start("run", "log", "--npu", "stock", "--cuda", "off") for _ in range(3)]
    assert [copy.communicate() and copy.returncode for copy in copies] == [0, 0, 0]
    result = npu(bench, "log", "--npu", "stock")
    assert (result["status"], result["ticks"], result["outputs"]) == ("RAN", 3000, [-1.5, "nan", "-inf"])
    assert result["max_ulp"] is None and "stock examples" in result["title"]
    assert npu(bench, "log2", "--npu", "stock")["outputs"] == [3.0]
    assert "no example for neg" in npu(bench, "neg", "--npu", "stock", code=1)["reason"]


def test_a_stock_example_that_fails_and_returns_zero_is_an_error(bench, cann):
    add_stock_examples(cann, "abs", abs=["aclnnAbsGetWorkspaceSize failed. ERROR: 561103", "Total tick: 8"])
    assert "561103" in npu(bench, "abs", "--npu", "stock", code=1)["reason"]


def test_an_unknown_operator_appears_and_runs_its_stock_example(bench, cann):
    script(bench.folder / "mine/gelu_cuda", "echo 'result[0] = 1'; echo CUDA_TIME_US=2")
    add_stock_examples(cann, "gelu", gelu=["result[0] is: 0.841345", "Total tick: 3000"])
    install_package(cann.package)
    assert "gelu" in bench("list", "--ops-dir", "mine").stdout
    record = bench.record("gelu", "--ops-dir", "mine", code=1)
    assert (record["npu"]["backend"], record["npu"]["status"], record["npu"]["outputs"]) == ("stock", "RAN", [0.841345])
    assert record["cuda"]["status"] == "ERROR" and "no GPU" in record["cuda"]["reason"]


def test_an_edited_kernel_is_called_old_until_the_package_is_rebuilt(bench, cann):
    install_package(cann.package, ["abs", "neg", "pow"])
    time.sleep(0.02)
    (cann.checkout / "math/abs/op_kernel/arch35/abs.h").write_text("// edited\n")
    old = npu(bench, "abs")
    assert old["flags"] == ["old kernel"] and "old kernel's result" in old["notes"][0]
    assert npu(bench, "neg")["flags"] == []

    bench("build", "abs")
    bench("build", "abs", "--npu", "stock")
    assert not any("--pkg" in call for call in cann.calls())
    assert (
        "expected a declaration" in bench("build", "--npu", "simulator", "abs", code=1, STANDIN_FAULT="package").stderr
    )
    rebuilt = bench("build", "--npu", "simulator", "abs", "--cuda", "off")
    assert "--pkg --soc=ascend950 --ops=abs,neg,pow --vendor_name=custom" in cann.calls()
    assert "PASS" in rebuilt.stdout and "old kernel" not in rebuilt.stdout
    assert npu(bench, "exp2")["status"] == "PASS"


def test_a_package_on_the_custom_path_is_rebuilt_in_its_place(bench, cann):
    elsewhere = bench.folder / "own/vendors/custom_math"
    install_package(elsewhere, ["neg"])
    before = tree(cann.package)
    bench("build", "--npu", "simulator", "abs", "--cuda", "off", ASCEND_CUSTOM_OPP_PATH=elsewhere)
    assert sorted(path.name for path in elsewhere.glob("op_api/include/*")) == ["aclnn_abs.h", "aclnn_neg.h"]
    assert tree(cann.package) == before
