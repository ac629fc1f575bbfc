import os
import signal
from pathlib import Path

import pytest

from cogfront_adapter.processes import ONE_THREAD

os.environ.update(ONE_THREAD)  # as in every cogfront process
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def outside():
    """The folder of other people's data files, which the project may not redistribute."""
    beside_the_checkout = next(Path(__file__).resolve().parents[2].glob("*/data/outside"), None)
    folder = os.environ.get("COGFRONT_OUTSIDE_DATA") or beside_the_checkout
    if not folder or not Path(folder).is_dir():
        pytest.skip("COGFRONT_OUTSIDE_DATA does not name a folder of outside data")
    return Path(folder)
