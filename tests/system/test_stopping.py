"""However the program or its children end, nothing is left behind and nothing is lost."""

import json
import os
import random
import signal
import subprocess
import time

import pytest

from tests.conftest import kill, wait_until

# A longer soak: KILL_ROUNDS=100 pytest tests/system/test_stopping.py
KILL_ROUNDS = int(os.environ.get("KILL_ROUNDS", "10"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_scratch_folder(bench, cann, number):
    process = bench.start("run", "abs", "neg", STANDIN_FAULT="hang")
    bench.wait_for_simulator(2)  # the second has left its process group
    process.send_signal(number)
    _, errors = process.communicate()
    assert process.returncode == (-9 if number == signal.SIGKILL else 130) and "Traceback" not in errors
    bench.assert_nothing_left()


def test_kills_at_random_moments_lose_nothing_and_resume_finishes(bench, cann):
    chance = random.Random(0)
    words = ("run", "abs", "add", "exp", "reduce_max_ra", "--dtype", "float32,float16", "--jobs", 2)
    for turn in range(KILL_ROUNDS):
        results = ("--results", f"{turn // 5}.jsonl", "--resume")
        process = bench.start(*words, *results)
        time.sleep(chance.uniform(0, 1.2))
        children = sorted(set(bench.processes()) - {process.pid})
        if turn % 2 and children:
            kill(chance.choice(children))
        else:
            process.send_signal(chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
        out, errors = process.communicate(timeout=120)
        assert "Traceback" not in errors and "FAIL" not in out
        bench.assert_nothing_left()
        if turn % 5 == 4:
            bench(*words, *results)
            saved = bench.jsonl("report", results[1])
            assert [(record["npu"]["status"], record["cuda"]["status"]) for record in saved] == [("PASS", "PASS")] * 8


def test_an_interrupted_run_still_shows_the_side_that_failed(bench, cann):
    (bench.folder / "mine").mkdir()
    (bench.folder / "mine/abs.cu").write_text('#include "harness.cuh"\nUNARY(abs, x)\n')
    process = bench.start("run", "abs", "--ops-dir", "mine", "--save-outputs", "out", STANDIN_SLEEP_S=600)
    wait_until((bench.folder / "out/abs-float32-4099.cuda.npy").exists)
    process.terminate()
    assert "NPU 1 CANCELLED; CUDA 1 FAIL" in process.communicate()[0] and process.returncode == 130


def test_each_record_is_on_disk_when_its_case_ends(bench, cann):
    results = bench.folder / "r.jsonl"
    process = bench.start("run", "abs", "neg", "exp", "--results", results, STANDIN_SLEEP_S=1)
    wait_until(lambda: results.exists() and results.read_text().endswith("\n"))
    process.kill()
    process.communicate()
    assert json.loads(results.read_text().splitlines()[0])["case"]["op"] == "abs"


def test_a_full_disk_stops_the_run_and_the_file_still_opens(bench):
    words = ("run", "--npu", "estimate", "--cuda", "off", "--results", "r.jsonl")
    limited = ["bash", "-c", 'ulimit -f 8; exec "$@"', "-", *bench.command(*words)]
    stopped = subprocess.run(limited, env=bench.env, cwd=bench.folder, capture_output=True, text=True)
    assert stopped.returncode == 1 and "cannot save the result" in stopped.stderr and "Traceback" not in stopped.stderr
    kept = len([json.loads(line) for line in (bench.folder / "r.jsonl").read_text().splitlines()])
    assert 0 < kept < 49 and f"{kept} of 49 cases" in bench(*words, "--resume").stderr
