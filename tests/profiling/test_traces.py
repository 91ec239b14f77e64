"""Instruction traces, and the times that msprof writes."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.model.errors import UsageError
from npubench.profiling.trace import read_trace


def trace_of(producer, spans):
    """Spans are (pipe, name, first cycle, cycles)."""
    pipes = sorted({span[0] for span in spans})
    unit, fields = {
        "cannsim": (None, lambda pipe: {"cat": pipe, "pid": 0, "tid": 1}),
        "npusim": (1650, lambda pipe: {"cat": "x", "pid": 0, "tid": f"{pipe}_SLOT3"}),
        "msprof": (1800, lambda pipe: {"pid": pipes.index(pipe), "tid": 1}),
    }[producer]
    events = [
        {
            "ph": "X",
            "name": name,
            "ts": start / unit if unit else start,
            "dur": cycles / unit if unit else cycles,
            **fields(pipe),
        }
        for pipe, name, start, cycles in spans
    ]
    events += [
        {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": pipe}} for pid, pipe in enumerate(pipes)
    ]
    return json.dumps(events if producer == "cannsim" else {"displayTimeUnit": "ns", "traceEvents": events})


PRODUCERS = st.sampled_from(["cannsim", "npusim", "msprof"])


@given(
    PRODUCERS,
    st.lists(
        st.tuples(
            st.sampled_from(["MTE2", "PUSHQ"]),
            st.sampled_from(["VF", "PUSH_PB"]),
            st.integers(0, 300),
            st.integers(1, 60),
        ),
        min_size=1,
    ),
)
def test_a_pipes_busy_time_is_the_union_of_its_events(tmp_path_factory, producer, spans):
    path = tmp_path_factory.getbasetemp() / "trace.json"
    path.write_text(trace_of(producer, spans))
    trace = read_trace(str(path), 1.8)
    calls = sorted(cycles for pipe, name, _, cycles in spans if (pipe, name) == ("PUSHQ", "VF"))
    assert (trace.producer, trace.vf_calls, trace.vf_cycles) == (
        producer,
        len(calls),
        calls[(len(calls) - 1) // 2] if calls else None,
    )
    for pipe in trace.pipes:
        busy = {
            cycle for name, _, start, cycles in spans if name == pipe.name for cycle in range(start, start + cycles)
        }
        assert pipe.busy_cycles == len(busy) and np.mean(pipe.timeline) == pytest.approx(pipe.busy_share, abs=2e-3)


@given(PRODUCERS, st.floats(0, 0.99))
def test_a_cut_off_trace_is_refused(tmp_path_factory, producer, share):
    text, path = trace_of(producer, [("MTE2", "MOV", 0, 9)] * 3), tmp_path_factory.getbasetemp() / "cut.json"
    path.write_text(text[: int(share * (len(text) - 2))])
    with pytest.raises(UsageError, match="no whole trace"):
        read_trace(str(path), 1.8)


def test_a_long_trace_is_read_across_buffers_and_drawn(bench):
    spans = [("RVECEX", "ADD", 10 * i, 5) for i in range(40_000)] + [("MTE2", "MOV", 0, 100_000)]
    (bench.folder / "trace_core0.json").write_text(trace_of("npusim", spans))
    out = bench("inspect", "trace_core0.json").stdout
    assert "40,001 events" in out and "RVECEX  200,000   50%  |▒▒▒" in out and "25%  |████████████    " in out


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_msprofs_times_are_read_from_its_log_and_its_table(bench):
    write(bench.folder / "sim.log", "core_name  duration_time(us)  running_time(us)\ncore2.cubecore0   3.25   3.0\n")
    write(bench.folder / "card.log", "\tOp Name: mine_0\n\tOp Type: vector\n\tTask Duration(us): 12.500000\n")
    table = "Op Name,Op Type,Task Duration(us),Block Dim,\nmine_0,vector,12.5,8,\n"
    write(bench.folder / "run/OpBasicInfo.csv", table)
    (bench.folder / "saved").write_text("Times\n" + table.replace(",", ";") + "\n", encoding="utf-16")
    found = bench.jsonl("inspect", "sim.log", "card.log", "run/OpBasicInfo.csv", "run", "saved")
    assert [[tuple(duration.values()) for duration in facts["durations"]] for facts in found] == [
        [("core2.cubecore0", 3.25, True)],
        *[[("mine_0", 12.5, False)]] * 4,
    ]
    assert "mine_0 took 12.5 µs (measured on a card)" in bench("inspect", "run").stdout
    write(bench.folder / "bad.csv", table + "other,vector,NA,8,\n")
    assert "bad.csv, line 3" in bench.refusal("inspect", "bad.csv")


def test_msprofs_folder_and_summary_follow_the_parts_clock(bench):
    write(bench.folder / "run/simulator/core0.veccore0/trace.json", trace_of("msprof", [("MTE2", "MOV", 0, 3600)]))
    events = [
        {"ph": phase, "name": name, "pid": core, "tid": pipe, "ts": start, **({"dur": length} if length else {})}
        for core, pipe, name, phase, start, length in [
            ("core0.veccore0", "MTE2", "MOV", "X", 0, 1),
            ("core1.veccore0", "MTE2", "MOV", "X", 2, 3),
            ("core1.veccore0", "VECTOR", "WAIT_FLAG", "B", 2, None),
            ("core1.veccore0", "VECTOR", "WAIT_FLAG", "E", 5, None),
            ("core1.veccore0", "VECTOR", "VADD", "X", 5, 1),
        ]
    ]
    write(bench.folder / "run/simulator/trace.json", json.dumps({"traceEvents": events}))
    folder, summary = (facts["trace"] for facts in bench.jsonl("inspect", "run", "run/simulator/trace.json"))
    assert (folder["span_cycles"], summary["core"], summary["span_cycles"]) == (3300, "core1.veccore0", 6600)
    assert [(pipe["name"], pipe["busy_share"]) for pipe in summary["pipes"]] == [("MTE2", 0.75), ("VECTOR", 0.25)]
    assert "3,600 cycles at 1.8 GHz" in bench("inspect", "run", "--soc", "Ascend950PR_9599").stdout
    write(bench.folder / "run/console.log", "soc_version:Ascend910B1\n")
    assert "3,700 cycles at 1.85 GHz" in bench("inspect", "run").stdout
    assert "2,000 cycles at 1 GHz" in bench("inspect", "run", "--npu-clock-ghz", 1).stdout
