"""A user's reference: what it gets, how often, and what it may return."""

import threading
import tracemalloc

import numpy as np
import pytest

from npubench.checking.golden import check_against_golden
from npubench.checking.tensor_files import TensorFile
from npubench.model.case import InputChoice
from npubench.model.dtypes import FLOAT32
from npubench.model.errors import Cancelled, SideError, SideTimeout, UsageError
from npubench.model.records import SideResult
from npubench.model.status import Status
from npubench.system.progress import Progress
from tests.numpy_kernels import Trial

ONE_INPUT = "inputs = lambda shape, dtype: {'x': Input(shape, dtype)}\n"
LOGGED = """
def reference(x):
    with open(__file__ + ".calls", "a") as log:
        log.write(f"{x.shape, x.dtype.name}\\n")
    return %s
"""
LARGE = (1030, 1024)


def calls_of(trial):
    return list(map(eval, (trial.folder / "mine.py.calls").read_text().splitlines()))


def test_a_whole_reference_is_computed_once_for_both_sides():
    trial = Trial("mine", "float16", (6, 7), ONE_INPUT + LOGGED % "x.cumsum(1)")
    results = []
    sides = [
        threading.Thread(target=lambda side=side: results.append(trial.passes(lambda x: x.cumsum(1), side)))
        for side in ("npu", "cuda")
    ]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, sides))
    assert results == [True, True] and not trial.passes(np.abs)
    assert [call for call in calls_of(trial) if call[0] == (6, 7)] == [((6, 7), "float64")]


@pytest.mark.parametrize(
    "formula",
    [
        "np.exp(x) / np.exp(x).sum(-1, keepdims=True)",
        "x / x.shape[-1]",
        "x[..., ::-1]",
        "x + np.arange(x.size).reshape(x.shape)",
        "x.T.reshape(x.shape)",
        "x / abs(x).max()",
        "x.sum(0)",
    ],
)
@pytest.mark.parametrize("start", ["domain = (-1, 1)\n", ONE_INPUT + "elementwise = True\n"], ids=["short", "claimed"])
def test_a_reference_that_is_not_elementwise_is_never_cut_up(start, formula):
    trial = Trial("mine", shape=LARGE, entry=start + LOGGED % formula)
    assert trial.passes(lambda x: eval(formula)) and calls_of(trial).count((LARGE, "float64")) == 1


def test_only_a_large_short_entry_that_proves_elementwise_gets_pieces():
    def largest_call(start, shape):
        trial = Trial("mine", shape=shape, entry=start + LOGGED % "{'y': 2 * x, 'z': x > 0}")
        assert trial.passes(lambda x: (2 * x, x > 0)) and not trial.passes(lambda x: (2 * x, x > 1e-4))
        return max(np.prod(shape) for shape, _ in calls_of(trial))

    assert largest_call("domain = (-1, 1)\n", LARGE) < 33_000
    assert largest_call("domain = (-1, 1)\n", (1024, 1024)) == 1 << 20
    assert largest_call(ONE_INPUT, LARGE) == 1030 * 1024


def test_a_whole_reference_past_the_limit_is_refused_before_anything_is_written():
    for trial in (
        Trial("mine", shape=((1 << 28) + 1,), entry=ONE_INPUT + "reference = np.cumsum"),
        Trial("mat_mul", shape=(1 << 15, 1, 1 << 14)),
    ):
        with pytest.raises(SideError, match=r"256M \(2\^28\) elements in all.*smaller --size"):
            trial.tensors.start_files(Progress())
        assert not (trial.folder / "scratch").exists()


def test_an_estimate_shows_the_first_values_without_writing_a_large_tensor():
    large, small = Trial("exp", shape=(1 << 30,)), Trial("exp", shape=(9,))
    assert large.tensors.expected(Progress()) == small.run(np.exp).outputs and len(small.run(np.exp).outputs) == 8
    assert Trial("softmax", shape=(1 << 15, 1 << 15)).tensors.expected(Progress()) == ()
    assert not (large.folder / "scratch").exists()
    sums = Trial("reduce_sum_ra")
    assert sums.tensors.expected(Progress()) == sums.run(lambda x: x.sum(0)).outputs


@pytest.mark.parametrize(
    "rest, message",
    [
        ("reference = lambda x: None", "the reference returned None for out: return an array of real numbers"),
        ("reference = lambda x: {'y': 'text'}", "returned 'text' for y"),
        ("reference = lambda x: x * 1j", "return an array of real numbers"),
        ("reference = lambda x: x[:0]", "returned an empty array"),
        ("reference = lambda x: (x, x)", "returned a tuple: name its outputs"),
        ("reference = lambda x: {}", "must name its outputs"),
        ("reference = lambda x: {'a b': x}", "must name its outputs"),
        ("reference = lambda x: x.astype('u2')", "returned uint16 for out: give another in output_dtypes"),
        ("reference = lambda x: {'x': x[1:]}", "x is computed in place, so it must keep its shape"),
        ("reference = lambda x: 1 / 0", "line 4: the reference raised ZeroDivisionError"),
        ("reference = abs\noutput_dtypes = {'y': 'int8'}", "output_dtypes names y, which is no output"),
        ("reference = abs\noutputs = lambda x: {'out': (2, 3)}", "returned 6 for out, not 2x3"),
        ("reference = abs\noutputs = lambda x: {'y': x, 'z': x}", "returned out: return what `outputs` names"),
        ("reference = lambda x: {'z': x}\noutputs = lambda x: {'y': x}", "no y"),
        ("reference = abs\noutputs = lambda x: x", "`outputs` must return a dict of tuples"),
        ("reference = lambda x: x + 9\natol = lambda x: x[1:]", "the atol does not fit out"),
    ],
)
def test_a_wrong_return_is_a_clear_error(rest, message):
    with pytest.raises(SideError, match=message) as caught:
        Trial("mine", shape=(6,), entry=ONE_INPUT + rest).run((np.zeros(6),) * 2)
    assert "mine.py" in str(caught.value)


def test_a_reference_that_hangs_times_out_once():
    trial = Trial("mine", entry="domain = (0, 1)" + LOGGED % "[0 for _ in iter(int, 1) if _]", timeout_s=0.2)
    for _ in range(2):
        with pytest.raises(SideTimeout):
            trial.tensors.call(Progress())
    assert len(calls_of(trial)) == 1


def test_cancelling_stops_the_inputs_and_the_check():
    trial, progress = Trial("exp"), Progress()
    progress.cancel.set()
    with pytest.raises(Cancelled):
        trial.tensors.start_files(progress)
    assert trial.passes(np.exp)
    with pytest.raises(Cancelled):
        trial.tensors.check("cuda", SideResult("test", Status.RAN), (), None, progress)


def test_outputs_take_their_names_shapes_and_dtypes_from_the_reference():
    entry = """
output_dtypes = {"rstd": "float32", "level": "int8"}
def inputs(shape, dtype):
    return {"parts": [Input(shape, dtype)] * 2, "absent": None, "mask": Input(shape, "bool")}
def reference(parts, absent, mask):
    assert absent is None and mask.dtype == bool
    return {"y": parts[::-1], "rstd": parts[0].sum(), "at": mask.argmax(1), "level": mask * 3.0}
"""
    trial = Trial("mine", "float16", (2, 3), entry)
    assert [(tensor.name, tensor.dtype, tensor.shape) for tensor in trial.call.outputs] == [
        ("y.0", "float16", (2, 3)),
        ("y.1", "float16", (2, 3)),
        ("rstd", "float32", ()),
        ("at", "int64", (2,)),
        ("level", "int8", (2, 3)),
    ]
    one, other, mask = trial.inputs
    right = (other, one, one.sum(), mask.argmax(1), mask * 3)
    assert trial.run(right).checked == 21 and trial.passes(right)
    for number, name in enumerate(("y.0[", "y.1[", "of rstd", "of at", "level[")):
        assert name in trial.run((*right[:number], right[number] + 1, *right[number + 1 :])).reason
    trial.tensors.save_outputs("cuda", str(trial.folder / "saved"))
    trial.tensors.save_inputs(str(trial.folder / "saved"), Progress())
    saved = {path.name[5:-4]: np.load(path) for path in (trial.folder / "saved").iterdir()}
    assert set(saved) == {"cuda", "cuda.y.1", "cuda.rstd", "cuda.at", "cuda.level", "parts.0", "parts.1", "mask"}
    assert (saved["cuda"] == other).all() and (saved["mask"] == mask).all() and saved["cuda.rstd"].shape == ()


def test_an_in_place_functions_output_is_its_first_input():
    trial = Trial("mine", "int32", (5,), ONE_INPUT + "aclnn = 'aclnnInplaceNeg'\nreference = lambda x: -x")
    assert trial.call.outputs == trial.call.inputs and list(trial.tensors.start_files(Progress())) == ["x"]
    assert trial.passes(np.negative) and not trial.passes(lambda x: x)


def test_a_reference_that_is_all_nan_is_pointed_out():
    assert not Trial("softmax").run(np.zeros(78 * 250)).notes
    result = Trial("softmax", range=(np.nan, np.nan)).run(np.full(78 * 250, np.nan))
    assert result.status is Status.PASS and "no right value is finite" in result.notes[0]


@pytest.mark.parametrize(
    "op, fields, message",
    [
        ("softmax", {"attributes": {"dim": 2}}, "dim must be from -2 to 1"),
        ("mat_mul", {"attributes": {"bias": 3}}, "bias must be 0 or n, which is 66"),
        ("mat_mul", {"attributes": {"format": "(NZ,ND)"}}, "format must be"),
        ("mat_mul", {"tensors": (InputChoice((3, 4)),)}, "3x4 times 250x66"),
        ("add", {"tensors": (InputChoice((3,)),)}, "3 and 4099 do not broadcast"),
        ("rms_norm", {"tensors": (InputChoice((3, 4)),)}, "gamma is 250"),
        ("gather", {"tensors": (InputChoice((78, 4)),)}, "must fit in x"),
        ("gather", {"tensors": (InputChoice(), InputChoice(range=(-1, 5)))}, "integers from 0 to 77"),
    ],
)
def test_a_built_in_operator_refuses_a_case_that_makes_no_sense(op, fields, message):
    with pytest.raises(UsageError, match=message):
        Trial(op, **fields).run(lambda x, index: index)


def test_a_golden_file_is_held_to_the_rule_of_a_users_operator(tmp_path):
    right = np.linspace(0, 1e-9, 70000, dtype=np.float32)
    np.save(tmp_path / "golden.npy", right)

    def reason(got, atol=None):
        got.tofile(tmp_path / "out.bin")
        golden = TensorFile(str(tmp_path / "golden.npy"), FLOAT32)
        return check_against_golden(str(tmp_path / "out.bin"), golden, None, atol, None)

    assert (
        reason(right + np.float32(1e-14)) is None and reason(right + np.float32(1e-13)) and not reason(0 * right, 1e-8)
    )
    assert reason(np.where(np.arange(70000) < 69998, right, 0 * right)).endswith("only the last 2 of 70,000")
    assert "its output has 8 bytes, and the golden file 70,000 values" in reason(right[:2])


def test_a_golden_file_lets_the_npu_flush(tmp_path):
    np.full(3, 1e-40, np.float32).tofile(tmp_path / "golden.bin")
    np.zeros(3, np.float32).tofile(tmp_path / "out.bin")
    golden = TensorFile(str(tmp_path / "golden.bin"), FLOAT32)
    assert check_against_golden(str(tmp_path / "out.bin"), golden, None, None, None) is None


@pytest.mark.parametrize(
    "formula, is_elementwise",
    [("np.sqrt(x)", True), ("x + 1e-6 * x.mean()", False), ("x.ravel()", False), ("x[0, 0] * x", False)],
)
def test_only_an_elementwise_reference_gets_a_nan_among_its_inputs(formula, is_elementwise):
    (x,) = Trial("mine", shape=(5, 12), entry="domain = (-1, 1)\nreference = lambda x: " + formula).inputs
    assert np.isnan(x).any() == is_elementwise


def test_a_float_result_of_integers_is_float32_and_a_list_has_one_dtype():
    entry = "output_dtypes = {'parts': 'int8'}\nreference = lambda x: {'mean': x.mean(), 'parts': [x, x]}"
    outputs = Trial("mine", "int32", (3,), ONE_INPUT + entry).call.outputs
    assert [tensor.dtype for tensor in outputs] == ["float32", "int8", "int8"]


@pytest.mark.parametrize("value, calls", [(0.0, 1), (2**-149, 2), (2**-126 - 2**-149, 2), (2**-126, 1)])
def test_a_failure_runs_the_reference_again_only_for_subnormal_inputs(value, calls):
    trial = Trial("mine", entry=ONE_INPUT + LOGGED % "x + 1", given=[[1, value]])
    assert not trial.passes([5, 5]) and len(calls_of(trial)) == calls


def test_a_reduction_never_holds_its_whole_matrix():
    trial = Trial("reduce_max_ar", shape=(2, 1 << 20), range=(1, 1))
    trial.tensors.start_files(Progress())
    tracemalloc.start()
    assert trial.tensors.expected(Progress()) == (1, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20


QUANTISER = """inputs = lambda shape, dtype: {"x": Input(shape, dtype, (-8, 8))}
reference = lambda x: {"scaled": x * 8, "q": np.rint(x * 8).astype(np.int8)}
"""


def test_an_atol_function_may_allow_the_other_side_of_a_tie_in_one_integer_output():
    def away(x):
        return x * 8, np.trunc(x * 8 + np.copysign(0.5, x))

    strict = Trial("mine", entry=QUANTISER).run(away)
    assert strict.failed and "check the rule for ties" in strict.notes[0]
    lenient = Trial("mine", entry=QUANTISER + "atol = lambda x: {'q': abs(x * 8 % 1 - 0.5) < 1e-5}")
    assert lenient.passes(away) and not lenient.passes(lambda x: (x * 8, np.trunc(x * 8)))
    assert not lenient.passes(lambda x: (x * 8.01, away(x)[1]))


@pytest.mark.parametrize("names", [("scaled", "q"), ("q", "scaled")])
def test_an_unnamed_atol_among_several_outputs_is_for_the_floats(names):
    entry = QUANTISER + f"both = reference\nreference = lambda x: {{name: both(x)[name] for name in {names}}}\n"
    trial = Trial("mine", entry=entry + "atol = lambda x: x * 0 + 1")

    def off_in(wrong):
        return lambda x: tuple((np.rint(x * 8) if name == "q" else x * 8) + 0.9 * (name == wrong) for name in names)

    assert trial.passes(off_in("scaled")) and not trial.passes(off_in("q"))


def test_an_exact_entry_keeps_the_sign_of_zero_where_its_atol_is_zero():
    trial = Trial("mine", entry="domain = (-1, 1)\nexact = True\nreference = np.negative\natol = lambda x: x > 0.5")
    assert trial.passes(lambda x: np.where(x > 0.5, 0.5 - x, -x))
    assert "sign of zero" in trial.run(lambda x: 0 - x).reason


@pytest.mark.parametrize("size", [50, 1 << 21])
def test_an_atol_of_another_name_or_shape_is_refused(size):
    for atol, words in (("{'otu': x}", "names otu, which is no output: use out"), ("np.ones(3)", "does not fit out")):
        with pytest.raises(SideError, match=words):
            entry = f"domain = (0, 1)\nreference = lambda x: x\natol = lambda x: {atol}"
            Trial("mine", shape=(size,), entry=entry).run(lambda x: x + 1)


def test_only_a_few_near_misses_get_advice():
    trial = Trial("mine", entry="inputs = lambda shape, dtype: {'x': Input(shape, dtype)}\nreference = lambda x: x")
    assert "near misses" in trial.run(lambda x: x + 1e-4 * (x == 0)).notes[0]
    assert not trial.run(lambda x: x + 1e-2 * (x == 0)).notes and not trial.run(lambda x: x + 1e-4).notes


def test_a_reference_with_other_parameters_is_told_what_it_gets():
    entry = "domain = (0, 1)\nattributes = {'alpha': 2}\nreference = lambda x, alfa: x"
    with pytest.raises(SideError, match="'alfa'; it gets x by position, and then by name any of alpha"):
        Trial("mine", entry=entry).call  # noqa: B018
