"""What analyses add to the results: panels, files, and their part of the summary."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

import numpy as np

from bie.core.display import Line, Panel, Picture, Plot, bell, histogram
from bie.core.image import Image
from bie.core.uncertainty import Band, Samples, Uncertainty
from bie.graph.scheduler import Scheduler
from bie.inference.uncertainty.probe import Probed
from bie.io.outlines.table import by_outline
from bie.numerics.arrays import Array
from bie.results import estimates, findings
from bie.version import __version__

_MOST_OUTLINES, _MOST_CORRELATIONS, _MOST_HISTOGRAMS = 6, 8, 3
_BAR = np.array([0, 1, 1, 0])


def bands(scheduler: Scheduler, node: str) -> Sequence[Band]:
    known = estimates.about(scheduler, node)
    return next((found.bands[name] for found, name in known if name in found.bands), ())


def sd_image(scheduler: Scheduler, node: str) -> Image | None:
    known = estimates.about(scheduler, node)
    return next((found.images[name] for found, name in known if name in found.images), None)


def other_outlines(scheduler: Scheduler, solver: str, node: str) -> list[Array]:
    """The draws of a node's outlines that an analysis holds, or where its pulls took them."""
    found = scheduler.value(solver)
    if not isinstance(found, Samples | Probed):
        return []
    name = found.names.get(scheduler.key(node), "")
    return [loop for loops in found.outlines.get(name, ()) for loop in loops]


def panels(scheduler: Scheduler, found: Uncertainty, is_brief: bool = False) -> list[Panel]:
    names = (found.names.get(scheduler.key(n), "") for n in findings.outline_nodes(scheduler.graph))
    own = [band for name in names for band in found.bands.get(name, ())]
    shown: list[Panel] = [Picture(f"sd of {name}", image) for name, image in found.images.items()]
    shown += [_along(own, found.method)] if own else []
    labels = sorted(found.correlated, key=lambda label: label != found.asked)
    count = _MOST_HISTOGRAMS if isinstance(found, Samples) and not is_brief else 1
    shown += [_distribution(found, label) for label in labels[:count]]
    if len(labels) > 1 and not is_brief:
        shown.append(_correlations(found, labels[0]))
    return shown


def _along(outlines: Sequence[Band], method: str) -> Plot:
    lines = []
    for number, band in enumerate(outlines):
        distances = np.r_[0, np.cumsum(np.hypot(*np.diff(band.points, axis=0).T))]
        label = f"outline {number}" * (1 < len(outlines) <= _MOST_OUTLINES)
        lines.append(Line(label, distances, band.sd))
    floor = Line("", np.zeros(2), np.zeros(2), "faint")
    return Plot(f"sd across the outline, by {method}", "distance along it", [*lines, floor])


def _distribution(found: Uncertainty, label: str) -> Plot:
    own = found.estimates[label]
    density = bell("", own.value, own.sd) if own.draws is None else histogram("", own.draws.ravel())
    heights = np.tile([0, density.y.max(), np.nan], 2)
    ends = Line("95%", np.repeat([own.low, own.high], 3), heights, "dashed")
    return Plot(f"Probability of {label}, by {found.method}", label, [density, ends])


def _correlations(found: Uncertainty, label: str) -> Plot:
    row = dict(
        zip(found.correlated, found.correlations[found.correlated.index(label)], strict=True)
    )
    del row[label]
    strongest = sorted(row, key=lambda other: -abs(row[other]))[:_MOST_CORRELATIONS]
    bars = [
        Line(f"{own}: {row[own]:+.2f}", k + np.array([0.6, 0.6, 1.4, 1.4]), row[own] * _BAR)
        for k, own in enumerate(strongest)
    ]
    limits = Line("", np.tile([0, len(bars) + 1, np.nan], 3), np.repeat([-1.0, 0, 1], 3), "faint")
    return Plot(f"Correlations with {label}", "strongest first", [*bars, limits])


def described(scheduler: Scheduler) -> dict[str, Any]:
    """For summary.json, by node."""
    return {name: _described(own) for name, own in estimates.uncertainties(scheduler).items()}


def _described(found: Uncertainty) -> dict[str, Any]:
    rows = zip(found.correlated, found.correlations.tolist(), strict=True)
    described = {
        "method": found.method,
        "converged": found.converged,
        "verdict": found.stop_reason,
        "undetermined": list(found.undetermined),
        "likelihoods": {name: asdict(own) for name, own in found.criticisms.items()},
        "widening": {label: found.estimates[label].widening for label in found.correlated},
        "repeatability": {
            label: own.repeatability for label, own in found.estimates.items() if own.repeatability
        },
        "correlations": {
            label: dict(zip(found.correlated, row, strict=True)) for label, row in rows
        },
        "log_evidence": found.log_evidence,
    }
    if not isinstance(found, Samples):
        return described
    diagnostics = {"r_hat": _finite(found.r_hat), "ess": _finite(found.ess)}
    return described | diagnostics | {"divergences": found.divergences}


def _finite(numbers: Mapping[str, float]) -> dict[str, float | None]:
    return {label: own if isfinite(own) else None for label, own in numbers.items()}


def files(scheduler: Scheduler) -> dict[str, bytes]:
    contents, names = {}, findings.outline_nodes(scheduler.graph)
    if own := [band for name in names for band in bands(scheduler, name)]:
        tables = (np.column_stack([b.points, b.normals, b.sd, b.low, b.high]) for b in own)
        contents["band.csv"] = by_outline("x,y,normal_x,normal_y,sd,low,high", tables)
    for found in estimates.uncertainties(scheduler).values():
        if isinstance(found, Samples):
            contents["samples.nc"] = netcdf(found)
    return contents


def netcdf(samples: Samples) -> bytes:
    """In the layout of ArviZ's InferenceData."""
    import h5netcdf  # slow to import

    draws = {label: own.draws for label, own in samples.estimates.items() if own.draws is not None}
    content = io.BytesIO()
    with h5netcdf.File(content, "w") as file:
        for title, arrays in ("posterior", draws), ("sample_stats", samples.statistics):
            group = file.create_group(title)
            group.attrs.update(inference_library="bie", inference_library_version=__version__)
            for name, count in zip(("chain", "draw"), samples.statistics["lp"].shape, strict=True):
                group.dimensions[name] = count
                group.create_variable(name, (name,), data=np.arange(count))
            for label, own in arrays.items():
                is_flag = own.dtype == np.bool_
                name = f"{label}_" if label in group.dimensions else label.replace("/", "_")
                data = own.astype(np.int8) if is_flag else own
                variable = group.create_variable(name, ("chain", "draw"), data=data)
                variable.attrs.update({"dtype": "bool"} if is_flag else {})
    return content.getvalue()
