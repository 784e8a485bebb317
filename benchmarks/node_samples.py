"""Every node that is not a solver, in use on inputs of a given size."""

import numpy as np

import bie
import bie_spectrum as spectrum
import bie_support as support
from bie import nodes as n


def wavy(radius, count):
    angles = 2 * np.pi * np.arange(count) / count
    radii = radius * (1 + 0.1 * np.cos(2 * angles) + 0.03 * np.cos(6 * angles))
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def geometry(spline, polygons, image, folder):
    np.savetxt(folder / "outline.csv", bie.evaluate(polygons).data, delimiter=",")
    ring = n.Combine([spline, n.Place(spline, scale=0.5)])
    return [
        *(kind(spline) for kind in (n.Circle, n.Ellipse, n.Rectangle, n.Refine, n.Warp)),
        *(kind(spline) for kind in (n.Area, n.Perimeter, n.Centroid, n.Roundness, n.Mass)),
        *(kind(spline) for kind in (n.CurvaturePrior, n.KinkyPrior, n.LengthPrior, n.AreaPrior)),
        n.Bezier(spline, count=len(bie.evaluate(spline).data) // 12),
        n.Polygon(spline, count=len(bie.evaluate(spline).data) // 3),
        n.Diameter(spline, "largest"),
        n.WallThickness(ring),
        n.Distance(spline, n.Resample(n.Place(spline, x=1), 200)),
        n.DistancePrior(spline, n.Place(spline, x=1)),
        n.Mirror(polygons, x=3),
        n.ClipToFrame(polygons, image),
        n.MeanDensity(image, spline),
        n.LoadOutlines(folder / "outline.csv"),
    ]


def imaging(polygons, image):
    data = n.MaskOthers(n.MaskSpots(image), n.StartOutline(image))
    regions = n.Regions(polygons, data, n.SmoothField(data, size=4))
    seen = n.Blur(n.Levels(n.Rasterize(polygons, image), image), sigma=n.Parameter(2))
    free, bright = n.PixelImage(image), n.Rescale(seen, 100, 100)
    return [
        n.GaussianLikelihood(seen, data) + n.GaussianPrior(n.Parameter(1)),
        n.RobustLikelihood(regions, n.Mask(image, region=polygons)),
        n.PoissonLikelihood(bright, n.Simulate(bright, sigma=0, gain=1)),
        n.Function(n.Multiply([n.Add([seen, regions]), seen]), "exp"),
        n.SmoothnessPrior(free),
        n.TotalVariationPrior(free),
    ]


def radiography(polygons, grid, side, folder):
    np.savetxt(folder / "spectrum.csv", [(energy, 1) for energy in range(20, 120)], delimiter=",")
    axis, beam = n.Axis(grid, tilt=1, x=0.7, y=0), n.Beam(4 * side, 4.4 * side)
    density = n.DensityField(polygons, 30)
    path = n.SolidAbel(axis, beam, polygons, density, 2 / side)
    flux = n.Collimator(
        n.BeamProfile(n.Rescale(grid, 0, 1000)), n.ToPolygon(n.Place(polygons, scale=1.6))
    )
    sharp = n.Attenuate(n.PartialVolume(path), flux, hardening=0.1)
    seen = n.GaussianSum(n.SourceBlur(sharp, beam, 10), [1, 3])
    seen = n.KernelBlur(n.Register(seen, None, 0.2, 0.3, 1), np.ones((7, 7)))
    seen = n.Detector(n.Scatter(seen, sigmas=[side / 10], shares=[0.1]), saturation=2000)
    film = n.FlatField(n.Simulate(n.Attenuate(path, n.Rescale(grid, 0, 1000)), sigma=5))
    found = n.Axis(n.Margin(film))
    metal = n.LoadImage(array=bie.evaluate(path).data, pixel_size=0.1, unit="mm")
    tube = spectrum.Filter("Cu", spectrum=spectrum.Bremsstrahlung(300), thickness=2)
    response = spectrum.Response("CsI", spectrum=tube, thickness=0.6, density=4.51)
    return [
        n.Bin(seen),
        n.Noise(film),
        n.Halves(film, axis),
        n.Asymmetry(found),
        n.Veil(found, start=n.StartSection(found)),
        n.Abel(axis, beam, n.PixelImage(n.SectionGrid(axis, beam))),
        n.RadialProfile(side / 8, [3, 2, 2.5, 1]),
        n.Volume(n.HalfSection(axis, beam, polygons)),
        n.DensityMap(axis, beam, density, polygons),
        spectrum.Transmission([spectrum.Material("Fe", path=metal)], response),
        spectrum.SingleEnergy(),
        spectrum.LoadSpectrum(folder / "spectrum.csv"),
    ]


def tomography(polygons, image, side):
    """The views stay as many, so a sinogram grows only as its bins do."""
    blank = n.Scan(
        n.BlankScan("0:178:2", side, source_distance=4 * side, detector_distance=4.4 * side)
    )
    path = n.ProjectOutlines(polygons, blank)
    scan = n.Scan(data := n.LoadScan(fallback=n.Simulate(path, 0.5)))
    start = n.StartScan(scan)
    return [
        n.DetectorBlur(n.ScanResponse(path, start), 1.5),
        n.ScanNoise(data),
        n.TurningPrior(polygons),
        n.RoundPrior(polygons, start),
        n.ProjectImage(image, scan),
        n.SaveSlice(n.BackProjection(scan)),
        support.SinogramLines(data, angles="0:178:2"),
    ]


def support_lines(spline, image, count):
    angles = np.arange(count) * 360 / count
    lines = support.LineNoise(support.LoadLines(fallback=support.SimulateLines(spline, angles)))
    kinds = "Intersection Closest SICM SIC SIMA ClosestEllipse JointEllipse"
    hulls = [getattr(support, kind)(lines) for kind in kinds.split()]
    shape = {
        "eccentricity": support.Eccentricity(hulls[5]),
        "orientation": support.Orientation(hulls[5]),
    }
    return [
        support.CompareHulls([*hulls, support.ESIC(lines, **shape)]),
        support.HullArea(support.HullOutline(hulls[1])),
        support.HullMask(hulls[1], image),
        support.SilhouetteLines(image),
    ]


def graph(side, points, folder):
    """With images of `side`² pixels, and as many control points and support lines as `points`."""
    spline, grid = n.Spline(points=wavy(0.3 * side, points)), n.PixelGrid(side, side)
    polygons = n.ToPolygon(spline)
    pixels = bie.evaluate(n.Simulate(n.Rasterize(polygons, grid, smoothing=2), sigma=0.1)).data
    image = n.LoadImage(array=pixels)
    return bie.build(
        *geometry(spline, polygons, image, folder),
        *imaging(polygons, image),
        *radiography(polygons, grid, side, folder),
        *tomography(polygons, image, side),
        *support_lines(spline, image, points),
    )
