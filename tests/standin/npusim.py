"""A stand-in for `npusim record`. The program steers it with a line `standin: TICKS VF VF ...`."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["record"])
parser.add_argument("program")
parser.add_argument("-s", choices=["Ascend950"], required=True)
parser.add_argument("-o", type=Path, required=True)
parser.add_argument("--gen-report", action="store_true", required=True)
parser.add_argument("-u", "--user-option", default="")
arguments = parser.parse_args()

folder = arguments.o / f"npusim_20260101000000_{Path(arguments.program).name}"
folder.mkdir(parents=True)
simulator = Path(os.environ["ASCEND_HOME_PATH"], "tools/simulator/dav_3510/lib/libruntime_camodel.so")
preload = f"LD_PRELOAD={shlex.quote(str(simulator))}" if simulator.exists() else ""
command = f"{preload} STANDIN_UNDER_NPUSIM=1 {arguments.program} {arguments.user_option}"
run = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
steering = re.search(r"standin: ([\d ]+)", run.stdout)
ticks, *calls = map(int, steering[1].split()) if steering else [0]
launch = f"[info] [0000000864] [TASK_BEGIN] task_id:0\n[info] [{864 + ticks:010}] [TASK_DONE] task_id:0\n"
(folder / "npusim.log").write_text(launch * bool(ticks) + run.stdout)
if calls:
    events = [("PUSHQ", "VF", 2000 * i, cycles) for i, cycles in enumerate(calls)]
    events += [("PUSHQ", "PUSH_PB", 0, 4), ("MTE2", "MOV", 0, 8000)]
    report = folder / "report/results/kernel_0/core_0"
    report.mkdir(parents=True)
    listed = [
        {"ph": "X", "name": name, "pid": 0, "tid": f"{pipe}_SLOT0", "ts": start / 1650, "dur": cycles / 1650}
        for pipe, name, start, cycles in events
    ]
    (report / "trace_core0.json").write_text(json.dumps({"traceEvents": listed}))
sys.exit(run.returncode)
