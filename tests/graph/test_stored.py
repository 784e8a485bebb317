"""A file that a released version wrote must open whole. Never regenerate the files here."""

from pathlib import Path

import pytest

import bie
from bie import catalog
from bie.graph import file
from bie.graph.placeholder import Placeholder
from bie.graph.scheduler import Scheduler

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("path", sorted(STORED.glob("*.bie")), ids=lambda path: path.name)
def test_every_node_is_known_and_every_fitted_value_stands(path):
    graph = bie.load(path)
    scheduler = Scheduler(graph)
    assert any(entry.fitted for entry in graph.nodes.values())
    for name, entry in scheduler.graph.nodes.items():
        assert not issubclass(entry.kind, Placeholder)
        assert scheduler.fitted(name) == set(entry.fitted)
        if entry.outcome or name not in graph.solvers():
            scheduler.value(name)


def test_results_bypasses_and_labels_are_kept():
    graph = bie.load(STORED / "v2-results.bie")
    assert graph["blur"].bypassed and [label.text for label in graph.labels] == ["Model", "A disc."]
    assert len(graph.outcomes) == 5
    assert Scheduler(graph).value("mcmc").estimates["area"].draws.shape == (2, 10)


def test_every_node_type_is_pinned_by_a_file_of_the_present_version():
    """For a new type, add a file beside them."""
    graphs = map(bie.load, STORED.glob(f"v{file.VERSION}-*.bie"))
    pinned = {entry.kind.id for graph in graphs for entry in graph.nodes.values()}
    assert set(catalog.node_types()) <= pinned
