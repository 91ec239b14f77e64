"""Where an operator and a case come from."""

from enum import Enum


class OperatorOrigin(str, Enum):
    BUILT_IN = "built-in"
    ENTRY = "entry"  # the user's NAME.py
    TASK = "task"  # a task folder of cann-bench
    CASE_FILE = "case file"  # one of Huawei's, bound to one of PyTorch's tensor operators
    PROGRAM = "program"  # it has no entry, so nothing is checked

    @property
    def runs_users_python(self) -> bool:
        return self in (OperatorOrigin.ENTRY, OperatorOrigin.TASK)

    @property
    def fixes_its_sizes(self) -> bool:
        """Then a case that is too large is SKIPPED, since the user cannot pass a smaller --size."""
        return self in (OperatorOrigin.CASE_FILE, OperatorOrigin.TASK)


class CaseOrigin(str, Enum):
    FLAGS = "flags"
    TABLE = "table"
    CASE_FILE = "case file"  # which fixes its tensors and attributes
