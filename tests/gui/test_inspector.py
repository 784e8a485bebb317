import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from bie import catalog
from bie.core.model import Ref

SIGMA = Ref("blur", "sigma")


def take(text):
    def reply(menu):
        (action,) = (own for own in menu.actions() if own.text() == text)
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())

    return reply


def test_every_kind_of_node_has_a_form_that_fits_its_dock(start):
    user = start("")
    user.is_patient = False
    for kind in catalog.node_types().values():
        user.session.add(kind, (0.0, 0.0))
        assert list(user.inspector.rows) == list(kind.settings)
        assert user.inspector.widget().minimumSizeHint().width() < 310, kind.id
        user.session.undo()


def test_a_freed_number_shows_its_fitted_value_and_error(user):
    user.choose("Fit/Add an Analysis", "Laplace")
    user.select("levels")
    user.type("inside", 180)
    row = user.inspector.rows["inside"]
    user.click(row.vary, QPoint(8, 8))
    assert Ref("levels", "inside") in user.graph["optimizer"].vary
    user.press("F5")
    value, sd = map(float, row.note.text().removeprefix("fitted: ").split(" ± "))
    # The noise is 7.5, and 707 pixels lie inside.
    assert sd == pytest.approx(7.5 / 707**0.5, rel=0.3) and abs(value - 200) < 4 * sd
    assert row.editor.text() == "180"
    user.click(row.vary, QPoint(8, 8))
    user.click(row.reset)
    assert not user.graph["levels"].settings and len(user.graph.varied) == 1


def test_one_click_bounds_a_number(user):
    graph = user.graph
    user.select("blur")
    assert "(px,\xa0≥\xa00)" in user.inspector.rows["sigma"].help.text()
    user.type("sigma", 2)
    user.click(user.inspector.rows["sigma"].bound)
    user.write(1.5)
    user.press("F5")
    assert user.session.report.quantities["sigma"] == pytest.approx(1.5, abs=1e-3)
    for _ in range(4):
        user.press("Ctrl+Z")
    assert user.graph is graph


def test_two_settings_share_a_number(user):
    user.add("imaging.blur", user.on_wire("likelihood.prediction"))
    user.type("sigma", 0.7)
    user.answer(take("Share it with blur.sigma"))
    user.click(user.inspector.rows["sigma"].share)
    assert [user.graph[name].inputs["sigma"] for name in ("blur", "blur_2")] == [("sigma",)] * 2
    assert user.session.report.states["blur"].settings["sigma"] == 0.7
    assert user.inspector.rows["sigma"].note.text() == "from sigma: 0.7"
    user.click(user.inspector.rows["sigma"].reset)
    assert "sigma" not in user.graph["blur_2"].inputs


def test_a_list_is_shown_in_full_so_that_editing_it_loses_nothing(start):
    user = start("")
    user.add("radiography.radial", QPoint(200, 100))
    user.type("values", typed := "1, 0.123456789, 3, 4, 5, 6")
    assert user.inspector.rows["values"].editor.text() == typed
