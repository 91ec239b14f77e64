"""A child to talk to over pipes, such as ssh."""

import contextlib
import os
import signal
import subprocess
from typing import Iterator, Sequence

from npubench.model.errors import SideError
from npubench.system.scratch import MARK, new_scratch_path

# Left without an answer, ssh would try three empty passwords, which can lock an account.
_REFUSE_PASSWORD = """#!/bin/sh
case $1 in *assword*) echo "Permission denied (a password is needed)" >&2; kill $PPID; sleep 1;; esac
exit 1
"""


@contextlib.contextmanager
def conversation(command: Sequence[str]) -> Iterator["subprocess.Popen[bytes]"]:
    """A child to talk to over pipes, which ends by itself when its standard input closes.

    It carries no mark: ssh may leave behind a shared connection that the user's other logins rely on.
    It has no terminal to ask for a password on.
    """
    askpass = new_scratch_path()
    with open(askpass, "w", opener=lambda path, flags: os.open(path, flags, 0o700)) as file:
        file.write(_REFUSE_PASSWORD)
    environment = {name: value for name, value in os.environ.items() if name not in (MARK, "DISPLAY")}
    environment.update(SSH_ASKPASS=askpass, SSH_ASKPASS_REQUIRE="force")
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
    except OSError as error:
        raise SideError(f"cannot start {command[0]}: {error.strerror}; check the prefix") from error
    try:
        yield child
    finally:
        for stream in filter(None, (child.stdin, child.stdout)):
            stream.close()
        # srun needs SIGTERM to give up its place in the queue.
        for ending in (signal.SIGTERM, signal.SIGKILL):
            try:
                child.wait(1.5)
                break
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, ending)
        child.wait()
        os.remove(askpass)
        if child.stderr:
            child.stderr.close()
