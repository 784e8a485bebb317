"""The list of node types, to drag onto the canvas."""

from collections.abc import Iterable

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from bie import catalog
from bie.core.node import Node
from bie.gui import theme
from bie.gui.search import caption, matching

NODE_MIME = "application/x-bie-node"
_ID = Qt.ItemDataRole.UserRole
_FLOW = (
    "Data",
    "Geometry",
    "Transform",
    "Imaging",
    "Density",
    "Radiography",
    "Likelihood",
    "Prior",
    "Solver",
    "Measure",
)


class _Tree(QTreeWidget):
    def mimeData(self, items: Iterable[QTreeWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(NODE_MIME, next(iter(items)).data(0, _ID).encode())
        return data


class Palette(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.search = QLineEdit(
            placeholderText="Search nodes", clearButtonEnabled=True, acceptDrops=False
        )
        self.tree = _Tree()
        self.tree.setHeaderHidden(True)
        self.tree.setDragEnabled(True)
        self.tree.setIndentation(12)
        self.items: dict[str, QTreeWidgetItem] = {}
        kinds = catalog.node_types().values()
        for name in dict.fromkeys([*_FLOW, *(kind.group() for kind in kinds)]):
            group = QTreeWidgetItem(self.tree, [name])
            group.setFlags(Qt.ItemFlag.ItemIsEnabled)
            font = group.font(0)
            font.setBold(True)
            group.setFont(0, font)
            for kind in sorted((kind for kind in kinds if kind.group() == name), key=caption):
                item = QTreeWidgetItem(group, [caption(kind)])
                item.setData(0, _ID, kind.id)
                item.setToolTip(0, theme.as_markup(kind.headline()))
                self.items[kind.id] = item
        self.tree.setExpandsOnDoubleClick(False)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 0, 4)
        layout.addWidget(self.search)
        layout.addWidget(self.tree)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._choose_first)
        self.tree.itemClicked.connect(self._fold)
        self.tree.itemActivated.connect(self._choose)

    def _found(self) -> list[type[Node]]:
        return matching(self.search.text(), catalog.node_types().values())

    def _filter(self) -> None:
        found = self._found()
        for id, item in self.items.items():
            item.setHidden(catalog.node_types()[id] not in found)
        for group in {item.parent() for item in self.items.values()}:
            group.setHidden(all(group.child(i).isHidden() for i in range(group.childCount())))
            group.setExpanded(bool(self.search.text()))
        if self.search.text() and found:
            self.tree.setCurrentItem(self.items[found[0].id])

    def _choose_first(self) -> None:
        if self.search.text() and (found := self._found()):
            self.search.clear()
            self.chosen.emit(found[0].id)

    def _fold(self, item: QTreeWidgetItem) -> None:
        item.setExpanded(not item.isExpanded())

    def _choose(self, item: QTreeWidgetItem) -> None:
        if id := item.data(0, _ID):
            self.chosen.emit(id)
