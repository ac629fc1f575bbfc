"""A folder that holds many fits. Its index says which, and keeps other kinds of result from overwriting it."""

import json
from pathlib import Path
from typing import Literal

from cogfront.compare.variants import GROUP, folder_name
from cogfront.record.record import FILE_NAME, make_folder
from cogfront.report.csv_files import write_whole
from cogfront_adapter.errors import InputError

INDEX = "fits.json"
Kind = Literal["one fit", "a fit of each participant", "a recovery", "a cross-validation"]


def refuse_other_kind(folder: Path, kind: Kind) -> None:
    held = "one fit" if (folder / FILE_NAME).is_file() else _index(folder).get("holds", kind)
    if held != kind:
        raise InputError(f"{folder}: holds {held}, which {kind} would overwrite. Choose another folder.")


def claim(folder: Path, kind: Kind, participants: list[str] | None = None) -> None:
    refuse_other_kind(folder, kind)
    make_folder(folder)
    index = {"holds": kind} | ({"participants": participants} if participants else {})
    write_whole(folder / INDEX, json.dumps(index, indent=1).encode())


def participant_folder(folder: Path, participant: str) -> Path:
    return folder if participant == GROUP else folder / "participants" / folder_name(participant)


def fitted_folders(folder: Path) -> dict[str, Path]:
    """The records of what `cogfront run` wrote, by participant."""
    index = _index(folder)
    names = index.get("participants", [GROUP])
    if index and (names == [GROUP] or not isinstance(names, list)):
        raise InputError(f"{folder}: holds {index.get('holds')}. Name a folder that `cogfront run` has written.")
    assert isinstance(names, list)
    return {str(name): participant_folder(folder, str(name)) for name in names}


def fitted_folder(folder: Path, participant: str) -> Path:
    if (own := fitted_folders(folder).get(participant)) is None:
        whose = "the group as a whole" if participant == GROUP else f"the participant {participant!r}"
        raise InputError(f"{folder}: holds no fit of {whose}. Name the results of this study.")
    return own


def _index(folder: Path) -> dict[str, object]:
    if not (path := folder / INDEX).is_file():
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise InputError(f"{path}: is damaged or is not cogfront's. Choose another folder.") from None
