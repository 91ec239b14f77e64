"""In a worker: runs a user's NAME.py or a task's golden.py, and calls its functions. A worker serves one entry."""

import ast
import contextlib
import dis
import numbers
import os
import sys
import traceback
from functools import lru_cache, partial
from types import CodeType, ModuleType
from typing import Any, Dict, Iterator, Optional, Set, Tuple

import numpy as np

from npubench.model.errors import EntryError, SideError, did_you_mean
from npubench.operators.calls import parameter_names
from npubench.operators.entry import FIELDS
from npubench.operators.entry_values import Address, EntryFunction, Foreign, Trail, WrongParameters, with_each_leaf
from npubench.operators.task.golden import Golden
from npubench.operators.task.proto import GOLDEN, PROTO, read_proto
from npubench.system.read_recorder import Recorder, is_the_users

_MOST_KEPT_RESULTS = 256


class Entry:
    def __init__(self, path: str) -> None:
        self._path, self._start_folder = path, os.getcwd()
        self._folder_after_loading = self._start_folder
        self._results: Dict[str, Any] = {}  # those that hold functions, by the call that gave them
        self.fields: Dict[str, Any] = {}
        self.golden: Optional[Golden] = None  # of a task
        self._recorder = Recorder(os.path.dirname(path))
        # After the installed packages, so that an entry such as select.py hides none of them.
        installed = [folder for folder in sys.path if not is_the_users(folder)]
        sys.path[:] = [*installed, os.path.dirname(path), *filter(is_the_users, sys.path)]

    def load(self) -> None:
        if os.path.basename(self._path) == PROTO:
            proto = read_proto(self._path)
            self.golden = Golden(proto, self._run(os.path.join(os.path.dirname(self._path), GOLDEN))[1])
            self.fields = self.golden.fields()
        else:
            code, names = self._run(self._path)
            self._refuse_unknown_names(code)
            self.fields = {name: value for name, value in names.items() if name in FIELDS}

    def _run(self, path: str) -> Tuple[CodeType, Dict[str, Any]]:
        module = ModuleType(f"npubench_entry_{os.path.basename(path)[:-3]}")
        module.__file__ = path
        sys.modules[module.__name__] = module  # for dataclasses and Triton
        with self.explained("it"):
            code = self._recorder.compiled(path)
            exec(code, vars(module))
        self._folder_after_loading = os.getcwd()
        return code, vars(module)

    def _refuse_unknown_names(self, code: CodeType) -> None:
        """A name that the file itself uses is a helper. Any other can only be meant for us."""
        with open(self._path, "rb") as file:
            defined = _defined(ast.parse(file.read()))
        for unknown in sorted(defined - set(FIELDS) - set(_used(code))):
            if not unknown.startswith("_"):
                advice = did_you_mean(unknown, FIELDS, "remove it, or start its name with _")
                raise SideError(f"{self._place(None)}: `{unknown}` is no field of an entry: {advice}")

    def call(self, address: Address, positional: Tuple[Any, ...], named: Dict[str, Any]) -> Any:
        function = self._function_at(address)
        with self.explained(address.label, getattr(function, "__name__", "")), np.errstate(all="ignore"):
            result = function(*positional, **named)
            if address.field == "inputs" and not address.call:
                self._keep(repr((positional, named)), result)
            return with_each_leaf(result, partial(_portable, Address(address.field, (positional, named))))

    def _keep(self, key: str, result: Any) -> None:
        self._results.pop(key, None)
        self._results[key] = result
        if len(self._results) > _MOST_KEPT_RESULTS:
            del self._results[next(iter(self._results))]

    def _function_at(self, address: Address) -> Any:
        if not address.call:
            return self.fields[address.field]
        if repr(address.call) not in self._results:
            self.call(Address(address.field), *address.call)
        found = self._results[repr(address.call)]
        for step in address.trail:
            found = found[step] if isinstance(found, (dict, list, tuple)) else getattr(found, step)
        return found

    @contextlib.contextmanager
    def explained(self, what: str, function_name: str = "") -> Iterator[None]:
        """Whatever the user's code raises becomes a SideError with its line. `what` is such as "the reference"."""
        os.chdir(self._folder_after_loading)
        try:
            yield
        except (MemoryError, SideError):
            raise
        except BaseException as error:
            said = traceback.format_exception_only(type(error), error)[-1].strip()[:500]
            is_at_the_call = isinstance(error, TypeError) and str(error).startswith(f"{function_name}()")
            kind = WrongParameters if is_at_the_call else EntryError
            raise kind(f"{self._place(error)}: {what} raised {said}") from None

    def _place(self, error: Any) -> str:
        frames = traceback.extract_tb(error.__traceback__) if error else []
        places = [(frame.filename, frame.lineno) for frame in frames if is_the_users(frame.filename)]
        places = [(path, line) for path, line in places if os.path.isabs(path)]  # Cython gives relative ones
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno))
        path, line = places[-1] if places else (self._path, None)
        shown = os.path.relpath(path, self._start_folder)
        return f"{shown}, line {line}" if line else shown


@lru_cache(maxsize=1)
def _entry_at(path: str) -> Entry:
    return Entry(path)


def loaded(path: str) -> Entry:
    entry = _entry_at(path)
    if not entry.fields:
        entry.load()
    return entry


def fields(path: str) -> Dict[str, Any]:
    entry = loaded(path)
    with entry.explained("it"):
        return {name: with_each_leaf(value, partial(_portable, Address(name))) for name, value in entry.fields.items()}


def call(path: str, address: Address, positional: Tuple[Any, ...], named: Dict[str, Any]) -> Any:
    return loaded(path).call(address, positional, named)


def _portable(inside: Address, value: Any, trail: Trail) -> Any:
    if value is None or type(value) in (bool, int, float, str) or isinstance(value, (np.number, np.bool_)):
        return value
    if isinstance(value, type) and (issubclass(value, np.generic) or value in (bool, int, float)):
        return value.__name__  # a dtype
    if isinstance(value, (range, set, frozenset, type({}.keys()))):
        return tuple(_portable(inside, item, trail) for item in value)
    if callable(value):
        call = inside.call if inside.field == "inputs" else None
        return EntryFunction(Address(inside.field, call, trail), parameter_names(value))
    if hasattr(value, "__array__") and not isinstance(value, str):
        with contextlib.suppress(TypeError, ValueError, RuntimeError):  # such as a tensor on a GPU
            array = np.asarray(value)
            return Foreign(repr(array.tolist())[:200]) if array.dtype.hasobject else array
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    return Foreign(str(value)[:200])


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
