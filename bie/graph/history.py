"""Undo and redo: graphs are immutable, so history is a list of them."""

from bie.graph.document import Graph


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
        if graph is not self.graph:
            self._now += not (merge and self.undo_label == label and self.redo_label is None)
            self._states[self._now :] = [(label, graph)]

    def undo(self) -> None:
        self._now = max(self._now - 1, 0)

    def redo(self) -> None:
        self._now = min(self._now + 1, len(self._states) - 1)
