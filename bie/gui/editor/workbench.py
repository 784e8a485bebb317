"""The editor with its tools, and what becomes of the shapes that they draw."""

from bie import nodes
from bie.core.errors import BieError
from bie.graph.document import Graph
from bie.gui.editor import adding
from bie.gui.editor.drawing import Clicking, Stretching
from bie.gui.editor.editor import Editor, Host
from bie.gui.editor.figure import Figure
from bie.gui.editor.probing import Ask, Probing
from bie.gui.editor.profiling import Profiling
from bie.gui.editor.selecting import Selecting
from bie.gui.editor.tool import Tool
from bie.gui.sight import Sight
from bie.numerics.arrays import Array

SHAPES = {
    "polygon": nodes.Polygon,
    "spline": nodes.Spline,
    "bezier": nodes.Bezier,
    "circle": nodes.Circle,
    "ellipse": nodes.Ellipse,
    "rectangle": nodes.Rectangle,
}
PURPOSES = {
    "as outline or hole": "outline",
    "as mask": "drop",
    "as region of interest": "keep",
    "as new node": "node",
}


class Workbench:
    def __init__(self, host: Host, ask: Ask) -> None:
        self.editor, self.sight = Editor(host), Sight()
        self.profiling, self.probing = Profiling(), Probing(self.editor, ask)
        self._selecting = Selecting(self.editor)
        self._tools: dict[str, Tool] = {"edit": self._selecting, "pan": Tool()}
        self._tools |= {"profile": self.profiling, "probe": self.probing}
        for name, kind in SHAPES.items():
            drawing = Clicking if "points" in kind.settings else Stretching
            self._tools[name] = drawing(kind, self._add)
        self.tool_name, self._purpose = "edit", "outline"
        self._viewed: str | None = None

    @property
    def tool(self) -> Tool:
        return self._tools[self.tool_name]

    def take_up(self, name: str) -> None:
        if name != self.tool_name:
            self.tool.cancel()
            self.editor.choose_none()
            self.tool_name = name

    def cancel(self) -> None:
        """Drop what is under way. With nothing under way, go back to editing."""
        is_idle = not self.tool.marks(1.0)
        self.tool.cancel()
        if is_idle:
            self.take_up("edit")

    def set_purpose(self, words: str) -> None:
        self._purpose = PURPOSES[words]

    def show(self, graph: Graph, viewed: str | None, sight: Sight, is_settled: bool) -> None:
        """Figures can be edited only as they now are: not during a fit, nor in its history."""
        self.sight, self._viewed = sight, viewed
        if self._selecting.is_dragging:
            if self.editor.is_current:
                return
            self._selecting.cancel()  # the graph has changed under the mouse
        if graph is self.editor.host.graph or not is_settled:
            self.editor.show(graph, sight.figures if is_settled else {})

    def nudge(self, pixels: Array) -> None:
        image = self.sight.pictures[0].image if self.sight.pictures else None
        shift = pixels * (image.grid.spacing if image else 1)
        self.editor.move("Nudge", lambda points: points + shift)

    def _add(self, sketch: Figure) -> None:
        editor, purpose, created = self.editor, self._purpose, list[str]()
        outlines = [
            own for own in (editor.active, *editor.figures.values()) if own and not own.is_guide
        ]

        def edit(graph: Graph) -> Graph:
            if not editor.is_current:
                raise BieError("The picture was not of the graph as it is now. Draw it again.")
            if purpose in ("drop", "keep"):
                return adding.as_mask(
                    graph, sketch, purpose, self.sight.data, [*editor.figures.values()]
                )
            if purpose == "outline" and self.sight.failed_start:
                return adding.as_start(graph, sketch, self.sight.failed_start)
            if purpose == "outline" and outlines:
                return adding.as_outline(graph, sketch, outlines[0])
            graph, name = adding.as_node(graph, sketch, self._viewed)
            created.append(name)
            return graph

        if editor.host.edit(f"Draw {sketch.kind.title}", edit):
            self.tool_name = "edit"
            for name in created:
                editor.host.select(name)
