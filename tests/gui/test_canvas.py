import json
from xml.etree import ElementTree

import pytest
from helpers import text
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.graph.document import Wire
from bie.gui import theme

Keys = Qt.KeyboardModifier


def test_every_gesture_is_one_undo_step(user):
    states = [text(user.graph)]
    away = QPoint(5, -60)
    gestures = [
        lambda: user.drag(user.place("prior"), user.place("prior") + QPoint(-20, 15)),
        lambda: user.wire("levels.out", "likelihood.prediction"),
        lambda: user.drag(user.place("blur.image"), user.place("blur.image") + away),
        lambda: user.wire("rasterize.out", "blur"),
        lambda: user.wire("optimizer.vary", "levels"),
        lambda: (user.select("blur"), user.type("sigma", 2.5)),
        lambda: user.type("name", "<b>haze"),
        lambda: (user.select("prior"), user.press("Del")),
    ]
    for gesture in gestures:
        gesture()
        assert text(user.graph) != states[-1]
        states.append(text(user.graph))
    assert Wire("rasterize", "<b>haze", "image") in user.graph.wires()
    assert Ref("levels", "outside") in user.graph.varied
    assert "&lt;b&gt;haze" in user.canvas.boxes["<b>haze"].toolTip()
    for state in states[-2::-1]:
        user.press("Ctrl+Z")
        assert text(user.graph) == state
        user.assert_mirrored()
    assert not user.window.menus.undo.isEnabled()


def test_wires_follow_a_dragged_node_and_go_round_the_others(user):
    boxes, began = user.canvas.boxes, user.place("blur")

    def assert_attached():
        for cable in user.canvas.all_pipes():
            for share, port in (0, cable.output_port), (1, cable.input_port):
                assert cable.path().pointAtPercent(share) == port.sceneBoundingRect().center()

    for cable in boxes["image"].cables:
        others = set(boxes.values()) - {boxes["image"], cable.input_port.node}
        along = [cable.path().pointAtPercent(share / 200) for share in range(200)]
        assert not any(box.sceneBoundingRect().contains(at) for box in others for at in along)
    user.drag(began, began + QPoint(30, 60), midway=assert_attached)
    assert user.place("blur") != began
    user.press("Ctrl+Z")
    assert_attached()


def test_a_selection_does_not_pass_to_the_next_graph(user):
    user.select("blur")
    user.session.open("segment")
    user.settle()
    assert "blur" in user.graph.nodes and not user.canvas.selected_nodes()


def test_refusals_change_nothing(user):
    graph, pipes = user.graph, len(user.canvas.all_pipes())
    for start, end, reason in [
        ("levels.coverage", "blur.out", "loop"),
        ("blur.out", "levels.out", "from an output"),
        ("optimizer.vary", "blur.image", "is an input"),
    ]:
        user.wire(start, end)
        assert reason in user.message
    user.select("blur")
    user.type("sigma", "-3")
    assert "at least 0" in user.message
    assert user.graph is graph and len(user.canvas.all_pipes()) == pipes


def test_placeholders_show_with_their_wires(user, start):
    content = json.loads(user.session.path.read_text("utf-8"))
    for name in ("spline", "optimizer"):
        content["nodes"][name]["type"] = f"other.{name}"
    user.session.path.write_text(json.dumps(content), "utf-8")
    other = start(user.session.path)
    other.select("spline")
    assert len(other.canvas.all_pipes()) == 15
    assert "not installed" in other.inspector.state.text()


def test_nodes_added_by_search_do_not_overlap(start):
    user = start("")
    for word in ["levels", "spline", "gaussian lik", "sum"] * 3:
        QTest.keyClicks(user.workspace.nodes.search, word)
        QTest.keyClick(user.workspace.nodes.search, Qt.Key.Key_Return)
    user.settle()
    boxes = [box.sceneBoundingRect() for box in user.canvas.boxes.values()]
    assert len(boxes) == 12 and sum(a.intersects(b) for a in boxes for b in boxes) == 12


def empty(user):
    return QPoint(user.viewport.width() // 2, user.viewport.height() - 12)


def offered():
    return [kind.id for kind in QApplication.activePopupWidget().shown]


def test_tab_and_a_double_click_search_for_a_node(user):
    user.press("Tab")
    user.write("blur")
    assert user.graph["blur_2"].kind is n.Blur and user.session.selected == "blur_2"
    QTest.mouseDClick(user.viewport, Qt.MouseButton.LeftButton, pos=empty(user))
    user.settle()
    QTest.keyClicks(QApplication.focusWidget(), "((")
    assert offered() == []
    user.press("Esc")
    assert not QApplication.activePopupWidget() and user.session.history.undo_label == "Add Blur"


def test_a_loose_wire_offers_the_nodes_that_fit(user):
    graph = user.graph
    user.drag(user.place("spline.out"), empty(user))
    assert offered()[0] == "transform.polygon" and "imaging.blur" not in offered()
    user.write("perim")
    assert user.graph["perimeter"].inputs == {"curves": ("spline",)}
    user.press("Ctrl+Z")
    assert user.graph is graph
    user.drag(user.place("blur.sigma"), empty(user))
    assert "imaging.blur" not in offered()
    user.write("param")
    assert user.graph["blur"].inputs["sigma"] == ("parameter",)


@pytest.mark.parametrize("from_palette", [True, False])
def test_a_node_dropped_on_a_wire_is_inserted(user, from_palette):
    target = user.on_wire("blur.image")
    user.add("arithmetic.rescale", target if from_palette else empty(user) - QPoint(0, 90))
    if not from_palette:
        user.drag(user.place("rescale"), user.on_wire("blur.image") - QPoint(0, 30))
    assert {Wire("levels", "rescale", "image"), Wire("rescale", "blur", "image")} <= {
        *user.graph.wires()
    }
    user.assert_mirrored()
    wires = set(user.graph.wires())
    user.add("arithmetic.rescale", user.on_wire("polygon.curves"))
    assert set(user.graph.wires()) == wires


def test_copy_paste_cut_and_duplicate(user, start):
    user.select("image", "start")
    user.press("Ctrl+C")
    other = start("")
    other.press("Ctrl+V")
    assert other.graph["image"].settings == user.graph["image"].settings
    assert list(other.graph.wires()) == [Wire("image", "start", "image")]
    other.select("start")
    other.click(other.viewport, empty(other))
    other.select("start")
    other.press("Ctrl+D")
    assert other.graph["start_2"].inputs == {"image": ("image",)}
    other.press("Ctrl+X")
    assert list(other.graph.nodes) == ["image", "start"]
    QApplication.clipboard().setText("42")
    other.press("Ctrl+V")
    assert "no nodes on the clipboard" in other.message and len(other.graph.nodes) == 2


def test_bypassing_by_the_context_menu_shows_the_input_unchanged(user):
    user.select("blur")
    user.type("sigma", 3)
    blurred = user.canvas.boxes["sum"].state.text

    def take_bypass(menu):
        (action,) = (own for own in menu.actions() if own.iconText() == "Bypass")
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())

    user.answer(take_bypass)
    place = user.place("blur")
    reason = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(
        user.viewport, QContextMenuEvent(reason, place, user.viewport.mapToGlobal(place))
    )
    user.activate()
    user.settle()
    assert user.canvas.boxes["blur"].state.text == "passes levels on"
    assert user.session.report.viewed == "levels" and user.canvas.boxes["sum"].state.text != blurred
    user.press("F5")
    assert "Converged" in user.message and user.graph["blur"].bypassed
    user.press("Ctrl+B")
    assert user.canvas.boxes["optimizer"].state.mood == "stale"


def test_a_frame_carries_its_nodes_and_a_note_is_edited_and_resized(user):
    user.select("levels", "blur")
    user.press("Ctrl+J")
    user.write("<b>Camera")
    before, (frame,) = user.graph, user.canvas.labels
    title = user.canvas.mapFromScene(frame.mapToScene(60, 12))
    user.drag(title, title + QPoint(0, 40))
    moved = [
        name for name, entry in user.graph.nodes.items() if entry.position != before[name].position
    ]
    assert sorted(moved) == ["blur", "levels"] and user.graph.labels[0].text == "<b>Camera"
    assert user.canvas.selected_nodes() == [frame]
    assert user.graph.labels[0].y - before.labels[0].y == user.graph["blur"].position[1]

    user.click(user.viewport, empty(user))
    user.press("Ctrl+Shift+J")
    user.write("first")
    user.canvas.labels[1].setZValue(9)  # it was added over some nodes
    note = user.canvas.labels[1]
    grip = user.canvas.mapFromScene(note.mapToScene(note.grip.center()))
    user.drag(grip, grip + QPoint(80, 0))
    assert user.graph.labels[1].width > 280
    user.assert_mirrored()
    user.press("Del")
    assert [label.kind for label in user.graph.labels] == ["frame"]
    QTest.mouseDClick(user.viewport, Qt.MouseButton.LeftButton, pos=title + QPoint(0, 40))
    user.write("Optics")
    assert user.graph.labels[0].text == "Optics"


def test_boxing_cutting_arranging_panning_and_zooming(user):
    tidy = text(user.graph)
    user.drag(user.place("levels") - QPoint(30, 28), user.place("blur"))
    assert {box.id for box in user.canvas.selected_nodes()} == {"levels", "blur"}
    user.drag(user.place("blur"), user.place("blur") + QPoint(0, -20))
    assert text(user.graph) != tidy
    user.press("Ctrl+L")
    assert text(user.graph) == tidy
    middle, across = user.on_wire("blur.image"), QPoint(0, 14)
    user.drag(
        middle - across,
        middle + across,
        lambda: QTest.mouseMove(user.viewport, middle + 2 * across),
        Keys.AltModifier | Keys.ShiftModifier,
    )
    assert set(bie.load(user.session.path).wires()) - set(user.graph.wires()) >= {
        Wire("levels", "blur", "image")
    }
    was, zoom = user.place("blur"), user.canvas.transform().m11()
    user.drag(was, was + QPoint(50, 30), button=Qt.MouseButton.MiddleButton)
    assert (user.place("blur") - was - QPoint(50, 30)).manhattanLength() < 4
    turn = (
        QPoint(),
        QPoint(0, 120),
        Qt.MouseButton.NoButton,
        Keys.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(user.viewport, QWheelEvent(was.toPointF(), was.toPointF(), *turn))
    assert user.canvas.transform().m11() > 1.1 * zoom
    user.press("Ctrl+-")
    assert user.canvas.transform().m11() < zoom
    user.press("Ctrl+0")
    assert user.place("blur") == was
    user.press("Ctrl+A")
    assert len(user.canvas.selected_nodes()) == len(user.graph.nodes)
    user.click(user.viewport, empty(user))
    user.select("sum")
    user.press("F")
    assert abs(user.place("sum").x() - user.viewport.width() / 2) < 3
    height = user.viewport.height()
    user.press("Ctrl+Space")
    assert user.viewport.height() > 1.5 * height


def test_nodes_show_their_values_and_why_they_have_none(user):
    boxes = user.canvas.boxes
    picture = boxes["image"].state.thumbnail
    inside, outside = (picture.pixelColor(*place).red() for place in ((60, 55), (8, 20)))
    assert inside > 200 > 60 > outside
    user.drag(user.on_wire("spline.points"), empty(user))
    user.press("F5")
    assert (
        boxes["optimizer"].state.mood == "error"
        and "Nothing to vary" in boxes["optimizer"].toolTip()
    )
    user.select("image")
    user.type("frame", 7)
    assert (boxes["image"].state.mood, boxes["blur"].state.text) == ("error", "waits for image")


def test_the_canvas_exports_whole_in_either_theme(user, tmp_path):
    user.choose("File/Export", "Canvas", tmp_path / "graph.svg")
    words = {own.text for own in ElementTree.parse(tmp_path / "graph.svg").iter() if own.text}
    assert {*user.graph.nodes, "Φ", "Π", "P"} <= words
    for name, colours in theme.THEMES.items():
        user.choose("View/Theme", name)
        user.choose("File/Export", "Canvas", tmp_path / name)
        assert QImage(str(tmp_path / f"{name}.png")).pixelColor(1, 1).name() == colours.background
