from dataclasses import replace

import numpy as np
import pytest
import shapely
from helpers import circle, rests
from tomography.scenes import FAN, noisy, overlap, ray_lengths

import bie
from bie import nodes as n
from bie.core.contours import Contours
from bie.inference.scan_model import Measured
from bie.inference.scan_problem import Problem
from bie.inference.scan_search import Search

CROSS = shapely.box(-17, 4, -1, 9) | shapely.box(-11.5, -2, -6.5, 15)
DISC = circle(26, (1, 0)) - CROSS - shapely.box(4, -4, 17, 9) - circle(5, (-2, -14))


def truth_of(result):
    outer, *holes = result["truth_polygon"].loops()
    return shapely.Polygon(outer, holes)


@pytest.mark.parametrize("name", ["tomography", "perforated_disc"])
def test_a_template_recovers_its_own_simulation_and_then_rests(name):
    result = bie.run(name)
    assert result.converged and overlap(result.outlines, truth_of(result)) > 0.985
    assert result.quantities["response.attenuation"] == pytest.approx(0.03, rel=0.02)
    assert rests(result)


def test_a_short_hardened_arc_with_dead_bins_from_files(tmp_path):
    angles = np.arange(200, 251, 2.0)
    depth = 0.04 * ray_lengths(DISC, angles, 96, **FAN)
    data = noisy(0.05 + depth - 0.08 * depth**2, 0.004)
    data[:, 40], data[3, 60:64] = 0, np.nan
    np.save(tmp_path / "scan.npy", data)
    np.savetxt(tmp_path / "angles.txt", angles)
    settings = {"data.file": tmp_path / "scan.npy", "scan.angles": tmp_path / "angles.txt"}
    settings |= {f"scan.{key}": value for key, value in FAN.items()}
    result = bie.run("perforated_disc", settings, out=tmp_path / "out")
    assert result.converged and len(result.outlines) == 4 and overlap(result.outlines, DISC) > 0.97
    assert result.quantities["response.hardening"] == pytest.approx(0.08, abs=0.015)
    assert (tmp_path / "out" / "outlines.csv").read_text().startswith("outline,x,y\n")


def test_separate_objects_come_from_five_views():
    truth, angles = circle(12, (-18, 6)) | shapely.box(6, -20, 26, 4), [0, 36, 72, 108, 144]
    data = noisy(ray_lengths(truth, angles, 96))
    result = bie.run("tomography", {"data.array": data, "scan.angles": angles})
    assert len(result.outlines) == 2 and overlap(result.outlines, truth) > 0.97


def test_a_solid_disc_gets_no_holes():
    angles = np.arange(0, 41, 2)
    data = noisy(ray_lengths(circle(30, (2, 1)), angles, 80))
    result = bie.run("perforated_disc", {"data.array": data, "scan.angles": angles})
    assert len(result.outlines) == 1 and overlap(result.outlines, circle(30, (2, 1))) > 0.99


def test_only_shapes_that_fit_equally_well_are_warned_of():
    assert "equally well" in bie.run("two_views").fit.stop_reason
    assert (
        "equally well"
        not in bie.run("two_views", {"truth_setup.angles": "0,60,120"}).fit.stop_reason
    )


def test_wrong_angles_and_a_part_that_is_not_round_are_not_passed_as_fitted():
    angles = np.arange(0, 180, 15)
    data = noisy(ray_lengths(shapely.box(-25, -8, 20, 10) - circle(5), angles, 80), 0.003)
    wrong = np.random.default_rng(0).permutation(angles)
    result = bie.run("tomography", {"data.array": data, "scan.angles": wrong, "search.effort": 0.1})
    assert not result.converged and "angles" in result.fit.stop_reason
    with pytest.raises(bie.BieError, match="not those of a round part"):
        bie.run("perforated_disc", {"data.array": data, "scan.angles": angles})


BORES = circle(6, (-9, 0)) | circle(6, (7, 0))
SLOT = shapely.box(-15, -4, 13, 4)


@pytest.mark.parametrize(
    ("holes", "start"),
    [
        (BORES, circle(6, (-9, 0))),
        (BORES, BORES | circle(3, (0, 15))),
        (BORES, BORES | shapely.box(-9, -4, 7, 4)),
        (SLOT, SLOT - shapely.box(-2, -9, 2, 9)),
    ],
    ids=["birth", "death", "split", "merge"],
)
def test_outlines_change_their_topology(holes, start):
    truth, angles = circle(24) - holes, np.arange(0, 180, 20)
    scan = bie.evaluate(n.Scan(n.LoadScan(array=noisy(ray_lengths(truth, angles, 64))), angles))
    measured = Measured.of(scan.scanner, scan.sinogram.data, scan.sinogram.sigma)
    search = Search(Problem(scan, measured, weight=2.0, roundness=1e-3, given={}), effort=1)
    loops = [np.array(ring.coords)[:-1] for ring in shapely.get_rings(circle(24) - start)]
    *_, found = search.improved(replace(search.best, contours=Contours.of(loops)).respaced())
    assert len(found.contours.loops) == len(shapely.get_rings(truth)) != len(loops)
    assert overlap(found.contours.loops, truth) > 0.98


def test_two_materials_get_their_outlines_and_densities():
    found = bie.run("materials").quantities
    assert found["insert_area"] == pytest.approx(np.pi * 14 * 8, rel=0.03)
    densities = found["body_path.density"], found["insert_path.density"]
    assert densities == pytest.approx((0.02, 0.03), rel=0.03)


def test_a_support_line_hull_starts_a_fit():
    result = bie.run("hull_tomography")
    assert result.converged and overlap(result.outlines, truth_of(result)) > 0.985


def test_total_variation_beats_its_start_and_gives_outlines():
    result = bie.run("pixel_tomography", {"back_projection.size": 64})
    truth = 0.03 * n.Rasterize.evaluate(result["truth_polygon"], result["image"], 0.0).value.data
    ours, start = (np.std(result[name].data - truth) for name in ("image", "back_projection"))
    assert ours < start / 2 and result["image"].data.min() >= 0
    traced = n.StartOutline.evaluate(result["image"], None, "bright")
    assert overlap(traced.loops(), truth_of(result)) > 0.95


def test_the_optimizer_finds_centre_offset_and_blur():
    def seen(centre, offset, sigma):
        blank = n.BlankScan("0:330:30", 64, **FAN)
        scan = n.Scan(blank, centre=centre, offset=offset)
        path = n.ProjectOutlines(n.Rectangle(None, 5, 2, 10, 24, 12), scan)
        return scan, n.DetectorBlur(path, sigma)

    data = n.LoadScan(fallback=n.Simulate(seen(32.7, 2.0, 1.3)[1], 0.05))
    scan, model = seen(31.5, 0.0, None)
    result = bie.run(n.Optimizer(n.GaussianLikelihood(model, data, sigma=0.05), vary=[scan]))
    found = result[scan.centre], result[scan.offset], result[model.sigma]
    assert found == pytest.approx((32.7, 2.0, 1.3), abs=0.03)
