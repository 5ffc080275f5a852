"""The last tab of the Regions page: making, comparing and exporting climate scenarios."""

from functools import partial

import pandas as pd
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cropyield_desktop.app import scenarios
from cropyield_desktop.app.exporting import write_table
from cropyield_desktop.app.model_choice import DEFAULT_MODEL, ModelRequest
from cropyield_desktop.app.regional import RegionalData
from cropyield_desktop.app.scenarios import SavedScenario, ScenarioRequest
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.dialogs.regional import scenario_form
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import series_colour
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, panel, row, text
from cropyield_desktop.ui.widgets.prompts import TABLE_FILES, ask_to_save, confirm


class ScenariosTab(QWidget):
    """Every kept scenario for one series, and the chosen scenario's last year for all series."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._data: RegionalData | None = None
        self._model = DEFAULT_MODEL
        self._region = ""
        self._crop = ""
        self._saved: dict[str, SavedScenario] = {}
        self._saved_revision: str | None = None
        self.scenario = Choice(on_change=self._draw)
        self.about = text("", "muted", wrap=True)
        self.chart = Chart("year", "change_pct")
        self.table = FrameTable("scenario")
        self._actions = panel(
            row(self.scenario, button(_("Export…"), self._export), button(_("Delete…"), self._delete))
        )
        header = row(button(_("New scenario…"), self.new, primary=True), self._actions, (self.about, 1))
        chart = card(_("Every scenario against an unchanged climate, with its 80% range"), (self.chart, 1))
        self.setLayout(column(header, (chart, 3), (card("", self.table), 2)))

    def show_series(self, data: RegionalData, model: str, region: str, crop: str) -> None:
        """Draw that region's crop. New scenarios will be run on these records with that model."""
        self._data = data
        self._model = model
        self._region = region
        self._crop = crop
        if self.isVisible():
            self._draw()

    def new(self) -> Form:
        """Open the form for a new scenario."""
        assert self._data
        return scenario_form(self, self._data.last_year, self._saved, self._run)

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def _run(self, name: str, wanted: ScenarioRequest) -> None:
        def show(_table: pd.DataFrame) -> None:
            self.scenario.offer([name])
            self._draw()

        assert self._data
        work = partial(scenarios.run_scenario, self._data, wanted, ModelRequest(self._model), save_as=name)
        self._session.runner.start(f"scenario {name}", work, show, _("Running the scenario"))

    def _draw(self) -> None:
        workspace = self._session.workspace
        revision = scenarios.scenarios_revision(workspace)
        if revision != self._saved_revision:
            self._saved = scenarios.saved_scenarios(workspace)
            self._saved_revision = revision
        self.scenario.offer(self._saved)
        self._actions.setVisible(bool(self._saved))
        if chosen := self._saved.get(self.scenario.value):
            self.about.setText(scenarios.scenario_summary(workspace, chosen))
            self.table.show_frame(chosen.table[chosen.table["year"] == chosen.table["year"].max()])
        else:
            self.about.setText(_("Make a scenario to see what a warmer, wetter or drier climate would do."))
            self.table.show_frame(pd.DataFrame())
        self.chart.clear()
        self.chart.guide(0)
        for index, (name, saved) in enumerate(self._saved.items()):
            rows = saved.table[(saved.table["region"] == self._region) & (saved.table["crop"] == self._crop)]
            self.chart.band(rows["year"], rows["change_low_pct"], rows["change_high_pct"], series_colour(index))
            self.chart.line(rows["year"], rows["change_pct"], series_colour(index), name)

    def _export(self) -> None:
        if path := ask_to_save(self, "scenario.xlsx", TABLE_FILES):
            write_table(self._saved[self.scenario.value].table, path)

    def _delete(self) -> None:
        name = self.scenario.value

        def delete() -> None:
            self._session.write(lambda workspace: scenarios.delete_scenario(workspace, name))

        confirm(self, _("Delete the scenario {name}? This cannot be undone.", name=name), _("Delete"), delete)
