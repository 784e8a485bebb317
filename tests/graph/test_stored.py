"""A file that a released version wrote must open whole. Never regenerate the files here."""

import inspect
from pathlib import Path

import pytest

import bie
from bie import catalog
from bie.core.model import Fit, Ref
from bie.core.values import Value
from bie.graph import file, outcome
from bie.graph.placeholder import Placeholder
from bie.graph.scheduler import Scheduler

STORED = Path(__file__).parent / "stored"
FIT = "last converged stop_reason history seconds rivals"
UNCERTAINTY = (
    f"{FIT} method names estimates correlated correlations bands images undetermined criticisms "
    "asked between log_evidence log_occam_factor data"
)
CONTROLS = "data layout locked constraint"
# What saved results are made of. Add to it, but change nothing in it.
RECORDS = {
    "Band": "points normals sd low high",
    "Contours": CONTROLS,
    "Criticism": "reduced_chi2 noise correlation excess",
    "Estimate": "value sd low high widening repeatability draws",
    "Fit": FIT,
    "Grid": "shape spacing unit centre unbinned whole",
    "Image": "data grid averaged",
    "Inverted": FIT,
    "Knots": "data step middle",
    "Layout": "patches ids degree corners is_spline",
    "Numbers": "data",
    "OutlineNumbers": "data ids",
    "Probed": f"{FIT} sd unit names correlations outlines",
    "Ref": "node setting",
    "Refits": f"{FIT} trials",
    "Samples": f"{UNCERTAINTY} outlines r_hat ess statistics seed",
    "Scale": "binning smoothing",
    "Section": "data grid averaged",
    "Shape": CONTROLS,
    "Slice": "data grid averaged",
    "Step": "values scale energy reduced_chi2 evaluations terms note",
    "Uncertainty": UNCERTAINTY,
    "ViewGrid": "shape spacing unit centre unbinned whole",
    "WeightScan": f"{FIT} table used",
}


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


def built_in_records():
    kinds = [kind for own in outcome.records([Fit, Value, Ref]).values() for kind in own]
    return {kind.__name__: kind for kind in kinds if kind.__module__.startswith("bie.")}


@pytest.mark.parametrize("name", RECORDS)
def test_a_stored_class_keeps_its_name_and_fields_and_needs_no_others(name):
    kind, fields = built_in_records()[name], RECORDS[name].split()
    assert set(fields) <= set(outcome.field_names(kind))
    inspect.signature(kind).bind(**dict.fromkeys(fields))


def test_every_kind_of_result_is_among_them():
    assert {k for k, kind in built_in_records().items() if issubclass(kind, Fit)} <= set(RECORDS)
