"""What `inspect` and `kernels` print about logs, traces and recordings."""

from dataclasses import asdict
from typing import Any, Dict, List, Optional, Sequence

from npubench.model.json_codec import encode, json_float
from npubench.model.kernel_figures import KernelFigures
from npubench.model.verdict import SHOWN_OUTPUTS
from npubench.profiling.cost import Cost
from npubench.profiling.log import Program
from npubench.profiling.ranking import Place
from npubench.profiling.recordings import Recording
from npubench.reports import figures
from npubench.reports.shades import shaded
from npubench.reports.tables import Cell, Table, as_lines

Facts = Dict[str, Any]  # one line of --format jsonl

_NO_FIGURES: Facts = {"ticks": None, "kernel_ticks": None, "sim_time_ms": None, "launch_ticks": [], "outputs": []}
_MOST_SHOWN = 40
_MOST_DURATIONS = 128


def _program_facts(program: Program) -> Facts:
    return {
        "program": program.name,
        "ticks": program.ticks,
        "kernel_ticks": program.kernel_ticks,
        "sim_time_ms": None if program.sim_time_ms is None else json_float(program.sim_time_ms),
        "launches": program.launches,
        "launch_ticks": program.launch_ticks,
        "outputs": [json_float(value) for value in program.outputs],
        "verdict": program.verdict,
    }


def facts_of(recording: Recording, main: Optional[Program]) -> Facts:
    log, trace = recording.log, recording.trace
    facts: Facts = {"file": recording.name, **_NO_FIGURES, **(_program_facts(main) if main else {})}
    facts.update(verdict=recording.verdict and recording.verdict.value, reason=recording.reason, note=recording.note)
    facts["durations"] = [vars(duration) for duration in (*recording.durations, *(log.durations if log else ()))]
    facts.update(_engine_facts(recording.figures))
    if log:
        facts["other_programs"] = [_program_facts(program) for program in log.programs if program is not main]
        facts["clocks"] = [{"label": label, "cycles": cycles} for label, cycles in log.clocks]
        facts["prints"] = [vars(line) for line in log.prints]
        facts["dumps"] = [
            {**vars(dump), "values": [json_float(v) if isinstance(v, float) else v for v in dump.values]}
            for dump in log.dumps
        ]
        facts["cut"] = log.is_cut
    if not (
        trace
        or any(map(facts.get, (*_NO_FIGURES, "clocks", "prints", "dumps", "durations", "work", "verdict", "reason")))
    ):
        facts["reason"] = "no simulator figure, result or known failure is in it: check that it is the right file"
    return {**facts, "trace": asdict(trace) if trace else None}


def facts_lines(facts: Facts, clock_ghz: float) -> List[str]:
    ticks, launches, outputs = facts["kernel_ticks"], facts["launch_ticks"], facts["outputs"]
    pairs = [
        ("Program", facts.get("program")),
        ("Total tick", figures.count(facts["ticks"])),
        (
            "Kernel ticks",
            ticks and f"{ticks:,} ({figures.microseconds(ticks / clock_ghz / 1e3)} at {clock_ghz:g} GHz, modelled)",
        ),
        ("Launches", launches and f"{facts['launches']:,}, of {_first(launches)} ticks"),
        ("SimTime", facts["sim_time_ms"] is not None and f"{float(facts['sim_time_ms']):,g} ms (host time)"),
        ("Outputs", outputs and _first(outputs)),
        ("Model", (model := facts["model"]) and f"{model['cycles']:,} cycles, {model['vf_cycles']:,} VF cycles"),
        ("Own verdict", facts["verdict"]),
        *(("Duration", _duration(duration)) for duration in facts["durations"][:_MOST_DURATIONS]),
        *(
            ("Also ran", f"{o['program']}: Total tick {o['ticks']}, outputs {_first(o['outputs'])}")
            for o in facts.get("other_programs", ())
        ),
        *(("Clock", f"{clock['label']} {clock['cycles']:,} cycles") for clock in facts.get("clocks", ())[:_MOST_SHOWN]),
        *(("Dump", _dump(dump)) for dump in facts.get("dumps", ())[:_MOST_SHOWN]),
        *_prints(facts.get("prints", ())),
        ("Note", facts.get("cut") and "the log holds more than is kept of it; docs/records.md gives the limits"),
        ("Note", ticks and not facts["ticks"] and "there is no Total tick: if the log is cut off, so are the ticks"),
        ("Note", len(facts["durations"]) > _MOST_DURATIONS and "--format jsonl has the other durations"),
        ("Note", facts["note"]),
        ("Reason", facts["reason"]),
    ]
    lines = [f"  {label:<12} : {text}" for label, text in pairs if text]
    lines += ["  " + line for line in _trace_lines(facts["trace"])] if facts["trace"] else []
    return [facts["file"], *lines]


def _first(values: Sequence[Any]) -> str:
    shown = ("-" if value is None else f"{float(value):.7g}" for value in values[:SHOWN_OUTPUTS])
    return ", ".join(shown) + (", …" if len(values) > SHOWN_OUTPUTS else "")


def _duration(duration: Facts) -> str:
    origin = "simulated" if duration["is_simulated"] else "measured on a card"
    return f"{duration['name']} took {round(duration['time_us'], 3):,} µs ({origin})"


def _dump(dump: Facts) -> str:
    present = sum(value is not None for value in dump["values"])
    shape = "x".join(map(str, dump["shape"]))
    where = f"desc {dump['desc']}, {dump['dtype']} in {dump['position']}"
    where += f" of {dump['block']}" if dump["block"] else ""
    return f"{where}, shape {shape}, {present} values: {_first(dump['values'])}"


def _prints(prints: Sequence[Facts]) -> List["tuple[str, str]"]:
    blocks: Dict[str, List[str]] = {}
    for line in prints:
        blocks.setdefault(line["block"] or "no block", []).append(line["text"])
    pairs = []
    for block, texts in blocks.items():
        more = [f"… and {len(texts) - _MOST_SHOWN:,} more, in --format jsonl"] if len(texts) > _MOST_SHOWN else []
        pairs += [(block, text) for text in (*texts[:_MOST_SHOWN], *more)]
    return pairs


def _trace_lines(trace: Facts) -> List[str]:
    lines = [f"Trace of {trace['producer']}: {trace['events']:,} events over {trace['span_cycles']:,} cycles"]
    lines[0] += f" at {trace['clock_ghz']:g} GHz" if trace["clock_ghz"] else ""
    lines[0] += f", on its slowest core, {trace['core']}" if trace["core"] else ""
    if trace["vf_calls"]:
        lines.append(
            f"PUSHQ VF cycles: {trace['vf_cycles']:,} a call (median of {trace['vf_calls']:,}), "
            f"{trace['vf_total_cycles']:,} in all"
        )

    def timeline(shares: Sequence[float]) -> str:
        return f"|{shaded(shares, len(shares))}|"

    rows = [
        [p["name"], f"{p['busy_cycles']:,}", f"{p['busy_share']:.0%}", timeline(p["timeline"])] for p in trace["pipes"]
    ]
    lines += as_lines(Table(("Pipe", "Cycles", "Busy", "Timeline"), rows, right=("Cycles", "Busy")))
    name, cycles = max((pipe["longest"] for pipe in trace["pipes"]), key=lambda event: event[1])
    return [*lines, f"Longest instruction: {name}, {cycles:,} cycles"]


def facts_table(all_facts: Sequence[Facts]) -> Table:
    header = ("file", "program", "ticks", "kernel_ticks", "sim_time_ms", "launches", "verdict", "reason")

    def row(facts: Facts) -> List[Cell]:
        return [*map(facts.get, header), _first(facts["outputs"]), "; ".join(map(_duration, facts["durations"]))]

    return Table((*header, "outputs", "durations"), list(map(row, all_facts)))


def ranking_facts(places: Sequence[Place[Recording]], first: Recording) -> List[Facts]:
    """Each change is against the first program."""
    base = next(place.cost for place in places if place.subject is first)
    return [_place_facts(place, base) for place in places]


def _engine_facts(found: Optional[KernelFigures]) -> Facts:
    return encode(KernelFigures, found) if found else {"work": None, "model": None, "no_basis": None}


def _place_facts(place: Place[Recording], base: Optional[Cost]) -> Facts:
    recording, trace, found = place.subject, place.subject.trace, place.subject.figures
    if found:  # its trace is the model's, whose figures have fields of their own
        trace = None
    return {
        "rank": place.rank,
        "program": recording.name,
        "verdict": recording.verdict and recording.verdict.value,
        "kernel_ticks": recording.kernel_ticks,
        "trace_cycles": trace and trace.span_cycles,
        "vf_cycles": trace and trace.vf_cycles,
        "vf_calls": trace and trace.vf_calls,
        "vf_total_cycles": trace and trace.vf_total_cycles,
        "change": round(place.cost.value / base.value - 1, 4) if place.cost and base else None,
        "too_close_to": place.too_close_to and place.too_close_to.name,
        "busiest_pipe": trace and trace.pipes[0].name,
        "busiest_share": trace and trace.pipes[0].busy_share,
        **_engine_facts(found),
        "reason": recording.reason,
        "note": recording.note,
        "folder": recording.folder,
    }


def ranking_table(places: Sequence[Facts]) -> Table:
    """Programs on the CPU engine have counts and a model, in place of the simulator's figures."""
    is_modelled = any(facts["work"] for facts in places)
    cells = [_modelled_cells(facts) if is_modelled else _simulated_cells(facts) for facts in places]

    def row(facts: Facts, own: Dict[str, Cell]) -> List[Cell]:
        no_basis = facts["no_basis"] and f"the model has no basis for {facts['no_basis']}"
        remarks = (facts["reason"], figures.too_close(facts["too_close_to"]), no_basis, facts["note"])
        verdict = facts["verdict"] or "unchecked"
        return [facts["rank"], facts["program"], verdict, *own.values(), "; ".join(filter(None, remarks))]

    titles = list(cells[0])
    return Table(("Rank", "Program", "Verdict", *titles, "Note"), list(map(row, places, cells)), titles[:-1])


def _change_percent(facts: Facts) -> Optional[float]:
    return None if facts["change"] is None else round(100 * facts["change"], 1)


def _simulated_cells(facts: Facts) -> Dict[str, Cell]:
    return {
        "Kernel ticks": facts["kernel_ticks"],
        "PUSHQ VF cycles": facts["vf_cycles"],
        "Calls": facts["vf_calls"],
        "All calls": facts["vf_total_cycles"],
        "Change %": _change_percent(facts),
        "Busiest pipe": facts["busiest_pipe"] and f"{facts['busiest_pipe']} {facts['busiest_share']:.0%}",
    }


def _modelled_cells(facts: Facts) -> Dict[str, Cell]:
    work, model = facts["work"] or {}, facts["model"] or {}
    return {
        "Model cycles": model.get("cycles"),
        "Model VF cycles": model.get("vf_cycles"),
        "Change %": _change_percent(facts),
        "Cores": work.get("cores"),
        "Bytes moved": work["gm_read_bytes"] + work["gm_written_bytes"] if work else None,
        "Bound": model.get("bound"),
    }
