"""Everything that can go wrong, sorted by what is done about it."""

from collections.abc import Iterable
from difflib import get_close_matches


class CogfrontError(Exception):
    """A failure that is shown to the user as a message, with no traceback."""

    exit_status = 1


class InputError(CogfrontError):
    """Something that the user wrote is wrong. The message names the file, the place and the fix."""

    exit_status = 2


class Failed(Exception):
    """Raised by a model to say that this run gave no predictions."""


class ModelTrouble(CogfrontError):
    def __init__(self, reason: str, log: str = "") -> None:
        super().__init__(f"{reason}\n{log}".strip())
        self.reason = reason
        self.log = log


class Lost(ModelTrouble):
    """A crash or a time-out. The work is tried again in a fresh process."""


class Broken(ModelTrouble):
    """The model cannot start. Its theory stops."""


class Refused(ModelTrouble):
    """The model cannot take the experiment."""

    exit_status = 2


class Unreachable(CogfrontError):
    """A service cannot be connected to. It is waited for."""


class Busy(Unreachable):
    """A service is there, but did not take the call."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Finish an error about an unknown name with the nearest known one, or with a list of them."""
    by_folded = {option.casefold(): option for option in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    shown = list(by_folded.values())
    return f"Use one of: {', '.join(shown[:20])}{', ...' * (len(shown) > 20)}." if shown else "There are none."
