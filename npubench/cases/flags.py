"""From the flags to the operators and the cases that they ask for."""

import os
from argparse import Namespace
from typing import List

from npubench.model.case import (
    GENERATED_INPUTS,
    MAX_CASES,
    Case,
    CaseOptions,
    make_case,
    takes_inputs,
    with_unique_names,
)
from npubench.model.dtypes import parse_dtype
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.settings import Settings
from npubench.model.shapes import parse_sizes
from npubench.operators.loader import Registry, find_operator, load_registry


def open_registry(settings: Settings) -> Registry:
    if not settings.ops_dir or os.path.isdir(os.path.expanduser(settings.ops_dir)):
        return load_registry(settings.ops_dir)
    if not settings.via("cuda"):
        raise UsageError(f"--ops-dir {settings.ops_dir} is no folder: check the path")
    from npubench.backends.remote.client import RemoteSide
    from npubench.system.watch import Watch

    return load_registry(None, RemoteSide("cuda", settings).plan(Watch()).programs)


def chosen_operators(arguments: Namespace, registry: Registry) -> List[Operator]:
    names = [name for word in arguments.operators for name in word.split(",") if name]
    return [registry[name] for name in dict.fromkeys(find_operator(registry, name).name for name in names)]


def case_options(arguments: Namespace) -> CaseOptions:
    inputs = arguments.inputs.lower() if arguments.inputs.lower() in GENERATED_INPUTS else arguments.inputs
    return CaseOptions(inputs, arguments.seed, arguments.rtol, arguments.atol, arguments.max_ulp)


def chosen_cases(arguments: Namespace, registry: Registry) -> List[Case]:
    options, named = case_options(arguments), chosen_operators(arguments, registry)
    dtypes = list(dict.fromkeys(map(parse_dtype, arguments.dtype.split(","))))
    shapes = [None] if arguments.size is None else parse_sizes(arguments.size)
    if arguments.cases:
        from npubench.cases.table import read_case_table

        cases = read_case_table(arguments.cases, registry, dtypes, shapes, options)
        cases = [case for case in cases if not named or registry[case.op] in named]
        if not cases:
            raise UsageError(f"{arguments.cases} has no row for those operators: name others, or none")
        return cases
    operators = named or [operator for operator in registry.values() if takes_inputs(operator, options.inputs)]
    if not named and any(shape and len(shape) > 2 for shape in shapes):
        operators = [operator for operator in operators if operator.axis is None]  # a reduction takes a matrix
    if not operators:
        raise UsageError(f"no operator takes the inputs {options.inputs}: give one file or two")
    if len(operators) * len(dtypes) * len(shapes) > MAX_CASES:
        raise UsageError(f"that sweep is past the limit of {MAX_CASES:,} cases: split it")
    sweep = (
        make_case(operator, dtype, shape, options) for operator in operators for dtype in dtypes for shape in shapes
    )
    return with_unique_names(dict.fromkeys(sweep))
