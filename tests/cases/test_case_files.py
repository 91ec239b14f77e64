"""Huawei's case files: reading, binding, sampling, and the run against PyTorch."""

import importlib.util
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import npubench
from npubench.cases.atk.arguments import arguments_of
from npubench.cases.atk.case_file import read_case_file
from npubench.model.errors import UsageError
from npubench.model.request import Request
from npubench.operators.loader import Registry
from npubench.operators.pytorch.reference import PytorchReference
from npubench.system.progress import Progress
from tests.standin.installer import install_package

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")


def tensor(dtype="fp32", shape=(3, 5), values=(-5, 5), name=""):
    return {"name": name, "type": "tensor", "dtype": dtype, "shape": list(shape), "range_values": values}


def scalar(name, dtype, value):
    return {"name": name, "type": "scalar", "dtype": dtype, "shape": None, "range_values": value}


def attribute(name, dtype, value):
    return {**scalar(name, dtype, value), "type": "attr"}


def numbers(name, *values):
    return [{**scalar(name, "int", value), "type": "attrs"} for value in values]


def write(folder, aclnn, name, *cases, api_type="function", header=None):
    """As a checkout has it, in the operator's own folder."""
    own = folder / "math" / aclnn.lower()
    path = own / f"tests/st/aclnn{aclnn}/atk_aclnn{aclnn}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    common = {"name": name, "aclnn_name": aclnn, "api_type": api_type}
    path.write_text(json.dumps([{"id": n, **common, "inputs": inputs} for n, inputs in enumerate(cases)]))
    if header:
        (own / "op_api").mkdir(exist_ok=True)
        declared = f"aclnnStatus aclnn{aclnn}GetWorkspaceSize({header}, uint64_t* size, aclOpExecutor** executor);"
        (own / "op_api/aclnn_own.h").write_text(declared)
    return path


def read(path, sample=None):
    registry = Registry()
    return [(case, registry.of_case(case)) for case in read_case_file(str(path), Request(), registry, sample)]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return lambda *file, **more: npubench.run(cases=str(write(tmp_path, *file, **more)), npu="off")


def test_a_file_is_found_by_its_name_and_runs_on_both_sides(bench, cann):
    sum_of = lambda dtype, shape: [tensor(dtype, shape), tensor(dtype, shape), scalar("alpha", "fp32", 1)]  # noqa: E731
    write(
        cann.checkout, "Add", "torch.add", sum_of("fp16", (7, 9)), sum_of("fp32", (1 << 22,)), sum_of("complex64", (4,))
    )
    small, large, lacking = bench.records("aclnnAdd")
    assert (small["npu"]["status"], small["cuda"]["status"], small["cuda"]["checked"]) == ("PASS", "PASS", 63)
    assert (small["cuda"]["backend"], small["cuda"]["kernel"]) == ("torch", "aten::add.Tensor")
    assert (large["npu"]["status"], large["cuda"]["status"]) == ("SKIPPED", "PASS")
    assert "too large" in large["npu"]["reason"]
    assert lacking["npu"]["reason"] == lacking["cuda"]["reason"] == "the dtype complex64 is not supported"
    bench.assert_nothing_left()


def test_the_command_that_a_stale_result_names_rebuilds_the_package(bench, cann):
    write(cann.checkout, "Exp", "torch.exp", [tensor()])
    install_package(cann.package, cann.checkout, ["exp"])
    (cann.checkout / "math/exp/op_kernel/arch35/exp.h").write_text("// edited")
    assert "`build --npu simulator aclnnExp`" in bench.record("aclnnExp", "--cuda", "off", code=1)["npu"]["reason"]
    assert "NPU   PASS" in bench("build", "--npu", "simulator", "aclnnExp", "--cuda", "off").stdout


def test_a_wrong_npu_kernel_fails(bench, cann):
    path = write(bench.folder, "Round", "torch.round", [tensor("fp16", (4000,), (-200, 200))])
    record = bench.record("--cases", path, code=1, STANDIN_FAULT="ties_away")
    assert (record["npu"]["status"], record["cuda"]["status"]) == ("FAIL", "PASS")


@pytest.mark.parametrize(
    "aclnn, name, inputs, outputs",
    [
        ("Div", "torch.div", [tensor("int32"), tensor("int32", values=(1, 9))], {"out": ("float32", (3, 5))}),
        ("Mul", "torch.mul", [tensor("fp16"), tensor("bf16", (5,))], {"out": ("float32", (3, 5))}),
        ("Mul", "torch.mul", [tensor("fp16"), tensor("fp32", ())], {"out": ("float16", (3, 5))}),
        ("GtScalar", "torch.gt", [tensor("bf16"), scalar("", "fp32", (-5, 5))], {"out": ("bool", (3, 5))}),
        ("Sum", "torch.sum", [tensor("int8"), numbers("dim", 0)], {"out": ("int64", (5,))}),
        ("Sum", "torch.sum", [tensor(), attribute("dtype", "int", 1)], {"out": ("float16", ())}),
        ("Equal", "torch.equal", [tensor(), tensor()], {"out": ("bool", (1,))}),
        ("Eye", "torch.eye", [attribute("n", "int", 2), attribute("m", "int", 3)], {"out": ("float32", (2, 3))}),
        ("Cat", "torch.cat", [[tensor("fp16", (2,)), tensor("fp32", (3,))]], {"out": ("float32", (5,))}),
        ("InplaceFill", "torch.Tensor.fill_", [tensor("int16"), scalar("", "int16", 7)], {"self": ("int16", (3, 5))}),
        (
            "NanToNum",
            "torch.nan_to_num",
            [tensor(values=["nan"]), attribute("nan", "float32", 2.5)],
            {"out": ("float32", (3, 5))},
        ),
        (
            "MaxDim",
            "torch.max",
            [tensor(values=["-inf", "inf"]), attribute("dim", "int", -1)],
            {"values": ("float32", (3,)), "indices": ("int64", (3,))},
        ),
    ],
)
def test_outputs_follow_pytorchs_promotion(run, aclnn, name, inputs, outputs):
    (record,) = run(aclnn, name, inputs)
    assert record.cuda.status == "PASS", record.cuda.reason
    assert {out.name: (out.dtype, out.shape) for out in record.call.outputs} == outputs


def test_with_a_script_the_aclnn_name_decides_and_the_script_does_not_run(run, tmp_path):
    inputs = [tensor(values=1, name="input"), tensor(values=10, name="other"), scalar("alpha", "int32", 2)]
    (write(tmp_path, "Rsub", "", []).parent / "executor_aclnnRsub.py").write_text(f"open('{tmp_path}/ran', 'w')")
    (record,) = run("Rsub", "torch.sub", inputs, api_type="function_rsub")
    assert (record.cuda.status, record.cuda.outputs[0]) == ("PASS", 8)
    assert not (tmp_path / "ran").exists()


def test_a_case_that_cannot_run_is_skipped_and_the_others_run(run):
    def case(*more, **first):
        return [tensor(**first), attribute("dim", "int", 0), *(more or [tensor("int64", (2, 5), (0, 2))])]

    cases = case(shape=(0, 5)), case(tensor("int64", (2, 5), (7, 9))), case(values="null"), [{"type": "tensor"}], case()
    empty, refused, absent, broken, good = (record.cuda for record in run("Gather", "torch.gather", *cases))
    assert [side.status for side in (empty, refused, absent, broken, good)] == ["SKIPPED"] * 4 + ["PASS"]
    assert "empty tensor" in empty.reason and "out of bounds" in refused.reason
    assert "leaves out self" in absent.reason and "has no 'range_values'" in broken.reason


@pytest.mark.parametrize("name, more", [("torch.bernoulli", []), ("aclnn.dropout", [attribute("seed", "int", 1)])])
def test_random_operators_are_skipped(tmp_path, name, more):
    ((case, _),) = read(write(tmp_path, "Bernoulli", name, [tensor(), *more]))
    assert "random operator" in case.skipped


@pytest.mark.parametrize(
    "name",
    [
        *("torch.load", "torch.save", "torch.hub.load", "torch.from_file", "torch.ops.aten.from_file", "os.system"),
        *("torch.ops.load_library", "torch.__import__", "torch.abs.__call__", "torch.as_strided", "torch.empty_like"),
        "torch.abs(__import__('os'))",
    ],
)
def test_a_name_reaches_only_tensor_operators(tmp_path, name):
    with pytest.raises(UsageError, match="not one of PyTorch's tensor operators. An entry with `aclnn` and `pytorch`"):
        read(write(tmp_path, "Abs", name, [attribute("", "string", "file")]))


@pytest.mark.parametrize(
    "aclnn, name, inputs, reason",
    [
        ("GatherV2", "tf.gather", [tensor(), attribute("dim", "int", 0), tensor("int64")], "only its executor script"),
        ("Flatten", "aclnnFlatten", [tensor(), attribute("axis", "int", 1)], "fit no signature"),
        ("DivMod", "torch.div", [tensor(), tensor(), attribute("mode", "int", 1)], "only its executor script"),
        ("Scatter", "scatter", [tensor(), attribute("dim", "int", 0), tensor("int64"), tensor()], "no single right"),
    ],
)
def test_a_binding_is_never_guessed(tmp_path, aclnn, name, inputs, reason):
    with pytest.raises(UsageError, match=reason):
        read(write(tmp_path, aclnn, name, inputs, api_type="script"))


def test_the_header_places_the_outputs_and_refuses_a_misfit(tmp_path):
    inputs = [tensor("fp16", (2, 3)), tensor("fp16", (3, 2)), attribute("cubeMathType", "int", 1)]
    header = "const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType"
    ((_, operator),) = read(write(tmp_path, "Mm", "torch.mm", inputs, header=header))
    assert operator.aclnn_arguments == ("self", "mat2", "out", "cubeMathType")
    with pytest.raises(UsageError, match=r"do not fit the aclnn function's parameters \(self, mat2, out, cubeMathType"):
        read(write(tmp_path, "Mm", "torch.mm", inputs[:2], header=header))


def test_format_gives_the_layouts_and_a_scalar_keeps_its_dtype(tmp_path):
    inputs = [tensor(), tensor(), scalar("alpha", "bf16", 0.1), attribute("format", "non_param", "NCL_ND")]
    ((case, operator),) = read(write(tmp_path, "Add", "torch.add", inputs))
    assert [given.layout for given in operator.inputs((), "").values()] == ["NCL", "ND"]
    assert (case.attributes, operator.scalar_dtypes) == ({"alpha": 0.10009765625}, {"alpha": "bfloat16"})


def test_a_sample_is_spread_small_and_the_same_every_time(tmp_path):
    cases = [
        [tensor(dtype, shape), attribute("dim", "int", dim)]
        for dtype in ("complex64", "fp32", "fp16", "int32")
        for shape in ((70000,), (9,), (8,), (3, 4), (2, 3, 4))
        for dim in (0, -1)
    ]
    path = write(tmp_path, "Cumsum", "torch.cumsum", *cases)
    picked = [case for case, _ in read(path, 3)]
    assert sorted(case.dtype for case in picked) == ["float16", "float32", "int32"]
    assert [case.shape for case in picked] == [(8,), (3, 4), (2, 3, 4)]
    assert {case.attributes["dim"] for case in picked} == {0, -1}
    assert picked == [case for case, _ in read(path, 3)]
    assert len({case.work for case, _ in read(path)}) == len(read(path, 1000)) == 40


@pytest.mark.parametrize(
    "text, reason",
    [
        ('[{"name": "torch.abs", "inputs": [{"na', "cut off"),
        ("", "cut off"),
        ("[" * 100_000, "not JSON"),
        ('{"inputs": []}', "no case file"),
        ("[]", "no case file"),
        (None, "limit of 64 MB"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_by_its_name(tmp_path, text, reason):
    with open(tmp_path / "bad.json", "w") as file:
        file.truncate(1 << 33) if text is None else file.write(text)
    with pytest.raises(UsageError, match=f"bad.json: .*{reason}"):
        read(tmp_path / "bad.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = write(tmp_path, "Abs", "torch.abs", [tensor()])
    ((plain, _),) = read(path)
    path.write_bytes(path.read_text().replace('"id"', '"note": "边界用例，检查绝对值", "id"').encode(encoding))
    assert read(path)[0][0] == plain


WORDS = st.sampled_from(["tensor", "scalar", "attr", "fp16", "uint8", "bool", "string", "inf", "nan", "null", "format"])
FIELDS = st.sampled_from(["name", "type", "dtype", "shape", "range_values", "mean", "std", "format"])
JUNK = st.recursive(
    st.none() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner),
    max_leaves=5,
)


@given(st.sampled_from([tensor(), scalar("x", "fp16", 1), attribute("x", "int", 1)]), FIELDS, JUNK)
def test_any_input_is_read_or_refused(item, field, junk):
    try:
        assert len(arguments_of({"inputs": [{**item, field: junk}]}, 0)) <= 1
    except UsageError as error:
        assert str(error)


def reference(folder, function, arrays, *more, dtypes=None):
    dtypes = dtypes or dict.fromkeys(arrays, "float32")
    ((case, operator),) = read(write(folder, "Own", function, [*map(tensor, dtypes.values()), *more]))
    arrays = {name: np.array(values, np.float64) for name, values in arrays.items()}
    return PytorchReference(operator, arrays, dtypes, case.attributes, 60, Progress())


def is_right(reference, name, got):
    return np.array_equal(reference.closest(name, np.array(got)), got)


def test_tied_indices_may_come_in_any_order_but_once_each(tmp_path):
    values = {"self": [[2, 1, 2, math.nan, math.nan]]}
    unstable = reference(tmp_path, "torch.sort", values)
    assert is_right(unstable, "indices", [[1, 0, 2, 3, 4]]) and is_right(unstable, "indices", [[1, 2, 0, 4, 3]])
    for wrong in ([1, 2, 2, 3, 4], [0, 1, 2, 3, 4], [1, 0, 2, 3, 5], [1, 0, 2, 3, -1]):
        assert not is_right(unstable, "indices", [wrong])
    stable = reference(tmp_path, "torch.sort", values, attribute("stable", "bool", True))
    assert not is_right(stable, "indices", [[1, 2, 0, 3, 4]])


def test_argmax_may_name_any_maximum_and_cummax_none_ahead(tmp_path):
    values, dim = {"self": [[7, 3], [7, 4], [1, 4]]}, attribute("dim", "int", 0)
    argmax = reference(tmp_path, "torch.argmax", values, dim)
    assert is_right(argmax, "out", [1, 2]) and not is_right(argmax, "out", [2, 2])
    assert is_right(reference(tmp_path, "torch.argmax", values), "out", 2)
    cummax = reference(tmp_path, "torch.cummax", values, dim)
    assert is_right(cummax, "indices", [[0, 0], [0, 1], [0, 1]])
    assert not is_right(cummax, "indices", [[1, 0], [1, 1], [1, 2]])


def test_a_jump_has_two_answers_only_where_float32_cannot_tell_the_side(tmp_path):
    # The first quotient is 9.99999985, which float32 rounds to 10. The second is exactly 3.
    floored = reference(tmp_path, "torch.floor_divide", {"self": [1, 6], "other": np.float32([0.1, 2])})
    assert is_right(floored, "out", [9, 3]) and is_right(floored, "out", [10, 3])
    assert not is_right(floored, "out", [9, 2]) and not is_right(floored, "out", [8, 3])
    floor = reference(tmp_path, "torch.floor", {"self": [2, 2 - 2**-23]})
    assert not is_right(floor, "out", [1, 1]) and not is_right(floor, "out", [2, 2])
    greater = reference(tmp_path, "torch.gt", {"self": [2], "other": [2]})
    assert not is_right(greater, "out", [True])


def test_a_scalar_may_be_rounded_to_the_tensors_dtype(tmp_path):
    values, dtypes = {"self": np.float16([0.1, 0.1001])}, {"self": "float16"}
    equal = reference(tmp_path, "torch.eq", values, scalar("", "fp32", 0.1), dtypes=dtypes)
    assert is_right(equal, "out", [True, False]) and is_right(equal, "out", [False, False])
    assert not is_right(equal, "out", [True, True])


def test_list_all_says_what_can_run_and_sees_an_edit(bench):
    def listed():
        rows = bench.jsonl("list", "--all", "--ops-math", bench.folder)
        return {row["op"]: row["inputs"] or row["problem"] for row in rows if row["kind"] == "case file"}

    write(bench.folder, "Abs", "torch.abs", [tensor()], [tensor("complex64")])
    write(bench.folder, "Fused", "fused", [tensor()], api_type="script")
    first = listed()
    assert first["aclnnAbs"] == "1 of 2 cases" and "executor script" in first["aclnnFused"]
    write(bench.folder, "Abs", "torch.abs", [tensor()])
    assert listed() == {**first, "aclnnAbs": "1 of 1 cases"}


def test_list_shows_a_broken_entry_beside_the_others(bench):
    (bench.folder / "bad.py").write_text("domain = (0, 1)\nreference = 1 / 0\n")
    rows = {row["op"]: row for row in bench.jsonl("list", "--ops-dir", bench.folder)}
    assert "ZeroDivisionError" in rows["bad"]["problem"]
    assert [rows["add"][key] for key in ("kind", "check", "aclnn")] == ["binary", "exact", "aclnnAdd"]


def test_a_case_past_the_limit_of_a_reference_is_skipped_and_the_others_run(run):
    cases = ([tensor(shape=(size,))] * 2 for size in (5, (1 << 27) + 1))
    small, large = run("Mul", "torch.mul", *cases)
    assert (small.cuda.status, large.cuda.status) == ("PASS", "SKIPPED")
    assert large.cuda.reason == "its inputs have 268,435,458 elements, past the limit of 256M (2^28)"
