"""The built-in nodes. In a script: `from bie import nodes as n`."""

from bie.nodes.costs import CostNode, CurvaturePrior, GaussianLikelihood, Sum
from bie.nodes.data import LoadImage, Parameter, PixelGrid, Simulate, StartOutline
from bie.nodes.geometry import ClipToFrame, Spline, ToPolygon
from bie.nodes.imaging import Blur, Levels, Rasterize
from bie.nodes.measures import Area
from bie.nodes.solvers import Optimizer

__all__ = [
    "Area",
    "Blur",
    "ClipToFrame",
    "CostNode",
    "CurvaturePrior",
    "GaussianLikelihood",
    "Levels",
    "LoadImage",
    "Optimizer",
    "Parameter",
    "PixelGrid",
    "Rasterize",
    "Simulate",
    "Spline",
    "StartOutline",
    "Sum",
    "ToPolygon",
]
