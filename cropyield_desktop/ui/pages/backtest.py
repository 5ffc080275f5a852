"""How forecasts of growing crops have fared, in a replay of history or as they were issued."""

from functools import partial

import pandas as pd

from cropyield_desktop.app.model_choice import ModelRequest, choose_model
from cropyield_desktop.forecasting.accuracy import accuracy_summary, error_by_days_to_harvest
from cropyield_desktop.forecasting.backtest import TrackRecord, backtest
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, available_models
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import BLUE, GREY, ORANGE, series_colour
from cropyield_desktop.ui.widgets.fields import Choice, DateField
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text


class BacktestPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._replays: dict[str, TrackRecord] = {}
        self.first, self.model = DateField(session.as_of - pd.DateOffset(months=6)), Choice()
        self.source, self.summary = Choice(on_change=self.redraw), text(wrap=True)
        self.by_days, self.weeks = Chart(_("Days to harvest"), "rmse"), Chart(y="saleable_kg", dated=True)
        self.table, self.run_button = FrameTable("backtest"), button(_("Replay history"), self.replay, primary=True)
        controls = row(text(_("From")), self.first, self.model, self.run_button, None, text(_("Show")), self.source)
        charts = row(
            (card(_("Yield error by days to harvest"), (self.by_days, 1)), 1),
            (card(_("Next week's supply, all crops"), (self.weeks, 1)), 1),
        )
        self.lay_out(column(controls, self.summary, (charts, 3), (card("", self.table), 2)))

    def draw(self) -> str | None:
        snapshot = self.session.snapshot
        if snapshot is None or snapshot.known.cycles.empty:
            return self.why_no_forecast()
        self.model.offer(available_models("cycles"), self.model.value or self.session.options.model.name)
        records = {_("Issued outlooks"): snapshot.issued, **self._replays}
        self.source.offer(records)
        shown = records[self.source.value]
        advice = _("Nothing to compare yet. Replay history, or issue outlooks and come back after their harvests.")
        self.summary.setText(" ".join(accuracy_summary(shown)) or advice)
        self.table.show_frame(
            shown.forecasts.drop(columns=["outlook_id", "note"], errors="ignore").reset_index(drop=True)
        )
        self.by_days.clear()
        for index, (name, record) in enumerate(records.items()):
            if len(errors := error_by_days_to_harvest(record)):
                self.by_days.line(
                    errors["days_to_harvest"],
                    errors["rmse"],
                    GREY if name == BASELINE_MODEL else series_colour(index),
                    name,
                )
        ahead = shown.supply[(shown.supply["week_start"] - shown.supply["as_of"]).dt.days.between(1, 7)]
        weekly = (
            ahead.drop_duplicates(["week_start", "crop"], keep="last")
            .groupby("week_start")[["supply_kg", "observed_kg"]]
            .sum(min_count=1)
        )
        self.weeks.clear()
        self.weeks.bars(weekly.index, weekly["observed_kg"].astype(float), 5, ORANGE, _("Delivered"))
        self.weeks.dots(weekly.index, weekly["supply_kg"].astype(float), BLUE, _("Forecast a week ahead"), size=9)
        return None

    def replay(self) -> None:
        names = list(dict.fromkeys([self.model.value, BASELINE_MODEL]))
        run = partial(
            backtest, self.session.workspace, self.session.workspace.records(), self.first.value, self.session.as_of, 7
        )

        def work(job: Job) -> dict[str, TrackRecord]:
            return {
                name: run(
                    choose_model(self.session.workspace, ModelRequest(name)),
                    job.part(0.8, 1) if index else job.part(0, 0.8),
                )
                for index, name in enumerate(names)
            }

        def show(replays: dict[str, TrackRecord]) -> None:
            self._replays = replays
            self.source.offer(replays, names[0])
            self.redraw()

        self.session.runner.start("backtest", work, show, _("Replaying history"))
