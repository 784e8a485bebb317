"""Outlines out and in again, checked on the way by each format's own library."""

import json
from xml.etree import ElementTree

import ezdxf
import numpy as np
import PIL.Image
import pytest
import roifile
import shapely
import tifffile
from helpers import boundary_error, circle, clipped_coverage, picture

import bie
from bie import nodes as n
from bie.core.curves import Polygons
from bie.core.image import Grid
from bie.graph.scheduler import Scheduler
from bie.io.outlines import WRITERS, Drawing, read_curves, read_outlines
from bie.results import exports

# Off-centre, with a hole, so that a flip or half a pixel shows. In pixels from the centre, y up.
TRUTH = (circle(15, (14, 9)) - circle(5, (17, 12))) | circle(7, (-24, -17))
GRID = Grid((64, 80), (0.5, 0.5), "mm")
READABLE = [".csv", ".roi", ".zip", ".svg", ".dxf", ".geojson"]


def distance(loops, others):
    first, second = (shapely.MultiLineString([[*o, o[0]] for o in own]) for own in (loops, others))
    return shapely.hausdorff_distance(first, second)


def fine(curves):
    return curves.sampled(200 if curves.layout.degree > 1 else 1)[0].loops()


def from_pixels(points):
    return (np.array(points, float) - (40, 32)) * (0.5, -0.5)


@pytest.fixture(scope="module")
def fitted():
    settings = {"data.array": picture(TRUTH, 0.01), "data.pixel_size": 0.5, "data.unit": "mm"}
    result = bie.run("segment", {**settings, "data.crop": "4,2,74,60"})
    assert boundary_error([2 * own for own in result.outlines], TRUTH) < 0.03
    return Scheduler(result.graph), result.outlines


@pytest.mark.parametrize("suffix", READABLE)
def test_a_fit_comes_back_where_it_was(fitted, tmp_path, suffix):
    scheduler, loops = fitted
    exports.export(scheduler, path := tmp_path / f"a{suffix}")
    back = read_outlines(path, "mm", GRID)
    assert distance(back.loops(), loops) < 0.01 * 0.5
    if suffix == ".dxf":  # ezdxf's paths turn closed splines round
        splines = ezdxf.readfile(path).modelspace()
        back = Polygons.of([np.array(own.control_points)[:, :2] for own in splines])
    assert back.orientations.tolist() == [1, 1, 1]  # the hole was written clockwise
    assert read_curves(path, "mm", GRID).layout.degree == (3 if suffix in (".svg", ".dxf") else 1)


def test_other_programs_find_it_on_the_object(fitted, tmp_path):
    for suffix in WRITERS:
        exports.export(fitted[0], tmp_path / f"a{suffix}")
    selections = roifile.roiread(tmp_path / "a.zip")
    assert sorted(len(roi.coordinates(multi=True)) for roi in selections) == [1, 2]
    loops = [2 * from_pixels(own) for roi in selections for own in roi.coordinates(multi=True)]
    assert boundary_error(loops, TRUTH) < 0.03
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    assert table["column"] == pytest.approx(2 * table["x"] + 39.5)
    assert table["row"] == pytest.approx(31.5 - 2 * table["y"])
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    parts = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert all(own.is_valid and own.exterior.is_ccw for own in parts)
    assert sum(own.area for own in parts) == pytest.approx(TRUTH.area / 4, rel=2e-3)
    labels, covered = tifffile.imread(tmp_path / "a.tif"), clipped_coverage(TRUTH, (64, 80))
    assert labels[covered > 0.6].all() and not labels[covered < 0.4].any()
    assert 0 != labels[49, 16] != labels[30, 50] != 0
    with PIL.Image.open(tmp_path / "a.png") as image:
        assert np.array_equal(image, labels)
    assert ezdxf.readfile(tmp_path / "a.dxf").units == ezdxf.units.MM
    assert ElementTree.parse(tmp_path / "a.svg").getroot().get("viewBox") == "0 0 80 64"


@pytest.mark.parametrize("suffix", READABLE)
@pytest.mark.parametrize("degree", [2, 3, 5])
def test_a_large_curve_keeps_a_hundredth_of_a_pixel(tmp_path, suffix, degree):
    grid = Grid((8192, 8192), (1e-3, 2e-3), "µm")
    start = n.Ellipse(x=0.3, y=-0.2, angle=25, a=3.5, b=2)
    curves = bie.evaluate(n.Bezier(start, degree=degree, count=6))
    (path := tmp_path / f"a{suffix}").write_bytes(WRITERS[suffix](Drawing.of([curves], grid)))
    back = read_curves(path, "µm", grid)
    ring = shapely.LinearRing(grid.to_pixels(back.sampled(1 + 3000 // len(back.data) * 3)[0].data))
    assert shapely.distance(shapely.points(grid.to_pixels(fine(curves)[0][::7])), ring).max() < 0.01
    if degree == 3 and suffix in (".svg", ".dxf"):
        assert np.sort(back.data, 0) == pytest.approx(np.sort(curves.data, 0), abs=1e-8)
        assert not back.layout.corners


def test_with_no_image_only_formats_in_lengths_are_written(tmp_path):
    scheduler = Scheduler(bie.build(n.Circle(x=3, y=1, radius=2)))
    exports.export(scheduler, tmp_path / "a.svg")
    assert boundary_error(read_outlines(tmp_path / "a.svg", "").loops(), circle(2, (3, 1))) < 1e-3
    with pytest.raises(bie.BieError, match=r"a\.roi: .* on no image"):
        exports.export(scheduler, tmp_path / "a.roi")


def test_an_export_never_replaces_an_input(disc_file):
    before = disc_file.read_bytes()
    scheduler = Scheduler(bie.build(n.StartOutline(n.LoadImage(disc_file))))
    with pytest.raises(bie.BieError, match="would overwrite the input"):
        exports.export(scheduler, disc_file)
    assert disc_file.read_bytes() == before


BOX = shapely.box(-15, 6, -5, 11)  # columns 10 to 30, rows 10 to 20
SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'
RING = "[[10,10],[30,10],[30,20],[10,20],[10,10]]"


@pytest.mark.parametrize(
    ("name", "text", "region"),
    [
        ("a.svg", SVG.format("", '<polygon points="10,10 30,10 30,20 10,20"/>'), BOX),
        (
            "page.svg",
            SVG.format(
                'width="40mm" height="32mm" viewBox="0 0 40 32"',
                '<rect width="40" height="32"/><path d="M1,1 H9"/>'
                '<g transform="translate(5)"><path d="m0,5 h10 v5 h-10 z"/></g>'
                '<circle r="9" display="none"/>',
            ),
            BOX,
        ),
        (
            "inkscape.svg",
            SVG.format(
                'width="210mm" height="297mm" viewBox="0 0 210 297"',
                '<g transform="translate(3,4)"><image x="7" y="9" width="160" height="128"/></g>'
                '<circle cx="50" cy="43" r="20"/>',
            ),
            circle(5, (-10, 8.5)),
        ),
        (
            "qupath.geojson",
            '[{"type":"Feature","properties":{"objectType":"annotation"},'
            f'"geometry":{{"type":"MultiPolygon","coordinates":[[{RING}]]}}}}]',
            BOX,
        ),
        *(
            (
                "old.json",
                f'[{{{mark},"geometry":{{"type":"Polygon","coordinates":[{RING}]}}}}]',
                BOX,
            )
            for mark in ('"id":"PathAnnotationObject"', '"properties":{"object_type":"cell"}')
        ),
        (
            "definitions.svg",
            SVG.format(
                "",
                '<marker><circle r="3"/></marker><g><mask><circle r="5"/></mask></g>'
                '<symbol id="s"><rect width="20" height="10"/></symbol>'
                '<use href="#s" x="10" y="10"/>',
            ),
            BOX,
        ),
        ("a.csv", "row,column\n9.5,9.5\n9.5,29.5\n19.5,29.5\n19.5,9.5\n", BOX),
    ],
)
def test_drawings_from_other_programs(tmp_path, name, text, region):
    (tmp_path / name).write_text(text)
    assert boundary_error(read_outlines(tmp_path / name, "mm", GRID).loops(), region) < 2e-3


def test_imagej_shapes(tmp_path):
    box = {"left": 10, "top": 10, "right": 30, "bottom": 20}
    oval = shapely.affinity.scale(circle(1, (-10, 8.5)), 5, 2.5)
    for options, region in [
        ({"roitype": roifile.ROI_TYPE.RECT}, BOX),
        ({"roitype": roifile.ROI_TYPE.OVAL}, oval),
        ({"roitype": roifile.ROI_TYPE.RECT, "rounded_rect_arc_size": 8}, BOX.buffer(-2).buffer(2)),
    ]:
        roifile.ImagejRoi(**box, **options).tofile(path := tmp_path / "a.roi")
        assert boundary_error(read_outlines(path, "mm", GRID).loops(), region) < 2e-3


def test_lines_and_arcs_of_a_cad_drawing_are_joined_and_their_unit_converted(tmp_path):
    document = ezdxf.new(units=ezdxf.units.CM)
    space = document.modelspace()
    space.add_line((0, 1), (2, 1))
    space.add_arc((0, 0), 1, 90, 270)
    space.add_line((2, -1), (0, -1))
    space.add_arc((2, 0), 1, -90, 90)
    space.add_line((-3, 0), (5, 0))  # a centre line
    document.blocks.new("hole").add_circle((0, 0), 0.25)
    space.add_blockref("hole", (2, 0))
    document.saveas(tmp_path / "a.dxf")
    slot = shapely.LineString([(0, 0), (20, 0)]).buffer(10, 64) - circle(2.5, (20, 0))
    assert boundary_error(read_outlines(tmp_path / "a.dxf", "mm").loops(), slot) < 5e-3


def test_only_what_a_cad_drawing_shows_is_read(tmp_path):
    document = ezdxf.new(units=ezdxf.units.FT)
    document.layers.add("Old").off()
    document.blocks.new("hole").add_circle((0, 0), 0.25)
    space = document.modelspace()
    space.add_blockref("hole", (1, 0)).grid((1, 2), (0, 1))
    space.add_blockref("hole", (5, 0), {"layer": "Old"})
    space.add_circle((7, 0), 1, {"layer": "OLD"})
    space.add_circle((9, 0), 1, {"invisible": 1})
    document.saveas(tmp_path / "a.dxf")
    holes = circle(3, (12, 0)) | circle(3, (24, 0))
    assert boundary_error(read_outlines(tmp_path / "a.dxf", "in").loops(), holes) < 5e-3


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.svg", SVG.format('viewBox="0 0 210 297"', '<circle r="9"/>'), "not the shape of the"),
        ("a.svg", SVG.format("", "<text>hello</text>"), "no outline"),
        ("a.svg", SVG.format("", '<path d="M 0,0 L 9,9 9"/>'), "damaged"),
        ("a.geojson", '{"type":"Polygon","coordinates":[[[0,0],[1,NaN],[2,0]]]}', "not finite"),
        ("a.geojson", '{"type":"Polygon","coordinates":[[0,0],[1,1],[2,0]]}', "its points"),
        *((f"a{suffix}", "nonsense", "") for suffix in READABLE),
    ],
)
def test_a_bad_drawing_is_refused_by_name(tmp_path, name, text, reason):
    (tmp_path / name).write_text(text)
    with pytest.raises(bie.BieError, match=f"Cannot read .*{name}: .*{reason}"):
        read_outlines(tmp_path / name, "mm", GRID)
