"""Operators that are named by a path, and --ops-dir with no name."""

import pytest

from npubench.cli.arguments import parse
from npubench.model.errors import UsageError
from tests.conftest import ROOT

ENTRY = "domain = (1, 2)\nreference = lambda x: x\n"


@pytest.fixture
def here(tmp_path, monkeypatch):
    for name in ("a, b/one.py", "a, b/one.fast.asc", "a, b/two.cu", "a, b/tiles.h", "other/three.py", "abs/notes"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(ENTRY)
    for part in ("op_host", "op_kernel/arch35"):
        (tmp_path / "repo/gelu" / part).mkdir(parents=True)
    (tmp_path / "repo/gelu/op_kernel/arch35/gelu.h").touch()
    (tmp_path / "other/linked").symlink_to(tmp_path / "repo/gelu")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NPUBENCH_OPS_DIR", raising=False)
    return tmp_path


@pytest.mark.parametrize(
    "words, names, folder",
    [
        (["a, b/one.py", "a, b/two.cu", "exp"], ("one", "two", "exp"), "a, b"),
        (["a, b/one.fast.asc", "--ops-dir", "./a, b/"], ("one.fast",), "a, b"),
        (["other"], (), "other"),
        (["other/three.py,exp"], ("three", "exp"), "other"),
        (["repo/gelu/"], ("gelu",), "repo"),
        (["repo/gelu/op_kernel/arch35/gelu.h"], ("gelu",), "repo"),
        (["other/linked"], ("linked",), "other"),
        (["abs"], ("abs",), None),
        ([str(ROOT / "ops/abs.cu")], ("abs",), None),
    ],
)
def test_a_path_gives_the_name_and_the_folder(here, words, names, folder):
    request = parse("bench.py", ["run", *words]).request
    assert request.operators == names
    assert (here / folder).samefile(request.settings.ops_dir) if folder else request.settings.ops_dir is None


@pytest.mark.parametrize(
    "words, said",
    [
        (["other/gone.asc"], "does not exist"),
        (["a, b/tiles.h"], "names no operator"),
        (["a, b/one.py", "other/three.py"], "one folder"),
        (["a, b/one.py", "--ops-dir", "other"], "one folder"),
    ],
)
def test_a_wrong_path_is_refused(here, words, said):
    with pytest.raises(UsageError, match=said):
        parse("bench.py", ["run", *words])


def test_a_folder_with_no_name_runs_only_its_own_operators(here, bench):
    for words in (["--ops-dir", "other"], ["other"]):
        records = bench.records(*words, "--npu", "estimate", "--cuda", "off", code=None)
        assert {record["case"]["op"] for record in records} - {"linked"} == {"three"}
    assert "has no operator" in bench.refusal("run", "--ops-dir", "abs")
