"""The child that imports PyTorch, and the workers that it forks. pytorch_process.py talks to them."""

import contextlib
import faulthandler
import os
import signal
import socket
import sys
import traceback
from importlib import import_module
from multiprocessing import connection, reduction
from typing import Any

from npubench.model.errors import FAILURES, SideError, reason_of


def serve() -> None:
    """It computes nothing itself: neither CUDA nor a pool of threads survives a fork."""
    with contextlib.suppress(Exception):  # each worker meets the error again, and reports it
        import_module("npubench.operators.pytorch.function")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=0)
    while True:
        line, output = reduction.recvfds(requests, 2)  # raises once the run has ended
        if not os.fork():
            try:
                _work(connection.Connection(line), output)
            finally:
                os._exit(0)
        os.close(line)
        os.close(output)


def _work(line: "connection.Connection[Any, Any]", output: int) -> None:
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for stream, descriptor in enumerate((os.open(os.devnull, os.O_RDONLY), output, output)):
        os.dup2(descriptor, stream)
    os.set_inheritable(line.fileno(), False)
    faulthandler.enable()
    line.send(os.getpid())
    while True:
        function, arguments, folder = line.recv()
        module, name = function.split(":")
        try:
            os.chdir(folder)  # the caller's may have changed since the server started
            line.send((getattr(_imported(module), name)(*arguments), None, True))
        except Exception as error:
            if not isinstance(error, FAILURES):
                traceback.print_exc()
            # After an error on a GPU, every later call in this process may fail too.
            is_usable = "torch" in sys.modules and not sys.modules["torch"].cuda.is_initialized()
            line.send((None, error if isinstance(error, SideError) else SideError(reason_of(error)), is_usable))


def _imported(module: str) -> Any:
    try:
        return import_module(module)
    except Exception as error:
        raise SideError(f"PyTorch cannot be imported ({error}): install it again") from error
