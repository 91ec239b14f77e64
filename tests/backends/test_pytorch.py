"""The `torch` back end, and PyTorch as the reference of an entry."""

import contextlib
import csv
import importlib.metadata
import importlib.util
import os
import signal
import sys
import types
from pathlib import Path

import pytest

import npubench
from npubench.backends.pytorch.launched import NotCapturable
from npubench.backends.pytorch.sampling import launches_to_fill, sample_until_stable
from npubench.backends.timing import Times
from npubench.operators.built_in import ENTRIES
from tests.conftest import ROOT, bare_machine, script, wait_until

TORCH = importlib.util.find_spec("torch")
pytestmark = pytest.mark.skipif(not TORCH, reason="PyTorch is not installed")
DOUBLE = "domain = (1, 2)\nshape = 100\nreference = lambda x: 2 * x\n"
# As a kernel of the user's own would, it writes through a pointer that knows no bounds.
POKE = "out.as_strided((1,), (1,), out.storage_offset() + {}).fill_(1)"


def entry(folder, name, *lines, head=DOUBLE):
    body = "".join(f"    {line}\n" for line in ("import os, time, torch", *lines))
    (folder / f"{name}.py").write_text(f"{head}def pytorch(x):\n{body}")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def run(*names, **flags):
        return [record.cuda for record in npubench.run(*names, ops_dir=str(tmp_path), npu="off", **flags)]

    return run


@bare_machine
def test_a_report_names_pytorchs_version(bench):
    report = bench("run", "abs", "--npu", "off", "--cuda", "torch", "--format", "csv").stdout
    (row,) = csv.DictReader(report.splitlines())
    assert row["pytorch"].startswith(importlib.metadata.version("torch"))


@bare_machine
def test_every_built_in_operator_runs_and_is_labelled_as_on_the_cpu(run):
    results = run(*ENTRIES, cuda="torch", dtype="float32,float16,bfloat16")
    assert len(results) >= 147
    for result in results:
        # PyTorch's CPU kernels for these really miss the rule on hard inputs: see docs/pytorch.md.
        may_fail = result.kernel in ("cosh: pytorch", "sinh: pytorch", "erf: pytorch") and result.failed < 400
        assert result.status == "PASS" or may_fail, (result.kernel, result.reason)
        assert (result.backend, result.title, result.flags[0]) == ("torch", "PyTorch on the CPU", "on the CPU")
        assert result.gb_per_s is None and (may_fail or result.time_us > 0)


def test_it_serves_integers_and_broadcasting(run, tmp_path):
    (tmp_path / "cases.csv").write_text('operator,input_shape,dtype\nadd,"[[4,1],[5]]","[""int32"",""int32""]"\n')
    (result,) = run(cases=str(tmp_path / "cases.csv"), cuda="torch")
    assert (result.status, result.checked) == ("PASS", 20)


def test_with_no_reference_the_function_is_the_reference_in_float64(run, tmp_path):
    entry(tmp_path, "right", "return {'y': x.exp(), 'place': x.argmax()}", head="domain = (1, 2)\n")
    entry(tmp_path, "cancels", "return (x + 1e6) - 1e6", head="domain = (1, 2)\n")
    right, cancels = run("right", "cancels", size=9, range=(1, 2))
    assert (right.status, right.checked, right.backend) == ("PASS", 10, "torch")
    assert cancels.status == "FAIL"


@pytest.mark.parametrize(
    "lines, reason",
    [
        (["out = torch.empty_like(x).copy_(2 * x)", POKE.format(104), "return out"], "past the end of out"),
        (["out = x.new_zeros(100).copy_(2 * x)", POKE.format(-1), "return out"], "before the start of out"),
        (["out = x", POKE.format(100), "return 2 * x"], "past the end of x"),
        (["return x.mul_(2)"], "input x"),
        (["out = torch.empty_like(x)", "out[:97] = 2 * x[:97]", "return out"], "3 of 100"),
    ],
)
def test_a_stray_or_missing_write_fails(run, tmp_path, lines, reason):
    entry(tmp_path, "wrong", *lines)
    (result,) = run("wrong", range=(1, 2))
    assert result.status == "FAIL" and reason in result.reason, result.reason


@pytest.mark.parametrize(
    "line, status, reason",
    [
        ("raise KeyError('lost')", "ERROR", "wrong.py, line 6: `pytorch` raised KeyError: 'lost'"),
        ("raise SystemExit(0)", "ERROR", "raised SystemExit"),
        ("os.kill(os.getpid(), 11)", "ERROR", "crashed (Segmentation fault)"),
        ("os._exit(0)", "ERROR", "ended with no result"),
        ("time.sleep(100)", "TIMEOUT", "did not end within 2 s"),
        ("return 2 * x[1:]", "ERROR", "is float32 [99], and must be float32 [100]"),
        ("return 2 * x.double()", "ERROR", "is float64 [100], and must be float32 [100]"),
        ("return None", "ERROR", "must return a tensor"),
        ("return {'y': 2 * x}", "ERROR", "returned y: it must return out"),
    ],
)
def test_a_broken_function_costs_one_case(run, tmp_path, line, status, reason):
    entry(tmp_path, "wrong", line)
    entry(tmp_path, "right", "print('once')", "return 2 * x")
    wrong, right = run("wrong", "right", timeout=2 if status == "TIMEOUT" else 60)
    assert wrong.status == status and reason in wrong.reason, wrong.reason
    assert right.status == "PASS" and Path(right.log).read_text() == "once\n"


def test_an_edit_is_seen_by_the_next_run(run, tmp_path):
    entry(tmp_path, "edited", "return 2 * x")
    (before,) = run("edited")
    entry(tmp_path, "edited", "return 3 * x")
    (after,) = run("edited")
    assert (before.status, after.status) == ("PASS", "FAIL") and before.kernel_digest != after.kernel_digest


def test_a_view_gets_no_time(run, tmp_path):
    entry(tmp_path, "same", "return x.view(-1)", head="domain = (1, 2)\nreference = lambda x: x\n")
    (result,) = run("same")
    assert (result.status, result.time_us) == ("PASS", None) and "runs no kernel" in result.notes[0]


def test_pytorch_is_imported_once_and_a_killed_run_leaves_nothing(bench):
    noting = "open('imports', 'a').write(f'{os.getppid()}\\n')"
    entry(bench.folder, "crashes", noting, "os.abort()")
    entry(bench.folder, "hangs", noting, "time.sleep(100)", head="domain = (1, 2)\n")
    process = bench.start("run", "crashes", "hangs", "--ops-dir", ".", "--npu", "off")
    noted = bench.folder / "imports"
    wait_until(lambda: noted.exists() and len(noted.read_text().split()) == 2)
    assert len(set(noted.read_text().split())) == 1
    assert "libtorch" not in Path(f"/proc/{process.pid}/maps").read_text()
    os.kill(process.pid, signal.SIGKILL)
    process.communicate()
    bench.assert_nothing_left()


def test_an_entry_runs_through_a_remote_command(bench):
    (bench.folder / "own").mkdir()
    entry(bench.folder / "own", "double", "return 2 * x")
    via = script(bench.folder / "via", 'cd / && exec "$@"')
    far = "--cuda-via", via, "--worker-command", f"{sys.executable} {ROOT / 'bench.py'}"
    records = bench.records("double", "abs", "--ops-dir", "own", "--npu", "off", "--cuda", "torch", *far)
    assert [(record["cuda"]["backend"], record["cuda"]["status"]) for record in records] == [("torch", "PASS")] * 2


def test_without_pytorch_the_message_gives_the_install_command(bench):
    (bench.folder / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None\n")
    (bench.folder / "atk_aclnnAbs.json").write_text('[{"name": "torch.abs", "inputs": []}]')
    bench.env["PYTHONPATH"] = str(bench.folder)
    assert 'pip install ".[torch]"' in bench.record("abs", "--cuda", "torch", "--npu", "off", code=1)["cuda"]["reason"]
    assert 'pip install ".[torch]"' in bench.refusal("run", "--cases", "atk_aclnnAbs.json")


def test_sampling_stops_when_stable_or_spent():
    steady = sample_until_stable(28000, lambda: (2.0, 1000))
    assert steady == (2, 0, 10)
    assert sample_until_stable(28000, lambda: (2.0, 20000)).samples == 3
    times = iter([1.0, 3.0] * 500)
    assert sample_until_stable(28000, lambda: (next(times), 1000)) == (2, 0.5, 28)
    assert [launches_to_fill(500, launch_us) for launch_us in (0, 5, 7, 900)] == [100, 100, 72, 1]


class MadeUpGpu:
    """In place of the torch module: a launch costs 5 µs more than its kernel, except in a graph.

    As in CUDA, PyTorch's streams do not wait for the default one. So their events and captures miss the work there.
    """

    uint8 = None

    def __init__(self):
        self.now_us, self.current, self.captured, self.cuda = {"default": 0, "other": 0}, "default", None, self
        self.synchronize = self.empty_cache = lambda: None
        self.Stream = lambda: "other"
        self._sleep = lambda cycles: self.launch(1)
        self.ones = lambda *size, **where: types.SimpleNamespace(copy_=lambda source: self.launch(8))
        self.get_device_properties = lambda device: types.SimpleNamespace(L2_cache_size=50)

    @contextlib.contextmanager
    def stream(self, stream):
        self.current = stream
        yield
        self.current = "default"

    def launch(self, kernel_us, effect=lambda: None, stream=None):
        if self.captured is None or stream == "default":
            self.now_us[stream or self.current] += kernel_us + 5
            effect()
        else:
            self.captured.append((kernel_us, effect))

    def Event(self, enable_timing):
        event = types.SimpleNamespace(synchronize=lambda: None, elapsed_time=lambda end: (end.us - event.us) / 1000)
        event.record = lambda: setattr(event, "us", self.now_us[self.current])
        return event

    def CUDAGraph(self):
        kernels = []

        def begin():
            assert self.current != "default"
            self.captured = kernels

        def replay():
            for kernel_us, effect in kernels:
                self.now_us[self.current] += kernel_us
                effect()

        return types.SimpleNamespace(
            capture_begin=begin, capture_end=lambda: setattr(self, "captured", None), replay=replay
        )


@pytest.fixture
def gpu(monkeypatch):
    from npubench.backends.pytorch import timing

    monkeypatch.setattr(timing, "torch", gpu := MadeUpGpu())
    gpu.timing = timing
    return gpu


def test_on_a_gpu_latency_has_the_launches_and_the_kernel_time_has_not(gpu):
    assert gpu.timing.on_gpu(lambda: gpu.launch(10), 4096, True) == Times(15, 100, 10, 0, 1, 8, 4096, 50)
    assert gpu.timing.on_gpu(lambda: gpu.launch(10), 4096, False).kernel_us == 15
    assert gpu.timing.on_gpu(lambda: gpu.launch(1.2e6), 4096, True).launches == 1
    with pytest.raises(NotCapturable):
        gpu.timing.on_gpu(lambda: gpu.launch(10) or 1 / (gpu.captured is None), 4096, True)


@pytest.mark.parametrize("stream, replayed", [(None, 7), ("default", 1)])
def test_a_kernel_on_the_default_stream_spoils_the_replay_and_is_timed_by_events(gpu, stream, replayed):
    x = {"value": 3}

    def work():
        between, out = {}, {}
        gpu.launch(10, lambda: between.update(value=2 * x["value"]), stream)
        gpu.launch(10, lambda: out.update(value=between["value"] + 1))
        return out

    assert gpu.timing.results_of_a_replay(work, lambda: x.update(value=0), lambda: x.update(value=3)) == {
        "value": replayed
    }
    assert gpu.timing.on_gpu(work, 4096, False).kernel_us == 30
