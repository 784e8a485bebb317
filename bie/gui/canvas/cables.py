"""How ports and wires look. Both have the colour of what they carry."""

from typing import Any
from zlib import crc32

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen

from bie.core.cost import Cost
from bie.core.curves import Curves, Polygons
from bie.core.image import Image
from bie.core.model import Fit
from bie.gui import theme
from bie.gui.canvas.toolkit import PipeEnum, PipeItem, PortItem, PortTypeEnum

PORT_ROW = 20.0
_BEND = 36.0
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
        # With it, moving any node visits every port. The canvas reroutes the wires itself.
        self.setFlag(self.GraphicsItemFlag.ItemSendsScenePositionChanges, False)

    def itemChange(self, change: Any, value: Any) -> Any:
        return value

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 30, PORT_ROW)

    def paint(self, painter: QPainter, *_: Any) -> None:
        colour, radius = colour_of(self.carries), 7.0 if self.hovered else 5.0
        painter.setPen(QPen(colour, 1.8))
        is_filled = self.connected_pipes or self.hovered
        painter.setBrush(colour if is_filled else QColor(theme.colours().background))
        painter.drawEllipse(self.boundingRect().center(), radius, radius)


def _sweep(path: QPainterPath, x: float, y: float) -> None:
    """An S-bend that starts and ends level."""
    start = path.currentPosition()
    reach = max((x - start.x()) / 2, min(abs(y - start.y()) / 4, _BEND * 0.8))
    path.cubicTo(start.x() + reach, start.y(), x - reach, y, x, y)


class Cable(PipeItem):
    """A wire. It goes round nodes, lest it seem to come from one. A solver's is dashed."""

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

    def reroute(self) -> None:
        self.draw_path(self.input_port, self.output_port)

    def _draw_path_horizontal(self, start: Any, a: QPointF, b: QPointF, path: QPainterPath) -> None:
        source, target = (a, b) if start is self.output_port else (b, a)
        (x0, y0), (x1, y1) = (source.x(), source.y()), (target.x(), target.y())
        path = QPainterPath(source)
        if x1 < x0:
            lane, out = self._lane(x1 - 2, x0 + 2, max(y0, y1), below=True), _BEND / 2
            for x, y in (
                (x0 + out, y0),
                (x0 + out, lane),
                (x1 - out, lane),
                (x1 - out, y1),
                (x1, y1),
            ):
                path.lineTo(x, y)
        elif x1 - x0 > 3 * _BEND:
            lane = self._lane(x0 + _BEND, x1 - _BEND, y0, y1)
            _sweep(path, x0 + _BEND, lane)
            path.lineTo(x1 - _BEND, lane)
            _sweep(path, x1, y1)
        else:
            _sweep(path, x1, y1)
        self.setPath(path)

    def _lane(self, left: float, right: float, *wanted: float, below: bool = False) -> float:
        """The nearest height at which a wire runs from left to right behind no node."""
        lefts, tops, rights, bottoms = self.viewer().obstacles.T
        in_way = (lefts < right) & (rights > left)
        tops, bottoms = tops[in_way], bottoms[in_way]
        # Wires of one output run together, and beside those of others.
        gap = 7 + 5 * (crc32(f"{self.output_port.node.id} {self.output_port.name}".encode()) % 5)
        lanes = bottoms + gap
        lanes = lanes[lanes > wanted[0]] if below else np.concatenate([lanes, wanted, tops - gap])
        # A lane is free if every node that begins above it has ended.
        begun = np.sort(tops - 4).searchsorted(lanes)
        free = lanes[begun == np.sort(bottoms + 4).searchsorted(lanes, "right")]
        detours = np.abs(free[:, None] - wanted).sum(axis=1)
        return float(free[detours.argmin()]) if free.size else wanted[0]

    def shape(self) -> QPainterPath:
        """The line only. Qt's default includes the area that a bent line encloses."""
        return QPainterPathStroker(QPen(Qt.GlobalColor.black, 7)).createStroke(self.path())
