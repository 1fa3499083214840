import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds the real datasets, from FACADE_DATA."""
    if not os.environ.get("FACADE_DATA"):
        pytest.skip("FACADE_DATA is not set")
    return Path(os.environ["FACADE_DATA"])
