"""The stand-in's custom packages: what `build.sh --pkg` packs, and what the .run file does with it.

It follows cmake/gen_ops_info.cmake of ops-math and ops-nn, and asc-devkit's install.sh. A kernel's "binary" is the text
of its sources, so kernel_lookup.h can tell which version answered.
"""

import argparse
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

KERNELS = "op_impl/ai_core/tbe"
NEED_LIBES = {"add", "div", "log"}  # their graph code links libes_math.so, which the installer cannot load


def add_operator(folder, socs=("ascend950",), kernel="// a kernel\n"):
    """An operator's folder in a checkout. Only the SoCs that its definition names get a kernel."""
    files = {
        f"op_kernel/{'arch35' if 'ascend950' in socs else 'arch22'}/{folder.name}.h": kernel,
        f"op_host/{folder.name}_def.cpp": "".join(f'AICore().AddConfig("{soc}");\n' for soc in socs),
        f"op_host/{folder.name}_tiling.cpp": "// its tiling\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def operator_folders(checkout, names=None, experimental=False):
    found = checkout.glob("experimental/*/*/op_host" if experimental else "*/*/op_host")
    folders = {path.parent.name: path.parent for path in sorted(found)}
    missing = [name for name in names or () if name not in folders]
    if missing:
        place = "experimental" if experimental else "this depository"
        print("CMake Error at cmake/func.cmake:959 (message):")
        sys.exit(f"  Specified ops({','.join(missing)}) not found in {place}, please check --ops parameter")
    return [folders[name] for name in names or folders]


def pack_kernels(package, folders, soc="ascend950"):
    """Also for CANN's own, where `package` is opp/built-in."""
    for folder in filter(lambda folder: (folder / "op_kernel").is_dir(), folders):
        shutil.copytree(folder / "op_kernel", package / KERNELS / f"{package.name}_impl/ascendc" / folder.name)
        if any(f'"{soc}"' in path.read_text() for path in folder.glob("op_host/*_def.cpp")):
            binary = package / KERNELS / f"kernel/{soc}/{folder.name}_apt/kernel.o"
            config = package / KERNELS / f"kernel/config/{soc}/{folder.name}_apt.json"
            text = "".join(path.read_text() for path in sorted(folder.glob("op_kernel/**/*.*")))
            for path, content in ((binary, text), (config, "{}")):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content)


def pack(package, folders, soc):
    from tests.standin.packages import build_operators

    shutil.rmtree(package, ignore_errors=True)
    build_operators(package / "op_api/lib/libcust_opapi.so", package / "op_api/include", [f.name for f in folders])
    pack_kernels(package, folders, soc)


def register(package):
    config = package.parent / "config.ini"
    others = config.read_text().strip().partition("=")[2].split(",") if config.exists() else []
    config.write_text(f"load_priority={','.join(dict.fromkeys([package.name, *others]))}\n")


def install_package(package, checkout, names=None, soc="ascend950", experimental=False):
    """As if the user had built and installed it. Outside CANN's opp folder, that means with --install-path."""
    pack(package, operator_folders(checkout, names, experimental), soc)
    if package.parent.parent.name == "opp":
        register(package)


def build(repository, checkout, vendor, soc, ops="", experimental="", no_force=""):
    checkout = Path(checkout)
    print("-- CMAKE_CXX_FLAGS: -Wall -Werror\n-- Performing Test HAVE_ERROR_LIMIT - Failed", flush=True)
    folders = operator_folders(checkout, [name for name in ops.split(",") if name], bool(experimental))
    for path in (path for folder in folders for path in folder.glob("op_kernel/**/*.*")):
        if match := re.search("#error (.*)", path.read_text()):
            sys.exit(f"{path}:1:2: error: {match[1]}\n[ERROR] the kernel of {path.stem} was not built\nmake: Error 2")
    staged = checkout / f"build/packages/vendors/{vendor}_{repository.partition('-')[2]}"
    lists = "".join(path.read_text() for folder in folders for path in folder.glob("CMakeLists.txt"))
    needed = [one for name in re.findall(r"DEPENDENCIES (\w+)", lists) for one in operator_folders(checkout, [name])]
    needed = [folder for folder in needed if folder not in folders]
    pack(staged, folders if no_force else folders + needed, soc)
    os.system(os.environ.get("STANDIN_DURING_BUILD", "true"))
    for folder in folders + needed:  # CMake copies the sources last
        if (folder / "op_kernel").is_dir():
            copy = staged / KERNELS / f"{staged.name}_impl/ascendc" / folder.name
            shutil.copytree(folder / "op_kernel", copy, dirs_exist_ok=True)
    installer = checkout / f"build_out/cann-{repository}-{vendor}_linux-x86_64.run"
    installer.parent.mkdir(exist_ok=True)
    installer.write_text(f'#!/bin/bash\nexec {shlex.join([sys.executable, __file__, "install", str(staged)])} "$@"\n')
    installer.chmod(0o755)


def install(staged, *words):
    parser = argparse.ArgumentParser()
    parser.add_argument("--install-path")
    for switch in ("--quiet", "--force", "--install-for-all"):
        parser.add_argument(switch, action="store_true")
    flags, staged = parser.parse_args(words), Path(staged)
    with open(os.environ.get("STANDIN_CALLS", os.devnull), "a") as calls:
        print("install", *words, file=calls)
    root = flags.install_path or os.environ.get("ASCEND_CUSTOM_OPP_PATH") or os.environ["ASCEND_OPP_PATH"]
    package = Path(root, "vendors", staged.name)
    package.mkdir(parents=True, exist_ok=True)
    for folder in (package.parent, package):
        folder.chmod(0o755 if flags.install_for_all else 0o750)
    problem = os.environ.get("STANDIN_UNLOADABLE")
    if not problem and any(path.name in NEED_LIBES for path in staged.glob(f"{KERNELS}/*_impl/ascendc/*")):
        problem = "libes_math.so: cannot open shared object file: No such file or directory"
    if problem and not flags.force:
        print(f"[ops_custom] [ERROR] Failed to load libcust_opsproto_rt2.0.so, error message is {problem}.")
        sys.exit("[ops_custom] [ERROR] Shared library validation failed. Run this package again with --force.")
    for part in staged.iterdir():
        shutil.rmtree(package / part.name, ignore_errors=True)
        shutil.copytree(part, package / part.name, copy_function=shutil.copy)
    if not flags.install_path:
        register(package)
    print("SUCCESS")


if __name__ == "__main__":
    {"build": build, "install": install}[sys.argv[1]](*sys.argv[2:])
