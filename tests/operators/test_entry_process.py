"""A user's Python runs in a child process: it cannot spoil a run, and each file that it reads counts."""

import importlib
import importlib.util
import os
import py_compile
import signal
import sys

import numpy as np
import pytest

import npubench
from npubench.operators.loader import Registry
from tests.conftest import wait_until
from tests.numpy_kernels import Trial
from tests.tui.test_screen import screen  # noqa: F401

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
HEAD = "import ctypes, glob, importlib, os, pathlib\nimport numpy as np\ndomain = (1, 2)\nshape = 9\n"
HERE = "_here = os.path.dirname(__file__)\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The first value that the reference gives, and whether --resume kept it."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ops").mkdir()
    finished = set()

    def run(**flags):
        flags = {"npu": "estimate", "cuda": "off", "results": str(tmp_path / "r.jsonl"), **flags}
        (record,) = npubench.run("mine", ops_dir=str(tmp_path / "ops"), resume=bool(finished), **flags)
        is_kept = record.finished in finished
        finished.add(record.finished)
        return record.npu.expected[0] if record.npu.expected else record.cuda.status, is_kept

    return run


def save_unnoticeably(path, text):
    """With the same times, as `cp -p` may leave them."""
    status = path.stat() if path.exists() else None
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    if status:
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


READ_IN_C = """def _read(name):
    libc, data = ctypes.CDLL(None), ctypes.create_string_buffer(8)
    libc.read(libc.open(os.path.join(_here, name).encode(), 0), data, 7)
    return float(data.value)
"""
OPTIONAL_MODULE = """def _k():
    try:
        from faster import k
    except ImportError:
        k = 2
    return k
"""


@pytest.mark.parametrize(
    "top, factor, name, before, after",
    [
        ("_k = np.loadtxt(_here + '/k' + '.txt')\n", "_k", "ops/k.txt", "2", "3"),
        ("", "np.loadtxt(f'{_here}/data/{x.size}')", "ops/data/9", "2", "3"),
        ("", "float(pathlib.Path('beside').read_text())", "beside", "2", "3"),
        ("", "importlib.import_module('la' + 'te').k", "ops/late.py", "k = 2", "k = 3"),
        ("", "2 + os.path.exists(_here + '/more')", "ops/more", None, ""),
        ("", "2 + len(glob.glob(_here + '/*.part'))", "ops/a.part", None, ""),
        (OPTIONAL_MODULE, "_k()", "ops/faster.py", None, "k = 3"),
        (READ_IN_C, "_read('k.dat')", "ops/k.dat", "2", "3"),
    ],
    ids=["at load", "late", "relative", "import_module", "exists", "glob", "missing module", "read in C"],
)
def test_resume_notices_each_file_that_the_entry_reads(run, tmp_path, top, factor, name, before, after):
    (tmp_path / "ops/mine.py").write_text(f"{HEAD}{HERE}{top}def reference(x): return 0 * x + ({factor})\n")
    if before:
        save_unnoticeably(tmp_path / name, before)
    assert run() == (2, False) and run() == (2, True)
    save_unnoticeably(tmp_path / name, after)
    assert run() == (3, False) and run() == (3, True)
    assert not (tmp_path / "ops/__pycache__").exists()


def test_a_relative_path_means_another_file_in_another_folder(run, tmp_path, monkeypatch):
    (tmp_path / "ops/mine.py").write_text(HEAD + "def reference(x): return 0 * x + np.loadtxt('k')\n")
    save_unnoticeably(tmp_path / "k", "2")
    save_unnoticeably(tmp_path / "other/k", "3")
    assert run() == (2, False)
    monkeypatch.chdir(tmp_path / "other")
    assert run() == (3, False)


def test_resume_notices_a_new_module_that_hides_another(run, tmp_path):
    imports = "import sys\nsys.path.append(_here + '/../library')\nfrom factors import k\n"
    (tmp_path / "ops/mine.py").write_text(f"{HEAD}{HERE}{imports}reference = lambda x: 0 * x + k\n")
    save_unnoticeably(tmp_path / "library/factors.py", "k = 2")
    assert run() == (2, False) and run() == (2, True)
    save_unnoticeably(tmp_path / "ops/factors.py", "k = 3")
    assert run() == (3, False)


@pytest.mark.parametrize("value", ["os.getenv('FACTOR', 2)", "os.environ['FACTOR'] if 'FACTOR' in os.environ else 2"])
def test_resume_notices_a_variable_that_the_entry_reads_and_no_other(run, tmp_path, monkeypatch, value):
    (tmp_path / "ops/mine.py").write_text(f"{HEAD}reference = lambda x: 0 * x + float({value})\n")
    assert run() == (2, False)
    monkeypatch.setenv("UNRELATED", "1")
    assert run() == (2, True)
    monkeypatch.setenv("FACTOR", "3")
    assert run() == (3, False) and run() == (3, True)


def test_a_function_that_forks_answers_once(tmp_path):
    (tmp_path / "mine.py").write_text(HEAD + "def reference(x):\n    if os.fork(): os.wait()\n    return x")
    reference = Registry(str(tmp_path)).find("mine").reference
    assert [reference(number) for number in range(3)] == [0, 1, 2]


def test_a_file_that_the_entry_writes_is_no_change(run, tmp_path):
    body = "    open(_here + '/log.txt', 'a').write('x')\n    return 0 * x + len(open(_here + '/log.txt').read(1))\n"
    (tmp_path / "ops/mine.py").write_text(f"{HEAD}{HERE}def reference(x):\n{body}")
    assert run() == (1, False) and run() == (1, True)


def test_the_callers_modules_and_bytecode_are_not_used(run, tmp_path, monkeypatch):
    helper = tmp_path / "ops/entrys_helper.py"
    helper.write_text("k = 2\n")
    (tmp_path / "ops/mine.py").write_text(
        HEAD + "import entrys_helper\nreference = lambda x: 0 * x + entrys_helper.k\n"
    )
    monkeypatch.syspath_prepend(helper.parent)
    monkeypatch.setitem(sys.modules, "entrys_helper", importlib.import_module("entrys_helper"))
    py_compile.compile(helper)
    assert run() == (2, False)
    save_unnoticeably(helper, "k = 3\n")
    assert run() == (3, False) and sys.modules["entrys_helper"].k == 2


def test_an_entry_changes_nothing_in_this_process_or_in_another_entry(tmp_path):
    (tmp_path / "a.py").write_text(
        HEAD + "os.chdir('/')\nos.environ['SPOILT'] = '1'\nnp.abs = np.sign\nreference = np.abs"
    )
    (tmp_path / "b.py").write_text(HEAD + "reference = np.abs")
    before, registry = (os.getcwd(), list(sys.path)), Registry(str(tmp_path))
    assert [registry.find(name).reference(np.array([-5.0]))[0] for name in "ab"] == [-1, 5]
    assert (os.getcwd(), sys.path) == before and "SPOILT" not in os.environ


def test_values_functions_of_one_call_share_their_state():
    entry = """
def inputs(shape, dtype):
    made = {}
    def first(random):
        made["x"] = random.integers(9, size=shape)
        return made["x"]
    return {"x": Input(shape, "int32", values=first), "y": [Input(shape, "int32", values=lambda _: made["x"] + 1)]}
reference = lambda x, y: y[0] - x
"""
    x, y = Trial("mine", entry=entry).inputs
    assert (y == x + 1).all() and len(set(x)) == 9


@pytest.mark.parametrize(
    "body, status, words",
    [
        ("sum(__import__('itertools').count())", "TIMEOUT", "mine.py: the reference did not end within 1 s"),
        ("os._exit(0)", "ERROR", "mine.py: the reference ended with no result"),
        ("ctypes.string_at(0)", "ERROR", "the reference crashed (Segmentation fault)"),
        ("os.chdir('ops') or 0 * x + 1", "ESTIMATE", ""),
    ],
)
def test_a_reference_cannot_hang_or_end_the_run(run, tmp_path, body, status, words):
    (tmp_path / "ops/mine.py").write_text(f"{HEAD}def reference(x): return {body}\n")
    records = npubench.run("mine", "abs", ops_dir="ops", npu="estimate", cuda="off", timeout=1, seed=[0, 1])
    assert [record.npu.status for record in records] == [status] * 2 + ["ESTIMATE"] * 2
    assert words in (records[0].npu.reason or "") and os.getcwd() == str(tmp_path)


@pytest.mark.parametrize("in_load", [True, False])
def test_sigterm_ends_an_entry_that_is_stuck_in_c(bench, in_load):
    stuck = "(open('began', 'w'), sum(__import__('itertools').count()))"
    (bench.folder / "mine.py").write_text(f"{HEAD}reference = lambda x: {stuck}\n{stuck if in_load else ''}")
    process = bench.start("run", "mine", "--ops-dir", ".", "--npu", "estimate", "--cuda", "off")
    wait_until((bench.folder / "began").exists)
    process.send_signal(signal.SIGTERM)
    process.communicate(timeout=30)
    assert process.returncode == 130
    bench.assert_nothing_left()


def test_a_tables_range_does_not_replace_a_values_function(run, tmp_path):
    entry = """import numpy as np
from npubench import Input
inputs = lambda shape, dtype: {"x": Input(shape, dtype), "y": Input(shape, dtype, values=lambda %s: np.full(shape, %s))}
reference = lambda x, y: y
"""
    (tmp_path / "t.csv").write_text('op,value_range\nmine,"[[0, 1], [5, 6]]"\n')
    for parameters, value, first, has_note in (("random", "2", 2, True), ("random, range", "range[1]", 6, False)):
        (tmp_path / "ops/mine.py").write_text(entry % (parameters, value))
        (record,) = npubench.run(cases="t.csv", ops_dir="ops", npu="estimate", cuda="off")
        assert record.npu.expected[0] == first
        assert any("range for y is not used" in note for note in record.npu.notes) == has_note


DOUBLE = "domain = (1, 2)\nshape = 9\nreference = lambda x: 2 * x\n"


@needs_torch
def test_a_pytorch_function_runs_its_own_folders_module_as_that_is_now(run, tmp_path):
    for folder, factor in (("ops", 2), ("other", 3)):
        save_unnoticeably(tmp_path / folder / "kern.py", f"k = {factor}\n")
        (tmp_path / folder / "mine.py").write_text(DOUBLE + "def pytorch(x):\n    import kern\n    return kern.k * x\n")
    on_torch = {"npu": "off", "cuda": "torch"}
    assert run(**on_torch) == ("PASS", False) and run(**on_torch) == ("PASS", True)
    assert npubench.run("mine", ops_dir="other", **on_torch)[0].cuda.status == "FAIL"
    save_unnoticeably(tmp_path / "ops/kern.py", "k = 4\n")
    assert run(**on_torch) == ("FAIL", False) and not (tmp_path / "ops/__pycache__").exists()


@needs_torch
@pytest.mark.parametrize(
    "result, words",
    [
        ("2 * x + (len(_calls) > 1)", "and the second gave"),
        ("2 * x + (len(_calls) > 2)", "and a later one gave"),
        ("2 * x[: 10 - len(_calls)]", "did not give out in the dtype and shape of the first"),
        ("2 * x + (x.mul_(1.00001).sum() * 0 if len(_calls) == 2 else 0)", "changed its input x"),
    ],
)
def test_a_pytorch_function_must_be_right_in_later_calls_too(run, tmp_path, result, words):
    (tmp_path / "ops/mine.py").write_text(
        f"{DOUBLE}_calls = []\ndef pytorch(x):\n    _calls.append(0)\n    return {result}"
    )
    (record,) = npubench.run("mine", ops_dir="ops", npu="off", cuda="torch")
    assert record.cuda.status == "FAIL" and words in record.cuda.reason


def test_the_screen_reruns_for_a_data_file_a_copied_header_and_one_that_hides_it(screen, bench):  # noqa: F811
    ops, library = bench.folder / "mine", bench.folder / "library"
    save_unnoticeably(library / "factor.h", "#define FACTOR 2\n")
    save_unnoticeably(ops / "own.cu", '#include "harness.cuh"\n#include "factor.h"\nUNARY(own, FACTOR * x)\n')
    save_unnoticeably(ops / "k", "2")
    (ops / "own.py").write_text(f"{HEAD}{HERE}reference = lambda x: np.loadtxt(_here + '/k') * x\n")
    terminal = screen("own", "--ops-dir", "mine", "--npu", "off", CPATH=library)
    terminal.wait_for("Status : PASS")
    for path, text, status in (
        (ops / "k", "3", "FAIL"),
        (library / "factor.h", "#define FACTOR 3\n", "PASS"),
        (ops / "factor.h", "#define FACTOR 4\n", "FAIL"),
    ):
        save_unnoticeably(path, text)
        terminal.wait_for(f"Status : {status}")
