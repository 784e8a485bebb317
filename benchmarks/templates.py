"""Every shipped graph on its own data, and how an outline fit grows with its image."""

import tempfile
from functools import partial

from growth import tenfold
from scenes import cells, scene
from timing import Row, command_seconds, shown, side_by_side

import bie
from bie import catalog


def fit(template, image):
    return partial(bie.run, template, {"data.array": image})


def solved(name):
    """With its last nodes' values, which a graph with no solver would not work out unasked."""
    result = bie.run(name)
    return [result[end] for end in result.graph.ends()]


def rows():
    with tempfile.TemporaryDirectory() as out:
        for name in catalog.examples():
            (seconds,) = side_by_side(partial(solved, name), rounds=1)
            status = int(name == "figure2")  # it is meant to stick
            command = command_seconds("run", name, "--out", out, repeats=1, status=status)
            yield Row(f"`bie run {name}`; in Python {shown(seconds, 's')}", command)
    for template, blur in ("segment", 0), ("deblur", 3):
        small, large = (fit(template, scene(2002, side, 0.1, blur).image) for side in (648, 2048))
        yield from tenfold(f"`{template}` on 2048² pixels", small, large)
    yield from tenfold("`segment` on 300 objects", *(fit("segment", cells(k)) for k in (30, 300)))
