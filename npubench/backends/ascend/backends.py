"""Chooses among the NPU side's back ends."""

from npubench.backends.ascend.cann import locate_script
from npubench.backends.ascend.checkups import checkups
from npubench.backends.ascend.rebuild import rebuild as build
from npubench.backends.ascend.simulator import SimulatorBackend, simulator_title
from npubench.backends.estimate import EstimateBackend
from npubench.backends.job import Backend, Plan
from npubench.model.settings import Settings

__all__ = ["build", "checkups", "choose", "open_backend"]


def choose(settings: Settings) -> Plan:
    if settings.npu != "auto":
        backend, why = settings.npu, f"--npu {settings.npu}"
    else:
        backend, why = ("simulator", "CANN is installed") if locate_script(settings) else ("estimate", "no CANN found")
    return Plan(
        backend,
        "Ascend950 estimate" if backend == "estimate" else simulator_title(settings.soc, backend == "stock"),
        why,
    )


def open_backend(settings: Settings, plan: Plan) -> Backend:
    if plan.backend == "estimate":
        return EstimateBackend(plan.why, settings.soc)
    return SimulatorBackend(settings, plan.backend)
