"""One cycle up close: why it differs from normal, what if things went otherwise, and how its forecast has moved."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QFormLayout, QTabWidget, QWidget

from cropyield_desktop.forecasting.explanation import Explanation, WhatIf, explain, predict_what_if
from cropyield_desktop.records.attributes import split_attributes
from cropyield_desktop.records.labels import label, without_unit
from cropyield_desktop.records.tables import HARVEST
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import BLUE, GREY, series_colour
from cropyield_desktop.ui.widgets.fields import Choice, number_field, open_choice
from cropyield_desktop.ui.widgets.layout import column, panel, row, text
from cropyield_desktop.weather.draws import WeatherChange


class CyclePanel(QWidget):
    def __init__(self, session: Session, job_name: str) -> None:
        super().__init__()
        self._session, self._job_name, self.cycle_id = session, job_name, -1
        self.title, self.summary, self.sentence, self.answer = (
            text("", "heading", wrap=True),
            text(wrap=True),
            text(wrap=True),
            text("", "heading", wrap=True),
        )
        self.why, self.moves = Chart(y="effect_kg_ha"), Chart(y="yield_kg_ha", dated=True)
        self.warming, self.rain = number_field(0, -10, 10, "°C", 1), number_field(0, -100, 500, "%")
        self.operation, self.days = Choice(on_change=self._suppose, shown=label), number_field(0, -30, 30, _("days"))
        self.attribute, self.level = Choice(on_change=self._offer_levels, shown=label), open_choice([])
        self.level.setMinimumWidth(90)
        for field in (self.warming, self.rain, self.days):
            field.valueChanged.connect(self._suppose)
        self.level.currentTextChanged.connect(self._suppose)
        self._form = QFormLayout()
        self._form.addRow(_("Warmer by"), self.warming)
        self._form.addRow(_("Wetter by"), self.rain)
        self._form.addRow(_("Later"), row((self.operation, 1), self.days))
        self._form.addRow(label("attribute"), row((self.attribute, 1), (self.level, 1)))
        self.tabs = QTabWidget()
        self.tabs.addTab(panel(column(self.sentence, (self.why, 1))), _("Why"))
        self.tabs.addTab(
            panel(
                column(
                    text(_("Weather changes apply to the rest of the season."), "muted", wrap=True),
                    self._form,
                    self.answer,
                    None,
                )
            ),
            _("What if"),
        )
        self.tabs.addTab(
            panel(column(text(_("This cycle in each issued outlook, and now."), "muted", wrap=True), (self.moves, 1))),
            _("How it moved"),
        )
        caveat = text(_("These are associations in past records, not proof of cause."), "muted", wrap=True)
        self.setLayout(column(self.title, self.summary, (self.tabs, 1), caveat))

    def show_cycle(self, cycle_id: int) -> None:
        snapshot = self._session.snapshot
        there = snapshot is not None and cycle_id in snapshot.known.cycles.index
        self.cycle_id = cycle_id if there else -1
        self.tabs.setEnabled(there)
        if snapshot is None or not there:
            self.title.setText(_("Select a cycle to see why its yield differs from normal."))
            for part in (self.summary, self.sentence, self.answer, self.why, self.moves):
                part.clear()
            return
        cycle = snapshot.known.cycles.loc[cycle_id]
        model = snapshot.models[cycle["crop"]]
        self.title.setText(f"{cycle['cycle']} · {cycle['crop']}")
        now = snapshot.plan.outlook.cycles.filter([cycle_id], axis="index") if snapshot.plan else pd.DataFrame()
        self.summary.setText(_summary(cycle, now))
        moves = pd.concat(
            [snapshot.issued.forecasts.loc[lambda rows: rows.index == cycle_id], now.assign(as_of=snapshot.known.as_of)]
        )
        self.moves.clear()
        self.moves.whiskers(moves["as_of"], moves["yield_low_kg_ha"], moves["yield_high_kg_ha"], 0, _("80% range"))
        self.moves.dots(moves["as_of"], moves["yield_kg_ha"], BLUE, _("Forecast"), size=9)
        self.operation.offer([*model.history.calendar.operations[1:], HARVEST])
        self.attribute.offer(snapshot.known.attributes.columns)
        self._form.setRowVisible(3, self.attribute.count() > 0)
        self._start("why", partial(explain, snapshot.known, model, cycle_id), self._show_explanation)
        self._offer_levels()

    def _show_explanation(self, explanation: Explanation) -> None:
        self.sentence.setText(explanation.sentence())
        effects = explanation.weather_kg_ha
        names, width = [without_unit(name) for name in effects], 0.8 / len(effects)
        self.why.clear()
        self.why.guide(0)
        for index, (operation, values) in enumerate(effects.iterrows()):
            places = np.arange(len(names)) - 0.4 + (index + 0.5) * width
            self.why.bars(
                places,
                values,
                width,
                series_colour(index),
                _("From {operation}", operation=label(operation).lower()),
                names,
            )
        self.why.bars([len(names)], [explanation.plot_kg_ha], 0.5, GREY, names=[label("plot")])
        self.why.name_ticks([name if len(name) <= 6 else f"{name[:4]}." for name in [*names, label("plot")]])

    def _offer_levels(self) -> None:
        if (snapshot := self._session.snapshot) and self.attribute.value and self.cycle_id >= 0:
            values = snapshot.known.attributes[self.attribute.value].astype("str")
            self.level.offer(["", *values.value_counts().index[:50]], "")
        self._suppose()

    def _suppose(self) -> None:
        snapshot, cycle_id = self._session.snapshot, self.cycle_id
        if snapshot is None or cycle_id < 0:
            return
        known, attributes = snapshot.known, {}
        if (name := self.attribute.value) and (level := self.level.value):
            numeric = name in split_attributes(known.attributes[[name]])[0]
            attributes[name] = pd.to_numeric(level, errors="coerce") if numeric else level
        moved = {self.operation.currentIndex() + 1: int(self.days.value())}
        supposition = WhatIf(WeatherChange(self.warming.value(), self.rain.value()), moved, attributes)
        ask = partial(predict_what_if, known, snapshot.models[known.cycles.at[cycle_id, "crop"]], cycle_id)

        def work(job: Job) -> str:
            (before, _date), (after, date) = ask(WhatIf(), job), ask(supposition, job)
            values = {"after": amount("yield_kg_ha", after), "change": after / max(before, 1) - 1, "date": date.date()}
            return _("The model would give {after} ({change:+.1%}), with the harvest on {date}.", **values)

        self._start("what if", work, self.answer.setText)

    def _start(self, name: str, work: Callable[[Job], object], on_done: Callable[..., None]) -> None:
        self._session.runner.start(f"{self._job_name} {name}", work, on_done, on_refusal=self._show_refusal)

    def _show_refusal(self, refusal: Refusal) -> None:
        self.why.clear()
        self.sentence.setText(str(refusal))
        self.answer.setText(str(refusal))


def _summary(cycle: pd.Series, forecast: pd.DataFrame) -> str:
    if forecast.empty:
        weighed = "" if pd.isna(cycle["yield_kg_ha"]) else f": {amount('yield_kg_ha', cycle['yield_kg_ha'])}"
        return label(cycle["outcome"]) + weighed if pd.notna(cycle["closed_on"]) else ""
    now = forecast.iloc[0]
    if pd.isna(now["yield_kg_ha"]):
        return now["note"]
    middle, low, high = (amount(name, now[name]) for name in ("yield_kg_ha", "yield_low_kg_ha", "yield_high_kg_ha"))
    words = _(
        "About {middle} ({low} to {high}), around {date}.",
        middle=middle,
        low=low,
        high=high,
        date=now["harvest_date"].date(),
    )
    return f"{words} {now['note']}"
