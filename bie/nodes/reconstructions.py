"""Images and outlines from a scan."""

from collections.abc import Generator
from dataclasses import dataclass

from bie.core.curves import Polygons, Traced
from bie.core.display import Exhibit, Panel, Picture
from bie.core.fields import Choice, Count, Input, Number
from bie.core.image import Image, require_size
from bie.core.linear import Linearized, identity
from bie.core.model import Fit, Model, Step
from bie.core.node import Node, Solver
from bie.core.scan import Scan
from bie.inference import reconstruction
from bie.io.images import tiff_bytes


@dataclass(frozen=True, eq=False)
class Slice(Image, Exhibit):
    def panels(self, name: str) -> list[Panel]:
        return [Picture(name, self)]

    def files(self) -> dict[str, bytes]:
        return {"reconstruction.tif": tiff_bytes(self)}


class BackProjection(Node, id="tomography.fbp", title="Filtered Back-projection"):
    """The classic reconstruction, which needs many views over 180° and the fan's angle.

    It is attenuation per unit of length, above that of the air.
    """

    scan = Input(Scan, gradient=False, doc="The data and their geometry.")
    size = Count(min=4, doc="Pixels along each side. Else as many as there are bins.")
    filter = Choice("ramp", "hann", doc="Hann gives less noise and softer edges.")
    output = Image

    @staticmethod
    def evaluate(scan: Scan, size: int | None, filter: str) -> Image:
        require_size(*scan.plane(size).shape)
        return scan.back_projected(size, filter == "hann")


class SaveSlice(Node, id="tomography.slice"):
    """An image of the object for the results: in the overview, and as reconstruction.tif."""

    image = Input(Image, doc="A back-projection or a fitted image.")
    output = Slice

    @staticmethod
    def evaluate(image: Image) -> Linearized[Slice]:
        return Linearized(Slice(image.data, image.grid), image=identity)


class StartScan(Node, id="tomography.start"):
    """A first outer outline from the rays that graze the object, with a guess at attenuation."""

    scan = Input(Scan, gradient=False, doc="The data and their geometry.")
    shape = Choice("hull", "circle", doc="All that lies within those rays, or the best circle.")
    output = Traced

    @staticmethod
    def evaluate(scan: Scan, shape: str) -> Traced:
        loop = scan.hull() if shape == "hull" else scan.circle().loop(64)
        if shape == "circle":  # on a perfect one, the priors have no gradient for `bie check`
            loop[0] = (loop[-1] + loop[1]) / 2
        outline = Polygons.of([loop], scan.sinogram.grid.unit)
        pixel, density = scan.scanner.pitch, scan.attenuation(loop)
        return Traced(loop, outline.layout, outline.unit, scan.radius / 4, pixel, density)


class OutlineSearch(Solver, id="tomography.search"):
    """Finds a Polygon's outlines from a scan of one material, however many there are.

    From several starts it lets holes and objects appear, vanish, split and merge, under a quick
    model of its own with the cost's data, noise and priors. The last steps are on the cost
    itself, and find its levels, its blur and whatever else is wired to the right side.
    """

    effort = Number(1.0, min=0.1, max=100, doc="More searches longer, which helps on short arcs.")

    @staticmethod
    def solve(model: Model, effort: float) -> Generator[Step, None, Fit]:
        return reconstruction.reconstruct(model, effort)
