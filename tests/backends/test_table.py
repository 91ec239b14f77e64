"""The table of back ends."""

import json
import sys

from npubench.model.status import SIDES
from tests.conftest import ROOT

# The command line, with one more back end. Its name is also that of a back end of the other side.
WITH_A_NEW_ROW = f"""
import sys, types
sys.path.insert(0, {str(ROOT)!r})
import numpy as np
from npubench.backends import table
from npubench.backends.job import Measurement
from npubench.model.records import SideResult
from npubench.model.status import Measure, Status

class Abacus:
    device = None
    def __init__(self, settings, plan):
        self.title = plan.title
    def environment(self):
        return dict()
    def fingerprint(self, operator, variant):
        return "beads"
    def run(self, job, progress):
        (source,), (result,) = job.input_files.values(), job.results.values()
        np.abs(np.fromfile(source, np.float32)).tofile(result)
        return Measurement(SideResult("gpu", Status.RAN, title=self.title, time_us=7.0, fingerprint="beads"), True)

sys.modules["npubench.abacus"] = types.SimpleNamespace(open_backend=Abacus)
routes = (table.Route(lambda kernel, settings: kernel.operator.name == "abs", "abacus"),)
table.KINDS.append(
    table.BackendKind("npu", "gpu", "abacus", "Abacus ({{why}})", Measure.DEVICE_TIME, routes, ".beads", "on an abacus")
)
import runpy
runpy.run_module("npubench", run_name="__main__")
"""


def test_a_new_row_is_all_that_a_back_end_needs(bench):
    bench.command = lambda *words: [sys.executable, "-c", WITH_A_NEW_ROW, *map(str, words)]
    flags = ("abs", "neg", "--npu", "gpu", "--cuda", "off", "--results", "r.jsonl")
    assert "1 on an abacus" in bench("run", *flags).stdout
    passed, skipped = (record["npu"] for record in bench.jsonl("report", "r.jsonl"))
    assert (passed["status"], passed["title"], passed["measure"]) == ("PASS", "Abacus (--npu gpu)", "device time")
    assert (skipped["status"], skipped["reason"]) == ("SKIPPED", "there is no neg.beads")
    assert "2 of 2 cases" in bench("run", *flags, "--resume").stderr


def test_results_that_were_stored_without_a_measure_get_that_of_their_back_end(bench):
    stored = ROOT / "tests/format1.jsonl"
    assert "measure" not in json.loads(stored.read_text().splitlines()[0])["npu"]
    found = {(one[side]["backend"], one[side]["measure"]) for one in bench.jsonl("report", stored) for side in SIDES}
    assert found >= {("simulator", "ticks"), ("cpu", "host time")}
