import numpy as np
import pytest
from helpers import disc

import bie
from bie import nodes as n


@pytest.fixture
def graph():
    """A circle fitted to data.file, which is quick."""
    data = n.LoadImage(name="data")
    circle = n.Circle(n.StartOutline(data))
    cost = n.GaussianLikelihood(n.Levels(n.Rasterize(n.ToPolygon(circle), data), data), data)
    return bie.build(n.Optimizer(cost, vary=[circle]), n.Area(circle))


@pytest.fixture
def shot(tmp_path):
    def save(name, radius):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        np.save(path, disc(radius, (1, 2), noise=0.02, shape=(32, 36)))
        return path

    return save
