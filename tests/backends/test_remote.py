"""Sides through a remote command: a plain local one, and a real sshd on loopback."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess

import pytest

from tests.conftest import kill, script, wait_until

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


def worker(bench):
    return "--worker-command", shlex.join(bench.command())


def but_for_times(record):
    timed = ("wall_s", "program_s", "log", "latency_us", "launches", "spread", "flags")
    for side, names in (("npu", timed), ("cuda", (*timed, "time_us"))):
        record[side] = {name: value for name, value in record[side].items() if name not in names}
    return {**record, "finished": None, "environment": {**record["environment"], "command": None}}


def test_a_remote_record_equals_the_local_one(bench, cann):
    chatty = script(
        bench.folder / "chatty",
        'printf "Welcome!\\n\\377\\0[\\"answer\\"] no newline"; echo motd >&2; cd /; "$@"; echo bye',
    )
    words = ("add", "reduce_sum_ra", "--size", "1M", "--dtype", "bf16")
    remote = bench.records(*words, "--npu-via", chatty, "--cuda-via", "env", *worker(bench))
    assert list(map(but_for_times, remote)) == list(map(but_for_times, bench.records(*words)))
    assert remote[0]["npu"]["host"] == os.uname().nodename and remote[0]["npu"]["status"] == "PASS"
    bench.assert_nothing_left()


def test_paths_and_auto_are_resolved_on_the_far_end(bench, cann):
    far = "env " + " ".join(f"{name}={bench.env.pop(name)}" for name in ("NPUBENCH_CANN_ENV", "NPUBENCH_OPS_MATH"))
    via = ("--npu-via", far, *worker(bench))
    assert bench.record("abs", *via)["npu"]["backend"] == "simulator"
    assert "The NPU side works, with --npu simulator" in bench("doctor", *via).stdout
    assert bench.record("abs", *via, "--npu", "estimate")["npu"]["expected"]
    assert bench.record("abs", *via, code=1, STANDIN_FAULT="one_wrong")["npu"]["failed"] == 1


def test_the_far_end_runs_the_sources_that_are_saved_here(bench):
    for place, expression in (("near", "fabsf(x) + OFFSET"), ("far", "fabsf(x)")):
        (bench.folder / place / "ops").mkdir(parents=True)
        (bench.folder / place / "ops/offset.h").write_text("#define OFFSET 1\n")
        source = f'#include "harness.cuh"\n#include "offset.h"\nUNARY(abs, {expression})\n'
        (bench.folder / place / "ops/abs.cu").write_text(source)
    # While the worker runs, the folder at that path holds the far end's own, older copy.
    swap = 'mv near kept; mv far near; "$@"; mv near far; mv kept near'
    via = ("--cuda-via", script(bench.folder / "elsewhere", swap), *worker(bench))
    cuda = bench.record("abs", "--ops-dir", "near/ops", "--npu", "off", *via, code=1)["cuda"]
    assert cuda["status"] == "FAIL" and cuda["kernel"].endswith("near/ops/abs.cu")


def test_several_outputs_and_integer_inputs_travel(bench):
    via = ("--cuda-via", "env", *worker(bench))
    assert [record["cuda"]["status"] for record in bench.records("rms_norm", "gather", *via)] == ["PASS"] * 2


def test_time_in_a_queue_does_not_count_but_the_far_end_keeps_the_timeout(bench, cann):
    queue = script(bench.folder / "queue", 'sleep 3; exec "$@"')
    via = ("abs", "--cuda", "off", "--timeout", 2.5, *worker(bench))
    assert bench.record(*via, "--npu-via", queue)["npu"]["status"] == "PASS"
    assert bench.record(*via, "--npu-via", "env", code=1, STANDIN_FAULT="hang")["npu"]["status"] == "TIMEOUT"
    bench.assert_nothing_left()


@pytest.mark.parametrize(
    "text, words",
    [
        ("exec no-such-package-here", "--worker-command"),
        ("echo 'npu-cuda-bench worker, version 9.9'; cat", "version 9.9"),
        ('"$@" | head -n 2', "dropped"),
        ('"$@" | (head -n 2; echo \'["answer", {"backend": 7}, 0]\'; echo)', "dropped"),
    ],
)
def test_a_far_end_that_fails_gives_a_clear_error(bench, text, words):
    via = ("--cuda-via", script(bench.folder / "prefix", text), *worker(bench))
    result = bench.record("abs", *via, code=1)["cuda"]
    assert result["status"] == "ERROR" and words in result["reason"]
    assert words in bench("doctor", *via, code=1).stdout


def test_the_far_end_stops_its_children_when_its_input_closes(bench, cann):
    deaf = script(bench.folder / "deaf", 'setsid --wait "$@"')  # like docker exec, it passes on no signal
    process = bench.start("run", "abs", "--npu-via", deaf, *worker(bench), STANDIN_FAULT="hang")
    bench.wait_for_simulator(2)
    process.kill()
    process.communicate()
    bench.assert_nothing_left()


@pytest.fixture
def ssh(bench):
    """The prefix of a login to an sshd of this test's own, with a banner."""
    if not SSHD or (os.geteuid() == 0 and not os.path.isdir("/run/sshd")):
        pytest.skip("needs openssh-server, and as root the folder /run/sshd")
    folder = bench.folder / "ssh"
    folder.mkdir()
    for key in ("host", "user", "stranger"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (folder / "banner").write_text("Authorised use only\n")
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nPidFile none\n"
        f"Banner {folder}/banner\nStrictModes no\nUsePAM yes\nPasswordAuthentication yes\nAcceptEnv *\n"
    )
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    server = subprocess.Popen([SSHD, "-D", "-f", folder / "config", "-E", folder / "log"])
    wait_until(lambda: (folder / "log").exists() and "listening" in (folder / "log").read_text())
    variables = " ".join(f"-o SendEnv={name}" for name in ("TMPDIR", "TEST_WORLD", "STANDIN_*"))
    options = f"-F none -p {port} -o UserKnownHostsFile={folder}/known -o IdentityAgent=none {variables}"
    yield lambda key="user": f"ssh {options} -i {folder / key} {getpass.getuser()}@127.0.0.1"
    server.terminate()
    server.wait()


def test_over_ssh_a_dropped_connection_is_resumed(bench, cann, ssh):
    words = ("run", "abs", "neg", "--npu-via", ssh(), "--cuda-via", ssh(), *worker(bench), "--results", "r.jsonl")
    process = bench.start(*words, STANDIN_SLEEP_S=3)
    bench.wait_for_simulator()
    for pid, name in bench.processes().items():
        if name == "ssh":
            kill(pid)
    out, _ = process.communicate()
    assert process.returncode == 1 and "dropped" in out
    assert "NPU 2 PASS; CUDA 2 PASS" in bench(*words, "--resume").stdout
    bench.assert_nothing_left()


def test_a_refused_login_never_asks_for_a_password(bench, ssh):
    askpass = script(bench.folder / "askpass", f"touch {bench.folder}/asked")
    records = bench.records("abs", "neg", "--cuda-via", ssh("stranger"), code=1, SSH_ASKPASS=askpass, DISPLAY=":0")
    assert ["login was refused" in record["cuda"]["reason"] for record in records] == [True, True], records[0]["cuda"][
        "reason"
    ]
    assert not (bench.folder / "asked").exists() and "Failed password" not in (bench.folder / "ssh/log").read_text()
