"""--npu card, against the stand-in's cards, whose clock advances by each launch's cycles at 1.65 GHz."""

import shutil

import pytest

from npubench.backends.ascend.card import Card


@pytest.fixture
def card(bench, cann):
    bench.env.update(STANDIN_CARDS="Ascend950PR_9579,Ascend910B3", STANDIN_CARD_LOG=str(bench.folder / "card.log"))
    return bench.folder / "card.log"


def on_card(bench, *words, **options):
    return bench.record(*words, "--npu", "card", "--cuda", "off", **options)["npu"]


def test_a_card_gives_latency_and_a_median_and_no_ticks(bench, cann, card):
    assert bench.record("exp", "--cuda", "off")["npu"]["backend"] == "simulator"  # auto never takes a card
    card.unlink()
    simulator = cann.home / "tools/simulator/dav_3510/lib"
    assert (simulator / "libruntime.so").exists()
    with (cann.home / "set_env.sh").open("a") as script:
        script.write(f"export LD_LIBRARY_PATH={simulator}:$LD_LIBRARY_PATH\n")

    result = on_card(bench, "exp")
    assert cann.calls()[-1] == "--run_example exp eager cust --vendor_name=custom --soc=ascend950"
    assert (result["status"], result["backend"], result["device"]) == ("PASS", "card", "Ascend950PR_9579")
    assert (result["latency_us"], result["launches"], result["spread"]) == (1.871, 100, 0)
    assert result["time_us"] == pytest.approx(3087 / 1650, abs=1e-4)
    assert (result["ticks"], result["notes"], result["flags"]) == (None, [], [])
    # The checked launch, 10 warm-ups, 100 for Latency, and 10 samples of two loops of 100.
    assert card.read_text().splitlines()[-1] == "end 0 after 2111"


def test_a_card_of_another_soc_runs_built_in_kernels_and_says_so(bench, cann, card):
    result = on_card(bench, "softmax", "--device", 1)
    assert (result["status"], result["device"], result["flags"]) == ("PASS", "Ascend910B3", ["built-in kernels"])
    assert cann.calls()[-1].endswith("--soc=ascend910b") and card.read_text().startswith("begin 1")


def test_a_missing_card_is_an_error_and_never_the_simulator(bench, cann):
    assert "aclInit gave 500000" in on_card(bench, "exp", code=1)["reason"]
    assert (
        "card 2 cannot be used" in on_card(bench, "exp", "--device", 2, code=1, STANDIN_CARDS="Ascend910B3")["reason"]
    )
    assert cann.calls() == []


def test_one_measurement_runs_on_a_card_at_a_time(bench, card):
    words = ("run", "exp", "abs", "--npu", "card", "--cuda", "off", "--jobs", 2)
    copies = [bench.start(*words, STANDIN_SLEEP_S=0.3) for _ in range(2)]
    assert [copy.communicate() and copy.returncode for copy in copies] == [0, 0]
    assert [line.split()[0] for line in card.read_text().splitlines()] == ["begin", "end"] * 4


@pytest.mark.parametrize(
    "fault, status, words",
    [
        ("overrun", "FAIL", "wrote 40 bytes past the end of out"),
        ("kernel_fault", "ERROR", "507035"),
        ("late_fault", "ERROR", "507035"),
    ],
)
def test_a_faulty_kernel_gets_no_time(bench, card, fault, status, words):
    result = on_card(bench, "exp", code=1, STANDIN_FAULT=fault)
    assert (result["status"], result["time_us"]) == (status, None) and words in result["reason"]


def test_an_aclnn_call_may_write_the_padding_which_is_longer_on_a_910b(bench, card):
    for device, fault, reach in ((0, "rounds_up", 20), (1, "overrun", 40)):
        result = on_card(bench, "exp", "--device", device, STANDIN_FAULT=fault)
        assert result["status"] == "PASS" and result["time_us"]
        assert f"up to {reach} bytes past the end of out, into the padding" in result["notes"][-1]


def test_an_executor_that_works_once_is_planned_for_each_launch(bench, card):
    result = on_card(bench, "exp", STANDIN_FAULT="unrepeatable")
    assert (result["status"], result["launches"]) == ("PASS", 100) and "also planned the call" in result["notes"][0]


def test_a_borrowed_card_needs_no_checkout_and_no_simulator(bench, cann, card):
    del bench.env["NPUBENCH_OPS_MATH"], bench.env["NPUBENCH_OPS_NN"]
    shutil.rmtree(cann.home / "x86_64-linux/simulator")
    shutil.rmtree(cann.home / "opp/vendors/custom_nn")
    worker = " ".join(bench.command())
    words = ("exp", "rms_norm", "--npu", "card", "--npu-via", "env", "--worker-command", worker, "--cuda", "off")
    results = [record["npu"] for record in bench.records(*words)]
    assert [(result["status"], result["flags"]) for result in results] == [("PASS", []), ("PASS", ["built-in kernels"])]


@pytest.mark.parametrize(
    "name, soc",
    [
        ("Ascend950DT_9596", "ascend950"),
        ("Ascend910_9599", "ascend950"),
        ("Ascend910_9382", "ascend910_93"),
        ("Ascend910B4-1", "ascend910b"),
        ("Ascend910B", "ascend910"),
        ("Ascend350_354f", "ascend350"),
        ("Ascend910ProB", "ascend910"),
        ("Ascend310P3", "ascend310p"),
    ],
)
def test_a_cards_name_gives_its_soc(name, soc):
    assert Card(0, name).soc == soc


def test_resume_measures_again_on_another_card_but_not_after_an_edit_of_a_stock_example(bench, cann, card):
    bench.env["STANDIN_CARDS"] = "Ascend950PR_9579,Ascend950PR_9579"
    words = ("exp", "--results", "results.jsonl", "--resume")
    first = on_card(bench, *words)
    (cann.checkout / "math/exp/examples").mkdir(exist_ok=True)
    (cann.checkout / "math/exp/examples/test_aclnn_exp.cpp").write_text("// edited")
    assert on_card(bench, *words) == first
    assert "card 1" in on_card(bench, *words, "--device", 1)["title"]
