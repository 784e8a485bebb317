"""Lists the commands of every widget in the menu bar."""

from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from bie.gui.chrome import Command

_TITLES = "&File", "&Edit", "&Node", "&Shape", "&View", "F&it", "&Help"


class Menus:
    def __init__(self, window: QMainWindow) -> None:
        self._menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in _TITLES}
        for menu in self._menus.values():
            menu.menuAction().setVisible(False)

    def __getitem__(self, place: str) -> QMenu:
        if place not in self._menus:
            above, _, title = place.rpartition("/")
            self._menus[place] = self[above].addMenu(title)
        self._menus[place].menuAction().setVisible(True)
        return self._menus[place]

    def add_all_of(self, widget: QWidget) -> None:
        """Each widget's commands are a group of their own."""
        commands = [own for own in widget.findChildren(Command) if own.place]
        for place in dict.fromkeys(command.place for command in commands):
            self[place].addSeparator()
            self[place].addActions([own for own in commands if own.place == place])
