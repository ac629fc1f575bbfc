"""Reads the files that users write."""

from pathlib import Path

from charset_normalizer import from_bytes

from cogfront_adapter.errors import InputError


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > most_bytes
            content = b"" if too_large else file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    if too_large or len(content) > most_bytes:
        raise InputError(f"{path}: is larger than the limit of {most_bytes >> 20} MB for this kind of file.")
    return content


def read_text(path: Path, most_bytes: int) -> str:
    content = read_bytes(path, most_bytes)
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if match is None:
        raise InputError(f"{path}: is not a text file. Save it as UTF-8.")
    return str(match)
