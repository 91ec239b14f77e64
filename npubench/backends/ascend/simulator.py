"""The back end of aclnn functions. It runs the user's own build.sh, on the simulator or on a card."""

import contextlib
import functools
from dataclasses import replace
from pathlib import Path
from typing import Dict, List, Optional

from npubench.backends import table
from npubench.backends.ascend import sources
from npubench.backends.ascend.aclnn_source import write_example
from npubench.backends.ascend.cann import find_cann
from npubench.backends.ascend.cann_environment import package_held, run_environment
from npubench.backends.ascend.checkout import (
    OPS_MATH,
    OPS_NN,
    REPOSITORIES,
    Checkout,
    MissingCheckout,
    checkout_of,
    is_shell_safe,
    present_checkouts,
)
from npubench.backends.ascend.example_project import Declaration, find_declaration, write_project
from npubench.backends.ascend.package import Package, find_package
from npubench.backends.ascend.program import Command, run_program
from npubench.backends.ascend.provenance import find_folders, provenance
from npubench.backends.ascend.rebuild import diagnosis_context
from npubench.backends.ascend.stock import run_stock
from npubench.backends.ascend.target import find_target
from npubench.backends.job import Job, Measurement, Plan
from npubench.model.digest import digest
from npubench.model.errors import SideError, SideSkipped, did_you_mean
from npubench.model.operator import OperatorSpec
from npubench.model.records import Flag
from npubench.model.settings import Settings
from npubench.profiling import diagnoses
from npubench.system.scratch import scratch_folder, scratch_root
from npubench.system.watch import Watch

_STOCK_TITLE = ", stock examples"
_NOWHERE = Path("/dev/null/no checkout")


class AclnnBackend:
    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._cann = find_cann(settings)
        self._target = find_target(self._cann, settings, plan.backend)
        self._settings = self._target.settings
        self._is_stock = not table.kind_of(plan.backend).takes_tensors
        self._release = functools.lru_cache(maxsize=None)(lambda checkout: checkout.release)
        self.device: Optional[str] = self._target.device
        self.title = self._target.title + (_STOCK_TITLE if self._is_stock else "")
        if not is_shell_safe(scratch_root()):
            raise SideError("build.sh cannot run in a TMPDIR whose path has a space or wildcard: set another")

    def environment(self) -> Dict[str, Optional[str]]:
        return {"npu_device": self.device, "cann": self._cann.version}

    def _checkout(self, operator: OperatorSpec) -> Checkout:
        """A borrowed card needs none."""
        try:
            return checkout_of(self._settings, operator)
        except MissingCheckout:
            if not self._target.card:
                raise
            return Checkout(REPOSITORIES.get(operator.repository, OPS_MATH), _NOWHERE)

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        try:
            checkout = self._checkout(operator)
        except MissingCheckout as error:  # `run` says what that means for its job
            return digest(str(error))
        folders = checkout.folders_named(checkout.folder_of(operator) or operator.name)
        examples = [sources.contents(folder / "examples") for folder in folders]
        own = provenance(self._cann, checkout, self._settings, operator).fingerprint
        return digest(own, examples, self._settings.npu_clock_ghz)

    def run(self, job: Job, watch: Watch) -> Measurement:
        operator, is_stock = job.operator, self._is_stock or not job.call.outputs
        if is_stock and self._target.card:
            raise SideSkipped(f"{operator.name} has no entry, and a stock example measures no time: write its .py file")
        if not is_stock:
            self._skip_unless_known(operator)
        try:
            checkout = self._checkout(operator)
        except MissingCheckout as error:
            if job.is_named or operator.repository != OPS_NN.name:
                raise
            raise SideSkipped(str(error)) from error
        missing = checkout.missing_tools(self._cann.environment) if checkout.path != _NOWHERE else []
        if missing:
            raise SideError(f"build.sh needs {' and '.join(missing)}: sudo apt install {' '.join(missing)}")

        repository = checkout.repository
        with contextlib.ExitStack() as stack:
            scratch = Path(stack.enter_context(scratch_folder()))
            if is_stock:
                stack.enter_context(checkout.in_use(watch))
            stack.enter_context(package_held(self._cann, watch, to_install=False))
            origin = provenance(self._cann, checkout, self._settings, operator)
            package = origin.package
            environment = stack.enter_context(run_environment(self._cann, package, self._settings, scratch, repository))
            if is_stock:
                measurement = self._run_stock(operator, checkout, package, environment, watch)
            else:
                measurement = self._run_example(job, checkout, package, scratch / "project", environment, watch)

        title = self._target.title + (_STOCK_TITLE if is_stock else "")
        title += f", {Flag.BUILT_IN.value}" if origin.is_built_in else ""
        used = {repository.name.replace("-", "_"): self._release(checkout), "vendor": package and package.vendor}
        return origin.applied_to(
            replace(measurement, result=replace(measurement.result, title=title), environment=used)
        )

    def _skip_unless_known(self, operator: OperatorSpec) -> None:
        """An entry that names no aclnn function may simply have no NPU kernel yet."""
        if operator.aclnn or operator.repository or operator.folders:
            return
        if any(checkout.folder_of(operator) for checkout in present_checkouts(self._settings)):
            return
        packages = (find_package(self._cann, self._settings, repository) for repository in REPOSITORIES.values())
        if not any(find_declaration(self._headers(package), operator) for package in {None, *packages}):
            raise SideSkipped(
                f"there is no {operator.name}.asc, and neither CANN nor a checkout has {operator.api}: "
                "write that file, or name a function with `aclnn`"
            )

    def _headers(self, package: Optional[Package]) -> Path:
        """With a package, build.sh links its functions and none of CANN's own."""
        return package.path / "op_api/include" if package else self._cann.home / "include/aclnnop"

    def _build_sh(self, name: str, package: Optional[Package]) -> List[str]:
        words = ["bash", "build.sh", "--run_example", name, "eager"]
        words += ["cust", f"--vendor_name={package.vendor}"] if package else []
        return [*words, *([] if self._target.card else ["--simulator"]), f"--soc={self._settings.soc}"]

    def _run_stock(
        self,
        operator: OperatorSpec,
        checkout: Checkout,
        package: Optional[Package],
        environment: Dict[str, str],
        watch: Watch,
    ) -> Measurement:
        folders = find_folders(checkout, package, operator, self._settings.soc)
        if folders.own not in folders.found:
            names = (folder.name for category in checkout.categories for folder in category.iterdir())
            hint = did_you_mean(folders.own, names, "check its name, --ops-math and --ops-nn")
            raise SideError(f"no checkout has an operator {folders.own}: {hint}")
        words = self._build_sh(folders.own, package)
        words += ["--experimental"] if checkout.is_experimental(folders.found[folders.own]) else []
        context = diagnosis_context(checkout, package, operator, self._settings.soc)
        return run_stock(self._target, Command(words, str(checkout.path), environment), context, watch)

    def _run_example(
        self,
        job: Job,
        checkout: Checkout,
        package: Optional[Package],
        folder: Path,
        environment: Dict[str, str],
        watch: Watch,
    ) -> Measurement:
        operator = job.operator
        context = diagnosis_context(checkout, package, operator, self._settings.soc)
        declaration = self._declaration(operator, checkout, package, context)
        example = write_example(operator, job.call, declaration.header.name, declaration.parameters)
        source = write_project(folder, checkout, operator.name, example.source, declaration.header)
        if checkout.path == _NOWHERE:
            words = self._without_build_sh(source, package)
        else:
            words = self._build_sh(operator.name, package)
        command = Command(words, str(folder), environment)
        return run_program(replace(job, call=example.call), self._target, command, context, watch)

    def _declaration(
        self, operator: OperatorSpec, checkout: Checkout, package: Optional[Package], context: diagnoses.Context
    ) -> Declaration:
        if not self._cann.has_ops_package and checkout.repository == OPS_NN:
            raise SideError(f"ops-nn needs CANN's ops package, even with one of your own: {diagnoses.INSTALL_OPS}")
        if not (self._cann.has_ops_package or package):
            raise SideError(diagnoses.phrase(diagnoses.NO_OPERATORS, context))
        declaration = find_declaration(self._headers(package), operator)
        if not (checkout.folder_of(operator) or checkout.path == _NOWHERE or declaration):
            raise SideError(
                f"{operator.api} is neither in {self._headers(package)} nor in a checkout: check `aclnn`; "
                f"for a function of ops-nn, {OPS_NN.clone_line(self._cann.version)}"
            )
        if not declaration:
            raise SideError(diagnoses.about_kernel(diagnoses.NOT_IN_PACKAGE, context, operator.api))
        return declaration

    def _without_build_sh(self, source: Path, package: Optional[Package]) -> List[str]:
        """Compiles and runs the example as build.sh would."""
        home = self._cann.home
        own = [name for name in ("opapi_nn", "opapi_math") if (home / "lib64" / f"lib{name}.so").exists()]
        flags = [f"-I{home}/include", f"-I{home}/include/aclnnop", f"-L{home}/lib64"]
        flags += [f"-L{package.library.parent}", "-lcust_opapi"] if package else []
        flags += [f"-l{name}" for name in (*own, "ascendcl", "nnopbase")]
        return ["sh", "-c", 'g++ "$@" -o test_aclnn && exec ./test_aclnn', "sh", str(source), *flags]


def open_backend(settings: Settings, plan: Plan) -> AclnnBackend:
    return AclnnBackend(settings, plan)
