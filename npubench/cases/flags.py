"""From the flags to the operators and the cases that they ask for."""

import os
from functools import lru_cache
from itertools import islice
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from npubench.cases.attributes import require_attributes
from npubench.cases.case_request import case_requests
from npubench.cases.making import Notify, make_case, with_unique_names
from npubench.cases.row_choice import chosen_rows
from npubench.model.case import MAX_CASES, Case
from npubench.model.errors import UsageError
from npubench.model.operator import NAME, Operator
from npubench.model.request import Request
from npubench.operators.default_names import default_names
from npubench.operators.loader import Registry

DEFAULT_SAMPLE = 8
Chosen = Tuple[Operator, Optional[str]]  # with the variant, if one was named


def named_words(request: Request) -> List[str]:
    return list(dict.fromkeys(name.strip() for word in request.operators for name in word.split(",") if name))


def _find(word: str, registry: Registry) -> Chosen:
    name, dot, variant = word.partition(".")
    return registry.find(name), variant if dot else None


def chosen_cases(request: Request, registry: Registry, notify: Notify = lambda text: None) -> List[Case]:
    notify = lru_cache(maxsize=None)(notify)  # each notice once
    words = named_words(request)
    if request.cases:
        return _of_rows(request.cases, words, request, registry, notify)
    files = _case_files(words, request, registry)
    if request.sample and not files:
        raise UsageError("--sample picks rows of a table or a case file: pass --cases FILE or an aclnn name")
    named = [_find(word, registry) for word in words if word not in files]
    cases = [case for path in files.values() for case in _of_case_file(path, request, registry, DEFAULT_SAMPLE)]
    if named or not files:
        chosen = named or [(registry[name], None) for name in default_names(registry, request.settings.ops_dir)]
        require_attributes(request.set, [operator for operator, _ in chosen])
        cases += _sweep(chosen, request, bool(named), notify)
    return with_unique_names(dict.fromkeys(cases))


def _of_rows(path: str, words: List[str], request: Request, registry: Registry, notify: Notify) -> List[Case]:
    """A word names an operator, or else a row."""
    if path.lower().endswith(".json"):
        return _of_case_file(path, request, registry, None, [word for word in words if "-" in word])
    from npubench.cases import table  # late: few runs read a table

    task = table.open_task(path, registry) if os.path.isdir(path) else None
    row_names = [word for word in words if not registry.knows(word.partition(".")[0])]
    named = [_find(word, registry) for word in words if word not in row_names]
    rows = table.read_case_table(path, task, request, registry, named, notify)
    return with_unique_names(chosen_rows(path, rows, row_names, _sample_size(request, None)))


def _sample_size(request: Request, default: Optional[int]) -> Optional[int]:
    """None takes all."""
    if not request.sample:
        return default
    return None if request.sample == "all" else int(request.sample)


def _sweep(chosen: List[Chosen], request: Request, is_named: bool, notify: Notify) -> Iterator[Case]:
    """A sweep over all operators leaves out those that cannot take what is asked, and says so."""
    if len(chosen) * len(list(islice(case_requests(chosen[0][0], request, chosen[0][1]), MAX_CASES + 1))) > MAX_CASES:
        raise UsageError(f"that sweep is past the limit of {MAX_CASES:,} cases: split it")
    left_out: Dict[str, UsageError] = {}
    has_case = False
    for operator, variant in chosen:
        for asked in case_requests(operator, request, variant):
            try:
                yield make_case(operator, asked, notify)
                has_case = True
            except UsageError as error:
                if is_named:
                    raise
                left_out.setdefault(operator.name, error)
    if left_out and not has_case:
        raise next(iter(left_out.values()))
    if left_out:
        names = ", ".join(list(left_out)[:5]) + (f" and {len(left_out) - 5} more" if len(left_out) > 5 else "")
        notify(f"left out cases of {names}; for example, {next(iter(left_out.values()))}")


def _case_files(words: List[str], request: Request, registry: Registry) -> Dict[str, str]:
    """For each aclnn name, its case file in the checkouts."""
    names = [word for word in words if word.startswith("aclnn") and NAME.match(word) and word not in registry]
    if not names:
        return {}
    from npubench.cases.atk.case_file import case_files

    found = case_files(request.settings)
    for name in names:
        if name not in found:
            advice = "see `list --all`, and check --ops-math and --ops-nn"
            raise UsageError(f"no checkout has a case file for {name}: {advice}")
    return {name: found[name] for name in names}


def _of_case_file(
    path: str, request: Request, registry: Registry, sample: Optional[int], row_names: Sequence[str] = ()
) -> List[Case]:
    from npubench.cases.atk.case_file import read_case_file

    own = {"--dtype": request.dtype, "--size": request.size, "--set": request.set, "--range": request.range}
    for flag, is_given in {**own, "--inputs": request.inputs != "random"}.items():
        if is_given:
            raise UsageError(f"{os.path.basename(path)} gives its own tensors and attributes: leave out {flag}")
    return read_case_file(path, request, registry, _sample_size(request, sample), row_names)
