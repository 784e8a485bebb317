"""The estimators against independent solvers."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy import optimize

import bie_support as s
from bie_support.qp import Program

CASES = json.loads(Path(__file__).with_name("support_cases.json").read_text("utf-8"))["cases"]
FIG_7A = CASES[0]


def estimate(method, case):
    lines = case["angles_deg"], np.array(case["y"], float), case["sigma"]
    return {
        "intersection": lambda: s.intersection(*lines),
        "closest": lambda: s.closest(*lines),
        "sicm": lambda: s.sicm(*lines, case["tau"]),
        "sic": lambda: s.sic(*lines, case["tau"]),
        "sima": lambda: s.sima(*lines, case["tau"]),
        "esic": lambda: s.esic(*lines, case["tau"], case["eccentricity"], case["orientation_deg"]),
        "ce": lambda: s.closest_ellipse(*lines),
        "je": lambda: s.joint_ellipse(*lines, case["alpha"]),
    }[method]()


@pytest.mark.parametrize("method", FIG_7A["expected"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_cases(case, method):
    found, expected = estimate(method, case), case["expected"][method]
    assert found.unique == expected["unique"]
    if expected["h"] is None:
        assert found.h is None and found.vector is None and found.objective is None
        return
    # Closest's choice among equals is the reference's too.
    compared = np.isfinite(np.array(case["y"], float)) | found.unique | (method == "closest")
    error = np.abs(found.h - expected["h"])[compared].max()
    assert error < 1e-5 * max(expected["size"], case["sigma"])
    assert found.objective == pytest.approx(expected["objective"], rel=1e-6, abs=1e-6)
    assert s.is_consistent(case["angles_deg"], found.h)


def face_matrix(angles):
    """Face lengths from the crossings of neighbouring lines. Angles are in order."""
    normals = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    count, rows = len(angles), []
    for i, (cos, sin) in enumerate(normals):
        pairs = [[i, (i + step) % count] for step in (1, -1)]
        end, start = (np.linalg.solve(normals[pair], np.eye(count)[pair]) for pair in pairs)
        rows.append(np.array([-sin, cos]) @ (end - start))
    return np.array(rows), normals


@pytest.mark.parametrize("method", ["closest", "sicm", "sic", "sima", "esic", "joint_ellipse"])
def test_uneven_angles_and_weights_against_a_general_optimizer(method, random):
    angles = np.arange(11) * 360 / 11 + random.uniform(0, 25, 11)
    sigma = random.uniform(0.05, 0.2, 11)
    y = s.ellipse_support(angles, 0.8, 30, centre=(0.3, -0.2)) + random.normal(0, sigma)
    weights = np.where(np.arange(11) == 4, 0, sigma**-2)
    faces, normals = face_matrix(angles)
    unit = faces.sum(axis=1)
    shares, tau = unit / unit.mean(), 0.1

    def ellipse(a, b, turn):
        return np.hypot(
            a * np.cos(np.radians(angles) - turn), b * np.sin(np.radians(angles) - turn)
        )

    def objective(unknowns):
        h, more = unknowns[:11], unknowns[11:]
        shift = np.linalg.solve(normals.T * unit @ normals, normals.T * unit @ h)
        q, target = (h - normals @ shift) / np.average(h, weights=unit), ellipse(1, 0.6, 0.7)
        tension = shares @ (h - ellipse(*more[:3]) - normals @ more[3:5]) ** 2
        prior = {
            "closest": 0,
            "sicm": -np.tan(np.pi / 11) / (2 * np.pi / 11) * more[5] / tau,
            "sic": shares @ (q - 1) ** 2 / tau,
            "sima": -q @ faces @ q / 2 / tau,
            "esic": shares @ (q - target / np.average(target, weights=unit)) ** 2 / tau,
            "joint_ellipse": weights.sum() / 10 * tension / 2,
        }
        return weights @ (h - y) ** 2 / 2 + prior[method]

    def above_floor(unknowns):
        h, floor = unknowns[:11], unknowns[-1]
        return np.append(faces @ h / unit - floor * np.average(h, weights=unit), floor)

    best = optimize.minimize(
        objective,
        [*np.ones(11), 1.2, 0.8, 0.5, 0, 0, 0],
        method="SLSQP",
        constraints={"type": "ineq", "fun": above_floor},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    shape = {"eccentricity": 0.8, "orientation": np.degrees(0.7)} if method == "esic" else {}
    found = getattr(s, method)(angles, np.where(weights, y, np.nan), sigma, **shape)
    assert found.objective == pytest.approx(best.fun, abs=1e-6)
    assert found.h[weights > 0] == pytest.approx(best.x[:11][weights > 0], abs=1e-4)


def test_intersection_against_clipping(random):
    empty = 0
    for _ in range(60):
        count = random.integers(4, 30)
        angles = np.append([0, 120, 240, 240], random.uniform(0, 360, count))
        h, region = random.normal(0.6, 0.4, count + 4), shapely.box(-99, -99, 99, 99)
        for angle, distance in zip(angles, h, strict=True):
            inside = shapely.box(-999, -999, distance, 999)
            region &= shapely.affinity.rotate(inside, angle, origin=(0, 0))
        found = s.intersection(angles, h, 0.1)
        assert (found.h is None) == region.is_empty
        empty += region.is_empty
        if found.h is not None:
            assert found.h == pytest.approx(s.outline_support(angles, region.exterior.coords))
    assert 5 < empty < 55


def test_uniqueness_against_a_linear_program(random):
    angles, verdicts = np.arange(0, 360, 15.0), []
    faces = face_matrix(angles)[0]
    radii = faces / faces.sum(axis=1)
    for _ in range(12):
        y = s.ellipse_support(angles, 0.7, 20) + random.normal(0, 0.1, 24)
        y[random.choice(24, 6, replace=False)] = np.nan
        for method in s.closest, s.sicm:
            found = method(angles, y, 0.1)
            floor = max((radii @ found.h).min(), 0) / found.h.mean() * (method is s.sicm)
            limits, direction = floor / 24 - radii, random.normal(size=24)
            room = np.maximum(-limits @ found.h, 0) + 1e-12
            free = [(-9, 9) if np.isnan(value) else (0, 0) for value in y]
            ends = [optimize.linprog(k * direction, limits, room, bounds=free).x for k in (1, -1)]
            assert found.unique == (np.abs(ends[0] - ends[1]).max() < 1e-5)
            verdicts.append(found.unique)
    assert 2 < sum(verdicts) < 22


def test_the_best_object_can_be_a_point():
    angles = np.arange(0, 360, 30)
    found = s.sima(angles, -0.2 + 1.5 * np.cos(np.radians(2 * angles)), 1, tau=4)
    # Golden section stops at a size of 0.184, where the objective is 6.293.
    assert found.objective == pytest.approx(6.186, abs=1e-3)
    assert found.h == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("method", ["sicm", "sic", "sima", "esic"])
def test_full_data_take_a_handful_of_programs(method, monkeypatch):
    solve, calls = Program.solve, []
    monkeypatch.setattr(Program, "solve", lambda *given: calls.append(1) or solve(*given))
    estimate(method, FIG_7A)
    assert len(calls) <= 4
