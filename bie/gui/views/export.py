"""Saves what a scene shows as PNG or SVG."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

from bie.core.errors import BieError
from bie.core.files import write_atomically
from bie.gui import chrome, theme
from bie.gui.session import Session

_LONGEST_SIDE = 8000


def of_view(session: Session, view: QGraphicsView, name: str, rect: QRectF | None = None) -> None:
    """Ask where to save part of a view's scene, or else what it shows, and say how that went."""
    rect = rect or view.mapToScene(view.viewport().rect()).boundingRect()
    if path := chrome.save_name(view, "Export", "PNG (*.png);;SVG (*.svg)", name):
        with session.telling(f"Exported {path}"), _as_vectors(view.scene()):
            save(view.scene(), rect, theme.colours().background, path)


@contextmanager
def _as_vectors(scene: QGraphicsScene) -> Iterator[None]:
    """With no selection, and none of the pixmaps that make painting fast."""
    modes, selected = {item: item.cacheMode() for item in scene.items()}, scene.selectedItems()
    scene.clearSelection()
    try:
        for item in modes:
            item.setCacheMode(item.CacheMode.NoCache)
        yield
    finally:
        for item, mode in modes.items():
            item.setCacheMode(mode)
        for item in selected:
            item.setSelected(True)


def save(scene: QGraphicsScene, rect: QRectF, background: str, path: Path) -> None:
    """Either is drawn at twice the screen's size, so that images and text are sharp in print."""
    size = QSizeF(
        rect.size() * min(2, _LONGEST_SIDE / max(rect.width(), rect.height(), 1))
    ).toSize()
    content, whole = QBuffer(), QRectF(0, 0, size.width(), size.height())

    def paint(device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(whole, QColor(background))
            scene.render(painter, whole, rect)

    if path.suffix.lower() == ".svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the first that can clip
        drawing.setOutputDevice(content)
        drawing.setSize(size)
        drawing.setViewBox(whole)
        drawing.setResolution(QImage(1, 1, QImage.Format.Format_RGB32).logicalDpiX())
        drawing.setTitle(path.stem)
        paint(drawing)
    elif path.suffix.lower() == ".png":
        image = QImage(size, QImage.Format.Format_RGB32)
        paint(image)
        image.save(content, "PNG")  # type: ignore[call-overload]
    else:
        raise BieError(f"Cannot export {path.name}: the name must end in .png or .svg.")
    write_atomically(path, bytes(content.data().data()))
