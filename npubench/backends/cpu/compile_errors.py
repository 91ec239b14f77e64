"""Says why CUDA source does not compile for the CPU, or where in it a run stopped."""

import os
import re
import shutil
from typing import Optional

from npubench.system import paths, processes

_UNSUPPORTED = {
    "tensor cores (WMMA)": r"\bnvcuda\b|\bwmma\b",
    "CUB": r"\bcub(?:/|::|')",
    "Thrust": r"\bthrust(?:/|::|')",
    "CUTLASS": r"\b(?:cutlass|cute)(?:/|::|')",
    "a CUDA library": r"\b(?:cublas|CUBLAS|cudnn|cufft|curand|cusparse|cusolver|nccl)",
    "libcu++": r"\bcuda/[\w/]+(?::|' file)|\bcuda::|'cuda' ",
    "8-bit and 4-bit floats": r"\bcuda_fp[468]\.h|__nv_fp[468]",
    "asynchronous copies": r"\bcuda_pipeline|memcpy_async|__pipeline_",
    "textures and surfaces": r"\bcuda(?:Texture|Surface|Array)|\b(?:tex|surf)[123]D",
    "graphs": r"\bcudaGraph|\bcudaStreamBeginCapture",
    "cooperative launches and clusters": r"cudaLaunchCooperative|this_cluster|__cluster_dims__",
    "this part of cooperative groups": r"cooperative_groups|'cg'",
    "this function of CUDA": r"'(?:erfc?inv|erfcx|normcdfinv|r?norm(?:[34]d)?|cyl_bessel_i[01]|(?:sin|cos)+pi"
    r"|h2?tanh_approx)f?'(?: was not|$| that depend)",
    "this part of CUDA": r"'(?:cuda[A-Z]|cu[A-Z]|__[a-z])\w*' (?:was not|has not|does not name)|no arguments to '__"
    r"|(?:undeclared identifier|unknown type name) '(?:cuda[A-Z]|__[a-z])|\bcuda_\w+\.h(?::|' file)",
}


def compile_error(source: str, outcome: processes.Outcome) -> str:
    if "No space left" in outcome.text:
        return "the disk filled up during the build: free some space, or point TMPDIR elsewhere"
    error = re.search(
        r"^(\S.*?):? ((?:fatal )?error: .*|undefined reference .*|multiple definition .*)", outcome.text, re.M
    )
    if not error:
        return f"{source} does not compile: the compiler {outcome.ending} ({outcome.last_line})"
    place, cause = error[1], error[2][:300]
    if place.startswith(paths.OPS):  # in a template of ours: show the user's line that asked for it
        uses = re.findall(r"^(.+?:\d+):\d+: +(?:required|note: in inst)", outcome.text, re.M)
        place = next((use for use in uses if not use.startswith(paths.OPS)), place)
    for feature, pattern in _UNSUPPORTED.items():
        if re.search(pattern, cause.partition("; did you mean")[0]):
            return f"the CPU back end does not support {feature}: use a GPU, here or with --cuda-via ({place}: {cause})"
    fix = (
        '; add #include "npubench.h"' if re.search("'npubench' (does not|has not)|identifier 'npubench'", cause) else ""
    )
    return f"{source} does not compile: {place}: {cause}{fix}"


def explain(binary: str, outcome: processes.Outcome) -> Optional[str]:
    """The fault that the program printed, with files and lines in place of its code addresses."""
    faults = re.findall(r"^ERROR: (.*)", outcome.text, re.M)
    return re.sub(r" at <code (0x[0-9a-f]+)>", lambda code: _place(binary, code[1]), faults[-1]) if faults else None


def _place(binary: str, address: str) -> str:
    """The innermost line that is not in a header of the engine or of the system."""
    text = processes.run(["addr2line", "-i", "-e", binary, address], 60).text if shutil.which("addr2line") else ""
    for path, line in re.findall(r"^(/.*):([1-9]\d*)", text, re.M):
        if not os.path.normpath(path).startswith((os.path.join(paths.OPS, "cpu", ""), "/usr/include/", "/usr/lib/")):
            return f" at {os.path.basename(path)}:{line}"
    return ""
