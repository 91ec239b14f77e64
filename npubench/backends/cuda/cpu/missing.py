"""The parts of CUDA that the CPU engine lacks, known by what the compiler says about them."""

import re
from typing import Optional

from npubench.backends.cpu.compile_errors import CompileError

_UNSUPPORTED = {
    "tensor cores (WMMA)": r"\bnvcuda\b|\bwmma\b",
    "this part of CUB": r"\bcub/|(?:member of|in namespace|member named .* in) '(?:\w+ )?cub\b|cub::.* has no member",
    "Thrust": r"\bthrust(?:/|::|')",
    "CUTLASS": r"\b(?:cutlass|cute)(?:/|::|')",
    "a CUDA library": r"\b(?:cublas|CUBLAS|cudnn|cufft|curand|cusparse|cusolver|nccl)",
    "libcu++ without a CUDA toolkit, nor its barriers and PTX": r"\bcuda/[\w/]+(?::|' file)|\bcuda::|'cuda'(?: |$)",
    "floats of 4 and 6 bits, and conversions to E8M0": r"\bcuda_fp[46]\.h|__nv_fp[46]|e8m0",
    "asynchronous copies": r"\bcuda_pipeline|memcpy_async|__pipeline_",
    "textures and surfaces": r"\bcuda(?:Texture|Surface|Array)|\b(?:tex|surf)[123]D",
    "graphs": r"\bcudaGraph|\bcudaStreamBeginCapture",
    "cooperative launches and clusters": r"cudaLaunchCooperative|this_cluster|__cluster_dims__",
    "this part of cooperative groups": r"cooperative_groups|'cg'",
    "this function of CUDA": r"'(?:erfc?inv|erfcx|normcdfinv|r?norm(?:[34]d)?|cyl_bessel_i[01]|(?:sin|cos)+pi)f?'"
    r"(?: was not|$| that depend)",
    "this part of CUDA": r"'(?:cuda[A-Z]|cu[A-Z]|__[a-z])\w*' (?:was not|has not|does not name)|no arguments to '__"
    r"|(?:undeclared identifier|unknown type name) '(?:cuda[A-Z]|__[a-z])|\bcuda_\w+\.h(?::|' file)",
}


def explain(error: CompileError) -> Optional[str]:
    for feature, pattern in _UNSUPPORTED.items():
        if re.search(pattern, error.cause.partition("; did you mean")[0]):
            return f"the CPU back end does not support {feature}: use a GPU, here or with --cuda-via ({error})"
    return None
