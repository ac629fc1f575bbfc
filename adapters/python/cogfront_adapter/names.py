"""Rules for other people's text that ends up in subjects, file names, headings and on terminals."""

import re

_PLAIN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")


def is_plain(name: str) -> bool:
    return _PLAIN.fullmatch(name) is not None


def check_plain(name: str, what: str) -> str:
    if not is_plain(name):
        raise ValueError(f"the {what} {name!r} must be 1 to 64 letters, digits, '_' or '-', and not start with '-'")
    return name


def printable(text: str, keep: str = "") -> str:
    """Without control characters, which a terminal would obey, and XML and TeX refuse."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c in keep else " " for c in text)
