"""Finds the error bars that a graph's analyses have put on its values."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bie.core.errors import BieError
from bie.core.uncertainty import Estimate, Uncertainty
from bie.core.values import Quantity
from bie.graph.scheduler import Scheduler


def uncertainties(scheduler: Scheduler) -> dict[str, Uncertainty]:
    """Those that stand, by node. The most trusted comes last: samples, if they have converged."""
    found = {}
    for name in scheduler.graph.solvers():
        if issubclass(scheduler.graph[name].kind.output, Uncertainty):
            with suppress(BieError):
                found[name] = scheduler.value(name)
    order = sorted(found, key=lambda name: (found[name].converged, found[name].method == "MCMC"))
    return {name: found[name] for name in order}


def about(scheduler: Scheduler, node: str) -> Iterator[tuple[Uncertainty, str]]:
    """Those that know a node's present value, best first, each with the name that it then had."""
    for found in reversed(uncertainties(scheduler).values()):
        if name := found.names.get(scheduler.key(node)):
            yield found, name


def estimate(scheduler: Scheduler, node: str, *parts: object) -> Estimate | None:
    """For a node's value, one of its settings, or one number of a setting."""
    if parts == ("value",):  # a Parameter goes by its node's name
        parts = ()
    labels = ((found, ".".join(map(str, (name, *parts)))) for found, name in about(scheduler, node))
    return next((found.estimates[own] for found, own in labels if own in found.estimates), None)


def attached(value: Any, found: Estimate | None) -> Any:
    if found is None or not isinstance(value, float):
        return value
    interval = (found.low, found.high) if found.sd < float("inf") else None
    return Quantity(value, getattr(value, "unit", ""), found.sd, interval)
