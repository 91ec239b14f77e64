"""A program's own verdict, in the words of Huawei's samples (cann-samples, and asc-devkit's examples)."""

import re
from enum import Enum
from typing import Iterable, Optional


class Verdict(str, Enum):
    """Worst first."""

    TIMEOUT = "timeout"
    ERROR = "error"
    FAILED = "failed"
    PASSED = "passed"


# Each starts with a fixed text, which makes the search fast. `FAILED: 0` is a count.
_FORMS = {
    Verdict.FAILED: (
        r"FAIL(?<!\wFAIL)(?:ED|URE)?\b(?! *[:=] *0\b)",
        r"test fail",
        r"\[Failed\]",
        r"failed!",
        r"Validation failed",
        r"status=MISMATCH\b",
        r"status=MISMATCH",
        r"CompareResult .{0,80}?failed",
    ),
    Verdict.PASSED: (
        r"PASS(?<!\wPASS)(?:ED)?\b(?! *[:=] *0\b)",
        r"test pass",
        r"verification passed",
        r"Validation passed",
        r"CompareResult .{0,80}?success",
        r"completed successfully!",
        r"Status: SUCCESS",
        r"status=OK\b",
        r"status=OK\b",
    ),
}


def verdict_in(text: str) -> Optional[Verdict]:
    return next((verdict for verdict, forms in _FORMS.items() if any(re.search(form, text) for form in forms)), None)


def worst(verdicts: Iterable[Optional[Verdict]]) -> Optional[Verdict]:
    given = set(verdicts)
    return next((verdict for verdict in Verdict if verdict in given), None)
