import sys

import pytest

from cogfront import cli
from cogfront_adapter.slot import Slots


@pytest.fixture
def slots():
    opened = Slots()
    yield opened
    opened.close()


@pytest.fixture
def command_line(monkeypatch, capfd):
    """Runs cogfront in this process, which saves its start-up. Returns the exit status and all that was printed."""

    def run(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["cogfront", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, "".join(capfd.readouterr())

    return run
