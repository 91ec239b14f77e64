"""Shapes and case tables, as people write and save them."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.cases.cell_values import literal
from npubench.cases.flags import chosen_cases
from npubench.model.case import InputChoice
from npubench.model.errors import UsageError
from npubench.model.request import Request
from npubench.model.shapes import MAX_ELEMENTS, as_matrix, parse_shape
from npubench.operators.calls import arguments_of
from npubench.operators.loader import Registry
from tests.conftest import ROOT

TABLE = 'casename,op,shape,dtype,rtol\n指数,exp,"1,024",fp16,0.001\nsums,reduce_sum_ar,"[78, 250]",bf16,\n'
LISTS = "operator,case_id,input_shape,dtype,attrs,value_range,note\n"
REGISTRY = Registry()


def read(folder, data, *operators, notify=print, **flags):
    (folder / "cases.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return chosen_cases(Request(operators=operators, cases=str(folder / "cases.csv"), **flags), REGISTRY, notify)


def inputs_of(case):
    return {name: (x.shape, x.dtype, x.range) for name, x in arguments_of(REGISTRY[case.op], case).items() if x}


@pytest.mark.parametrize(
    "shape, texts",
    [
        ((1024,), ["1024", "1,024", "1k", "1 K", "1.024", "1\u00a0024", "1024.0", "1,024.00", "[1024]", "(1024,)"]),
        ((1 << 20,), ["1M", "1,048,576", "1024K"]),
        (
            (78, 250),
            ["78x250", "78 X 250", "78×250", "78*250", "[78, 250]", "[78,250]", "(78, 250)", "[[78, 250]]", "78, 250"],
        ),
    ],
)
def test_shapes(shape, texts):
    assert {parse_shape(text) for text in texts} == {shape}


@pytest.mark.parametrize(
    "text, words",
    [
        ("78,250", "78250 or 78x250"),
        ("1.000", "ambiguous"),
        ("1.05E+06", "rounded"),
        ("[1,024]", "cannot read"),
        ("1.5", "cannot read"),
        ("2G", "limit"),
    ],
)
def test_an_ambiguous_shape_is_not_guessed(text, words):
    with pytest.raises(UsageError, match=words):
        parse_shape(text)


@given(st.text("0123456789,.x[]() kKMe+-²٣", max_size=14) | st.text())
def test_any_text_is_a_shape_within_the_limit_or_a_message(text):
    try:
        assert all(1 <= length <= MAX_ELEMENTS for length in parse_shape(text))
    except UsageError as error:
        assert "size" in str(error) or "ambiguous" in str(error) or "dimensions" in str(error)


@given(st.integers(1, MAX_ELEMENTS))
def test_a_plain_size_becomes_a_sensible_matrix(count):
    rows, columns = as_matrix(count)
    assert count <= rows * columns < count + rows and rows <= columns <= 16 * rows


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.encode("utf-8-sig"),
        TABLE.encode("gbk"),
        TABLE.replace("\n", "\r\n").encode("utf-16"),
        TABLE.replace("\n", "\r"),
        "My cases\n\n" + TABLE.replace("\n", "\n,,,,\n"),
        "sep=;\nCaseName;OP;Shape;DType;RTOL;Notes\n"
        "指数;EXP;1.024;Half;0,001;ok\nsums;Reduce_Sum_AR;[78, 250];BF16;;\n",
        "op\tcase name\tdtype\tshape\trtol\t\n"
        "exp \t指数\ttorch.float16\t１０２４\t1E-03\t\nreduce_sum_ar\tsums\tbfloat16\t78x250\n",
        TABLE.replace('"[78, 250]"', "[78, 250]"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    cases = read(tmp_path, saved)
    assert [(case.name, case.op, case.shape, case.dtype, case.rtol) for case in cases] == [
        ("指数", "exp", (1024,), "float16", 0.001),
        ("sums", "reduce_sum_ar", (78, 250), "bfloat16", None),
    ]


@pytest.mark.parametrize(
    "text, words",
    [
        (
            "op,shape\nabs,8\nsqr,8\nabs,0\n",
            "row 3, column op: unknown operator 'sqr': did you mean sqrt.*\n.*row 4, column shape",
        ),
        ("op,dtype\nabs,int8\n", "row 2, column dtype"),
        ("op,shape,\nabs,78,250\n", "row 2, column 3: it has no header"),
        ("op,shape,note\nabs,1,024\n", "row 2, column 2: 1,024 is two cells"),
        ("op,rtol,atol\nabs,0,001\n", "row 2, column 2: 0,001 is two cells"),
        ('op,shape\nabs,5\nexp,"[78, 2', "row 3, column 2: its quote is never closed"),
        ('op,note\nexp,"oops\nabs,b\nlog,c\n', "row 2, column 2: its quote is never closed"),
        ("op,max_ulp\nabs,few\n", "row 2, column maxulp"),
        ("op,seed,rtol\nabs,1.5,\nabs,1,-1\n", "row 2, column seed.*\n.*row 3, column rtol"),
        ("op,inputs\nadd,all\n", "row 2, column inputs"),
        ("casename,op\na,abs\na,neg\n", "row 3, column casename: row 2 has"),
        ("casename,op\na,\n", "row 2, column op: it is empty"),
        ("op,shpae\nabs,8\n", "did you mean shape"),
        ('op,attrs\ntanh,"{""alpha"": 2}"\n', "row 2, column attrs: tanh has no attribute alpha"),
        ("op,alpha\ntanh,2\n", "column alpha: tanh has no such attribute"),
        ("op,dim\nsoftmax,0\nabs,1\n", "column dim: abs has no such attribute"),
        ("op,epsilom\nrms_norm,1\n", "did you mean epsilon"),
        ("op,epsilon\nrms_norm,tiny\n", "row 2, column epsilon: attribute epsilon of rms_norm: 'tiny' is no number"),
        ("op,weight_shape\nadd,8\n", "column weightshape: add has no such attribute or input"),
        ('op,value_range\nabs,"[3, 1]"\n', "row 2, column range: .* is no range"),
        ('op,shape\nabs,"[[2], [2]]"\n', "abs takes 1 input"),
        ("shape,dtype\n8,fp16\n", "name the operator"),
        ("op\n", "has no case"),
        ("", "no column `op`"),
    ],
)
def test_an_error_names_the_row_and_the_column(tmp_path, text, words):
    with pytest.raises(UsageError, match=words):
        read(tmp_path, text)


@given(
    st.lists(st.sampled_from([*'op,;\t"\n\n[]\0', "op", "shape", "inputs", "seed", "abs", "78", "edge", "nan"])),
    st.binary(max_size=9),
)
def test_no_file_breaks_the_reader(tmp_path_factory, words, noise):
    try:
        assert all(
            case.op in REGISTRY for case in read(tmp_path_factory.getbasetemp(), "".join(words).encode() + noise)
        )
    except UsageError as error:
        assert "cases.csv" in str(error)


def test_only_op_is_required_and_files_lie_beside_the_table(tmp_path):
    np.save(tmp_path / "x.npy", np.ones((2, 3), np.float32))
    cases = read(tmp_path, "op,inputs\nabs,\nabs,\nneg,x.npy\n")
    assert [case.name for case in cases] == ["abs-float32-4099", "abs-float32-4099-2", "neg-float32-2x3-x"]


def test_the_example_table_runs_and_a_bad_one_runs_nothing(bench):
    assert [record["cuda"]["status"] for record in bench.records("--cases", ROOT / "examples/cases.csv")] == [
        "PASS"
    ] * 6
    (bench.folder / "bad.csv").write_text("op\nabs\nnope\n")
    assert "row 3" in bench.refusal("run", "--cases", "bad.csv", "--results", "r.jsonl")
    assert not (bench.folder / "r.jsonl").exists()


def test_list_cells_give_each_input_its_shape_dtype_and_range(tmp_path):
    rows = [
        'Tanh,1,"[[4, 9]]",float32,{},"[-100, 100]",wide',
        'Maximum,2,"[[3, 1, 5], [7, 1]]","[""int32"", ""int32""]",{},"[[-9, 9], [0, 1]]",',
        'RmsNorm,3,"[[2, 8], [8]]","[\'bfloat16\', \'bfloat16\']","{""epsilon"": 1e-3}","[""-inf"", ""inf""]",',
    ]
    tanh, maximum, norm = read(tmp_path, LISTS + "\n".join(rows))
    assert (tanh.name, [*inputs_of(tanh).values()]) == ("tanh-1", [((4, 9), "float32", (-100, 100))])
    assert [*inputs_of(maximum).values()] == [((3, 1, 5), "int32", (-9, 9)), ((7, 1), "int32", (0, 1))]
    assert (norm.dtype, norm.attributes, norm.tensors) == ("bfloat16", {"epsilon": 1e-3}, ())
    assert {span for _, _, span in inputs_of(norm).values()} == {(-math.inf, math.inf)}


def test_a_row_with_attributes_that_the_operator_does_not_compute_is_skipped(tmp_path):
    rows = (f'Exp,{scale},[[8]],float32,"{{""base"": -1.0, ""scale"": {scale}}}",,' for scale in (1, 2))
    plain, scaled = read(tmp_path, LISTS + "\n".join(rows))
    assert plain.skipped is None and "does not compute scale=2.0" in scaled.skipped


def test_columns_set_attributes_dimensions_and_single_inputs(tmp_path):
    table = 'casename,m,k,n,bias,dtype,transA,transB,hf32,format\nsk,10,81,12,12,float16,false,TRUE,false,"(ND,NZ)"\n'
    (case,) = read(tmp_path, table, "mat_mul")
    assert (case.name, case.shape, case.dtype) == ("sk", (10, 81, 12), "float16")
    assert case.attributes == {"bias": 12, "transB": True, "format": "(ND,NZ)"}
    (case,) = read(tmp_path, 'op,shape,index_shape,Index Dtype,index_range,dim\ngather,9x4,2x4,int32,"0,8",0\n')
    assert inputs_of(case)["index"] == ((2, 4), "int32", (0, 8)) and case.tensors[0] == InputChoice()


def test_a_few_accents_are_not_taken_for_chinese(tmp_path):
    name = "Noël Côté-Müßig à çà"
    assert read(tmp_path, f"casename,op,shape,dtype\n{name},abs,8,fp16\nsecond,add,1024,float32\n")[0].name == name


def test_a_column_that_is_not_used_is_named(tmp_path):
    notices = []
    assert len(read(tmp_path, "op,owner,note\nabs,team b,slow\n", notify=notices.append)) == 1
    assert len(notices) == 1 and notices[0].endswith("not used: owner")


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats(allow_nan=False)
    | st.text("abc ,", max_size=5),
    lambda inner: st.lists(inner, max_size=3).map(tuple),
)


@given(values)
def test_a_value_reads_the_same_from_json_and_from_python(value):
    assert literal(json.dumps(value)) == literal(repr(value)) == value


@given(st.text("-+1e.,[]{}():'\"infa_ *", max_size=12) | st.just("__import__('os').getpid()"))
def test_any_cell_is_a_value_or_a_message(text):
    try:
        assert isinstance(literal(text), (type(None), int, float, str, tuple, dict))
    except UsageError as error:
        assert "cannot read" in str(error)
