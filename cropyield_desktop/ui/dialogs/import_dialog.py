"""The import dialog: what was understood of each file, to correct before anything is written."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QWidget

from cropyield_desktop.app.import_preview import (
    AnswersBySheet,
    ImportSummary,
    SheetSummary,
    sheet_details,
    summarize_import,
    with_sheet_answered,
)
from cropyield_desktop.app.importing import apply_import, save_faulty_rows
from cropyield_desktop.importing.answers import Answers, Permissions
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.dialogs.sheet_panel import SheetPanel
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.changes_panel import ChangesPanel, counts_in_words
from cropyield_desktop.ui.widgets.job_bar import JobBar
from cropyield_desktop.ui.widgets.layout import button, column, row, text
from cropyield_desktop.ui.widgets.prompts import TABLE_FILES, ask_to_save

# Reading and writing share a name, so that each cancels whatever the dialog was doing before.
_JOB = "import"
# More than anyone reads in a box of four lines. A judgement.
_MOST_LINES = 300
# In pixels, chosen by eye to fit a screen of 1366 × 768.
_SIZE = (1180, 660)
_SHEET_LIST_WIDTH = 230
# The notes, the changes and the questions get the second height when there are any of the latter.
_NOTES_HEIGHT = 130
_CHANGES_HEIGHT = 250
_MARGIN = 12


class ImportDialog(QDialog):
    """Opens at once and reads the files, and reads them again after each answer."""

    def __init__(self, parent: QWidget, session: Session, paths: Sequence[Path]) -> None:
        super().__init__(parent)
        self._session = session
        self._paths = paths
        self._answers: AnswersBySheet = {}
        self._shown: ImportSummary | None = None
        self._is_mapping = False

        self.sheets = _sheet_list()
        self.sheets.currentRowChanged.connect(self._show_sheet)
        self.panel = SheetPanel()
        self.panel.answered.connect(self._take_answers)
        self.summary = text("", "heading", wrap=True)
        self.changes = ChangesPanel(_("In the files"))
        self.changes.decided.connect(self._read_files)
        self.messages = self.changes.messages
        self.skip_faulty = self._permission_box(_("Leave out faulty rows"))
        self.accept_unusual = self._permission_box(_("These values are right"))
        self.overwrite = self._permission_box(_("Replace what was typed or deleted"))
        self.save_button = button(_("Save faulty rows…"), self._save_faulty_rows)
        self.import_button = button(_("Import"), self._import, primary=True)
        self.changes.setFixedHeight(_NOTES_HEIGHT)
        self._lay_out()

        self.setWindowTitle(_("Import"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.rejected.connect(partial(session.runner.cancel, _JOB))
        self.open()
        self._read_files()

    def _permission_box(self, words: str) -> QCheckBox:
        """A tick box that stays hidden until the files give a reason for it."""
        box = QCheckBox(words)
        box.hide()
        box.toggled.connect(self._read_files)
        return box

    def _lay_out(self) -> None:
        sheets_and_panel = row(column((self.sheets, 1), self.panel.leave_out), (self.panel, 1))
        actions = row(
            self.skip_faulty,
            self.accept_unusual,
            self.overwrite,
            self.save_button,
            None,
            JobBar(self._session.runner, _JOB),
            button(_("Cancel"), self.reject),
            self.import_button,
        )
        layout = column((sheets_and_panel, 1), self.summary, self.changes, actions)
        layout.setContentsMargins(_MARGIN, _MARGIN, _MARGIN, _MARGIN)
        self.setLayout(layout)
        self.resize(*_SIZE)

    def _read_files(self) -> None:
        self.import_button.setEnabled(False)
        self.summary.setText(_("Reading…"))
        permissions = Permissions(
            skip_faulty=self.skip_faulty.isChecked(),
            accept_unusual=self.accept_unusual.isChecked(),
            overwrite=self.overwrite.isChecked(),
            decisions=self.changes.decisions,
        )
        work = partial(summarize_import, self._session.workspace, self._paths, self._answers, permissions)
        self._session.runner.start(_JOB, work, self._show, _("Reading"), self._show_refusal)

    def _take_answers(self, answers: Answers) -> None:
        if self._shown:
            self._is_mapping = answers.columns != self._shown.sheets[self.sheets.currentRow()].chosen_columns
            self._answers = with_sheet_answered(self._answers, self._shown, self.sheets.currentRow(), answers)
            self._read_files()

    def _show(self, summary: ImportSummary) -> None:
        self._shown = summary
        selected = self.sheets.currentRow()
        # A sheet that is half mapped may read without a problem, though the user has more columns to give.
        if not (self._is_mapping and selected < len(summary.sheets)):
            selected = _sheet_to_select(summary.sheets, selected)
        with QSignalBlocker(self.sheets):
            self.sheets.clear()
            self.sheets.addItems([_sheet_title(sheet) for sheet in summary.sheets])
            self.sheets.setCurrentRow(selected)
        self._show_sheet()
        self.summary.setText(_summary_in_words(summary))

        problems = [f"{sheet.name}: {sheet.problem}" for sheet in summary.sheets if sheet.problem]
        lines = problems + summary.lines
        lines = lines[:_MOST_LINES] + self._advice(summary)
        self.changes.show_changes(summary.conflicts, summary.differences, lines, lines_first=summary.is_blocked)
        self.changes.setFixedHeight(_CHANGES_HEIGHT if summary.conflicts or len(summary.differences) else _NOTES_HEIGHT)
        has_faulty_rows = summary.faulty_row_count > 0
        self.skip_faulty.setVisible(has_faulty_rows or self.skip_faulty.isChecked())
        self.accept_unusual.setVisible(summary.has_unusual_values or self.accept_unusual.isChecked())
        self.overwrite.setVisible(summary.keeps_corrections or self.overwrite.isChecked())
        self.save_button.setVisible(has_faulty_rows)
        self.import_button.setEnabled(not summary.is_blocked)

    def _advice(self, summary: ImportSummary) -> list[str]:
        """A line for each tick box that would change the outcome."""
        lines = []
        if any(sheet.problem for sheet in summary.sheets) and any(sheet.has_data for sheet in summary.sheets):
            lines.append(
                _("To import the rest without a file, select it and tick “{box}”.", box=self.panel.leave_out.text())
            )
        if summary.faulty_row_count and not self.skip_faulty.isChecked():
            lines.append(_("Mend the faulty rows, or tick “{box}”.", box=self.skip_faulty.text()))
        if summary.has_unusual_values and not self.accept_unusual.isChecked():
            lines.append(_("Mend the unusual values, or tick “{box}”.", box=self.accept_unusual.text()))
        if summary.keeps_corrections:
            lines.append(_("To take the files' values, tick “{box}”.", box=self.overwrite.text()))
        return lines

    def _show_sheet(self) -> None:
        if self._shown:
            self.panel.show_sheet(sheet_details(self._shown, self.sheets.currentRow()))

    def _show_refusal(self, refusal: Refusal) -> None:
        self.summary.setText(_("Nothing was imported."))
        self.messages.setPlainText(str(refusal))
        self.changes.setCurrentWidget(self.messages)
        # The cause may pass, as another program's hold on the workspace does.
        self.import_button.setEnabled(self._shown is not None)

    def _save_faulty_rows(self) -> None:
        if self._shown is None:
            return
        path = ask_to_save(self, _("faulty rows") + ".xlsx", TABLE_FILES)
        if path:
            save_faulty_rows(self._shown.preview, path)

    def _import(self) -> None:
        if self._shown is None:
            return
        self.import_button.setEnabled(False)
        work = partial(apply_import, self._session.workspace, self._shown.preview)
        self._session.runner.start(_JOB, work, self._finish, _("Importing"), self._show_refusal)

    def _finish(self, _nothing: None) -> None:
        self._session.runner.noted.emit(self.summary.text())
        self._session.refresh()
        self.accept()


def _sheet_list() -> QListWidget:
    sheets = QListWidget()
    sheets.setFixedWidth(_SHEET_LIST_WIDTH)
    # Monthly reports differ at the ends of their names.
    sheets.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    sheets.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return sheets


def _sheet_title(sheet: SheetSummary) -> str:
    if sheet.is_left_out:
        return f"✕ {sheet.name}"
    return f"⚠ {sheet.name}" if sheet.problem or sheet.has_faulty_cells else sheet.name


def _sheet_to_select(sheets: list[SheetSummary], selected: int) -> int:
    """One with a problem, else the selected one, else the first with data. `selected` is −1 for none."""
    with_problem = [number for number, sheet in enumerate(sheets) if sheet.problem]
    if with_problem and selected not in with_problem:
        return with_problem[0]
    if selected >= 0:
        return selected
    return next((number for number, sheet in enumerate(sheets) if sheet.has_data), 0)


def _summary_in_words(summary: ImportSummary) -> str:
    faulty = _("Faulty rows: {count:,}.", count=summary.faulty_row_count) if summary.faulty_row_count else ""
    return f"{counts_in_words(summary.counts)}  {faulty}".strip()
