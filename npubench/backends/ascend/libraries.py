"""The sources of other repositories that build.sh compiles into a package, by its CMake files in third_party/."""

from dataclasses import dataclass
from pathlib import Path
from typing import Dict, Optional, Tuple

from npubench.backends.ascend.checkout import OPS_MATH, OPS_NN, Checkout, Repository


@dataclass(frozen=True)
class Library:
    users: Tuple[Repository, ...]
    places: Tuple[str, ...]  # from the checkout. The first that exists is used
    parts: Dict[str, Optional[str]]  # each folder, and the name of its copy in the package's ascendc/common


_OPBASE = Library(
    (OPS_MATH, OPS_NN),
    ("../../ops-base", "third_party/opbase"),
    {"pkg_inc/op_common/atvoss": "atvoss", "include/op_common/op_kernel": "op_kernel", "src/op_common/atvoss": None},
)
_OPS_TENSOR = Library((OPS_NN,), ("../ops-tensor", "third_party/ops-tensor"), {"include/blaze": "blaze"})


def library_parts(checkout: Checkout) -> Dict[Path, Optional[str]]:
    """The folders that exist, each with the name of its copy. The tiling has none."""
    found = {}
    for library in (_OPBASE, _OPS_TENSOR):
        roots = [checkout.path / place for place in library.places if (checkout.path / place).is_dir()]
        if roots and checkout.repository in library.users:
            found.update({roots[0] / part: copy for part, copy in library.parts.items() if (roots[0] / part).is_dir()})
    return found
