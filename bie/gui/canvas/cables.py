"""How ports and wires look. Both have the colour of what they carry."""

from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen

from bie.core.cost import Cost
from bie.core.curves import Curves, Polygons
from bie.core.image import Image
from bie.core.model import Fit
from bie.gui import theme
from bie.gui.canvas.toolkit import PipeEnum, PipeItem, PortItem, PortTypeEnum

PORT_ROW = 20.0
_VARY = "#d68fff"
_TYPE_COLOURS = {
    Image: "#5eadf0",
    Polygons: "#f0d65c",
    Curves: "#ff9f1c",
    Cost: "#f06e78",
    float: "#7bd389",
    Fit: "#b8c0cc",
    object: "#4fd1c5",
}


def colour_of(carried: type | None) -> QColor:
    """None stands for a solver's hold on a setting."""
    own = (c for base, c in _TYPE_COLOURS.items() if carried and issubclass(carried, base))
    colour = QColor(next(own, _VARY))
    return colour if theme.colours().is_dark else colour.darker(130)


class Port(PortItem):
    def __init__(
        self, box: Any, name: str, carries: type | None, is_input: bool, many: bool
    ) -> None:
        super().__init__(box)
        self.name, self.carries, self.is_input = name, carries, is_input
        self.port_type = (PortTypeEnum.IN if is_input else PortTypeEnum.OUT).value
        self.multi_connection = many

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 30, PORT_ROW)

    def paint(self, painter: QPainter, *_: Any) -> None:
        colour, radius = colour_of(self.carries), 7.0 if self.hovered else 5.0
        painter.setPen(QPen(colour, 1.8))
        is_filled = self.connected_pipes or self.hovered
        painter.setBrush(colour if is_filled else QColor(theme.colours().background))
        painter.drawEllipse(self.boundingRect().center(), radius, radius)


class Cable(PipeItem):
    """A wire. One that runs leftward goes round below its nodes; a solver's is dashed."""

    def __init__(self, source: Port, target: Port) -> None:
        super().__init__()
        self._dir_pointer.setVisible(False)
        self.setCacheMode(self.CacheMode.NoCache)  # a long wire's pixmap would be huge
        if source.carries is None:
            self.style = PipeEnum.DRAW_TYPE_DASHED.value
        self.set_connections(source, target)

    def _restyle(self, width: int) -> None:
        if self.output_port:
            self.set_pipe_styling(colour_of(self.output_port.carries).getRgb(), width, self.style)

    def reset(self) -> None:
        self._restyle(2)

    def highlight(self) -> None:
        self._restyle(4)

    def activate(self) -> None:
        self._restyle(6)

    def _draw_direction_pointer(self) -> None:
        pass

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
        return QPainterPathStroker(QPen(Qt.GlobalColor.black, 7)).createStroke(self.path())
