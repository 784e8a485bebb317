"""What the window says of a run."""

from collections.abc import Sequence
from contextlib import suppress

from bie.core.errors import BieError
from bie.core.model import Step
from bie.core.values import summary
from bie.graph.document import Graph
from bie.graph.scheduler import Scheduler
from bie.graph.solving import Solution
from bie.results import findings

FOR_ERROR_BARS = "For error bars, choose Fit, Add an Analysis, Laplace."


def progress(step: Step) -> str:
    chi2 = "" if step.reduced_chi2 is None else f", χ² per pixel {step.reduced_chi2:.4g}"
    return step.note or f"{step.scale}{chi2}"


def failures(solution: Solution) -> dict[str, str]:
    """The analyses that gave no result, each with the reason."""
    graph = solution.scheduler.graph
    return {
        name: fit.stop_reason
        for name, fit in solution.fits.items()
        if not isinstance(fit, graph[name].kind.output)
    }


def _stands(solution: Solution, now: Graph) -> bool:
    """Whether the graph, as it has been edited since, is still the one that was solved."""
    solved, edited = solution.scheduler, Scheduler(now, solution.scheduler.cache)
    with suppress(BieError):
        return {*map(solved.key, solution.fits)} <= {*map(edited.key, edited.graph.solvers())}
    return False


def verdict(solution: Solution, now: Graph, kept: Sequence[str]) -> str:
    """The quantities that were asked about, how the fit ended, and what any analysis warns of."""
    if not _stands(solution, now):
        return "The graph was edited while this ran. The fitted values are kept: run again."
    scheduler, answers, reasons = solution.scheduler, dict[str, str](), list[str]()
    is_idle = len(kept) == len(solution.fits)
    last = findings.last_fit(scheduler.graph, solution.fits)
    for name, fit in solution.fits.items():
        for asked in scheduler.graph[name].inputs.get("quantity", ()):
            with suppress(BieError):
                answers[asked] = f"{asked} = {summary(findings.with_error(scheduler, asked))}."
        if name in kept and not is_idle:
            continue
        is_analysis = name not in scheduler.graph.optimizers()
        if not fit.converged or (is_analysis and ". " in fit.stop_reason):
            reasons.append(fit.stop_reason)
        elif fit is last:
            reasons.append(f"{fit.stop_reason.partition(':')[0].removesuffix('.')}.")
    if all(name in scheduler.graph.optimizers() for name in scheduler.graph.solvers()):
        reasons.append(FOR_ERROR_BARS)
    if is_idle:
        reasons.insert(0, "Nothing has changed, so the results stand (Ctrl+F5 runs again).")
    elif kept:
        reasons.append(f"Up to date, so not run again: {', '.join(kept)}.")
    return " ".join([*answers.values(), *dict.fromkeys(reasons)])
