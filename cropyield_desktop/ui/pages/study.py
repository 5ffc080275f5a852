"""The paper's study at one press, and its kept results."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from cropyield_desktop.reports.table_files import write_tables
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.study.experiments import StudyDesign, run_study
from cropyield_desktop.study.results import Study, save_study, saved_studies
from cropyield_desktop.ui.charts.study import study_figure
from cropyield_desktop.ui.documents.study import study_document
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice, number_field
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text


class StudyPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._studies: dict[str, Study] = {}
        self._titles: dict[str, str] = {}
        self.crop, self.cross_validate = Choice(), QCheckBox(_("Cross-validate forward in time"))
        self.seeds, self.epochs = number_field(5, 1, 20, _("seeds")), number_field(100, 1, 2000, _("epochs"))
        self.study, self.part = (
            Choice(on_change=self._show),
            Choice(on_change=self._show, shown=lambda name: self._titles[name]),
        )
        self.part.setMaximumWidth(520)
        self.summary, self.table, self.figure = text("", "muted", wrap=True), FrameTable("study"), QWidget()
        self._figure_place = column()
        controls = row(
            self.crop,
            self.seeds,
            self.epochs,
            self.cross_validate,
            button(_("Run the study"), self.run, primary=True),
            None,
        )
        self._results = card(
            "",
            row(self.part, None, self.study, button(_("Export…"), self.export)),
            (self._figure_place, 1),
            (self.table, 1),
        )
        self.lay_out(column(controls, self.summary, (self._results, 100), None))

    def draw(self) -> str | None:
        snapshot = self.session.snapshot
        crops = [crop for crop, model in snapshot.models.items() if model.history.examples] if snapshot else []
        if not crops:
            return self.why_no_history()
        self.crop.offer(crops)
        self._studies = saved_studies(self.session.workspace)
        self.study.offer(self._studies)
        self._show()
        return None

    def run(self) -> None:
        session, snapshot = self.session, self.session.snapshot
        design = StudyDesign(
            seeds=int(self.seeds.value()),
            epochs=int(self.epochs.value()),
            cross_validate=self.cross_validate.isChecked(),
            crop=self.crop.value,
        )

        def work(job: Job) -> None:
            assert snapshot
            save_study(session.workspace, run_study(snapshot.known, design, job))

        def show_newest(_nothing: None) -> None:
            self.study.offer([])
            self.redraw()

        session.runner.start("study", work, show_newest, _("Running the study"))

    def export(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, _("Export the study")):
            study = self._studies[self.study.value]
            write_tables(study.tables, Path(folder))
            study_document(study, simulated=self.session.simulated).save(Path(folder, "study.pdf"))
            self.session.runner.noted.emit(
                _("Wrote {count} tables and study.pdf to {folder}.", count=len(study.tables), folder=folder)
            )

    def _show(self) -> None:
        study = self._studies.get(self.study.value)
        self._results.setVisible(study is not None)
        self.summary.setText(
            study.summary()
            if study
            else _(
                "Repeats the experiments of the CNN-LSTM attention paper on your own records. It takes a few minutes."
            )
        )
        if study:
            self._titles = study.titles()
            self.part.offer(self._titles)
            self.table.show_frame(study.tables[self.part.value])
            self.figure.deleteLater()
            self.figure = study_figure(self.part.value, study.tables[self.part.value])
            self._figure_place.addWidget(self.figure)
