"""Lays out a stand-in CANN install and ops-math checkout."""

import shutil
import sys

from tests.standin.packages import APIS, HERE, build_operators, compile_library, install_package

SET_ENV = """export ASCEND_HOME_PATH="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
export ASCEND_OPP_PATH="$ASCEND_HOME_PATH/opp"
export LD_LIBRARY_PATH="$ASCEND_HOME_PATH/lib64:$LD_LIBRARY_PATH"
export PATH="$ASCEND_HOME_PATH/bin:$PATH"
"""


def stock_example(*lines):
    text = "".join(f"{line}\\n" for line in lines)
    return f'#include <stdio.h>\nint main() {{ fputs("{text}", stdout); }}\n'


def lay_out(root):
    """Makes root/cann and root/ops-math. Both may be copied elsewhere."""
    home, checkout = root / "cann", root / "ops-math"
    for folder in {folder for folder, _, _ in APIS.values()} | {"axpy", "real_div"}:
        kernel = checkout / "math" / folder / "op_kernel" / ("arch22" if folder == "erfc" else "arch35")
        kernel.mkdir(parents=True)
        (kernel / f"{folder}.h").write_text("// a kernel\n")
    (checkout / "scripts").mkdir()
    (checkout / "scripts/conf.sh").write_text(
        f"STANDIN_PYTHON='{sys.executable}' STANDIN_INSTALLER='{HERE / 'packages.py'}'\n: "
        f"${{STANDIN_CALLS:=/dev/null}}\n"
    )
    (checkout / "version.cmake").write_text('set_cann_package(ops_math VERSION "9.1.0")\n')
    shutil.copy(HERE / "build.sh", checkout)

    shutil.copytree(HERE / "include", home / "include")
    (home / "set_env.sh").write_text(SET_ENV)
    (home / "x86_64-linux").mkdir()
    (home / "x86_64-linux/ascend_toolkit_install.info").write_text("package_name=toolkit\nversion=9.1.0\n")
    (home / "tools").mkdir()
    (home / "tools/simulator").symlink_to("../x86_64-linux/simulator")
    (home / "bin").mkdir()
    (home / "bin/npusim").write_text(f"#!{sys.executable}\n{(HERE / 'npusim.py').read_text()}")
    (home / "bin/npusim").chmod(0o755)
    compile_library(home / "lib64/libascendcl.so", (HERE / "runtime.cpp").read_text())
    compile_library(home / "lib64/libnnopbase.so", "")
    simulator = home / "x86_64-linux/simulator/dav_3510/lib"
    simulator.mkdir(parents=True)
    for name in ("libruntime_camodel.so", "libnpu_drv_camodel.so"):
        shutil.copy(home / "lib64/libnnopbase.so", simulator / name)
    build_operators(home / "lib64/libopapi_math.so", home / "include/aclnnop")
    install_package(home / "opp/vendors/custom_math")
