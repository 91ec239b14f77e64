"""All operators of one run: the built-in ones, the user's, and those of case files."""

import os
import re
import threading
from dataclasses import replace
from typing import Any, Dict, Iterable, Iterator, List, Mapping, Optional, Tuple

from npubench.model.case import Case
from npubench.model.errors import SideError, UsageError, did_you_mean
from npubench.model.operator import NAME, Operator, plain_name
from npubench.model.origin import OperatorOrigin
from npubench.operators.built_in import ENTRIES
from npubench.operators.calls import ENTRY_TIMEOUT_S, arguments_of
from npubench.operators.entry import read_entry
from npubench.operators.folder_files import operator_folder, operator_folder_names
from npubench.operators.kernel_files import KERNEL_ENDINGS, has_kernel, listed_kernels, operator_folders

# A .py file with no kernel beside it may be a module that an entry imports.
_SAYS_ITS_INPUTS = re.compile(rb"(?m)^(?:def inputs\b|(?:inputs|domain) *[:=]|from .* import .*\b(?:inputs|domain)\b)")


def _tried(operator: Operator) -> Operator:
    """An entry that gives no inputs for its own size and dtype is broken."""
    try:
        arguments_of(operator, Case("", operator.name, operator.dtypes[0], operator.shape))
    except UsageError as error:
        return replace(operator, inputs=None, problem=str(error))
    return operator


class Registry(Mapping[str, Operator]):
    """An entry is read when it is first asked for, so a broken one stops only its own operator."""

    def __init__(
        self, ops_dir: Optional[str] = None, far_programs: Iterable[str] = (), timeout_s: Optional[float] = None
    ) -> None:
        self._ops_dir, self._timeout_s = ops_dir, max(timeout_s or ENTRY_TIMEOUT_S, 2)
        self._reading = threading.RLock()
        self._tasks: Dict[str, str] = {}  # the path of each one's proto.yaml
        self._kernels = listed_kernels(ops_dir)
        names = (
            *ENTRIES,
            *(name for name, _ in self._kernels),
            *operator_folder_names(ops_dir),
            *self._entry_names(),
            *far_programs,
        )
        self._operators: Dict[str, Optional[Operator]] = dict.fromkeys(names)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._operators))

    def __len__(self) -> int:
        return len(self._operators)

    def __contains__(self, name: object) -> bool:
        return name in self._operators

    def __getitem__(self, name: str) -> Operator:
        operator = self._operators[name]
        if operator is None:
            with self._reading:
                operator = self._operators[name] = self._operators[name] or self._read(name)
        return operator

    def add(self, operator: Operator) -> None:
        """One that a case file brings."""
        self._operators[operator.name] = operator

    def add_task(self, name: str, proto_path: str) -> None:
        self._tasks[name], self._operators[name] = proto_path, None

    def announce(self, name: str) -> None:
        """One that may have no entry and no kernel here."""
        self._operators.setdefault(name, None)

    def of_case(self, case: Case) -> Operator:
        operator = self[case.op]
        return operator.for_case(case) if operator.for_case else operator

    def find(self, text: str) -> Operator:
        """By a name as people and case tables write it, such as RmsNorm. Raises UsageError if its entry is broken."""
        text = text.strip()
        name = self._name_for(text)
        if not name:
            advice = did_you_mean(text.lower(), self, "`list` shows them all.")
            raise UsageError(f"unknown operator {text!r}: {advice} For one of your own, pass --ops-dir DIR")
        if self[name].problem:
            raise UsageError(self[name].problem)
        return self[name]

    def knows(self, text: str) -> bool:
        return bool(self._name_for(text.strip()))

    def _name_for(self, text: str) -> Optional[str]:
        if text not in self and NAME.match(text) and self._entry_path(text):
            self.announce(text)
        return text if text in self else next((name for name in self if plain_name(name) == plain_name(text)), None)

    def refresh(self) -> None:
        """Takes in new variants, new entries, and changes of the files that the user's entries have read."""
        self._kernels = listed_kernels(self._ops_dir)
        for name, operator in list(self._operators.items()):
            if operator and self._has_changed(operator):
                self._operators[name] = None
            elif operator and operator.variants != self._variants(operator):
                self._operators[name] = replace(operator, variants=self._variants(operator))

    def _has_changed(self, operator: Operator) -> bool:
        has_another_entry = (self._entry_path(operator.name) or "") != operator.entry_path
        return has_another_entry or bool(operator.python and operator.python.has_changed())

    def _read(self, name: str) -> Operator:
        if path := self._entry_path(name):
            operator = _tried(self._users_entry(name, path))
        elif name in ENTRIES:
            operator = read_entry(name, ENTRIES[name], origin=OperatorOrigin.BUILT_IN)
        else:
            operator = Operator(name)
        return replace(operator, variants=self._variants(operator))

    def _users_entry(self, name: str, path: str) -> Operator:
        """A broken entry gives an operator with a `problem`."""
        from npubench.operators.entry_process import EntryProcess  # late: built-in operators have no use for it

        python = EntryProcess(path, self._timeout_s)
        origin, page = (OperatorOrigin.TASK, "tasks") if name in self._tasks else (OperatorOrigin.ENTRY, "operators")
        known: Dict[str, Any] = {"origin": origin, "entry_path": path, "python": python}
        try:
            fields = python.run("npubench.operators.entry_child:fields", (), "it", self._timeout_s, None)
            # A short entry may give a built-in kernel another reference or domain.
            is_in_ops = not self._ops_dir and origin is OperatorOrigin.ENTRY
            is_users_own = not is_in_ops and ("pytorch" in fields or "domain" not in fields)
            return read_entry(name, fields, is_users_own=is_users_own, **known)
        except (SideError, UsageError) as error:
            said = f"{os.path.relpath(path)}: {error}" if isinstance(error, UsageError) else str(error)
            return Operator(name, problem=f"{said} (see docs/{page}.md)", is_users_own=True, **known)

    def _variants(self, operator: Operator) -> Tuple[str, ...]:
        """An aclnn or a PyTorch function, or an operator folder, stands beside the variants, as the plain kernel."""
        named = tuple(variant for name, variant in self._kernels if name == operator.name and variant)
        has_file = any(has_kernel(operator, "", ending, self._ops_dir) for ending in KERNEL_ENDINGS) if named else True
        has_plain = has_file or operator.aclnn or operator.has_pytorch or operator_folder(operator.name, self._ops_dir)
        return ("", *named) if has_plain else named

    def _entry_path(self, name: str) -> Optional[str]:
        if name in self._tasks:
            return self._tasks[name]
        places = (os.path.join(folder, name + ".py") for folder in operator_folders(self._ops_dir))
        return next(filter(os.path.isfile, places), None)

    def _entry_names(self) -> List[str]:
        names = []
        for folder in filter(os.path.isdir, operator_folders(self._ops_dir)):
            for entry in os.scandir(folder):
                name, ending = os.path.splitext(entry.name)
                if ending == ".py" and NAME.match(name) and name[0] != "_" and entry.is_file():
                    with open(entry, "rb") as file:
                        names += [name] if _SAYS_ITS_INPUTS.search(file.read().lstrip(b"\xef\xbb\xbf")) else []
        return sorted(names)
