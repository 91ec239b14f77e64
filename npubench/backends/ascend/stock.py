"""Runs Huawei's own examples of an operator, in the checkout. They bring their inputs, so nothing is checked."""

from dataclasses import replace

from npubench.backends import table
from npubench.backends.ascend import simulator_time
from npubench.backends.ascend.program import Command, Listener, execute
from npubench.backends.ascend.target import Target
from npubench.backends.job import Measurement
from npubench.model.verdict import SHOWN_OUTPUTS
from npubench.profiling import diagnoses
from npubench.system.watch import Watch

_EXPECTED_S, _TIMEOUT_S = 30, simulator_time.default_timeout_s(1 << 20)


def run_stock(target: Target, command: Command, context: diagnoses.Context, watch: Watch) -> Measurement:
    run = execute(target, command, Listener(watch, lambda listener: listener.parser.has_total), _EXPECTED_S, _TIMEOUT_S)
    program, last = run.log.main_program(context.operator), run.log.programs[-1]
    # Stock examples return 0 after most failures, so the log decides.
    is_finished = run.outcome.code == 0 or program is not last
    if program.signs or program.ran_no_kernel or not (program.outputs or (is_finished and program.ticks)):
        run.fail(program, context)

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
