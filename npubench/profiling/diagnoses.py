"""Known failures of build.sh, CANN and the simulator, each with its fix. The first row that fits wins.

`[ERROR]` by itself is no sign of anything: "Failed to load custom_math library" is harmless.
"""

import re
from dataclasses import dataclass
from typing import Callable, Iterable, Mapping, Optional

from npubench.model.operator import OperatorSpec
from npubench.profiling import error_codes

DEFAULT_VENDOR = "custom"
INSTALL_OPS = "./Ascend-cann-<soc>-ops_<version>_linux-x86_64.run --install, with the toolkit's version and path"


@dataclass(frozen=True)
class Sign:
    keyword: str  # every match holds it, so most of a log needs no regular expression
    pattern: str  # its group, if any, fills {0}
    reason: str
    is_about_kernel: bool = False  # an old ops-math release would explain it better
    is_about_report: bool = False  # it comes after the program has ended, and says nothing against that


_NO_SIMULATOR = "install the x86-64 toolkit of CANN 9.0 or newer, and check --soc"
NOT_IN_PACKAGE = "{op} is not in the installed package (no {0}): {rebuild}"
NO_OPERATORS = f"CANN's ops package is not installed: {INSTALL_OPS}; or else, {{rebuild}}"
_FAULT = "a fault inside the kernel{where}: check its addresses and buffer sizes"
_SEE_LOG = "{0}: see the log for CANN's message"
_OWN_CHECK = "the program's own check failed: its lines in the log say where"

KERNEL_FAULT = Sign(
    "_err_t",
    r"\[(core\d+[\w.]*)\] \[\w+_err_t\d*\]",
    "a fault inside the kernel, on {0}: check its addresses and buffer sizes; the log gives the instruction",
)
BAD_ADDRESS = Sign(
    "ldst addr",
    r"(?:invalid|unrecognize) ldst addr",
    "a fault inside the kernel, which used an invalid address: check its offsets and buffer sizes",
)
# These have no pattern: an error code is their sign.
_CODED_FAULT = Sign("", "", f"error {{0}}: {_FAULT}")
_MISSING_KERNEL = Sign(
    "",
    "",
    "error {0}: a kernel of {op} or of a helper operator is missing for {soc}, or the call took the AI CPU route: "
    "check that CANN's ops package is installed, and {rebuild}",
    True,
)
_NULL_POINTER = Sign(
    "",
    "",
    "error {0}, a null pointer, which with valid arguments means the wrong SoC: match --soc ({soc}) to the package, "
    "or {rebuild}",
)
_OTHER_CODE = Sign("", "", "error {0}{said}")
_SIGN_OF_CODE = {
    **dict.fromkeys(error_codes.KERNEL_FAULT, _CODED_FAULT),
    **dict.fromkeys(error_codes.MISSING_KERNEL, _MISSING_KERNEL),
    error_codes.NULL_POINTER: _NULL_POINTER,
}
_VECTOR_CORE = Sign(" error, core id", r"aivec(?:tor)? error, core id is (\d+)", _FAULT)
_CUBE_CORE = Sign(" error, core id", r"aicore error, core id is (\d+)", _FAULT)
_CAUSE = Sign("errorStr:", r"errorStr: *([^\[\n]*[^\[\s.])", _FAULT)
_MESSAGE = Sign("EZ1001", r"EZ1001\b(?:.*\(EZ1001\)|.*\d\.\d{3}\.\d{3})?:? *(.+)", "CANN refused an argument{said}")
FAULTS = (_CODED_FAULT, _VECTOR_CORE, _CUBE_CORE, _CAUSE, KERNEL_FAULT, BAD_ADDRESS)
# What other lines of the log add to a reason.
_DETAILS = {
    "where": {_VECTOR_CORE: " on vector core {}", _CUBE_CORE: " on AI core {}", _CAUSE: " ({})"},
    "said": {_MESSAGE: "; CANN says: {}"},
}

SIGNS = (
    Sign(
        "unparsed param",
        r"unparsed param: *(.*)",
        "build.sh did not understand {0} and ran nothing: use ops-math v9.0.0-beta.2 or newer, "
        "and put --vendor_name= right after cust",
    ),
    Sign(
        "Invalid long option",
        r"Invalid long option: *(\S+)",
        "this build.sh has no {0}: use ops-math v9.0.0-beta.2 or newer",
    ),
    Sign(
        "command not found",
        r"\b(gawk|cmake|make|g\+\+|patch|dos2unix): command not found",
        "build.sh needs {0}: sudo apt install {0}",
    ),
    Sign("No space left", "No space left on device", "the disk is full: free some space, or point TMPDIR elsewhere"),
    Sign(
        "does not have",
        r"ERROR: (\w+) does not have eager examples",
        "this ops-math release has no example for {0}: use --npu simulator, which brings its own",
    ),
    Sign(
        "lib path not found",
        r"Simulator lib path not found: *(.*)",
        "this CANN has no simulator folder {0}: " + _NO_SIMULATOR,
    ),
    Sign(
        "cannot find -l", r"cannot find -l(\w+_camodel)", "this CANN lacks the simulator's lib{0}.so: " + _NO_SIMULATOR
    ),
    Sign("_camodel.so not", r"/(\w+_camodel.so) not found", "this CANN lacks the simulator's {0}: " + _NO_SIMULATOR),
    Sign("cannot find -l", "cannot find -lcust_opapi", "no custom package is installed: {rebuild}"),
    Sign("cannot find -l", "cannot find -lopapi_(?:math|nn)", NO_OPERATORS),
    Sign("No such file", r"(aclnn_\w+\.h): No such file", NOT_IN_PACKAGE, True),
    Sign("undefined reference", r"undefined reference to .(\w+)", NOT_IN_PACKAGE, True),
    Sign(
        "loading shared",
        r"error while loading shared libraries: *([^:\s]*)",
        "the library {0} was not found: source CANN's set_env.sh, or pass the right --cann-env",
    ),
    Sign(
        "500000",
        r"(?i)(?:acl ?Init|Init acl)\b.{0,40}\b500000",
        "aclInit gave 500000: there is no device, and the simulator's libraries were not loaded; "
        "check that tools/simulator comes first in LD_LIBRARY_PATH",
    ),
    _MISSING_KERNEL,
    _NULL_POINTER,
    *FAULTS,
    Sign("launch was refused", r"ERROR: (a launch was refused .*)", "{0}"),  # of ops/ascend/host.h
    Sign(
        "failed. ERROR",
        r"\b(aclrtMemcpy|copy result[\w ]{0,40}) failed\. ERROR",
        "a copy between host and device failed ({0}), so there is no result: see the log for CANN's message",
    ),
    _OTHER_CODE,
    _MESSAGE,
    Sign("failed. ERROR", r"\b(\w{1,80} failed\. ERROR: -?\d+)", _SEE_LOG),
    Sign(" failed", r"(acl\w{1,80}(?:\(\w*\))? failed\b.{0,30}?\b\d{6}\b)", _SEE_LOG),
    Sign(
        "library validation failed",
        "Shared library validation failed",
        "the package's installer could not load a library: if that is libes_math.so, which no aclnn call needs, "
        "run the .run file with --force, as `build --npu simulator` does",
    ),
    Sign("CMake Error", r"CMake Error.*", "CMake stopped the build: its message in the log says why"),
    Sign(
        "IndentationError",
        "IndentationError",
        "cannsim of CANN 9.0.0-beta.2 has a bug: correct the indentation in Ascend910_9599_ESL.py, or update CANN",
    ),
    Sign(
        "aic_reg_read",
        r"undefined symbol:? *.?aic_reg_read",
        "the report step of cannsim 9.0.0-beta.2 is broken (aic_reg_read): update CANN; "
        "build.sh --simulator still works",
        is_about_report=True,
    ),
    Sign(
        "No report backend",
        "No report backend succeeded",
        "the report step needs plotly: python3 -m pip install plotly",
        is_about_report=True,
    ),
    Sign(
        "error: ",
        r"\.cpp:\d+:\d+: (?:fatal )?error: (.*)",
        "the example does not compile ({0}): check the operator's aclnn name and its number of inputs",
    ),
    Sign("error: ", r"(\w+\.(?:asc|h):\d+:\d+: (?:fatal )?error: .*)", "the kernel does not compile: {0}"),
    Sign("[Failed] ", r"\[Failed\] ", _OWN_CHECK),
    Sign("test fail", "test fail(?:ed)?!", _OWN_CHECK),
    Sign(" failed", r"Validation failed|CompareResult .{0,80}?failed", _OWN_CHECK),
    Sign("FAILED", r"(?m)FAILED\s*$", _OWN_CHECK),
)

# Failures that print nothing of their own.
SILENT_EXIT = (
    "build.sh stopped without a message, so the custom package is missing or the CANN install is read-only: "
    "make it writable, or {rebuild}"
)
EARLY_CRASH = (
    "the program crashed before the simulator started: unset ASCEND_WORK_PATH and ASCEND_DUMP_PATH, "
    "which CANN 9.2.0-beta.2 cannot take"
)
CRASH = "the program crashed while the simulator ran: check the addresses in its kernel and its host code"
NO_KERNEL = (
    "no kernel ran (Total tick: {0}), whatever the log says: check that the kernel is built for {soc} and launched"
)
KILLED = "the simulation was killed before its end, so there is no Total tick: raise the timeout, or free some memory"
ALL_ZEROS = "every output is zero: device-to-device copies do nothing on the simulator, so stage data through the host"


@dataclass(frozen=True)
class Context:
    """What is known about the run that a log came from."""

    operator: Optional[OperatorSpec] = None
    soc: str = "ascend950"
    vendor: str = DEFAULT_VENDOR
    repository: str = "ops-math"
    build_line: Optional[Callable[[], str]] = None  # knows what else the package holds
    release_lacks_kernel: Optional[bool] = None


def build_line(soc: str, folders: Iterable[str], vendor: str, switches: Iterable[str] = ()) -> str:
    listed = ",".join(dict.fromkeys(folders))
    ops = [f"--ops={listed}"] if listed else []
    return " ".join(["bash build.sh --pkg", *switches, f"--soc={soc}", *ops, f"--vendor_name={vendor}"])


def phrase(reason: str, context: Context, found: str = "") -> str:
    operator = context.operator
    rebuild = ""
    if "{rebuild}" in reason:
        wanted = operator.build_folders if operator else ()
        line = context.build_line() if context.build_line else build_line(context.soc, wanted, context.vendor)
        rebuild = f"in {context.repository}, run `{line}` and install its .run file"
        rebuild += f" (`build --npu simulator {operator.name}`, or b on the screen, does both)" if operator else ""
    return reason.format(found, op=operator.name if operator else "the operator", soc=context.soc, rebuild=rebuild)


def first_sign(found: Mapping[Sign, str]) -> Optional[Sign]:
    """The one that explains most."""
    return next((sign for sign in SIGNS if sign in found), None)


def diagnose(found: Mapping[Sign, str], context: Context) -> Optional[str]:
    sign = first_sign(found)
    if not sign:
        return None
    reason = sign.reason
    for name, forms in _DETAILS.items():
        detail = "".join(form.format(found[other]) for other, form in forms.items() if other in found)
        reason = reason.replace(f"{{{name}}}", detail.replace("{", "{{").replace("}", "}}"))
    return (about_kernel if sign.is_about_kernel else phrase)(reason, context, found[sign])


def about_kernel(reason: str, context: Context, found: str = "") -> str:
    """As `phrase`, for a missing kernel, which an old release may explain better."""
    reason, operator = phrase(reason, context, found), context.operator
    if operator and operator.first_release != "9.0" and context.soc == "ascend950":
        if context.release_lacks_kernel:
            return (
                f"this {context.repository} release has no Ascend950 kernel for {operator.name}: update it to "
                f"{operator.first_release} or newer, then {phrase('{rebuild}', context)}"
            )
        if context.release_lacks_kernel is None:
            reason += f"; its Ascend950 kernel needs {context.repository} {operator.first_release} or newer"
    return reason


def find_signs(text: str, found: "dict[Sign, str]") -> None:
    """Adds the first match of each sign that has none yet."""
    present = {keyword for keyword in _KEYWORDS if keyword in text}
    for sign in SIGNS:
        if sign.keyword in present and sign not in found and (match := re.search(sign.pattern, text)):
            found[sign] = match[1].strip()[:200] if match.lastindex else ""
    for code in error_codes.reported_codes(text):
        meaning = error_codes.MEANINGS.get(code)
        found.setdefault(_SIGN_OF_CODE.get(code, _OTHER_CODE), f"{code}: {meaning}" if meaning else str(code))


_KEYWORDS = {sign.keyword for sign in SIGNS if sign.pattern}
