"""Whose kernel answers, whether it is the one in the sources, and the rebuild; against the stand-in CANN."""

import os
import shutil
import subprocess
import time

import pytest

from npubench.backends.ascend.cann import Cann
from npubench.backends.ascend.checkout import OPS_MATH, OPS_NN, Checkout
from npubench.backends.ascend.launched import launched_folders
from npubench.backends.ascend.package import find_package
from npubench.backends.ascend.provenance import provenance
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.model.settings import Settings
from tests.conftest import tree
from tests.standin.installer import add_operator, install_package, pack_kernels, register

ABS, DIV = OperatorSpec("abs"), OperatorSpec("div", folders=("div", "real_div"), launches="real_div")
WRONG = "// fault: zeros\n"


def write(path, text, age_s=-5):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (time.time() - age_s,) * 2)


def kernel_of(folder):
    return folder / f"op_kernel/arch35/{folder.name}.h"


class Install:
    """The files of a checkout and a package, with nothing that could run."""

    def __init__(self, folder):
        self.checkout, self.cann = Checkout(OPS_MATH, folder / "ops-math"), Cann(folder / "cann", "9.1.0", {})
        self.math, self.package = folder / "ops-math/math", folder / "cann/opp/vendors/custom_math"
        self.experimental = folder / "ops-math/experimental/math"
        for name in ("abs", "neg", "div", "real_div"):
            add_operator(self.math / name)
        write(self.checkout.path / "build.sh", "", 100)

    def install(self, *folders, soc="ascend950", package=None):
        package = package or self.package
        shutil.rmtree(package, ignore_errors=True)
        pack_kernels(package, folders, soc)
        write(package / "op_api/lib/libcust_opapi.so", "", -1)
        register(package)

    def commit(self):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "all"]):
            subprocess.run(["git", *words], cwd=self.checkout.path, check=True)

    def __call__(self, operator=ABS):
        return provenance(self.cann, self.checkout, Settings(), operator)


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return Install(tmp_path)


def test_a_kernel_is_judged_by_its_content_and_not_by_its_time(install):
    kernel = kernel_of(install.math / "abs")
    install.install(install.math / "abs", install.math / "neg")
    write(kernel, kernel.read_text())
    write(kernel.with_name(".abs.h.swp"), "an editor's")
    write(install.math / "abs/op_host/README.md", "words")
    fresh = install()
    assert (fresh.stale, fresh.kernel_folder, fresh.is_built_in, fresh.notes) == (None, "math/abs", False, ())

    write(kernel, "// b kernel\n", age_s=1e6)
    edited = install()
    assert "math/abs/op_kernel/arch35/abs.h differs from the package's copy" in edited.stale
    assert edited.identity == fresh.identity and edited.fingerprint != fresh.fingerprint
    assert install(OperatorSpec("neg")).stale is None
    install.install(install.math / "abs")
    assert install().stale is None and install().identity != fresh.identity
    kernel.unlink()
    assert "abs.h differs" in install().stale


@pytest.mark.parametrize("name", ["math/abs/op_host/abs_tiling.cpp", "math/abs/op_api/a.cpp", "common/inc/a.h"])
def test_host_code_is_judged_by_content_once_it_was_seen_with_the_package(install, name):
    path = install.checkout.path / name
    write(path, "first", 100)
    install.install(install.math / "abs")
    assert install().stale is None
    write(path, "first")
    assert install().stale is None
    write(path, "other", 100)
    assert "has changed since the package was built" in install().stale
    write(path, "third")
    install.install(install.math / "abs")
    assert "is newer than the package" in install().stale


@pytest.mark.parametrize(
    "repository, folder, copy",
    [
        (OPS_MATH, "third_party/opbase/pkg_inc/op_common/atvoss", "atvoss"),
        (OPS_NN, "third_party/ops-tensor/include/blaze", "blaze"),
        (OPS_NN, "../ops-tensor/include/blaze", "blaze"),
    ],
)
def test_an_edit_of_a_library_is_held_against_the_packages_copy(install, repository, folder, copy):
    install.checkout = Checkout(repository, install.checkout.path)
    package, header = install.package.with_name(f"custom{repository.suffix}"), install.checkout.path / folder / "a/b.h"
    install.install(install.math / "abs", package=package)
    write(package / f"op_impl/ai_core/tbe/{package.name}_impl/ascendc/common/{copy}/a/b.h", "first")
    write(header, "other", 100)
    assert f"{folder}/a/b.h differs from the package's copy" in install().stale
    write(header, "first")
    assert install().stale is None and header.parent.parent in install().watched


def test_an_edit_in_a_linked_folder_counts(install, tmp_path):
    write(tmp_path / "mine/tools.h", "first", 100)
    (install.math / "abs/op_host/tools").symlink_to(tmp_path / "mine")
    install.install(install.math / "abs")
    assert install().stale is None
    write(tmp_path / "mine/tools.h", "other")
    assert "math/abs/op_host has changed" in install().stale


def test_an_edit_to_a_dependency_counts(install):
    write(install.math / "shared/op_kernel/tools.h", "first", 100)
    write(install.math / "abs/CMakeLists.txt", "add_all_modules_sources(DEPENDENCIES shared\n COMPUTE_UNIT x)", 100)
    install.install(install.math / "abs", install.math / "shared")
    assert install().stale is None
    write(install.math / "shared/op_kernel/tools.h", "other", 100)
    assert "math/shared/op_kernel/tools.h differs" in install().stale


def test_only_the_launched_folders_kernel_counts_but_the_function_does_too(install):
    install.install(install.math / "div", install.math / "real_div")
    write(kernel_of(install.math / "div"), WRONG)
    found = install(DIV)
    assert (found.stale, found.kernel_folder) == (None, "math/real_div")
    assert found.notes == ("the edit to math/div/op_kernel has no effect here: aclnnDiv launches math/real_div",)
    write(install.math / "div/op_api/aclnn_div.cpp", "edited")
    assert "math/div/op_api" in install(DIV).stale


def test_the_kernel_of_another_soc_or_vendor_is_not_the_packages(install):
    add_operator(install.math / "abs", ("ascend950", "ascend910b"))
    install.install(install.math / "abs", soc="ascend910b")
    assert install().is_built_in and "no ascend950 kernel of abs" in install().notes[0]
    install.install(install.math / "abs", package=install.package.with_name("acme_math"))
    write(kernel_of(install.math / "abs"), WRONG)
    found = install()
    assert not found.is_built_in and "acme_math" in found.notes[0] and found.stale


def test_an_edited_kernel_that_no_package_holds_is_stale(install):
    install.commit()
    assert install().is_built_in and install().stale is None
    before = tree(install.checkout.path / ".git")
    write(kernel_of(install.math / "abs"), WRONG)
    assert "math/abs is edited, but no package has its kernel" in install().stale
    assert tree(install.checkout.path / ".git") == before


def test_of_two_folders_with_one_name_the_users_is_followed(install):
    twin = install.experimental / "abs"
    add_operator(twin, kernel="// contributed\n")
    install.commit()
    install.install(install.math / "abs")
    write(kernel_of(twin), "// contributed\n")  # as after `git pull`
    assert (install().kernel_folder, install().stale, install().notes) == ("math/abs", None, ())
    write(kernel_of(twin), "// mine\n")
    assert install().kernel_folder == "experimental/math/abs" and install().stale
    install.install(twin)
    write(kernel_of(twin), "// mine\n", 100)
    install.commit()
    assert (install().kernel_folder, install().stale) == ("experimental/math/abs", None)
    write(kernel_of(twin), "// and again\n", 300)
    assert "experimental/math/abs/op_kernel" in install().stale


def test_without_git_only_an_edit_to_the_experimental_folder_alone_makes_it_the_users(install):
    add_operator(install.experimental / "abs", kernel="// contributed\n")
    install.install(install.math / "abs")
    write(kernel_of(install.experimental / "abs"), "// mine\n")
    assert install().kernel_folder == "experimental/math/abs" and install().stale
    write(kernel_of(install.math / "abs"), "// a kernel\n")  # as after a copy of the whole checkout
    assert (install().kernel_folder, install().stale) == ("math/abs", None)
    assert "the edit to experimental/math/abs/op_kernel has no effect" in install().notes[0]


def test_the_launched_kernels_of_any_function_are_read_from_its_source(install):
    add_operator(install.math / "floor_div")
    write(install.math / "div/op_api/div.h", "")
    write(
        install.math / "div/op_api/aclnn_div.h", "int aclnnDivGetWorkspaceSize();\nint aclnnDivModGetWorkspaceSize();"
    )
    source = """static T Divide(T x)\n{\n  return l0op::RealDiv(l0op::Cast(x));\n}
int aclnnDivGetWorkspaceSize(T x,\n  T y) {\n  Divide(x);\n}
int aclnnDivModGetWorkspaceSize(T x) {\n  l0op::Neg(l0op::FloorDiv(x));\n}\n"""
    write(install.math / "div/op_api/aclnn_div.cpp", source)
    div, div_mod = OperatorSpec("aclnnDiv", aclnn="aclnnDiv"), OperatorSpec("mine", aclnn="aclnnDivMod")
    assert launched_folders(install.checkout, div, "ascend950") == ["real_div"]
    assert launched_folders(install.checkout, div_mod, "ascend950") == ["floor_div", "neg"]
    install.install(install.math / "div", install.math / "floor_div")
    assert install(div).is_built_in and install(div_mod).notes[0].endswith("to built-in kernels: neg")


@pytest.mark.parametrize(
    "name, value",
    [
        ("ASCEND_CUSTOM_OPP_PATH", "/gone:{}/vendors/custom_math:"),
        ("ASCEND_CUSTOM_OPP_PATH", "{}"),
        ("LD_LIBRARY_PATH", "/lib:{}/vendors/custom_math/op_api/lib/"),
    ],
)
def test_a_package_installed_with_install_path_is_found(install, tmp_path, name, value):
    install.install(install.math / "neg")
    install.install(install.math / "abs", package=tmp_path / "own/vendors/custom_math")
    cann = Cann(install.cann.home, None, {name: value.format(tmp_path / "own")})
    assert find_package(cann, Settings()).path == tmp_path / "own/vendors/custom_math"


def test_roots_unreadable_package_is_an_error_and_no_built_in_result(install, monkeypatch):
    install.install(install.math / "abs")
    access = os.access  # the tests may run as root, who can read anything
    monkeypatch.setattr(os, "access", lambda path, mode: path != install.package.parent and access(path, mode))
    with pytest.raises(SideError, match="may not read .*vendors.*--install-for-all"):
        install()


def npu(bench, *words, **options):
    return bench.record(*words, "--cuda", "off", **options)["npu"]


def build(bench, *words, **options):
    return bench("build", "--npu", "simulator", "--cuda", "off", *words, **options)


def builds(cann):
    return [call for call in cann.calls() if call.startswith(("--pkg", "install"))]


def test_an_edited_kernel_is_stale_until_the_package_is_rebuilt(bench, cann):
    install_package(cann.package, cann.checkout, ["abs", "neg", "pow"])
    kernel = kernel_of(cann.checkout / "math/abs")
    write(kernel, WRONG)
    stale = npu(bench, "abs", code=1)
    assert (stale["status"], stale["kernel"]) == ("STALE", "math/abs") and "abs.h differs" in stale["reason"]
    accepted = npu(bench, "abs", "--installed")
    assert (accepted["status"], accepted["flags"]) == ("PASS", ["old kernel"])

    assert "FAIL" in build(bench, "abs", code=1).stdout
    assert builds(cann)[0] == "--pkg --soc=ascend950 --ops=abs,neg,pow --vendor_name=custom"
    write(kernel, "#error expected a declaration\n")
    assert "abs.h:1:2: error: expected a declaration" in build(bench, "abs", code=1).stderr.splitlines()[-1]
    assert npu(bench, "exp2")["status"] == "PASS"


def test_an_edit_during_the_build_is_not_taken_for_built(bench, cann):
    install_package(cann.package, cann.checkout, ["abs"])
    edit = f"echo '{WRONG}' > {kernel_of(cann.checkout / 'math/abs')}"
    assert "STALE" in build(bench, "abs", code=1, STANDIN_DURING_BUILD=edit).stdout


def test_a_built_in_kernel_that_answers_for_the_package_is_named(bench, cann):
    write(kernel_of(cann.checkout / "math/real_div"), WRONG, 100)
    install_package(cann.package, cann.checkout, ["div"])
    result = npu(bench, "div")
    assert (result["status"], result["flags"], result["kernel"]) == ("PASS", ["built-in kernels"], "math/real_div")
    assert "FAIL" in build(bench, "div", code=1).stdout


def test_the_installer_is_forced_only_past_the_library_that_no_call_needs(bench, cann):
    install_package(cann.package, cann.checkout, ["add"])
    cann.package.chmod(0o755)
    assert "PASS" in build(bench, "add").stdout
    assert builds(cann)[1:] == ["install --quiet --install-for-all", "install --quiet --install-for-all --force"]
    refusal = build(bench, "add", code=1, STANDIN_UNLOADABLE="undefined symbol: Tiling").stderr.splitlines()[-1]
    assert "undefined symbol: Tiling" in refusal and "--force" not in builds(cann)[-1]


def test_an_experimental_kernel_is_built_as_one_and_never_replaced(bench, cann):
    twin = cann.checkout / "experimental/math/exp"
    add_operator(twin, kernel="// mine\n")
    install_package(cann.package, cann.checkout, ["exp"], experimental=True)
    write(kernel_of(twin), WRONG)
    assert "experimental/math/exp" in npu(bench, "exp", code=1)["reason"]
    assert "FAIL" in build(bench, "exp", code=1).stdout
    assert builds(cann)[0] == "--pkg --experimental --soc=ascend950 --ops=exp --vendor_name=custom"
    before = tree(cann.package)
    assert "would remove your kernel of experimental/math/exp" in build(bench, "neg", code=1).stderr
    assert tree(cann.package) == before


def test_ops_nn_has_a_package_of_its_own(bench, cann):
    before = tree(cann.package)
    write(kernel_of(cann.checkout.with_name("ops-nn") / "activation/softmax_v2"), "// edited\n")
    assert npu(bench, "softmax", "--size", "2x8", code=1)["status"] == "STALE"
    assert "PASS" in build(bench, "softmax").stdout
    assert "--ops=softmax_v2," in builds(cann)[0] and tree(cann.package) == before


def test_ops_nn_builds_no_kernel_of_a_dependency_however_often_it_is_rebuilt(bench, cann):
    checkout = cann.checkout.with_name("ops-nn")
    add_operator(checkout / "activation/helper")
    write(checkout / "activation/softmax_v2/CMakeLists.txt", "add_modules_sources(DEPENDENCIES helper)")
    for _ in range(2):
        build(bench, "softmax")
    assert all("--no_force" in line and "helper" not in line for line in builds(cann)[::2])


def test_a_package_that_config_ini_does_not_list_still_answers(bench, cann):
    write(kernel_of(cann.checkout / "math/abs"), WRONG, 100)
    install_package(cann.package, cann.checkout, ["abs"])
    (cann.package.parent / "config.ini").unlink()
    assert npu(bench, "abs", code=1)["status"] == "FAIL"


def test_without_a_package_the_built_in_kernels_run_and_say_so(bench, cann):
    shutil.rmtree(cann.package)
    assert "built-in kernels" in bench("run", "abs", "--cuda", "off").stdout
    assert "no package of the vendor custom" in npu(bench, "abs", "--vendor", "custom", code=1)["reason"]
    (cann.home / "lib64/libopapi_math.so").unlink()
    assert "Ascend-cann-<soc>-ops" in npu(bench, "abs", code=1)["reason"]


def test_another_vendor_is_found_or_chosen(bench, cann):
    shutil.rmtree(cann.package)
    install_package(cann.package.with_name("acme_math"), cann.checkout, ["abs"])
    assert bench.record("abs", "--cuda", "off")["environment"]["vendor"] == "acme"
    write(kernel_of(cann.checkout / "math/abs"), WRONG, 100)
    install_package(cann.package.with_name("zeta_math"), cann.checkout, ["abs"])
    assert "pick one with --vendor" in npu(bench, "abs", code=1)["reason"]
    assert npu(bench, "abs", "--vendor", "acme", "--installed")["status"] == "PASS"  # although zeta was installed last


def test_a_package_on_the_custom_path_wins_and_is_rebuilt_in_its_place(bench, cann):
    elsewhere = bench.folder / "own/vendors/custom_math"
    install_package(elsewhere, cann.checkout, ["neg"])
    before = tree(elsewhere), tree(cann.package)
    records = bench.records("neg", "abs", "--cuda", "off", code=1, ASCEND_CUSTOM_OPP_PATH=f"/gone:{elsewhere}:")
    assert [record["npu"]["status"] for record in records] == ["PASS", "ERROR"] and tree(elsewhere) == before[0]
    assert "`bash build.sh --pkg --soc=ascend950 --ops=abs,neg --vendor_name=custom`" in records[1]["npu"]["reason"]
    build(bench, "abs", ASCEND_CUSTOM_OPP_PATH=elsewhere)
    assert sorted(path.name for path in elsewhere.glob("op_api/include/*")) == ["aclnn_abs.h", "aclnn_neg.h"]
    assert tree(cann.package) == before[1]


def test_a_read_only_install_is_rebuilt_in_a_folder_of_the_users(bench, cann):
    install_package(cann.package, cann.checkout, ["neg"])
    cann.package.parent.chmod(0o555)
    assert "set ASCEND_CUSTOM_OPP_PATH" in build(bench, "abs", code=1).stderr and not builds(cann)
    (bench.folder / "own").mkdir()
    assert "PASS" in build(bench, "abs", ASCEND_CUSTOM_OPP_PATH=bench.folder / "own").stdout
    assert builds(cann)[-1] == f"install --quiet --install-path={bench.folder / 'own'}"


def test_a_release_without_the_kernel_is_named(bench, cann):
    install_package(cann.package, cann.checkout, ["abs"])
    assert "this ops-math release has no Ascend950 kernel for erfc" in npu(bench, "erfc", code=1)["reason"]


def test_only_a_build_for_a_back_end_with_a_package_builds_one(bench, cann):
    bench("build", "abs", "--cuda", "off")
    assert not builds(cann)
