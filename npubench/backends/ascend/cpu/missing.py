"""The parts of Ascend C that the CPU engine lacks, known by what the compiler says about them."""

import re
from typing import Optional

from npubench.backends.cpu.compile_errors import CompileError

WHERE_IT_RUNS = "run this kernel with CANN, on the simulator or a card, here or with --npu-via"
_LEFT_TO_CANN = {
    "the Matmul class": r"\blib/matmul|\bmatmul_intf|'(?:AscendC::)?(?:Matmul\w*|matmul|REGIST_MATMUL_OBJ)'",
    "the tiling library": r"\btiling/tiling_api\.h|\bmatmul_tiling\b|\bTCubeTiling\b|'Get\w+TmpSize'",
    "the Tensor API": r"\btensor_api/|'(?:AscendC::)?Te'",
}


def explain(error: CompileError) -> Optional[str]:
    cause = error.cause.partition("; did you mean")[0]
    for part, pattern in _LEFT_TO_CANN.items():
        if re.search(pattern, cause):
            return f"the CPU engine does not have {part}: {WHERE_IT_RUNS} ({error})"
    return None
