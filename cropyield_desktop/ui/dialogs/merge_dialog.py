"""The merge dialog: what another office's workspace would change here, with each conflict side by side."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from cropyield_desktop.app.merging import ChangedMeanwhile, MergePreview, apply_merge, preview_merge
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.changes_panel import ChangesPanel, counts_in_words
from cropyield_desktop.ui.widgets.job_bar import JobBar
from cropyield_desktop.ui.widgets.layout import button, column, row, text
from cropyield_desktop.ui.widgets.prompts import message_box

_JOB = "merge"
# In pixels, chosen by eye to fit a screen of 1366 × 768.
_SIZE = (1100, 540)
_MARGIN = 12


class MergeDialog(QDialog):
    """Opens at once and compares the two, and compares them again after each answer."""

    def __init__(self, parent: QWidget, session: Session, other: Path) -> None:
        super().__init__(parent)
        self._session = session
        self._other = other
        self._shown: MergePreview | None = None
        self.summary = text("", "heading", wrap=True)
        self.changes = ChangesPanel(_("In {file}", file=other.name))
        self.changes.decided.connect(self._compare)
        self.accept_unusual = QCheckBox(_("These values are right"))
        self.accept_unusual.hide()
        self.accept_unusual.toggled.connect(self._enable_merging)
        self.merge_button = button(_("Merge"), self._merge, primary=True)

        about = _(
            "Takes in the records of {path}, which is left as it is. A backup is made first, and you can undo it.",
            path=other,
        )
        actions = row(
            self.accept_unusual, None, JobBar(session.runner, _JOB), button(_("Cancel"), self.reject), self.merge_button
        )
        layout = column(text(about, "muted", wrap=True), self.summary, (self.changes, 1), actions)
        layout.setContentsMargins(_MARGIN, _MARGIN, _MARGIN, _MARGIN)
        self.setLayout(layout)
        self.resize(*_SIZE)
        self.setWindowTitle(_("Merge another workspace"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.rejected.connect(partial(session.runner.cancel, _JOB))
        self.open()
        self._compare()

    def _compare(self) -> None:
        self._shown = None
        self._enable_merging()
        self.summary.setText(_("Reading…"))
        work = partial(preview_merge, self._session.workspace, self._other, self.changes.decisions)
        self._session.runner.start(_JOB, work, self._show, _("Reading"), self._show_refusal)

    def _show(self, preview: MergePreview) -> None:
        self._shown = preview
        self.summary.setText(counts_in_words(preview.counts))
        lines = [*preview.unusual_values, *preview.notes]
        if preview.unusual_values:
            lines.append(_("Mend the unusual values, or tick “{box}”.", box=self.accept_unusual.text()))
        self.changes.show_changes(
            preview.conflicts, preview.differences, lines, lines_first=bool(preview.unusual_values)
        )
        self.accept_unusual.setVisible(bool(preview.unusual_values))
        self._enable_merging()

    def _enable_merging(self) -> None:
        preview = self._shown
        is_accepted = preview is not None and (not preview.unusual_values or self.accept_unusual.isChecked())
        self.merge_button.setEnabled(preview is not None and is_accepted and not preview.unsettled)

    def _show_refusal(self, refusal: Refusal) -> None:
        if isinstance(refusal, ChangedMeanwhile):
            message_box(self, str(refusal))
            self._compare()
            return
        self.summary.setText(_("Nothing was merged."))
        self.changes.messages.setPlainText(str(refusal))
        self.changes.setCurrentWidget(self.changes.messages)

    def _merge(self) -> None:
        if self._shown is None:
            return
        self.merge_button.setEnabled(False)
        work = partial(apply_merge, self._session.workspace, self._shown)
        self._session.runner.start(_JOB, work, self._finish, _("Merging"), self._show_refusal)

    def _finish(self, outcome: str) -> None:
        self._session.runner.noted.emit(outcome)
        self._session.refresh()
        self.accept()
