"""Files that ship in the wheel but live outside the Python packages."""

from pathlib import Path


def shipped(path: str) -> Path:
    """Find a file or folder by its path in the repository, such as "studies/five-four"."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "shipped_files"
    return (in_wheel if in_wheel.is_dir() else package.parents[2]) / path
