"""The engine's headers against those of the installed toolkit: macros, conversions, arithmetic and layouts."""

import re
import subprocess
from pathlib import Path

import pytest

from npubench.backends.cuda.cpu.toolkit import find_cpu_compiler
from npubench.model.settings import Settings
from tests.conftest import NVCC, ROOT, needs_nvcc

pytestmark = needs_nvcc

ENGINE = ROOT / "ops/cpu/cuda/include"
HEADERS = ["cuda_runtime.h", "cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuda.h", "cub/version.cuh"]
MACROS = """__CUDACC__ __NVCC__ __CUDA_ARCH__ __CUDA_ARCH_LIST__ __CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__
__CUDACC_EXTENDED_LAMBDA__ __CUDACC_RELAXED_CONSTEXPR__ __CUDACC_RTC__ __CUDACC_DEBUG__ __CUDA_ARCH_FEAT_SM90_ALL
CUDA_VERSION CUDART_VERSION CUB_MAJOR_VERSION __CUDA_FP16_TYPES_EXIST__ __CUDA_BF16_TYPES_EXIST__
__CUDA_FP8_TYPES_EXIST__ __CUDA_RUNTIME_H__ __DRIVER_TYPES_H__"""


@pytest.fixture(scope="module")
def compiler():
    found = find_cpu_compiler(Settings().on_this_machine())
    if (found.cuda_version or 0) < 12020 or not found.libcudacxx:
        pytest.skip("needs the headers of CUDA 12.2 or later, whose arithmetic also runs on the host")
    return found


def output_of(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def test_each_header_defines_the_macros_that_nvidias_does(compiler, tmp_path):
    probes = "".join(f'#ifdef {name}\n"{name}" is {name};\n#endif\n' for name in MACROS.split())
    source = tmp_path / "macros.cu"
    source.write_text("".join(f'#include <{header}>\n"{header}" is 0;\n{probes}' for header in HEADERS))

    def macros(*command):
        text = re.sub(r"(?m)^#.*", "", output_of(*command, "-E", source))
        found = re.findall(r'"([\w./]+)" is([^;]*);', text)
        return [(name, eval(value.replace("/", "//").replace("\n", "").strip() or "None")) for name, value in found]

    ours = macros("g++", "-x", "c++", "-I", ENGINE, *compiler.toolkit_flags(str(tmp_path)))
    assert ours == macros(NVCC, "-arch=sm_90", "--expt-relaxed-constexpr", "--expt-extended-lambda")
    assert ("CUDA_VERSION", compiler.cuda_version) in ours


def test_conversions_and_arithmetic_give_nvidias_bits(compiler, tmp_path):
    def digests(headers, *defines):
        source, program = Path(__file__).with_name("numbers.cpp"), tmp_path / "numbers"
        flags = ["-std=gnu++17", "-w", "-fno-strict-aliasing", "-ffunction-sections", "-Wl,--gc-sections"]
        output_of("g++", *flags, *defines, "-I", headers, source, "-o", program)
        return output_of(program).splitlines()

    ours, theirs = digests(ENGINE, *compiler.toolkit_flags(str(tmp_path))), digests(compiler.homes[0])
    assert len(ours) == len(theirs) > 190
    assert [line for line, other in zip(ours, theirs) if line != other] == []
