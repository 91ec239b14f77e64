"""Every flag: how its text is read, and its help."""

import argparse
import math
import shlex
from typing import Any, Callable, Dict, Sequence

from npubench.backends import table
from npubench.model.errors import UsageError
from npubench.model.shapes import Range

MOST_JOBS = 128
Flags = Dict[str, Dict[str, Any]]


def _number(kind: Callable[[str], float], least: float, most: float, wanted: str) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if least <= kind(text) <= most:
                return kind(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")

    return convert


def _one_of(choices: Sequence[str], meaning: str) -> Dict[str, Any]:
    def convert(text: str) -> str:  # argparse holds no default to `choices`, and a variable gives one
        if text not in choices:
            raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(choices)}")
        return text

    return _value("|".join(choices), meaning, convert)


def _word(text: str) -> str:
    if not (text.isascii() and text.replace("_", "").replace("-", "").isalnum()):
        raise argparse.ArgumentTypeError(f"{text!r} may hold only letters, digits, - and _")
    return text


def _command_line(text: str) -> str:
    try:
        shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no command: {error}") from error
    return text


def _range(text: str) -> Range:
    from npubench.cases.cell_values import parse_range

    try:
        return parse_range(text)
    except UsageError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _sample(text: str) -> str:
    return text if text == "all" else str(_number(int, 1, 1e9, "a number from 1, or all")(text))


def _value(metavar: str, meaning: str, convert: Callable[[str], Any] = str, **more: Any) -> Dict[str, Any]:
    return {"metavar": metavar, "help": meaning, "type": convert, **more}


def _switch(meaning: str) -> Dict[str, Any]:
    return {"action": "store_true", "help": meaning}


_TOLERANCE = _number(float, 0, 1e30, "a number from 0 to 1e30")
_PERCENT = _number(lambda text: float(text.rstrip("%")) / 100, 0, math.inf, "a percentage, such as 5")
_SECONDS = _number(float, 1e-3, 1e9, "a time from 0.001 to 1e9 s")

# Each has a variable too.
SETTINGS: Flags = {
    "--npu": _one_of(
        table.choices("npu"),
        "auto: the simulator if CANN is installed, else the CPU, or the estimate for an operator with no kernel",
    ),
    "--cuda": _one_of(table.choices("cuda"), "auto: the GPU if an NVIDIA driver is installed, else the CPU"),
    "--ops-dir": _value("DIR", "your own operators: NAME.py, NAME.cu and NAME.asc; with no OP, only these run"),
    "--ops-math": _value("DIR", "the ops-math checkout (~/workspace/ops-math)"),
    "--ops-nn": _value("DIR", "the ops-nn checkout (~/workspace/ops-nn)"),
    "--cann-env": _value("FILE", "CANN's set_env.sh (that of $ASCEND_HOME_PATH, or of the usual places)"),
    "--vendor": _value("NAME", "of the custom package (custom)", _word),
    "--installed": _switch("accept the installed package, also where your sources differ from it"),
    "--soc": _value("NAME", "the Ascend part (ascend950)", _word),
    "--npu-clock-ghz": _value("GHZ", "for the modelled time (1.65)", _number(float, 0.01, 100, "a clock in GHz")),
    "--device": _value("N", "the Ascend card of --npu card (0)", _number(int, 0, 1023, "a card's number")),
    "--trace": _switch("write the model's timeline as a Chrome trace; on the simulator, run a .asc under npusim"),
    "--nvcc": _value("FILE", "the CUDA compiler (that of the pip extra, $CUDA_HOME or PATH)"),
    "--timeout": _value("SECONDS", "of one side of one case (grows with the size)", _SECONDS),
    "--jobs": _value("N", "simulators at once (1)", _number(int, 1, MOST_JOBS, f"a number from 1 to {MOST_JOBS}")),
    "--npu-via": _value("PREFIX", "run the NPU side through this command, such as 'srun -c 4'", _command_line),
    "--cuda-via": _value("PREFIX", "run the CUDA side through this command, such as 'ssh gpu-box'", _command_line),
    "--worker-command": _value("COMMAND", "starts this program there (npu-cuda-bench)", _command_line),
    "--ascii": _switch("draw with ASCII characters only"),
}
# The groups of --help, for the settings that only some users need.
GROUPS = {
    "with CANN": "--ops-math --ops-nn --cann-env --vendor --installed --npu-clock-ghz --device --jobs",
    "with a GPU": "--nvcc",
    "on another machine": "--npu-via --cuda-via --worker-command",
}
OTHERS: Flags = {
    "operators": _value(
        "OP",
        "a name, NAME.VARIANT, an aclnn function, or the path of its file or folder (all)",
        nargs="*",
    ),
    "--dtype": _value("DTYPE", "such as float16; a list makes a sweep (the operator's first, or the input file's)"),
    "--size": _value("SIZE", "such as 1024,64K,78x250, a range such as 1..64, or tails (the operator's own)"),
    "--inputs": _value("random|edge|all|X.npy[,Y.npy]", "raw .bin files work too (random)", default="random"),
    "--range": _value("LOW,HIGH", "plain uniform inputs, in place of the default ones", _range),
    "--set": _value("NAME=VALUE", "an attribute; the same name twice makes a sweep", action="append", default=[]),
    "--seed": _value("N", "of the random inputs; also 0,1,2 or 0..9 (0)", default="0"),
    "--cases": _value("FILE", "a CSV table, one of Huawei's atk_*.json files, or a task folder of cann-bench"),
    "--sample": _value(
        "N|all", "how many rows of those, small and varied ones first (all; 8 for an aclnn name)", _sample
    ),
    "--rtol": _value("X", "relative tolerance, for exact operators too (2^-13, 2^-9, 2^-6 by dtype)", _TOLERANCE),
    "--atol": _value("X", "absolute tolerance, in place of the rule's floor", _TOLERANCE),
    "--max-ulp": _value(
        "N", "also fail an element more than N ULP off", _number(int, 0, 2**63, "a whole number from 0")
    ),
    "--results": _value("FILE", "append the records here (a new file in the state folder)"),
    "--verbose": _switch("also print the versions, and the worst elements of each FAIL, as `report` does"),
    "--resume": _switch("run only what --results, or the newest run, lacks or what changed"),
    "--baseline": _value("FILE", "compare with this results file, and exit as `compare` would"),
    "--common": _switch("compare only the cases that both runs have"),
    "--save-outputs": _value("DIR", "write each output or dump as a .npy file"),
    "--save-inputs": _value("DIR", "write each input as a .npy file"),
    "--all": _switch("also the aclnn functions that have a case file in the checkouts"),
    "--report": _value("FILE", "run a few small cases, and write an archive to attach to a bug report"),
    "--threshold": _value("PERCENT", "a time that grows by more is a regression (5)", _PERCENT),
    "--golden": _value("FILE", "the right values, as .bin or .npy"),
    "--output": _value("FILE", "where each program writes its own, relative to its folder"),
    "--rank": {
        **_one_of(("auto", "ticks", "vf"), "by the whole kernel, or its vector function alone"),
        "default": "auto",
    },
}
