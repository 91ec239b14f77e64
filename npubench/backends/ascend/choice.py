"""Chooses among the NPU side's back ends."""

from npubench.backends import table
from npubench.backends.ascend.cann import CHIPS, locate_script
from npubench.backends.job import Plan
from npubench.model.settings import Settings

# Until the back end is open, and for one that cannot be opened.
_TITLES = {
    table.SIMULATOR: "CANN SIM ({part})",
    table.STOCK: "CANN SIM ({part}), stock examples",
    table.TWIN: "CANN CPU twin ({part})",
    table.CARD: "Ascend card {device}",
    table.ESTIMATE: "Ascend950 estimate",
}


def choose(settings: Settings) -> Plan:
    if not settings.is_auto("npu"):
        kind, why = table.kind_of(settings.npu), f"--npu {settings.npu}"
    elif locate_script(settings):
        kind, why = table.SIMULATOR, "CANN is installed"
    else:
        kind, why = table.ESTIMATE, "no CANN found"
    part = f"{settings.soc.capitalize()} {CHIPS[settings.soc]}" if settings.soc in CHIPS else settings.soc
    return Plan(kind.name, _TITLES[kind].format(part=part, device=settings.device), why)
