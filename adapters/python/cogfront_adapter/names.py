"""The rule for names that end up in subjects, file names and column headings."""

import re

_PLAIN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")


def is_plain(name: str) -> bool:
    return _PLAIN.fullmatch(name) is not None


def check_plain(name: str, what: str) -> str:
    if not is_plain(name):
        raise ValueError(f"the {what} {name!r} must be 1 to 64 letters, digits, '_' or '-', and not start with '-'")
    return name
