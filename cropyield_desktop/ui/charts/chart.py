"""The one chart widget: units on its axes, a legend above it, values on hover, and copy or save from its menu."""

import html
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QCursor
from PySide6.QtWidgets import QApplication, QLabel, QSizePolicy, QToolTip, QWidget

from cropyield_desktop.records.readable import cell_text, heading_of, size_of_unit
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.theme import BLUE, colours, faded
from cropyield_desktop.ui.widgets.layout import column, tooltip
from cropyield_desktop.ui.widgets.prompts import ask_to_save

_HOVER_PX = 24
_MAX_LEGEND_ENTRIES = 10
Values: TypeAlias = Sequence[float] | np.ndarray | pd.Series | pd.Index


class _Axis(pg.AxisItem):
    """Grouped numbers, or calendar dates for values that are day numbers."""

    dated = False
    plain = False

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not self.dated:
            return super().tickValues(low, high, size)[:2]
        first, last = (pd.Timestamp(np.clip(day, -25_000, 84_000), unit="D") for day in (low, high))
        days_per_label = (high - low) * 64 / max(size, 1)
        steps = {
            "D": 1,
            "2D": 2,
            "W-MON": 7,
            "2W-MON": 14,
            "MS": 31,
            "2MS": 61,
            "QS": 92,
            "2QS": 183,
            "YS": 366,
            "2YS": 732,
            "5YS": 1830,
            "25YS": 9150,
        }
        step = next((name for name, days in steps.items() if days >= days_per_label), "25YS")
        return [(steps[step], list(day_values(pd.date_range(first, last, freq=step, normalize=True))))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.dated:
            pattern = "%Y" if spacing > 365 else "%Y-%m" if spacing > 30 else "%m-%d"
            return [pd.Timestamp(value, unit="D").strftime(pattern) for value in values]
        return [f"{round(value, 9) + 0:{'' if self.plain else ','}.10g}" for value in values]


def day_values(values: Values) -> np.ndarray:
    """Plain numbers for a chart. Dates become day numbers."""
    array = np.asarray(values)
    return array.astype("datetime64[D]").astype(float) if array.dtype.kind == "M" else array.astype(float)


class Chart(QWidget):
    def __init__(self, x: str = "", y: str = "", *, dated: bool = False) -> None:
        """`x` and `y` are column names, which give the axes their labels and units, or plain titles."""
        super().__init__()
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        self.plot = pg.PlotWidget(background=colours["base"], axisItems=axes, enableMenu=False)
        self.plot.setAntialiasing(True)
        self.plot.setMinimumSize(160, 90)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.view = self.plot.getViewBox()
        self.view.setMouseEnabled(x=dated, y=False)
        for axis in axes.values():
            axis.setPen(colours["line"])
            axis.setTextPen(colours["muted"])
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTextLevel=0, textFillLimits=[(0, 1.0)])
        axes["bottom"].dated, axes["bottom"].plain = dated, x == "year"
        axes["left"].setGrid(90)
        axes["left"].setZValue(-1000)
        self.legend = QLabel()
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setWordWrap(True)
        self.setLayout(column(self.legend, (self.plot, 1)))
        self.describe_at: Callable[[QPointF], str | None] = self._nearest
        self.name_axes(x, y)
        self.clear()
        self.plot.scene().sigMouseMoved.connect(self._hover)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(_("Copy chart"), lambda: QApplication.clipboard().setPixmap(self.grab()))
        self.addAction(_("Save chart…"), self._save)

    def name_axes(self, x: str, y: str) -> None:
        self._x, self._y = x, y
        for side, name in (("bottom", x), ("left", y)):
            self.plot.getAxis(side).setLabel(html.escape(heading_of(name)), color=colours["muted"])

    def clear(self, *, refit: bool = True) -> None:
        self.plot.clear()
        self._entries: dict[str, str] = {}
        self._points: list[tuple[np.ndarray, np.ndarray, Callable[[int], str]]] = []
        self.legend.hide()
        if refit:
            self.view.enableAutoRange()

    def line(
        self,
        x: Values,
        y: Values,
        colour: str,
        name: str = "",
        *,
        dashed: bool = False,
        width: float = 2,
        steps: bool = False,
    ) -> None:
        pen = pg.mkPen(colour, width=width, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        x, y = self._note(x, y, name, colour, "╌╌" if dashed else "━")
        if steps:
            half = np.diff(x).min() / 2 if len(x) > 1 else 0.5
            x, y = np.column_stack([x - half, x + half]).ravel(), np.repeat(y, 2)
        self.plot.addItem(pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=len(x) < 1000))

    def dots(
        self, x: Values, y: Values, colour: str, name: str = "", names: Values | None = None, size: int = 6
    ) -> None:
        x, y = self._note(x, y, name, colour, "●", names)
        self.plot.addItem(
            pg.ScatterPlotItem(x, y, size=size, pen=None, brush=faded(colour, 0.55 if len(x) > 150 else 1))
        )

    def bars(
        self, x: Values, y: Values, width: float, colour: str, name: str = "", names: Values | None = None
    ) -> None:
        x, y = self._note(x, y, name, colour, "■", names)
        there = ~np.isnan(y)
        if there.any():
            self.plot.addItem(
                pg.BarGraphItem(x=x[there], height=y[there], width=width, brush=colour, pen=pg.mkPen(None))
            )

    def whiskers(
        self, x: Values, low: Values, high: Values, beam: float, name: str = "", colour: str | None = None
    ) -> None:
        colour = colour or colours["text"]
        (x, low), (_x, high) = (self._note(x, ends, name, colour, "Ι") for ends in (low, high))
        self.plot.addItem(pg.ErrorBarItem(x=x, y=low, top=high - low, bottom=0 * low, beam=beam, pen=pg.mkPen(colour)))

    def band(self, x: Values, low: Values, high: Values, colour: str, name: str = "") -> None:
        edges = [pg.PlotCurveItem(*self._note(x, ends, name, colour, "▒"), pen=None) for ends in (low, high)]
        for item in (*edges, pg.FillBetweenItem(*edges, brush=faded(colour, 0.2))):
            self.plot.addItem(item)

    def heat_map(self, grid: pd.DataFrame, name: str) -> None:
        """Cells that darken with their value and also state it. `name` is the column that the values are of."""
        strongest = grid.max(axis=None)
        for (down, across), value in np.ndenumerate(grid.to_numpy(float)):
            strength = float(np.clip(np.nan_to_num(value / strongest), 0, 1)) if strongest > 0 else 0.0
            cell = pg.BarGraphItem(
                x=[across],
                y=[down],
                width=0.96,
                height=0.94,
                brush=faded(BLUE, 0.04 + 0.9 * strength),
                pen=pg.mkPen(None),
            )
            shown = value / size_of_unit(name)
            words = (
                ""
                if np.isnan(shown)
                else f"{round(shown) or 0:,}"
                if strongest / size_of_unit(name) > 30
                else f"{shown:.2f}"
            )
            figure = pg.TextItem(words, "white" if strength > 0.6 else colours["text"], anchor=(0.5, 0.5))
            figure.setPos(across, down)
            self.plot.addItem(cell)
            self.plot.addItem(figure, ignoreBounds=True)
        self.view.invertY()
        self.plot.getAxis("left").setGrid(False)
        self.plot.getAxis("left").setWidth(max(map(self.fontMetrics().horizontalAdvance, grid.index)) + 10)
        self.name_ticks(list(grid.index), "left")
        self.name_ticks([str(each) for each in grid.columns])

    def guide(self, angle: float, position: float = 0) -> None:
        pen = pg.mkPen(colours["muted"], style=Qt.PenStyle.DashLine)
        self.plot.addItem(pg.InfiniteLine((position, position), angle, pen), ignoreBounds=True)

    def name_ticks(self, names: Sequence[str], side: str = "bottom") -> None:
        """Label the positions 0, 1, 2 and so on."""
        self.plot.getAxis(side).setStyle(hideOverlappingLabels=False)
        self.plot.getAxis(side).setTicks([list(enumerate(names))])

    def explain(self, name: str, colour: str | QColor, mark: str = "■") -> None:
        """Add an entry to the legend."""
        if name and len(self._entries) < _MAX_LEGEND_ENTRIES:
            words = html.escape(name).replace(" ", "&nbsp;")
            self._entries[name] = f"<span style='color:{QColor(colour).name()}'>{mark}</span>&nbsp;{words}"
            self.legend.setText(" &nbsp; ".join(self._entries.values()))
            self.legend.show()

    def _note(
        self, x: Values, y: Values, name: str, colour: str, mark: str, names: Values | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Enter a series in the legend and for hovering, and return it in the units that are shown."""
        self.explain(name, colour, mark)
        xs, ys, titles = np.asarray(x), np.asarray(y, float), None if names is None else np.asarray(names)

        def describe(place: int) -> str:
            at = pd.Timestamp(xs[place]) if xs.dtype.kind == "M" else xs[place]
            where = (
                f"{heading_of(self._x)}: {cell_text(self._x, at)}"
                if self._x
                else cell_text("", at)
                if xs.dtype.kind == "M"
                else ""
            )
            lines = [
                name,
                "" if titles is None else str(titles[place]),
                where,
                f"{heading_of(self._y)}: {cell_text(self._y, ys[place])}",
            ]
            return "\n".join(filter(None, lines))

        shown = day_values(xs) / size_of_unit(self._x), ys / size_of_unit(self._y)
        self._points.append((*shown, describe))
        return shown

    def _nearest(self, point: QPointF) -> str | None:
        width, height = self.view.viewPixelSize()
        best: tuple[float, str | None] = (_HOVER_PX, None)
        for x, y, describe in self._points:
            distances = np.nan_to_num(np.hypot((x - point.x()) / width, (y - point.y()) / height), nan=np.inf)
            if len(distances) and distances.min() < best[0]:
                best = (distances.min(), describe(int(distances.argmin())))
        return best[1]

    def _hover(self, position: Any) -> None:
        inside = self.view.sceneBoundingRect().contains(position)
        words = self.describe_at(self.view.mapSceneToView(position)) if inside else None
        QToolTip.showText(QCursor.pos(), tooltip(words) if words else "", self)

    def _save(self) -> None:
        path = ask_to_save(self, "chart.png", "PNG (*.png)")
        if path and not self.grab().save(str(path)):
            raise Refusal(_("{path} cannot be written.", path=path))
