"""Keeps an exception in a method that Qt calls from killing the process.

PySide 6.12 crashes if one such method fails inside another, as when a view paints its items. So
the exception goes to `sys.excepthook` at once, and Qt gets a harmless answer.
"""

import sys
from collections.abc import Callable, Iterator
from functools import wraps
from types import FunctionType
from typing import Any

from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsItem

_ANSWERS: dict[str, Callable[..., Any]] = {
    "paint": lambda *_: None,
    "drawBackground": lambda *_: None,
    "drawForeground": lambda *_: None,
    "boundingRect": lambda *_: QRectF(),
    "shape": lambda *_: QPainterPath(),
    "itemChange": lambda *given: given[-1],
    "event": lambda *_: False,
    "eventFilter": lambda *_: False,
    "sceneEvent": lambda *_: False,
    "viewportEvent": lambda *_: False,
}


def _descendants(kind: type) -> Iterator[type]:
    children: list[type] = type.__subclasses__(kind)
    for own in children:
        yield own
        yield from _descendants(own)


def _guarded(method: Callable[..., Any], answer: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def guarded(*arguments: Any, **named: Any) -> Any:
        try:
            return method(*arguments, **named)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return answer(*arguments)

    return guarded


def guard_overrides() -> None:
    """Call it once, with the window's classes imported and none of them in use."""
    for kind in {*_descendants(QObject), *_descendants(QGraphicsItem)}:
        if not kind.__module__.startswith("PySide6"):
            for name, method in list(vars(kind).items()):
                if isinstance(method, FunctionType) and (
                    name in _ANSWERS or name.endswith("Event")
                ):
                    setattr(kind, name, _guarded(method, _ANSWERS.get(name, lambda *_: None)))
