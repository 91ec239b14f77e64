"""Messages over a worker's standard input and output: a JSON line, raw bytes, and a newline.

Nothing here is unpickled or executed. The closing newline makes srun pass a message on at once.
"""

import json
import os
import threading
from dataclasses import dataclass, field
from typing import Any, Callable, Dict, Optional, Tuple

from npubench.backends.job import Job, Kernel
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings

GREETING = b"npu-cuda-bench worker, version "
HEARTBEAT_S = 2.0
PIECE_BYTES = 1 << 20
_LONGEST_LINE = 1 << 24


class Closed(Exception):
    """The other end has gone, or has sent something that is no message."""


@dataclass(frozen=True)
class Request:
    action: str  # the name of a method of Side
    side: str
    settings: Settings
    operators: Tuple[OperatorSpec, ...] = ()
    kernels: Tuple[Kernel, ...] = ()
    job: Optional[Job] = None  # its sources follow as files, and its results come back so
    backend: Optional[str] = None  # the one that the job was prepared for
    own_files: Dict[str, str] = field(default_factory=dict)  # the sources in --ops-dir


class Channel:
    def __init__(self, reader: int, writer: int, wait: Callable[[int], None] = lambda descriptor: None) -> None:
        self._reader, self._writer, self._wait = reader, writer, wait
        self._received = bytearray()
        self._sending = threading.Lock()

    def _fill(self) -> None:
        self._wait(self._reader)
        try:
            data = os.read(self._reader, PIECE_BYTES)
        except OSError as error:
            raise Closed from error
        if not data:
            raise Closed
        self._received += data

    def _take(self, count: int) -> bytes:
        while len(self._received) < count:
            self._fill()
        data = bytes(self._received[:count])
        del self._received[:count]
        return data

    def read_line(self) -> bytes:
        while b"\n" not in self._received and len(self._received) < _LONGEST_LINE:
            self._fill()
        return self._take(self._received.find(b"\n") + 1 or len(self._received))

    def write(self, data: bytes) -> None:
        with self._sending:
            rest = memoryview(data)
            while rest:
                self._wait(self._writer)
                try:
                    rest = rest[os.write(self._writer, rest) :]
                except BlockingIOError:
                    continue
                except OSError as error:
                    raise Closed from error

    def send(self, kind: str, body: Any = None, data: bytes = b"") -> None:
        self.write(json.dumps([kind, body, len(data)]).encode() + b"\n" + data + b"\n")

    def receive(self) -> Tuple[str, Any, bytes]:
        try:
            kind, body, size = json.loads(self.read_line())
        except (ValueError, TypeError, RecursionError) as error:
            raise Closed from error
        if not isinstance(size, int) or not 0 <= size <= PIECE_BYTES:
            raise Closed
        return kind, body, self._take(size + 1)[:-1]

    def send_file(self, path: str) -> None:
        """An empty piece ends it."""
        with open(path, "rb") as file:
            while data := file.read(PIECE_BYTES):
                self.send("piece", data=data)
        self.send("piece")
