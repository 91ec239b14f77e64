"""All operators of this run: the catalogue's, and what the user put in ops/ or --ops-dir."""

import contextlib
import os
import sys
from dataclasses import replace
from typing import Any, Callable, Dict, Iterable, List, Optional, Sequence, Tuple, Union

from npubench.model.errors import UsageError
from npubench.model.operator import NAME, Operator, Span
from npubench.operators.catalogue import OPERATORS
from npubench.system import paths

Registry = Dict[str, Operator]


def operator_folders(ops_dir: Optional[str]) -> List[str]:
    """The folders that hold kernels. The first one that has an operator wins."""
    return [os.path.abspath(os.path.expanduser(ops_dir)), paths.OPS] if ops_dir else [paths.OPS]


def program_names(ops_dir: Optional[str]) -> List[str]:
    """Operators that have a .cu file or a binary. Links to the project's own builds do not count."""
    names = set()
    for folder in filter(os.path.isdir, operator_folders(ops_dir)):
        for entry in os.scandir(folder):
            if entry.name.endswith(".cu"):
                names.add(entry.name[: -len(".cu")])
            elif entry.name.endswith("_cuda") and not (folder == paths.OPS and entry.is_symlink()):
                names.add(entry.name[: -len("_cuda")])
    return sorted(filter(NAME.match, names))


def load_registry(ops_dir: Optional[str], far_programs: Iterable[str] = ()) -> Registry:
    registry = {operator.name: operator for operator in OPERATORS}
    for name in (*program_names(ops_dir), *far_programs):
        entries = (os.path.join(folder, name + ".py") for folder in operator_folders(ops_dir))
        entry = next(filter(os.path.isfile, entries), None)
        registry[name] = _load_entry(name, entry) if entry else registry.get(name) or Operator(name)
    return registry


def find_operator(registry: Registry, text: str) -> Operator:
    for name in (text.strip(), text.strip().lower()):
        if name in registry:
            return registry[name]
    import difflib

    close = difflib.get_close_matches(name, registry, n=3, cutoff=0.5)
    advice = f"did you mean {' or '.join(close)}?" if close else "`list` shows them all"
    raise UsageError(f"unknown operator {text!r}: {advice}")


def reload_entries(registry: Registry) -> None:
    """Takes in edits of the user's .py files."""
    for name, operator in registry.items():
        if operator.source and (
            not os.path.isfile(operator.source) or _digest_of(operator.source) != operator.source_digest
        ):
            registry[name] = _load_entry(name, operator.source)


def _digest_of(path: str) -> str:
    import hashlib

    with open(path, "rb") as file:
        return hashlib.sha256(file.read()).hexdigest()


def _load_entry(name: str, path: str) -> Operator:
    """Runs the user's few lines of Python, and tries the reference once, so that a slip shows now."""
    import runpy

    import numpy as np

    try:
        digest = _digest_of(path)
        with contextlib.redirect_stdout(sys.stderr):
            facts = runpy.run_path(path)
        operator = replace(_from_facts(name, facts), source=path, source_digest=digest)
        samples = [np.linspace(span.low, span.high, 4) for span in operator.domain]
        with np.errstate(all="ignore"):
            if np.shape(facts["reference"](*samples)) != (4,):
                raise ValueError("reference must return one value for each element of its NumPy arrays")
    except (Exception, SystemExit) as error:
        raise UsageError(f"{os.path.relpath(path)}: {type(error).__name__}: {error} (see docs/operators.md)") from error
    return operator


def _from_facts(name: str, facts: Dict[str, Any]) -> Operator:
    for required in ("reference", "domain"):
        if required not in facts:
            raise NameError(f"it must define `{required}`")
    reference: Callable[..., Any] = facts["reference"]
    domain: Sequence[Union[float, Tuple[float, float]]] = facts["domain"]
    pairs: Any = domain if isinstance(domain[0], (tuple, list)) else [domain]
    spans = tuple(Span(float(low), float(high)) for low, high in pairs)
    if len(spans) > 2 or not all(span.low < span.high for span in spans):
        raise ValueError("domain must be (low, high), or a list of two such pairs for a binary operator")
    build_folders = facts.get("folders", ())
    return Operator(
        name,
        arity=len(spans),
        aclnn=facts.get("aclnn", ""),
        folders=(build_folders,) if isinstance(build_folders, str) else tuple(build_folders),
        reference=reference,
        domain=spans,
        edges=tuple(map(float, facts.get("edges", ()))),
        exact=bool(facts.get("exact")),
    )
