"""A child that makes the slow imports once, and the workers that it forks. workers.py talks to them."""

import array
import contextlib
import faulthandler
import os
import signal
import socket
import sys
import traceback
from importlib import import_module, invalidate_caches
from typing import Any, Optional, Sequence, Tuple

from npubench.model.errors import FAILURES, SideError, reason_of
from npubench.system import channel, read_recorder

DESCRIPTORS = 3  # of a worker: for its calls, for what it prints, and for the files that it reads


def serve(module: str) -> None:
    """It computes nothing itself: neither CUDA nor a pool of threads survives a fork."""
    with contextlib.suppress(Exception):  # each worker meets the error again, and reports it
        import_module(module)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=0)
    while descriptors := _next_request(requests):
        if not os.fork():
            os.setsid()
            try:
                _work(*descriptors)
            finally:
                os.killpg(0, signal.SIGKILL)  # with whatever the user's code has started
        for descriptor in descriptors:
            os.close(descriptor)


def _next_request(requests: socket.socket) -> Sequence[int]:
    """Empty once the program has ended."""
    descriptors = array.array("i")
    for _, _, data in requests.recvmsg(1, socket.CMSG_SPACE(DESCRIPTORS * descriptors.itemsize))[1]:
        descriptors.frombytes(data)
    return descriptors


def _work(calls: int, output: int, reads: int) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for stream, descriptor in enumerate((os.open(os.devnull, os.O_RDONLY), output, output)):
        os.dup2(descriptor, stream)
    for descriptor in (calls, output, reads):
        os.set_inheritable(descriptor, False)
    faulthandler.enable()
    read_recorder.report_to(reads)
    line = socket.socket(fileno=calls)

    # These may have changed since the server started.
    folder, sys.path[:], environment = channel.receive(line)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    invalidate_caches()
    worker = os.getpid()
    channel.send(line, worker)
    while answer := _answer(line):
        if os.getpid() != worker:  # the user's code has forked, and a second answer would pass for the next call's
            os._exit(0)
        channel.send(line, answer)


def _answer(line: socket.socket) -> Optional[Tuple[Any, Optional[SideError], bool]]:
    """A result or an error, and whether this worker is still usable. None once the program has dropped it."""
    try:
        function, arguments = channel.receive(line)
        return _function_named(function)(*arguments), None, True
    except EOFError:
        return None
    except Exception as error:
        if not isinstance(error, FAILURES):
            traceback.print_exc()
        # After an error on a GPU, every later call in this process may fail too.
        has_used_a_gpu = "torch" in sys.modules and sys.modules["torch"].cuda.is_initialized()
        known = error if isinstance(error, SideError) else SideError(reason_of(error))
        return None, known, not (has_used_a_gpu or isinstance(error, MemoryError))


def _function_named(function: str) -> Any:
    module, name = function.split(":")
    try:
        return getattr(import_module(module), name)
    except Exception as error:
        raise SideError(f"PyTorch or NumPy cannot be imported ({error}): install it again") from error
