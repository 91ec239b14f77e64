"""How many wrong kernels a default run catches, and how many the usual tolerances catch on the same inputs."""

from collections import Counter
from pathlib import Path
from typing import Any, Dict, Iterator, List, Tuple

import numpy as np

import npubench
from benchmarks.world import World, show
from benchmarks.wrong_kernels_table import RIGHT, USERS_ENTRIES, WRONG, Kernel
from npubench.checking.bits import round_to, ulp_distance, values_of
from npubench.model.dtypes import DTYPES, USUAL_DTYPES
from npubench.model.records import Record
from npubench.model.status import Status
from npubench.operators.calls import invoke
from npubench.operators.loader import Registry

_SOURCE = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "npubench.h"
using npubench::DType;

struct Floats {
  void* data;
  DType dtype;
  int64_t size;
  __device__ float operator[](int64_t i) const {
    if (dtype == DType::float16) return __half2float(((__half*)data)[i]);
    return dtype == DType::bfloat16 ? __bfloat162float(((__nv_bfloat16*)data)[i]) : ((float*)data)[i];
  }
  __device__ void set(int64_t i, float value) const {
    if (dtype == DType::float16) ((__half*)data)[i] = __float2half(value);
    else if (dtype == DType::bfloat16) ((__nv_bfloat16*)data)[i] = __float2bfloat16(value);
    else ((float*)data)[i] = value;
  }
};
__device__ float max_nan(float x, float y) { return x > y || x != x ? x : y; }
#define half(x) __half2float(__float2half(x))
#define bfloat(x) __bfloat162float(__float2bfloat16(x))
#define FOR(i, count) for (int64_t i = 0; i < (count); ++i)
#define EACH(...) FOR(i, N) { const float x = X[i], y = Y[i]; OUT.set(i, (float)(__VA_ARGS__)); }
#define ROWS FOR(r, R)
#define CELLS ROWS FOR(c, W)

// X is R x C, with N elements, and a row of OUT has W.
__global__ void kernel(Floats X, Floats Y, Floats Z, Floats OUT, Floats OUT2, int64_t C, int64_t W) {
  const int64_t N = X.size, R = N / C;
  BODY;
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  auto floats = [](const npubench::Tensor& tensor) { return Floats{tensor.data(), tensor.dtype(), tensor.size()}; };
  auto input = [&](int number) { return floats(call.input(number % call.input_count())); };
  kernel<<<1, 1, 0, stream>>>(input(0), input(1), input(2), floats(call.output(0)),
      floats(call.output(call.output_count() - 1)), call.input(0).shape(-1), call.output(0).shape(-1));
}
"""
# rtol and atol. Huawei's standard (opbase, docs/zh/ops_precision_standard) asks for them on 99% of the elements,
# and caps the worst error at a third figure or 32 ULP.
_ASSERT_CLOSE = {"float32": (1.3e-6, 1e-5), "float16": (1e-3, 1e-5), "bfloat16": (1.6e-2, 1e-5)}
_HUAWEI = {"float32": (2**-10, 2**-16, 1e-2), "float16": (2**-9, 2**-9, 1e-1), "bfloat16": (2**-6, 2**-6, 1.0)}
JUDGES = ("a default run", "assert_close's tolerances", "Huawei's standard")


def run_kernel(kernel: Kernel, dtypes: Tuple[str, ...], folder: Path) -> List[Record]:
    """On the CPU back end, so that it runs anywhere."""
    folder.mkdir()
    (folder / f"{kernel.op}.cu").write_text(_SOURCE.replace("BODY", kernel.body))
    if kernel.op in USERS_ENTRIES:
        (folder / f"{kernel.op}.py").write_text(USERS_ENTRIES[kernel.op])
    places = {"ops_dir": folder, "results": folder / "results.jsonl", "save_inputs": folder, "save_outputs": folder}
    return npubench.run(kernel.op, dtype=dtypes, size=kernel.size, npu="off", cuda="cpu", **places)


@np.errstate(all="ignore")
def _outputs(record: Record, folder: Path) -> Iterator[Tuple[str, Any, Any]]:
    """Each one's dtype, its values, and the reference rounded to the dtype."""
    operator, call = Registry(str(folder))[record.case.op], record.call
    assert call and operator.reference
    arrays: Dict[str, Any] = dict.fromkeys(call.parameters[: -len(call.outputs)])
    for tensor in call.inputs:
        saved = np.load(folder / f"{record.case.name}.{tensor.name}.npy")
        arrays[tensor.name] = saved.astype(float) if DTYPES[tensor.dtype].is_float else saved
    results = invoke(operator.reference, list(arrays.values()), call.attributes)
    for number, tensor in enumerate(call.outputs):
        got = np.load(folder / f"{record.case.name}.cuda{f'.{tensor.name}' if number else ''}.npy").ravel()
        right, dtype = (results[tensor.name] if isinstance(results, dict) else results).ravel(), DTYPES[tensor.dtype]
        yield tensor.dtype, got.astype(right.dtype), values_of(round_to(right, dtype), dtype)


@np.errstate(all="ignore")
def _failures(record: Record, folder: Path) -> Tuple[bool, bool, bool]:
    """By each of JUDGES. NaN equals NaN for all of them."""
    if not record.cuda.status.is_checked:
        raise SystemExit(f"{folder}: {record.cuda.reason}")
    by_torch = by_huawei = False
    for name, got, right in _outputs(record, folder):
        rtol, atol, cap = _HUAWEI.get(name, (0, 0, 0))
        steps = ulp_distance(round_to(got, DTYPES[name]), round_to(right, DTYPES[name]), DTYPES[name])
        is_capped = (abs(got - right) <= cap) | (steps <= (32 if cap else 0))
        by_huawei |= np.isclose(got, right, rtol, atol, equal_nan=True).mean() < 0.99 or not is_capped.all()
        by_torch |= not np.allclose(got, right, *_ASSERT_CLOSE.get(name, (0, 0)), equal_nan=True)
    return record.cuda.status is Status.FAIL, by_torch, by_huawei


def wrong_kernels(world: World) -> None:
    show("wrong kernels caught by", " / ".join(JUDGES))
    totals: Counter[int] = Counter()
    for group, (kind, kernels) in enumerate((*WRONG.items(), ("right kernels, falsely failed", RIGHT))):
        counts: Counter[int] = Counter()
        for number, kernel in enumerate(kernels):
            folder = world.folder / f"kernel-{group}-{number}"
            records = run_kernel(kernel, USUAL_DTYPES if kernels is RIGHT else (kernel.dtype,), folder)
            failures = np.any([_failures(record, folder) for record in records], 0)
            counts.update(np.flatnonzero(failures).tolist())
            if failures[0] == (kernels is RIGHT):
                show("MISJUDGED", f"{kernel}: {[record.cuda.reason for record in records]}")
        if kernels is RIGHT:
            show(f"all {sum(map(len, WRONG.values()))} wrong kernels", " / ".join(str(totals[n]) for n in range(3)))
        show(f"{kind} ({len(kernels)})", " / ".join(str(counts[n]) for n in range(3)))
        totals += counts
