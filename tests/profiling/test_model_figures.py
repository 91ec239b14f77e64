"""The counts and the cycle model, from the engine to the ranking, `compare`, the reports and a trace."""

import json
import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from npubench.model.kernel_figures import KernelFigures, Model, Work
from npubench.profiling.cost import MODEL_CYCLES, Cost
from npubench.profiling.model_timeline import Span, stretches
from npubench.profiling.ranking import Entrant, rank
from npubench.profiling.recording_ranking import Scope, rank_recordings
from npubench.profiling.recordings import Recording


def test_a_kernel_on_one_core_is_counted_ranked_explained_and_a_regression(bench):
    bench("new", "own", "--ops-dir", "mine")
    kernel = bench.folder / "mine/own.asc"
    on_one_core = re.sub(r"kMostBlocks = \d+", "kMostBlocks = 1", kernel.read_text())
    kernel.with_name("own.serial.asc").write_text(on_one_core)
    flags = ("--size", "128K", "--npu", "cpu", "--cuda", "off")
    out = bench("run", "mine/own.py", *flags, "--trace", "--results", "old.jsonl").stdout
    assert re.search(r"by model cycles\n.*\n +1 +\(default\) .* cycles \(model\).*\n +2 +serial", out)

    spread, serial = (
        record["npu"] for record in sorted(bench.jsonl("report", "old.jsonl"), key=lambda r: r["case"]["variant"])
    )
    assert (spread["measure"], spread["ticks"], spread["kernel_ticks"], spread["time_us"]) == (
        "model",
        None,
        None,
        None,
    )
    for result, cores in ((spread, 64), (serial, 1)):
        counts = [
            result["work"][name] for name in ("gm_read_bytes", "input_bytes", "gm_written_bytes", "copies", "cores")
        ]
        assert counts == [4 << 17, 4 << 17, 4 << 17, 128, cores]
    assert re.match(r"idle cores: the launch at own\.serial\.asc:\d+", serial["model"]["hints"][0]["text"])

    (traced,) = (facts["trace"] for facts in bench.jsonl("inspect", serial["trace"]))
    assert (traced["producer"], traced["span_cycles"]) == ("the cycle model", serial["model"]["cycles"])
    assert all(abs(pipe["busy_share"] - serial["model"]["pipes"][pipe["name"]]) < 0.02 for pipe in traced["pipes"])
    with open(serial["trace"]) as file:
        assert any("DataCopyPad at own.serial.asc:" in event["name"] for event in json.load(file)["traceEvents"])
    assert bench("report", "old.jsonl", "--format", "html").stdout.count("pipes of the busiest core (model)") == 2

    old = [json.loads(line) for line in (bench.folder / "old.jsonl").read_text().splitlines()]
    for factor, verdict, code in ((1.06, "too close to call", 0), (1.5, "slower", 1)):
        new = [{**one, "npu": {**one["npu"], "model": {**one["npu"]["model"]}}} for one in old]
        new[0]["npu"]["model"]["cycles"] = round(factor * old[0]["npu"]["model"]["cycles"])
        (bench.folder / "new.jsonl").write_text("".join(json.dumps(one) + "\n" for one in new))
        assert re.search(
            rf"{verdict} .* cycles \(model\)", bench("compare", "old.jsonl", "new.jsonl", code=code).stdout
        )


def test_programs_are_ranked_by_their_vector_work_only_if_the_rest_is_alike():
    def program(name, cycles, vf_cycles):
        model = Model(cycles, vf_cycles, "latency", {"V": vf_cycles / cycles})
        return Recording(name, name, figures=KernelFigures(Work(1, 1, 1, 1, 1, 1), model))

    def order(*programs):
        figure, places = rank_recordings(programs, Scope.AUTO)
        return figure.name, [(place.rank, place.subject.name) for place in places]

    plain, unrolled = program("plain", 5800, 800), program("unrolled", 5600, 600)
    assert order(plain, unrolled) == ("the model's VF cycles", [(1, "unrolled"), (2, "plain")])
    assert order(plain, program("waits", 9000, 400)) == ("model cycles", [(1, "plain"), (2, "waits")])
    simt = Recording("simt", "simt", figures=replace(plain.figures, model=None, no_basis="SIMT"))
    assert order(simt, plain)[1] == [(1, "plain"), (None, "simt")]


@given(st.lists(st.integers(1, 2000), min_size=1, max_size=8))
def test_no_kernel_is_ranked_behind_one_that_is_not_clearly_faster(values):
    places = rank([Entrant(value, Cost(MODEL_CYCLES, value)) for value in values])
    for place in places:
        assert place.rank == 1 + sum(place.subject / other - 1 > MODEL_CYCLES.margin for other in values)


@given(st.lists(st.tuples(st.integers(0, 500), st.integers(1, 500), st.floats(0.01, 1)), min_size=1, max_size=20))
def test_the_stretches_of_a_timeline_add_up_to_the_pipes_work(steps):
    spans, now = [], 0
    for gap, length, share in steps:
        spans.append(Span("V", now + gap, now + gap + length, share * length, "VF", ""))
        now += gap + length
    percents = stretches(spans, "V", now)
    assert abs(sum(percents) / len(percents) - 100 * sum(span.busy for span in spans) / now) <= 1
