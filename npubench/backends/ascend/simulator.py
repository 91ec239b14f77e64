"""The back end of aclnn functions. It runs the user's own build.sh, on the simulator or on a card."""

import contextlib
import functools
from dataclasses import replace
from pathlib import Path
from typing import Dict, Optional

from npubench.backends import table
from npubench.backends.ascend import sources
from npubench.backends.ascend.aclnn_lookup import find_repository
from npubench.backends.ascend.cann import find_cann
from npubench.backends.ascend.cann_environment import package_held, run_environment
from npubench.backends.ascend.checkout import (
    OPS_MATH,
    OPS_NN,
    Checkout,
    MissingCheckout,
    Repository,
    find_checkout,
    is_shell_safe,
    present_checkouts,
)
from npubench.backends.ascend.example_project import Setup, run_example
from npubench.backends.ascend.provenance import Provenance, provenance
from npubench.backends.ascend.rebuild import diagnosis_context
from npubench.backends.ascend.stock import run_stock
from npubench.backends.ascend.target import find_target
from npubench.backends.job import Job, Measurement, Plan
from npubench.model.digest import digest
from npubench.model.errors import SideError, SideSkipped
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings
from npubench.model.status import Flag
from npubench.system.progress import Progress
from npubench.system.scratch import scratch_folder, scratch_root

_STOCK_TITLE = ", stock examples"
_NOWHERE = Path("/dev/null/no checkout")


class AclnnBackend:
    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._cann = find_cann(settings)
        self._target = find_target(self._cann, settings, plan.backend)
        self._settings = self._target.settings
        self._is_stock = not table.kind_of("npu", plan.backend).takes_tensors
        self._release = functools.lru_cache(maxsize=None)(lambda checkout: checkout.release)  # it runs git
        self.device: Optional[str] = self._target.device
        self.title = self._target.title + (_STOCK_TITLE if self._is_stock else "")
        if not is_shell_safe(scratch_root()):
            raise SideError("build.sh cannot run in a TMPDIR whose path has a space or wildcard: set another")

    def environment(self) -> Dict[str, Optional[str]]:
        return {"npu_device": self.device, "cann": self._cann.version}

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        try:
            checkout = self._checkout(find_repository(self._cann, self._settings, operator) or OPS_MATH)
        except MissingCheckout as error:  # `run` says what that means for its job
            return digest(str(error))
        return self._fingerprint_of(provenance(self._cann, checkout, self._settings, operator), checkout, operator)

    def _fingerprint_of(self, origin: Provenance, checkout: Checkout, operator: OperatorSpec) -> str:
        folders = checkout.folders_named(checkout.folder_of(operator) or operator.name)
        may_be_stock = self._is_stock or not (operator.is_users_own or operator.has_pytorch)  # without an entry
        examples = [sources.contents(folder / "examples") for folder in folders if may_be_stock]
        return digest(origin.fingerprint, origin.install, self.title, examples, self._settings.clock_ghz)

    def run(self, job: Job, progress: Progress) -> Measurement:
        cann, settings, operator = self._cann, self._settings, job.operator
        is_stock = self._is_stock or not job.call.outputs
        if is_stock and self._target.card:
            raise SideSkipped(f"{operator.name} has no entry, and a stock example measures no time: write its .py file")
        checkout = self._checkout_for(job, is_stock)
        missing = checkout.missing_tools(cann.environment) if checkout.path.exists() else []
        if missing:
            raise SideError(f"build.sh needs {' and '.join(missing)}: sudo apt install {' '.join(missing)}")

        with contextlib.ExitStack() as stack:
            scratch = Path(stack.enter_context(scratch_folder()))
            if is_stock:
                stack.enter_context(checkout.in_use(progress))
            stack.enter_context(package_held(cann, progress, to_install=False))
            origin = provenance(cann, checkout, settings, operator)
            package, fingerprint = origin.package, self._fingerprint_of(origin, checkout, operator)
            environment = stack.enter_context(run_environment(cann, package, settings, scratch, checkout.repository))
            context = diagnosis_context(checkout, package, operator, settings.soc)
            setup = Setup(cann, self._target, checkout, package, environment, context)
            ran = (
                run_stock(setup, operator, progress)
                if is_stock
                else run_example(setup, job, scratch / "project", progress)
            )

        title = self._target.title + (_STOCK_TITLE if is_stock else "")
        title += f", {Flag.BUILT_IN.value}" if origin.is_built_in else ""
        used = {checkout.repository.name.replace("-", "_"): self._release(checkout)}
        used["vendor"] = package.vendor if package else None
        result = replace(ran.result, title=title, fingerprint=fingerprint)
        return origin.applied_to(replace(ran, result=result, environment=used))

    def _checkout(self, repository: Repository) -> Checkout:
        try:
            return find_checkout(self._settings, repository)
        except MissingCheckout:
            if self._target.card:  # a borrowed card needs none
                return Checkout(repository, _NOWHERE)
            raise

    def _checkout_for(self, job: Job, is_stock: bool) -> Checkout:
        operator = job.operator
        repository = find_repository(self._cann, self._settings, operator)
        is_unknown = not (repository or is_stock)
        nowhere = f"neither CANN nor a checkout has {operator.api}"
        if is_unknown and not (operator.aclnn or operator.folders):
            raise SideSkipped(f"there is no {operator.name}.asc, and {nowhere}: write it, or name one with `aclnn`")
        try:
            checkout = self._checkout(repository or (OPS_MATH if is_stock else OPS_NN))
        except MissingCheckout as error:
            is_optional = repository != OPS_MATH or bool(present_checkouts(self._settings))
            kind = SideSkipped if is_optional and not job.is_named else SideError
            raise kind(f"{nowhere}: check `aclnn`. Also, {error}" if is_unknown else str(error)) from error
        if is_unknown:
            raise SideError(f"{nowhere}: check the entry's `aclnn` and `folders`")
        return checkout


open_backend = AclnnBackend
