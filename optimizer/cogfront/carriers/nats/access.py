"""Credentials, and the broker configuration that says what each may do.

Each lab has a NATS account of its own. Permissions alone would not do: they do not cover a request's reply subject,
through which a lab could have the broker itself publish anywhere in the account.
"""

import contextlib
import json
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bcrypt

from cogfront.record.record import lock_folder
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.names import check_plain
from cogfront_adapter.service import subjects
from cogfront_adapter.text_file import read_text

SERVER_FILE, ACCOUNTS_FILE = "nats.conf", "accounts.conf"
_ACCOUNT = "cogfront"
_INBOXES = f"{subjects.INBOX}>"
_ROLES: dict[str, dict[str, list[str]] | None] = {
    "aggregator": None,
    "optimizer": {"publish": [_INBOXES], "subscribe": [subjects.OPTIMIZERS, _INBOXES]},
    "organiser": {"publish": [subjects.CONTROL], "subscribe": [_INBOXES]},
}
_LAB = "lab-"
# A password is 256 random bits, so it needs no slow hash, and hundreds of workers can log in at once.
_HASH_ROUNDS = 4


def lab_file(folder: Path, lab: str) -> Path:
    return folder / f"{_LAB}{lab}.toml"


def initialise(folder: Path, listen: str, tls: tuple[Path, Path] | None = None, store: Path | None = None) -> None:
    """The broker's store is named in its file: given with -sd, it would make the broker refuse every reload."""
    store = store or folder / "jetstream"
    if (folder / SERVER_FILE).exists() or (folder / ACCOUNTS_FILE).exists():
        raise InputError(f"{folder}: already holds a broker's configuration. Choose another folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    hashes = {role: _issue(folder, role) for role in _ROLES}
    hashes[_LAB + subjects.DEFAULT_LAB] = _issue(folder, _LAB + subjects.DEFAULT_LAB)
    _write_accounts(folder, hashes)
    lines = [f"listen: {_quoted(listen)}", f"jetstream {{ store_dir: {_quoted(store.absolute())} }}"]
    lines.append(f"include {_quoted(ACCOUNTS_FILE)}")
    if tls:
        lines.append(f"tls {{ cert_file: {_quoted(tls[0].absolute())}, key_file: {_quoted(tls[1].absolute())} }}")
    _write(folder / SERVER_FILE, "\n".join(lines))


def add_lab(folder: Path, lab: str) -> Path:
    with _editing(folder) as hashes:
        try:
            user = _LAB + check_plain(lab, "lab's name")
        except ValueError as error:
            raise InputError(f"{error}.") from None
        if user.casefold() in map(str.casefold, hashes):
            raise InputError(f"{folder}: the lab {lab!r} has credentials already. To replace them, revoke them first.")
        hashes[user] = _issue(folder, user)
    return lab_file(folder, lab)


def revoke_lab(folder: Path, lab: str) -> None:
    with _editing(folder) as hashes:
        if hashes.pop(_LAB + lab, None) is None:
            raise InputError(f"{folder}: there is no lab {lab!r}. {suggest(lab, _labs(hashes))}")
    lab_file(folder, lab).unlink(missing_ok=True)


@contextlib.contextmanager
def _editing(folder: Path) -> Iterator[dict[str, str]]:
    """The password hashes by user, which are all that the accounts file is made from."""
    if not (path := folder / ACCOUNTS_FILE).is_file():
        raise InputError(f"{folder}: holds no {ACCOUNTS_FILE}. Run `cogfront access init` first.")
    lock = lock_folder(folder)
    try:
        hashes = {}
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
            accounts = json.loads(read_text(path, 1 << 26).partition("accounts:")[2])
            hashes = {user["user"]: user["password"] for account in accounts.values() for user in account["users"]}
        if not hashes.keys() >= _ROLES.keys():
            raise InputError(f"{path}: has been edited. Put back what `cogfront access` wrote.")
        yield hashes
        _write_accounts(folder, hashes)
    finally:
        os.close(lock)


def _labs(hashes: dict[str, str]) -> list[str]:
    return [user.removeprefix(_LAB) for user in hashes if user.startswith(_LAB)]


def _issue(folder: Path, user: str) -> str:
    """Write a user's credentials, and return the hash that the broker keeps."""
    password = secrets.token_urlsafe(32)
    lab = f'\nlab = "{user.removeprefix(_LAB)}"' * user.startswith(_LAB)
    _write(folder / f"{user}.toml", f'user = "{user}"\npassword = "{password}"{lab}')
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(_HASH_ROUNDS, prefix=b"2a")).decode()


def _write_accounts(folder: Path, hashes: dict[str, str]) -> None:
    def user(name: str, permissions: dict[str, list[str]] | None) -> dict[str, Any]:
        return {"user": name, "password": hashes[name]} | ({"permissions": permissions} if permissions else {})

    exports: list[dict[str, Any]] = []
    accounts = {
        _ACCOUNT: {"jetstream": "enabled", "users": [user(*role) for role in _ROLES.items()], "exports": exports}
    }
    for lab in _labs(hashes):
        allowed = [subjects.from_workers(lab, "*"), subjects.pull(lab, "*"), *subjects.acknowledgements(lab)]
        exports += [{"service": subject, "accounts": [_LAB + lab]} for subject in allowed]
        accounts[_LAB + lab] = {
            "users": [user(_LAB + lab, {"publish": allowed, "subscribe": [_INBOXES]})],
            "imports": [{"service": {"account": _ACCOUNT, "subject": subject}} for subject in allowed],
        }
    text = json.dumps(accounts, indent=2)
    _write(folder / ACCOUNTS_FILE, f"# Written by `cogfront access`. Do not edit.\naccounts: {text}")


def _quoted(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _write(path: Path, text: str) -> None:
    """Whole or not at all, and never readable by others."""
    draft = path.with_name(f".{path.name}")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    draft.write_text(text + "\n")
    draft.replace(path)
