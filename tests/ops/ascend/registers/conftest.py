from pathlib import Path

import pytest

from tests.ops.ascend.programs import build

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def cases_program():
    return build(HERE / "cases.asc")
