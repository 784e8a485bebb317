import numpy as np
import pytest
from scipy import sparse

from bie.numerics.factors import DenseFactor, SparseFactor

KINDS = DenseFactor, lambda matrix: SparseFactor(sparse.csr_array(matrix))


@pytest.fixture
def matrix(random):
    root = random.normal(size=(30, 30)) * (random.random((30, 30)) < 0.1)
    return root @ root.T + 0.1 * np.eye(30)


@pytest.mark.parametrize("kind", KINDS)
def test_a_factor_is_a_root_of_the_inverse(kind, matrix):
    factor, white = kind(matrix), np.eye(30)
    steps = factor.coloured(white)
    np.testing.assert_allclose(steps.T @ steps, np.linalg.inv(matrix), atol=1e-10)
    np.testing.assert_allclose(factor.whitened(white), steps.T, atol=1e-10)
    np.testing.assert_allclose(factor.uncoloured(steps[4]), white[4], atol=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_holding_coordinates_gives_the_conditional_covariance(kind, matrix):
    steps, expected = kind(matrix).coloured_holding(np.arange(5), np.eye(30)), np.zeros((30, 30))
    expected[5:, 5:] = np.linalg.inv(matrix[5:, 5:])
    np.testing.assert_allclose(steps.T @ steps, expected, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_a_matrix_that_is_not_positive_is_refused(kind, matrix):
    with pytest.raises(np.linalg.LinAlgError):
        kind(matrix - np.eye(30))
