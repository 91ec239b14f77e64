"""A child that lives as long as this process, and takes its requests over a socket."""

import os
import socket
import subprocess
from typing import Mapping, Sequence

from npubench.system import scratch


class Server:
    """The child's standard input is the other end of `requests`. The environment overrides `defaults`."""

    def __init__(self, command: Sequence[str], defaults: Mapping[str, str]) -> None:
        marked = {**defaults, **os.environ, scratch.MARK: scratch.new_mark(), "TMPDIR": scratch.scratch_root()}
        self.requests, theirs = socket.socketpair()
        with theirs:
            quiet = subprocess.DEVNULL
            self.child = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=quiet, stderr=quiet, env=marked, start_new_session=True
            )
