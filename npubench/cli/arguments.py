"""The commands and their flags."""

import argparse
import math
import os
import shlex
from typing import Any, Callable, Dict, List, NoReturn, Sequence, Tuple

from npubench import VERSION
from npubench.model.errors import UsageError
from npubench.model.settings import CUDA_BACKENDS, NPU_BACKENDS, Settings, variable_of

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


def _one_of(choices: Sequence[str]) -> Dict[str, Any]:
    def convert(text: str) -> str:  # argparse holds no default to `choices`, and a variable gives one
        if text not in choices:
            raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(choices)}")
        return text

    return {"type": convert, "metavar": "|".join(choices)}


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


_TOLERANCE = _number(float, 0, 1e30, "a number from 0 to 1e30")
_WHOLE = _number(int, 0, 2**63, "a whole number from 0 to 2^63")
_PERCENT = _number(lambda text: float(text.rstrip("%")) / 100, 0, math.inf, "a percentage, such as 5")

SETTINGS: Flags = {
    "--npu": {**_one_of(NPU_BACKENDS), "help": "auto: the simulator if CANN is installed, else the estimate"},
    "--cuda": {**_one_of(CUDA_BACKENDS), "help": "auto: the GPU if an NVIDIA driver is installed, else the CPU"},
    "--ops-math": {"metavar": "DIR", "help": "the ops-math checkout (~/workspace/ops-math)"},
    "--cann-env": {"metavar": "FILE", "help": "CANN's set_env.sh (that of $ASCEND_HOME_PATH, or of the usual places)"},
    "--vendor": {"metavar": "NAME", "type": _word, "help": "of the custom package (custom)"},
    "--soc": {"metavar": "NAME", "type": _word, "help": "for build.sh (ascend950)"},
    "--npu-clock-ghz": {
        "metavar": "GHZ",
        "type": _number(float, 0.01, 100, "a clock in GHz"),
        "help": "for the modelled time (1.65)",
    },
    "--nvcc": {"metavar": "FILE", "help": "the CUDA compiler (that of the pip extra, $CUDA_HOME or PATH)"},
    "--ops-dir": {"metavar": "DIR", "help": "your own .cu files, their .py entries, and *_cuda binaries"},
    "--timeout": {
        "metavar": "SECONDS",
        "type": _number(float, 1e-3, 1e9, "a time from 0.001 to 1e9 s"),
        "help": "of one side of one case (grows with the size)",
    },
    "--jobs": {
        "metavar": "N",
        "type": _number(int, 1, MOST_JOBS, f"a number from 1 to {MOST_JOBS}"),
        "help": "simulators at once (1)",
    },
    "--npu-via": {
        "metavar": "PREFIX",
        "type": _command_line,
        "help": "run the NPU side behind this, such as 'srun -c 4'",
    },
    "--cuda-via": {
        "metavar": "PREFIX",
        "type": _command_line,
        "help": "run the CUDA side behind this, such as 'ssh gpu-box'",
    },
    "--worker-command": {
        "metavar": "COMMAND",
        "type": _command_line,
        "help": "starts this program there (npu-cuda-bench)",
    },
}
_TOLERANCES: Flags = {
    "--rtol": {"type": _TOLERANCE, "help": "relative tolerance, for exact operators too (2^-13, 2^-9, 2^-6 by dtype)"},
    "--atol": {"type": _TOLERANCE, "help": "absolute tolerance, likewise (2^-16)"},
    "--max-ulp": {"metavar": "N", "type": _WHOLE, "help": "also fail an element that is more than N ULP off"},
}
_OPERATORS: Flags = {"operators": {"nargs": "*", "metavar": "OP", "help": "default: all"}}
_ASCII: Flags = {"--ascii": {"action": "store_true", "help": "draw with ASCII characters only"}}
_SAVE: Flags = {"--save-outputs": {"metavar": "DIR", "help": "write each output or dump as a .npy file"}}
_CASES: Flags = {
    **_OPERATORS,
    "--dtype": {"default": "float32", "help": "float32, float16 or bfloat16; a list makes a sweep (float32)"},
    "--size": {"help": "such as 1024,64K,1M,78x250, up to 1G elements (4099, and 78x250 for reductions)"},
    "--inputs": {
        "default": "random",
        "metavar": "random|edge|all|X.npy[,Y.npy]",
        "help": "raw .bin files work too (random)",
    },
    "--seed": {"metavar": "N", "type": _WHOLE, "default": 0, "help": "of the random inputs (0)"},
    "--cases": {"metavar": "FILE.csv", "help": "a table with the columns casename,op,shape,dtype"},
    **_TOLERANCES,
    "--results": {"metavar": "FILE", "help": "append the records here (a new file in the state folder)"},
    "--resume": {"action": "store_true", "help": "run only what --results, or the newest run, lacks or what changed"},
    "--baseline": {"metavar": "FILE", "help": "show changes from this results file, not from the newest result"},
    **_SAVE,
}


def _formats(*names: str) -> Flags:
    return {"--format": {"choices": ("table", *names), "help": "of standard output (table)"}}


_PLAIN_FORMATS = _formats("jsonl", "csv", "markdown")

# Each command lives in the module of its name.
COMMANDS: Dict[str, Tuple[str, Flags]] = {
    "screen": ("the side-by-side screen; the default, and `run` without a terminal", {**_CASES, **_PLAIN_FORMATS}),
    "run": ("run cases without the screen", {**_CASES, **_PLAIN_FORMATS}),
    "list": ("list the operators", _PLAIN_FORMATS),
    "doctor": ("check the toolkits, and say what a run would use", {}),
    "build": ("build the CUDA side ahead of time; with --npu simulator, the custom package too", _OPERATORS),
    "compare": (
        "compare two results files, by default the two newest",
        {
            "files": {"nargs": "*", "metavar": "OLD NEW"},
            "--threshold": {
                "metavar": "PERCENT",
                "type": _PERCENT,
                "help": "a time that grows by more is a regression (5)",
            },
            **_PLAIN_FORMATS,
        },
    ),
    "report": (
        "print a results file, by default the newest",
        {"file": {"nargs": "?", "metavar": "FILE"}, **_formats("csv", "markdown", "html", "jsonl")},
    ),
    "inspect": (
        "read simulator logs, traces and record folders",
        {"files": {"nargs": "+", "metavar": "FILE"}, **_SAVE, **_PLAIN_FORMATS},
    ),
    "kernels": (
        "race your own Ascend C programs under npusim",
        {
            "programs": {"nargs": "+", "metavar": "PROGRAM"},
            "--golden": {"metavar": "FILE", "help": "the right values, as .bin or .npy"},
            "--output": {"metavar": "FILE", "help": "where each program writes its own, relative to its folder"},
            "--dtype": {"default": "float32", "help": "of those two files (float32)"},
            **_TOLERANCES,
            **_PLAIN_FORMATS,
        },
    ),
    "worker": ("the far end of --npu-via and --cuda-via", {}),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        flag = message.partition(":")[0].rpartition(" ")[2]
        variable = variable_of(flag[2:].replace("-", "_"))
        origin = f" ({variable} is set)" if flag in SETTINGS and os.environ.get(variable) else ""
        raise UsageError(f"{message}{origin}; see `{self.prog} --help`")


def _take_command(words: List[str]) -> str:
    """Removes and returns the first word that is no flag and no flag's value, if it is a command."""
    switches = [flag for flag, options in {**_CASES, **_ASCII}.items() if "action" in options]
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        if not word.startswith("-") and (not before.startswith("--") or "=" in before or before in switches):
            return words.pop(index) if word in COMMANDS else ""
    return ""


def parse(program: str, words: List[str]) -> argparse.Namespace:
    words = list(words)
    named = _take_command(words)
    command = named or "screen"
    description, flags = COMMANDS[command]
    overview = "Runs a math operator on Huawei's CANN simulator and on CUDA, side by side.\n\ncommands:\n"
    overview += "\n".join(f"  {name:<9}{text}" for name, (text, _) in COMMANDS.items())
    parser = _Parser(
        prog=f"{program} {named}".strip(),
        usage=None if named else f"{program} [COMMAND] [OP ...] [options]",
        description=description if named else overview,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"npu-cuda-bench {VERSION}")
    for flag, options in flags.items():
        parser.add_argument(flag, **options)
    group = parser.add_argument_group(
        "settings", "each has a variable too: NPUBENCH_OPS_MATH for --ops-math, and so on"
    )
    for flag, options in SETTINGS.items():
        name = flag[2:].replace("-", "_")
        group.add_argument(flag, default=os.environ.get(variable_of(name)) or getattr(Settings, name), **options)
    group.add_argument(
        "--ascii", default=os.environ.get(variable_of("ascii"), "0") not in ("", "0"), **_ASCII["--ascii"]
    )
    # argparse would take the -5 of `--size -5K` for a flag, and complain about something else.
    for index in reversed(range(1, len(words))):
        if words[index][:1] == "-" and words[index][1:2].isdigit() and words[index - 1] in {**flags, **SETTINGS}:
            words[index - 1 : index + 1] = [f"{words[index - 1]}={words[index]}"]
    arguments = parser.parse_intermixed_args(words)
    arguments.command = command
    arguments.settings = Settings(**{name: getattr(arguments, name) for name in Settings.__dataclass_fields__})
    return arguments
