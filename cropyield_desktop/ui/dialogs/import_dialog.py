"""The import dialog: what was understood of each file, to correct before anything is written."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QPlainTextEdit, QWidget

from cropyield_desktop.app.importing import apply_import
from cropyield_desktop.importing.answers import Answers, Permissions, Question
from cropyield_desktop.importing.importer import faulty_rows, obstacles, preview
from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.importing.sheet_reader import SheetReading
from cropyield_desktop.plugin_host.discovery import read_weather
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.labels import label
from cropyield_desktop.reports.table_files import write_numbered
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.dialogs.sheet_panel import SheetPanel
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.job_bar import JobBar
from cropyield_desktop.ui.widgets.layout import button, column, row, text
from cropyield_desktop.ui.widgets.prompts import ask_to_save

_MOST_LINES = 300


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, paths: Sequence[Path]) -> None:
        super().__init__(parent)
        self._session, self._paths, self._for_all = session, paths, Answers()
        self._answers: dict[tuple[Path, str | None], Answers] = {}
        self._previewed: tuple[ImportPreview, Records] | None = None
        self.setWindowTitle(_("Import"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1180, 660)
        self.sheets, self.panel, self.summary = QListWidget(), SheetPanel(), text("", "heading", wrap=True)
        self.messages = QPlainTextEdit(readOnly=True)
        self.sheets.setFixedWidth(230)
        self.sheets.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.sheets.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.messages.setFixedHeight(96)
        self.skip_faulty, self.accept_yields, self.overwrite = self._boxes = [
            QCheckBox(words)
            for words in (
                _("Leave out faulty rows"),
                _("These yields are right"),
                _("Replace corrections made in the app"),
            )
        ]
        for box in self._boxes:
            box.hide()
            box.toggled.connect(self._preview)
        self.save_button, self.import_button = (
            button(_("Save faulty rows…"), self._save_faulty),
            button(_("Import"), self._import, primary=True),
        )
        self.sheets.currentRowChanged.connect(self._show_sheet)
        self.panel.answered.connect(self._answer)
        actions = row(
            *self._boxes,
            self.save_button,
            None,
            JobBar(session.runner, "import"),
            button(_("Cancel"), self.reject),
            self.import_button,
        )
        self.setLayout(layout := column((row(self.sheets, (self.panel, 1)), 1), self.summary, self.messages, actions))
        layout.setContentsMargins(12, 12, 12, 12)
        self.rejected.connect(partial(session.runner.cancel, "import"))
        self.open()
        self._preview()

    @property
    def _permissions(self) -> Permissions:
        return Permissions(*(box.isChecked() for box in self._boxes))

    def _preview(self) -> None:
        self.import_button.setEnabled(False)
        self.summary.setText(_("Reading…"))
        given, for_all = dict(self._answers), self._for_all

        def answers(file: Path, tab: str | None) -> Answers:
            return given.get((file, tab), for_all)

        work = partial(preview, self._session.workspace, self._paths, answers, self._permissions, reader=read_weather)
        self._session.runner.start("import", work, self._show, _("Reading"), self._refuse)

    def _answer(self, answers: Answers) -> None:
        assert self._previewed
        sheet = self._previewed[0].readings[self.sheets.currentRow()].sheet
        self._answers[sheet.path, sheet.tab] = answers
        # A folder of monthly reports is one station's, so one answer serves every file that asked the same.
        for each in self._previewed[0].readings:
            if (
                isinstance(each.problem, Question)
                and each.problem.answer in ("station", "plot", "crop", "units")
                and (value := getattr(answers, each.problem.answer))
            ):
                key = (each.sheet.path, each.sheet.tab)
                self._answers[key] = replace(self._answers.get(key, each.answers), **{each.problem.answer: value})
        self._preview()

    def _show(self, previewed: tuple[ImportPreview, Records]) -> None:
        self._previewed, plan = previewed, previewed[0]
        asking = [place for place, each in enumerate(plan.readings) if each.problem]
        current = self.sheets.currentRow() if self.sheets.currentRow() in asking or not asking else asking[0]
        with QSignalBlocker(self.sheets):
            self.sheets.clear()
            self.sheets.addItems(
                [("⚠ " if each.problem or each.faults else "") + each.sheet.name for each in plan.readings]
            )
            self.sheets.setCurrentRow(
                current if current >= 0 else next((each.number for each in plan.readings if each.tables), 0)
            )
        self._show_sheet()
        counts = [
            _(
                "{table}: {new:,} new, {changed:,} changed, {unchanged:,} unchanged.",
                **each | {"table": label(each["table"])},
            )
            for each in plan.counts().to_dict("records")
        ]
        faulty = len({fault.origin for fault in plan.faults})
        self.summary.setText("  ".join([*counts, *([_("Faulty rows: {count:,}.", count=faulty)] if faulty else [])]))
        lines = [
            *(f"{each.sheet.name}: {_problem_text(each)}" for each in plan.readings if each.problem),
            *plan.describe([*plan.faults[:_MOST_LINES], *plan.queries]),
            *plan.notes,
        ]
        self.messages.setPlainText("\n".join(lines[:_MOST_LINES]))
        for box, needed in zip(self._boxes, (faulty, plan.queries, plan.kept_corrections), strict=True):
            box.setVisible(bool(needed) or box.isChecked())
        self.save_button.setVisible(bool(faulty))
        self.import_button.setEnabled(not obstacles(plan, self._permissions))

    def _show_sheet(self) -> None:
        if self._previewed:
            plan = self._previewed[0]
            reading = plan.readings[self.sheets.currentRow()]
            self.panel.show_reading(reading, plan.row_states(reading), _problem_text(reading))

    def _refuse(self, refusal: Refusal) -> None:
        self.summary.setText(_("Nothing was imported."))
        self.messages.setPlainText(str(refusal))
        self.import_button.setEnabled(self._previewed is not None)

    def _save_faulty(self) -> None:
        if self._previewed and (path := ask_to_save(self, f"{_('faulty rows')}.xlsx", "Excel (*.xlsx);;CSV (*.csv)")):
            write_numbered(faulty_rows(self._previewed[0]), path)

    def _import(self) -> None:
        def finish(_nothing: None) -> None:
            self._session.runner.noted.emit(self.summary.text())
            self._session.refresh()
            self.accept()

        assert self._previewed
        self.import_button.setEnabled(False)
        work = partial(apply_import, self._session.workspace, *self._previewed, self._permissions)
        self._session.runner.start("import", work, finish, _("Importing"), self._refuse)


def _problem_text(reading: SheetReading) -> str:
    """In the window, a question is answered in a field and not by an option."""
    return reading.problem.text if isinstance(reading.problem, Question) else str(reading.problem or "")
