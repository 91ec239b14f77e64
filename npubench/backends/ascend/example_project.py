"""The scratch folder in which the user's build.sh runs our example, so that the checkout is only read."""

import os
from pathlib import Path
from typing import Dict

from npubench.backends.job import Job
from npubench.model.case import output_shape
from npubench.model.dtypes import DTYPES
from npubench.model.operator import OperatorSpec

_EMPTY_PROJECT = "cmake_minimum_required(VERSION 3.16)\nproject(overlay NONE)\n"


def example_source(operator: OperatorSpec) -> str:
    arguments = ["y.handle", "x.handle"] if operator.swapped else ["x.handle", "y.handle"][: operator.arity]
    if operator.alpha is not None:
        arguments.append("alpha")
    if operator.axis is not None:
        arguments += ["axes", "false", "dtype"] if operator.summed else ["axes", "false"]
    return (
        f'#define NPUBENCH_HEADER "aclnnop/aclnn_{operator.api_stem}.h"\n'
        f"#define NPUBENCH_API {operator.api}\n"
        f"#define NPUBENCH_ARGUMENTS {', '.join(arguments)}\n"
    ) + Path(__file__).with_name("example.cpp").read_text()


def write_overlay(folder: Path, checkout: Path, operator: OperatorSpec) -> None:
    examples = folder / "math" / operator.name / "examples"  # real folders: build.sh enters no link
    examples.mkdir(parents=True)
    (examples / f"test_aclnn_{operator.name}.cpp").write_text(example_source(operator))
    (folder / "CMakeLists.txt").write_text(_EMPTY_PROJECT)
    for name in ("build.sh", "scripts"):
        os.symlink(checkout / name, folder / name)


def job_variables(job: Job) -> Dict[str, str]:
    operator, dtype = job.operator, DTYPES[job.dtype]
    values = {
        "DTYPE": dtype.acl_code,
        "MARKER": dtype.marker,
        "SHAPE": " ".join(map(str, job.shape)),
        "OUTPUT_SHAPE": " ".join(map(str, output_shape(operator, job.shape))),
        "X": job.inputs[0],
        "Y": job.inputs[1] if operator.arity == 2 else "",
        "OUTPUT": job.output,
        "ALPHA": operator.alpha or 0,
        "AXIS": operator.axis or 0,
    }
    return {f"NPUBENCH_JOB_{name}": str(value) for name, value in values.items()}
