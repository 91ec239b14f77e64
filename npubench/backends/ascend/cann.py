"""Finds CANN, and the environment that its set_env.sh makes."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import List, Mapping, Optional

from npubench.model.errors import SideError
from npubench.model.settings import Settings
from npubench.system import processes
from npubench.system.scratch import scratch_folder

INSTALL_CANN = "./Ascend-cann-toolkit_<version>_linux-x86_64.run --install, or pass --cann-env FILE"
SIMULATOR_LIBRARIES = ("libruntime_camodel.so", "libnpu_drv_camodel.so")
# As in ops-math's get_simulator_chip_version.
CHIPS = {
    "ascend950": "dav_3510",
    "ascend350": "dav_3510",  # by asc-devkit's platform_ascendc.cpp
    "ascend910b": "dav_2201",
    "ascend910_93": "dav_2201",
    "ascend910": "dav_1001",
    "ascend310p": "dav_2002",
    "ascend310b": "dav_3002",
}
_USUAL_PLACES = [f"{root}/Ascend/{name}" for name in ("cann", "ascend-toolkit") for root in ("/usr/local", "~")]
_HARMFUL = ("ASCEND_WORK_PATH", "ASCEND_DUMP_PATH")  # either makes 9.2.0-beta.2 crash before main


@dataclass(frozen=True)
class Cann:
    home: Path
    version: Optional[str]
    environment: Mapping[str, str]

    @property
    def title(self) -> str:
        return f"CANN {self.version or 'of unknown version'} in {self.home}"

    @property
    def has_ops_package(self) -> bool:
        """The toolkit itself has no operators."""
        return (self.home / "lib64" / "libopapi_math.so").exists()

    def simulator_folder(self, soc: str) -> Path:
        return self.home / "tools" / "simulator" / chip_of(soc) / "lib"

    def require_simulator(self, soc: str) -> Path:
        folder = self.simulator_folder(soc)
        for library in SIMULATOR_LIBRARIES:
            if not (folder / library).exists():
                raise SideError(
                    f"this CANN has no {soc} simulator ({folder / library} is missing): "
                    "install the x86-64 toolkit of CANN 9.0 or newer"
                )
        return folder


def chip_of(soc: str) -> str:
    if soc not in CHIPS:
        raise SideError(f"build.sh has no simulator for --soc {soc}: use one of {', '.join(CHIPS)}")
    return CHIPS[soc]


def card_files() -> List[str]:
    """The driver makes one for each card."""
    return sorted(glob.glob("/dev/davinci[0-9]*"))


def locate_script(settings: Settings) -> Optional[str]:
    """A script that was named or announced is returned even if it is missing: that is a broken install."""
    if settings.cann_env:
        return os.path.abspath(os.path.expanduser(settings.cann_env))
    home = os.environ.get("ASCEND_HOME_PATH", "").rstrip("/")
    # In the ascend-toolkit layout, the script lies beside the home, which is called `latest`.
    places = [home, os.path.dirname(home)] if home else _USUAL_PLACES
    scripts = [os.path.join(os.path.expanduser(place), "set_env.sh") for place in places]
    return next(filter(os.path.isfile, scripts), scripts[0] if home else None)


def find_cann(settings: Settings) -> Cann:
    script = locate_script(settings)
    if not script:
        raise SideError(f"CANN is not installed: {INSTALL_CANN}")
    if not os.path.isfile(script):
        raise SideError(f"CANN has no {script}: pass --cann-env FILE, or correct ASCEND_HOME_PATH")
    with scratch_folder() as folder:
        dump = Path(folder, "environment")
        # `set --` hides our arguments from the script, which has options of its own.
        # Under sshd, bash would read ~/.bashrc again without --norc.
        source = 'script=$1 dump=$2; set --; source "$script"; env -0 > "$dump"'
        outcome = processes.run(["bash", "--norc", "-c", source, "bash", script, str(dump)], timeout_s=60)
        pairs = os.fsdecode(dump.read_bytes()).split("\0") if dump.exists() else []
    environment = {name: value for name, _, value in (pair.partition("=") for pair in pairs) if name}
    home = environment.get("ASCEND_HOME_PATH", "")
    if not os.path.isdir(home):
        said = f" ({outcome.last_line})" if outcome.last_line else ""
        raise SideError(
            f"{script} does not set ASCEND_HOME_PATH to a folder{said}: reinstall CANN, or pass another --cann-env"
        )
    for name in (*_HARMFUL, "PWD", "OLDPWD"):
        environment.pop(name, None)
    return Cann(Path(os.path.abspath(home)), _version(Path(home)), environment)


def _version(home: Path) -> Optional[str]:
    for pattern in ("*-linux/ascend_toolkit_install.info", "*.info", "version.cfg", "*/version.info"):
        for path in sorted(home.glob(pattern)):
            match = os.access(path, os.R_OK) and re.search(r"(?im)^version=(\S+)", path.read_text(errors="replace"))
            if match:
                return match[1]
    named = re.search(r"\d+\.\d+\S*", home.resolve().name)
    return named[0] if named else None
