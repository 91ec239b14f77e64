"""ACL's error codes, in whatever words a program reports them.

The meanings follow opbase's op_errno.h, and the runtime's acl_base_rt.h and rt_error_codes.h.
"""

import re
from typing import Iterator

_TOO_LONG = "the kernel did not end in time: look for an endless loop, or a wait that nothing answers"
_NO_MEMORY = "the device is out of memory: use smaller tensors, or stop other programs on the card"
_NO_DEVICE = "there is no such device: check --device and `npu-smi info`, or use the simulator"

MEANINGS = {
    107000: "an argument of a runtime call is invalid: check its pointers and sizes",
    107001: _NO_DEVICE,
    107002: "this thread has no context: call aclrtSetDevice first",
    107003: "the stream belongs to another context: create it after aclrtSetDevice",
    107008: "an address is not aligned: use the pointers of aclrtMalloc",
    107020: _TOO_LONG,
    161002: "the function refuses its arguments: check the dtypes and shapes against its page in the checkout's docs",
    207000: "this part or the simulator does not support the feature: check --soc",
    207001: _NO_MEMORY,
    207004: _NO_DEVICE,
    207018: _NO_MEMORY,
    361001: "a call into the runtime failed: see the log for CANN's message",
    507000: "an internal error of the runtime: see the log for CANN's message",
    507008: "the runtime could not tell the SoC: check the driver with `npu-smi info`, or use the simulator",
    507014: _TOO_LONG,
    507018: "an AI CPU operator failed: check the values of its inputs, such as indices",
    507033: "the device could not be set up: check `npu-smi info`, and whether another container holds it",
    507034: _TOO_LONG,
    507046: _TOO_LONG,
    507899: "an internal error of the driver: check the pointers and sizes of the call, and `npu-smi info`",
    561000: "an internal error of the aclnn function: see the log for CANN's message",
    561001: "the output's shape could not be inferred: check the inputs' shapes, and the operator's infershape code",
    561002: "the tiling function failed: check the shapes and dtypes that it accepts",
    561107: "ASCEND_OPP_PATH is not set: source CANN's set_env.sh",
}
MISSING_KERNEL = (561003, 561103, 561112)
NULL_POINTER = 161001
KERNEL_FAULT = (507015, 507016, 507035, 507036, 507042, 507043, 507044, 507045)

_KNOWN = {*MEANINGS, *MISSING_KERNEL, NULL_POINTER, *KERNEL_FAULT}
# One pattern for each start, because a search for a fixed text is many times faster.
_PATTERNS = [re.compile(rf"{start}\d\d\d(?![0-9A-Za-z_]|\.\d)") for start in sorted({str(code)[:3] for code in _KNOWN})]
_ABOUT_FAILURE = re.compile(r"(?i)acl|err|fail|status|code|\bret|exception|错误|失败")
# What stands before a count, a value, a process number or the end of a longer number.
_ABOUT_OTHERS = re.compile(
    r"(?:[0-9A-Za-z_.]|\] [A-Z]+\(|\d\]|\d\] *(?:is\W+|[=:] *)|"
    r"(?i:tick|cycle|size|byte|count|index|element|[pt]id|time|num|expected|actual|got)s?\W+)\Z"
)


def reported_codes(text: str) -> Iterator[int]:
    matches = (match for pattern in _PATTERNS for match in pattern.finditer(text) if int(match[0]) in _KNOWN)
    for match in sorted(matches, key=re.Match.start):
        before = text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        after = text[match.end() : match.end() + 100].partition("\n")[0]
        is_own_test = "[FAIL]" in before and "acl" not in before  # one of many cases, which may be meant to fail
        if not is_own_test and not _ABOUT_OTHERS.search(before) and _ABOUT_FAILURE.search(f"{before} {after}"):
            yield int(match[0])
