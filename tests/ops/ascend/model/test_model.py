"""The counts are exact, and the cycle model follows what a kernel's author can change."""

import re
from pathlib import Path

import pytest

from npubench.backends.ascend.cpu import engine_figures, running
from npubench.system.progress import Progress
from tests.ops.ascend import programs

SOURCE = Path(__file__).with_name("cases.asc")
WORKS = ("one call", "many calls", "chain", "four chains", "high level")
MEGA = 1 << 20


@pytest.fixture
def launch(tmp_path):
    program = programs.build(SOURCE)

    def launch(blocks=64, working=None, total=MEGA, tile=4096, buffers=2, work="one call", soc=programs.SOC):
        words = map(str, (blocks, working or blocks, total, tile, buffers, WORKS.index(work)))
        launch.run = running.run([program, *words], soc, 60, Progress(), engine_figures.variables(str(tmp_path)))
        assert launch.run.outcome.code == 0, launch.run.outcome.text
        return engine_figures.read(str(tmp_path), program, with_places=False).figures

    return launch


def hint(figures, start):
    (text,) = [one.text for one in figures.model.hints if one.text.startswith(start)]
    return text


def test_the_counts_are_exact(launch):
    work = launch(blocks=8, working=3, total=4096, tile=1024).work
    assert (work.gm_read_bytes, work.gm_written_bytes, work.copies) == (16384, 16384, 8)
    assert (work.vector_instructions, work.ub_bytes, work.cores) == (64, 16384, 3)
    assert work.balance == pytest.approx(2 / 3, abs=1e-3)


def test_a_large_copy_runs_at_the_speed_of_the_memory(launch):
    model = launch(total=8 * MEGA, tile=8192).model
    microseconds = 8 * MEGA * 4 / 1e6 * (1 / 1.63 + 0.24)
    assert model.cycles == pytest.approx(microseconds * 1650, rel=0.05)
    assert (model.bound, model.hints) == ("memory", ())


def test_blocks_with_no_work_take_none_of_the_memory(launch):
    alone, among_idle = launch(blocks=2), launch(blocks=64, working=2)
    assert among_idle.model.cycles == pytest.approx(alone.model.cycles, rel=0.01)
    assert alone.model.cycles > 4 * launch().model.cycles
    assert f"at {programs.line_of(SOURCE, 'launch')} keeps about 2 of the 64" in hint(alone, "idle cores")


def test_more_blocks_than_cores_wait_for_a_core(launch):
    many, few = launch(blocks=256), launch(blocks=64)
    assert (many.work.cores, many.model.vf_cycles) == (64, few.model.vf_cycles)
    assert many.model.cycles > few.model.cycles  # a block cannot copy in while the last one computes


def test_a_second_buffer_hides_the_copies(launch):
    single, double = (launch(blocks=4, buffers=buffers, work="many calls") for buffers in (1, 2))
    assert single.model.cycles > 1.3 * double.model.cycles
    assert programs.line_of(SOURCE, "copy in") in hint(single, "no overlap")
    assert double.model.bound == "vector"
    assert programs.line_of(SOURCE, "again") in hint(double, "round trips")


def test_small_copies_are_named(launch):
    small = launch(total=1 << 16, tile=8)
    assert small.model.cycles > 10 * launch(total=1 << 16, tile=1024).model.cycles
    assert "moves 32 bytes at a time" in hint(small, "small copies")


def test_a_chain_of_multiplications_takes_five_cycles_a_step(launch):
    one, four = (launch(blocks=1, total=20 * 12288, tile=12288, work=work) for work in ("chain", "four chains"))
    steps = 20 * 12288 // 64
    assert one.model.vf_cycles == pytest.approx(5 * steps, rel=0.1)
    assert four.model.vf_cycles < 2.2 * steps
    assert programs.line_of(SOURCE, "chain") in hint(one, "a chain")


@pytest.mark.parametrize("case", [{"work": "high level"}, {"soc": "ascend910b"}])
def test_with_no_basis_there_are_counts_and_no_cycles(launch, case):
    figures = launch(total=1 << 14, **case)
    assert (figures.model, figures.work.gm_read_bytes) == (None, 1 << 16)


def test_the_clock_reads_the_model_and_says_so(launch):
    def printed(total):
        launch(blocks=1, total=total)
        return int(re.search(r"cycle (\d+)", launch.run.outcome.text)[1])

    assert 0 < printed(1 << 14) < printed(1 << 16)
    assert any("modelled" in note for note in launch.run.notes)
