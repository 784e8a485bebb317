"""A file that a released version wrote must open whole. Never regenerate the files here."""

from pathlib import Path

import pytest

import bie
from bie.graph.placeholder import Placeholder
from bie.graph.scheduler import Scheduler

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("path", sorted(STORED.glob("*.bie")), ids=lambda path: path.name)
def test_every_node_is_known_and_every_fitted_value_stands(path):
    graph = bie.load(path)
    scheduler = Scheduler(graph)
    assert any(entry.fitted for entry in graph.nodes.values())
    for name, entry in graph.nodes.items():
        assert not issubclass(entry.kind, Placeholder)
        assert scheduler.fitted(name) == set(entry.fitted)
        if name not in graph.solvers():
            scheduler.value(name)
