"""Every node on 810² pixels and 1,000 points, and how that compares with a tenth of each."""

import tempfile
import timeit
from dataclasses import replace
from pathlib import Path

import node_samples
import numpy as np
from threadpoolctl import threadpool_limits
from timing import Row, shown

from bie import catalog
from bie.core.linear import Linear, Linearized
from bie.core.node import Solver
from bie.core.values import Value, flatten
from bie.graph.scheduler import Scheduler
from bie.nodes import Compare


def seconds(kind, arguments):
    """For the value, and then for one push and one pull by every input, each done afresh."""

    def evaluate():
        # A copy has forgotten its noise level, survey and the like.
        fresh = {k: replace(v) if isinstance(v, Value) else v for k, v in arguments.items()}
        return kind.evaluate(**fresh)

    def maps():
        result = evaluate()
        for port, own in result.partials.items() if isinstance(result, Linearized) else ():
            if (given := arguments[port]) is not None:
                pairs = [(own, given)] if isinstance(own, Linear) else zip(own, given, strict=True)
                for linear, at in pairs:
                    yield linear, np.ones((1, flatten(at).size)), flatten(result.value)[None] + 2

    times = []
    for _ in range(4):
        pushes, pulls = list(maps()), list(maps())
        calls = (
            evaluate,
            lambda own=pushes: [linear.push(tangent) for linear, tangent, _ in own],
            lambda own=pulls: [linear.pull(cotangent) for linear, _, cotangent in own],
        )
        times.append([timeit.timeit(call, number=1) for call in calls[: 3 if pushes else 1]])
    return np.min(times, axis=0)


def rows():
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small = Scheduler(node_samples.graph(256, 100, Path(one)))
        large = Scheduler(node_samples.graph(810, 1000, Path(other)))
        names = {}
        for name, entry in large.graph.nodes.items():
            names.setdefault(entry.kind, name)
        for kind in catalog.node_types().values():
            if issubclass(kind, Solver) or kind is Compare:  # the templates time these
                continue
            with threadpool_limits(1, "blas"):  # as in a fit
                before, after = (
                    seconds(kind, own.arguments(names[kind])) for own in (small, large)
                )
            parts = zip(("value", "push", "pull"), after, strict=False)
            said = ", ".join(f"{part} {shown(taken, 's')}" for part, taken in parts)
            yield Row(f"{kind.title}: {said}", after.sum() / before.sum(), "×")
