"""The near end: starts a worker behind the prefix for each request, so srun can place each job anew."""

import contextlib
import math
import os
import select
import shlex
import threading
import time
from dataclasses import replace
from typing import Any, BinaryIO, List, Optional, Sequence, Tuple

from npubench import VERSION
from npubench.backends.checkup import Checkup, Health
from npubench.backends.job import Job, Kernel, Measurement, Plan
from npubench.backends.remote.own_files import read_own_files
from npubench.backends.remote.wire import GREETING, Channel, Closed, Request
from npubench.model import json_codec
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.model.status import Status
from npubench.system.conversation import conversation
from npubench.system.progress import Progress

SILENCE_S = 30.0  # after its greeting; before that, a worker may wait in a queue for any time

_REFUSED = "the login was refused, and no password can be asked for: set up a key with ssh-copy-id"
# What a prefix prints when it cannot start the worker.
_FIXES = (
    ("Permission denied (", _REFUSED),
    ("authentication failures", _REFUSED),
    ("Host key verification", "the host's key is unknown or has changed: log in once by hand"),
    ("Could not resolve", "check the host's name"),
    ("Connection refused", "check the host, the port and its sshd"),
    *(
        (words, "npu-cuda-bench is not installed there: install it, or say how to start it with --worker-command")
        for words in ("not found", "No such file", "No module named")
    ),
)


class _Call:
    """One worker's streams, and why they ended."""

    def __init__(self, child: Any, progress: Progress) -> None:
        self._child, self._progress = child, progress
        self._writer, self._errors = child.stdin.fileno(), [child.stderr.fileno()]
        os.set_blocking(self._writer, False)
        self.channel = Channel(child.stdout.fileno(), self._writer, self._wait)
        self.is_greeted = False
        self.said = b""  # outside the protocol

    def _wait(self, descriptor: int) -> None:
        deadline = time.monotonic() + SILENCE_S if self.is_greeted else math.inf
        reading, writing = ([], [descriptor]) if descriptor == self._writer else ([descriptor], [])
        while time.monotonic() < deadline:
            self._progress.checkpoint()
            has_ended = self._child.poll() is not None  # asked first: it may answer and end at any moment
            readable, writable, _ = select.select(reading + self._errors, writing, [], 0.05)
            if descriptor in readable + writable:
                return
            if not self.read_errors(0) and has_ended:
                break
        raise Closed

    def read_errors(self, wait_s: float) -> bool:
        if not self._errors or not select.select(self._errors, [], [], wait_s)[0]:
            return False
        data = os.read(self._errors[0], 1 << 16)
        self.said = (self.said + data)[-4096:]
        self._errors = self._errors if data else []
        return bool(data)

    def await_greeting(self) -> None:
        """Skips whatever a login banner or a .bashrc prints."""
        while not (line := self.channel.read_line()).startswith(GREETING):
            self.said = (self.said + line)[-4096:]
        version = line[len(GREETING) :].decode(errors="replace")
        if version.strip() != VERSION:
            raise SideError(
                f"the far end has version {version.strip()[:40]} of npu-cuda-bench, and this one "
                f"{VERSION}: install the same on both"
            )
        self.is_greeted, self.said = True, b""

    def explain_closing(self, prefix: str) -> str:
        for _ in range(20):
            if not self.read_errors(0.2):
                break
        lines = self.said.decode(errors="replace").strip().splitlines()[-4:]
        if self.is_greeted:
            guess = " (docker exec needs -i)" if "docker" in prefix else ""
            said = f" ({lines[-1].strip()[:200]})" if lines else guess
            return f"the connection through `{prefix}` dropped{said}: fix that, then use --resume"
        known = ((line, fix) for words, fix in _FIXES for line in lines if words in line)
        line, fix = next(known, (lines[-1] if lines else "it said nothing", "try the prefix by hand"))
        return f"`{prefix}` started no worker ({line.strip()[:200]}): {fix}"


class RemoteSide:
    def __init__(self, side: str, settings: Settings) -> None:
        self._side, self._settings, self._prefix = side, settings, str(settings.via(side))
        self._planning = threading.Lock()
        self._plan: Optional[Plan] = None
        self._is_unreachable = False

    def plan(self, progress: Progress) -> Plan:
        """A failure is remembered too: a sweep must not hammer a host that refused the login."""
        with self._planning:
            if self._plan is None:
                try:
                    self._plan = self._ask(Plan, Request("plan", self._side, self._settings), progress)
                    self._is_unreachable = False
                except SideError as error:
                    self._is_unreachable = True
                    title = f"{self._side.upper()} side via {self._prefix}"
                    self._plan = Plan(self._settings.choice(self._side), title, "unreachable", str(error))
            return self._plan

    def forget(self) -> None:
        self._plan = None

    def fingerprints(self, kernels: Sequence[Kernel], progress: Progress) -> List[str]:
        request = Request("fingerprints", self._side, self._settings, kernels=tuple(kernels))
        return list(self._ask(Tuple[str, ...], request, progress))

    def run(self, job: Job, progress: Progress) -> Measurement:
        plan = self.plan(progress)
        if self._is_unreachable:
            return Measurement(SideResult(plan.backend, Status.ERROR, plan.problem, "setup", title=plan.title))
        return self._ask(
            Measurement, Request("run", self._side, self._settings, job=job, backend=plan.backend), progress
        )

    def build(self, operators: Sequence[OperatorSpec], progress: Progress) -> None:
        self._ask(Optional[str], Request("build", self._side, self._settings, tuple(operators)), progress)
        self.forget()

    def checkups(self, progress: Progress) -> List[Checkup]:
        subject = f"--{self._side}-via"
        try:
            found = self._ask(Tuple[Checkup, ...], Request("checkups", self._side, self._settings), progress)
        except SideError as error:
            return [Checkup(subject, Health.BROKEN, str(error))]
        return [Checkup(subject, Health.OK, f"the lines below are from `{self._prefix}`"), *found]

    def _ask(self, answer_type: Any, request: Request, progress: Progress) -> Any:
        command = [*shlex.split(self._prefix), *shlex.split(self._settings.worker_command), "worker"]
        job, ops_dir = request.job, self._settings.ops_dir
        if own_files := read_own_files(ops_dir):
            settings = replace(self._settings, ops_dir=os.path.abspath(os.path.expanduser(str(ops_dir))))
            request = replace(request, settings=settings, own_files=own_files)
        progress.enter("connect", self._prefix)
        with conversation(command) as child:
            call = _Call(child, progress)
            try:
                call.await_greeting()
                call.channel.send("request", json_codec.encode(Request, request))
                # A worker that cannot store the inputs hangs up, but has said why first.
                with contextlib.suppress(Closed):
                    for path in job.input_files.values() if job else ():
                        call.channel.send_file(path)
                return json_codec.decode(answer_type, _listen(call.channel, job, progress))
            except (Closed, ValueError, TypeError) as error:
                raise SideError(call.explain_closing(self._prefix)) from error


def _listen(channel: Channel, job: Optional[Job], progress: Progress) -> Any:
    sizes = {tensor.name: tensor.size_bytes for tensor in job.call.outputs} if job else {}
    output: Optional[BinaryIO] = None
    room = 0
    with contextlib.ExitStack() as files:
        while True:
            kind, body, data = channel.receive()
            if kind == "answer":
                return body
            if kind == "failure":
                raise SideError(str(body))
            if kind == "stage":
                progress.enter(*map(str, body))
            elif kind == "output":
                progress.output(data)
            elif kind == "result" and job and body in job.results:
                output, room = files.enter_context(open(job.results[body], "wb")), sizes[body]
            elif kind == "piece" and output and output.tell() <= room:
                output.write(data)
