"""`worker`: what --npu-via and --cuda-via start on the far end."""

import sys
from argparse import Namespace

from npubench.errors import UsageError
from npubench.remote.worker import serve


def main(arguments: Namespace) -> int:
    if sys.stdin.isatty():
        raise UsageError("the worker needs pipes, not a terminal: leave out the prefix's -t or --pty")
    return serve()
