"""Icons: SVG paths on a 24 × 24 grid, stroked in the theme's colour at any resolution."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from bie.gui import theme

HOME = "M3 12 12 4l9 8M6 10v10h4v-6h4v6h4V10"
OPEN = "M3 19V5h6l2 3h8v3M3 19l3-8h16l-3 8z"
SAVE = "M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-7h8v7"
UNDO = "M8 5 4 9l4 4M4 9h11a5 5 0 0 1 0 10H9"
REDO = "M16 5l4 4-4 4M20 9H9a5 5 0 0 0 0 10h6"
RUN = "M7 4v16l13-8z"
STEP = "M5 5v14l10-7zM19 5v14"
STOP = "M6 6h12v12H6z"
ARRANGE = "M3 4h6v6H3zM3 14h6v6H3zM15 9h6v6h-6zM9 7h3v10H9M12 12h3"
WHOLE = "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5"
LARGE = "M3 4h18v16H3zM3 16h18M12 7v6M9.5 10.5 12 13l2.5-2.5"
RESET = "M5 4v5h5M5.5 9A7.5 7.5 0 1 1 5 14"
BOUND = "M7 5H4v14h3M17 5h3v14h-3M9 12h6"
SHARE = "M10 8H7a4 4 0 0 0 0 8h3M14 8h3a4 4 0 0 1 0 8h-3M8 12h8"
EMBLEM = "M12 3c6 0 9 4 9 9s-4 9-9 9c-6 0-3-5-6-7S3 3 12 3zM12 9v6M10 9h4M10 15h4"

# The viewer's tools
EDIT = "M6 3v15l4-3.5 3 6.5 2.5-1.2-3-6.3H18z"
PAN = "M12 2v20M2 12h20M9 5l3-3 3 3M9 19l3 3 3-3M5 9l-3 3 3 3M19 9l3 3-3 3"
POLYGON = "M4 9 13 3l8 7-4 11-10-2z"
SPLINE = "M11 4c5-2 11 2 10 8s-5 9-9 8-2-5-6-6-3-7 5-10z"
BEZIER = "M3 20C3 10 7 7 12 7s9 3 9 13M4 7h16M3 5.5v3M21 5.5v3M10.5 5.5h3v3h-3z"
CIRCLE = "M12 4a8 8 0 1 0 .01 0zM12 12h.01"
ELLIPSE = "M12 6a10 6 0 1 0 .01 0z"
RECTANGLE = "M3 6h18v12H3z"
INSERT = "M2 19h7M15 19h7M9 16h6v6H9zM12 3v8M8 7h8"
DELETE = "M2 19h7M15 19h7M9 16h6v6H9zM8 7h8"
CORNER = "M3 21 9.5 9.5M21 21 14.5 9.5M12 3l4 4-4 4-4-4z"
LOCK = "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4"
PROFILE = "M2 18h4c3 0 2-12 6-12s3 12 6 12h4"
PROBE = "M4 3c0 5 5 6 5 9s-5 4-5 9M9 12h12M17 8l4 4-4 4"
GRADIENT = "M4 5h16l-8 15z"
CONTRAST = "M12 3a9 9 0 1 0 .01 0zM12 3v18M12 8h7M12 12h9M12 16h7"
EXPORT = "M12 15V3M8 7l4-4 4 4M4 13v8h16v-8"
COPY = "M9 9h11v12H9zM5 15H4V3h11v2"
TABLE = "M3 5h18v14H3zM3 10h18M3 14.5h18M11 5v14"


def icon(drawing: str, colour: str | None = None) -> QIcon:
    return _drawn(drawing, colour or theme.colours().text)


@cache
def _drawn(drawing: str, colour: str) -> QIcon:
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{drawing}" '
        f'fill="none" stroke="{colour}" stroke-width="1.8" stroke-linecap="round" '
        'stroke-linejoin="round"/></svg>'
    )
    renderer, made = QSvgRenderer(svg.encode()), QIcon()
    for size in (16, 20, 32, 40, 72):
        for mode, opacity in (QIcon.Mode.Normal, 1.0), (QIcon.Mode.Disabled, 0.35):
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setOpacity(opacity)
                renderer.render(painter)
            made.addPixmap(pixmap, mode)
    return made
