"""Our example, in a scratch folder in which the user's build.sh runs it, so that the checkout is only read."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Dict, List, Optional

from npubench.backends.ascend import padding
from npubench.backends.ascend.aclnn_lookup import Declaration, find_declaration
from npubench.backends.ascend.aclnn_source import write_example
from npubench.backends.ascend.cann import Cann
from npubench.backends.ascend.checkout import OPS_NN, Checkout
from npubench.backends.ascend.package import Package
from npubench.backends.ascend.program import Command, run_program
from npubench.backends.ascend.target import Target
from npubench.backends.job import Job, Measurement
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.profiling import diagnoses
from npubench.system import paths
from npubench.system.progress import Progress

_EMPTY_PROJECT = "cmake_minimum_required(VERSION 3.16)\nproject(overlay NONE)\n"
_LINKED = ("build.sh", "scripts", "install_deps.sh")  # ops-nn's build.sh reads the last one
# For these SoCs, ops-nn up to 9.1 looks only in such a subfolder of `examples`.
EXAMPLE_FOLDERS = {"ascend950": "arch35", "ascend310p": "arch20"}


@dataclass(frozen=True)
class Setup:
    """All that one run of build.sh needs."""

    cann: Cann
    target: Target
    checkout: Checkout
    package: Optional[Package]
    environment: Dict[str, str]
    context: diagnoses.Context

    def build_sh(self, name: str) -> List[str]:
        words = ["bash", "build.sh", "--run_example", name, "eager"]
        words += ["cust", f"--vendor_name={self.package.vendor}"] if self.package else []
        return [*words, *([] if self.target.card else ["--simulator"]), f"--soc={self.target.settings.soc}"]


def run_example(setup: Setup, job: Job, folder: Path, progress: Progress) -> Measurement:
    name = job.operator.name.replace("experimental", "trial")  # ops-nn's build.sh passes over a path with that word
    declaration = _declaration(setup, job.operator)
    example = write_example(job.operator, job.call, declaration.header.name, declaration.parameters)
    subfolder = EXAMPLE_FOLDERS.get(setup.target.settings.soc, "")
    source = folder / "math" / name / "examples" / subfolder / f"test_aclnn_{name}.cpp"
    source.parent.mkdir(parents=True)  # real folders: build.sh enters no link
    source.write_text(example.source)
    # build.sh takes no -I, so the example includes its headers through links.
    source.with_name("ops").symlink_to(paths.OPS)
    source.with_name("header").symlink_to(declaration.header.parent)
    (folder / "CMakeLists.txt").write_text(_EMPTY_PROJECT)
    for linked in _LINKED:
        (folder / linked).symlink_to(setup.checkout.path / linked)
    words = setup.build_sh(name) if setup.checkout.path.exists() else _without_build_sh(setup, source)
    command = Command(words, str(folder), {**setup.environment, **padding.allowed(setup.target.settings.soc)})
    return run_program(replace(job, call=example.call), setup.target, command, setup.context, progress)


def _declaration(setup: Setup, operator: OperatorSpec) -> Declaration:
    """With a package, build.sh links its functions and none of CANN's own."""
    cann, package = setup.cann, setup.package
    if not cann.has_ops_package and setup.checkout.repository == OPS_NN:
        raise SideError(f"ops-nn needs CANN's ops package, even with one of your own: {diagnoses.INSTALL_OPS}")
    if not (cann.has_ops_package or package):
        raise SideError(diagnoses.phrase(diagnoses.NO_OPERATORS, setup.context))
    found = find_declaration(package.path / "op_api/include" if package else cann.home / "include/aclnnop", operator)
    if not found:
        raise SideError(diagnoses.about_kernel(diagnoses.NOT_IN_PACKAGE, setup.context, operator.api))
    return found


def _without_build_sh(setup: Setup, source: Path) -> List[str]:
    """Compiles and runs the example as build.sh would, for a card on a machine with no checkout."""
    home, package = setup.cann.home, setup.package
    own = [name for name in ("opapi_nn", "opapi_math") if (home / "lib64" / f"lib{name}.so").exists()]
    flags = [f"-I{home}/include", f"-I{home}/include/aclnnop", f"-L{home}/lib64"]
    flags += [f"-L{package.library.parent}", "-lcust_opapi"] if package else []
    flags += [f"-l{name}" for name in (*own, "ascendcl", "nnopbase")]
    return ["sh", "-c", 'g++ "$@" -o test_aclnn && exec ./test_aclnn', "sh", str(source), *flags]
