"""Errors that a user can act on."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches


class BieError(Exception):
    """Bad input. The message names the file, node or setting, and the cause."""


class NodeError(BieError):
    """A node could not be evaluated."""

    def __init__(self, node: str, reason: str) -> None:
        super().__init__(f"{node}: {reason}")
        self.node, self.reason = node, reason


def missing_extra(what: str, extra: str) -> BieError:
    line = f'{sys.executable} -m pip install ".[{extra}]"'
    return BieError(f"{what} needs an extra. In the folder that BIE came in, run: {line}")


def unknown(what: str, name: str, known: Iterable[str]) -> BieError:
    """The error for a misspelt name."""
    choices = list(known)
    if close := get_close_matches(name, choices, 1):
        hint = f"Did you mean '{close[0]}'?"
    else:
        hint = f"Choose from: {', '.join(choices)}." if choices else "There are none."
    return BieError(f"There is no {what} '{name}'. {hint}")
