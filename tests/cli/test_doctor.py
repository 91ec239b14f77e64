import getpass
import json
import platform
import re
import shutil
import zipfile

from tests.conftest import bare_machine, script
from tests.standin.installer import install_package


@bare_machine
def test_a_bare_machine_hears_first_what_works_and_then_a_line_for_each_optional_toolkit(bench):
    installed, _, optional = bench("doctor").stdout.partition("Not installed, and optional:\n")
    assert installed.splitlines()[:2] == [
        "The NPU side works, with --npu cpu: Ascend C source on CPU (no CANN found)",
        "The CUDA side works, with --cuda cpu: CUDA source on CPU (no GPU found)",
    ]
    assert re.search(r"^ok +C\+\+ compiler", installed, re.M) and "missing" not in installed
    assert re.search("  CANN .* --install", optional) and "driver and GPU" in optional
    assert len(optional.splitlines()) <= 4


@bare_machine
def test_a_back_end_that_was_asked_for_must_be_able_to_run(bench):
    assert "cannot run: no NVIDIA driver" in bench("doctor", "--cuda", "gpu", code=1).stdout
    assert "cannot run: CANN is not installed" in bench("doctor", "--npu", "simulator", code=1).stdout


def test_an_install_is_described(bench, cann):
    out = bench("doctor").stdout
    assert re.search(r"ok +CANN +9\.1\.0", out) and re.search(r"ok +custom package +custom .* abs acos ", out)
    assert re.search(r"--jobs \d+", out) and "The NPU side works, with --npu simulator" in out
    assert re.search(r"ok +ops-nn package +custom .* softmax_v2", out) and re.search("Ascend card +for real times", out)


def test_a_card_is_found(bench, cann):
    out = bench("doctor", "--npu", "card", "--device", 1, STANDIN_CARDS="Ascend910B3,Ascend950PR_9579").stdout
    assert re.search("ok +Ascend card +Ascend950PR_9579 is device 1", out)


def test_a_toolkit_alone_is_not_said_to_have_kernels(bench, cann):
    shutil.rmtree(cann.package)
    (cann.home / "lib64/libopapi_math.so").unlink()
    del bench.env["NPUBENCH_OPS_NN"]
    out = bench("doctor", code=None).stdout
    assert "none, so no aclnn function can run" in out and "fix: ./Ascend-cann-<soc>-ops_" in out
    assert "git clone -b v9.1.0 https://gitcode.com/cann/ops-nn.git" in out
    assert re.search(
        "missing +ops-nn package .* no kernel for ascend910b",
        bench("doctor", "--soc", "ascend910b", "--ops-nn", cann.checkout.with_name("ops-nn"), code=None).stdout,
    )


def test_a_report_has_versions_results_and_logs_but_no_names(bench, cann):
    install_package(cann.package, cann.checkout, ["neg"])
    checkout = bench.folder / "home/zhangsan_ops"
    checkout.parent.mkdir(exist_ok=True)
    cann.checkout.rename(checkout)
    (checkout / "build.sh").rename(checkout / "scripts/real.sh")
    talk = f"echo zhangsan@$(uname -n) $SECRET /home/lisi/x {getpass.getuser()}; env; "
    script(checkout / "build.sh", talk + (checkout / "scripts/real.sh").read_text())
    bench("doctor", "--report", "r.zip", "--ops-math", checkout, USER="zhangsan", SECRET="ghp_0123456789abcdef")
    with zipfile.ZipFile(bench.folder / "r.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    records = [json.loads(line) for line in files["results.jsonl"].splitlines()]
    assert {r["case"]["op"]: (r["npu"]["status"], r["cuda"]["status"]) for r in records} == dict.fromkeys(
        ("neg", "softmax", "own_kernel"), ("PASS", "PASS")
    )
    assert "9.1.0" in files["doctor.txt"] and "Total tick" in files["logs/neg-float32-8x33.npu.log"]
    for private in ("zhangsan", "lisi", "ghp_", "PATH=", platform.node(), getpass.getuser(), bench.env["HOME"]):
        assert not re.search(rf"(?<![a-z]){re.escape(private)}(?![a-z])", "".join(files.values())), private
    kept = (bench.folder / "r.zip").read_bytes()
    assert "exists already" in bench.refusal("doctor", "--report", "r.zip")
    assert (bench.folder / "r.zip").read_bytes() == kept


def test_a_report_hides_the_prefix_and_what_ssh_says_an_alias_stands_for(bench):
    said = "ssh: connect to host npu7.corp.example port 22; wangwu@gate.corp.example (192.0.2.7): Permission denied"
    ssh = script(bench.folder / "ssh", f"echo '{said}' >&2; exit 255")
    bench("doctor", "--report", "r.zip", "--npu-via", f"env PIN=918273 {ssh} box", "--cuda", "off", code=1)
    with zipfile.ZipFile(bench.folder / "r.zip") as archive:
        text = "".join(archive.read(name).decode() for name in archive.namelist())
    assert "Permission denied" in text and not re.search(r"918273|corp|wangwu|192\.0", text)
