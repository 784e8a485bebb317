"""The nodes, the template and the examples, as a user meets them."""

import csv
import json
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
import shapely
from helpers import assert_sound, assert_survives_saving, boundary_error, disc

import bie
import bie_support as s
from bie import catalog
from bie import nodes as n
from bie.cli import main
from bie.core.display import Plot

ANGLES = np.arange(0, 360, 10.0)
COLUMNS = ["angle", "intersection", "closest", "sicm", "sic", "sima", "esic", "ce", "je"]


@cache
def samples():
    image = n.LoadImage(array=disc(9, noise=0.1, shape=(28, 34)))
    simulated = s.SimulateLines(n.Circle(radius=8), "0:350:10", missing="30,70")
    lines = s.LineNoise(s.LoadLines(fallback=simulated))
    ellipse = s.ClosestEllipse(lines, at="5,15")
    shape = {"eccentricity": s.Eccentricity(ellipse), "orientation": s.Orientation(value=20)}
    hulls = [kind(lines) for kind in (s.Intersection, s.Closest, s.SICM, s.SIMA, s.JointEllipse)]
    views = n.LoadImage(array=np.tile(disc(9).sum(axis=0), (4, 1)))
    return bie.build(
        s.CompareHulls([*hulls, s.SIC(lines, tau=n.Parameter(0.3)), s.ESIC(lines, tau=2, **shape)]),
        s.HullMask(s.Closest(s.SilhouetteLines(image)), image),
        s.HullArea(s.HullOutline(s.Closest(s.SinogramLines(views, [0, 45, 90, 135])))),
    )


@pytest.mark.parametrize("id", catalog.declared_in(s))
def test_every_node_is_sound(id):
    assert id.startswith("support.")
    assert_sound(catalog.node_types()[id], samples())


def test_every_node_survives_saving(tmp_path):
    assert_survives_saving(samples(), tmp_path)


def test_loading_the_plug_in_leaves_the_solvers_unloaded():
    script = (
        "import sys, bie_support; sys.exit(bool({'cvxopt', 'scipy.optimize'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.fixture
def table(tmp_path):
    def write(*columns, header="angle,h"):
        rows = (",".join(map(str, row)).replace("nan", "") for row in zip(*columns, strict=True))
        (path := tmp_path / "lines.csv").write_text("\n".join([header, *rows]))
        return path

    return write


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_template_on_a_file(table, tmp_path, random):
    angles = random.permutation(np.append(ANGLES, [370, -10]))
    h = random.normal(s.ellipse_support(angles, 0.6, 120, 40, (500, -80)), 0.5)
    h[3] = np.nan
    out = tmp_path / "out"
    assert (
        main(["run", "support", "--set", f"data.file={table(angles, h)}", "--out", str(out)]) == 0
    )
    rows = rows_of(out / "support.csv")
    assert list(rows[0]) == COLUMNS and [float(row["angle"]) for row in rows] == angles.tolist()
    assert [float(row["esic"]) for row in rows] == pytest.approx(s.esic(angles, h).h)
    found = json.loads((out / "summary.json").read_text())["quantities"]
    assert found["sigma.value"]["value"] == pytest.approx(0.5, rel=0.4)
    assert found["je.orientation"]["value"] == pytest.approx(120, abs=3)
    outline = shapely.Polygon([(row["x"], row["y"]) for row in rows_of(out / "outlines.csv")])
    assert found["area"]["value"] == pytest.approx(outline.area)
    assert outline.area == pytest.approx(np.pi * 44.3 * 35.4, rel=0.02)
    assert {row["outline"] for row in rows_of(out / "hulls.csv")} == set(COLUMNS[1:])
    panels = bie.run(out / "fitted.bie")["compare"].panels("compare")
    plots = [panel for panel in panels if isinstance(panel, Plot)]
    assert not any(line.style == "dashed" for plot in plots for line in plot.lines)


def test_the_template_obeys_its_settings_and_a_sigma_column_outranks_them(table, random):
    h, sigma = random.normal(1, 0.1, 36), random.uniform(0.05, 0.2, 36)
    given = {"sigma": 0.3, "tau": 0.02, "alpha": 0.2, "eccentricity": 0.5, "orientation": 70}
    settings = {f"{name}.value": value for name, value in given.items()}
    for used, columns, header in (0.3, [], "angle,h"), (sigma, [sigma], "angle,h,sigma"):
        result = bie.run(
            "support", settings | {"data.file": table(ANGLES, h, *columns, header=header)}
        )
        assert result["esic"].estimate.h == pytest.approx(s.esic(ANGLES, h, used, 0.02, 0.5, 70).h)
        assert result["je"].estimate.h == pytest.approx(s.joint_ellipse(ANGLES, h, used, 0.2).h)


def test_an_empty_intersection_and_a_point_stop_nothing(table, tmp_path, random):
    result = bie.run(
        "support", {"data.file": table(ANGLES, random.normal(-1, 0.1, 36))}, out=tmp_path
    )
    assert result.quantities["intersection.empty"] and result.quantities["area"] < 1e-12
    rows = rows_of(tmp_path / "support.csv")
    assert all(row["intersection"] == "" and np.isfinite(float(row["sic"])) for row in rows)


@pytest.mark.parametrize(
    ("columns", "setting", "reason"),
    [
        ((np.radians(ANGLES), [1] * 36), "", "lines.csv: The angles .* look like radians"),
        ((ANGLES, [1] * 18 + [np.nan] * 18), "", "lines.csv: .* gap of 190°"),
        (([0, 90], [1, 1]), "", "lines.csv: Too few lines"),
        ((ANGLES, [1] * 36, [0.1, 0] * 18), "", "sigma must be positive, but is 0 at 10°"),
        ((ANGLES, [1] * 36, [0.1, np.nan] * 18), "", "is missing at 10°"),
        ((ANGLES, [1] * 36), "sigma.value=-1", "sigma.value: It must be above 0"),
        ((ANGLES, [1] * 36), "tau.value=0", "'tau': It must be above 0"),
        ((ANGLES, [1] * 36), "alpha.value=2", "'alpha': It must be at most 1"),
    ],
)
def test_the_template_names_the_cause(table, columns, setting, reason):
    path = table(*columns, header=",".join(["angle", "h", "sigma"][: len(columns)]))
    with pytest.raises(bie.BieError, match=reason):
        bie.run("support", {"data.file": path} | dict([setting.split("=")] * bool(setting)))[
            "compare"
        ]


@pytest.mark.parametrize(
    "content",
    [
        "angle,h\n0,\n10,1.5\n130,2\n250,3\n300,\n",
        "0,\n10,1.5\n130,2\n250,3\n300",
        "\ufeffStone 7\r\n\r\nAngle (deg);H [mm];sigma\r\n"
        "0;;\r\n10;1,5;\r\n130;2\r\n250;3\r\n300;#N/A",
        "# angle h\n0 nan\n10 1.5\n130 2\n250 3\n300 NaN\n",
        "h\tnote\tangle\n\t\t0\n1.5\tok\t10\n2\t\t130\n3\t\t250\nNA\t\t300\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (path := tmp_path / "lines.csv").write_text(content, "utf-8")
    lines = bie.evaluate(s.LoadLines(path))
    assert lines.angles.tolist() == [0, 10, 130, 250, 300] and lines.sigma is None
    assert np.array_equal(lines.h, [np.nan, 1.5, 2, 3, np.nan], equal_nan=True)


def test_a_table_may_end_in_many_unobserved_rows(table):
    h = np.where(np.arange(360) < 270, 2.5, np.nan)
    assert np.array_equal(bie.evaluate(s.LoadLines(table(range(360), h))).h, h, equal_nan=True)


def test_a_table_over_the_limit_is_refused_before_it_is_parsed(tmp_path):
    (path := tmp_path / "lines.csv").write_text("not a number\n" * 300_000)
    with pytest.raises(bie.BieError, match="over the limit of 200,000 rows"):
        bie.evaluate(s.LoadLines(path))


def test_the_simulator_leaves_ranges_out():
    lines = bie.evaluate(s.SimulateLines(n.Circle(radius=2), "0:354:6", "135,180,340,10", sigma=0))
    assert lines.angles[~lines.seen].tolist() == [0, 6, *range(138, 180, 6), 342, 348, 354]
    assert lines.h[lines.seen] == pytest.approx(2, rel=1e-3)


def test_an_outline_with_a_margin_and_a_mask():
    box = n.Rectangle(x=1, y=0, angle=0, width=10.2, height=6.2)
    hull = s.Closest(s.SimulateLines(box, "0:270:90", sigma=0))
    assert bie.evaluate(n.Area(s.HullOutline(hull))) == pytest.approx(10.2 * 6.2)
    grown = 10.2 * 6.2 + 2 * 32.8 + np.pi * 2**2
    assert bie.evaluate(n.Area(s.HullOutline(hull, margin=2))) == pytest.approx(grown, rel=1e-3)
    mask = bie.evaluate(s.HullMask(hull, n.PixelGrid(20, 20), margin=0)).data
    assert mask.sum() == 12 * 8 and mask[6:14, 5:17].all()


def test_only_estimates_from_the_same_lines_compare():
    hulls = [s.Closest(s.SimulateLines(n.Circle(), seed=seed)) for seed in (0, 1)]
    with pytest.raises(bie.BieError, match="different lines"):
        bie.evaluate(s.CompareHulls(hulls))


def test_a_hull_starts_a_spline_fit():
    result = bie.run("hull_start")
    truth = shapely.Polygon(result["truth_polygon"].data)
    assert boundary_error(result["start"].loops(), truth) > 1
    assert result.converged and boundary_error(result.outlines, truth) < 0.15


def test_a_hull_masks_a_reconstruction():
    result = bie.run("hull_mask")
    truth = bie.run(result.graph.remove("optimizer"), {"truth_image.smoothing": 0})["truth_image"]
    mask, masked = result["mask"].data, result["masked"].data
    assert mask.mean() < 0.5 and not truth.data[mask == 0].any() and not masked[mask == 0].any()
    assert np.std(masked - truth.data) < np.std(result["simulate"].data - truth.data) / 2


def test_the_figures_show_what_the_paper_shows():
    areas = bie.run("support_figure7").quantities
    assert areas["b_intersection.area"] < areas["a_intersection.area"] < areas["a_closest.area"]
    assert areas["a_closest.area"] < areas["a_sic.area"] < areas["c_sic.area"]
    result = bie.run("support_figure9")
    assert str(result["limited_lines"]) == "46 of 60 lines"
    assert len(result["sparse_intersection"].estimate.vector.h) == 60
