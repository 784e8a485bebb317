"""Writing files without losing the old ones, and telling when one has changed."""

import hashlib
import os
import secrets
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from bie.core.errors import BieError

DRAFTS = ".bie-*.tmp"
"""Files being written, which a kill leaves behind."""


class Unreadable(BieError):
    """The message already names the file."""


@contextmanager
def file_errors(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BieError(f"Cannot {verb} {path}: {error.strerror or error}.") from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in any failure to read it."""
    with file_errors("read", path), path.open("rb") as file:
        if not file.read(1):
            raise Unreadable(f"Cannot read {path}: The file is empty.")
    try:
        # Libraries remark on quirks that they have coped with.
        with warnings.catch_warnings(action="ignore"):
            yield
    except Unreadable:
        raise
    except BieError as error:
        raise Unreadable(f"Cannot read {path}: {error}") from error
    except Exception as error:  # each library has its own ways of saying "damaged"
        reason = " ".join(f"{error!s:.300}".split()).rstrip(".") or type(error).__name__
        raise Unreadable(
            f"Cannot read {path}: {reason}. Is it damaged, or not what its suffix says?"
        ) from error


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`. If that fails at any point, the old file is untouched."""
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """No file is replaced until all the new ones are on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            with file_errors("write", path):
                target = Path(os.path.realpath(path))  # through a link, not over it
                if target.exists() and not target.is_file():
                    raise BieError(f"Cannot write {path}: it is not a file.")
                draft = target.with_name(DRAFTS.replace("*", secrets.token_hex(6)))
                with draft.open("xb") as file:
                    drafts[draft] = target
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                if target.exists():
                    shutil.copymode(target, draft)
        for draft, target in drafts.items():
            with file_errors("write", target):
                draft.replace(target)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def require_writable(folder: Path) -> None:
    """Refuse a folder that results cannot go in, before there are any to lose. It makes none."""
    with file_errors("write", folder):
        nearest = next(own for own in (folder, *folder.absolute().parents) if own.exists())
        if not nearest.is_dir():
            raise BieError(f"Cannot write {folder}: {nearest} is a file, not a folder.")
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as trial:
            trial.write(b"0")


class Inputs:
    """Files that results must never replace, under any of their names."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._identities = set(map(_identity, paths)) - {None}

    def __contains__(self, path: Path) -> bool:
        return _identity(path) in self._identities

    def protect(self, targets: Iterable[Path]) -> None:
        for target in targets:
            if target in self:
                raise BieError(
                    f"The results would overwrite the input {target}. Put them elsewhere."
                )


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def content_hash(path: Path) -> str:
    """The SHA-256 of a file, read again only when the file has been touched."""
    with file_errors("read", path):
        status = path.stat()
        if not path.is_file():
            raise BieError(f"Cannot read {path}: it is not a file.")
        return _hash(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


@lru_cache(maxsize=256)
def _hash(path: Path, *_stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
