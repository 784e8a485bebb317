"""SIC on full, even data by other means: the 1991 paper's, and piqp's. Each returns h."""

import numpy as np
import piqp
from cvxopt import matrix, solvers
from scipy import optimize, sparse

SIZE_TOLERANCE = 1e-6


class Setup:
    """Eq. 36: at each size t, a program in the shape q."""

    def __init__(self, angles, y, sigma, tau):
        self.count, self.weight, self.tau = len(y), sigma**-2, tau
        normals = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
        self.shift = normals @ (2 / self.count * normals.T @ y)
        self.y, k = y - self.shift, -0.5 / np.cos(2 * np.pi / self.count)
        offsets = [0, 1, -1, self.count - 1, 1 - self.count]
        self.cone = sparse.diags([1, k, k, k, k], offsets, (self.count,) * 2, "csc")
        self.equalities = np.vstack([np.ones(self.count), normals.T]) / self.count
        self.sums = np.array([1.0, 0, 0])
        self.bracket = y.mean() - 2 * sigma, y.mean() + 2 * sigma
        self.best = (np.inf, None)

    def target(self, size):
        """The program is to find the shape nearest this."""
        curvature = size**2 * self.weight + 2 / self.tau
        return (size * self.weight * self.y + 2 / self.tau) / curvature

    def objective(self, size, shape):
        value = self.weight * np.sum((size * shape - self.y) ** 2) / 2
        value += np.sum((shape - 1) ** 2) / self.tau
        self.best = min(self.best, (value, size * shape + self.shift), key=lambda pair: pair[0])
        return value


def dense_golden(*problem):
    """Dense cvxopt at its own tolerances, which are looser than ours, under golden section."""
    setup, options = Setup(*problem), {"show_progress": False}
    hessian = matrix(np.eye(setup.count))
    limits = matrix(setup.cone.toarray()), matrix(np.zeros(setup.count))
    equalities = matrix(setup.equalities), matrix(setup.sums)

    def profile(size):
        linear = matrix(-setup.target(size))
        found = solvers.qp(hessian, linear, *limits, *equalities, options=options)
        return setup.objective(size, np.ravel(found["x"]))

    optimize.golden(
        profile, brack=(setup.bracket[0], setup.y.mean(), setup.bracket[1]), tol=SIZE_TOLERANCE
    )
    return setup.best[1]


def piqp_bounded(*problem):
    """Sparse piqp, set up once, under SciPy's bounded scalar search."""
    setup = Setup(*problem)
    solver = piqp.SparseSolver()
    faces = setup.cone * (2 / np.tan(2 * np.pi / setup.count))  # it stalls on other scalings
    solver.setup(
        sparse.identity(setup.count, format="csc"),
        -setup.target(setup.y.mean()),
        # The data are centred, so the two rows that hold the shift at 0 are not needed.
        sparse.csc_matrix(setup.equalities[:1]),
        setup.sums[:1],
        faces,
        None,
        np.zeros(setup.count),
    )

    def profile(size):
        solver.update(c=-setup.target(size))
        solver.solve()
        return setup.objective(size, np.array(solver.result.x))

    options = {"xatol": SIZE_TOLERANCE}
    optimize.minimize_scalar(profile, bounds=setup.bracket, method="bounded", options=options)
    return setup.best[1]
