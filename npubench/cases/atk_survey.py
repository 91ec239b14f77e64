"""Which of the checkouts' case files can run. The answers are kept until a file, PyTorch or this tool changes."""

import contextlib
import json
import os
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Callable, List

from npubench.cases.atk import CaseFile, case_files
from npubench.model.digest import digest
from npubench.model.errors import UsageError, explain
from npubench.model.settings import Settings
from npubench.operators.pytorch_schemas import schema_file
from npubench.system import paths


@dataclass(frozen=True)
class Surveyed:
    name: str
    aclnn: str = ""
    cases: int = 0
    runnable: int = 0
    problem: str = ""


def _surveyed(name: str, path: str, on_read: Callable[[str], None]) -> Surveyed:
    on_read(name)
    try:
        file = CaseFile(path)
    except (UsageError, OSError) as error:
        return Surveyed(name, problem=explain(error))
    skipped = [read.case.skipped for read in file.cases]
    return Surveyed(
        name, file.operator.name, len(skipped), skipped.count(None), skipped[0] or "" if all(skipped) else ""
    )


def _version(path: "str | Path") -> object:
    with contextlib.suppress(OSError):
        status = os.stat(path)
        return str(path), status.st_size, status.st_mtime_ns
    return str(path)


def survey(settings: Settings, on_read: Callable[[str], None]) -> List[Surveyed]:
    files = sorted(case_files(settings).items())
    if not files:
        return []
    readers = digest(_version(schema_file()), *map(_version, sorted(Path(__file__).parent.glob("atk*.py"))))
    store, known = Path(paths.cache("case_files.json")), {}
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
        known = {key: Surveyed(*fields) for key, fields in json.loads(store.read_bytes()).items()}
    keys = [digest(readers, _version(path)) for _, path in files]
    found = {key: known.get(key) or _surveyed(*file, on_read) for key, file in zip(keys, files)}
    if found != known:
        with contextlib.suppress(OSError):  # then the next listing is slow too
            store.parent.mkdir(parents=True, exist_ok=True)
            store.write_text(json.dumps({key: astuple(item) for key, item in found.items()}))
    return list(found.values())
