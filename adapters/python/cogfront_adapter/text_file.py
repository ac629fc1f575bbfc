"""Reads the files that users write."""

import contextlib
import gzip
import math
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from cogfront_adapter.errors import InputError, suggest

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path, most_bytes: int) -> bytes:
    """A .gz file is unpacked, and the limit is on what it holds."""
    try:
        too_large = path.stat().st_size > most_bytes
        if not path.is_file():  # a pipe could keep us waiting for ever
            raise InputError(f"{path}: is not a file. Check the path.")
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = b"" if too_large else file.read(most_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: does not exist. {_nearest_file(path)}") from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', '') or error}. Check it.") from None
    if too_large or len(content) > most_bytes:
        raise InputError(f"{path}: is larger than the limit of {most_bytes >> 20} MB for this kind of file.")
    return content


def _nearest_file(path: Path) -> str:
    if "\\" in path.name:
        return "Write the path with forward slashes."
    with contextlib.suppress(OSError):
        if (hint := suggest(path.name, sorted(other.name for other in path.parent.iterdir()))).endswith("?"):
            return hint
    return "Check the path."


def read_text(path: Path, most_bytes: int) -> str:
    content = read_bytes(path, most_bytes)
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # Left to itself the library ranks by how natural the text looks, and can take valid UTF-8 for Windows-1252.
    match = min(matches, key=lambda one: one.encoding == "cp1252", default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{path}: is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)
