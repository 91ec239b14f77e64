"""`doctor --report`: a few small cases on whatever is installed, in one archive that names no user and no host."""

import contextlib
import json
import os
import platform
import pwd
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any, Callable, Iterable, List

from npubench import VERSION
from npubench.backends.ascend.cann import find_cann
from npubench.backends.ascend.checkout import OPS_NN, present_checkouts
from npubench.backends.ascend.package import find_package
from npubench.cases.flags import chosen_cases
from npubench.cli import console
from npubench.cli.new import write_operator
from npubench.engine.registry import open_registry
from npubench.engine.sweep import Observer, opened
from npubench.model.errors import SideError, UsageError
from npubench.model.records import Record
from npubench.model.request import Request
from npubench.model.settings import Settings
from npubench.model.status import SIDES
from npubench.operators.built_in import ENTRIES
from npubench.store.results import to_line
from npubench.system.scratch import new_scratch_path

_USUAL_OPERATORS = ("abs", "add", "exp")
_OWN_KERNEL = "own_kernel"  # the .asc and the .cu of `new`
_LOG_END = 1 << 19  # characters that are kept from each end of a long log
_PREFIX_PROGRAMS = ("ssh", "srun", "env", "docker", "exec")
# ssh's errors name the user and the host that an alias stands for.
_ADDRESS = r"\b[\w.-]{1,64}@[\w.:-]*\w|\b\d{1,3}(?:\.\d{1,3}){3}\b|(?:(?<=to host )|(?<=hostname )|(?<=ection to ))\S+"


def write_report(path: str, doctors_text: str, settings: Settings) -> None:
    try:
        archive = zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED)
    except FileExistsError:
        raise UsageError(f"{path} exists already: remove it, or give --report another name") from None
    try:
        with archive:
            _fill(archive, doctors_text, settings)
    except BaseException:
        os.remove(path)
        raise
    console.notice(f"wrote {path}, a zip archive. Nothing was sent: read it, then attach it to your bug report.")


def _fill(archive: zipfile.ZipFile, doctors_text: str, settings: Settings) -> None:
    ops_dir = new_scratch_path()
    write_operator(_OWN_KERNEL, ops_dir)
    operators = [*_operators(settings), _OWN_KERNEL]
    console.notice(f"running {', '.join(operators)}; on the simulator, each takes about half a minute")
    request = Request(replace(settings, ops_dir=ops_dir), tuple(operators), size="8x33", results=new_scratch_path())
    registry = open_registry(request.settings, operators)
    cases = chosen_cases(request, registry)
    with opened(request, registry) as sweep:
        sweep.run(cases, Observer())
    records = sweep.records(cases)
    hide = _hider(settings, records)
    system = f"{platform.system()} {platform.machine()}, {' '.join(platform.libc_ver())}"
    archive.writestr("doctor.txt", hide(f"npu-cuda-bench {VERSION} on {system}\n\n{doctors_text}"))
    lines = [json.dumps(_each_text(json.loads(to_line(record)), hide)) + "\n" for record in records]
    archive.writestr("results.jsonl", "".join(lines))
    for record in records:
        console.notice(f"{record.case.name}: NPU {record.npu.status.value}, CUDA {record.cuda.status.value}")
        for side in SIDES:
            if log := record.side(side).log:
                text = hide(Path(log).read_text(errors="replace"))
                text = f"{text[:_LOG_END]}\n[cut]\n{text[-_LOG_END:]}" if len(text) > 2 * _LOG_END else text
                archive.writestr(f"logs/{record.case.name}.{side}.log", text)


def _operators(settings: Settings) -> List[str]:
    """Those of the custom package, if there is one, since it can run no others."""
    held = list(_USUAL_OPERATORS)
    with contextlib.suppress(SideError):
        package = find_package(find_cann(settings), settings)
        held = [name for name in (package.kernels(settings.soc) if package else ()) if name in ENTRIES] or held
    chosen = sorted(held, key=lambda name: name not in _USUAL_OPERATORS)[:3]
    has_nn = any(checkout.repository == OPS_NN for checkout in present_checkouts(settings))
    return [*chosen, "softmax"] if has_nn else chosen


def _each_text(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _each_text(item, hide) for name, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, hide) for item in value]
    return hide(value) if isinstance(value, str) else value


def _any_of(words: Iterable[str]) -> str:
    longest_first = sorted({word for word in words if len(word) > 1 and not word.isdigit()}, key=len, reverse=True)
    return rf"(?<![A-Za-z0-9])(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?![A-Za-z0-9])"


def _hider(settings: Settings, records: Iterable[Record]) -> Callable[[str], str]:
    hosts = [platform.node(), *(record.side(side).host or "" for record in records for side in SIDES)]
    names = [*hosts, *(host.partition(".")[0] for host in hosts), Path.home().name]
    names += [os.environ.get(name, "") for name in ("USER", "LOGNAME", "SUDO_USER")]
    with contextlib.suppress(KeyError):
        names.append(pwd.getpwuid(os.getuid()).pw_name)
    prefixes = list(filter(None, (settings.npu_via, settings.cuda_via)))
    for prefix in prefixes:
        names += [word for word in re.findall(r"(?<![\w-])\w[\w.-]*", prefix) if word not in _PREFIX_PROGRAMS]
    # A long value that is no path may be a key or an address.
    values = [value for value in os.environ.values() if len(value) >= 12 and not value.startswith("/")]
    replacements = (
        (_any_of(prefix for prefix in prefixes if prefix not in _PREFIX_PROGRAMS), "<prefix>"),
        (_ADDRESS, "<address>"),
        # Those of our own environment, and of a child's. A plain number, as in CUDA_TIME_US=2.5, is a result.
        (rf"\b(?:{_any_of(os.environ)}=|[A-Z][A-Z0-9_]+=(?![\d.e+-]+(?!\S)))\S*", "<variable>"),
        (_any_of(values), "<value>"),
        (rf"{_any_of([str(Path.home())])}|(?<![\w/])/home/[^/\s]+", "~"),
        (_any_of(names), "<name>"),
    )

    def hide(text: str) -> str:
        for pattern, replacement in replacements:
            text = re.sub(pattern, replacement, text)
        return text

    return hide
