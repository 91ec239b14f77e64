"""Operator folders on `--npu cpu`, through the command line."""

import shutil
from pathlib import Path

import pytest

from npubench.backends.remote.own_files import read_own_files
from tests.conftest import ROOT, tree
from tests.tui.test_screen import screen  # noqa: F401

HERE = Path(__file__).parent
EXAMPLES = ROOT / "examples/my_ops"
ON_CPU = ("--npu", "cpu", "--cuda", "off")


def run(bench, name, folder, *words, code=0):
    return [record["npu"] for record in bench.records(name, "--ops-dir", folder, *ON_CPU, *words, code=code)]


@pytest.fixture
def leaky_add(bench):
    folder = bench.folder / "my ops/leaky_add"
    shutil.copytree(EXAMPLES / "leaky_add", folder)
    shutil.copy(EXAMPLES / "leaky_add.py", folder.parent)
    return folder


def edit(path, old, new):
    text = path.read_bytes()
    assert old.encode() in text
    path.write_bytes(text.replace(old.encode(), new.encode()))


def reason(bench, folder):
    (result,) = run(bench, folder.name, folder.parent, code=1)
    return f"{result['status']}: {result['reason']}"


def test_the_example_passes_with_each_key_and_shows_it_and_nothing_is_written_to_the_folder(bench):
    before = tree(EXAMPLES / "leaky_add")
    results = run(bench, "leaky_add", EXAMPLES, "--size", "4099,300001", "--dtype", "float16", "--set", "slope=0.5")
    assert [(result["status"], result["notes"][0]) for result in results] == [
        ("PASS", "tiling key 1, 3 blocks"),
        ("PASS", "tiling key 257, 49 blocks"),
    ]
    assert tree(EXAMPLES / "leaky_add") == before


def test_lists_optional_inputs_macro_structs_and_workspaces_work_on_the_chip_that_is_declared(bench):
    (plain,) = run(bench, "list_sum", HERE)
    (biased,) = run(bench, "list_sum", HERE, "--set", "has_bias=true")
    assert (plain["status"], biased["status"]) == ("PASS", "PASS")
    assert (plain["notes"][0], biased["notes"][0]) == ("tiling key 10, 1 block", "tiling key 20, 1 block")
    assert "its OpDef does not declare ascend950, so it ran as on ascend910b" in plain["notes"]
    assert "the OpDef has no attribute has_bias, so the tiling did not get it" in plain["notes"]
    assert plain["device"].startswith("ascend910b")


@pytest.mark.parametrize(
    "setting, status, words",
    [
        ("mistake=division", "ERROR", "the tiling crashed: divided an integer by zero at list_sum.cpp:30"),
        ("mistake=null", "ERROR", "the tiling crashed: used the invalid address 0xd8 at list_sum.cpp:31"),
        ("mistake=silence", "ERROR", "the tiling refuses this case: it logged no reason"),
        ("mistake=blocks", "ERROR", "the tiling asks for 0 blocks"),
        ("mistake=size", "FAIL", "bytes of tiling data, and the tiling gave only 0"),
        ("mistake=workspace", "FAIL", "workspace"),
        ("mistake=uncleared", "FAIL", ""),
    ],
)
def test_a_tilings_mistake_is_found(bench, setting, status, words):
    (result,) = run(bench, "list_sum", HERE, "--set", setting, code=1)
    assert result["status"] == status and words in " ".join([result["reason"], *result["notes"]])


def test_a_dtype_that_the_definition_lacks_is_skipped(bench):
    (result,) = run(bench, "list_sum", HERE, "--dtype", "float16", code=None)
    assert result["status"] == "SKIPPED"
    assert result["reason"] == "the OpDef of ListSum has no column for parts float16, shift int64, total float16"


def test_each_saved_file_counts_and_another_shape_builds_nothing(bench, leaky_add):
    (first,) = run(bench, "leaky_add", leaky_add.parent)
    (again,) = run(bench, "leaky_add", leaky_add.parent, "--size", "77")
    assert (again["status"], again["kernel_digest"]) == ("PASS", first["kernel_digest"])
    programs = sorted((ROOT / "ops/.build").glob("leaky_add*/*/program"))
    run(bench, "leaky_add", leaky_add.parent, "--size", "9000")
    assert sorted((ROOT / "ops/.build").glob("leaky_add*/*/program")) == programs

    tiling = leaky_add / "op_host/leaky_add_tiling.cpp"
    edit(tiling, "count != other", "count == other")
    refusal = "ERROR: the tiling refuses this case: x has 4099 elements and y 4099 (leaky_add_tiling.cpp:15)"
    assert reason(bench, leaky_add) == refusal
    edit(tiling, "count == other", "count != other")

    edit(leaky_add / "op_kernel/leaky_add.cpp", "x_tile = x_queue.DeQue<T>();", "")
    (broken,) = run(bench, "leaky_add", leaky_add.parent, code=1)
    assert broken["status"] == "FAIL" and "FreeTensor at leaky_add.cpp:42 frees" in broken["reason"]
    assert broken["kernel_digest"] != first["kernel_digest"]


def test_what_cannot_be_built_says_why(bench, leaky_add):
    header = leaky_add / "op_kernel/leaky_add_tiling.h"
    edit(header, "_SEL(kBuffers, ASCENDC_TPL_UI_LIST, 1, 2)", "_SEL(kBuffers, ASCENDC_TPL_UI_LIST, 2)")
    assert "the key 0, for which no kernel is built: it means T = 0, kBuffers = 1" in reason(bench, leaky_add)
    edit(header, "_SEL(kBuffers, ASCENDC_TPL_UI_LIST, 2)", "_SEL(kBuffers, ASCENDC_TPL_UI_LIST, 1)")
    edit(leaky_add / "op_kernel/leaky_add.cpp", "uint32_t kBuffers>", "uint32_t kBuffers, bool kUndeclared>")
    assert "the kernel does not take what it is given" in reason(bench, leaky_add)
    edit(leaky_add / "op_kernel/leaky_add.cpp", "kernel_operator.h", "atvoss/util/dag.h")
    assert "needs the ATVOSS templates of another repository" in reason(bench, leaky_add)


def test_new_writes_the_entry_of_a_linked_folder_with_only_the_reference_left(bench):
    folder = bench.folder / "my_ops"
    folder.mkdir()
    (folder / "leaky_add").symlink_to(EXAMPLES / "leaky_add")
    assert "has no entry: `new leaky_add` writes one" in reason(bench, folder / "leaky_add")
    bench("new", "leaky_add")
    assert sorted(path.name for path in folder.iterdir()) == ["leaky_add", "leaky_add.py"]
    assert "nothing was written" in bench.refusal("new", "leaky_add")
    unfilled = bench("run", "leaky_add", "--ops-dir", folder, *ON_CPU, code=None)
    assert unfilled.returncode != 0 and "fill in the reference" in unfilled.stdout + unfilled.stderr
    edit(
        folder / "leaky_add.py", "raise NotImplementedError", "return (x + y) * (slope + (1 - slope) * (x + y > 0))  #"
    )
    assert [result["status"] for result in run(bench, "leaky_add", folder)] == ["PASS"]


def test_a_linked_folder_is_sent_to_other_machines_and_builds_with_its_entrys_macros_from_gbk(bench, leaky_add):
    linked = bench.folder / "linked"
    linked.mkdir()
    (linked / "leaky_add").symlink_to(leaky_add)
    (leaky_add / "tests").mkdir()
    (leaky_add / "tests/large.cpp").write_text(" " * 2**21)
    sent = read_own_files(str(linked))
    assert "leaky_add/op_kernel/leaky_add.cpp" in sent and "leaky_add/tests/large.cpp" not in sent

    (linked / "leaky_add.py").write_text((EXAMPLES / "leaky_add.py").read_text() + 'defines = {"TILE": 64}\n')
    edit(leaky_add / "op_host/leaky_add_tiling.cpp", "2048", "TILE")
    for source in leaky_add.glob("op_*/*"):  # as an editor on a Chinese Windows saves them
        source.write_bytes(f"// 分块\n{source.read_text()}".replace("\n", "\r\n").encode("gbk"))
    (result,) = run(bench, "leaky_add", linked)
    assert (result["status"], result["notes"][0]) == ("PASS", "tiling key 256, 33 blocks")


def test_the_screen_reruns_for_a_new_source(screen, leaky_add):  # noqa: F811
    terminal = screen("leaky_add", "--ops-dir", leaky_add.parent, *ON_CPU)
    terminal.wait_for("Status : PASS")
    (leaky_add / "op_host/arch35").mkdir()
    (leaky_add / "op_host/arch35/more_tiling.cpp").write_text("this is not C++")
    terminal.wait_for("Status : ERROR")
