"""`worker`: what --npu-via and --cuda-via start on the far end."""

import sys
from argparse import Namespace

from npubench.backends.remote.worker import serve
from npubench.model.errors import UsageError


def main(arguments: Namespace) -> int:
    if sys.stdin.isatty():
        raise UsageError("the worker needs pipes, not a terminal: leave out the prefix's -t or --pty")
    return serve()
