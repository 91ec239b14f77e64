"""`build`: the CUDA side ahead of time and, only with `--npu simulator` or `card`, the custom package."""

from argparse import Namespace

from npubench.backends import table
from npubench.backends.sides import open_sides
from npubench.cases.flags import chosen_cases
from npubench.cli import console, run
from npubench.engine.registry import open_registry
from npubench.model.errors import SideError
from npubench.operators.default_names import default_names
from npubench.store.logs import KeptLog
from npubench.system.paths import new_run_name
from npubench.system.progress import Progress


def main(arguments: Namespace) -> int:
    request, settings = arguments.request, arguments.settings
    registry = open_registry(settings, request.operators)
    cases = chosen_cases(request, registry) if request.operators else []  # a name may be a case file's
    named = list({case.op: registry.of_case(case) for case in cases}.values())
    operators = named or [registry[name] for name in default_names(registry, settings.ops_dir)]
    sides, log = open_sides(settings), KeptLog(new_run_name(), "build")

    def on_output(data: bytes) -> None:
        log.write(data)
        console.status_line(log.tail[-500:].decode(errors="replace").strip().rpartition("\n")[2])

    progress = Progress(lambda stage, detail: console.notice(f"{stage}: {detail}"), on_output)
    npu = table.kind_of("npu", settings.npu)
    rebuilds_package = npu.has_package and npu.takes_tensors
    try:
        for side, is_wanted in (("cuda", not settings.is_off("cuda")), ("npu", rebuilds_package)):
            if is_wanted:
                sides[side].build(operators, progress)
    except SideError as error:
        path = log.close()
        raise SideError(f"{error} [log: {path}]" if path else str(error)) from error
    log.close()
    return run.run(request) if npu.kernel_ending and named else 0  # the run builds a .asc
