"""Reads the counts and the model that the engine writes at its exit. ops/cpu/ascend/model/figures.cpp has the form."""

import json
import os
from dataclasses import dataclass, replace
from typing import Dict, Optional, Tuple

from npubench.backends.cpu import source_lines
from npubench.model import json_codec
from npubench.model.kernel_figures import KernelFigures
from npubench.profiling import model_timeline
from npubench.profiling.model_timeline import Span

_FILE = "engine_figures.json"


@dataclass(frozen=True)
class EngineFigures:
    figures: KernelFigures
    reads_clock: bool
    spans: Tuple[Span, ...] = ()

    def chrome_trace(self) -> Optional[str]:
        model = self.figures.model
        return model_timeline.chrome_trace(self.spans, list(model.pipes), model.cycles) if model else None


def variables(folder: str) -> Dict[str, str]:
    return {"NPUBENCH_FIGURES": os.path.join(folder, _FILE)}


def read(folder: str, program: str, with_places: bool) -> Optional[EngineFigures]:
    """None if the program did not get so far, or launched no kernel. The spans' source lines take time to find."""
    try:
        with open(os.path.join(folder, _FILE), errors="replace") as file:
            data = json.load(file)
    except (FileNotFoundError, ValueError):
        return None
    figures = json_codec.decode(KernelFigures, data)
    if not figures.work.cores:
        return None
    if not figures.model:
        return EngineFigures(figures, data["reads_clock"])
    model, spans = figures.model, [Span(*row) for row in data["model"]["spans"]]

    places = list(dict.fromkeys(span.place for span in spans)) if with_places else []
    texts = [*(hint.text for hint in model.hints), *places]
    found = dict(zip(texts, source_lines.with_lines(program, "\n".join(texts)).split("\n")))
    hints = tuple(replace(hint, text=found[hint.text]) for hint in model.hints)
    spans = [replace(span, place=found.get(span.place, "")[len(" at ") :]) for span in spans]

    timeline = {pipe: model_timeline.stretches(spans, pipe, model.cycles) for pipe in model.pipes}
    figures = replace(figures, model=replace(model, hints=hints, timeline=timeline))
    return EngineFigures(figures, data["reads_clock"], tuple(spans))
