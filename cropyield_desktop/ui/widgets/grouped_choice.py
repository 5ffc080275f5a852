"""A drop-down list in groups, which narrows to what is typed into it."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QStandardItem, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter

_VALUE = Qt.ItemDataRole.UserRole
_VISIBLE_ITEMS = 24


class Groups(QStandardItemModel):
    """The values under their groups' titles. Many lists can share one, which makes them quick to build."""

    def __init__(self, groups: Mapping[str, Sequence[str]], shown: Callable[[str], str], parent: QObject) -> None:
        super().__init__(parent)
        self.words = [shown(value) for values in groups.values() for value in values]
        for title, values in groups.items():
            if title:
                self.appendRow(_title_item(title))
            for value in values:
                item = QStandardItem(shown(value))
                item.setData(value, _VALUE)
                self.appendRow(item)


class GroupedChoice(QComboBox):
    """Emits `chosen` when it comes to another value."""

    chosen = Signal(str)

    def __init__(self, groups: Groups, value: str) -> None:
        super().__init__(editable=True, maxVisibleItems=_VISIBLE_ITEMS, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._words = groups.words
        self.setModel(groups)
        self.setCurrentIndex(self.findData(value))
        search = QCompleter(groups.words, self)
        search.setFilterMode(Qt.MatchFlag.MatchContains)
        search.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        search.activated.connect(self._take)
        self.setCompleter(search)
        self.currentIndexChanged.connect(self._announce)

    @property
    def value(self) -> str:
        """The chosen one, whatever has been typed since."""
        return self.currentData()

    @value.setter
    def value(self, chosen: str) -> None:
        self.setCurrentIndex(self.findData(chosen))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._take_best_match()
        super().keyPressEvent(event)

    def _take_best_match(self) -> None:
        """Of those that hold what was typed: the very same, else the first."""
        typed = self.currentText().strip().casefold()
        matches = [words for words in self._words if typed and typed in words.casefold()]
        if matches:
            self._take(next((words for words in matches if words.casefold() == typed), matches[0]))

    def _take(self, words: str) -> None:
        """A group's title has no value, and may read the same as one."""
        self.setEditText(words)
        rows = (row for row in range(self.count()) if self.itemData(row) and self.itemText(row) == words)
        self.setCurrentIndex(next(rows))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        # After the click that gave the focus, so that typing replaces the text.
        if event.reason() != Qt.FocusReason.PopupFocusReason and (line := self.lineEdit()):
            QTimer.singleShot(0, line, line.selectAll)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.setEditText(self.itemText(self.currentIndex()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling past a list must not change what was chosen in it.
        event.ignore()

    def _announce(self) -> None:
        if self.value is not None:
            self.chosen.emit(self.value)


def _title_item(title: str) -> QStandardItem:
    item = QStandardItem(title)
    font = item.font()
    font.setBold(True)
    item.setFont(font)
    item.setFlags(Qt.ItemFlag.NoItemFlags)
    return item
