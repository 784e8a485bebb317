"""The node reference, generated from the declarations."""

import math
from collections.abc import Sequence
from itertools import groupby

from bie.core.fields import Choice, Field, Input, Number, Setting
from bie.core.node import Node
from bie.core.values import noun

_INTRODUCTION = """# Nodes

Generated from the declarations by `python -m bie.examples.build`. The same text is in the window's
inspector, and `bie nodes TYPE` prints it.

A field takes a *wire* from another node, or is a setting. Of a list of choices, the first is the
default. *auto* is worked out from the inputs, or does nothing, until you set it. *can vary* means
that a solver can fit it. *length* is in the pixel size's unit, and *level* in the data's.

| Group | Nodes |
|---|---|
"""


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


def page(kinds: Sequence[type[Node]]) -> str:
    """`kinds` are in the order of their ids."""
    contents = [
        f"| {group} | {', '.join(map(_link, members))} |"
        for group, members in groupby(kinds, lambda kind: kind.group())
    ]
    return "\n\n".join([_INTRODUCTION + "\n".join(contents), *map(describe, kinds)]) + "\n"


def _link(kind: type[Node]) -> str:
    return f"[{kind.title}](#{kind.title.lower().replace(' ', '-')})"
