"""Fixtures that run the real program in a world of its own: home, state, scratch and toolkits."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

from npubench.backends.ascend.cann import locate_script
from npubench.backends.cuda.toolkit import has_driver, locate_nvccs
from npubench.model.settings import Settings
from tests.standin.cann import lay_out

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

NVCC = next(iter(locate_nvccs(Settings().on_this_machine())), None)
needs_nvcc = pytest.mark.skipif(not NVCC, reason="nvcc is not installed")
bare_machine = pytest.mark.skipif(
    has_driver() or bool(locate_script(Settings())), reason="needs a machine without a GPU and CANN"
)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def kill(pid):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


class Bench:
    def __init__(self, folder):
        self.folder, self.root = folder, ROOT
        self.scratch = folder / "tmp"
        self.scratch.mkdir()
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("NPUBENCH", "ASCEND", "XDG", "LC_"))}
        self.env.update(HOME=str(folder / "home"), TMPDIR=str(self.scratch), LANG="C.UTF-8", TEST_WORLD=f"{folder}|")
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # or each run would compile the package again
        if has_driver():
            self.env["NPUBENCH_CUDA"] = "cpu"
        if locate_script(Settings()):
            self.env["NPUBENCH_NPU"] = "estimate"

    def command(self, *words):
        return [sys.executable, str(self.root / "bench.py"), *map(str, words)]

    def start(self, *words, **env):
        pipe, environment = subprocess.PIPE, {**self.env, **{name: str(value) for name, value in env.items()}}
        return subprocess.Popen(
            self.command(*words),
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
        )

    def __call__(self, *words, code=0, **env):
        process = self.start(*words, **env)
        out, err = process.communicate(timeout=400)
        assert "Traceback" not in err and "internal error" not in out + err, out + err
        assert code is None or process.returncode == code, out + err
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def jsonl(self, *words, **options):
        return [json.loads(line) for line in self(*words, "--format", "jsonl", **options).stdout.splitlines()]

    def records(self, *words, **options):
        return self.jsonl("run", *words, **options)

    def record(self, *words, **options):
        (record,) = self.records(*words, **options)
        return record

    def refusal(self, *words, **env):
        return self(*words, code=2, **env).stderr

    def use_own_checkout(self):
        """For tests that edit or protect the project's files."""
        self.root = self.folder / "checkout"
        for name in ("npubench", "ops"):
            shutil.copytree(ROOT / name, self.root / name, ignore=shutil.ignore_patterns(".build", "*_cuda"))
        shutil.copy(ROOT / "bench.py", self.root)
        if "NPUBENCH_CANN_ENV" not in self.env:
            self.env["NPUBENCH_NPU"] = "estimate"  # or each copy would build the Ascend engine

    def processes(self):
        """The names of the living processes that this world started."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if f"TEST_WORLD={self.env['TEST_WORLD']}".encode() in (entry / "environ").read_bytes():
                    found[int(entry.name)] = (entry / "comm").read_text().strip()
            except OSError:
                continue
        return found

    def wait_for_simulator(self, count=1):
        wait_until(lambda: sum(name.startswith("test_aclnn") for name in self.processes().values()) >= count)

    def assert_nothing_left(self):
        wait_until(lambda: not self.processes() and not list(self.scratch.iterdir()), 15)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="session")
def build_once(tmp_path_factory):
    """Builds a folder once for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base

    def build(name, make):
        with open(base / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (base / name / "built").exists():
                shutil.rmtree(base / name, ignore_errors=True)
                (base / name).mkdir()
                make(base / name)
                (base / name / "built").touch()
        return base / name

    return build


class Cann:
    def __init__(self, folder):
        self.home, self.checkout, self._calls = folder / "cann", folder / "ops-math", folder / "calls"
        self.package = self.home / "opp/vendors/custom_math"

    def calls(self):
        return self._calls.read_text().splitlines() if self._calls.exists() else []


@pytest.fixture
def cann(bench, build_once):
    """A stand-in CANN and ops-math of this test's own, which `bench` uses."""
    folder = bench.folder / "standin"
    shutil.copytree(build_once("cann", lay_out), folder, symlinks=True)
    bench.env.pop("NPUBENCH_NPU", None)
    bench.env.update(
        NPUBENCH_CANN_ENV=str(folder / "cann/set_env.sh"),
        NPUBENCH_OPS_MATH=str(folder / "ops-math"),
        NPUBENCH_OPS_NN=str(folder / "ops-nn"),
        STANDIN_CALLS=str(folder / "calls"),
    )
    return Cann(folder)


def tree(folder):
    """Everything about a folder that a write would change."""
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_mode) for path in (folder, *folder.rglob("*"))}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)
    return path
