"""The stand-in's aclnn functions: their headers, and libraries that hand their arguments to nnopbase.cpp."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
_SELF, _OTHER, _OUT = "const aclTensor* self", "const aclTensor* other", "aclTensor* out"
_UNARY, _BINARY = f"{_SELF}, {_OUT}", f"{_SELF}, {_OTHER}, {_OUT}"
_ALPHA = "const aclScalar* alpha"
_MATMUL = f"{_SELF}, const aclTensor* mat2, {_OUT}, int8_t cubeMathType"
_ADDMM = f"{_SELF}, const aclTensor* mat1, const aclTensor* mat2, const aclScalar* beta, {_ALPHA}, {_OUT}"
_ADDMM += ", int8_t cubeMathType"
_NAMED_ALIKE = """abs acos acosh asin asinh atan atanh ceil cos cosh erf erfc exp expm1 floor log log1p neg
reciprocal round rsqrt sigmoid sign sin sinh sqrt square tan tanh trunc"""


@dataclass(frozen=True)
class Function:
    name: str
    folder: str
    parameters: str
    header: str = ""  # between aclnn_ and .h, if that is not the folder
    launches: str = ""  # likewise

    @property
    def declaration(self):
        tail = "uint64_t* workspaceSize, aclOpExecutor** executor"
        second = "void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream"
        return (
            f"aclnnStatus aclnn{self.name}GetWorkspaceSize(\n    {self.parameters}, {tail});\n"
            f"aclnnStatus aclnn{self.name}({second});\n"
        )


# With the parameters of the real headers.
MATH = (
    *(Function(name.capitalize(), name, _UNARY) for name in _NAMED_ALIKE.split()),
    *(Function(name.capitalize(), name, _BINARY) for name in ("mul", "atan2", "maximum", "minimum")),
    *(Function(name.capitalize(), name, f"{_SELF}, {_OTHER}, {_ALPHA}, {_OUT}") for name in ("add", "sub")),
    Function("Div", "div", _BINARY, launches="real_div"),
    Function("Log2", "log", _UNARY, "log2"),
    Function("Log10", "log", _UNARY, "log10"),
    Function("Exp2", "pow", _UNARY, "exp2"),
    Function("PowTensorTensor", "pow", f"{_SELF}, const aclTensor* exponent, {_OUT}", "pow_tensor_tensor"),
    Function("InplaceExp", "exp", "aclTensor* selfRef"),
    Function("InplaceAdd", "add", f"const aclTensor* selfRef, {_OTHER}, {_ALPHA}"),
    Function("AddN", "add_n", f"const aclTensorList *tensors, {_OUT}"),
    Function("ReduceSum", "reduce_sum", f"{_SELF}, const aclIntArray* dims, bool keepDims, aclDataType dtype, {_OUT}"),
    Function("Amax", "reduce_max", f"{_SELF}, const aclIntArray* dim, bool keepDim, {_OUT}", "amax"),
)
NN = (
    *(Function(name, "mat_mul_v3", _MATMUL, "matmul") for name in ("Matmul", "MatmulWeightNz")),
    *(Function(name, "mat_mul_v3", _ADDMM, "addmm") for name in ("Addmm", "AddmmWeightNz")),
    Function("Softmax", "softmax_v2", f"{_SELF}, int64_t dim, {_OUT}", "softmax"),
    Function(
        "RmsNorm",
        "rms_norm",
        "const aclTensor *x, const aclTensor *gamma, double epsilon, const aclTensor *yOut, const aclTensor *rstdOut",
    ),
    Function(
        "Gather",
        "gather_elements_v2",
        f"{_SELF}, const int64_t dim, const aclTensor* index, {_OUT}",
        "gather",
        "gather_elements",
    ),
)


def compile_library(path, source, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["g++", "-shared", "-fPIC", f"-I{HERE}", f"-I{HERE / 'include'}", "-x", "c++", "-", *flags]
    subprocess.run([*command, "-o", path], input=source, text=True, check=True)


def write_headers(functions, folder_of):
    texts = {}
    for function in functions:
        path = folder_of(function) / f"aclnn_{function.header or function.folder}.h"
        texts[path] = texts.get(path, "") + function.declaration
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#pragma once\n#include "aclnn/acl_meta.h"\nextern "C" {{\n{text}}}\n')


def _definitions(header_text, kernel=""):
    source = ""
    header_text = re.sub(r"//.*|(?s:/\*.*?\*/)", "", header_text)
    for function, parameters in re.findall(r"(aclnn\w+)GetWorkspaceSize\s*\(([^)]*)\)", header_text):
        *names, size, executor = re.findall(r"(\w+)\s*(?:,|$)", parameters)
        source += f"""extern "C" aclnnStatus {function}GetWorkspaceSize({parameters}) {{
          const Argument all_[] = {{{", ".join(names)}}};
          return standin_plan("{function}", "{kernel}", "{" ".join(names)}", all_, {len(names)}, {size}, {executor});
        }}
        extern "C" aclnnStatus {function}(void* workspace, uint64_t bytes, aclOpExecutor* executor, aclrtStream) {{
          return standin_run(workspace, bytes, executor);
        }}\n"""
    return source


def build_operators(library, headers, folders):
    """The functions of these folders of a checkout."""
    functions = [function for function in (*MATH, *NN) if function.folder in folders]
    headers.mkdir(parents=True, exist_ok=True)
    write_headers(functions, lambda function: headers)
    source = "".join(_definitions(f.declaration, f.launches or f.folder) for f in functions)
    compile_library(library, f'#include "standin.h"\n{source}')


def build_functions(library, headers):
    """Whatever functions these header files declare. They need no kernel."""
    source = "".join(_definitions(Path(header).read_text(errors="replace")) for header in headers)
    compile_library(library, f'#include "standin.h"\n{source}')
