"""The node reference, generated from the declarations."""

import math
from collections.abc import Iterable

from bie.core.fields import Choice, Field, Input, Number, Setting
from bie.core.node import Node
from bie.core.values import noun


def traits(field: Field) -> str:
    """What a field takes, in a few words."""
    if isinstance(field, Input):
        return f"wire: {noun(field.accepts)}" + ", optional" * field.optional
    assert isinstance(field, Setting)
    if isinstance(field, Choice):
        return " / ".join(field.choices)
    words = [f"default {field.default:g}" if isinstance(field.default, int | float) else "auto"]
    if isinstance(field, Number):
        words += [field.unit] * bool(field.unit)
        if math.isfinite(field.min):
            words.append(f"{'>' if field.positive else '≥'} {field.min:g}")
        if math.isfinite(field.max):
            words.append(f"≤ {field.max:g}")
    elif field.auto is None:
        words = [type(field).__name__.lower()]
    return ", ".join(words + ["can vary"] * field.can_vary)


def describe(kind: type[Node]) -> str:
    """One node type as Markdown."""
    rows = [f"| `{name}` | {traits(field)} | {field.doc} |" for name, field in kind.fields.items()]
    return "\n".join(
        [
            f"## {kind.title}\n",
            f"`{kind.id}`, in Python `{kind.__name__}`. Gives {noun(kind.output)}.\n",
            f"{kind.help()}\n",
            "| Field | Takes | Meaning |",
            "|---|---|---|",
            *rows,
        ]
    )


def page(kinds: Iterable[type[Node]]) -> str:
    head = "# Nodes\n\nGenerated from the declarations by `python -m bie.examples.build`."
    return "\n\n".join([head, *map(describe, kinds)]) + "\n"
