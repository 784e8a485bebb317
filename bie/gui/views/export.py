"""Saves what a scene shows as PNG or SVG."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QWidget

from bie.core.errors import BieError
from bie.core.files import write_atomically
from bie.gui import chrome, theme
from bie.gui.session import Session

_LONGEST_SIDE = 8000


def ask_and_save(
    parent: QWidget, scene: QGraphicsScene, rect: QRectF, background: str, name: str
) -> Path | None:
    if path := chrome.save_name(parent, "Export", "PNG (*.png);;SVG (*.svg)", name):
        save(scene, rect, background, path)
    return path


def ask_for(session: Session, view: QGraphicsView, name: str) -> None:
    """Export what a pane shows, and tell the user how it went."""
    rect = view.mapToScene(view.viewport().rect()).boundingRect()
    try:
        if path := ask_and_save(view, view.scene(), rect, theme.colours().background, name):
            session.said.emit(f"Exported {path}", False)
    except BieError as error:
        session.said.emit(str(error), True)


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
