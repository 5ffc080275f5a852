"""A frame as a table that can be sorted, searched, copied and saved. Only the cells in view are ever formatted."""

from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QTableView

from cropyield_desktop.records.labels import label
from cropyield_desktop.records.readable import cell_text, heading_of, readable
from cropyield_desktop.reports.table_files import write_table
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.widgets.layout import tooltip
from cropyield_desktop.ui.widgets.prompts import ask_to_save

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_MAX_COLUMN_PX = 340


class FrameModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.frame = pd.DataFrame()
        self.rows = np.zeros(0, int)
        """The positions in the frame of the rows that are shown, in their order."""
        self._columns: list[Any] = []
        self._sorted_by: tuple[int, Qt.SortOrder] = (-1, Qt.SortOrder.AscendingOrder)
        self._search = ""

    def show_frame(self, frame: pd.DataFrame) -> None:
        self.beginResetModel()
        self.frame, self._columns = frame, [frame[name].array for name in frame]
        self.rows = self._chosen_rows()
        self.endResetModel()

    def search(self, words: str) -> None:
        self._search = words
        self.show_frame(self.frame)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorted_by = (column, order)
        self.show_frame(self.frame)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self._columns):
            return None
        if role == Role.TextAlignmentRole:
            return self._alignment(section)
        return heading_of(self.frame.columns[section]) if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        value = self._columns[index.column()][self.rows[index.row()]]
        words = cell_text(self.frame.columns[index.column()], value, exact=role == Role.EditRole)
        return words if role != Role.ToolTipRole else tooltip(words) if len(words) > 20 else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        numeric = self._columns[column].dtype.kind in "fi"
        return (Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft) | Qt.AlignmentFlag.AlignVCenter

    def _chosen_rows(self) -> np.ndarray:
        """The rows in which every searched word is found, in a column of text or dates."""
        kept = np.ones(len(self.frame), bool)
        searched = [
            (name, *pd.factorize(values))
            for name, values in zip(self.frame, self._columns, strict=True)
            if self._search and (values.dtype.kind != "f" or name == "year")
        ]
        for word in self._search.casefold().split():
            found = np.zeros(len(self.frame), bool)
            for name, codes, values in searched:
                texts = (
                    values.strftime("%Y-%m-%d")
                    if values.dtype.kind == "M"
                    else [cell_text(name, value) for value in values]
                )
                found |= np.array([word in text.casefold() for text in texts] + [False])[codes]
            kept &= found
        rows, (column, order) = np.flatnonzero(kept), self._sorted_by
        if not 0 <= column < len(self._columns):
            return rows
        values = pd.Series(self._columns[column][rows], rows)
        values = values.astype("str") if values.dtype == object else values
        return values.sort_values(ascending=order == Qt.SortOrder.AscendingOrder, kind="stable").index.to_numpy()


class FrameTable(QTableView):
    def __init__(self, name: str, model: FrameModel | None = None) -> None:
        super().__init__()
        self.name, self.frame_model = name, model or FrameModel()
        self.setModel(self.frame_model)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().setHighlightSections(False)
        self.setSortingEnabled(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.offer(_("Copy"), self.copy, QKeySequence.StandardKey.Copy)
        self.offer(_("Save table…"), self.save)

    def offer(self, words: str, slot: Any, keys: QKeySequence.StandardKey | None = None) -> None:
        action = self.addAction(words)
        action.triggered.connect(lambda: slot())
        if keys:
            action.setShortcut(keys)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def show_frame(self, frame: pd.DataFrame) -> None:
        """Show new contents, keeping the user's place if the columns are the same."""
        model, current, scroll = self.frame_model, self.currentIndex(), self.verticalScrollBar().value()
        same = list(frame) == list(model.frame) and len(model.frame)
        if frame is model.frame:
            return
        was = model.frame.index[model.rows[current.row()]] if 0 <= current.row() < len(model.rows) else None
        model.show_frame(frame)
        if not same:
            self._fit_columns()
        elif current.isValid():
            places = np.flatnonzero(frame.index[model.rows] == was)
            self.setCurrentIndex(
                model.index(
                    int(places[0]) if len(places) else min(current.row(), model.rowCount() - 1), current.column()
                )
            )
        self.verticalScrollBar().setValue(scroll if same else 0)

    def selected_ids(self) -> pd.Index:
        model, spans = self.frame_model, self.selectionModel().selection()
        rows = [model.rows[spans.at(place).top() : spans.at(place).bottom() + 1] for place in range(spans.count())]
        return model.frame.index[np.unique(np.concatenate(rows))] if rows else model.frame.index[:0]

    def copy(self) -> None:
        cells = {(index.row(), index.column()): index.data(Role.EditRole) for index in self.selectedIndexes()}
        if cells:
            QApplication.clipboard().setText(pd.Series(cells).unstack().to_csv(sep="\t", header=False, index=False))

    def save(self) -> None:
        if path := ask_to_save(self, f"{label(self.name)}.xlsx", "Excel (*.xlsx);;CSV (*.csv)"):
            write_table(readable(self.frame_model.frame.iloc[self.frame_model.rows]), path)

    def _fit_columns(self) -> None:
        model, metrics = self.frame_model, self.fontMetrics()
        rows = np.unique(np.linspace(0, len(model.rows) - 1, min(12, len(model.rows))).astype(int))
        for column, name in enumerate(model.frame):
            texts = [heading_of(name), *(model.data(model.index(int(row), column)) for row in rows)]
            self.setColumnWidth(column, min(_MAX_COLUMN_PX, max(map(metrics.horizontalAdvance, texts)) + 22))
        self.horizontalHeader().setStretchLastSection(list(model.frame)[-1:] == ["note"])
