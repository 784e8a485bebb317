"""How a figure is drawn while it can be edited."""

import numpy as np

from bie.gui.editor.figure import Figure
from bie.gui.editor.free_form import SplineFigure
from bie.gui.editor.tool import Ink, Mark, Symbol, segments
from bie.numerics.arrays import Mask


def figure_marks(figure: Figure, chosen: Mask) -> list[Mark]:
    ink: Ink = "guide" if figure.is_guide else "outline"
    seen, handles, corners, arms = figure.seen, figure.handles, figure.corners, figure.arms
    if isinstance(figure, SplineFigure):  # it passes beside its points, so show what joins them
        pairs = np.column_stack([np.arange(len(seen)), figure.controls.layout.neighbours[1]])
        arms = pairs[chosen[pairs].any(axis=1)]
    marks = [Mark(figure.path, ink), Mark(segments(seen[arms]), "thin")]
    symbols: dict[Symbol, Mask] = {
        "handle": handles,
        "diamond": corners,
        "circle": ~handles & ~corners,
    }
    inks: dict[Ink, Mask] = {ink: ~chosen & ~figure.locked, "locked": ~chosen & figure.locked}
    for symbol, own in symbols.items():
        marks += [Mark(seen[own & mask], each, symbol) for each, mask in inks.items()]
        marks.append(Mark(seen[own & chosen & ~figure.locked], "chosen", symbol))
    return [*marks, Mark(seen[chosen & figure.locked], "chosen", "square")]
