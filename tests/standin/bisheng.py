"""Adds a stand-in Ascend C toolchain to a stand-in CANN: the compiler, its CMake package, headers and the CPU twin."""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).with_name("asc")


def lay_out_asc(home):
    """The places are those of asc-devkit's and asc-tools' packages. `home` has its ACL header already."""
    compiler = home / "x86_64-linux/ccec_compiler/bin/bisheng"
    compiler.parent.mkdir(parents=True)
    compiler.write_text(f"#!{sys.executable} -IS\n{(HERE / 'compiler.py').read_text()}")
    compiler.chmod(0o755)

    shutil.copytree(HERE / "cmake", home / "compiler/tikcpp/ascendc_kernel_cmake/asc_modules")
    (home / "lib64/cmake").mkdir(parents=True)
    (home / "lib64/cmake/asc-config.cmake").write_text(
        'list(APPEND CMAKE_MODULE_PATH "$ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/asc_modules")\n'
    )
    shutil.copytree(HERE / "include", home / "asc/include")

    twin = home / "tools/tikicpulib/lib"
    (twin / "include").mkdir(parents=True)
    (twin / "Ascend950PR_9599").mkdir()
    shutil.copy(HERE / "twin/cpu_debug_launch.h", twin / "include")
    stub = [HERE / "twin/acl_stub.cpp", "-I", home / "include", "-o", twin / "libascendc_acl_stub.so"]
    subprocess.run(["g++", "-shared", "-fPIC", *stub], check=True)
