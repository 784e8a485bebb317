"""What `bie.run` returns."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bie.core.fields import Handle
from bie.core.files import Inputs
from bie.core.model import Fit
from bie.core.node import Node
from bie.core.uncertainty import Uncertainty
from bie.graph import script
from bie.graph.document import Graph
from bie.graph.solving import Solution
from bie.numerics.arrays import Array
from bie.results import estimates, exports, findings, folder, report

FileName = str | os.PathLike[str]


class Result:
    """A fitted graph. Index it by a node, a setting such as `blur.sigma`, or the name of either."""

    def __init__(self, solution: Solution, names: dict[Node, str], inputs: Sequence[Path]) -> None:
        self._solution, self._names, self._inputs = solution, names, inputs

    def __getitem__(self, item: Node | Handle | str) -> Any:
        scheduler = self._solution.scheduler
        if isinstance(item, Node):
            return findings.with_error(scheduler, script.name_of(item, self._names))
        if isinstance(item, str) and "." not in item:
            return findings.with_error(scheduler, item)
        ref = (
            self.graph.ref(item)
            if isinstance(item, str)
            else script.refs(self.graph, item, self._names)[0]
        )
        return findings.with_error(scheduler, *ref)

    @property
    def graph(self) -> Graph:
        """The graph with its fitted values."""
        return self._solution.scheduler.graph

    @property
    def fit(self) -> Fit | None:
        """How the last solver that fits ended."""
        return findings.last_fit(self.graph, self._solution.fits)

    @property
    def fits(self) -> dict[str, Fit]:
        """How each solver ended, by name."""
        return self._solution.fits

    @property
    def converged(self) -> bool:
        """Whether every solver did."""
        return all(fit.converged for fit in self._solution.fits.values())

    @property
    def outlines(self) -> list[Array]:
        """An n × 2 array of (x, y) for each outline; counter-clockwise, and holes clockwise."""
        return findings.outlines(findings.finished(self._solution.scheduler))

    @property
    def quantities(self) -> dict[str, float]:
        """Every measure, and every fitted number. One with an error bar has `sd` and `interval`."""
        return findings.quantities(findings.finished(self._solution.scheduler))

    @property
    def uncertainty(self) -> Uncertainty | None:
        """Correlations, bands, images and the evidence: from MCMC if it converged, else Laplace."""
        return next(reversed(estimates.uncertainties(self._solution.scheduler).values()), None)

    @property
    def left_out(self) -> list[str]:
        """Why any nodes that the fit did not need have no value."""
        return list(dict.fromkeys(findings.unfinished(self._solution.scheduler).values()))

    def write(self, out: FileName, export: Sequence[str] = ()) -> None:
        """Write the results folder, as `bie run` does."""
        folder.write(self._solution, Path(out), self._inputs, exports.formats(export))

    def export(self, path: FileName) -> None:
        """Write the outlines, a label image or the report, as the suffix says."""
        Inputs(self._inputs).protect([path := Path(path)])
        write = report.write if path.suffix.lower() == ".html" else exports.export
        write(self._solution.scheduler, path)
