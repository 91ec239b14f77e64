"""Lays out a stand-in CANN install, and checkouts of ops-math and ops-nn."""

import shutil
import sys

from tests.standin.bisheng import lay_out_asc
from tests.standin.installer import KERNELS, add_operator, install_package
from tests.standin.packages import HERE, MATH, NN, build_operators, compile_library, write_headers

SET_ENV = """export ASCEND_HOME_PATH="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
export ASCEND_OPP_PATH="$ASCEND_HOME_PATH/opp"
export LD_LIBRARY_PATH="$ASCEND_HOME_PATH/lib64:$LD_LIBRARY_PATH"
export PATH="$ASCEND_HOME_PATH/bin:$PATH"
export CMAKE_PREFIX_PATH="$ASCEND_HOME_PATH/lib64/cmake"
"""
# All copies of a stand-in keep their compiled examples in one place, by their preprocessed text.
# Other tests may be copying that place, so a file arrives there whole and never leaves.
_SHARED_BY_SCRIPTS = """: ${STANDIN_CALLS:=/dev/null}
compiled() {
  g++ -E -P "$@" -o example.ii || return
  object=$STANDIN_OBJECTS/$(md5sum < example.ii | cut -c1-32).o
  mkdir -p $STANDIN_OBJECTS
  [ -f $object ] || { g++ -c "$@" -o example.o && mv example.o $object; } || return
  echo $object
}
"""
_MATH_FOLDERS = dict.fromkeys((*(function.folder for function in MATH), "axpy", "real_div"), "math")
_NN_FOLDERS = {"mat_mul_v3": "matmul", "softmax_v2": "activation", "rms_norm": "norm"}
_NN_FOLDERS.update(gather_elements="index", gather_elements_v2="index")
_NO_950_KERNEL = ("erfc", "gather_elements_v2")


def stock_example(*lines):
    text = "".join(f"{line}\\n" for line in lines)
    return f'#include <stdio.h>\nint main() {{ fputs("{text}", stdout); }}\n'


def lay_out(root):
    """Makes root/cann, root/ops-math and root/ops-nn. All may be copied elsewhere."""
    home = root / "cann"
    _toolkit(home)
    for suffix, script, folders, functions in (
        ("math", "build.sh", _MATH_FOLDERS, MATH),
        ("nn", "build_nn.sh", _NN_FOLDERS, NN),
    ):
        checkout = root / f"ops-{suffix}"
        _checkout(checkout, script, folders, functions)
        _ops_package(home, suffix, folders)
        install_package(home / f"opp/vendors/custom_{suffix}", checkout)
    lay_out_asc(home)


def _checkout(path, script, folders, functions):
    for folder, category in folders.items():
        add_operator(path / category / folder, ("ascend910b" if folder in _NO_950_KERNEL else "ascend950",))
    handwritten = [function for function in functions if function.name != "RmsNorm"]
    write_headers(handwritten, lambda function: path / folders[function.folder] / function.folder / "op_api")
    (path / "scripts").mkdir()
    settings = f"STANDIN_PYTHON='{sys.executable}' STANDIN_INSTALLER='{HERE / 'installer.py'}'\n"
    read_first = "scripts/conf.sh" if script == "build.sh" else "install_deps.sh"
    (path / read_first).write_text(f"{settings}STANDIN_OBJECTS='{path.parent / 'objects'}'\n{_SHARED_BY_SCRIPTS}")
    (path / "version.cmake").write_text(f'set_cann_package({path.name.replace("-", "_")} VERSION "9.1.0")\n')
    shutil.copy(HERE / script, path / "build.sh")


def _toolkit(home):
    shutil.copytree(HERE / "include", home / "include")
    (home / "set_env.sh").write_text(SET_ENV)
    (home / "x86_64-linux").mkdir()
    (home / "x86_64-linux/ascend_toolkit_install.info").write_text("package_name=toolkit\nversion=9.1.0\n")
    (home / "tools").mkdir()
    (home / "tools/simulator").symlink_to("../x86_64-linux/simulator")
    (home / "bin").mkdir()
    (home / "bin/npusim").write_text(f"#!{sys.executable}\n{(HERE / 'npusim.py').read_text()}")
    (home / "bin/npusim").chmod(0o755)

    # build.sh puts the simulator in the card's place by giving it the name libruntime.so.
    libraries, simulator = home / "lib64", home / "x86_64-linux/simulator/dav_3510/lib"
    compile_library(libraries / "libruntime.so", "")
    compile_library(simulator / "libruntime_camodel.so", 'extern "C" { int standin_model; }')
    shutil.copy(libraries / "libruntime.so", simulator / "libnpu_drv_camodel.so")
    linked = ("-std=c++17", f"-L{libraries}", "-Wl,--no-as-needed")
    compile_library(libraries / "libascendcl.so", '#include "runtime.cpp"', *linked, "-lruntime")
    compile_library(libraries / "libnnopbase.so", '#include "nnopbase.cpp"', "-O1", *linked, "-lascendcl")


def _ops_package(home, suffix, folders):
    """CANN's own operators, which have a kernel for every SoC."""
    build_operators(home / f"lib64/libopapi_{suffix}.so", home / "include/aclnnop", folders)
    kernels = home / "opp/built-in" / KERNELS / "kernel"
    for folder in folders:
        (kernels / f"ascend950/{folder}_apt").mkdir(parents=True)
        (kernels / f"ascend950/{folder}_apt/kernel.o").write_text("// a built-in kernel\n")
    if not (kernels / "ascend910b").exists():
        (kernels / "ascend910b").symlink_to("ascend950")
