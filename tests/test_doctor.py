import re

from tests.conftest import bare_machine

SUBJECTS = (
    "Python",
    "C++ compiler",
    "nvcc",
    "driver and GPU",
    "CANN",
    "simulator",
    "ops-math",
    "custom package",
    "cmake",
    "make",
    "gawk",
)


@bare_machine
def test_a_bare_machine_is_not_broken_and_each_gap_has_its_fix(bench):
    out = bench("doctor").stdout
    for subject in SUBJECTS:
        assert re.search(rf"^(ok|missing) +{re.escape(subject)} ", out, re.M)
    assert len(re.findall("^missing", out, re.M)) == out.count("fix: ") >= 5
    assert out.splitlines()[-2:] == ["NPU back end: estimate (no CANN found)", "CUDA back end: cpu (no GPU found)"]


@bare_machine
def test_a_back_end_that_was_asked_for_must_be_able_to_run(bench):
    assert "cannot run: no NVIDIA driver" in bench("doctor", "--cuda", "gpu", code=1).stdout
    assert "cannot run: CANN is not installed" in bench("doctor", "--npu", "simulator", code=1).stdout


def test_an_install_is_described(bench, cann):
    out = bench("doctor").stdout
    assert re.search(r"ok +CANN +9\.1\.0", out) and re.search(r"ok +custom package +custom .* abs acos ", out)
    assert re.search(r"--jobs \d+", out) and "NPU back end: simulator (CANN is installed)" in out
