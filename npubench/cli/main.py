"""The entry point: finds the command, and turns every way of ending into an exit code."""

import contextlib
import importlib
import os
import signal
import sys
import time
from typing import List, Optional, Sequence

from npubench.cli import console
from npubench.cli.arguments import parse
from npubench.model.errors import SideError, UsageError, explain

_STOPPING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


_CLEAN_UP_S = 10
_interrupted_at: List[float] = []


def _interrupt(number: int, frame: object) -> None:
    """A second signal must not cut the clean-up short, unless that hangs."""
    if not _interrupted_at or time.monotonic() - _interrupted_at[-1] > _CLEAN_UP_S:
        _interrupted_at.append(time.monotonic())
        raise KeyboardInterrupt


def main(words: Optional[Sequence[str]] = None) -> int:
    program = "bench.py" if sys.argv[0].endswith("bench.py") else "npu-cuda-bench"
    # NumPy's BLAS would start a thread a core, and nothing here uses it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in ("stdin", "stdout", "stderr"):
        if getattr(sys, stream) is None:  # it was closed, and a results file must not get its descriptor
            setattr(sys, stream, open(os.devnull, "r+"))  # noqa: SIM115
    for number in _STOPPING_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    try:
        arguments = parse(program, list(sys.argv[1:] if words is None else words))
        if arguments.command == "run" and arguments.settings.ops_dir:
            from npubench.operators.entry_process import start_early

            start_early(arguments.settings.ops_dir, arguments.request.operators)
        return importlib.import_module(f"npubench.cli.{arguments.command}").main(arguments)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (UsageError, SideError, OSError) as error:
        console.notice(f"error: {explain(error)}")
        return 1 if isinstance(error, SideError) else 2
    except ModuleNotFoundError as error:
        console.notice(
            f"error: Python lacks {error.name}: in a virtual environment, run pip install -r requirements.txt"
        )
        return 2
    except Exception:
        if _interrupted_at:  # a library that is interrupted midway may raise something else
            return 130
        raise
    finally:
        _interrupted_at.append(time.monotonic())  # only the clean-up is left
        try:
            sys.stdout.flush()
        except OSError:  # or Python would complain again as it exits
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
