"""All that the Laplace approximation says of a fit, and what a reader must know to trust it."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np

from bie.core.curves import Curves
from bie.core.display import Exhibit
from bie.core.image import Image
from bie.core.model import Ref, Step
from bie.core.study import Study
from bie.core.uncertainty import Band, Uncertainty
from bie.inference.uncertainty import spreads
from bie.inference.uncertainty.laplace import Laplace
from bie.inference.uncertainty.marginal import digest, log_evidence
from bie.numerics.arrays import Array

_PIXELS_DRAWN, _VERTICES_DRAWN = 3e7, 1.5e6
_FEWEST_ALONG_OUTLINES = 64
"""Steps. That many give the band of each of many small outlines to about 2%."""
_WORTH_SAYING = 1.15
_ASTRAY = 0.25
"""A standard deviation, as a share of the frame."""


def _densities(laplace: Laplace) -> list[str]:
    """The images of the object: those for the results if there are any, else those varied."""
    study, values = laplace.study, laplace.around.point.values
    shown = study.following(Exhibit, Image)
    roles = {v.ref: v.role for v in study.variables}
    varied = [
        r for r in laplace.around.refs if roles[r] == "density" or isinstance(values[r], Image)
    ]
    return shown or [ref.node for ref in varied]


def _image(laplace: Laplace, name: str) -> Image:
    refs = laplace.around.feeding(name)
    widening = laplace.widening(refs)  # first, so that its images and these are not held together
    reading = laplace.study.read(name, laplace.around.point.values)
    image = reading.output
    known = laplace.around.pixel_variances()
    if known is not None:
        sd = reading.push({refs[0]: np.sqrt(known).reshape(1, -1)})
    else:
        steps = laplace.steps(refs, _PIXELS_DRAWN / image.data.size)
        sd = spreads.root_sum_of_squares(laplace.around, name, steps)
    return Image(widening * np.abs(sd).reshape(image.grid.shape), image.grid)


def _bands(laplace: Laplace) -> dict[str, list[Band]]:
    around, outlines = laplace.around, laplace.around.point.evaluation.outlines
    vertices = sum(len(own.polygons.data) for own in outlines)
    most = max(_VERTICES_DRAWN / max(vertices, 1), _FEWEST_ALONG_OUTLINES)

    @cache
    def steps(*refs: Ref) -> Array:
        return laplace.widening(refs) * laplace.steps(refs, most)

    names = laplace.study.following(Curves)
    return {name: spreads.bands(around, name, steps(*around.feeding(name))) for name in names}


def _undetermined(laplace: Laplace, bands: Mapping[str, Sequence[Band]]) -> list[str]:
    """The numbers that nothing holds, and the outlines that could be anywhere in the frame."""
    found = [label for label, own in laplace.estimates.items() if own.sd == inf]
    for ref, axes in laplace.around.axes.items():
        if any(
            own.sd.max() > _ASTRAY * laplace.around.frame(axes) for own in bands.get(ref.node, ())
        ):
            found.append(f"parts of {ref.node}")
    return list(dict.fromkeys(found))


def _is_far_from_linear(laplace: Laplace) -> bool:
    """If it were linear, a draw would raise χ² by no more than 1 for each unknown."""
    around = laplace.around
    if not (laplace.gaussian.is_factored and around.point.evaluation.outlines) or around.is_costly:
        return False
    misfit = max((own.misfit for own in laplace.critic.comparisons.values()), default=1.0)
    points = [around.at(step) for step in laplace.bending_steps[:3]]
    rises = [(own.chi2 - around.point.chi2) / misfit if own else 0 for own in points]
    return bool(np.median(rises) > 4 * around.size + 20)


def uncertainty(laplace: Laplace) -> Generator[Step, None, Uncertainty]:
    """With every estimate, band and image."""
    yield from laplace.run()
    study, bands, images = laplace.study, _bands(laplace), {}
    for name in _densities(laplace):
        yield laplace.step(f"the uncertainty of {name}")
        images[name] = _image(laplace, name)
    labels = [label for label in laplace.responses if 0 < laplace.estimates[label].sd < inf]
    covariance = [[laplace.gradients[a] @ laplace.responses[b] for a in labels] for b in labels]
    total, occam = log_evidence(laplace.gaussian, laplace.critic.assumed)
    found = Uncertainty(
        laplace.step(""),
        laplace.gaussian.is_accurate,
        "",
        method="Laplace",
        names=study.names,
        estimates=laplace.estimates,
        correlated=labels,
        correlations=spreads.correlations(np.reshape(covariance, (len(labels),) * 2)),
        bands=bands,
        images=images,
        undetermined=_undetermined(laplace, bands),
        criticisms=laplace.critic.criticisms(),
        asked=study.asked,
        log_evidence=total,
        log_occam_factor=occam,
        data=digest(laplace.critic.comparisons.values()),
    )
    how = "Error bars are from the cost's curvature."
    if _is_far_from_linear(laplace):
        how += " The data leave so much open that they rest on the prior, and are only a guide."
    if not found.converged:
        how = "Error bars may be too small, as their solve did not converge. Add a prior."
    return replace(found, stop_reason=verdict(how, found, study))


def verdict(how: str, found: Uncertainty, study: Study) -> str:
    """What a reader must know before trusting the error bars."""
    sentences = [how]
    if not study.fit.converged:
        sentences.append("The fit had not converged, so they may mislead.")
    if found.excess > _WORTH_SAYING:
        sentences.append(
            "The residual is more than the noise explains, so they are widened, up to "
            f"{found.excess:.1f} times."
        )
    if study.fit.rivals:
        sentences.append("They take in the other shapes that fit as well.")
    if names := found.undetermined:
        more = f" and {len(names) - 4} more" * (len(names) > 4)
        sentences.append(f"The data do not determine {', '.join(names[:4])}{more}.")
    return " ".join(sentences)
