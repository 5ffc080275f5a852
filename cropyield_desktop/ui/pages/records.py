"""Every table that staff keep, editable."""

import pandas as pd
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabBar

from cropyield_desktop.app.editing import count_deletions, delete_rows, store_assumptions
from cropyield_desktop.app.merging import merge_names
from cropyield_desktop.records.cycles import with_weighed_yields
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.pages.record_table import RecordTable
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice, Ticks
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text
from cropyield_desktop.ui.widgets.prompts import confirm

_FIRST = (
    "plots",
    "cycles",
    "operations",
    "contracts",
    "crops",
    "phases",
    "damage",
    "attributes",
    "stations",
    "weather",
    "yields",
    "monthly_weather",
)


class RecordsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.names = [*_FIRST, *(name for name in TABLES if name not in _FIRST)]
        self.tabs, self._tables, self._stack_of_tables = QTabBar(), dict[str, RecordTable](), QStackedWidget()
        self.search, self.problem, self.count = (
            QLineEdit(placeholderText=_("Search")),
            text("", "warning", wrap=True),
            text("", "muted"),
        )
        self.search.setClearButtonEnabled(True)
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        for name in self.names:
            self.tabs.addTab(label(name))
        self.propose_button = button(
            _("Fill in from the records"),
            lambda: session.write(lambda workspace: store_assumptions(workspace, self.table.name)),
        )
        self.merge_button, self.column_button = (
            button(_("Merge…"), self.merge),
            button(_("Add a column…"), self.add_column),
        )
        self._new_columns: dict[str, list[str]] = {}
        self.tabs.currentChanged.connect(self._switch)
        self.search.textChanged.connect(self._filter)
        self.problem.hide()
        actions = [
            button(_("Add"), lambda: self.table.begin_new_row()),
            button(_("Delete…"), self.delete),
            button(_("Save table…"), lambda: self.table.save()),
        ]
        self.header = row(
            text(_("Records"), "title"),
            self.count,
            None,
            self.search,
            self.propose_button,
            self.merge_button,
            self.column_button,
            *actions,
        )
        self.lay_out(column(self.header, self.tabs, self.problem, (card("", self._stack_of_tables), 1)))

    @property
    def table(self) -> RecordTable:
        name = self.names[self.tabs.currentIndex()]
        if name not in self._tables:
            table = self._tables[name] = RecordTable(self.session, name)
            table.records.problem.connect(self._show_problem)
            self._stack_of_tables.addWidget(table)
        return self._tables[name]

    def draw(self) -> str | None:
        self._stack_of_tables.setCurrentWidget(table := self.table)
        self.propose_button.setVisible(table.name in ("phases", "attributes"))
        self.merge_button.setVisible(table.name in ("plots", "crops"))
        self.column_button.setVisible(TABLES[table.name].has_attributes)
        # New contents would close the editor and lose what is being typed.
        if table.state() == RecordTable.State.EditingState:
            QTimer.singleShot(50, self, self.redraw)
        else:
            records = self.session.workspace.records()
            frame = with_weighed_yields(records) if table.name == "cycles" else records[table.name]
            blank = [name for name in self._new_columns.get(table.name, []) if name not in frame]
            table.show_frame(frame.assign(**dict.fromkeys(blank, float("nan"))) if blank else frame)
            self._count()
        return None

    def delete(self) -> None:
        name, ids = self.table.name, self.table.selected_ids()
        if ids.empty:
            self._show_problem(_("Select the rows to delete."))
            return
        losses = count_deletions(self.session.workspace, name, ids)
        words = "\n".join(
            [
                _("This deletes:"),
                *(f"{label(table)}: {count:,}" for table, count in losses.items()),
                _("You can undo it."),
            ]
        )
        confirm(
            self,
            words,
            _("Delete"),
            lambda: self.session.write(lambda workspace: delete_rows(workspace, name, pd.Index(ids))),
        )

    def merge(self) -> Form:
        table = self.table.name
        names = self.table.records.frame[TABLES[table].key[0]]
        going, kept = (
            Ticks({name: name for name in sorted(names)}, names[self.table.selected_ids()]),
            Choice(sorted(names)),
        )
        about = _("All their records move to the name that stays, and later imports read the old names as that one.")
        return Form(
            self,
            _("Merge"),
            {_("Merge these"): going, _("Into"): kept},
            lambda: self.session.write(lambda workspace: merge_names(workspace, table, going.value, kept.value)),
            about,
        )

    def add_column(self) -> Form:
        name = QLineEdit()

        def add() -> None:
            if not name.text().strip() or name.text().strip() in self.table.records.frame:
                raise Refusal(_("Give the column a name of its own."))
            self._new_columns.setdefault(self.table.name, []).append(name.text().strip())
            self.redraw()

        return Form(
            self,
            _("Add a column"),
            {_("Name"): name},
            add,
            _("Such as soil or fertiliser rate. It is kept once a cell is filled, and offered to the models."),
        )

    def _switch(self) -> None:
        self._show_problem("")
        self.search.clear()
        self.table.records.search("")
        self.redraw()

    def _filter(self, words: str) -> None:
        self.table.records.search(words)
        self._count()

    def _count(self) -> None:
        model = self.table.records
        self.count.setText(_("{shown:,} of {total:,} rows", shown=len(model.rows), total=len(model.frame)))

    def _show_problem(self, words: str) -> None:
        self.problem.setText(words)
        self.problem.setVisible(bool(words))
