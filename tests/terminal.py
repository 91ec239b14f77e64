"""Runs the program in a real pseudo-terminal, and reads its screen through an emulator."""

import contextlib
import fcntl
import os
import select
import struct
import subprocess
import termios
import time

import pyte


class Terminal:
    def __init__(self, command, cwd, env, columns=80, rows=24):
        self.master, self.slave = os.openpty()
        self.screen, self.raw = pyte.Screen(columns, rows), b""
        self._stream = pyte.ByteStream(self.screen)
        self.resize(columns, rows)
        self.modes = termios.tcgetattr(self.slave)
        env = {**env, "COLUMNS": str(columns), "LINES": str(rows)}  # some shells export them
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], cwd=cwd, env=env, stdin=self.slave, stdout=self.slave, stderr=self.slave
        )

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def press(self, keys):
        os.write(self.master, keys.encode())

    def read(self, seconds):
        deadline = time.monotonic() + seconds
        while select.select([self.master], [], [], max(deadline - time.monotonic(), 0))[0]:
            data = os.read(self.master, 1 << 16)
            self.raw += data
            self._stream.feed(data)
            if time.monotonic() > deadline:
                break

    @property
    def text(self):
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        return "\n".join("".join(self.screen.buffer[row][column].data for column in columns) for row in rows)

    def wait_for(self, *words, gone=(), seconds=60):
        deadline = time.monotonic() + seconds
        while not all(word in self.text for word in words) or any(word in self.text for word in gone):
            assert time.monotonic() < deadline and self.process.poll() is None, f"no {words} in:\n{self.text}"
            self.read(0.03)

    def wait_for_exit(self):
        deadline = time.monotonic() + 30
        while self.process.poll() is None:
            assert time.monotonic() < deadline, self.text
            self.read(0.03)
        self.read(0.03)
        assert b"Traceback" not in self.raw, self.raw[-2000:]
        assert termios.tcgetattr(self.slave) == self.modes
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        for descriptor in (self.master, self.slave):
            with contextlib.suppress(OSError):
                os.close(descriptor)
