from pathlib import Path

import pytest

from r_figures import in_r, pytest_addoption  # noqa: F401

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of real datasets that sits beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the real datasets in ../shared/data are absent")
    return SHARED
