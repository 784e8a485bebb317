"""The whole measurement chain of the 1996 paper's Figure 6, on simulated counts.

An iron core in an aluminium shell, in a filtered 300 kV cone beam behind two collimators. The fit
finds both outlines and densities, the beam's profile, the registration, the blur and the scatter.
The lower nodes simulate the data, on a grid three times as fine.
"""

import bie_spectrum as s
from bie import nodes as n
from bie.core.node import Node

_SIDE, _PIXEL, _FINER = 160, 0.3, 3
_CORE = [
    (0, -4.6), (3.6, -4.4), (5.4, -0.6), (2.6, 2.4), (2.2, 5.4), (0, 6.2),
    (-2.2, 5.4), (-2.6, 2.4), (-5.4, -0.6), (-3.6, -4.4),
]  # fmt: skip
_PROFILE = [[40, 46, 38], [46, 54, 43], [42, 47, 39]]
POSITIONS = {
    "data": (0, 0), "profile": (202, 0), "round": (0, 130), "round_polygon": (202, 150),
    "square": (386, 190), "collimator_1": (386, 0), "collimator_2": (588, 0),
    "bremsstrahlung": (588, 230), "filter": (756, 230), "response": (924, 230), "axis": (202, 430),
    "beam": (386, 440), "outer": (0, 630), "inner": (0, 770), "both": (202, 650),
    "shell": (386, 650), "core": (386, 780), "aluminium": (638, 410), "iron": (638, 650),
    "Al": (840, 410), "Fe": (840, 650), "transmission": (1126, 200), "register": (1294, 200),
    "blur": (1462, 200), "room": (1462, 390), "scatter": (1646, 200), "likelihood": (1831, 0),
    "outer_prior": (1831, 630), "inner_prior": (1831, 770), "sum": (2016, 400),
    "optimizer": (2184, 400), "true_grid": (0, 1050), "true_profile": (202, 1050),
    "true_collimator_1": (386, 1050), "true_collimator_2": (588, 1050), "true_axis": (202, 1190),
    "true_outer": (0, 1200), "true_inner": (0, 1430), "true_both": (202, 1400),
    "true_shell": (386, 1360), "true_core": (386, 1480), "true_aluminium": (790, 1090),
    "true_iron": (790, 1330), "true_Al": (958, 1200), "true_Fe": (958, 1330),
    "true_transmission": (1126, 1050), "true_register": (1294, 1050), "true_blur": (1462, 1050),
    "true_bin": (1630, 1050), "true_room": (1764, 1200), "true_scatter": (1915, 1050),
    "simulate": (2083, 1050), "outer_error": (1294, 1330), "inner_error": (1294, 1460),
}  # fmt: skip


class _Chain:
    """The nodes that the model and the simulation both have."""

    def __init__(self) -> None:
        self.beam = n.Beam(200, 400)
        tube = s.Filter("Cu", spectrum=s.Bremsstrahlung(300), thickness=2)
        self.spectrum = s.Response("CsI", spectrum=tube, thickness=0.6, density=4.51)
        self.round = n.ToPolygon(n.Circle(radius=22, name="round"), name="round_polygon")
        self.square = n.Rectangle(width=40, height=42, name="square")

    def seen(
        self,
        prefix: str,
        grid: Node,
        flux: Node,
        outer: Node,
        core: Node,
        densities: tuple[float, float],
    ) -> tuple[Node, Node, Node]:
        """The beam behind the object, and the projections of its shell and its core."""
        flux = n.Collimator(flux, self.round, 0.05, 0.6, name=f"{prefix}collimator_1")
        flux = n.Collimator(flux, self.square, 0.2, 0.4, name=f"{prefix}collimator_2")
        axis = n.Axis(grid, tilt=0, x=0, y=0, name=f"{prefix}axis")
        both = n.ToPolygon(n.Combine([outer, core], name=f"{prefix}both"), name=f"{prefix}shell")
        core = n.ToPolygon(core, name=f"{prefix}core")
        paths = [
            n.SolidAbel(axis, self.beam, own, density=density, name=prefix + name)
            for own, density, name in zip(
                (both, core), densities, ("aluminium", "iron"), strict=True
            )
        ]
        layers = [
            s.Material(formula, path=path, name=prefix + formula)
            for formula, path in zip(("Al", "Fe"), paths, strict=True)
        ]
        return s.Transmission(layers, self.spectrum, flux, name=f"{prefix}transmission"), *paths  # type: ignore[return-value]


def outputs() -> list[Node]:
    chain = _Chain()
    true_outer = n.Ellipse(a=8, b=9, angle=0, name="true_outer")
    true_core = n.Spline(points=_CORE, name="true_inner")
    fine = n.PixelGrid(_SIDE * _FINER, _SIDE * _FINER, _PIXEL / _FINER, "mm", name="true_grid")
    levels = [[200 * level for level in row] for row in _PROFILE]
    flux = n.BeamProfile(fine, coefficients=levels, name="true_profile")
    image = chain.seen("true_", fine, flux, true_outer, true_core, (2.7, 7.87))[0]
    image = n.Register(image, x=0.5, y=-0.35, angle=1.5, scale=1.02, name="true_register")
    image = n.Bin(n.Blur(image, sigma=0.3, name="true_blur"), _FINER, name="true_bin")
    room = n.SmoothField(image, size=1, coefficients=[200], name="true_room")
    image = n.Scatter(image, room, sigmas=[5], shares=[0.07], name="true_scatter")
    data = n.LoadImage(fallback=n.Simulate(image, sigma=0, seed=1, gain=1), name="data")

    outer, core = n.Spline.circle(7.5, name="outer"), n.Spline.circle(3.5, name="inner")
    profile = n.BeamProfile(data, coefficients=[[10_000] * 3] * 3)
    image, shell, iron = chain.seen("", data, profile, outer, core, (2.4, 7.0))
    register, room = n.Register(image), n.SmoothField(data, size=1, coefficients=[100], name="room")
    scatter = n.Scatter(n.Blur(register), room, sigmas=[4])
    priors = [n.CurvaturePrior(own, name=f"{own.name}_prior") for own in (outer, core)]
    cost = n.Sum([n.PoissonLikelihood(scatter, data), *priors])
    free = [outer, core, shell.density, iron.density, profile, register, scatter.sigmas, room]  # type: ignore[attr-defined]
    return [
        n.Optimizer(cost, vary=free),
        n.Distance(outer, true_outer, name="outer_error"),
        n.Distance(core, true_core, name="inner_error"),
    ]
