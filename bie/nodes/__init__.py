"""The built-in nodes. In a script: `from bie import nodes as n`."""

from bie.nodes.arithmetic import Add, Function, Multiply, Rescale
from bie.nodes.costs import CostNode, Sum
from bie.nodes.data import LoadImage, Parameter, PixelGrid, Simulate, StartOutline
from bie.nodes.density import Levels, PixelImage, Regions, SmoothField
from bie.nodes.image_priors import SmoothnessPrior, TotalVariationPrior
from bie.nodes.imaging import Blur, Rasterize
from bie.nodes.likelihoods import GaussianLikelihood, PoissonLikelihood, RobustLikelihood
from bie.nodes.masks import Mask, MaskOthers, MaskSpots
from bie.nodes.measures import Area, Distance, Perimeter
from bie.nodes.outlines import Bezier, Polygon, Spline
from bie.nodes.primitives import Circle, Ellipse, Rectangle
from bie.nodes.priors import (
    AreaPrior,
    CurvaturePrior,
    DistancePrior,
    GaussianPrior,
    KinkyPrior,
    LengthPrior,
)
from bie.nodes.solvers import Optimizer
from bie.nodes.transforms import (
    ClipToFrame,
    Combine,
    Mirror,
    Place,
    Refine,
    Resample,
    ToPolygon,
    Warp,
)

__all__ = [
    "Add",
    "Area",
    "AreaPrior",
    "Bezier",
    "Blur",
    "Circle",
    "ClipToFrame",
    "Combine",
    "CostNode",
    "CurvaturePrior",
    "Distance",
    "DistancePrior",
    "Ellipse",
    "Function",
    "GaussianLikelihood",
    "GaussianPrior",
    "KinkyPrior",
    "LengthPrior",
    "Levels",
    "LoadImage",
    "Mask",
    "MaskOthers",
    "MaskSpots",
    "Mirror",
    "Multiply",
    "Optimizer",
    "Parameter",
    "Perimeter",
    "PixelGrid",
    "PixelImage",
    "Place",
    "PoissonLikelihood",
    "Polygon",
    "Rasterize",
    "Rectangle",
    "Refine",
    "Regions",
    "Resample",
    "Rescale",
    "RobustLikelihood",
    "Simulate",
    "SmoothField",
    "SmoothnessPrior",
    "Spline",
    "StartOutline",
    "Sum",
    "ToPolygon",
    "TotalVariationPrior",
    "Warp",
]
