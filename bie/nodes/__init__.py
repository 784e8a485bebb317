"""The built-in nodes. In a script: `from bie import nodes as n`."""

from bie.nodes.abel import Abel, SolidAbel
from bie.nodes.amounts import Mass, MeanDensity
from bie.nodes.analyses import MCMC, Compare, Laplace, LCurve, Probe, RefitCheck
from bie.nodes.arithmetic import Add, Function, Multiply, Rescale
from bie.nodes.axes import Asymmetry, Axis, Beam, Halves
from bie.nodes.blurs import GaussianSum, KernelBlur, Scatter, SourceBlur
from bie.nodes.calibration import FlatField, Noise
from bie.nodes.costs import CostNode, Sum
from bie.nodes.data import LoadImage, LoadOutlines, Parameter, PixelGrid, Simulate, StartOutline
from bie.nodes.density import Levels, PixelImage, Regions, SmoothField
from bie.nodes.dimensions import Centroid, Diameter, Roundness, WallThickness
from bie.nodes.image_priors import SmoothnessPrior, TotalVariationPrior
from bie.nodes.imaging import Blur, Rasterize
from bie.nodes.likelihoods import GaussianLikelihood, PoissonLikelihood, RobustLikelihood
from bie.nodes.masks import Mask, MaskOthers, MaskSpots
from bie.nodes.measures import Area, Distance, Perimeter, Volume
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
from bie.nodes.projections import ProjectImage, ProjectOutlines
from bie.nodes.radiography import Attenuate, BeamProfile, Collimator, Detector, PartialVolume
from bie.nodes.readings import DetectorBlur, ScanResponse
from bie.nodes.reconstructions import BackProjection, OutlineSearch, SaveSlice, StartScan
from bie.nodes.registration import Bin, Margin, Register
from bie.nodes.scan_priors import RoundPrior, TurningPrior
from bie.nodes.scans import BlankScan, Scan
from bie.nodes.section_densities import DensityField, RadialProfile
from bie.nodes.section_start import StartSection
from bie.nodes.sections import DensityMap, HalfSection, SectionGrid
from bie.nodes.sinograms import LoadScan, ScanNoise
from bie.nodes.solvers import Inversion, Optimizer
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
from bie.nodes.veil import Veil

__all__ = [
    "MCMC",
    "Abel",
    "Add",
    "Area",
    "AreaPrior",
    "Asymmetry",
    "Attenuate",
    "Axis",
    "BackProjection",
    "Beam",
    "BeamProfile",
    "Bezier",
    "Bin",
    "BlankScan",
    "Blur",
    "Centroid",
    "Circle",
    "ClipToFrame",
    "Collimator",
    "Combine",
    "Compare",
    "CostNode",
    "CurvaturePrior",
    "DensityField",
    "DensityMap",
    "Detector",
    "DetectorBlur",
    "Diameter",
    "Distance",
    "DistancePrior",
    "Ellipse",
    "FlatField",
    "Function",
    "GaussianLikelihood",
    "GaussianPrior",
    "GaussianSum",
    "HalfSection",
    "Halves",
    "Inversion",
    "KernelBlur",
    "KinkyPrior",
    "LCurve",
    "Laplace",
    "LengthPrior",
    "Levels",
    "LoadImage",
    "LoadOutlines",
    "LoadScan",
    "Margin",
    "Mask",
    "MaskOthers",
    "MaskSpots",
    "Mass",
    "MeanDensity",
    "Mirror",
    "Multiply",
    "Noise",
    "Optimizer",
    "OutlineSearch",
    "Parameter",
    "PartialVolume",
    "Perimeter",
    "PixelGrid",
    "PixelImage",
    "Place",
    "PoissonLikelihood",
    "Polygon",
    "Probe",
    "ProjectImage",
    "ProjectOutlines",
    "RadialProfile",
    "Rasterize",
    "Rectangle",
    "Refine",
    "RefitCheck",
    "Regions",
    "Register",
    "Resample",
    "Rescale",
    "RobustLikelihood",
    "RoundPrior",
    "Roundness",
    "SaveSlice",
    "Scan",
    "ScanNoise",
    "ScanResponse",
    "Scatter",
    "SectionGrid",
    "Simulate",
    "SmoothField",
    "SmoothnessPrior",
    "SolidAbel",
    "SourceBlur",
    "Spline",
    "StartOutline",
    "StartScan",
    "StartSection",
    "Sum",
    "ToPolygon",
    "TotalVariationPrior",
    "TurningPrior",
    "Veil",
    "Volume",
    "WallThickness",
    "Warp",
]
