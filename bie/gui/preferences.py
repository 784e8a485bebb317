"""What the window remembers from one day to the next."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings

_RECENT = 12


class Preferences:
    def __init__(self, folder: Path) -> None:
        self._store = QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)

    def __setitem__(self, key: str, value: Any) -> None:
        self._store.setValue(key, value)
        self._store.sync()

    def text(self, key: str) -> str:
        return str(self._store.value(key, ""))

    def state(self, key: str) -> QByteArray:
        value = self._store.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    @property
    def recent(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path, *self.recent])
        self["recent"] = "\n".join(map(str, list(paths)[:_RECENT]))
