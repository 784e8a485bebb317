"""How a fit and its evidence change with the weight of a prior."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from bie.core.display import Exhibit, Line, Panel, Plot
from bie.core.errors import BieError, unknown
from bie.core.model import Fit, Ref, Step
from bie.core.study import Study
from bie.inference import gauss_newton
from bie.inference.uncertainty.criticism import Critic
from bie.inference.uncertainty.gaussian import Gaussian
from bie.inference.uncertainty.marginal import log_evidence
from bie.inference.uncertainty.neighbourhood import Neighbourhood
from bie.numerics.arrays import Array

_A_DECADE, _MOST_STEPS, _FINE = 3, 30, 1e-5


@dataclass(frozen=True, eq=False)
class WeightScan(Fit, Exhibit):
    table: Array = field(default_factory=lambda: np.zeros((0, 4)))
    """A row for each weight: itself, χ², the prior's roughness and the log evidence."""
    used: float = 0.0

    @property
    def best(self) -> float | None:
        """Where the evidence peaks, by a parabola through the best three."""
        weights, evidences = np.log(self.table[:, 0]), self.table[:, 3]
        if not np.isfinite(evidences).all():
            return None
        peak = int(np.argmax(evidences))
        if peak in (0, len(weights) - 1):
            return float(np.exp(weights[peak]))
        a, b, _ = np.polyfit(weights[peak - 1 : peak + 2], evidences[peak - 1 : peak + 2], 2)
        return float(np.exp(-b / (2 * a)))

    def quantities(self) -> dict[str, float]:
        return {} if self.best is None else {"best_weight": self.best}

    def panels(self, name: str) -> list[Panel]:
        weights, chi2, roughness, evidence = self.table.T
        used, x, y = np.isclose(weights, self.used), np.log10(chi2), np.log10(roughness + 1e-300)
        curve = [Line("", x, y), Line("", x, y, "dots"), Line("the fit", x[used], y[used])]
        shown: list[Panel] = [Plot("L-curve: log₁₀ roughness", "log₁₀ χ²", curve)]
        if self.best is not None:
            x, y = np.log10(weights), evidence - evidence.max()
            peak = [Line("", x, y), Line("", x, y, "dots"), Line("the fit", x[used], y[used])]
            shown.append(Plot("Log evidence, from its peak", "log₁₀ weight", peak))
        return shown

    def files(self) -> dict[str, bytes]:
        rows = (",".join(f"{own:.10g}" for own in row).replace("nan", "") for row in self.table)
        return {
            "l_curve.csv": "\n".join(["weight,chi2,roughness,log_evidence", *rows, ""]).encode()
        }


def scan(study: Study, prior: str | None, decades: float) -> Generator[Step, None, WeightScan]:
    """Each refit starts from its neighbour's, with the control points that the fit chose."""
    around, ref = Neighbourhood(study), _weight(study, prior)
    used, rows = around.point.values[ref], []
    if not used:
        raise BieError(f"{ref} is 0, so it has no multiples to try.")
    noises, count = Critic(around).assumed, max(round(_A_DECADE * decades), 1)
    for exponents in range(count + 1), range(-1, -count - 1, -1):
        point = around.point
        for exponent in exponents:
            weight = used * 10 ** (exponent / _A_DECADE)
            step = replace(study.fit.last, evaluations=point.posterior.evaluations)
            yield replace(step, note=f"weight {weight:.3g}")
            charts = gauss_newton.descend(point.changed({ref: weight}), around.chart.free, _FINE)
            for chart in islice(charts, _MOST_STEPS):
                point = chart.point
            evidence = log_evidence(Gaussian(Neighbourhood(study, point)), noises)[0]
            term = point.evaluation.terms[ref.node]
            rows.append([weight, point.chi2, term.roughness or term.energy / weight, evidence])
    found = WeightScan(step, True, "", table=np.array(sorted(rows), float), used=used)
    if found.best is None:
        return replace(found, stop_reason="There are too many pixels for the evidence.")
    is_inside = found.table[0, 0] * 1.001 < found.best < found.table[-1, 0] / 1.001
    where = "peaks at" if is_inside else "still rises at the end of the range,"
    reason = f"The evidence {where} a weight of {found.best:.3g}. The fit used {used:.3g}."
    return replace(found, stop_reason=reason)


def _weight(study: Study, prior: str | None) -> Ref:
    weights = {v.ref.node: v.ref for v in study.variables if v.role == "weight"}
    if not weights:
        raise BieError("The cost has no prior with a weight.")
    if prior and prior not in weights:
        raise unknown("prior with a weight called", prior, weights)
    return weights[prior or next(iter(weights))]
