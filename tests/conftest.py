import os
from pathlib import Path

import pytest

from cogfront_adapter.processes import ONE_THREAD

os.environ.update(ONE_THREAD)  # as in every cogfront process


@pytest.fixture(scope="session")
def outside():
    """The folder of other people's data files, which the project may not redistribute."""
    folder = os.environ.get("COGFRONT_OUTSIDE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("COGFRONT_OUTSIDE_DATA does not name a folder of outside data")
    return Path(folder)
