"""Undo and redo: graphs are immutable, so history is a list of them."""

from bie.graph.document import Graph

DEPTH = 1000
KEPT_RESULTS = 20
"""Older states keep their fitted values, but a solver's history and samples are too large."""


class History:
    def __init__(self, graph: Graph) -> None:
        self._states = [("", graph)]
        self._now = 0

    @property
    def graph(self) -> Graph:
        return self._states[self._now][1]

    @property
    def undo_label(self) -> str | None:
        return self._states[self._now][0] if self._now else None

    @property
    def redo_label(self) -> str | None:
        return self._states[self._now + 1][0] if self._now + 1 < len(self._states) else None

    def commit(self, label: str, graph: Graph, merge: bool = False) -> None:
        """With `merge`, a repeat of the last step becomes part of it."""
        if graph is self.graph:
            return
        has_new_results = not graph.outcomes <= self.graph.outcomes
        self._now += not (merge and self.undo_label == label and self.redo_label is None)
        self._states[self._now :] = [(label, graph)]
        del self._states[: -DEPTH - 1]
        self._now = len(self._states) - 1
        if has_new_results:
            self._forget_old_results()

    def _forget_old_results(self) -> None:
        sets = [own for _, graph in reversed(self._states) if (own := graph.outcomes)]
        kept = frozenset().union(*list(dict.fromkeys(sets))[:KEPT_RESULTS])
        for index, (label, graph) in enumerate(self._states):
            if not graph.outcomes <= kept:
                for name in (n for n, e in graph.nodes.items() if e.outcome not in {None, *kept}):
                    graph = graph.changed(name, outcome=None)
                self._states[index] = label, graph

    def undo(self) -> None:
        self._now = max(self._now - 1, 0)

    def redo(self) -> None:
        self._now = min(self._now + 1, len(self._states) - 1)
