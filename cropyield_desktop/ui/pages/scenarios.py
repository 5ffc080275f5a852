"""Making, comparing and exporting climate scenarios."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QFileDialog, QLineEdit

from cropyield_desktop.importing.importer import read_one_table
from cropyield_desktop.regional.climate_change import Scenario
from cropyield_desktop.regional.forecast import Regions
from cropyield_desktop.regional.saved import SavedScenario, save_scenario, saved_scenarios
from cropyield_desktop.regional.scenarios import MAX_YEARS_AHEAD, run_scenario
from cropyield_desktop.reports.table_files import write_table
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import series_colour
from cropyield_desktop.ui.widgets.fields import Choice, number_field
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, panel, row, text
from cropyield_desktop.ui.widgets.prompts import ask_to_save, confirm


class ScenariosPage(Page):
    def __init__(
        self, session: Session, inputs: Callable[[], tuple[Regions, ModelChoice]], series: Callable[[], tuple[str, str]]
    ) -> None:
        super().__init__(session)
        self._inputs, self._series, self._read_at = inputs, series, object()
        self._saved: dict[str, SavedScenario] = {}
        self.scenario, self.about = Choice(on_change=self.redraw), text("", "muted", wrap=True)
        self.chart, self.table = Chart("year", "change_pct"), FrameTable("scenario")
        self._actions = panel(row(self.scenario, button(_("Export…"), self.export), button(_("Delete…"), self.delete)))
        chart = card(_("Every scenario against an unchanged climate, with its 80% range"), (self.chart, 1))
        self.lay_out(
            column(
                row(button(_("New scenario…"), self.new, primary=True), self._actions, (self.about, 1)),
                (chart, 3),
                (card("", self.table), 2),
            )
        )

    def draw(self) -> str | None:
        if (revision := self.session.workspace.revisions().get("scenarios")) != self._read_at:
            self._saved, self._read_at = saved_scenarios(self.session.workspace), revision
        self.scenario.offer(self._saved)
        self._actions.setVisible(bool(self._saved))
        (region, crop), chosen = self._series(), self._saved.get(self.scenario.value)
        self.about.setText(
            chosen.about if chosen else _("Make a scenario to see what a warmer, wetter or drier climate would do.")
        )
        last = chosen.table[chosen.table["year"] == chosen.table["year"].max()] if chosen else pd.DataFrame()
        self.table.show_frame(last)
        self.chart.clear()
        self.chart.guide(0)
        for index, (name, saved) in enumerate(self._saved.items()):
            rows = saved.table[(saved.table["region"] == region) & (saved.table["crop"] == crop)]
            self.chart.band(rows["year"], rows["change_low_pct"], rows["change_high_pct"], series_colour(index))
            self.chart.line(rows["year"], rows["change_pct"], series_colour(index), name)
        return None

    def new(self) -> Form:
        regions, options = self._inputs()
        name, warming, rain, file = (
            QLineEdit(),
            QLineEdit("2"),
            QLineEdit("0"),
            QLineEdit(placeholderText=_("Instead of warming and rain")),
        )
        to_year = number_field(regions.last_year + 25, regions.last_year + 1, regions.last_year + MAX_YEARS_AHEAD)
        irrigation, area, months = (
            number_field(0, -100, 100, _("points")),
            number_field(0, -99, 1000, "%"),
            number_field(12, 1, 24),
        )
        browse = button(_("Choose…"), lambda: file.setText(QFileDialog.getOpenFileName(self)[0]))

        def start() -> None:
            title, path = name.text().strip(), file.text().strip()
            if not title or title in self._saved:
                raise Refusal(_("Give the scenario a name of its own."))
            changes = ((0.0,), (0.0,)) if path else (_numbers(warming.text()), _numbers(rain.text()))
            points, share, through_month = irrigation.value(), area.value(), int(months.value())
            last_year = int(to_year.value())

            def work(job: Job) -> None:
                scenario = Scenario(
                    last_year,
                    changes[0],
                    changes[1],
                    read_one_table(Path(path), "monthly_weather") if path else None,
                    points,
                    share,
                    through_month,
                )
                save_scenario(
                    regions.workspace,
                    title,
                    scenario,
                    options.model.name,
                    run_scenario(regions, scenario, options, job),
                )

            def show(_nothing: None) -> None:
                self.scenario.offer([title])
                self.redraw()

            self.session.runner.start(f"scenario {title}", work, show, _("Running the scenario"))

        fields = {
            _("Name"): name,
            _("Up to year"): to_year,
            _("Warming (°C)"): warming,
            _("Rain change (%)"): rain,
            _("Projection file"): panel(row((file, 1), browse)),
            _("Irrigated share"): irrigation,
            _("Area"): area,
            _("Season ends in month"): months,
        }
        return Form(
            self,
            _("New scenario"),
            fields,
            start,
            _("For warming and rain, type one number, or twelve with spaces for January to December."),
            _("Start"),
        )

    def export(self) -> None:
        if path := ask_to_save(self, "scenario.xlsx", "Excel (*.xlsx);;CSV (*.csv)"):
            write_table(self._saved[self.scenario.value].table, path)

    def delete(self) -> None:
        name = self.scenario.value
        confirm(
            self,
            _("Delete the scenario {name}? This cannot be undone.", name=name),
            _("Delete"),
            lambda: self.session.write(lambda workspace: workspace.save_document("scenarios", name, None)),
        )


def _numbers(words: str) -> tuple[float, ...]:
    try:
        return tuple(float(word) for word in words.split()) or (0.0,)
    except ValueError:
        raise Refusal(_("{text} is not a number, or numbers with spaces between them.", text=words)) from None
