"""`build`: the CUDA side ahead of time and, only with `--npu simulator`, the custom package."""

from argparse import Namespace

from npubench.backends.job import Watch
from npubench.backends.remote.client import open_sides
from npubench.cli import console
from npubench.cli.arguments import parse
from npubench.cli.selection import chosen_operators, open_registry
from npubench.model.errors import SideError
from npubench.store.logs import KeptLog
from npubench.system.file_names import new_run_name


def main(arguments: Namespace) -> int:
    settings = arguments.settings
    registry = open_registry(settings)
    named = chosen_operators(arguments, registry)
    sides, log = open_sides(settings), KeptLog(new_run_name(), "build")

    def on_output(data: bytes) -> None:
        log.write(data)
        console.status_line(log.tail[-500:].decode(errors="replace").strip().rpartition("\n")[2])

    watch = Watch(lambda stage, detail: console.notice(f"{stage}: {detail}"), on_output)
    rebuilds_package = settings.npu == "simulator"
    try:
        for side, is_wanted in (("cuda", settings.cuda != "off"), ("npu", rebuilds_package)):
            if is_wanted:
                sides[side].build(named or list(registry.values()), watch)
    except SideError as error:
        path = log.close()
        raise SideError(f"{error} [log: {path}]" if path else str(error)) from error
    log.close()
    if not (rebuilds_package and named):
        return 0
    from npubench.cli import run

    rerun = parse(arguments.command_line[0], ["run", *(operator.name for operator in named)])
    rerun.settings, rerun.command_line = settings, arguments.command_line
    return run.main(rerun)
