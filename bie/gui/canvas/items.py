"""How nodes, ports and wires look."""

from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPainterPath, QPainterPathStroker, QPen

from bie.core.cost import Cost
from bie.core.curves import Curves, Polygons
from bie.core.image import Image
from bie.core.node import Node, Solver
from bie.core.values import noun
from bie.graph import layout
from bie.gui import theme
from bie.gui.canvas.toolkit import NodeItem, PipeEnum, PipeItem
from bie.gui.inspector import TONES
from bie.gui.states import State

Colour = tuple[int, int, int, int]
VARY_COLOUR = (214, 143, 255, 255)
_TYPE_COLOURS: dict[type, Colour] = {
    Image: (94, 173, 240, 255),
    Polygons: (240, 214, 92, 255),
    Curves: (255, 159, 28, 255),
    Cost: (240, 110, 120, 255),
    float: (123, 211, 137, 255),
    object: (170, 178, 189, 255),
}


def _colour(kind: type) -> Colour:
    return next(colour for base, colour in _TYPE_COLOURS.items() if issubclass(kind, base))


def _paint_port(painter: QPainter, rect: QRectF, port: dict[str, Any]) -> None:
    colour = QColor(*port["color"]).lighter(130 if port["hovered"] else 100)
    painter.setPen(QPen(colour, 1.8))
    painter.setBrush(colour if port["connected"] or port["hovered"] else QColor(theme.BACKGROUND))
    painter.drawEllipse(rect)


class NodeBox(NodeItem):
    """A node: its name on top, its ports, and below them its type and how it stands."""

    def __init__(self, name: str, kind: type[Node]) -> None:
        self.kind, self.state = kind, State("idle", "")
        super().__init__(name)
        self.id = name
        self.color, self.border_color = (46, 51, 60, 255), (80, 88, 100, 255)
        self.text_color = (221, 225, 230, 255)
        self.icon_item.setParentItem(None)
        self.text_item.set_locked(True)
        self.text_item.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        font = self.text_item.font()
        font.setPixelSize(14)
        font.setBold(True)
        self.text_item.setFont(font)
        self.text_item.setPlainText(_elided(f"{kind.symbol} {name}".strip(), font))
        self._proxy_mode_threshold = 40
        self.left = {key: self._left_port(key) for key in layout.left_ports(kind)}
        self.result = self._port(self.add_output("", True, False, painter_func=_paint_port))
        self._describe(self.result, _colour(kind.output), f"Gives {noun(kind.output)}.")
        self.vary = None
        if issubclass(kind, Solver):
            self.vary = self._port(self.add_output("vary", True, painter_func=_paint_port))
            self._describe(self.vary, VARY_COLOUR, "Wire this to what the solver may vary.")

    def _left_port(self, key: str) -> Any:
        takes = self.kind.ports.get(key)
        # A number's port takes a solver's wire as well as a value's.
        many = takes is None or takes.many or key in self.kind.settings
        port = self._port(self.add_input(key, many, painter_func=_paint_port))
        wanted = f"Takes {noun(takes.accepts)}." if takes else "Takes an Optimizer's vary wire."
        colour = _colour(takes.accepts) if takes else VARY_COLOUR
        self._describe(port, colour, f"{self.kind.fields[key].doc}\n{wanted}")
        return port

    def _port(self, port: Any) -> Any:
        label = {**self._input_items, **self._output_items}[port]
        font = label.font()
        font.setPixelSize(13)
        label.setFont(font)
        return port

    @staticmethod
    def _describe(port: Any, colour: Colour, text: str) -> None:
        port.color = colour
        port.setToolTip(theme.as_markup(text))

    def show_state(self, state: Any) -> None:
        if (state.mood, state.text) != (self.state.mood, self.state.text):
            self.state = state
            wrong = state.mood == "error"
            self.border_color = (
                QColor(theme.colours().error).getRgb() if wrong else (80, 88, 100, 255)
            )
            self._tooltip_disable(False)
            self.update()

    def _tooltip_disable(self, state: bool) -> None:
        self.setToolTip(theme.as_markup(f"{self.id}: {self.kind.title}\n{self.state.text}"))

    def _set_base_size(self, add_w: float = 0.0, add_h: float = 0.0) -> None:
        self._width, self._height = layout.NODE_WIDTH, layout.height(self.kind)

    def paint(self, painter: QPainter, option: Any, widget: Any) -> None:
        super().paint(painter, option, widget)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        lines = (
            (self.kind.title, theme.DIM),
            (self.state.text, getattr(theme.colours(), TONES[self.state.mood])),
        )
        for index, (text, colour) in enumerate(lines):
            painter.setPen(QColor(colour))
            painter.drawText(QPointF(7, self._height - 23 + 15 * index), _elided(text, font))


def _elided(text: str, font: Any) -> str:
    return QFontMetrics(font).elidedText(
        text, Qt.TextElideMode.ElideRight, int(layout.NODE_WIDTH) - 12
    )


class Cable(PipeItem):
    """A wire. One that runs leftward goes round below its nodes; a solver's is dashed."""

    def __init__(self, source: Any, target: Any) -> None:
        super().__init__()
        self.color = source.color
        if source is source.node.vary:
            self.style = PipeEnum.DRAW_TYPE_DASHED.value
        self.set_connections(source, target)

    def highlight(self) -> None:
        self.set_pipe_styling(self.color, 4, self.style)

    activate = highlight

    def _draw_direction_pointer(self) -> None:
        self._dir_pointer.setVisible(False)

    def _draw_path_horizontal(self, start: Any, a: QPointF, b: QPointF, path: QPainterPath) -> None:
        source, target = (a, b) if start is self.output_port else (b, a)
        rises_late = source.y() > target.y() + 40 and target.x() - source.x() > 90
        if source.x() <= target.x() and not rises_late:
            super()._draw_path_horizontal(start, a, b, path)
            return
        path = QPainterPath(source)
        if rises_late:  # passing under the row of nodes above, not behind it
            x = target.x()
            path.lineTo(x - 70, source.y())
            path.cubicTo(x - 35, source.y(), x - 35, target.y(), x, target.y())
        else:
            lane = self._lane()
            path.lineTo(source.x() + 18, source.y())
            path.lineTo(source.x() + 18, lane)
            path.lineTo(target.x() - 18, lane)
            path.lineTo(target.x() - 18, target.y())
        path.lineTo(target)
        self.setPath(path)

    def _lane(self) -> float:
        """A height just below both ends' nodes and those between them."""
        span = self.output_port.node.sceneBoundingRect() | self.input_port.node.sceneBoundingRect()
        boxes = [box.sceneBoundingRect() for box in self.viewer().boxes.values()]
        return float(max(box.bottom() for box in boxes if box.intersects(span))) + 14

    def shape(self) -> QPainterPath:
        """The line only. Qt's default includes the area that a bent line encloses."""
        return QPainterPathStroker(QPen(Qt.GlobalColor.black, 3)).createStroke(self.path())
