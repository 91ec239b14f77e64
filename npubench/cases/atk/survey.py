"""Which of the checkouts' case files can run. The answers are kept until a file, PyTorch or this tool changes."""

import contextlib
import json
from pathlib import Path
from typing import Callable, Dict, NamedTuple

from npubench.cases.atk.case_file import CaseFile, case_files
from npubench.model.digest import digest
from npubench.model.errors import UsageError, explain
from npubench.model.settings import Settings
from npubench.operators.pytorch.schemas import schema_file
from npubench.system import paths
from npubench.system.file_versions import stamp_of


class Surveyed(NamedTuple):
    version: str  # of the file and of what reads it
    aclnn: str = ""
    cases: int = 0
    runnable: int = 0
    problem: str = ""


def _surveyed(path: str, version: str) -> Surveyed:
    try:
        file = CaseFile(path)
    except (UsageError, OSError) as error:
        return Surveyed(version, problem=explain(error))
    skipped = [read.case.skipped or "" for read in file.cases]
    return Surveyed(version, file.operator.name, len(skipped), skipped.count(""), skipped[0] if all(skipped) else "")


def _version(*files: Path) -> str:
    return digest([(str(file), stamp_of(str(file))) for file in files])


def survey(settings: Settings, on_read: Callable[[str], None]) -> Dict[str, Surveyed]:
    readers = _version(Path(schema_file()), *sorted(Path(__file__).parent.glob("*.py")))
    store, known, found = Path(paths.cache("case_files.json")), {}, {}
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
        known = {name: Surveyed(*fields) for name, fields in json.loads(store.read_bytes()).items()}
    for name, path in sorted(case_files(settings).items()):
        version = readers + _version(Path(path))
        if name in known and known[name].version == version:
            found[name] = known[name]
        else:
            on_read(name)
            found[name] = _surveyed(path, version)
    if found != known:
        with contextlib.suppress(OSError):  # then the next listing is slow too
            store.parent.mkdir(parents=True, exist_ok=True)
            store.write_text(json.dumps(found))
    return found
