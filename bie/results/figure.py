"""Panels drawn to a PNG, with no display."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter
from matplotlib.transforms import offset_copy

from bie.core.display import Panel, Picture, Plot, as_one_line, as_quadrilaterals
from bie.core.image import Image
from bie.core.scan import ViewGrid
from bie.io.cropping import block_means
from bie.numerics.arrays import Array

_PANEL_INCHES = (5.4, 4.6)
_MOST_PIXELS = 800
"""Along a side: twice what a panel can show."""
_LEGEND_ROW = 0.065
"""Its height, as a share of a drawing's."""
_OUTLINE = "#ff7f0e"
_STYLES: dict[str, dict[str, Any]] = {
    "solid": {},
    "dashed": {"linestyle": "--", "color": "black", "linewidth": 1},
    "faint": {"color": "0.7", "linewidth": 0.5, "zorder": 1},
    "dots": {"linestyle": "", "marker": ".", "markersize": 3, "color": "0.4"},
}


class _MinorLabels(LogFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        """0.9, not 9e-01."""
        return f"{x:g}" if super().__call__(x, pos) else ""


def png(panels: Sequence[Panel]) -> bytes:
    columns = min(len(panels), 2 if len(panels) < 5 else 3 if len(panels) in (5, 6, 9) else 4)
    rows = -(-len(panels) // columns)
    figure = Figure((_PANEL_INCHES[0] * columns, _PANEL_INCHES[1] * rows), dpi=100)
    # Fixed margins: a layout engine would draw everything twice.
    cells = figure.add_gridspec(rows, columns, wspace=0.42, hspace=0.28)
    cells.update(
        left=0.15 / columns, right=1 - 0.16 / columns, bottom=0.12 / rows, top=1 - 0.08 / rows
    )
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(cells[index])
        axes.set_title(panel.title, parse_math=False, y=1)
        _spare_layout(axes)
        if isinstance(panel, Picture):
            _draw_picture(figure, axes, panel)
        else:
            _draw_plot(axes, panel)
    content = io.BytesIO()
    figure.savefig(content, format="png", pil_kwargs={"compress_level": 1})
    return content.getvalue()


def _spare_layout(axes: Any) -> None:
    """Fewer ticks and a fixed label, since measuring text takes most of the time."""
    axes.locator_params(nbins=5)
    axes.xaxis.set_label_coords(0.5, 0, offset_copy(axes.transAxes, axes.figure, 0, -22, "points"))


def _reduced(image: Image) -> tuple[Array, tuple[float, float, float, float]]:
    """Its pixels and their bounds. Each side is binned alone, so that a few views stay apart."""
    down, across = (-(-side // _MOST_PIXELS) for side in image.grid.shape)
    pixels = block_means(image.data, down, across)
    (left, _, _, top), (dx, dy) = image.grid.bounds, image.grid.spacing
    height, width = pixels.shape[0] * down * dy, pixels.shape[1] * across * dx
    return pixels, (left, left + width, top - height, top)


def _draw_picture(figure: Figure, axes: Any, picture: Picture) -> None:
    if (image := picture.image) is not None:
        pixels, bounds = _reduced(image)
        low, high = picture.levels
        colours = colormaps["RdBu_r" if picture.signed else "gray"].with_extremes(bad="#5a285a")
        drawn = axes.imshow(
            pixels,
            colours,
            vmin=low,
            vmax=high,
            extent=bounds,
            interpolation_stage="data",
        )
        scale = figure.colorbar(drawn, cax=axes.inset_axes([1.03, 0, 0.04, 1])).ax
        scale.set_title("", y=1)
        scale.yaxis.set_label_coords(0, 0)
        _spare_layout(scale)
        unit = f" ({image.grid.unit})" * bool(image.grid.unit)
        axes.set_xlabel(f"x{unit}", parse_math=False)
        axes.set_ylabel(f"y{unit}", parse_math=False)
        if isinstance(grid := image.grid, ViewGrid):
            views = np.unique(np.linspace(0, grid.shape[0] - 1, 5).astype(int))
            axes.set_yticks(grid.coordinates()[1][views, 0], map(str, views))
            axes.set_xlabel(f"across the beam{unit}", parse_math=False)
            axes.set_ylabel("view")
        axes.autoscale(False)
    corners = list(as_quadrilaterals(picture.bands))
    axes.add_collection(PolyCollection(corners, color="#ffc48a", lw=0.3))
    axes.plot(*as_one_line(picture.samples).T, color="#17becf", linewidth=0.4, alpha=0.7)
    axes.plot(*picture.path.T, color=_OUTLINE, linewidth=0.7 if corners else 1.2)
    axes.set_aspect("equal")


def _draw_plot(axes: Any, plot: Plot) -> None:
    for label, x, y, style in plot.lines:
        own = {"marker": "."} if len(x) == 1 else {}
        heights = np.maximum(y, 1e-12) if plot.logarithmic else y
        axes.plot(x, heights, label=label, **_STYLES[style] | own)
    if plot.logarithmic:
        # Plain labels: the default ones load the mathematics typesetter, which takes 0.2 s.
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(_MinorLabels(minor_thresholds=(1.5, 0.5)))
    keys, place = sum(bool(line.label) for line in plot.lines), {}
    if plot.frame:
        # A drawing fills its frame, so the legend gets a strip of its own above it.
        left, right, bottom, top = plot.frame
        strip = _LEGEND_ROW * -(-keys // 2) * (top - bottom)
        axes.set(xlim=(left, right), ylim=(bottom, top + strip), aspect="equal")
        place = {"loc": "upper center", "ncols": 2, "columnspacing": 1}
    axes.set_xlabel(plot.x_label, parse_math=False)
    if keys:
        for text in axes.legend(frameon=False, fontsize="small", **place).get_texts():
            text.set_parse_math(False)
