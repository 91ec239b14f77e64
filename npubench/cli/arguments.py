"""The commands, and which flags each takes."""

import argparse
import dataclasses
import os
import shlex
from dataclasses import dataclass
from typing import Any, Dict, List, NoReturn, Sequence, Tuple

from npubench import VERSION
from npubench.cli import operator_paths
from npubench.cli.flags import GROUPS, OTHERS, SETTINGS, Flags
from npubench.model.errors import UsageError
from npubench.model.request import Request
from npubench.model.settings import Settings, variable_of


@dataclass(frozen=True)
class Command:
    """It lives in the module of its name."""

    summary: str
    flags: str = ""
    formats: str = ""
    own: Flags = dataclasses.field(default_factory=dict)  # arguments that no other command has in this form


_TOLERANCES = "--rtol --atol --max-ulp"
_ALL_SETTINGS = " ".join(SETTINGS)
_RUNNING = (
    f"operators --dtype --size --inputs --range --set --seed --cases --sample {_TOLERANCES} "
    f"--verbose --results --resume --baseline --common --save-outputs --save-inputs {_ALL_SETTINGS}"
)
_MANY = {"action": "append", "default": []}
_PLAIN = "jsonl csv markdown"
COMMANDS = {
    "screen": Command(
        "the side-by-side screen; the default, and `run` without a terminal", _RUNNING, f"{_PLAIN} junit"
    ),
    "run": Command("run cases without the screen", _RUNNING, f"{_PLAIN} junit"),
    "new": Command("write an entry, a .cu and a .asc to start from", "--ops-dir", own={"name": {"metavar": "NAME"}}),
    "list": Command(
        "list the operators", "--all --ops-dir --ops-math --ops-nn --cuda-via --worker-command --ascii", _PLAIN
    ),
    "doctor": Command("check the toolkits, and say what a run would use", f"--report {_ALL_SETTINGS}"),
    "build": Command(
        "build the CUDA side ahead of time; with --npu simulator or twin, the NPU side too",
        f"operators {_ALL_SETTINGS}",
    ),
    "compare": Command(
        "compare two results files, by default the two newest",
        "--threshold --common --ascii",
        f"{_PLAIN} html",
        {"files": {"nargs": "*", "metavar": "OLD NEW"}},
    ),
    "report": Command(
        "print a results file, by default the newest",
        "--ascii",
        f"{_PLAIN} html junit",
        {"file": {"nargs": "?", "metavar": "FILE"}},
    ),
    "inspect": Command(
        "read simulator logs, traces, profiler files and record folders",
        "--save-outputs --rank --soc --npu-clock-ghz --ascii",
        _PLAIN,
        {"files": {"nargs": "+", "metavar": "FILE"}},
    ),
    "kernels": Command(
        "rank whole Ascend C programs: .asc sources on the CPU, built ones under npusim; their arguments follow --",
        f"--golden --output {_TOLERANCES} --rank --trace --cann-env --soc --npu-clock-ghz --timeout --jobs --ascii",
        _PLAIN,
        {
            "programs": {"nargs": "+", "metavar": "PROGRAM"},
            "--dtype": {"default": "float32", "help": "of --golden and --output (float32)"},
            "-I": {"dest": "includes", "metavar": "DIR", "help": "a folder of headers for .asc sources", **_MANY},
            "-D": {"dest": "defines", "metavar": "NAME=VALUE", "help": "a macro for .asc sources", **_MANY},
        },
    ),
    "worker": Command("the far end of --npu-via and --cuda-via"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        flag = message.partition(":")[0].rpartition(" ")[2]
        variable = variable_of(_name_of(flag))
        origin = f" ({variable} is set)" if flag in SETTINGS and os.environ.get(variable) else ""
        raise UsageError(f"{message}{origin}; see `{self.prog} --help`")


def _name_of(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def takes_value(flag: str) -> bool:
    options = SETTINGS.get(flag) or OTHERS.get(flag)
    return flag == "--format" or bool(options and flag.startswith("--") and "type" in options)


def _split(words: Sequence[str]) -> Tuple[str, List[str]]:
    """The command is the first word that is no flag and no flag's value; without one, it is the screen."""
    joined: List[str] = []
    for word in words:
        # argparse would take the -5 of `--range -5,5` for a flag.
        is_value = bool(joined) and takes_value(joined[-1]) and not word.startswith("--")
        joined += [f"{joined.pop()}={word}"] if is_value else [word]
    first = next((word for word in joined if not word.startswith("-")), "")
    if first in COMMANDS:
        joined.remove(first)
    return first if first in COMMANDS else "", joined


def _parser_of(program: str, named: str) -> argparse.ArgumentParser:
    """Only the command that is used gets its flags, since each costs start-up time."""
    top = _Parser(
        prog=program,
        usage=f"{program} [COMMAND] [OP ...] [options]",
        description="Runs an operator on Ascend and on CUDA, side by side, and checks every value.",
        epilog=f"`{program} COMMAND --help` lists a command's options.",
    )
    top.add_argument("--version", action="version", version=f"npu-cuda-bench {VERSION}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", prog=program)
    for name in [named] if named else COMMANDS:
        summary = COMMANDS[name].summary
        parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    if not named:
        return top
    command = COMMANDS[named]
    if "operators" in command.flags.split():  # argparse would list some forty flags twice
        parser.usage = "%(prog)s [OP ...] [options]"
    for flag, options in command.own.items():
        parser.add_argument(flag, **options)
    flags = command.flags.split()
    for flag in flags:
        if flag not in SETTINGS:
            parser.add_argument(flag, **OTHERS[flag])
    if command.formats:
        parser.add_argument("--format", choices=("table", *command.formats.split()), help="of standard output (table)")
    _add_settings(parser, [flag for flag in flags if flag in SETTINGS])
    return parser


def _add_settings(parser: argparse.ArgumentParser, flags: Sequence[str]) -> None:
    if flags:
        parser.epilog = "Each setting has a variable too: NPUBENCH_SOC for --soc, and so on."
    usual = parser.add_argument_group("settings")
    groups = {}
    for title, members in GROUPS.items():
        groups.update(dict.fromkeys(members.split(), parser.add_argument_group(f"settings {title}")))
    for flag in flags:
        groups.get(flag, usual).add_argument(flag, default=_default_of(flag), **SETTINGS[flag])


def _default_of(flag: str) -> Any:
    text = os.environ.get(variable_of(_name_of(flag)), "")
    return (text or getattr(Settings, _name_of(flag))) if takes_value(flag) else text not in ("", "0")


def _filled(kind: Any, values: Dict[str, Any]) -> Any:
    given = {name: values[name] for name in kind.__dataclass_fields__ if name in values}
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in given.items()})


def parse(program: str, words: Sequence[str]) -> argparse.Namespace:
    """Beside the command's own flags, it has `command`, `settings` and `request`."""
    own = list(words[: words.index("--")] if "--" in words else words)
    named, rest = _split(own)
    if "--version" in rest or (not named and {"-h", "--help"} & set(rest)):
        _parser_of(program, "").parse_args(["--version" if "--version" in rest else "--help"])
    command = named or "screen"
    after_dashes = list(words[len(own) + 1 :])
    if command != "kernels" and after_dashes:
        rest += [f"./{word}" if word.startswith("-") else word for word in after_dashes]
    arguments = _parser_of(program, command).parse_intermixed_args(rest)
    arguments.command, arguments.program_arguments = command, after_dashes
    if getattr(arguments, "operators", None):
        # A path takes the place of the variable, but must agree with the flag.
        by_flag = None if arguments.ops_dir == _default_of("--ops-dir") else arguments.ops_dir
        arguments.operators, by_path = operator_paths.resolve(arguments.operators, by_flag)
        arguments.ops_dir = by_path or arguments.ops_dir
    arguments.settings = _filled(Settings, vars(arguments))
    arguments.request = _filled(Request, {**vars(arguments), "command": shlex.join([program, *words])})
    return arguments
