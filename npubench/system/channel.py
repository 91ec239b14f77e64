"""Python values over a socket, between this program and a child of its own. Arrays are not copied on the way."""

import pickle
import socket
import struct
from typing import Any, List

_COUNT = struct.Struct("<Q")


def send(line: socket.socket, value: Any) -> None:
    buffers: List[pickle.PickleBuffer] = []
    pickled = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    arrays = [buffer.raw() for buffer in buffers]
    sizes = [1 + len(arrays), len(pickled), *(array.nbytes for array in arrays)]
    line.sendall(b"".join(map(_COUNT.pack, sizes)) + pickled)
    for array in arrays:
        line.sendall(array)


def receive(line: socket.socket) -> Any:
    """Raises EOFError if the other end has gone."""
    (count,) = _COUNT.unpack(_exactly(line, _COUNT.size))
    sizes = _COUNT.iter_unpack(_exactly(line, count * _COUNT.size))
    pickled, *arrays = (_exactly(line, size) for (size,) in sizes)
    return pickle.loads(pickled, buffers=arrays)


def _exactly(line: socket.socket, size: int) -> bytearray:
    data = bytearray(size)
    missing = memoryview(data)
    while missing:
        count = line.recv_into(missing)
        if not count:
            raise EOFError
        missing = missing[count:]
    return data
