"""Runs a graph's solvers and writes what they find into the graph."""

import time
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast

from threadpoolctl import threadpool_limits

from bie.core.errors import NodeError
from bie.core.model import Fit, Ref, Step, Values
from bie.core.node import Analysis, Solver
from bie.core.stopping import Stopped, stopping_when
from bie.graph.document import Fitted
from bie.graph.model import model_of
from bie.graph.scheduler import Computed, Scheduler, blaming
from bie.graph.study import GraphStudy

Watcher = Callable[[Scheduler, Step], bool]
"""Called at every step with the graph as the solver found it. Returns True to stop."""


def with_fitted(scheduler: Scheduler, values: Values) -> Scheduler:
    """A scheduler for the same graph with `values` standing as fitted."""

    def is_new(ref: Ref) -> bool:
        if ref.setting not in scheduler.fitted(ref.node):
            return True
        fingerprint = scheduler.graph.setting(ref).fingerprint
        return fingerprint(values[ref]) != fingerprint(scheduler.given(ref.node)[ref.setting])

    nodes = {ref.node for ref in values if is_new(ref)}
    stale = set(scheduler.graph.downstream([*nodes, *scheduler.graph.solvers()]))
    # In order, since a fitted node may guide a later one.
    for name in scheduler.graph.upstream(nodes):
        if name in nodes:
            origin = scheduler.origin(name)
            new = {key: Fitted(v, origin) for (node, key), v in values.items() if node == name}
            fitted = {**scheduler.graph[name].fitted, **new}
            scheduler = scheduler.successor(scheduler.graph.changed(name, fitted=fitted), stale)
    return scheduler


@dataclass(frozen=True)
class Solution:
    scheduler: Scheduler
    """For the graph with its fitted values."""
    fits: dict[str, Fit]


def solve(
    scheduler: Scheduler,
    watch: Watcher = lambda *_: False,
    began: Callable[[str], None] = lambda _: None,
    is_stopping: Callable[[], bool] = lambda: False,
    standing: Callable[[Scheduler, str], Fit | None] = lambda *_: None,
) -> Solution:
    """Run every solver, each from where those before it ended.

    `began` is told each one's name. `is_stopping` is asked far more often than `watch`. A solver
    for which `standing` gives a result is not run.
    """
    fits: dict[str, Fit] = {}
    stopped = False
    for name in scheduler.graph.solvers():
        if (kept := standing(scheduler, name)) is not None:
            fits[name] = kept
            continue
        began(name)
        is_analysis = name not in scheduler.graph.optimizers()
        try:
            # The matrices are small, and BLAS's threads slow them down.
            with blaming(name), threadpool_limits(1, "blas"):
                fits[name], stopped = _run(scheduler, name, watch, is_stopping)
        except NodeError as error:
            if not (is_analysis and fits):
                raise
            # The fit is worth keeping without it.
            last = replace(list(fits.values())[-1].last, evaluations=0)
            fits[name] = Fit(last, False, error.reason if error.node == name else str(error))
        if not is_analysis:
            before, scheduler = scheduler, with_fitted(scheduler, fits[name].last.values)
            if scheduler is before:
                fits[name] = _with_earlier_doubts(scheduler, name, fits[name])
        _store(scheduler, fits)
        if stopped:
            break
    return Solution(scheduler.keeping(fits), fits)


def _with_earlier_doubts(scheduler: Scheduler, name: str, fit: Fit) -> Fit:
    """A solver that found nothing to do has not looked for rivals again."""
    with suppress(NodeError):
        if (earlier := scheduler.value(name)).rivals and fit.converged:
            return replace(fit, rivals=earlier.rivals, stop_reason=earlier.stop_reason)
    return fit


def study_of(scheduler: Scheduler, solver: str) -> GraphStudy:
    return GraphStudy(scheduler, solver, _refit)


def _store(scheduler: Scheduler, fits: Mapping[str, Fit]) -> None:
    for name, fit in fits.items():
        if isinstance(fit, scheduler.graph[name].kind.output):
            scheduler.store(name, Computed(fit, scheduler.settings(name, {})))


def _steps(scheduler: Scheduler, name: str) -> Generator[Step, None, Fit]:
    kind = cast(type[Solver], scheduler.graph[name].kind)
    model = (study_of if issubclass(kind, Analysis) else model_of)(scheduler, name)
    return kind.solve(model, **scheduler.settings(name, {}))


def _run(
    scheduler: Scheduler, name: str, watch: Watcher, is_stopping: Callable[[], bool]
) -> tuple[Fit, bool]:
    steps, began = _steps(scheduler, name), time.perf_counter()
    history: list[Step] = []
    stopped = False

    def is_to_stop_now() -> bool:
        """Once only, so that a solver can finish up."""
        nonlocal stopped
        is_now = bool(history) and not stopped and is_stopping()
        stopped = stopped or is_now
        return is_now

    try:
        while True:
            with stopping_when(is_to_stop_now):
                history.append(steps.throw(Stopped()) if stopped else next(steps))
            stopped = stopped or watch(scheduler, history[-1])
    except Stopped:
        again = "go on" if name in scheduler.graph.optimizers() else "start it afresh"
        fit = Fit(history[-1], False, f"Stopped before it had converged. Run again to {again}.")
    except StopIteration as finished:
        fit = finished.value
    if name not in scheduler.graph.optimizers():
        history, fit = [], replace(fit, last=replace(fit.last, values={}))  # those are the fit's
    return replace(fit, history=tuple(history), seconds=time.perf_counter() - began), stopped


def _refit(scheduler: Scheduler, last: str) -> Generator[Step, None, Scheduler]:
    graph, fits = scheduler.graph, dict[str, Fit]()
    for name in graph.upstream([last]):
        if name in graph.optimizers():
            fits[name] = yield from _steps(scheduler, name)
            scheduler = with_fitted(scheduler, fits[name].last.values)
            _store(scheduler, fits)
    return scheduler
