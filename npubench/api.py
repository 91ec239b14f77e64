"""The Python interface. Its keywords are read as the flags of `run`, so both accept and refuse the same."""

import os
from typing import Any, Iterator, List

from npubench.cases.flags import chosen_cases
from npubench.cli.arguments import COMMANDS, parse, takes_value
from npubench.engine.registry import open_registry
from npubench.engine.sweep import Observer, opened
from npubench.model.errors import did_you_mean
from npubench.model.records import Record
from npubench.model.shapes import format_shape
from npubench.store import results

# The others change only what the command prints, or its exit code.
_KEYWORDS = [
    flag[2:].replace("-", "_")
    for flag in COMMANDS["run"].flags.split()
    if flag.startswith("--") and flag not in ("--ascii", "--baseline", "--common", "--verbose")
]


def run(*operators: Any, **flags: Any) -> List[Record]:
    words = ["run", *map(_text, operators)]
    for keyword, value in flags.items():
        if keyword not in _KEYWORDS:
            advice = did_you_mean(keyword, _KEYWORDS, f"it takes {', '.join(_KEYWORDS)}")
            raise TypeError(f"run() has no keyword {keyword!r}: {advice}")
        if value is not None:
            words += _words(keyword, value)
    request = parse("npubench", words).request
    registry = open_registry(request.settings, request.operators)
    cases = chosen_cases(request, registry)
    with opened(request, registry) as sweep:
        sweep.run(cases, Observer())
    return sweep.records(cases)


def read_results(path: "str | os.PathLike[str]") -> List[Record]:
    return list(results.read_results(os.fspath(path)).records)


def _words(keyword: str, value: Any) -> Iterator[str]:
    flag = "--" + keyword.replace("_", "-")
    if not takes_value(flag):
        yield from [flag] if value else []
    elif keyword == "set":
        pairs = [f"{name}={item}" for name, item in value.items()] if isinstance(value, dict) else value
        yield from (f"{flag}={pair}" for pair in ([pairs] if isinstance(pairs, str) else pairs))
    elif keyword == "size":  # a tuple is one shape, and a list a sweep
        sizes = value if isinstance(value, (list, range)) else [value]
        yield f"{flag}={_text([format_shape(size) if isinstance(size, tuple) else size for size in sizes])}"
    else:
        yield f"{flag}={_text(value)}"


def _text(value: Any) -> str:
    if isinstance(value, (list, tuple, range)):
        return ",".join(map(_text, value))
    return value.__name__ if isinstance(value, type) else str(value)  # a type such as numpy.float16
