"""A row for each plot and a bar for each cycle, coloured by phase."""

from typing import Any

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal

from cropyield_desktop.forecasting.snapshot import Snapshot
from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.labels import label
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.theme import GREY, colours, faded, series_colour

_BAR_HEIGHT = 0.7
_MAX_NAME_CHARACTERS = 18


class TimelineChart(Chart):
    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__(dated=True)
        self.plots: list[str] = []
        self.selected: list[int] = []
        self._phases = pd.DataFrame({name: [] for name in ("cycle_id", "row", "phase", "first", "after_last", "ahead")})
        self._bars: list[pg.BarGraphItem] = []
        self._rows = (0, 1)
        self.describe_at = self._describe
        self.view.invertY()
        self.view.disableAutoRange()
        self.plot.hideButtons()
        self.plot.setAntialiasing(False)
        self.plot.getAxis("left").setGrid(False)
        self.plot.getAxis("bottom").setGrid(90)
        self.plot.getAxis("bottom").setZValue(-1000)
        self.plot.scene().sigMouseClicked.connect(self._click)

    def show_snapshot(self, snapshot: Snapshot, plots: list[str]) -> None:
        self._snapshot, self.plots = snapshot, plots
        phases = snapshot.phases
        self._phases = phases.assign(row=pd.Index(plots, dtype="str").get_indexer(phases["plot"])).query("row >= 0")
        self.selected = [cycle_id for cycle_id in self.selected if cycle_id in snapshot.known.cycles.index]
        self.clear(refit=False)
        self._bars = []
        self.guide(90, day_number(snapshot.known.as_of))
        calendars = [model.history.calendar.operations for model in snapshot.models.values()]
        for phase in range(max(map(len, calendars), default=0)):
            names = {operations[phase] for operations in calendars if phase < len(operations)}
            words = (
                _("From {operation}", operation=label(names.pop()).lower())
                if len(names) == 1
                else _("Phase {number}", number=phase + 1)
            )
            self.explain(words, series_colour(phase))
        self.explain(_("Faint: expected"), GREY, "□")
        self.show_rows(*self._rows)

    def show_rows(self, first: int, count: int) -> None:
        """Only these rows get bars, which keeps panning smooth however many plots there are."""
        self._rows = (first, count)
        for item in self._bars:
            self.plot.removeItem(item)
        shown = self._phases[self._phases["row"].between(first, first + count - 1)]
        self._bars = [
            _bars(part, faded(series_colour(int(phase)), 0.35 if ahead else 1), pg.mkPen(None))
            for (phase, ahead), part in shown.groupby(["phase", "ahead"])
        ]
        chosen = (
            shown[shown["cycle_id"].isin(self.selected)]
            .groupby("cycle_id")
            .agg({"row": "first", "first": "min", "after_last": "max"})
        )
        if len(chosen):
            self._bars.append(_bars(chosen, pg.mkBrush(None), pg.mkPen(colours["text"], width=2)))
        for item in self._bars:
            self.plot.addItem(item, ignoreBounds=True)
        names = [name if len(name) <= _MAX_NAME_CHARACTERS else f"{name[:8]}…{name[-9:]}" for name in self.plots]
        axis = self.plot.getAxis("left")
        axis.setTicks([list(enumerate(names))[first : first + count]])
        axis.setWidth(max([64, *(self.fontMetrics().horizontalAdvance(name) + 14 for name in names)]))
        self.view.setYRange(first - 0.6, first + count - 0.4, padding=0)

    def select(self, cycle_ids: list[int]) -> None:
        self.selected = cycle_ids
        self.show_rows(*self._rows)
        self.selection_changed.emit()

    def _cycle_at(self, point: QPointF) -> int | None:
        phases = self._phases
        hit = phases["cycle_id"][
            (phases["row"] == round(point.y())) & (phases["first"] <= point.x()) & (point.x() < phases["after_last"])
        ]
        return int(hit.iloc[-1]) if len(hit) else None

    def _describe(self, point: QPointF) -> str | None:
        if (cycle_id := self._cycle_at(point)) is None:
            return None
        cycle, phases = self._snapshot.known.cycles.loc[cycle_id], self._phases[self._phases["cycle_id"] == cycle_id]
        first, last = (np.datetime64(int(day), "D") for day in (phases["first"].min(), phases["after_last"].max()))
        return f"{cycle['cycle']} · {cycle['crop']}\n{first} – {last}"

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            cycle_id = self._cycle_at(self.view.mapSceneToView(event.scenePos()))
            kept = self.selected if event.modifiers() & Qt.KeyboardModifier.ControlModifier else []
            self.select(
                [other for other in kept if other != cycle_id]
                + ([] if cycle_id is None or cycle_id in kept else [cycle_id])
            )


def _bars(rows: pd.DataFrame, brush: Any, pen: Any) -> pg.BarGraphItem:
    first, after_last, places = (rows[name].to_numpy(float) for name in ("first", "after_last", "row"))
    return pg.BarGraphItem(x0=first, x1=after_last, y=places, height=_BAR_HEIGHT, brush=brush, pen=pen)
