"""The far end: answers one request with the local side, and stops its children if its input closes."""

import contextlib
import itertools
import json
import os
import threading
from dataclasses import replace
from typing import Any, Callable, Dict, Tuple

from npubench import VERSION
from npubench.backends.checkup import Checkup
from npubench.backends.job import Job, Measurement, Plan
from npubench.backends.local_side import LocalSide
from npubench.backends.remote.own_files import place_own_files
from npubench.backends.remote.wire import GREETING, HEARTBEAT_S, Channel, Closed, Request
from npubench.model import json_codec
from npubench.model.errors import FAILURES, SideError, reason_of
from npubench.system.progress import Progress
from npubench.system.scratch import scratch_folder


def serve() -> int:
    channel = Channel(os.dup(0), os.dup(1))
    os.dup2(2, 1)  # a stray print must not land between two messages
    with contextlib.suppress(Closed):
        channel.write(b"\n" + GREETING + VERSION.encode() + b"\n")
        progress = Progress(lambda *stage: channel.send("stage", stage), lambda data: channel.send("output", data=data))
        threading.Thread(target=_beat, args=(channel, progress), daemon=True).start()
        try:
            channel.send("answer", _answer(json_codec.decode(Request, channel.receive()[1]), channel, progress))
        except (*FAILURES, ValueError) as error:
            channel.send("failure", reason_of(error))
        return 0
    return 1


def _beat(channel: Channel, progress: Progress) -> None:
    with contextlib.suppress(Closed):
        while not progress.cancel.wait(HEARTBEAT_S):
            channel.send("alive")
    progress.cancel.set()


def _cancel_when_closed(channel: Channel, progress: Progress) -> None:
    def wait() -> None:
        with contextlib.suppress(Closed):
            while True:
                channel.receive()
        progress.cancel.set()

    threading.Thread(target=wait, daemon=True).start()


def _answer(request: Request, channel: Channel, progress: Progress) -> Any:
    settings = request.settings
    if not (settings.ops_dir and request.own_files):
        return _act(request, LocalSide(request.side, settings), channel, progress)
    folder = place_own_files(settings.ops_dir, request.own_files)
    answer = _act(request, LocalSide(request.side, replace(settings, ops_dir=folder)), channel, progress)
    # Messages and the kernel's name speak of the user's own folder, and not of the copy.
    return json.loads(json.dumps(answer).replace(json.dumps(folder)[1:-1], json.dumps(settings.ops_dir)[1:-1]))


def _act(request: Request, side: LocalSide, channel: Channel, progress: Progress) -> Any:
    if request.job:
        with scratch_folder() as folder:
            return json_codec.encode(Measurement, _run(request, request.job, side, folder, channel, progress))
    _cancel_when_closed(channel, progress)
    actions: Dict[str, Callable[[], Any]] = {
        "plan": lambda: json_codec.encode(Plan, side.plan(progress)),
        "fingerprints": lambda: side.fingerprints(request.kernels, progress),
        "build": lambda: side.build(request.operators, progress),
        "checkups": lambda: json_codec.encode(Tuple[Checkup, ...], side.checkups(progress)),
    }
    return actions[request.action]()


def _run(request: Request, job: Job, side: LocalSide, folder: str, channel: Channel, progress: Progress) -> Measurement:
    paths = (os.path.join(folder, f"{number}.bin") for number in itertools.count())
    sources = {name: _receive_file(channel, next(paths)) for name in job.input_files}
    job = replace(job, input_files=sources, results={name: next(paths) for name in job.results})
    _cancel_when_closed(channel, progress)
    if side.plan(progress).backend != request.backend:
        raise SideError(
            f"{os.uname().nodename} would use {side.plan(progress).backend}, where another host "
            f"used {request.backend}: name one with --{request.side}"
        )
    measurement = side.run(job, progress)
    for name, path in job.results.items():
        if os.path.isfile(path):
            channel.send("result", name)
            channel.send_file(path)
    return measurement


def _receive_file(channel: Channel, path: str) -> str:
    with open(path, "wb") as file:
        while data := channel.receive()[2]:
            file.write(data)
    return path
