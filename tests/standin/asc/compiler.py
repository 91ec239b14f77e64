"""A stand-in for bisheng. It takes the flags that Huawei's compile guide lists, and lets GCC do the work."""

import os
import re
import subprocess
import sys

HOME = os.environ["ASCEND_HOME_PATH"]
OWN_FLAGS = ("--npu-arch=", "--run-mode=", "--enable-simt", "--asc-aicore-lang", "-O")


def gcc(*arguments, **options):
    """Not g++: Huawei's samples name stdc++ among their libraries."""
    done = subprocess.run(["gcc", *arguments], stdout=subprocess.PIPE, **options)
    if done.returncode:
        sys.exit(1)
    return done.stdout


def take(words, flag):
    at = words.index(flag)
    return words.pop(at) and words.pop(at)


def compile_object(words, is_twin):
    if not {"--npu-arch=dav-3510", "--npu-arch=dav-2201"} & set(sys.argv):
        sys.exit("bisheng: error: --npu-arch is required")
    if "--enable-simt" in sys.argv and os.environ.get("STANDIN_BISHENG") == "9.0.0":
        sys.exit("bisheng: error: unsupported option '--enable-simt'")
    if calls := os.environ.get("STANDIN_CALLS"):
        with open(calls, "a") as file:
            print("bisheng", *sys.argv[1:], file=file)
    output = take(words, "-o")
    words.remove("-c")
    words += ["-isystem", f"{HOME}/asc/include", "-isystem", f"{HOME}/include", "-include", "standin_language.h"]
    words += [f"-D__NPU_ARCH__={2201 if '--npu-arch=dav-2201' in sys.argv else 3510}"]
    words += ["-DASCENDC_CPU_DEBUG=1"] if is_twin else []
    words += ["-D__NPU_COMPILER_INTERNAL_PURE_SIMT__"] if "--enable-simt" in sys.argv else []
    words += ["-MF", output[:-1] + "d"] if "-MD" in words and "-MF" not in words else []
    text = gcc("-std=c++17", "-E", "-x", "c++", *words)
    if command := os.environ.get("STANDIN_WHILE_COMPILING"):
        subprocess.run(command, shell=True, check=True)
    text = re.sub(rb"<<<(.*?)>>>", rb"% standin::Grid(\1)", text, flags=re.S)
    gcc("-std=c++17", "-g1", "-fPIC", "-ffp-contract=off", "-x", "c++-cpp-output", "-c", "-", "-o", output, input=text)


def main():
    is_twin = "--run-mode=cpu" in sys.argv
    words = [word for word in sys.argv[1:] if not word.startswith(OWN_FLAGS)]
    if "-c" in words:
        compile_object(words, is_twin)
    else:
        gcc("-Wl,--no-as-needed", *words, *([] if is_twin else [f"-L{HOME}/lib64", "-lascendcl"]))


main()
