import numpy as np
import pytest

from bie.numerics.krylov import solved_together


@pytest.mark.parametrize(
    "spectrum", [np.ones(90), np.r_[np.ones(87), 5, 9, 400], np.geomspace(1, 1e3, 90)]
)
def test_several_sides_are_solved_as_a_direct_solve_does(spectrum, random):
    axes = np.linalg.qr(random.normal(size=(90, 90)))[0]
    system, sides = axes * spectrum @ axes.T, random.normal(size=(8, 90))
    found, is_accurate = solved_together(system.dot, sides, 1e-5, 30)
    assert is_accurate and found == pytest.approx(np.linalg.solve(system, sides.T).T, abs=1e-4)


def test_a_solve_that_is_cut_short_says_so(random):
    spectrum = np.geomspace(1, 1e6, 90)
    assert not solved_together(spectrum.__mul__, random.normal(size=(2, 90)), 1e-5, 3)[1]
