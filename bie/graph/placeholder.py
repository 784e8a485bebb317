"""Stand-ins for node types that are not installed, so that a graph loses nothing."""

from collections.abc import Iterable
from typing import Any, NoReturn

from bie.core.errors import BieError
from bie.core.fields import Field, Input, Setting
from bie.core.node import Node


class Placeholder(Node):
    """This type of node is not installed. Its settings and wires are kept."""

    output = object

    @classmethod
    def evaluate(cls, **_: Any) -> NoReturn:
        raise BieError(f"The node type '{cls.id}' is not installed. Install its plug-in.")


class Kept(Setting):
    can_vary = True

    def parse(self, raw: Any) -> Any:
        return raw

    def fingerprint(self, value: Any) -> str:
        return repr(value)


def placeholder(id: str, settings: Iterable[str], ports: Iterable[str]) -> type[Node]:
    kind: type[Node] = type("Placeholder", (Placeholder,), {}, id=id, title=id)
    kind.__doc__ = Placeholder.__doc__
    # Set directly: names from a file must not become attributes.
    kind.settings = {name: Kept(doc="") for name in settings}
    kind.ports = {name: Input(object, doc="", optional=True, many=True) for name in ports}
    fields: dict[str, Field] = {**kind.settings, **kind.ports}
    kind.fields = fields
    return kind
