"""One of the workspace's tables, edited as in a spreadsheet. The last row is blank, for a new record."""

import csv
import io
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import QApplication, QCompleter, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from cropyield_desktop.app.editing import save_cells
from cropyield_desktop.records.labels import label, name_of
from cropyield_desktop.records.readable import WORDED_COLUMNS
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import colours
from cropyield_desktop.ui.widgets.frame_table import FrameModel, FrameTable, Index, Role

_ROOT = QModelIndex()


class RecordModel(FrameModel):
    problem = Signal(str)

    def __init__(self, session: Session, table: str) -> None:
        super().__init__()
        self.session, self.table = session, TABLES[table]
        self._draft: dict[str, str] = {}
        self._refused: tuple[int, int] | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        is_draft = index.row() == len(self.rows)
        if role == Role.BackgroundRole and (
            self._refused == (index.row(), index.column()) or (is_draft and self._draft)
        ):
            return QColor(colours["warning"])
        if not is_draft or role == Role.TextAlignmentRole:
            return super().data(index, role)
        if role == Role.DisplayRole and not self._draft and not index.column():
            return _("+ New")
        return (
            self._draft.get(self.frame.columns[index.column()], "")
            if role in (Role.DisplayRole, Role.EditRole)
            else None
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value == self.data(index, Role.EditRole):
            return False
        if index.row() < len(self.rows):
            return self.enter(index, [[value]])
        self._draft[self.frame.columns[index.column()]] = value
        missing = [
            label(column.name) for column in self.table.columns if column.required and not self._draft.get(column.name)
        ]
        if missing:
            self.problem.emit(_("The new row is saved once it has: {columns}.", columns=", ".join(missing)))
            return True
        saved = self._save(pd.DataFrame([self._draft], [-1]), index)
        self._draft = {} if saved else self._draft
        return True

    def enter(self, corner: Index, block: list[list[str]]) -> bool:
        """Save a block of texts whose top left goes into this cell. Rows past the end are new records."""
        ids = self.frame.index[self.rows[corner.row() : corner.row() + len(block)]].tolist()
        texts = pd.DataFrame(block, [*ids, *range(-1, len(ids) - len(block) - 1, -1)])
        names = self.frame.columns[corner.column() : corner.column() + texts.shape[1]]
        if len(names) < texts.shape[1]:
            self.problem.emit(_("What was pasted has more columns than fit from this cell."))
            return False
        return self._save(texts.set_axis(names, axis="columns"), corner)

    def _save(self, texts: pd.DataFrame, index: Index) -> bool:
        texts = texts.assign(
            **{name: texts[name].map(name_of, na_action="ignore") for name in texts if name in WORDED_COLUMNS}
        )
        try:
            self.session.write(lambda workspace: save_cells(workspace, self.table.name, texts))
        except Refusal as refusal:
            self._refused = (index.row(), index.column())
            self.problem.emit(str(refusal))
            return False
        self._refused = None
        self.problem.emit("")
        return True


class _CellEditor(QStyledItemDelegate):
    """Plain typing, with the names that the column can hold offered as one types."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor, model = QLineEdit(parent), index.model()
        assert isinstance(model, RecordModel)
        name = model.frame.columns[index.column()]
        if name in model.table.names and (column := model.table[name]).type == "text":
            source = model.session.workspace.records()[column.refers_to] if column.refers_to else model.frame
            names = column.choices or source[name].dropna().unique()
            completer = QCompleter([label(each) for each in names] if name in WORDED_COLUMNS else list(names), editor)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            editor.setCompleter(completer)
        return editor


class RecordTable(FrameTable):
    def __init__(self, session: Session, table: str) -> None:
        self.records = RecordModel(session, table)
        super().__init__(table, self.records)
        self.setSelectionBehavior(FrameTable.SelectionBehavior.SelectItems)
        self.setShowGrid(True)
        self.setItemDelegate(_CellEditor(self))
        self.offer(_("Paste"), self.paste, QKeySequence.StandardKey.Paste)
        self.offer(_("Clear cells"), self.clear_cells, QKeySequence.StandardKey.Delete)

    def begin_new_row(self) -> None:
        self.setFocus()
        self.setCurrentIndex(index := self.records.index(len(self.records.rows), 0))
        self.edit(index)

    def paste(self) -> None:
        block = [
            cells for cells in csv.reader(io.StringIO(QApplication.clipboard().text()), delimiter="\t") if any(cells)
        ]
        if block and (chosen := self._selected_block()):
            corner, shape = chosen
            # One value fills the whole selection, as in a spreadsheet.
            self.records.enter(
                corner, np.full(shape, block[0][0]).tolist() if len(block) == len(block[0]) == 1 else block
            )

    def clear_cells(self) -> None:
        if (chosen := self._selected_block()) and chosen[0].row() < len(self.records.rows):
            self.records.enter(chosen[0], np.full(chosen[1], "").tolist())

    def _selected_block(self) -> tuple[Index, tuple[int, int]] | None:
        spans = self.selectionModel().selection()
        if spans.count() != 1:
            self.records.problem.emit(_("Select one block of cells."))
            return None
        span = spans.at(0)
        height = max(1, min(span.height(), len(self.records.rows) - span.top()))
        return self.records.index(span.top(), span.left()), (height, span.width())
