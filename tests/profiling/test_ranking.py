"""`kernels`, against a stand-in npusim."""

import json
from pathlib import Path

import numpy as np

from tests.conftest import script, tree


def variant(bench, name, text):
    return script(bench.folder / "build" / name, text).relative_to(bench.folder)


def test_variants_are_ranked_and_a_failed_one_never_wins(bench, cann):
    programs = [
        variant(bench, "plain", "echo 'standin: 5000 850 792 792 792 790'; echo 'sum -> PASSED'"),
        variant(bench, "tree $(id)", "echo 'standin: 5200 400 384 384 384 380'; echo 'test pass!'"),
        variant(bench, "broken", "echo 'standin: 900 9 9 9 9 9'; echo 'test failed!'"),
        variant(bench, "crashes", "echo 'standin: 800 8 8 8 8 8'; echo 'test pass!'; kill -SEGV $$"),
        variant(bench, "hangs", "sleep 100"),
    ]
    places = bench.jsonl("kernels", *programs, "--jobs", 3, "--timeout", 8, "--rank", "vf", code=1)
    assert [(place["rank"], place["verdict"], place["vf_cycles"]) for place in places] == [
        (1, "passed", 384),
        (2, "passed", 792),
        (None, "failed", 9),
        (None, "error", 8),
        (None, "timeout", None),
    ]
    assert (places[0]["kernel_ticks"], places[0]["change"], places[0]["busiest_pipe"]) == (5200, -0.5152, "MTE2")
    bench.assert_nothing_left()
    folders = [place["folder"] for place in (places[1], places[0])]
    assert [place["vf_cycles"] for place in bench.jsonl("inspect", *folders)] == [792, 384]
    assert "PUSHQ VF cycles: 792 a call" in bench("inspect", folders[0]).stdout


def test_variants_with_different_calls_are_ranked_by_their_sum(bench, cann):
    (cann.home / "bin/npusim").rename(cann.home / "bin/cannsim")
    many, one = (
        variant(bench, "many", "echo 'standin: 5000 70 70 70 70 70 70'"),
        variant(bench, "one", "echo 'standin: 5000 356'"),
    )
    run = bench("kernels", many, one, "--rank", "vf", "--format", "markdown")
    assert "| 1 | build/one | unchecked |" in run.stdout and "of all calls" in run.stderr
    assert bench("kernels", many, one, "--rank", "vf").stdout.splitlines()[1].split()[:2] == ["1", "one"]


def test_programs_find_their_input_and_are_held_to_the_golden_file(bench, cann):
    (bench.folder / "input").mkdir()
    values = np.linspace(1, 2, 100, dtype=np.float32)
    values.tofile(bench.folder / "input/x.bin")
    values.astype(np.float16).astype(np.float32).tofile(bench.folder / "input/coarse.bin")
    programs = [
        variant(bench, name, f"cp input/{name}.bin output/out.bin; echo 'standin: 3000'; echo 'test pass!'")
        for name in ("coarse", "x", "none")
    ]
    check = ("--golden", "input/x.bin", "--output", "output/out.bin")
    places = bench.jsonl("kernels", *programs, *check, "--jobs", 3, code=1)
    assert [(place["program"], place["verdict"]) for place in places] == [
        ("build/x", "passed"),
        ("build/coarse", "failed"),
        ("build/none", "failed"),
    ]
    assert "worst at index" in places[1]["reason"] and "wrote no" in places[2]["reason"]
    assert bench.jsonl("kernels", programs[0], *check, "--rtol", "1e-3")[0]["verdict"] == "passed"


def test_a_slow_kernel_with_a_quick_vector_function_does_not_come_first(bench, cann):
    slow = variant(bench, "slow", "echo 'standin: 50000 100'; echo PASSED")
    quick = variant(bench, "quick", "echo 'standin: 5000 300'; echo '[PASS] consistent'")
    unchecked = variant(bench, "unchecked", "echo 'standin: 2500 50'")
    places = bench.jsonl("kernels", slow, quick, unchecked)
    assert [(p["program"], p["change"]) for p in places] == [
        ("build/quick", -0.9),
        ("build/slow", 0),
        ("build/unchecked", -0.95),
    ]


def test_arguments_arrive_as_they_were_given(bench, cann):
    (bench.folder / "data").mkdir()
    (bench.folder / "data/x.txt").write_text("42")
    program = variant(bench, "a", 'printf "%s|" "$@" > output/words; cat "$1" >> output/words; echo standin: 3000')
    run = bench("kernels", program, "--format", "jsonl", "--", "data/x.txt", "--n=a b", "$(id)")
    assert Path(json.loads(run.stdout)["folder"], "output/words").read_text() == "data/x.txt|--n=a b|$(id)|42"


def test_samples_make_their_data_and_keep_their_files_in_a_copy_of_their_folder(bench, cann):
    build = bench.folder / "build"
    sample = """cd "$(dirname "$(readlink -f "$0")")"; python3 gen_data.py {0}; sleep 0.3
    [ "$(cat input/x.bin ../scripts/tag output/golden.bin)" = {0}-gold ] && echo PASSED; echo standin: {0}000"""
    programs = [variant(bench, name, sample.format(size)) for name, size in (("a", 3), ("b", 2))]
    files = {
        "gen_data.py": "import pathlib, sys\n"
        "(pathlib.Path(__file__).resolve().parent / 'input/x.bin').write_text(sys.argv[1])",
        "input/x.bin": "the user's",
        "output/golden.bin": "gold",
        "../scripts/tag": "-",
    }
    for name, text in files.items():
        (build / name).parent.mkdir(exist_ok=True)
        (build / name).write_text(text)
    before = tree(build)
    places = bench.jsonl("kernels", *programs, "--jobs", 2)
    assert [(p["program"], p["verdict"]) for p in places] == [("build/b", "passed"), ("build/a", "passed")]
    assert tree(build) == before


def test_the_output_of_an_earlier_run_is_not_this_ones(bench, cann):
    program = variant(bench, "idle", "echo standin: 3000")
    (bench.folder / "build/output").mkdir()
    for name in ("y.bin", "output/y.bin", "output/golden.bin"):
        np.ones(4, np.float32).tofile(bench.folder / "build" / name)
        (place,) = bench.jsonl("kernels", program, "--golden", "build/y.bin", "--output", name, code=1)
        assert "wrote no" in place["reason"]


def test_wrong_calls(bench, cann):
    program = variant(bench, "a", "true")
    assert "is no program" in bench.refusal("kernels", "gone")
    assert "go together" in bench.refusal("kernels", program, "--golden", "g.bin")
    assert "own folder" in bench.refusal("kernels", program, "--golden", "g.bin", "--output", "../o.bin")
    (cann.home / "bin/npusim").unlink()
    assert "neither npusim nor cannsim" in bench("kernels", program, code=1).stderr
