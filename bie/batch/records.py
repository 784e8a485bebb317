"""What a batch keeps on disk: each run's folder, with a record to resume by, and the table."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any

import msgspec

from bie.batch.plan import label
from bie.batch.work import Outcome, Status
from bie.core.errors import BieError
from bie.core.files import (
    DRAFTS,
    Inputs,
    content_hash,
    file_errors,
    write_atomically,
    write_together,
)
from bie.core.values import Quantity
from bie.io.tables import csv_bytes
from bie.results.folder import SUMMARY

_RECORD = ".batch.json"


@dataclass(frozen=True)
class Row:
    """How one run of a batch stands."""

    folder: Path
    settings: Mapping[str, Any]
    status: Status = "waiting"
    message: str = ""
    reduced_chi2: float | None = None
    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    resumed: bool = False
    """Whether an earlier batch had done it."""


class _Record(msgspec.Struct):
    key: str
    status: Status
    message: str
    files: dict[str, str]
    """The hash of each."""


def _record(folder: Path) -> _Record | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / _RECORD).read_bytes(), type=_Record)
    return None


def finished(row: Row, key: str, resumed: bool = True) -> Row | None:
    """The row as its folder has it, if that holds all the results of a run with this key."""
    record = _record(row.folder)
    if record is None or record.key != key:
        return None
    if not all((row.folder / name).is_file() for name in record.files):
        return None
    if not _is_untouched(row.folder, SUMMARY, record):
        return None
    about = json.loads((row.folder / SUMMARY).read_bytes())
    quantities = {name: _quantity(own) for name, own in about["quantities"].items()}
    chi2 = about["fit"]["reduced_chi2"]
    return Row(row.folder, row.settings, record.status, record.message, chi2, quantities, resumed)


def _is_untouched(folder: Path, name: str, record: _Record) -> bool:
    with suppress(BieError):
        return Path(name).name == name and content_hash(folder / name) == record.files.get(name)
    return False


def _quantity(own: Mapping[str, Any]) -> Quantity:
    value = float("nan") if own["value"] is None else own["value"]
    sd = inf if own.get("undetermined") else own["sd"]
    return Quantity(value, own["unit"], sd, own["interval"] and tuple(own["interval"]))


def store(row: Row, key: str, outcome: Outcome, inputs: Inputs) -> Row:
    """The record goes first and comes last, so a folder that has one is whole."""
    folder, old = row.folder, _record(row.folder)
    inputs.protect(folder / name for name in outcome.files)
    with file_errors("write", folder):
        # Results that no longer hold must not pass for this run's.
        stale = [n for n in old.files if _is_untouched(folder, n, old)] if old else []
        stale += [draft.name for draft in folder.glob(DRAFTS)]
        for path in [folder / name for name in (_RECORD, *stale) if name not in outcome.files]:
            if path not in inputs:
                path.unlink(missing_ok=True)
        if outcome.status == "failed":
            return Row(folder, row.settings, outcome.status, outcome.message)
        folder.mkdir(exist_ok=True)
    write_together({folder / name: content for name, content in outcome.files.items()})
    hashes = {name: content_hash(folder / name) for name in outcome.files}
    record = _Record(key, outcome.status, _printable(outcome.message), hashes)
    write_atomically(folder / _RECORD, msgspec.json.encode(record))
    if (done := finished(row, key, resumed=False)) is None:
        raise BieError(f"Something else is writing to {folder}.")
    return done


def _printable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()


def table(rows: Sequence[Row]) -> bytes:
    """It holds no times, so that the same batch gives the same table."""
    names = list(dict.fromkeys(name for row in rows for name in row.quantities))
    header = ["folder", *rows[0].settings, "status", "message", "reduced_chi2"]
    header += [name + part for name in names for part in ("", "_sd", "_low", "_high", "_unit")]

    def cells(own: Quantity | None) -> list[str | float | None]:
        if own is None:
            return [None] * 5
        return [float(own), own.sd, *(own.interval or (None, None)), own.unit]

    body = [
        [row.folder.name, *map(label, row.settings.values())]
        + [row.status, row.message, row.reduced_chi2]
        + [cell for name in names for cell in cells(row.quantities.get(name))]
        for row in rows
    ]
    return csv_bytes([header, *body])
