"""The inputs and settings that a node declares."""

import inspect
import json
import math
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bie.core.errors import BieError, unknown
from bie.core.files import content_hash
from bie.core.model import Role


@dataclass(frozen=True, eq=False)
class Handle:
    """One setting of one node in a script, such as `blur.sigma`."""

    node: Any
    setting: str


class Field:
    name: str

    def __init__(self, doc: str) -> None:
        self.doc = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, node: Any, owner: type) -> Any:
        return self if node is None else Handle(node, self.name)


class Input(Field):
    """A port that takes a wire.

    With `gradient=False` the input only guides the node, as a starting value or a grid does: a fit
    holds it fixed, and fitted values downstream lapse when it changes. While a setting named in
    `unless` is given, the input is neither needed nor evaluated.
    """

    def __init__(
        self,
        accepts: type,
        *,
        doc: str,
        optional: bool = False,
        many: bool = False,
        gradient: bool = True,
        unless: tuple[str, ...] = (),
    ) -> None:
        super().__init__(doc)
        self.accepts, self.optional, self.many = accepts, optional, many
        self.gradient, self.unless = gradient, unless


class Setting(Field):
    """A value kept in the graph. Until it is given, it is `default` or whatever `auto` returns.

    `auto` is called with those of the node's inputs and earlier settings that it names. When a
    setting that `restarts` changes, fitted values at and after its node lapse.
    """

    can_vary = False
    bounded = False
    """Whether a fit keeps it within the node's `lower` and `upper`, where it has them."""
    role: Role = "plain"
    min, max = -math.inf, math.inf

    def __init__(
        self,
        default: Any = None,
        *,
        doc: str,
        auto: Callable[..., Any] | None = None,
        restarts: bool = False,
    ) -> None:
        super().__init__(doc)
        self.default, self.auto, self.restarts = default, auto, restarts
        self._auto_needs = tuple(inspect.signature(auto).parameters) if auto else ()

    def automatic(self, arguments: Mapping[str, Any]) -> Any:
        if self.auto is None:
            return self.default
        return self.auto(*(arguments[name] for name in self._auto_needs))

    def completed(self, value: Any, arguments: Mapping[str, Any]) -> Any:
        """A given value, with whatever it leaves open filled in."""
        return value

    def parse(self, raw: Any) -> Any:
        """The value for what was typed, passed from Python or read from a graph file."""
        raise NotImplementedError

    def encode(self, value: Any) -> Any:
        """The value as JSON that `parse` reads back exactly."""
        return value

    def fingerprint(self, value: Any) -> str:
        """Text that differs whenever the value does. Saved graphs depend on it staying as it is."""
        return json.dumps(self.encode(value), sort_keys=True)


class Number(Setting):
    """A number that is never fitted. `unit` is for the reader, such as "length"."""

    def __init__(
        self,
        default: float | None = None,
        *,
        doc: str,
        auto: Callable[..., float | None] | None = None,
        min: float = -math.inf,
        max: float = math.inf,
        positive: bool = False,
        unit: str = "",
        restarts: bool = False,
    ) -> None:
        super().__init__(default, doc=doc, auto=auto, restarts=restarts)
        self.min, self.max, self.positive, self.unit = 0 if positive else min, max, positive, unit

    def parse(self, raw: Any) -> Any:
        try:
            value = math.nan if isinstance(raw, bool) else float(raw)
        except (TypeError, ValueError, OverflowError):
            value = math.nan
        if not math.isfinite(value):
            hint = " Write decimals with a point." if isinstance(raw, str) and "," in raw else ""
            raise BieError(f"Expected a number, not {raw!r:.60}.{hint}")
        if self.positive and value <= 0:
            raise BieError(f"It must be above 0, not {value:g}.")
        if value < self.min:
            raise BieError(f"It must be at least {self.min:g}, not {value:g}.")
        if value > self.max:
            raise BieError(f"It must be at most {self.max:g}, not {value:g}.")
        return value

    def encode(self, value: Any) -> Any:
        # A fit may end on the limit itself, and its graph must still open.
        return sys.float_info.min if self.positive and value == 0 else value


class Count(Number):
    """A whole number."""

    def parse(self, raw: Any) -> int:
        value = super().parse(raw)
        if value != int(value):
            raise BieError(f"Expected a whole number, not {value:g}.")
        return int(value)


class Param(Number):
    """A number that can be typed, fed by a wire, or varied by a solver."""

    can_vary = True

    def __init__(
        self,
        default: float | None = None,
        *,
        role: Role = "plain",
        bounded: bool = False,
        **limits: Any,
    ) -> None:
        super().__init__(default, **limits)
        self.role, self.bounded = role, bounded


class Shared(Param):
    """A number that its node hands on unchanged."""


class Text(Setting):
    def parse(self, raw: Any) -> str:
        if not isinstance(raw, str):
            raise BieError(f"Expected text, not {raw!r:.60}.")
        return raw


class Choice(Setting):
    """One of a few words. The first is the default."""

    def __init__(self, *choices: str, doc: str, restarts: bool = False) -> None:
        super().__init__(choices[0], doc=doc, restarts=restarts)
        self.choices = choices

    def parse(self, raw: Any) -> str:
        word = str(raw).strip().lower()
        if word not in self.choices:
            raise unknown("choice", f"{raw!s:.60}", self.choices)
        return word


class File(Setting):
    """A file to read. `patterns` is for the file dialog, such as "*.csv *.txt"."""

    def __init__(self, patterns: str, *, doc: str) -> None:
        super().__init__(doc=doc)
        self.patterns = patterns

    def parse(self, raw: Any) -> Path:
        if isinstance(raw, str | os.PathLike):
            with suppress(ValueError):  # from characters that no file's name can hold
                if b"\0" not in os.fsencode(raw):
                    return Path(os.path.realpath(os.path.expanduser(raw)))  # noqa: PTH111
        raise BieError(f"Expected a file name, not {raw!r:.60}.")

    def fingerprint(self, value: Path) -> str:
        return content_hash(value)
