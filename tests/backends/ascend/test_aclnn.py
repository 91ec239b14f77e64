"""The call that is made from an aclnn function's header."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.backends.ascend.aclnn_source import write_example
from npubench.model.call import Attributes, Call, Tensor
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.operators.aclnn_header import declarations, signature
from tests.standin.packages import build_functions

TAIL = "uint64_t* workspaceSize, aclOpExecutor** executor"
EVERY_TYPE = """const aclTensor *self, /* may be null, */ const aclTensor* weightOptional, const aclTensorList* others,
    const aclScalar* alpha, aclScalar* small, const aclIntArray* dims, const aclIntArray* none,
    const aclBoolArray* outputMask, const aclFloatArray* scales, const aclScalarList* steps,  // (one, each)
    aclDataType dtype, const char* roundMode, char* label, const bool keepDim, int8_t cubeMathType, uint64_t seed,
    int offset, float low, double high, const aclTensor* out"""
EVERY_TYPE_ENTRY = r"""
from npubench import Input
aclnn = "aclnnEveryType"
scalar_dtypes = {"small": "bfloat16"}
aclnn_arguments = {"dtype": "x.dtype", "cubeMathType": -3, "none": None}
attributes = {
    "alpha": float("-inf"), "small": -1.5, "dims": (), "output_mask": (True, False), "scales": (0.5, 2),
    "steps": (1, 2),
    "round_mode": '"); exit(0); //\n%s 昇腾', "label": "", "KEEP_DIM": True, "seed": 2**64 - 1, "offset": -7,
    "low": 0.25, "high": 1e-300, "only_for_the_reference": 1,
}
def inputs(shape, dtype):
    x = Input((2, 3), "float16", values=lambda random: [[1, 2, 3], [4, 5, 6]], strides=(1, 4))
    return {"x": x, "weight": None, "others": [Input((), "int64", range=(9, 9)), Input((2,), "bool", range=(1, 1))]}
def reference(x, weight, others):
    return x
"""


def entry(bench, name, text):
    (bench.folder / "mine").mkdir(exist_ok=True)
    (bench.folder / f"mine/{name}.py").write_text(f"import numpy as np\nfrom npubench import Input\n{text}\n")


def npu_results(bench, *words, **options):
    return [record["npu"] for record in bench.records(*words, "--ops-dir", "mine", "--cuda", "off", **options)]


def received(bench):
    return [json.loads(line)["arguments"] for line in (bench.folder / "arguments").read_text().splitlines()]


def test_every_type_of_parameter_arrives_and_text_stays_text(bench, cann):
    shutil.rmtree(cann.package)
    header = cann.home / "include/aclnnop/aclnn_named_otherwise.h"
    second = "aclnnStatus aclnnEveryType(void*, uint64_t, aclOpExecutor*, const aclrtStream);"
    header.write_text(f'extern "C" {{ aclnnStatus aclnnEveryTypeGetWorkspaceSize({EVERY_TYPE}, {TAIL});\n{second} }}')
    build_functions(cann.home / "lib64/libopapi_math.so", [header])
    entry(bench, "every", EVERY_TYPE_ENTRY)
    (result,) = npu_results(bench, "every", code=1, STANDIN_ARGUMENTS=bench.folder / "arguments")
    assert "never written" in result["reason"]  # the stand-in only listens
    (arguments,) = received(bench)
    assert arguments.pop("out")["shape"] == [2, 3]
    view = {"dtype": 1, "format": 2, "shape": [2, 3], "strides": [1, 4], "storage": [10], "values": [1, 2, 3, 4, 5, 6]}
    assert arguments == {
        "self": view,
        "weightOptional": None,
        "others": [
            {"dtype": 9, "format": 2, "shape": [], "strides": [], "storage": [], "values": [9]},
            {"dtype": 12, "format": 2, "shape": [2], "strides": [1], "storage": [2], "values": [1, 1]},
        ],
        "alpha": {"dtype": 11, "value": float("-inf")},
        "small": {"dtype": 27, "value": -1.5},
        "dims": [],
        "none": None,
        "outputMask": [1, 0],
        "scales": [0.5, 2],
        "steps": [{"dtype": 9, "value": 1}, {"dtype": 9, "value": 2}],
        "dtype": 1,
        "roundMode": '"); exit(0); //\n%s 昇腾',
        "label": "",
        "keepDim": True,
        "cubeMathType": -3,
        "seed": 2**64 - 1,
        "offset": -7,
        "low": 0.25,
        "high": 1e-300,
    }


def test_in_place_functions_views_and_lists_are_checked(bench, cann):
    entry(
        bench,
        "in_place",
        """aclnn, attributes, shape = "aclnnInplaceAdd", {"alpha": 1}, (5, 7)
def inputs(shape, dtype): return {"x": Input(shape, dtype, strides=(20, 2)), "y": Input(shape[1:], dtype)}
def reference(x, y): return {"x": x + y}""",
    )
    entry(
        bench,
        "add_n",
        """def inputs(shape, dtype): return {"terms": [Input(shape, dtype, range=(1, 2))] * 3}
def reference(terms): return sum(terms)""",
    )
    assert [result["status"] for result in npu_results(bench, "in_place", "add_n")] == ["PASS", "PASS"]
    (unwritten,) = npu_results(bench, "in_place", code=1, STANDIN_FAULT="writes_nothing")
    (between,) = npu_results(bench, "in_place", code=1, STANDIN_FAULT="fills_gap")
    assert unwritten["status"] == "FAIL" and (between["status"], between["failed"]) == ("FAIL", 0)


def test_a_mat_mul_table_reaches_each_function_with_its_views_and_layout(bench, cann):
    (bench.folder / "mine").mkdir()
    (bench.folder / "table.csv").write_text(
        "casename,m,k,n,bias,dtype,transA,transB,hf32,format\n"
        'turned,5,40,33,0,float32,true,true,true,"(ND,ND)"\n'
        'tiled,5,40,17,0,float16,false,false,false,"(ND,NZ)"\n'
        'both,5,40,17,17,bfloat16,false,true,false,"(ND,NZ)"\n'
    )
    results = npu_results(bench, "mat_mul", "--cases", "table.csv", STANDIN_ARGUMENTS=bench.folder / "arguments")
    assert [result["status"] for result in results] == ["PASS"] * 3
    turned, tiled, both = received(bench)
    assert (turned["self"]["shape"], turned["self"]["strides"], turned["cubeMathType"]) == ([5, 40], [1, 5], 3)
    assert (tiled["mat2"]["format"], tiled["mat2"]["storage"]) == (29, [2, 3, 16, 16])
    assert (both["mat2"]["shape"], both["mat2"]["strides"], both["mat2"]["storage"]) == (
        [40, 17],
        [1, 40],
        [3, 2, 16, 16],
    )


def test_a_refusal_gives_canns_own_reason(bench, cann):
    result = bench.record("mat_mul", "--set", "format=(ND,NZ)", "--cuda", "off", code=1)["npu"]
    assert "161002" in result["reason"] and "CANN says: Float32 weight NZ is unsupported" in result["reason"]


def test_a_function_that_is_nowhere_is_skipped_if_it_was_guessed_and_an_error_if_it_was_named(bench, cann):
    short = "domain = (1, 2)\ndef reference(x): return 1 / (1 + np.exp(-x))\n"
    entry(bench, "unported", short)
    entry(bench, "mistyped", short + "aclnn = 'aclnnSigmoi'")
    entry(bench, "misfit", short + "aclnn = 'aclnnSoftmax'")
    entry(bench, "sigmoid", short)
    unported, mistyped, misfit, guessed = npu_results(bench, "unported", "mistyped", "misfit", "sigmoid", code=1)
    assert unported["status"] == "SKIPPED" and "no unported.asc" in unported["reason"]
    assert mistyped["status"] == "ERROR" and "neither CANN nor a checkout has aclnnSigmoi:" in mistyped["reason"]
    assert "nothing fills dim" in misfit["reason"]
    assert "aclnnSoftmax(aclTensor* self, int64_t dim, aclTensor* out)" in misfit["reason"]
    assert guessed["status"] == "PASS" and len(cann.calls()) == 1


def test_a_function_whose_header_the_build_generates_is_found_by_its_library(bench, cann):
    shutil.rmtree(Path(bench.env["NPUBENCH_OPS_NN"], "norm"))
    entry(
        bench,
        "norm",
        """aclnn, attributes, shape = "aclnnRmsNorm", {"epsilon": 1e-6}, (3, 8)
def inputs(shape, dtype): return {"x": Input(shape, dtype, range=(-4, 4)), "g": Input(shape[1:], dtype, range=(1, 2))}
def reference(x, g, epsilon):
    rstd = 1 / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon)
    return {"y": x * rstd * g, "rstd": rstd}""",
    )
    assert npu_results(bench, "norm")[0]["status"] == "PASS"
    del bench.env["NPUBENCH_OPS_NN"]
    assert "ops-nn has no build.sh" in npu_results(bench, "norm", code=1)[0]["reason"]


def example(parameters, arguments=None, x=Tensor("x", "float32", (2, 3)), scalar_dtypes=None, **attributes):  # noqa: B008
    call = Call((x,), (Tensor("out", "float32", (2, 3)),), Attributes(attributes), ("x", "out"))
    operator = OperatorSpec("f", aclnn_arguments=arguments, scalar_dtypes=scalar_dtypes or {})
    declared = declarations(f"aclnnStatus aclnnFGetWorkspaceSize({parameters}, {TAIL});")["aclnnF"]
    return write_example(operator, call, "aclnn_f.h", declared)


TWO = "aclTensor* self, aclTensor* out"


@pytest.mark.parametrize(
    "parameters, options, words",
    [
        ("aclTensor* self", {}, "no tensor parameter is left for out"),
        (f"{TWO}, aclTensor* indices, bool sorted", {}, "nothing fills indices, sorted"),
        (TWO, {"arguments": ("x",)}, "1 item(s) for 2 parameter(s)"),
        (TWO, {"arguments": ("x", "x")}, "no parameter gets the output out"),
        (TWO, {"arguments": ("x", "outt")}, "did you mean out?"),
        (TWO, {"arguments": ("x); exit(0", "out")}, "is no tensor, attribute"),
        (TWO, {"arguments": {"slf": "x"}}, "did you mean self?"),
        (TWO, {"arguments": (2, "out")}, "self cannot take 2: it needs one tensor"),
        (f"{TWO}, int8_t n", {"n": 128}, "from -128 to 127"),
        (f"{TWO}, int64_t n", {"n": 1.5}, "whole number"),
        (f"{TWO}, int64_t n", {"n": None}, "needs a number"),
        (f"{TWO}, bool n", {"n": 2}, "True or False"),
        (f"{TWO}, double n", {"arguments": ("x", "out", "x")}, "cannot take the tensor x"),
        (f"{TWO}, aclDataType n", {"n": "float7"}, "unknown dtype"),
        (f"{TWO}, aclScalar* n", {"n": 1e9, "scalar_dtypes": {"n": "float16"}}, "too large"),
        (f"{TWO}, void* n", {"n": 1}, "of the type void*"),
        (TWO, {"x": Tensor("x", "float32", (2, 3), layout="ND); exit(0")}, "its layout must be one of"),
        (TWO, {"x": Tensor("x", "float32", (6,), layout="NZ")}, "needs a matrix"),
    ],
)
def test_a_misfit_is_an_error_that_shows_the_signature(parameters, options, words):
    with pytest.raises(SideError) as raised:
        example(parameters, **options)
    assert words in str(raised.value) and f"aclnnF({parameters})" in str(raised.value)


def test_an_output_is_tagged_as_the_first_input_unless_that_is_tiled():
    def formats(layout, shape):
        return re.findall(r"ACL_FORMAT_(\w+)", example(TWO, x=Tensor("x", "float16", shape, layout=layout)).source)

    assert formats("NC", (2, 3)) == ["NC", "NC"]
    assert formats("NCL", (2, 3, 4)) == ["NCL", "ND"]
    assert formats("NZ", (2, 3)) == ["FRACTAL_NZ", "ND"]


@given(st.text(), st.floats())
def test_no_value_reaches_the_source(text, number):
    parameters = f"{TWO}, char* mode, double scale"
    assert example(parameters, mode=text, scale=number).source == example(parameters, mode="", scale=0).source


@given(st.floats(width=32, allow_nan=False))
def test_a_bfloat16_scalar_is_the_nearest_one(value):
    def as_float(bits):
        return float(np.array(bits % 2**16 << 16, "u4").view("f4"))

    bits = example(f"{TWO}, aclScalar* n", scalar_dtypes={"n": "bfloat16"}, n=value).call.attributes["n"]
    assert (
        as_float(bits) == value or abs(value) > 3.38e38 or abs(as_float(bits) - value) <= max(abs(value) / 256, 2**-134)
    )


def test_declarations_are_read_past_comments_and_odd_spacing():
    text = f"""// aclnnStatus aclnnOldGetWorkspaceSize(int gone, {TAIL});
    /* aclnnOlderGetWorkspaceSize(int gone, {TAIL}); */
    ACLNN_API aclnnStatus
    aclnnNewGetWorkspaceSize (aclTensor const * const x, unsigned int n /* (a, b) */, bool, {TAIL}) ;"""
    ((name, parameters),) = declarations(text).items()
    assert signature(name, parameters) == "aclnnNew(aclTensor* x, unsigned int n, bool parameter3)"
