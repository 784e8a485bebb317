"""What an analysis is given: a fitted model, with all that follows from it in the graph."""

from collections.abc import Generator, Mapping, Sequence
from typing import Any, Protocol

from bie.core.model import Fit, Model, Ref, Role, Step, Values
from bie.numerics.arrays import Array, Matrix


class Reading(Protocol):
    """A node's value at one point, with its derivatives by the variables."""

    @property
    def output(self) -> Any: ...

    def push(self, tangents: Mapping[Ref, Matrix]) -> Matrix: ...

    def pull(self, cotangents: Array, refs: Sequence[Ref]) -> list[Array]: ...

    def gradient(self, refs: Sequence[Ref]) -> list[Array]: ...


class Study(Model, Protocol):
    """Its variables start at their fitted values."""

    @property
    def fit(self) -> Fit: ...

    @property
    def asked(self) -> str | None:
        """The node wired to the analysis as its quantity."""

    @property
    def names(self) -> dict[str, str]:
        """Every node's name, by the key of its present value."""

    def following(self, *kinds: type) -> list[str]:
        """The nodes that give a value of all these types, and have derivatives by some variable."""

    def feeding(self, node: str) -> list[Ref]:
        """The variables that a node follows from."""

    def read(self, node: str, values: Values) -> Reading: ...

    def is_given(self, term: str, role: Role) -> bool:
        """False if the term has a setting of this role that the user has left open."""

    def refitted(self, data: Mapping[str, Array]) -> Generator[Step, None, "Study"]:
        """The study of a fit from the beginning, with other data for each likelihood."""
