"""Builds the stand-in's operator libraries. As a program, it is the custom package's installer."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
UNARY = "const aclTensor* x", "x, nullptr, out, 0, -1"
BINARY = "const aclTensor* x, const aclTensor* y", "x, y, out, 0, -1"
SCALED = "const aclTensor* x, const aclTensor* y, const aclScalar* alpha", "x, y, out, alpha->value, -1"
AMAX = "const aclTensor* x, const aclIntArray* axes, bool", "x, nullptr, out, 0, (int)axes->first"
SUM = AMAX[0] + ", aclDataType", AMAX[1]
LIBM = "acos acosh asin asinh atan atanh ceil cos cosh erf erfc exp expm1 floor log log1p sin sinh sqrt tan tanh trunc"
MAXIMUM = "isnan(x) || isnan(y) ? NAN : fmax(x, y)"

# The header's stem: its ops-math folder, signature and expression.
APIS = {
    **{name: (name, UNARY, f"{name}(x)") for name in LIBM.split()},
    "abs": ("abs", UNARY, "fabs(x)"),
    "neg": ("neg", UNARY, "-x"),
    "reciprocal": ("reciprocal", UNARY, "1 / x"),
    "round": ("round", UNARY, 'fault("ties_away") ? round(x) : rint(x)'),
    "rsqrt": ("rsqrt", UNARY, "1 / sqrt(x)"),
    "sign": ("sign", UNARY, "(x > 0) - (x < 0)"),
    "square": ("square", UNARY, "x * x"),
    "sigmoid": ("sigmoid", UNARY, "1 / (1 + exp(-x))"),
    "log2": ("log", UNARY, "log2(x)"),
    "log10": ("log", UNARY, "log10(x)"),
    "exp2": ("pow", UNARY, "exp2(x)"),
    "pow_tensor_tensor": ("pow", BINARY, "pow(x, y)"),
    "add": ("add", SCALED, "x + alpha * y"),
    "sub": ("sub", SCALED, "x - alpha * y"),
    "mul": ("mul", BINARY, "x * y"),
    "div": ("div", BINARY, "x / y"),
    "atan2": ("atan2", BINARY, "atan2(x, y)"),
    "maximum": ("maximum", BINARY, f'fault("drops_nan") ? fmax(x, y) : {MAXIMUM}'),
    "minimum": ("minimum", BINARY, MAXIMUM.replace("fmax", "fmin")),
    "reduce_sum": ("reduce_sum", SUM, "x + y"),
    "amax": ("reduce_max", AMAX, MAXIMUM),
}


def compile_library(path, source, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["g++", "-shared", "-fPIC", "-O1", f"-I{HERE}", f"-I{HERE / 'include'}", *flags, "-x", "c++", "-"]
    subprocess.run([*command, "-o", path], input=source, text=True, check=True)


def build_operators(library, headers, folders=None):
    headers.mkdir(parents=True, exist_ok=True)
    source = '#include <math.h>\n#include "standin.h"\n'
    for stem, (folder, (parameters, fields), expression) in APIS.items():
        if folders is None or folder in folders:
            api = "aclnn" + re.sub(r"(?:^|_)(.)", lambda match: match[1].upper(), stem)
            first = f"{api}GetWorkspaceSize({parameters}, aclTensor* out, uint64_t* bytes, aclOpExecutor** executor)"
            second = f"{api}(void* workspace, uint64_t, aclOpExecutor* executor, aclrtStream)"
            first, second = (f'extern "C" aclnnStatus {signature}' for signature in (first, second))
            (headers / f"aclnn_{stem}.h").write_text(f"{first};\n{second};\n")
            apply = f"[](double x, double y, double alpha) -> double {{ return {expression}; }}"
            source += f"{first} {{ return plan({{{fields}, {apply}}}, bytes, executor); }}\n"
            source += f"{second} {{ return launch(workspace, executor); }}\n"
    compile_library(library, source)


def install_package(path, folders=None):
    shutil.rmtree(path, ignore_errors=True)
    build_operators(path / "op_api/lib/libcust_opapi.so", path / "op_api/include", folders)
    for folder in folders or {folder for folder, _, _ in APIS.values()}:
        (path / "op_impl/ai_core/tbe/kernel/ascend950" / folder).mkdir(parents=True)


if __name__ == "__main__":
    install_package(Path(sys.argv[1]), sys.argv[2].split(","))
