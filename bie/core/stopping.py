"""Lets a solver be stopped between its steps, which on a large image take a second or more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("stopping", default=lambda: False)


class Stopped(Exception):
    """Raised in a solver at a yield or a checkpoint. The solver may return what it has."""


def checkpoint() -> None:
    if _is_wanted.get()():
        raise Stopped


@contextmanager
def stopping_when(is_wanted: Callable[[], bool]) -> Iterator[None]:
    token = _is_wanted.set(is_wanted)
    try:
        yield
    finally:
        _is_wanted.reset(token)
