"""`run`, `list` and `build` on the built-in back ends."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest

from npubench.operators.built_in import ENTRIES
from tests.conftest import ROOT, bare_machine, tree

ALL_DTYPES = ("--dtype", "float32,float16,bfloat16")


@bare_machine
def test_every_operator_passes_on_the_cpu_beside_an_estimate(bench):
    records = bench.records(*ALL_DTYPES, "--npu", "estimate")
    assert len(records) == len({record["case"]["name"] for record in records}) == 147
    for record in records:
        npu, cuda = record["npu"], record["cuda"]
        assert (npu["backend"], npu["status"], npu["outputs"], npu["ticks"]) == ("estimate", "ESTIMATE", [], None)
        assert (cuda["backend"], cuda["status"], cuda["failed"]) == ("cpu", "PASS", 0)
        assert cuda["checked"] == sum(math.prod(tensor["shape"]) for tensor in record["call"]["outputs"])
        assert cuda["latency_us"] > 0
        assert npu["expected"] == pytest.approx(cuda["outputs"], rel=2**-6)


def test_every_operator_passes_on_edge_inputs_and_on_every_16_bit_value(bench):
    edge = bench.records("--npu", "off", "--inputs", "edge", *ALL_DTYPES)
    every = bench.records("--npu", "off", "--inputs", "all", "--dtype", "half,bf16")
    assert {record["cuda"]["status"] for record in edge + every} == {"PASS"}
    assert {record["cuda"]["checked"] for record in every} == {65536}
    assert max(record["cuda"]["max_ulp"] for record in every) <= 1


def test_sizes_from_one_element_and_shapes(bench):
    records = bench.records("neg", "pow", "reduce_sum_ra", "--size", "1,7,1K,[3, 5],78x250", "--dtype", "bf16")
    shapes = sorted(record["case"]["shape"] for record in records if record["case"]["op"] == "reduce_sum_ra")
    assert shapes == [[1, 1], [1, 7], [3, 5], [32, 32], [78, 250]]
    assert [record["cuda"]["status"] for record in records] == ["PASS"] * 15


def test_a_sweep_over_all_operators_leaves_out_those_that_cannot_take_the_shape(bench):
    run = bench("run", "--size", "2x3x4", "--cuda", "off", "--format", "jsonl")
    assert len(run.stdout.splitlines()) == 45 and "left out cases of reduce_sum_ar" in run.stderr


@bare_machine
def test_the_table_names_the_back_ends_and_counts_real_checks(bench):
    out = bench("exp").stdout  # without a terminal, the screen becomes `run`
    assert "Ascend C source on CPU (no CANN found)" in out and "CUDA source on CPU (no GPU found)" in out
    assert "1 on the Ascend CPU engine, 0 on the simulator, 0 on a GPU, 1 on the CPU back end." in " ".join(out.split())


@bare_machine
@pytest.mark.parametrize(
    "flag, side, cause", [("--cuda=gpu", "cuda", "no NVIDIA driver"), ("--npu=simulator", "npu", "CANN is not")]
)
def test_a_back_end_that_is_asked_for_never_falls_back(bench, flag, side, cause):
    result = bench.record("abs", flag, code=1)[side]
    assert result["status"] == "ERROR" and cause in result["reason"]


@pytest.mark.parametrize(
    "words, message",
    [
        (["sqr"], "did you mean sqrt"),
        (["abs", "--size", "0"], "limit of 1 to 1G"),
        (["abs", "--size", "-5K"], "limit of 1 to 1G"),
        (["abs", "--size", "99999999999999"], "limit of 1 to 1G"),
        (["abs", "--size", "1,024"], "cannot read size"),
        (["abs", "--dtype", "float64"], "abs takes float32, float16, bfloat16"),
        (["abs", "--rtol", "nan"], "a number from 0"),
        (["abs", "--jobs", "0"], "from 1 to"),
        (["abs", "--inputs", "all"], "--dtype float16"),
        (["abs", "--inputs", "edges"], "random, edge, all"),
        (["abs", "--vendor", "a;id"], "only letters"),
        (["abs", "--ops-dir", "nowhere"], "no folder"),
        (["reduce_sum_ar", "--size", "2x3x4"], "give ROWSxCOLUMNS"),
        (["my_gelu"], "pass --ops-dir"),
        (["abs", "--size", "64Kx64K"], "limit of 1 to 1G"),
        (["abs", "--size", "9..1"], "write a range as 1..64"),
        (["abs", "--seed", "1,x"], "a list such as 0,1,2"),
        (["abs", "--range", "5,-5"], "with LOW first"),
        (["abs", "--range", "0,1", "--inputs", "edge"], "leave out one"),
        (["abs", "--set", "alpha=2"], "abs has no attribute alpha"),
        (["rms_norm", "--set", "epsilom=1"], "did you mean epsilon"),
        (["rms_norm", "--set", "epsilon"], "write NAME=VALUE"),
        (["abs.fast"], "no abs.fast.asc or .cu"),
        (["--size", "1..9999", "--seed", "0..9"], "limit of 100,000 cases"),
    ],
)
def test_a_wrong_call_is_refused_with_the_fix(bench, words, message):
    assert message in bench.refusal("run", *words)


def test_a_setting_may_come_from_its_variable(bench):
    assert bench.record("abs", NPUBENCH_CUDA="off")["cuda"]["status"] == "SKIPPED"
    assert "NPUBENCH_NPU is set" in bench.refusal("run", "abs", NPUBENCH_NPU="real")


def test_users_tensors_in_any_order_are_rounded_and_saved(bench):
    x = np.random.default_rng(0).normal(size=(5, 7))
    np.save(bench.folder / "x.npy", np.asfortranarray(x.astype(">f8")))
    x.astype(np.float16)[::-1].tofile(bench.folder / "y.bin")
    bench.record("add", "--inputs", "x.npy,y.bin", "--dtype", "float16", "--save-outputs", "out")
    saved = np.load(bench.folder / "out/add-float16-5x7-x-y.cuda.npy")
    assert saved.dtype == np.float16 and np.array_equal(saved, x.astype(np.float16) + x.astype(np.float16)[::-1])
    bench.record("abs", "--inputs", "x.npy", "--dtype", "bfloat16", "--save-outputs", "out")
    assert np.load(bench.folder / "out/abs-bfloat16-5x7-x.cuda.npy").dtype == np.float32


def test_an_input_equal_to_the_marker_is_not_taken_for_an_unwritten_output(bench):
    np.array([0x7FA5C3D2, 0xFFE5C3D2, 0x3F800000], np.uint32).tofile(bench.folder / "x.bin")
    assert bench.record("neg", "--inputs", "x.bin")["cuda"]["outputs"] == ["nan", "nan", -1]


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda path: np.save(path, np.array([{}], object)), "pickled"),
        (lambda path: np.save(path, np.ones(3, complex)), "not real numbers"),
        (lambda path: np.save(path, np.ones(0)), "limit of 1"),
        (lambda path: path.write_bytes(b""), "no .npy file"),
        (lambda path: (np.save(path, np.ones(99)), os.truncate(path, 200)), "cut off"),
    ],
)
def test_a_bad_tensor_file_is_refused(bench, make, message):
    make(bench.folder / "x.npy")
    assert message in bench.refusal("run", "abs", "--inputs", "x.npy")


def test_tensors_that_do_not_fit_the_operator_are_refused(bench):
    np.save(bench.folder / "x.npy", np.ones(3))
    np.save(bench.folder / "y.npy", np.ones(4))
    assert "takes 2 input" in bench.refusal("run", "add", "--inputs", "x.npy")
    assert "broadcast" in bench.refusal("run", "add", "--inputs", "x.npy,y.npy")


def test_the_estimate_of_a_huge_tensor_allocates_none(bench):
    limited = ["bash", "-c", 'ulimit -v 2000000 -f 1000; exec "$@"', "-"]
    command = bench.command("run", "add", "--size", "1G", "--npu", "estimate", "--cuda", "off", "--format", "jsonl")
    npu = json.loads(subprocess.check_output(limited + command, env=bench.env))["npu"]
    assert npu["estimate"]["bound"] == "memory" and len(npu["expected"]) == 8


def test_list_names_every_operator(bench):
    assert [row["op"] for row in bench.jsonl("list")] == list(ENTRIES)
    assert {path.stem for path in (ROOT / "ops").glob("*.cu")} >= set(ENTRIES)


def test_start_up_imports_no_heavy_library(bench):
    for words in (["list"], ["--help"]):
        imports = subprocess.run(
            [sys.executable, "-X", "importtime", *bench.command(*words)[1:]], capture_output=True, text=True
        )
        assert "npubench.cli" in imports.stderr
        assert not any(f" {name}\n" in imports.stderr for name in ("numpy", "charset_normalizer", "matplotlib"))


def test_an_edit_of_a_source_or_header_rebuilds_and_a_wrong_kernel_fails(bench):
    bench.use_own_checkout()
    bench.env["NPUBENCH_NPU"] = "estimate"
    ops = bench.root / "ops"
    bench("build", "abs", "neg", "--cuda", "cpu")
    assert "result[3] = 0.250000" in subprocess.check_output([ops / "abs_cuda"], text=True)
    assert "result[0] = -1.000000" in subprocess.check_output([ops / "neg_cuda"], text=True)
    before = tree(ops)
    bench.record("abs")
    assert tree(ops) == before

    (ops / "abs.cu").write_text('#include "harness.cuh"\nUNARY(abs, x)\n')
    failed = bench("run", "abs", code=1).stdout
    assert "worst at index" in failed
    header = ops / "cuda/elementwise.h"
    header.write_text(header.read_text().replace("whole + threadIdx.x < count", "false"))
    assert bench.record("neg", code=1)["cuda"]["differences"] == {"never written": 3}


def test_one_source_that_does_not_compile_spares_the_others(bench):
    bench.use_own_checkout()
    (bench.root / "ops/neg.cu").write_text('#include "harness.cuh"\nUNARY(neg, -z)\n')
    results = {record["case"]["op"]: record["cuda"] for record in bench.records("abs", "neg", "exp", code=1)}
    assert (results["abs"]["status"], results["exp"]["status"], results["neg"]["stage"]) == ("PASS", "PASS", "build")
    assert "neg.cu does not compile" in results["neg"]["reason"]


def test_two_copies_may_build_at_once(bench):
    bench.use_own_checkout()
    copies = [bench.start("run", "abs", "exp", "--results", "shared.jsonl") for _ in range(2)]
    assert [copy.communicate() and copy.returncode for copy in copies] == [0, 0]
    lines = (bench.folder / "shared.jsonl").read_text().splitlines()
    assert [json.loads(line)["cuda"]["status"] for line in lines] == ["PASS"] * 4


def test_a_read_only_checkout_builds_in_the_cache(bench):
    bench.use_own_checkout()
    (bench.root / "ops").chmod(0o555)
    before = tree(bench.root / "ops")
    assert bench.record("abs")["cuda"]["status"] == "PASS"
    assert tree(bench.root / "ops") == before and (bench.folder / "home/.cache/npu-cuda-bench/ops/abs_cuda").exists()


def test_no_compiler_is_an_error_that_says_how_to_get_one(bench):
    bench.env.pop("CXX", None)
    assert "apt install g++" in bench.record("abs", code=1, PATH="/nowhere")["cuda"]["reason"]


def test_an_unusable_home_is_refused_unless_results_go_elsewhere(bench):
    assert "--results FILE" in bench.refusal("run", "abs", HOME="/dev/null")
    assert bench.record("abs", "--results", "r.jsonl", HOME="/dev/null")["cuda"]["status"] == "PASS"


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&-"])
def test_a_closed_stream_costs_no_result(bench, closing):
    command = ["sh", "-c", f'exec "$@" {closing}', "-", *bench.command("abs", "--results", "r.jsonl")]
    assert subprocess.run(command, cwd=bench.folder, env=bench.env, capture_output=True).returncode == 0
    assert bench.jsonl("report", "r.jsonl")[0]["cuda"]["status"] == "PASS"


def test_a_closed_pipe_ends_quietly(bench):
    process = bench.start("run", "--format", "jsonl")
    process.stdout.readline()
    process.stdout.close()
    errors = process.stderr.read()
    assert process.wait() == 141 and "Traceback" not in errors and "Exception" not in errors
    bench.assert_nothing_left()


def cases(bench, *words):
    return [record["case"] for record in bench.records(*words, "--npu", "estimate", "--cuda", "off")]


def test_tails_are_the_sizes_on_which_tiling_breaks(bench):
    sizes = [case["shape"] for case in cases(bench, "abs", "--size", "tails")]
    assert sum(sizes, []) == [1, 7, 8, 9, 63, 65, 1023, 1025, 2048, 8191, 8193, 65537]
    halves = [case["shape"] for case in cases(bench, "softmax", "--size", "tails", "--dtype", "float16")]
    assert halves[:4] == [[3, 1], [3, 15], [3, 16], [3, 17]]


def test_ranges_and_lists_make_a_sweep(bench):
    found = cases(bench, "softmax", "--size", "5x2..3", "--seed", "1,4..5", "--set", "dim=0", "--set", "dim=-1")
    assert len(found) == 12 and found[0]["name"] == "softmax-float32-5x2-dim=0-seed1"
    assert [case["shape"] for case in cases(bench, "abs", "--size", "1..3")] == [[1], [2], [3]]


def test_a_range_gives_plain_values_and_saved_inputs_run_again(bench):
    first = bench.record("add", "--range", "-3,-2", "--size", "50", "--save-inputs", "in")
    files = sorted((bench.folder / "in").iterdir())
    assert len(files) == 2 and all(np.load(path).min() >= -3 and np.load(path).max() <= -2 for path in files)
    again = bench.record(
        "add", "--inputs", ",".join(f"{bench.folder}/in/{first['case']['name']}.{x}.npy" for x in "xy")
    )
    assert again["cuda"]["inputs_digest"] == first["cuda"]["inputs_digest"]


def test_a_file_runs_in_its_own_dtype(bench):
    for dtype in ("float16", "float64", "int32"):
        np.save(bench.folder / f"{dtype}.npy", np.arange(5).astype(dtype))
    assert bench.record("exp", "--inputs", "float16.npy")["case"]["dtype"] == "float16"
    rounded = bench("run", "exp", "--inputs", "float64.npy")
    assert "exp-float32" in rounded.stdout and "rounded to float32" in rounded.stderr
    assert "holds int32" in bench.refusal("run", "exp", "--inputs", "int32.npy")
    assert "pass --dtype" in bench.refusal("run", "add", "--inputs", "float64.npy,float16.npy")


def test_integers_never_go_through_floats(bench, cann):
    np.save(bench.folder / "x.npy", np.array([2**62 + 1, 7]))
    record = bench.record("maximum", "--inputs", "x.npy,x.npy", "--save-outputs", "out", "--cuda", "off")
    assert record["npu"]["status"] == "PASS"
    assert np.load(bench.folder / "out/maximum-int64-2-x-x.npu.npy").tolist() == [2**62 + 1, 7]


def test_a_run_in_which_nothing_was_checked_or_estimated_exits_1(bench):
    run = bench("run", "add", "--dtype", "int32", "--npu", "off", code=1)
    assert "SKIPPED" in run.stdout and "nothing was checked or estimated" in run.stderr


def test_a_command_offers_only_its_own_flags(bench):
    assert "--nvcc" in bench("run", "--help").stdout and "--nvcc" not in bench("report", "--help").stdout
    assert all(command in bench("--help").stdout for command in ("run", "new", "doctor", "compare"))
    assert bench.jsonl("--cuda", "off", "--npu=estimate", "run", "abs")[0]["cuda"]["backend"] == "off"
