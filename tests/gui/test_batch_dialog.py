import shutil

from PySide6.QtCore import QMimeData, Qt, QUrl

import bie
from bie.gui.batch_dialog import BatchDialog


def test_dropped_files_are_fitted_and_a_run_opens(qtbot, disc_file, tmp_path):
    shutil.copy(disc_file, tmp_path / "<b>.tif")
    (tmp_path / "bad.tif").write_text("no image")
    qtbot.addWidget(dialog := BatchDialog(bie.load("segment"), tmp_path))
    dialog.show()
    qtbot.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    assert "Give some values" in dialog.status.text()
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / name) for name in ("bad.tif", "<b>.tif")])
    dialog.form.values.insertFromMimeData(dropped)
    dialog.form.figures.setChecked(False)
    dialog.form.jobs.setValue(1)
    dialog.form.exports["roi"].setChecked(True)
    qtbot.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    assert dialog.start.text() == "Stop" and not dialog.form.isEnabled()
    qtbot.waitUntil(dialog.form.isEnabled, timeout=120_000)
    assert dialog.status.text().startswith("1 converged, 1 failed")
    assert dialog.rows.index(0, 0).data() == "<b>" and dialog.rows.index(0, 2).data()[:2] == "70"
    assert (tmp_path / "batch-1" / "<b>" / "outlines.roi").exists()

    def click(row, action):
        place = dialog.table.visualRect(dialog.rows.index(row, 0)).center()
        action(dialog.table.viewport(), Qt.MouseButton.LeftButton, pos=place)

    click(1, qtbot.mouseClick)
    assert "bad.tif" in dialog.status.text()
    click(0, qtbot.mouseClick)
    with qtbot.waitSignal(dialog.opened) as opened:
        click(0, qtbot.mouseDClick)
    assert opened.args == [tmp_path / "batch-1" / "<b>" / "fitted.bie"]


def test_closing_the_dialog_stops_the_batch(qtbot, tmp_path):
    qtbot.addWidget(dialog := BatchDialog(bie.load("segment"), tmp_path))
    dialog.show()
    dialog.form.setting.setCurrentText("data.pixel_size")
    dialog.form.values.setPlainText("1:500:1")
    dialog.start.click()
    qtbot.waitUntil(lambda: dialog.rows.rowCount() == 500, timeout=60_000)
    dialog.close()
    qtbot.waitUntil(lambda: not dialog.is_running, timeout=60_000)
    assert (tmp_path / "batch-1" / "table.csv").read_text("utf-8").count("waiting") > 400
