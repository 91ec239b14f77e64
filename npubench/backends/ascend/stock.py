"""Runs Huawei's own examples of an operator, in the checkout. They bring their inputs, so nothing is checked."""

from dataclasses import replace

from npubench.backends import table
from npubench.backends.ascend import simulator_time
from npubench.backends.ascend.checkout import OPS_NN
from npubench.backends.ascend.example_project import EXAMPLE_FOLDERS, Setup
from npubench.backends.ascend.program import Command, Listener, execute
from npubench.backends.ascend.provenance import find_folders
from npubench.backends.job import Measurement
from npubench.model.errors import SideError, did_you_mean
from npubench.model.operator import OperatorSpec
from npubench.model.verdict import SHOWN_OUTPUTS
from npubench.profiling import diagnoses
from npubench.system.progress import Progress

_EXPECTED_S, _TIMEOUT_S = 30, simulator_time.default_timeout_s(1 << 20)


def _command(setup: Setup, operator: OperatorSpec) -> Command:
    checkout = setup.checkout
    folders = find_folders(checkout, setup.package, operator, setup.target.settings.soc)
    if folders.own not in folders.found:
        names = (folder.name for category in checkout.categories for folder in category.iterdir())
        hint = did_you_mean(folders.own, names, "check its name, --ops-math and --ops-nn")
        raise SideError(f"no checkout has an operator {folders.own}: {hint}")
    flags = ["--experimental"] if checkout.is_experimental(folders.found[folders.own]) else []
    return Command([*setup.build_sh(folders.own), *flags], str(checkout.path), setup.environment)


def run_stock(setup: Setup, operator: OperatorSpec, progress: Progress) -> Measurement:
    listener = Listener(progress, lambda listener: listener.parser.has_total)
    run = execute(setup.target, _command(setup, operator), listener, _EXPECTED_S, _TIMEOUT_S)
    program, last = run.log.main_program(operator), run.log.programs[-1]
    subfolder = EXAMPLE_FOLDERS.get(setup.target.settings.soc)
    if setup.checkout.repository == OPS_NN and subfolder and run.outcome.code == 1 and not (last.name or last.signs):
        raise SideError(f"build.sh ran no example of {operator.name}: up to 9.1, it needs one in examples/{subfolder}")
    # Stock examples return 0 after most failures, so the log decides.
    is_finished = run.outcome.code == 0 or program is not last
    if program.signs or program.ran_no_kernel or not (program.outputs or (is_finished and program.ticks)):
        run.fail(program, setup.context)

    notes = ["a stock example on its own inputs, dtype and size, so nothing was checked"]
    others = [str(other.name) for other in run.log.programs if other is not program]
    if others:
        notes.append(f"these are the figures of {program.name}; the log also has {', '.join(others)}")
    if len(program.outputs) > 1 and not any(program.outputs):
        notes.append(diagnoses.ALL_ZEROS)
    if run.outcome.code != 0 and program is not last:
        notes.append(f"build.sh {run.outcome.ending} after another program: see the log")
    result = run.result(program)
    outputs = program.outputs[:SHOWN_OUTPUTS]
    return Measurement(replace(result, backend=table.STOCK.name, outputs=outputs, notes=(*notes, *result.notes)))
