"""The declaration of a node, which drives the palette, inspector, files, API and tests."""

import inspect
import itertools
import re
from collections.abc import Callable, Generator, Sequence
from typing import Any, ClassVar

from bie.core.cost import Cost
from bie.core.errors import BieError, unknown
from bie.core.fields import Field, Handle, Input, Param, Setting
from bie.core.model import Fit, Step

_serials = itertools.count()


class Node:
    """Subclass with an `id`, fields, an `output` type and a static `evaluate`.

    `evaluate` takes every field by name and returns the value, or a `Linearized` value if it has
    derivatives. An instance is a node in a script: it records its arguments and computes nothing.
    """

    id: ClassVar[str]
    """Stands for the node type in files, so it never changes. The palette group comes first."""
    title: ClassVar[str]
    symbol: ClassVar[str] = ""
    output: ClassVar[type]
    fields: ClassVar[dict[str, Field]]
    settings: ClassVar[dict[str, Setting]]
    ports: ClassVar[dict[str, Input]]
    """Everything that takes a wire: the inputs, and each `Param` as an optional number."""
    evaluate: ClassVar[Callable[..., Any]]

    def __init_subclass__(cls, id: str = "", title: str = "", symbol: str = "") -> None:
        cls.id, cls.symbol = id, symbol
        cls.title = title or re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cls.__name__)
        cls.fields = {
            name: field
            for base in reversed(cls.__mro__)
            for name, field in vars(base).items()
            if isinstance(field, Field) and getattr(cls, name) is not None
        }
        cls.settings = {n: field for n, field in cls.fields.items() if isinstance(field, Setting)}
        cls.ports = {
            name: field if isinstance(field, Input) else Input(float, doc=field.doc, optional=True)
            for name, field in cls.fields.items()
            if isinstance(field, Input | Param)
        }

    def __init__(self, *in_order: Any, name: str | None = None, **by_name: Any) -> None:
        if len(in_order) > len(self.fields):
            raise BieError(f"{self.title} takes only: {', '.join(self.fields)}.")
        self.name, self.serial = name, next(_serials)
        self.arguments = dict(zip(self.fields, in_order, strict=False))
        for field, value in by_name.items():
            if field not in self.fields:
                raise unknown(f"{self.title} input or setting", field, self.fields)
            if field in self.arguments:
                raise BieError(f"{self.title} was given '{field}' twice.")
            self.arguments[field] = value

    @classmethod
    def group(cls) -> str:
        return cls.id.partition(".")[0].capitalize()

    @classmethod
    def help(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @classmethod
    def headline(cls) -> str:
        return cls.help().partition("\n")[0]


class Solver(Node):
    """A node that runs on request, on the graph wired to its `cost` as a function.

    `solve` takes a `Model` and the settings by name, yields a `Step` whenever it has improved,
    and returns a `Fit`.
    """

    cost = Input(Cost, doc="What to minimise.")
    after = Input(Fit, optional=True, doc="A solver to run first, as an earlier stage.")
    output = Fit
    solve: ClassVar[Callable[..., Generator[Step, None, Fit]]]

    def __init__(self, *in_order: Any, vary: Sequence[Node | Handle] = (), **by_name: Any) -> None:
        super().__init__(*in_order, **by_name)
        self.vary = [vary] if isinstance(vary, Node | Handle) else list(vary)


class Analysis(Solver):
    """A solver that studies a finished fit, and changes nothing. `solve` takes a `Study`.

    What is wired to its right side was held in the fit, but counts as uncertain here.
    """

    cost = after = None
    fit = Input(Fit, doc="The solver whose answer to study.")
