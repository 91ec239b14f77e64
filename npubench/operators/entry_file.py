"""Runs a user's NAME.py, and finds the modules of their own that it imports."""

import ast
import contextlib
import dis
import os
import sys
import sysconfig
import threading
from dataclasses import replace
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from types import CodeType
from typing import Any, Dict, Iterator, List, Sequence, Set

from npubench.model.digest import digest, file_digest
from npubench.model.errors import SideError, UsageError, did_you_mean, explain
from npubench.model.operator import Operator
from npubench.operators.entry import FIELDS, read_entry
from npubench.system import paths, user_code

_NOT_THE_USERS = (paths.PACKAGE, *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))
_loading = threading.Lock()
_imported: Set[str] = set()  # the files of the users' modules, which the next load imports afresh
_added_folders: List[str] = []


def load_entry(name: str, path: str, timeout_s: float) -> Operator:
    """A broken entry gives an operator with a `problem`."""
    with _loading, _importable(os.path.dirname(path)):
        sources = _with_imports([path])
        before = sources_digest(sources)
        try:
            operator = user_code.run(lambda: _run(name, path), "it", sources, timeout_s)
        except SideError as error:
            cause = error.__cause__
            said = f"{os.path.relpath(path)}: {explain(cause)}" if isinstance(cause, UsageError) else str(error)
            operator = Operator(name, problem=f"{said} (see docs/operators.md)")
        found = _with_imports([path])  # the entry may have added to sys.path
        _imported.update(set(found) - set(_modules_by_file()))  # a function may import these later
    return replace(operator, sources=tuple(found), source_digest=before if found == sources else sources_digest(found))


def sources_digest(sources: Sequence[str]) -> str:
    return digest([file_digest(path) if os.access(path, os.R_OK) else None for path in sources])


@contextlib.contextmanager
def _importable(folder: str) -> Iterator[None]:
    """The folder goes last, so that an entry such as select.py hides no module."""
    for path, name in _modules_by_file().items():
        if path in _imported:
            sys.modules.pop(name, None)
    sys.path[:] = [entry for entry in sys.path if entry not in _added_folders]
    _added_folders[:] = [] if folder in sys.path else [folder]
    sys.path += _added_folders
    invalidate_caches()
    before = set(_modules_by_file())
    try:
        yield
    finally:
        _imported.update(filter(_is_the_users, set(_modules_by_file()) - before))


def _modules_by_file() -> Dict[str, str]:
    files = ((getattr(module, "__dict__", {}).get("__file__"), name) for name, module in list(sys.modules.items()))
    return {os.path.abspath(path): name for path, name in files if isinstance(path, str)}


def _is_the_users(path: Any) -> bool:
    is_source = isinstance(path, str) and path.endswith(".py") and os.path.isfile(path)
    return is_source and not path.startswith(_NOT_THE_USERS) and "-packages/" not in path


def _run(name: str, path: str) -> Operator:
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    code = compile(tree, path, "exec")
    fields: Dict[str, Any] = {"__name__": f"npubench_entry_{name}", "__file__": path}
    sys.modules[fields["__name__"]] = module = type(sys)(fields["__name__"])  # for dataclasses and Triton
    module.__dict__.update(fields)
    exec(code, module.__dict__)
    # A name that the file itself uses is a helper. Any other can only be meant for us.
    for unknown in sorted(_defined(tree) - set(FIELDS) - set(_used(code))):
        if not unknown.startswith("_"):
            advice = did_you_mean(unknown, FIELDS, "remove it, or start its name with _")
            raise UsageError(f"`{unknown}` is no field of an entry: {advice}")
    return read_entry(name, module.__dict__)


def _defined(tree: ast.Module) -> Set[str]:
    targets = [target for node in tree.body if isinstance(node, ast.Assign) for target in node.targets]
    targets += [node.target for node in tree.body if isinstance(node, ast.AnnAssign)]
    functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    return functions | {target.id for target in targets if isinstance(target, ast.Name)}


def _used(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _used(inner)


def _with_imports(files: List[str]) -> List[str]:
    """By the import statements, so that one inside a function counts before it has run."""
    for path in files:  # which grows meanwhile
        with contextlib.suppress(OSError, SyntaxError, ValueError), open(path, "rb") as file:
            for node in ast.walk(ast.parse(file.read())):
                files += [found for found in dict.fromkeys(_files_imported_by(node, path)) if found not in files]
    return files


def _files_imported_by(node: ast.AST, path: str) -> Iterator[str]:
    if not isinstance(node, (ast.Import, ast.ImportFrom)):
        return
    package, level = getattr(node, "module", None), getattr(node, "level", 0)
    for alias in node.names:
        folders = [os.path.normpath(os.path.join(path, *[".."] * level))] if level else sys.path
        for part in ".".join(filter(None, (package, alias.name))).split("."):
            spec = PathFinder.find_spec(part, folders)
            if spec and _is_the_users(spec.origin):
                yield os.path.abspath(str(spec.origin))
            folders = list(spec.submodule_search_locations or ()) if spec else []
