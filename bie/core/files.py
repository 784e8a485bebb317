"""Writing files without losing the old ones, and telling when one has changed."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from bie.core.errors import BieError


@contextmanager
def file_errors(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BieError(f"Cannot {verb} {path}: {error.strerror or error}.") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`. If that fails at any point, the old file is untouched."""
    with file_errors("write", path):
        target = path.resolve()  # through a link, not over it
        draft = target.with_name(f".bie-{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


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
