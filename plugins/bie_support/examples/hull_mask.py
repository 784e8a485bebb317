"""A hull from support lines as the mask of a pixel reconstruction.

The image is deblurred pixel by pixel, and held at 0 outside the hull. Press Run, then click masked.
"""

import bie_support as s
from bie import nodes as n
from bie.core.node import Node

from .parts import bean


def outputs() -> list[Node]:
    data = bean(blur=2, noise=0.1)
    mask = s.HullMask(s.Closest(s.SilhouetteLines(data)), data, margin=2)
    pixels = n.PixelImage(data, lower=0)
    masked = n.Multiply([pixels, mask], name="masked")
    cost = n.GaussianLikelihood(n.Blur(masked, sigma=2), data) + n.TotalVariationPrior(pixels, 5)
    return [n.Optimizer(cost, vary=[pixels])]
