"""Places panels in rows, so that all have the same room for what they show."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtCore import QRectF

from bie.gui.views.picture import AXIS_WIDTH, BAR_WIDTH, PictureView
from bie.gui.views.plot import PanelView

_GAP = 8
_TITLE_AND_AXIS = 52


def _decorations(row: Sequence[PanelView]) -> list[tuple[bool, bool]]:
    """Whether each has an axis on its left and a colour bar. Neighbours share those that agree."""
    found = []
    for before, view, after in zip([None, *row], row, [*row[1:], None], strict=False):
        if not isinstance(view, PictureView):
            found.append((True, False))
            continue
        shares_axis = isinstance(before, PictureView) and before.frame == view.frame
        like = after.picture.scaled_like if isinstance(after, PictureView) else None
        shares_bar = like is not None and like.title == view.title
        found.append((not shares_axis, view.picture.image is not None and not shares_bar))
    return found


def _margins(row: Sequence[PanelView]) -> list[int]:
    return [AXIS_WIDTH * axis + BAR_WIDTH * bar + _GAP for axis, bar in _decorations(row)]


def arrange(views: Sequence[PanelView], width: int, height: int) -> None:
    """Pictures come first. Beside many plots, they keep the whole height."""
    count = sum(isinstance(view, PictureView) for view in views)
    if count and len(views) >= count + 3 and width > 2 * height:
        own = min(count * (height - _TITLE_AND_AXIS) + sum(_margins(views[:count])), width // 2)
        _in_rows(views[:count], 0, own, height)
        _in_rows(views[count:], own, width - own, height)
    else:
        _in_rows(views, 0, width, height)


def _in_rows(views: Sequence[PanelView], first_x: int, width: int, height: int) -> None:
    shape = 1.0 if isinstance(views[0], PictureView) else 1.5

    def rows_of(across: int) -> list[Sequence[PanelView]]:
        return [views[first : first + across] for first in range(0, len(views), across)]

    def room(across: int) -> int:
        return min((width - sum(_margins(row))) // len(row) for row in rows_of(across))

    def side(across: int) -> float:
        return min(room(across) / shape, height / ceil(len(views) / across) - _TITLE_AND_AXIS)

    across = max(range(len(views), 0, -1), key=side)
    rows = rows_of(across)
    tall = height // len(rows)
    # Pictures in a wide pane keep together, with their colour bars beside them.
    shapes = [v.extent.width() / v.extent.height() for v in views if isinstance(v, PictureView)]
    wide = room(across)
    if len(shapes) == len(views) > 1:
        wide = min(wide, round(1.3 * max(*shapes, 1) * (tall - _TITLE_AND_AXIS)))
    wide = max(wide, 20)
    start = max(width - max(sum(_margins(row)) + wide * len(row) for row in rows), 0) // 2
    for number, row in enumerate(rows):
        left = first_x + start
        for view, margin, own in zip(row, _margins(row), _decorations(row), strict=True):
            if isinstance(view, PictureView):
                view.decorate(*own)
            view.setGeometry(QRectF(left, number * tall, wide + margin - _GAP, tall))
            left += wide + margin
