from pathlib import Path

import pytest

from tests.ops.ascend.programs import build


@pytest.fixture(scope="package")
def program():
    return build(Path(__file__).with_name("cases.asc"))
