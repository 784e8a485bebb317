"""What the viewer, the convergence plot and the results show."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import disc, figure_one
from numpy.testing import assert_allclose
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bie
from bie import nodes as n
from bie.core.display import Line, Picture, Plot
from bie.core.model import Ref
from bie.graph.scheduler import Scheduler
from bie.gui import chrome, theme
from bie.gui.gradient import gradient
from bie.gui.views.contrast import ContrastPopup

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
RAMP = np.arange(24.0).reshape(4, 6)


@pytest.fixture
def user(hand):
    outline = n.Spline.circle(12, name="spline")
    fit = figure_one(disc(18, noise=0.3), outline)
    unused = n.Area(outline, name="+SUM(1) <b>")
    return hand(bie.build(n.Laplace(fit), unused), "optimizer")


@pytest.fixture
def ramp(hand):
    data = np.where(RAMP == 7, np.nan, RAMP)
    return hand(n.LoadImage(array=data, pixel_size=0.5, unit="mm", name="<b>ramp"), "<b>ramp")


def colour_at(user, point, index=0):
    return user.board.grab().toImage().pixelColor(user.board.place_of(point, index)).getRgb()[:3]


def test_pixels_are_drawn_and_read_where_they_lie(ramp):
    assert colour_at(ramp, (-1.25, 0.75)) == (0, 0, 0)
    assert colour_at(ramp, (1.25, -0.75)) == (255, 255, 255)
    assert colour_at(ramp, (1.25, 0.75))[0] == pytest.approx(255 * 5 / 23, abs=2)
    assert colour_at(ramp, (-0.75, 0.25)) == (90, 40, 90)
    ramp.hover((1.2, 0.3))
    assert ramp.viewer.status.text() == "x 1.20  y 0.30 mm   column 5, row 1   <b>ramp 11"
    assert ramp.viewer.status.textFormat() == Qt.TextFormat.PlainText


def test_contrast_is_typed_dragged_and_reset(ramp):
    bar = ramp.board.mapFromScene(ramp.board.views[0].bar.sceneBoundingRect().center())
    QTest.mouseClick(ramp.board.viewport(), LEFT, PLAIN, bar)
    popup = ramp.viewer.findChild(ContrastPopup)
    popup.high.selectAll()
    QTest.keyClicks(popup.high, "10")
    QTest.keyClick(popup.high, Qt.Key.Key_Return)
    assert colour_at(ramp, (1.25, 0.75))[0] == pytest.approx(127, abs=2)
    popup.region.lines[0].setValue(5)
    assert popup.low.text() == "5" and colour_at(ramp, (1.25, 0.75)) == (0, 0, 0)
    popup.low.selectAll()
    QTest.keyClicks(popup.low, "99")
    QTest.keyClick(popup.low, Qt.Key.Key_Return)
    ramp.choose(popup.colours, "Inverted grey")
    assert popup.low.text() == "5" and colour_at(ramp, (1.25, 0.75)) == (255, 255, 255)
    popup.automatic.click()
    assert colour_at(ramp, (-1.25, 0.75)) == (0, 0, 0)
    popup.close()
    QTest.mouseClick(ramp.board.viewport(), LEFT, PLAIN, bar)
    assert QApplication.activePopupWidget()
    ramp.press("Esc")
    assert not QApplication.activePopupWidget()


def test_a_profile_follows_its_line_and_copies(ramp):
    ramp.press("I", "Ctrl+T")
    ramp.drag((-1.25, -0.25), (1.25, -0.1), keys=Qt.KeyboardModifier.ControlModifier)
    ((x, y),) = (curve.getData() for curve in ramp.board.views[1].listDataItems())
    assert x[-1] == pytest.approx(2.5) and np.unique(y).tolist() == RAMP[2].tolist()
    ramp.drag((1.25, -0.25), (-1.25, 0.75))
    ramp.viewer.table.setFocus()
    ramp.press("Ctrl+C")
    rows = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert rows[0][0] == "distance (mm)" and {row[1] for row in rows[1:]} == {"12", "6", "0"}


def test_pictures_zoom_and_pan_together(user):
    def regions():
        return [view.vb.viewRect().getRect() for view in user.board.views]

    whole, place = regions(), QPointF(user.board.place_of((10, 5), 2))
    user.hover((10, 5), on=2)
    scroll = place, place, QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, PLAIN
    wheel = QWheelEvent(*scroll, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(user.board.viewport(), wheel)
    zoomed = regions()
    assert zoomed[0][2] < 0.6 * whole[0][2]
    user.press("H")
    for send, step in (QTest.mousePress, 0), (None, 30), (None, 60), (QTest.mouseRelease, 60):
        to = place.toPoint() + QPoint(step, 0)
        QTest.qWait(15)  # pyqtgraph drops moves that come faster
        send(user.board.viewport(), LEFT, PLAIN, to) if send else QTest.mouseMove(
            user.board.viewport(), to
        )
    assert regions()[0][0] < zoomed[0][0] - 2
    assert_allclose(regions(), [regions()[0]] * 3, atol=0.2)
    user.double_click((10, 5))
    assert_allclose(regions(), whole)
    user.choose(user.viewer.toolbar.panel, "Prediction")
    assert [view.title for view in user.board.views] == ["Prediction"]


def test_a_band_is_filled_between_its_edges(user):
    square = np.array([(1.0, 1), (-1, 1), (-1, -1), (1, -1)])
    user.press("H")
    user.board.draw(
        [Picture("", loops=[20 * square], bands=[(15 * square, 25 * square)])], None, False
    )
    plain = colour_at(user, (0, 0))
    assert (
        colour_at(user, (27, 0)) == plain != colour_at(user, (23, 0)) == colour_at(user, (0, -17))
    )


def test_the_gradient_is_that_of_the_cost(user):
    scheduler = Scheduler(user.graph)
    data, prediction = (scheduler.value(name).data for name in ("image", "blur"))
    sigma = scheduler.computed("likelihood").settings["sigma"]
    user.view("blur")
    user.press("Ctrl+G")
    user.wait(lambda: len(user.board.views) == 2)
    assert user.board.views[1].title == "∂ sum / ∂ blur"
    assert_allclose(user.board.views[1].picture.image.data, (prediction - data) / sigma**2)
    user.view("polygon")
    feet, vectors = user.board.views[0].overlay.arrows.transpose(1, 0, 2)
    assert (np.sum(feet * vectors, axis=1) > 0).mean() > 0.9  # the disc is larger than the start
    user.view("image")
    assert "only guide" in user.viewer.caption.text()


def test_the_gradient_by_a_number_matches_a_difference():
    data, level = n.LoadImage(array=RAMP), n.Parameter(2.0, name="level")
    graph = bie.build(n.GaussianLikelihood(n.Levels(data, inside=level, outside=0), data, sigma=3))
    costs = [Scheduler(graph.set(Ref("level", "value"), at)).value("likelihood") for at in (1, 3)]
    assert gradient(Scheduler(graph), "level")[1] == pytest.approx(np.diff(np.float64(costs)) / 2)


def test_export(user, tmp_path, monkeypatch):
    for name in "view.png", "view.svg", "view.txt", "missing/view.png":
        monkeypatch.setattr(chrome, "save_name", lambda *_, name=name: tmp_path / name)
        user.viewer.export()
    assert "end in .png or .svg" in user.said[-2] and "Cannot write" in user.said[-1]
    place = user.board.place_of((0, 0), 1) * 2
    with Image.open(tmp_path / "view.png") as image:
        assert image.getpixel(place.toTuple())[:3] == colour_at(user, (0, 0), 1)
    drawing = ElementTree.parse(tmp_path / "view.svg")
    assert len(drawing.findall(".//{*}image")) >= 3
    assert "Prediction" in [text.text for text in drawing.findall(".//{*}text")]


def test_a_fit_is_plotted_live_and_can_be_gone_back_through(user):
    counts, plot = [], user.convergence
    user.session.reported.connect(lambda: user.session.running and counts.append(len(plot.steps)))
    user.run()
    graph, history = user.graph, user.session.report.fits["optimizer"].history
    assert any(0 < count < len(history) for count in counts)
    curves = {curve.name(): curve.yData for curve in plot.charts[1].listDataItems()}
    assert_allclose(curves["likelihood"] + curves["prior"], curves["total"], atol=0.01)
    assert [scale for *_, scale in plot.bands[0].stages] == [
        *dict.fromkeys(s.scale for s in history)
    ]
    assert user.sight.panels[0].bands
    plot.slider.setFocus()
    QTest.keyClick(plot.slider, Qt.Key.Key_Home)
    user.wait(lambda: user.session.report.is_preview)
    first = history[0].values[Ref("spline", "points")].polygons.data
    assert_allclose(user.sight.panels[0].loops[0], first)
    assert not user.editor.figures and user.graph is graph and "Step 1 of" in plot.note.text()
    user.press("End")
    assert user.editor.figures


def test_a_point_that_a_logarithmic_plot_cannot_show_is_left_out(user):
    user.board.draw([Plot("", "", [Line("", np.ones(1), np.zeros(1))], True)], None, False)
    assert user.board.views[0].listDataItems()[0].scatter.boundingRect().isEmpty()


def test_a_fit_goes_a_step_at_a_time(user):
    worker, steps = user.session.worker, []
    worker.stepped.connect(steps.append)
    with user.qtbot.waitSignal(worker.solved, timeout=120_000) as solved:
        worker.solve(user.graph, paused=True)
        for count in (1, 2):
            user.wait(lambda count=count: len(steps) == count)
            worker.step()
        user.wait(lambda: len(steps) == 3)
        worker.show(user.graph, "blur")
        user.wait(lambda: user.session.report.viewed == "blur")
        worker.stop_solving()
    assert len(solved.args[0].fits["optimizer"].history) == 3


def test_results_copy_into_a_spreadsheet_as_numbers_and_text(user):
    assert "Not fitted" in user.results.note.text()
    user.run()
    area, sheet = user.session.report.quantities["+SUM(1) <b>"], user.results.table.sheet
    assert sheet.index(0, 0).data() == "+SUM(1) <b>" and " ± " in sheet.index(0, 1).data()
    assert "&lt;b&gt;" in sheet.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    user.results.button.click()
    rows = list(csv.DictReader(io.StringIO(QApplication.clipboard().text()), dialect="excel-tab"))
    assert rows[0]["quantity"] == "'+SUM(1) <b>" and len(rows) == sheet.rowCount()
    copied = [float(rows[0][key]) for key in ("value", "sd", "95% from", "95% to")]
    assert copied == pytest.approx([area, area.sd, *area.interval], rel=1e-13)


def test_a_failed_start_is_shown_with_its_data_and_replaced_by_drawing(hand):
    user = hand(figure_one(np.random.default_rng(0).normal(size=(40, 40))))
    assert (
        "Nothing in the image" in user.viewer.caption.text() and user.board.views[0].picture.image
    )
    user.press("O")
    user.drag((2, 0), (10, 0))
    assert "start" not in user.graph.nodes and not user.sight.is_wrong
    assert_allclose(np.hypot(*(user.sight.panels[0].loops[0] - (2, 0)).T), 8, atol=0.05)


def test_a_sinogram_refuses_a_mask(hand):
    user = hand("tomography", "data")
    user.choose(user.viewer.toolbar.purpose, "as mask")
    user.press("R")
    user.drag((-10, 20), (-6, -20))
    assert "cannot take a drawn mask" in user.said[-1] and not user.session.unsaved


def test_sinograms_zoom_apart_from_the_section(hand):
    user = hand("tomography", "outline")
    before = [view.vb.viewRect() for view in user.board.views]
    user.press("+")
    assert [
        view.vb.viewRect() == own for view, own in zip(user.board.views, before, strict=True)
    ] == [False, True, True, True]
    user.hover((0, user.sight.panels[1].image.grid.bounds[3] - 0.01), on=1)
    assert user.viewer.status.text().startswith("view 0, bin")


def test_support_estimates_are_drawn_side_by_side_in_either_theme(hand):
    user = hand("support", "compare")
    assert sum(len(plot.listDataItems()) > 1 for plot in user.board.views) >= 10
    for name in "Light", "Dark":
        theme.apply(name)
        assert user.board.grab().toImage().pixelColor(0, 0).name() == theme.colours().background
