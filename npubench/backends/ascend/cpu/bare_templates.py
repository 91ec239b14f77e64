"""Calls such as `Cast<half, float>(dst, src, ...)`, whose template only the namespace of their arguments declares.

bisheng finds it there, as C++20 does. In C++17, g++ looks there only if it already knows some template of that name.
A declaration of every such name would clash with the user's own types, so we add only those that g++ asks for.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import List, Optional, Set

from npubench.backends.cpu.build import Steps
from npubench.backends.cpu.compile_errors import CompileError
from npubench.model.errors import SideError

_UNDECLARED = re.compile(r"'(\w+)' was not declared in this scope")
_FIRST_CODE = re.compile(rb"^(?=[ \t]*[^#\s])", re.M)


def compile_unit(steps: Steps, source: str, unit: str, *arguments: str) -> None:
    """Compiles the preprocessed `unit`, and again after each name that it had to declare."""
    errors: List[CompileError] = []
    declared: Set[str] = set()

    def explain(error: CompileError) -> Optional[str]:
        errors.append(error)
        return steps.explain(error)

    failure, failed_line = None, None
    while True:
        errors.clear()
        try:
            return replace(steps, explain=explain).run(source, *arguments, "-c", unit)
        except SideError as problem:
            line = errors[0].place.rpartition(":")[0] if errors else None
            name = _bare_template(errors[0]) if errors else None
            if not name or name in declared:
                # If the declaration did not help, the earlier error names the cause.
                raise failure if failure and line == failed_line else problem from None
            failure, failed_line = problem, line
            declared.add(name)
            _declare(name, Path(unit))


def _bare_template(error: CompileError) -> Optional[str]:
    found = _UNDECLARED.search(error.cause)
    return found[1] if found and re.search(rf"\b{found[1]}\s*<", error.details) else None


def _declare(name: str, unit: Path) -> None:
    """No call can match this template."""
    declaration = f"template <class T> void {name}(typename T::npubench_nothing); "
    unit.write_bytes(_FIRST_CODE.sub(declaration.encode(), unit.read_bytes(), count=1))
