"""One cycle up close: why it differs from normal, what if things went otherwise, and how its forecast has moved."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QTabWidget, QWidget

from cropyield_desktop.app.cycle_details import (
    Explanation,
    WhatIfQuestion,
    answer_what_if,
    describe_cycle,
    explain_cycle,
    usual_values,
)
from cropyield_desktop.app.snapshot import Snapshot
from cropyield_desktop.records.labels import label, without_unit
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _, ngettext
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import BLUE, GREY, series_colour
from cropyield_desktop.ui.widgets.fields import Choice, count_field, number_field, open_choice
from cropyield_desktop.ui.widgets.layout import column, panel, row, text

# Of the room for one variable, which its phases' bars share.
_GROUP_WIDTH = 0.8
# Seven names must fit under a narrow chart.
_LONGEST_TICK_LABEL = 6


class CyclePanel(QWidget):
    """`page_name` keeps this panel's jobs apart from those of another page's."""

    def __init__(self, session: Session, page_name: str) -> None:
        super().__init__()
        self._session = session
        self._why_job = f"{page_name} why"
        self._what_if_job = f"{page_name} what if"
        self._shown: tuple[Snapshot, int] | None = None
        self.title = text("", "heading", wrap=True)
        self.summary = text(wrap=True)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._why_tab(), _("Why"))
        self.tabs.addTab(self._what_if_tab(), _("What if"))
        self.tabs.addTab(self._history_tab(), _("How it moved"))
        caveat = text(_("These are associations in past records, not proof of cause."), "muted", wrap=True)
        self.setLayout(column(self.title, self.summary, (self.tabs, 1), caveat))

    def show_cycle(self, cycle_id: int | None) -> None:
        """Show that cycle as the session's snapshot has it, or with None, ask for one."""
        snapshot = self._session.snapshot
        if self._shown and self._shown == (snapshot, cycle_id):
            return
        self._clear()
        if snapshot is None or cycle_id is None:
            return
        details = describe_cycle(snapshot, cycle_id)
        if details is None:
            return
        self._shown = (snapshot, cycle_id)
        self.tabs.setEnabled(True)
        self.title.setText(details.title)
        self.summary.setText(details.summary)
        self._draw_history(details.forecast_history)
        self.operation.offer(details.movable_operations)
        self.attribute.offer(details.attributes)
        self._form.setRowVisible(self._attribute_row, bool(details.attributes))
        self._start(self._why_job, partial(explain_cycle, snapshot, cycle_id), self._draw_explanation)
        self._offer_attribute_values()

    def _why_tab(self) -> QWidget:
        self.sentence = text(wrap=True)
        self.why = Chart(y="effect_kg_ha")
        layout = column(self.sentence, (self.why, 1))
        layout.setAlignment(self.sentence, Qt.AlignmentFlag.AlignTop)
        return panel(layout)

    def _what_if_tab(self) -> QWidget:
        self.warming = number_field(0, -10, 10, "°C", decimals=1)
        self.rain = number_field(0, -100, 500, "%")
        self.operation = Choice(on_change=self._ask_what_if, shown=label)
        self.days = count_field(0, -30, 30, lambda days: ngettext("day", "days", days))
        self.attribute = Choice(on_change=self._offer_attribute_values, shown=label)
        self.attribute_value = open_choice([])
        self.attribute_value.setMinimumWidth(90)
        self.answer = text("", "heading", wrap=True)
        for field in (self.warming, self.rain, self.days):
            field.valueChanged.connect(self._ask_what_if)
        self.attribute_value.currentTextChanged.connect(self._ask_what_if)
        self._attribute_row = row((self.attribute, 1), (self.attribute_value, 1))
        self._form = QFormLayout()
        self._form.addRow(_("Warmer by"), self.warming)
        self._form.addRow(_("Wetter by"), self.rain)
        self._form.addRow(_("Later"), row((self.operation, 1), self.days))
        self._form.addRow(label("attribute"), self._attribute_row)
        about = text(_("Weather changes apply to the rest of the season."), "muted", wrap=True)
        return panel(column(about, self._form, self.answer, None))

    def _history_tab(self) -> QWidget:
        self.history = Chart(y="yield_kg_ha", dated=True)
        about = text(_("This cycle in each issued outlook, and now."), "muted", wrap=True)
        return panel(column(about, (self.history, 1)))

    def _clear(self) -> None:
        """So that nothing of another cycle, or of older records, stands under the new title while its jobs run."""
        self._shown = None
        self._session.runner.cancel(self._why_job)
        self._session.runner.cancel(self._what_if_job)
        self.tabs.setEnabled(False)
        self.title.setText(_("Select a cycle to see why its yield differs from normal."))
        for part in (self.summary, self.sentence, self.answer, self.why, self.history):
            part.clear()
        self.why.hide()

    def _draw_history(self, history: pd.DataFrame) -> None:
        history = history.dropna()
        dates = history["as_of"]
        self.history.whiskers(dates, history["yield_low_kg_ha"], history["yield_high_kg_ha"], 0, _("80% range"))
        self.history.dots(dates, history["yield_kg_ha"], BLUE, _("Forecast"), size=9)

    def _draw_explanation(self, explanation: Explanation) -> None:
        """A group of bars for each weather variable, with a bar for each phase, and a last bar for the plot."""
        self.sentence.setText(explanation.sentence())
        effects = explanation.weather_kg_ha
        variables = [without_unit(name) for name in effects]
        width = _GROUP_WIDTH / len(effects)
        self.why.clear()
        self.why.setVisible(explanation.has_effects)
        self.why.guide(0)
        for phase, (operation, effects_kg_ha) in enumerate(effects.iterrows()):
            places = np.arange(len(variables)) - _GROUP_WIDTH / 2 + (phase + 0.5) * width
            name = _("From {operation}", operation=label(operation).lower())
            self.why.bars(places, effects_kg_ha, width, series_colour(phase), name, variables)
        self.why.bars([len(variables)], [explanation.plot_kg_ha], 0.5, GREY, names=[label("plot")])
        self.why.name_ticks([_abbreviated(name) for name in (*variables, label("plot"))])

    def _offer_attribute_values(self) -> None:
        if self._shown and self.attribute.value:
            snapshot, _cycle_id = self._shown
            self.attribute_value.offer(["", *usual_values(snapshot, self.attribute.value)], "")
        self._ask_what_if()

    def _ask_what_if(self) -> None:
        if self._shown is None:
            return
        question = WhatIfQuestion(
            warming_c=self.warming.value(),
            rain_change_pct=self.rain.value(),
            operation=self.operation.value,
            later_by_days=int(self.days.value()),
            attribute=self.attribute.value,
            attribute_value=self.attribute_value.value,
        )
        self._start(self._what_if_job, partial(answer_what_if, *self._shown, question), self.answer.setText)

    def _start(self, name: str, work: Callable[[Job], object], on_done: Callable[..., None]) -> None:
        self._session.runner.start(name, work, on_done, on_refusal=self._show_refusal)

    def _show_refusal(self, refusal: Refusal) -> None:
        self.why.hide()
        self.sentence.setText(str(refusal))
        self.answer.setText(str(refusal))


def _abbreviated(name: str) -> str:
    return name if len(name) <= _LONGEST_TICK_LABEL else f"{name[:4]}."
